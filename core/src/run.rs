//! A run's state and provenance.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::model::ModelIdentity;

pub type RunId = i64;

#[derive(
    Clone,
    Copy,
    Debug,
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
pub enum Status {
    Queued,
    Running,
    Paused,
    /// Stopped for good, unless someone resumes it by its number.
    Cancelled,
    /// Stopped by an error. What was done is kept, and it can be resumed.
    Failed,
    Finished,
}

impl Status {
    pub fn all_that(test: fn(Self) -> bool) -> Vec<Self> {
        Self::VARIANTS
            .iter()
            .copied()
            .filter(|status| test(*status))
            .collect()
    }

    /// Whether it will go on without anyone's help, and so can be paused.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }

    pub fn can_resume(self) -> bool {
        matches!(self, Self::Paused | Self::Cancelled | Self::Failed)
    }

    pub fn can_cancel(self) -> bool {
        !matches!(self, Self::Cancelled | Self::Finished)
    }
}

/// Its `Display` is for people.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema, strum::Display,
)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Preparing,
    #[strum(to_string = "Waiting for the device")]
    Waiting,
    /// Counts bytes.
    Downloading,
    #[strum(to_string = "Loading the model")]
    Loading,
    /// Counts stems.
    Embedding,
    #[strum(to_string = "Drawing the map")]
    Mapping,
    /// Counts the examples that prompts need.
    #[strum(to_string = "Explaining examples")]
    Teaching,
    /// Counts results: questions times strategies.
    Evaluating,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Progress {
    pub phase: Phase,
    pub done: u64,
    /// Zero where the phase has nothing to count.
    pub total: u64,
    /// Generated tokens, in this phase.
    pub tokens_per_second: Option<f64>,
    /// Until this phase ends.
    pub seconds_left: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct EmbedderIdentity {
    pub id: String,
    pub revision: String,
    /// It reads no more of a stem than this.
    pub max_tokens: u32,
}

/// What a specification came to mean. The models are fixed at launch, and a resumed run must match them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Provenance {
    pub model: ModelIdentity,
    /// Absent if no model explains examples.
    pub teacher: Option<ModelIdentity>,
    pub embedder: Option<EmbedderIdentity>,
    /// Every device that worked on the run; none for an endpoint.
    pub devices: Vec<String>,
    /// Every version of MedLadder that worked on the run.
    pub versions: Vec<String>,
    /// The run whose replies this one read again.
    pub reparsed_from: Option<RunId>,
    /// Equal for runs that were launched together. Present if a model is an endpoint without a declared revision,
    /// which counts as one model only within a launch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launch_id: Option<String>,
}

impl Provenance {
    /// The launch outside which `model`, the run's model or its teacher, counts as another model.
    pub fn get_launch_scope(&self, model: &ModelIdentity) -> Option<&str> {
        self.launch_id.as_deref().filter(|_| model.is_unversioned())
    }

    pub fn add_version(&mut self, version: &str) {
        add_once(&mut self.versions, version);
    }

    pub fn add_device(&mut self, device: &str) {
        add_once(&mut self.devices, device);
    }
}

fn add_once(list: &mut Vec<String>, entry: &str) {
    if !list.iter().any(|listed| listed == entry) {
        list.push(entry.to_owned());
    }
}
