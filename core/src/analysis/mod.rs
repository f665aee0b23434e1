//! What explains a score.
//!
//! A [`Sheet`] holds one strategy's results, or two on the same questions. Each analysis counts
//! subsets of it, and every count comes with the [`AnalysedSet`] that lists its questions.
//! [`findings`] gives the numbers, and [`present`] puts them into words, tables and charts.

mod blocks;
mod calibration;
mod confidence;
mod facet;
mod lacks;
mod leakage;
mod length;
mod map;
mod measure;
mod memorisation;
mod position;
mod present;
mod rungs;
mod set;
mod sheet;
mod strata;
mod subset;
mod suspects;

pub use blocks::*;
pub use facet::{Facet, compare_labels};
pub use present::present;
use serde::{Deserialize, Serialize};
pub use set::{AnalysedSet, Partner};
pub use sheet::{Ballot, Case, Input, Sheet, Side, SideName, Trial};

use crate::access::{Need, Role, Subject};
use crate::probes::ProbeKind;
use crate::run::RunId;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Analysis {
    #[default]
    Strata,
    Confidence,
    Length,
    Map,
    Memorisation,
    Calibration,
    Position,
    Rungs,
    Leakage,
    Suspects,
}

impl Analysis {
    pub fn title(self) -> &'static str {
        match self {
            Self::Strata => "Strata",
            Self::Confidence => "Confidence",
            Self::Length => "Length",
            Self::Map => "Map",
            Self::Memorisation => "Memorisation",
            Self::Calibration => "Calibration",
            Self::Position => "Position bias",
            Self::Rungs => "Cost and gain",
            Self::Leakage => "Leakage",
            Self::Suspects => "Suspect keys",
        }
    }

    /// How to read it.
    pub fn reading(self) -> &'static str {
        match self {
            Self::Strata => {
                "Accuracy by group of questions. Look for groups where the model scores well below its other groups, or below human test-takers."
            }
            Self::Confidence => {
                "The model rates its confidence in each answer from 1 to 5. The ratings are informative if wrong answers get lower ones than right answers."
            }
            Self::Length => {
                "Accuracy by question length. Lower accuracy on long questions suggests that the model misses details in them."
            }
            Self::Map => {
                "Each dot is a question, and questions with similar content lie close together. A cluster of wrong answers suggests a subject that the model knows poorly."
            }
            Self::Memorisation => {
                "The model is given the start of each question and asked to continue it. A word-for-word continuation suggests that the question was in its training data."
            }
            Self::Calibration => {
                "Whether the model's confidence matches its accuracy. On the diagonal it does; below the diagonal, the model is overconfident."
            }
            Self::Position => {
                "Whether the model prefers an option because of its letter. Without such a bias, it chooses each position about as often as the correct answer is there."
            }
            Self::Rungs => {
                "Each strategy's accuracy against the tokens and time that it uses, and how many questions it turns from wrong to right (fixed) or from right to wrong (broken)."
            }
            Self::Leakage => {
                "Whether test questions have near-copies in the example pool. If those score higher than the rest, the examples may reveal their answers."
            }
            Self::Suspects => {
                "Questions on which every strategy or model chose the same wrong option. Their answer key may be wrong, so they are worth reviewing."
            }
        }
    }

    /// What must be loaded for it.
    pub fn inputs(self, grouping: &Grouping) -> Vec<Input> {
        use {Input::*, ProbeKind as Kind};
        match self {
            Self::Strata => grouping.facets().filter_map(Facet::input).collect(),
            Self::Confidence => vec![Probe(Kind::Confidence)],
            Self::Length => vec![Texts],
            Self::Suspects => vec![Openings, Options, OtherStrategies],
            Self::Map => vec![Openings, Probe(Kind::Map)],
            Self::Memorisation => vec![Probe(Kind::Memorisation)],
            Self::Calibration => vec![Ballots, Probe(Kind::Confidence)],
            Self::Position => vec![Ballots],
            Self::Rungs => vec![Ballots, Seconds, OtherStrategies],
            Self::Leakage => vec![Openings, Probe(Kind::Leakage)],
        }
    }
}

/// How the strata are formed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grouping {
    /// Without it, topic, or difficulty for questions that have no topics.
    pub by: Option<Facet>,
    pub crossed: Option<Facet>,
}

impl Grouping {
    fn facets(&self) -> impl Iterator<Item = &Facet> {
        self.by.iter().chain(&self.crossed)
    }
}

