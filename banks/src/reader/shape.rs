//! The benchmarks' native formats, from their authors and from the hub. Each is a preset of roles.

use medladder_core::bank::Family;
use medladder_core::question::Choice;
use medladder_core::view::banks::ColumnRole::{
    self, Context, Explanation, Id, Ignore, Key, Options, Question, Tag, Topic,
};
use medladder_core::view::banks::KeyStyle::{self, Letter, OneBased, Text, ZeroBased};
use serde_json::Value;

use super::names::{option_label, spelling};
use crate::mmlu;
use crate::table::{Cell, Record};

/// MedQA, MedMCQA and MMLU never have fewer.
pub const NATIVE_OPTIONS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    MedQa,
    /// The hub edition that lm-eval reads.
    MedQaEndings,
    MedMcqa,
    PubMedQa,
    /// The authors' six columns without a header.
    MmluRow,
    MmluChoices,
    MmluPro,
}

fn field<'a>(record: &'a Record, column: &str) -> Option<&'a Cell> {
    record
        .fields
        .iter()
        .find(|(name, _)| spelling(name) == column)
        .map(|(_, cell)| cell)
}

fn text_in(record: &Record, column: &str) -> String {
    field(record, column)
        .map(|cell| cell.text().trim().to_owned())
        .unwrap_or_default()
}

impl Shape {
    /// By a file's first records. A team's own file may well use a benchmark's column names, so a
    /// shape that fixes where keys count from needs more evidence than those.
    pub fn of(records: &[Record], is_named_like_mmlu: bool) -> Option<Self> {
        let first = records.first()?;
        let has = |columns: &[&str]| columns.iter().all(|column| field(first, column).is_some());
        let is_letter = |column| text_in(first, column).parse::<Choice>().is_ok();
        let options = field(first, "options").and_then(Cell::nested);
        let names = || first.fields.iter().map(|(name, _)| &**name);
        let has_no_options = !has(&["options"])
            && !has(&["choices"])
            && names().all(|name| option_label(&spelling(name)).is_none());
        let is_unlabelled = has(&["meta_info"]) && text_in(first, "answer_idx").is_empty();
        Some(if has(&["question", "opa", "opb", "opc", "opd"]) {
            Self::MedMcqa
        } else if has_no_options
            && (has(&["question", "contexts"]) || has(&["question", "context", "pubid"]))
        {
            Self::PubMedQa
        } else if has(&["question", "options", "answer_index"])
            && is_letter("answer")
            && (has(&["cot_content"]) || has(&["src"]))
        {
            Self::MmluPro
        } else if has(&["question"])
            && options.as_deref().is_some_and(Value::is_object)
            && (is_letter("answer_idx") || is_unlabelled)
        {
            Self::MedQa
        } else if has(&["sent1", "ending0"]) {
            Self::MedQaEndings
        } else if has(&["question", "choices"]) && (is_named_like_mmlu || looks_like_mmlu(records))
        {
            Self::MmluChoices
        } else if names().eq(["1", "2", "3", "4", "5", "6"]) && is_letter("6") {
            Self::MmluRow
        } else {
            return None;
        })
    }

    /// Its other columns are recognised as in any file.
    pub fn role(self, column: &str) -> Option<ColumnRole> {
        Some(match (self, column) {
            (Self::MedQa, "meta_info") | (Self::MedMcqa, "subject_name") => Topic,
            (Self::MedQa, "metamap_phrases") | (Self::MedQaEndings, "sent2" | "startphrase") => {
                Ignore
            }
            (Self::MedQaEndings, "sent1") | (Self::MmluRow, "1") => Question,
            (Self::MedMcqa, "topic_name") => Tag,
            (Self::PubMedQa, "contexts" | "context") => Context,
            (Self::PubMedQa, "pubid") => Id,
            (Self::PubMedQa, "final_decision") | (Self::MmluRow, "6") => Key,
            (
                Self::PubMedQa,
                "labels" | "meshes" | "year" | "reasoning_required_pred" | "reasoning_free_pred",
            ) => Ignore,
            (Self::MmluRow, _) => ColumnRole::Option,
            (Self::MmluChoices, "choices") => Options,
            (Self::MmluPro, "cot_content") => Explanation,
            _ => return None,
        })
    }

    pub fn key_styles(self, column: &str) -> &'static [KeyStyle] {
        match (self, column) {
            (Self::MedQa, "answer_idx") | (Self::MmluRow, _) | (Self::MmluPro, "answer") => {
                &[Letter]
            }
            (Self::PubMedQa, _) => &[Text],
            (Self::MedQaEndings, "label")
            | (Self::MmluChoices, "answer")
            | (Self::MmluPro, "answer_index") => &[Letter, ZeroBased],
            // The authors count from 1 and the hub from 0, and nothing but the keys shows which.
            (Self::MedMcqa, "cop") => &[Letter, ZeroBased, OneBased],
            _ => KeyStyle::ALL,
        }
    }

    pub fn family(self) -> Family {
        match self {
            Self::MedQa | Self::MedQaEndings => Family::MedQa,
            Self::MedMcqa => Family::MedMcqa,
            Self::PubMedQa => Family::PubMedQa,
            Self::MmluRow | Self::MmluChoices => Family::Mmlu,
            Self::MmluPro => Family::Generic,
        }
    }

    pub fn benchmark(self) -> &'static str {
        self.credit().split(':').next().unwrap_or_default()
    }

    pub const fn credit(self) -> &'static str {
        match self {
            Self::MedQa | Self::MedQaEndings => {
                "MedQA: Jin, Pan, Oufattole, Weng, Fang and Szolovits, Applied Sciences, 2021. MIT licence."
            }
            Self::MedMcqa => "MedMCQA: Pal, Umapathi and Sankarasubbu, CHIL, 2022. MIT licence.",
            Self::PubMedQa => {
                "PubMedQA: Jin, Dhingra, Liu, Cohen and Lu, EMNLP, 2019. MIT licence."
            }
            Self::MmluRow | Self::MmluChoices => "MMLU: Hendrycks et al., ICLR, 2021. MIT licence.",
            Self::MmluPro => "MMLU-Pro: Wang et al., NeurIPS, 2024. Apache-2.0 licence.",
        }
    }
}

/// MMLU's own subjects, four choices, and keys that cannot count from 1.
fn looks_like_mmlu(records: &[Record]) -> bool {
    let fits = |record: &Record| {
        let choices = field(record, "choices").and_then(Cell::nested);
        choices
            .as_deref()
            .and_then(Value::as_array)
            .is_some_and(|choices| choices.len() == NATIVE_OPTIONS)
            && mmlu::subject(&text_in(record, "subject")).is_some()
    };
    let is_first = |record: &Record| {
        let key = text_in(record, "answer");
        key == "0" || key.parse::<Choice>().is_ok()
    };
    records.iter().all(fits) && records.iter().any(is_first)
}
