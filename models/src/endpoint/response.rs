//! The body of a response with a status of success.

use medladder_core::generation::{FinishReason, Generation};
use serde::Deserialize;
use serde_json::{Value, json};

use super::estimate_tokens;
use super::request::Request;
use super::software::Software;
use crate::{RequestUsage, TokenCounts};

const NOT_A_REPLY: &str = "its answer is not a finished reply";

pub struct Completion {
    /// With the text as it came: thinking markers and stop strings may still be in it.
    pub output: Generation,
    /// The server counts reasoning tokens, whether or not it shows them.
    pub has_reasoning_tokens: bool,
    pub body: Value,
}

#[derive(Deserialize)]
struct Choice {
    message: Option<Message>,
    text: Option<String>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Message {
    content: Option<Content>,
    refusal: Option<String>,
    reasoning: Option<String>,
    reasoning_content: Option<String>,
}

/// Mistral sends a list of chunks, in which a thinking chunk has a list of its own.
#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Chunks(Vec<Chunk>),
}

#[derive(Deserialize)]
struct Chunk {
    text: Option<String>,
    thinking: Option<Content>,
}

impl Content {
    fn collect_text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Chunks(chunks) => chunks
                .iter()
                .filter_map(|chunk| chunk.text.as_deref())
                .collect(),
        }
    }

    fn collect_thinking(&self) -> String {
        let Self::Chunks(chunks) = self else {
            return String::new();
        };
        let thinking = chunks.iter().filter_map(|chunk| chunk.thinking.as_ref());
        thinking.map(Self::collect_text).collect()
    }
}

struct Usage {
    prompt_tokens: Option<u32>,
    /// Thinking included.
    completion_tokens: Option<u32>,
    has_reasoning_tokens: bool,
}

impl Usage {
    fn parse(body: &Value) -> Self {
        let read_count = |path: &str| u32::deserialize(body["usage"].pointer(path)?).ok();
        // No prompt has zero tokens, so such a server does not count.
        let prompt_tokens = read_count("/prompt_tokens").filter(|count| *count > 0);
        let visible =
            read_count("/completion_tokens").filter(|count| *count > 0 || prompt_tokens.is_some());
        // Gemini and xAI count thinking in the total alone. Some gateways do that with cached prompt tokens.
        let cached = ["/cache_read_input_tokens", "/cache_creation_input_tokens"];
        let cached = cached
            .into_iter()
            .filter_map(read_count)
            .fold(0, u32::saturating_add);
        let surplus = prompt_tokens.and_then(|prompt| {
            let known = prompt.saturating_add(visible.unwrap_or(0));
            read_count("/total_tokens")?
                .checked_sub(known)
                .filter(|surplus| *surplus > 0)
        });
        let is_cached = |count: &u32| {
            *count == cached || Some(*count) == read_count("/prompt_tokens_details/cached_tokens")
        };
        let hidden = surplus.filter(|count| !is_cached(count));
        Self {
            prompt_tokens: prompt_tokens
                .map(|count| count + surplus.filter(is_cached).unwrap_or(0)),
            completion_tokens: hidden.map(|count| count + visible.unwrap_or(0)).or(visible),
            has_reasoning_tokens: (hidden.is_some() && visible.is_some())
                || read_count("/completion_tokens_details/reasoning_tokens") > Some(0),
        }
    }
}

/// Parses JSON, and gives a reply from Ollama's own route the shape of OpenAI's. `Null` if it is not JSON.
pub fn parse_body(bytes: &[u8]) -> Value {
    let body: Value = serde_json::from_slice(bytes).unwrap_or_default();
    if !(body["response"].is_string() && body["done"].is_boolean()) {
        return body;
    }
    json!({
        "system_fingerprint": "fp_ollama",
        "choices": [{
            "message": {"content": body["response"], "reasoning": body["thinking"]},
            "finish_reason": body["done_reason"],
        }],
        "usage": {"prompt_tokens": body["prompt_eval_count"], "completion_tokens": body["eval_count"]},
    })
}

