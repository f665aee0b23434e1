//! What is asked of a model, and what comes back.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    System,
    User,
    Assistant,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Prompt {
    Plain(String),
    Chat {
        messages: Vec<Message>,
        /// The heading that opens the model's turn. Left out where a turn cannot be opened:
        /// on endpoints, and for models that think first.
        reply_start: String,
    },
}

/// Applied in transformers' order: temperature, then top-k, then top-p.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sampling {
    /// Zero is greedy.
    pub temperature: f64,
    /// Zero keeps every token.
    pub top_k: u32,
    pub top_p: f64,
}

impl Sampling {
    pub const GREEDY: Self = Self {
        temperature: 0.0,
        top_k: 0,
        top_p: 1.0,
    };

    /// Whether two seeds can give two replies.
    pub fn is_random(&self) -> bool {
        self.temperature > 0.0 && self.top_k != 1
    }
}

/// The values in the OpenMedLM authors' code.
impl Default for Sampling {
    fn default() -> Self {
        Self {
            temperature: 0.8,
            top_k: 5,
            top_p: 0.8,
        }
    }
}

/// Everything but the prompt that decides a reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Decoding {
    pub sampling: Sampling,
    pub seed: u32,
    /// The limit for the reply, thinking aside.
    pub max_tokens: u32,
    /// The limit for a reasoning model's thinking.
    pub thinking_tokens: u32,
    /// The reply ends before the first of these that occurs outside thinking.
    pub stops: Vec<String>,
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
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FinishReason {
    /// The model's stop token, or the start of an invented next question.
    Stop,
    /// Cut off by a limit.
    Length,
    /// Refused by the provider.
    Blocked,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Generation {
    /// The reply, without thinking and without the stop text.
    pub text: String,
    pub thinking: Option<String>,
    pub finish_reason: FinishReason,
    /// Unknown where an endpoint does not report its usage.
    pub prompt_tokens: Option<u32>,
    /// Thinking included.
    pub completion_tokens: Option<u32>,
    /// What an endpoint was sent beside the prompt, with its `url`. Servers differ in what they accept.
    #[schema(value_type = Option<Object>)]
    pub sent: Option<serde_json::Value>,
}

impl Generation {
    /// The record of a prompt that was refused.
    pub fn blocked() -> Self {
        Self {
            text: String::new(),
            thinking: None,
            finish_reason: FinishReason::Blocked,
            prompt_tokens: None,
            completion_tokens: None,
            sent: None,
        }
    }

    /// Whether an endpoint answered without generating anything. Only earlier versions stored such an outage as a reply.
    pub fn is_outage(&self) -> bool {
        self.sent.is_some()
            && self.finish_reason != FinishReason::Blocked
            && self.text.trim().is_empty()
            && self.thinking.is_none()
            && self.completion_tokens.unwrap_or(0) == 0
    }
}
