//! Probes: jobs that are added to a finished run, and call its model or an embedder. They never change the run.

mod findings;
pub mod passage;
pub mod poll;

pub use findings::*;
use serde::{Deserialize, Serialize};

use crate::run::{EmbedderIdentity, Progress, RunId, Status};

/// A run has at most one probe of each kind.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ProbeKind {
    /// The model rates each of its scored answers from 1 to 5.
    Confidence,
    /// The model says which order of thinking a question needs, where the bank does not.
    ThinkingOrder,
    /// The model continues the beginning of each question.
    Memorisation,
    /// t-SNE of the questions with their answers.
    Map,
    /// Each question's nearest in the pool.
    Leakage,
}

impl ProbeKind {
    /// The others use an embedder.
    pub fn asks_model(self) -> bool {
        !matches!(self, Self::Map | Self::Leakage)
    }
}

pub const USUAL_BEGINNING_PERCENT: u8 = 50;

/// What is left out stays as it was when the probe was last queued.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProbeSettings {
    /// For memorisation: how much of a question's words the model is given, from 1 to 99. At first 50.
    pub beginning_percent: Option<u8>,
    /// For the run and all its probes together. At first the run's.
    pub spending_cap: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ProbeSummary {
    pub run: RunId,
    pub kind: ProbeKind,
    pub settings: ProbeSettings,
    /// For the map and leakage.
    pub embedder: Option<EmbedderIdentity>,
    pub status: Status,
    /// Why it stopped.
    pub note: Option<String>,
    /// While it is running.
    pub progress: Option<Progress>,
    /// Questions, over all benchmarks. Confidence counts each different answer to a question.
    pub total: u32,
    pub done: u32,
    /// Those of `done` that ended in a `Failure`.
    pub failed: u32,
    /// Those of `failed` that were unreadable or blocked, and can be asked again.
    pub retryable: u32,
    pub usage: ProbeUsage,
    pub queued_at: i64,
    pub finished_at: Option<i64>,
}

/// Kept apart from the run's own usage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ProbeUsage {
    pub requests: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// Present where prices are set.
    pub cost: Option<f64>,
}
