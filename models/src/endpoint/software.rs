//! Servers that accept a request and then apply it differently from what it says.

use reqwest::Url;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Software {
    /// Ignores `seed` and `reasoning_effort`.
    Anthropic,
    /// Its OpenAI routes ignore `top_k`, wrap plain prompts in the chat template and truncate long ones.
    Ollama,
    /// Ignores `seed` unless started with `--enable-deterministic-inference`.
    Sglang,
    /// `transformers serve` ignores `temperature` above zero unless `do_sample` is set.
    Transformers,
}

impl Software {
    pub fn from_url(url: &Url) -> Option<Self> {
        (url.domain() == Some("api.anthropic.com")).then_some(Self::Anthropic)
    }

    pub fn from_response(body: &Value) -> Option<Self> {
        if body["system_fingerprint"] == "fp_ollama" {
            return Some(Self::Ollama);
        }
        (body["choices"][0].get("matched_stop")).map(|_| Self::Sglang)
    }

    /// Every sampled request has `top_k`, which transformers rejects in these words.
    pub fn from_error(message: &str) -> Option<Self> {
        (message.contains("Unexpected fields in the request")).then_some(Self::Transformers)
    }
}
