//! The new-run form.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct FormOptions {
    /// Yi-34B where it fits, else a small model.
    pub default_model: String,
    pub models: Vec<RegisteredModel>,
    pub benchmarks: Vec<BenchmarkChoice>,
}

/// A model under a short name, with its settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct RegisteredModel {
    pub name: String,
    pub spec: crate::model::ModelSpec,
}

impl RegisteredModel {
    /// With an endpoint of its own, `id` is that server's name for a model, and never a registered one.
    pub fn find<'a>(models: &'a [Self], id: &str, has_endpoint: bool) -> Option<&'a Self> {
        (models.iter()).find(|model| !has_endpoint && model.name == id)
    }
}

/// What a connection test found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ModelTest {
    pub identity: crate::model::ModelIdentity,
    /// For a local model, whose weights are not loaded for a test.
    pub device: Option<String>,
    pub download_bytes: u64,
    /// For an endpoint: one per URL.
    pub replies: Vec<TestReply>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct TestReply {
    pub url: String,
    pub seconds: f64,
    pub generation: crate::generation::Generation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct BenchmarkChoice {
    pub name: String,
    pub title: String,
    pub scored: u32,
    pub pool: u32,
    /// Zero once it is here.
    pub download_bytes: u64,
}

/// What a launch would do, without doing it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Preview {
    pub model: crate::model::ModelIdentity,
    pub device: Option<String>,
    /// One prompt for each benchmark under each strategy.
    pub prompts: Vec<PreviewPrompt>,
    pub questions: u64,
    /// The rest are estimates, which include the teacher's work but no retries.
    pub generations: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// Models and benchmarks that are not here yet.
    pub download_bytes: u64,
    /// Of the estimated tokens, where prices are set. What is reused will cost nothing.
    pub cost: Option<f64>,
    /// Of `cost`, where the prices name one.
    #[schema(value_type = Option<String>)]
    pub currency: Option<crate::currency::Currency>,
    /// Absent until this installation has timed the run's models.
    pub seconds: Option<f64>,
    /// What the estimates assume or leave out.
    pub estimate_notes: Vec<String>,
    /// The other machines that questions will be sent to, as subject or as teacher.
    pub destinations: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct PreviewPrompt {
    pub benchmark: String,
    pub strategy: String,
    pub text: String,
    pub tokens: u32,
    /// Sentences that say where the run's prompt will differ.
    pub caveats: Vec<String>,
}
