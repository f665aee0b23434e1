//! An analysis as people read it. Pages, reports and terminals all render these few shapes.

use serde::{Deserialize, Serialize};

use super::Analysis;
use super::sheet::SideName;
use crate::probes::ProbeKind;
use crate::run::{RunId, Status};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Presentation {
    pub analysis: Analysis,
    pub title: String,
    /// One sentence on how to read it.
    pub reading: String,
    pub sides: Vec<SideName>,
    /// Of the first side's run.
    pub strategies: Vec<String>,
    /// Whether every side's run has finished.
    pub is_final: bool,
    /// Those that every side has finished.
    pub questions: u32,
    /// The groupings on offer, each with its title, and the one that is shown.
    pub facets: Vec<(String, String)>,
    pub by: String,
    pub steps: Vec<Step>,
    pub blocks: Vec<Block>,
}

/// A probe that feeds the analysis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub run: RunId,
    pub kind: ProbeKind,
    pub name: String,
    /// Absent until it is queued.
    pub status: Option<Status>,
    /// What it takes, or how far it is.
    pub words: String,
    /// Done and total, from when it is queued until it is finished.
    pub progress: Option<(u64, u64)>,
    /// Why it stopped.
    pub note: Option<String>,
    /// The settings that can be changed now.
    pub beginning_percent: Option<u8>,
    pub spending_cap: Option<f64>,
    pub currency: Option<crate::currency::Currency>,
    /// The label of the button that asks failed questions again, once the probe has finished with some.
    pub retry_label: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Block {
    Heading(String),
    Sentence(Vec<Span>),
    Note(String),
    /// A column or step that is needed.
    Lack(String),
    Table(Grid),
    /// A table nearby says the same.
    Chart(Plot),
    /// Quoted text, with its line breaks.
    Passage(Vec<Span>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    pub link: Option<Link>,
    pub marked: bool,
}

/// A side is a position in the presentation's `sides`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Link {
    /// A side and an `among`.
    Questions(usize, String),
    /// A side, another strategy of its run, and an `among`.
    StrategyQuestions(usize, String, String),
    /// A side and a row.
    Question(usize, u32),
    /// Chooses a row on the map.
    Dot(u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    pub caption: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Span>>,
    /// How many columns hold text. The numbers follow them.
    pub labels: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plot {
    pub label: String,
    /// ECharts' JSON.
    pub option: String,
    /// The style sheet's class for its shape.
    pub size: String,
    pub legend: Vec<LegendKey>,
    /// By series, then by point.
    pub links: Vec<Vec<Option<Link>>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LegendKey {
    pub name: String,
    /// The style sheet's classes for its colour and shape.
    pub class: String,
}