/// What to analyse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ask {
    pub benchmark: String,
    /// One or two runs, each under a strategy, or else its last.
    pub sides: Vec<(RunId, Option<String>)>,
    pub grouping: Grouping,
    /// Colours the map by outcome, not by topic.
    pub shows_outcome: bool,
    /// The row whose examples the map lights up.
    pub dot: Option<u32>,
}

impl Ask {
    pub fn new(benchmark: impl Into<String>, sides: Vec<(RunId, Option<String>)>) -> Self {
        Self {
            benchmark: benchmark.into(),
            sides,
            grouping: Grouping::default(),
            shows_outcome: false,
            dot: None,
        }
    }

    /// What a viewer must be allowed.
    pub fn need(&self) -> Need {
        match self.sides[..] {
            [(run, _)] => Subject::Run(run).into(),
            [(a, _), (b, _)] => Need::Sight(Subject::Comparison {
                runs: [a, b],
                benchmark: self.benchmark.clone(),
            }),
            _ => Role::Reviewer.into(),
        }
    }
}

/// The analyses that were asked for. Their lists of sides follow the order of `sides`.
///
/// Accuracies and differences are shares, from 0 to 1. What is not defined is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Findings {
    pub sides: Vec<SideName>,
    /// Those that every side has finished.
    pub questions: u32,
    /// For each side, those that the provider refused. They count as wrong.
    pub refused: Vec<subset::Tally>,
    pub lacks: Vec<Lack>,
    pub failures: Vec<lacks::FailureCount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strata: Option<strata::Strata>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Vec<confidence::SelfRatings>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<length::Lengths>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<map::QuestionMap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memorisation: Option<memorisation::Memorisation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibration: Option<Vec<Vec<calibration::Calibration>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Vec<position::PositionBias>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rungs: Option<Vec<rungs::Purchases>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leakage: Option<Vec<leakage::Leakage>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspects: Option<suspects::Suspects>,
}

/// A column or step without which some of an analysis is missing.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Lack {
    pub analysis: Analysis,
    pub needs: String,
}

pub fn findings(sheet: &Sheet, grouping: &Grouping, analyses: &[Analysis]) -> Findings {
    let mut found = Findings {
        sides: sheet.names(),
        questions: sheet.questions(),
        refused: sheet.each(|all| all.count_refused()),
        ..Findings::default()
    };
    for &analysis in analyses {
        let lacks = lacks::lacks(sheet, grouping, analysis).into_iter();
        found
            .lacks
            .extend(lacks.map(|needs| Lack { analysis, needs }));
        let probes = lacks::probed(sheet, grouping, analysis).into_iter();
        for count in probes.flat_map(|(kind, side)| lacks::failures(sheet, kind, side)) {
            // Two analyses share the self-ratings.
            if !found.failures.contains(&count) {
                found.failures.push(count);
            }
        }
        match analysis {
            Analysis::Strata => found.strata = Some(strata::strata(sheet, grouping)),
            Analysis::Confidence => found.confidence = Some(sheet.each(confidence::self_ratings)),
            Analysis::Length => found.length = Some(length::lengths(sheet)),
            Analysis::Map => found.map = Some(map::question_map(sheet)),
            Analysis::Memorisation => found.memorisation = Some(memorisation::memorisation(sheet)),
            Analysis::Calibration => {
                found.calibration = Some(sheet.each(calibration::calibrations))
            }
            Analysis::Position => found.position = Some(sheet.each(position::position_bias)),
            Analysis::Rungs => found.rungs = Some(sheet.each(rungs::purchases)),
            Analysis::Leakage => found.leakage = Some(sheet.each(leakage::leakage)),
            Analysis::Suspects => found.suspects = Some(suspects::suspects(sheet)),
        }
    }
    found
}

/// What a presentation quotes of one side. It is loaded last, since the numbers choose it.
pub struct Quotes {
    /// The rows whose continuations are shown.
    pub continued: Vec<u32>,
    pub pool_rows: Vec<u32>,
}

pub fn quotes(sheet: &Sheet, dot: Option<u32>) -> Vec<Quotes> {
    sheet.each(|all| {
        let (highest, closest) = (memorisation::highest(all), leakage::closest(all));
        let chosen = all.iter().filter(|seen| Some(seen.row()) == dot);
        let examples = chosen.flat_map(|seen| &seen.case().place);
        let examples = examples.flat_map(|place| &place.examples);
        Quotes {
            continued: highest.iter().map(|question| question.row).collect(),
            pool_rows: (closest.iter().map(|copy| copy.pool.pool_row))
                .chain(examples.map(|example| example.pool_row))
                .collect(),
        }
    })
}