/// The reported counts, with `fallback` for those that are missing.
pub fn measure_usage(body: &Value, fallback: TokenCounts) -> RequestUsage {
    let usage = Usage::parse(body);
    let fill = |missing: TokenCounts| TokenCounts {
        prompt: usage.prompt_tokens.map_or(missing.prompt, u64::from),
        completion: usage
            .completion_tokens
            .map_or(missing.completion, u64::from),
    };
    RequestUsage {
        reported: fill(TokenCounts::default()),
        billed: fill(fallback),
    }
}

impl Completion {
    /// The error says why this is not a reply of the model.
    pub fn parse(body: &Value) -> Result<Self, &'static str> {
        let choice = Choice::deserialize(&body["choices"][0]).map_err(|_| NOT_A_REPLY)?;
        let message = choice.message.unwrap_or_default();
        let is_filled = |text: &String| !text.trim().is_empty();
        let chunks = message.content.as_ref().map(Content::collect_thinking);
        let thinking = [message.reasoning_content, message.reasoning, chunks];
        let thinking = thinking.into_iter().flatten().find(is_filled);
        let text = (message.content.as_ref().map(Content::collect_text)).or(choice.text);
        let text = text.unwrap_or_default();
        let is_empty = !is_filled(&text) && thinking.is_none();

        let finish_reason = match choice.finish_reason.as_deref() {
            _ if message.refusal.as_ref().is_some_and(is_filled) => FinishReason::Blocked,
            // Gemini appends the category.
            Some(reason) if reason.starts_with("content_filter") => FinishReason::Blocked,
            Some("refusal") => FinishReason::Blocked,
            Some("length" | "model_length" | "max_tokens") => FinishReason::Length,
            Some("abort" | "error" | "insufficient_system_resource") => return Err(NOT_A_REPLY),
            None if is_empty => return Err(NOT_A_REPLY),
            // Ollama ends a reply that repeats one token, and gives no reason.
            None if Software::from_response(body) == Some(Software::Ollama) => FinishReason::Length,
            _ => FinishReason::Stop,
        };
        let usage = Usage::parse(body);
        // A model that ends at once has generated its end token. One that reached the limit may have thought.
        let has_generated = match (finish_reason, usage.completion_tokens) {
            (FinishReason::Blocked, _) | (FinishReason::Length, None) => true,
            (_, count) => count > Some(0) || usage.has_reasoning_tokens,
        };
        if is_empty && !has_generated {
            return Err("its reply is empty, with no generated tokens");
        }
        Ok(Self {
            output: Generation {
                sent: None,
                text,
                thinking,
                finish_reason,
                prompt_tokens: usage.prompt_tokens,
                completion_tokens: usage
                    .completion_tokens
                    .filter(|count| *count > 0 || is_empty),
            },
            has_reasoning_tokens: usage.has_reasoning_tokens,
            body: body.clone(),
        })
    }

    /// For an outcome that the server reports with an error status.
    pub fn without_output(finish_reason: FinishReason) -> Self {
        Self {
            output: Generation {
                sent: None,
                text: String::new(),
                thinking: None,
                finish_reason,
                prompt_tokens: None,
                completion_tokens: None,
            },
            has_reasoning_tokens: false,
            body: Value::Null,
        }
    }

    /// For a server that does not report its usage.
    pub fn estimate_usage(&self, request: &Request) -> TokenCounts {
        let output = &self.output;
        let visible =
            estimate_tokens(&output.text) + output.thinking.as_deref().map_or(0, estimate_tokens);
        TokenCounts {
            prompt: request.estimated_prompt_tokens,
            completion: match output.finish_reason {
                FinishReason::Length => request.maximum.completion,
                _ => request.maximum.completion.min(visible.into()),
            },
        }
    }
}
