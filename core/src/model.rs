//! Which model a run asks for, and what it turned out to be.

use serde::{Deserialize, Serialize};

use crate::currency::Currency;
use crate::strategy::Strategy;
use crate::thinking::ThinkingMode;

pub const YI_34B: &str = "01-ai/Yi-34B";
pub const SMALL_MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
pub const DEFAULT_EMBEDDER: &str = "sentence-transformers/all-MiniLM-L6-v2";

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
pub enum Precision {
    F32,
    Bf16,
    Fp8,
}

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
pub enum PromptFormat {
    /// One text, for base models.
    Plain,
    /// Turns in the model's own template.
    Chat,
}

/// Fields that are added to every request to an endpoint.
pub type ExtraBody = serde_json::Map<String, serde_json::Value>;

/// What the user asked for. A setting left out is decided from the model and the machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSpec {
    /// A registered name, a hub name, a folder, or the endpoint's name for the model.
    pub id: String,
    /// A branch, tag or commit on the hub. For an endpoint, the user's label for the weights that it serves.
    pub revision: Option<String>,
    /// An OpenAI-compatible base URL, such as `http://host:8000/v1`.
    pub endpoint: Option<String>,
    pub precision: Option<Precision>,
    /// `cpu`, `cuda`, or cards such as `cuda:0,1`.
    pub device: Option<String>,
    pub format: Option<PromptFormat>,
    /// Positions for prompt and reply together. Endpoints do not tell theirs.
    pub context_length: Option<u32>,
    /// More URLs that serve the same model, and share the run with `endpoint`.
    pub replicas: Vec<String>,
    /// The environment variable with the endpoint's key. Its name ends in `API_KEY`.
    pub key_variable: Option<String>,
    /// Requests open at once, per URL.
    pub concurrency: Option<u32>,
    /// For one reply, the wait in the server's queue included.
    pub timeout_seconds: Option<u32>,
    pub prices: Option<Prices>,
    /// Left out, the model does what its template or its server does by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinking: Option<ThinkingMode>,
    /// The first message of every chat prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_prompt: Option<String>,
    /// Fields that are added to every request to an endpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub extra_body: Option<ExtraBody>,
    /// The registered model that these settings were copied from at launch. It changes no reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub registered_name: Option<String>,
}

/// For a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Prices {
    pub input: f64,
    pub output: f64,
    /// A three-letter code such as `USD`. Without one, amounts are shown as bare numbers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub currency: Option<Currency>,
}

impl Prices {
    pub fn cost(self, prompt_tokens: f64, completion_tokens: f64) -> f64 {
        (prompt_tokens * self.input + completion_tokens * self.output) / 1e6
    }
}

impl ModelSpec {
    pub fn named(id: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            ..Self::default()
        }
    }

    /// A registered model, with the settings that this asks for on top of its own.
    pub fn over(self, registered: Self) -> Self {
        Self {
            revision: self.revision.or(registered.revision),
            precision: self.precision.or(registered.precision),
            device: self.device.or(registered.device),
            format: self.format.or(registered.format),
            context_length: self.context_length.or(registered.context_length),
            concurrency: self.concurrency.or(registered.concurrency),
            timeout_seconds: self.timeout_seconds.or(registered.timeout_seconds),
            key_variable: self.key_variable.or(registered.key_variable),
            prices: self.prices.or(registered.prices),
            thinking: self.thinking.or(registered.thinking),
            system_prompt: self.system_prompt.or(registered.system_prompt),
            extra_body: self.extra_body.or(registered.extra_body),
            ..registered
        }
    }
}

/// The model that really answered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ModelIdentity {
    pub id: String,
    /// The hub commit, or a digest of a folder's files. For an endpoint, what the user declared.
    pub revision: Option<String>,
    pub endpoint: Option<String>,
    pub replicas: Vec<String>,
    /// Unknown for an endpoint.
    pub precision: Option<Precision>,
    pub format: PromptFormat,
    pub context_length: Option<u32>,
    // Absent settings are not serialised, so that identities stored without them stay equal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thinking: Option<ThinkingMode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub system_prompt: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub extra_body: Option<ExtraBody>,
}

impl ModelIdentity {
    /// Whether other weights could answer under this identity: an endpoint without a declared revision.
    pub fn is_unversioned(&self) -> bool {
        self.endpoint.is_some() && self.revision.is_none()
    }

    pub fn get_thinking_for(&self, strategy: &Strategy) -> Option<ThinkingMode> {
        strategy.thinking.or(self.thinking)
    }

    pub fn get_system_prompt_for<'a>(&'a self, strategy: &'a Strategy) -> Option<&'a str> {
        let system_prompt = strategy
            .system_prompt
            .as_ref()
            .or(self.system_prompt.as_ref());
        system_prompt
            .map(String::as_str)
            .filter(|text| !text.trim().is_empty())
    }
}
