//! MMLU's folders. The authors' files do not say their subject or split; only their paths do.

use std::path::{Path, PathBuf};

use medladder_core::bank::Family;

use crate::error::{Fault, file_name};
use crate::reader::{Part, Role};
use crate::source::read_as_it_is;
use crate::table;

/// The subjects that Meditron is scored on.
pub const MEDICAL_SUBJECTS: [&str; 9] = [
    "anatomy",
    "clinical_knowledge",
    "college_biology",
    "college_medicine",
    "high_school_biology",
    "medical_genetics",
    "nutrition",
    "professional_medicine",
    "virology",
];

#[rustfmt::skip]
const OTHER_SUBJECTS: [&str; 48] = [
    "abstract_algebra", "astronomy", "business_ethics", "college_chemistry",
    "college_computer_science", "college_mathematics", "college_physics", "computer_security",
    "conceptual_physics", "econometrics", "electrical_engineering", "elementary_mathematics",
    "formal_logic", "global_facts", "high_school_chemistry", "high_school_computer_science",
    "high_school_european_history", "high_school_geography", "high_school_government_and_politics",
    "high_school_macroeconomics", "high_school_mathematics", "high_school_microeconomics",
    "high_school_physics", "high_school_psychology", "high_school_statistics",
    "high_school_us_history", "high_school_world_history", "human_aging", "human_sexuality",
    "international_law", "jurisprudence", "logical_fallacies", "machine_learning", "management",
    "marketing", "miscellaneous", "moral_disputes", "moral_scenarios", "philosophy", "prehistory",
    "professional_accounting", "professional_law", "professional_psychology", "public_relations",
    "security_studies", "sociology", "us_foreign_policy", "world_religions",
];

pub fn subject(name: &str) -> Option<&'static str> {
    MEDICAL_SUBJECTS
        .into_iter()
        .chain(OTHER_SUBJECTS)
        .find(|known| *known == name)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Split {
    Dev,
    Validation,
    Test,
}

/// Files sort in the order that their questions are numbered in.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct SubjectFile {
    subject: &'static str,
    split: Split,
    path: PathBuf,
}

impl SubjectFile {
    /// Knows the authors' `anatomy_test.csv` and the hub's `anatomy/test-00000-of-00001.parquet`.
    pub fn at(path: &Path) -> Option<Self> {
        let stem = table::data_file_stem(path)?;
        let (name, split) = match stem.rsplit_once('_') {
            Some(authors) => authors,
            None => (
                path.parent()?.file_name()?.to_str()?,
                stem.split('-').next()?,
            ),
        };
        Some(Self {
            subject: subject(name)?,
            split: match split {
                "dev" => Split::Dev,
                "val" | "validation" => Split::Validation,
                "test" => Split::Test,
                _ => return None,
            },
            path: path.to_owned(),
        })
    }
}

/// The test files of a folder for scoring, and its other files for a pool. A folder that holds
/// only the opposite kind was named on purpose, and gives those.
pub fn files_in(folder: &Path, role: Role) -> Result<Vec<SubjectFile>, Fault> {
    let mut files = subject_files(folder)?;
    for inner in table::entries_in(folder)? {
        files.extend(subject_files(&inner)?);
    }
    let suits = |file: &SubjectFile| (file.split == Split::Test) == (role == Role::Scored);
    if files.iter().any(suits) {
        files.retain(suits);
    }
    keep_medical(&mut files, |file| Some(file.subject));
    files.sort();
    Ok(files)
}

/// The dev and validation questions of the subjects of `scored`, where its layout has them.
pub fn pool_beside(scored: &[SubjectFile]) -> Result<Option<Part>, Fault> {
    let mut files = Vec::new();
    for test in scored.iter().filter(|file| file.split == Split::Test) {
        let folder = test.path.parent().unwrap_or(&test.path);
        let mut folders = vec![folder.to_owned()];
        if folder.ends_with("test") {
            folders.extend(["dev", "val"].map(|name| folder.with_file_name(name)));
        }
        let belongs =
            |file: &SubjectFile| file.subject == test.subject && file.split != Split::Test;
        for folder in folders {
            files.extend(subject_files(&folder)?.into_iter().filter(belongs));
        }
    }
    files.sort();
    files.dedup();
    read(&files, Role::Pool)
}

/// The questions of sorted files as one series. `None` without files.
pub fn read(files: &[SubjectFile], role: Role) -> Result<Option<Part>, Fault> {
    refuse_copies(files)?;
    let mut benchmark = None;
    let mut questions = Vec::new();
    for file in files {
        let part = read_as_it_is(&file.path, role)?;
        if part.family() != Family::Mmlu {
            let cause = "the name is that of a file of MMLU, but the format is not";
            return Err(Fault::new(cause).in_file(&file.path));
        }
        benchmark = part.benchmark;
        questions.extend(from_file(part, Some(file)).questions);
    }
    Ok(benchmark.map(|_| {
        Part {
            benchmark,
            questions,
            places: Vec::new(),
        }
        .renumbered()
    }))
}

/// The questions of one file, which may hold many subjects, as the hub's `all` does.
pub fn from_file(mut part: Part, file: Option<&SubjectFile>) -> Part {
    for question in part.questions.iter_mut().filter(|it| it.topic.is_none()) {
        question.topic = file.map(|file| file.subject.to_owned());
    }
    keep_medical(&mut part.questions, |question| question.topic.as_deref());
    part.questions
        .sort_by(|left, right| left.topic.cmp(&right.topic));
    part.renumbered()
}

/// Where all medical subjects are present, they are the benchmark.
fn keep_medical<T>(items: &mut Vec<T>, subject: impl Fn(&T) -> Option<&str>) {
    let is_present = |medical: &&str| items.iter().any(|item| subject(item) == Some(medical));
    if MEDICAL_SUBJECTS.iter().all(is_present) {
        items.retain(|item| subject(item).is_some_and(|it| MEDICAL_SUBJECTS.contains(&it)));
    }
}

fn subject_files(folder: &Path) -> Result<Vec<SubjectFile>, Fault> {
    let paths = table::entries_in(folder)?.into_iter();
    Ok(paths.filter_map(|path| SubjectFile::at(&path)).collect())
}

/// Only the hub's numbered shards may share a subject and a split. Copies would count twice.
fn refuse_copies(files: &[SubjectFile]) -> Result<(), Fault> {
    let series = |file: &SubjectFile| {
        let (_, total) = file.path.file_name()?.to_str()?.split_once("-of-")?;
        Some(file.path.with_file_name(total))
    };
    for [first, second] in files.array_windows() {
        let are_shards = series(first).is_some() && series(first) == series(second);
        if (first.subject, first.split) == (second.subject, second.split) && !are_shards {
            let cause = format!(
                "the subject and split are those of {}; remove one",
                file_name(&first.path)
            );
            return Err(Fault::new(cause).in_file(&second.path));
        }
    }
    Ok(())
}
