mod columns;
mod containers;
mod downloads;
mod key_styles;
mod medmcqa;
mod medqa;
mod mmlu;
mod pools;
mod properties;
mod pubmedqa;
mod released;
mod sample;
mod saved_files;
mod workbooks;

use std::path::{Path, PathBuf};

use medladder_banks::{Examined, Files, examine, import};
use medladder_core::bank::Bank;
use medladder_core::question::Question;
use medladder_core::view::banks::{FileSettings, ImportSettings};
use serde_json::{Value, json};
use tempfile::TempDir;

const BONES: [&str; 4] = ["Ulna", "Femur", "Tibia", "Stapes"];

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }
}

fn fixture(name: &str) -> Vec<u8> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    std::fs::read(fixtures.join(name)).unwrap()
}

#[track_caller]
fn imported(content: impl AsRef<[u8]>) -> Bank {
    import(&Folder::new().write("questions", content), None).unwrap()
}

#[track_caller]
fn assert_path_refused(path: &Path, expected: &str) {
    let message = import(path, None).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[track_caller]
fn assert_refused(content: impl AsRef<[u8]>, expected: &str) {
    assert_path_refused(&Folder::new().write("questions", content), expected);
}

fn examined(content: impl AsRef<[u8]>, scored_file: FileSettings) -> Examined {
    let folder = Folder::new();
    let files = Files {
        scored: folder.write("questions", content),
        pool: None,
    };
    examine(
        &files,
        &ImportSettings {
            scored_file,
            ..ImportSettings::default()
        },
        None,
    )
}

/// The bank that each answer to the file's one open question gives.
#[track_caller]
fn answered(content: impl AsRef<[u8]>) -> Vec<Bank> {
    let Examined { mut preview, bank } = examined(&content, FileSettings::default());
    assert!(
        bank.is_none() && preview.scored_file.open_questions.len() == 1,
        "{preview:#?}"
    );
    let answers = preview
        .scored_file
        .open_questions
        .remove(0)
        .answers
        .into_iter();
    answers
        .filter_map(|answer| examined(&content, answer.settings).bank)
        .collect()
}

fn gzipped(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packed = Vec::new();
    let mut encoder = flate2::read::GzEncoder::new(content.as_ref(), flate2::Compression::fast());
    std::io::copy(&mut encoder, &mut packed).unwrap();
    packed
}

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records
        .into_iter()
        .map(|record| format!("{record}\n"))
        .collect()
}

fn keys(questions: &[Question]) -> String {
    questions
        .iter()
        .map(|question| question.gold.letter())
        .collect()
}

fn with(mut record: Value, column: &str, value: impl Into<Value>) -> Value {
    record[column] = value.into();
    record
}

fn medqa_record() -> Value {
    json!({
        "question": " Which bone?\n\"", "answer": "Femur", "answer_idx": "B", "meta_info": "step1",
        "options": {"A": "Ulna", "B": "Femur", "C": "Tibia", "D": "Stapes"},
    })
}

fn medmcqa_record(cop: impl Into<Value>) -> Value {
    json!({
        "question": "Which bone?", "exp": null, "cop": cop.into(), "subject_name": "Anatomy",
        "opa": "Ulna", "opb": "Femur", "opc": "Tibia", "opd": "Stapes",
    })
}
