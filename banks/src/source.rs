//! The questions behind a path: a file, or a benchmark's folder.

use std::path::Path;

use medladder_core::bank::Family;
use medladder_core::view::banks::{FilePreview, FileSettings};

use crate::error::{Fault, file_name};
use crate::reader::{self, Part, QUESTIONS_SHOWN, Role};
use crate::{mmlu, pubmedqa};

pub struct Source {
    pub part: Part,
    own_pool: OwnPool,
}

enum OwnPool {
    Here(Part),
    BesideMmlu(Vec<mmlu::SubjectFile>),
}

impl Source {
    fn plain(part: Part) -> Self {
        Self {
            part,
            own_pool: OwnPool::Here(Part::default()),
        }
    }

    /// The pool that PubMedQA and MMLU bring. For others it is empty.
    pub fn take_own_pool(&mut self) -> Result<Part, Fault> {
        match &mut self.own_pool {
            OwnPool::Here(pool) => Ok(std::mem::take(pool)),
            OwnPool::BesideMmlu(files) => Ok(mmlu::pool_beside(files)?.unwrap_or_default()),
        }
    }
}

pub struct Opener<'a> {
    pub role: Role,
    pub settings: &'a FileSettings,
    /// PubMedQA's list of test ids, where it is not beside the questions.
    pub test_list: Option<&'a Path>,
}

impl Opener<'_> {
    /// Without a source, the preview says why.
    pub fn open(&self, path: &Path) -> (FilePreview, Option<Source>) {
        let mut preview = FilePreview {
            file_name: file_name(path),
            ..FilePreview::default()
        };
        let source = self
            .open_path(path, &mut preview)
            .map_err(|fault| fault.report(&mut preview))
            .ok()
            .flatten();
        if let Some(Source { part, .. }) = &source {
            preview.benchmark = part.benchmark.map(|shape| shape.benchmark().to_owned());
            preview.first_questions = part
                .questions
                .iter()
                .take(QUESTIONS_SHOWN)
                .cloned()
                .collect();
        }
        (preview, source)
    }

    fn open_path(&self, path: &Path, preview: &mut FilePreview) -> Result<Option<Source>, Fault> {
        // Links stay unresolved: in the hub's cache, only they carry the layout's names.
        let path = &std::path::absolute(path)?;
        if path.is_dir() {
            return self.open_folder(path, preview);
        }
        if let Some(folder) = path
            .parent()
            .filter(|_| path.ends_with(pubmedqa::TEST_LIST))
        {
            return self.open_folder(folder, preview);
        }
        let Some(part) = reader::read(path, self.role, self.settings, preview) else {
            return Ok(None);
        };
        Ok(Some(match part.family() {
            Family::PubMedQa => match self
                .test_list
                .map(Path::to_owned)
                .or_else(|| pubmedqa::list_beside(path))
            {
                None if self.role == Role::Pool => Source::plain(part),
                list => match (pubmedqa::split_by_file(part, list.as_deref())?, self.role) {
                    (split, Role::Scored) => Source {
                        part: split.listed,
                        own_pool: OwnPool::Here(split.others),
                    },
                    (split, Role::Pool) => Source::plain(split.others),
                },
            },
            Family::Mmlu => {
                let (file, count) = (mmlu::SubjectFile::at(path), part.questions.len());
                let part = mmlu::from_file(part, file.as_ref());
                if part.questions.len() < count {
                    preview
                        .notes
                        .push("Only MMLU's nine medical subjects are taken.".to_owned());
                }
                Source {
                    part,
                    own_pool: OwnPool::BesideMmlu(Vec::from_iter(file)),
                }
            }
            _ => Source::plain(part),
        }))
    }

    fn open_folder(
        &self,
        folder: &Path,
        preview: &mut FilePreview,
    ) -> Result<Option<Source>, Fault> {
        if let Some(file) = pubmedqa::questions_in(folder)? {
            return self.open_path(&file, preview);
        }
        let files = mmlu::files_in(folder, self.role)?;
        let part = mmlu::read(&files, self.role)?.ok_or_else(|| {
            Fault::new(
                "this folder holds neither MMLU's subjects nor PubMedQA's questions with \
                 test_ground_truth.json; for another benchmark, name the file",
            )
        })?;
        if *self.settings != FileSettings::default() {
            return Err(Fault::new(
                "MMLU's folder is read as it is; settings are for a single file",
            ));
        }
        preview.format = "Folder".to_owned();
        preview.rows = part.questions.len() as u32;
        Ok(Some(Source {
            part,
            own_pool: OwnPool::BesideMmlu(files),
        }))
    }
}

/// One of a benchmark's several files, or the first thing that is wrong with it.
pub fn read_as_it_is(path: &Path, role: Role) -> Result<Part, Fault> {
    let mut preview = FilePreview::default();
    reader::read(path, role, &FileSettings::default(), &mut preview).ok_or_else(|| {
        let rows = preview
            .bad_rows
            .iter()
            .map(|row| format!("{}: {}", row.place, row.cause));
        let open = preview.open_questions.iter().map(|open| open.text.clone());
        let cause = preview
            .problems
            .iter()
            .cloned()
            .chain(rows)
            .chain(open)
            .next()
            .unwrap_or_default();
        Fault::new(cause.trim_end_matches('.')).in_file(path)
    })
}
