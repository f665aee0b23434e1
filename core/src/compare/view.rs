//! What a comparison shows.

use serde::{Deserialize, Serialize};

use super::Response;
use crate::question::Choice;
use crate::run::{RunId, Status};
use crate::score::Score;
use crate::stats::{Interval, PairedCounts};
use crate::view::Page;

/// Two sides on the questions that both have finished. Accuracies and differences are shares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Comparison {
    /// Its name in at least one of the runs.
    pub benchmark: String,
    pub a: ScoredSide,
    pub b: ScoredSide,
    pub shared: u32,
    pub left_out: LeftOut,
    /// `broken` are right only in A, and `fixed` only in B.
    pub counts: PairedCounts,
    /// B's accuracy minus A's.
    pub difference: f64,
    /// Tango's paired 95% interval.
    pub interval: Interval,
    /// The exact McNemar test.
    pub p: f64,
    /// Holm-adjusted over the comparisons that are listed for this benchmark.
    pub adjusted_p: f64,
    /// Only those that differ.
    pub settings: Vec<Setting>,
    pub caveats: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ScoredSide {
    /// What tells this side from the other: its model, run or strategy.
    pub label: String,
    pub run: RunId,
    pub model: String,
    pub benchmark: String,
    /// In its run, shared or not.
    pub questions: u32,
    /// On the shared questions.
    pub score: Score,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct LeftOut {
    pub only_a: u32,
    pub only_b: u32,
    /// In both, with different keys.
    pub rekeyed: u32,
    /// In both, and not finished in one or the other.
    pub unfinished: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Setting {
    pub name: String,
    pub a: String,
    pub b: String,
}

/// All that a request means.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Comparisons {
    pub comparisons: Vec<WithFlips>,
    /// How strategies were paired, and what found no partner.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct WithFlips {
    #[serde(flatten)]
    pub comparison: Comparison,
    /// The questions that are right only in B, each as its row in A and its row in B.
    pub fixed_rows: Vec<[u32; 2]>,
    /// Those that are right only in A.
    pub broken_rows: Vec<[u32; 2]>,
}

/// A part of the four-way table.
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
pub enum Cell {
    /// Right on one side only.
    #[default]
    Flipped,
    /// Right only in B.
    Fixed,
    /// Right only in A.
    Broken,
    Both,
    Neither,
}

impl Cell {
    pub fn holds(self, is_a_right: bool, is_b_right: bool) -> bool {
        match self {
            Self::Flipped => is_a_right != is_b_right,
            Self::Fixed => !is_a_right && is_b_right,
            Self::Broken => is_a_right && !is_b_right,
            Self::Both => is_a_right && is_b_right,
            Self::Neither => !is_a_right && !is_b_right,
        }
    }
}

/// A shared question as A has it, with what each side made of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct PairedQuestion {
    pub context: Option<String>,
    pub stem: String,
    pub options: Vec<String>,
    pub gold: Choice,
    pub topic: Option<String>,
    /// B had the options in another order, so its letters are its own.
    pub is_reordered: bool,
    pub a: Response,
    pub b: Response,
}

/// One comparison with a page of its questions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ComparisonDetail {
    pub comparison: Comparison,
    /// The strategies that two runs both have, where there are several.
    pub like_with_like: Vec<LikeWithLike>,
    pub questions: Page<PairedQuestion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct LikeWithLike {
    /// What tells the two runs apart.
    pub labels: [String; 2],
    pub strategy: String,
    pub shared: u32,
    /// A's and B's.
    pub correct: [u32; 2],
    pub difference: f64,
    pub interval: Interval,
    /// Holm-adjusted over these strategies.
    pub adjusted_p: f64,
}

impl From<Comparison> for LikeWithLike {
    fn from(comparison: Comparison) -> Self {
        Self {
            labels: [comparison.a.label, comparison.b.label],
            shared: comparison.shared,
            correct: [comparison.a.score.correct, comparison.b.score.correct],
            difference: comparison.difference,
            interval: comparison.interval,
            adjusted_p: comparison.adjusted_p,
            strategy: comparison.a.score.strategy,
        }
    }
}

/// A run, with what there is to choose from in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contender {
    pub run: RunId,
    pub name: Option<String>,
    pub model: String,
    pub status: Status,
    /// Each one's name, and its knobs in words.
    pub strategies: Vec<(String, String)>,
    /// None for a share link's visitor.
    pub benchmarks: Vec<String>,
}
