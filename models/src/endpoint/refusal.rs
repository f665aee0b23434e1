//! What a server means by an error. Servers share no codes, so this also reads their messages.

use reqwest::StatusCode;
use serde_json::{Map, Value};

use super::request::{EFFORT_FIELD, NEGOTIABLE_FIELDS, SAMPLING_FIELDS};
use super::software::Software;
use crate::ModelError;

const SHOWN_CHARACTERS: usize = 300;
const TOO_LONG: [&str; 10] = [
    "context_length_exceeded",
    "context length",
    "context size",
    "context window",
    "context limit",
    "maximum model length",
    "prompt is too long",
    "`max_new_tokens` must be",
    "exceeds the maximum number of tokens",
    "but the model takes at most",
];
const MODERATION: [&str; 12] = [
    "content filter",
    "content exists risk",
    "moderation",
    "flagged",
    "safety",
    "content_filter",
    "content_policy",
    "content policy",
    "content management policy",
    "invalid_prompt",
    "usage policy",
    "data_inspection_failed",
];
/// What a 403 must name to be about one prompt.
const PROMPT: [&str; 4] = ["input", "prompt", "message", "content_filter"];
const ACCOUNT: [&str; 12] = [
    "your account",
    "this account",
    "account has",
    "account is",
    "account was",
    "your organization",
    "organization has",
    "your resource",
    "your access",
    "api key",
    "api_key",
    "suspended",
];
const OUT_OF_CREDIT: [&str; 4] = [
    "insufficient_quota",
    "credit balance",
    "insufficient balance",
    "billing_hard_limit",
];
const OUT_OF_RANGE: [&str; 8] = [
    "must be",
    "maximum",
    "minimum",
    "between",
    "too large",
    "greater than",
    "less than",
    "at most",
];

pub struct Refusal {
    status: StatusCode,
    message: String,
    /// The message with the error's code and type, in lower case.
    search_text: String,
    param: Option<String>,
}

impl Refusal {
    /// The key is taken out first, since some servers repeat it.
    pub fn new(status: StatusCode, body: &[u8], key: Option<&str>) -> Self {
        let body = String::from_utf8_lossy(body);
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        let error = json.get(0).unwrap_or(&json);
        let error = error.get("error").unwrap_or(error);
        let mut message = match error.get("message").unwrap_or(error) {
            Value::String(message) => message.clone(),
            _ => body.trim().to_owned(),
        };
        // OpenRouter's own message says only that the provider returned an error.
        if let Some(upstream) = error["metadata"]["raw"].as_str() {
            message = format!("{message}: {upstream}");
        }
        if let Some(key) = key {
            message = message.replace(key, "[key]");
        }
        Self {
            status,
            search_text: format!("{} {} {message}", error["code"], error["type"]).to_lowercase(),
            param: error["param"].as_str().map(str::to_owned),
            message,
        }
    }

    /// An error in a response with status 200, beside the choices or inside one. Its `code` is its status.
    pub fn find_embedded(body: &Value, key: Option<&str>) -> Option<Self> {
        let choices = body["choices"].as_array().into_iter().flatten();
        let mut errors = [body]
            .into_iter()
            .chain(choices)
            .map(|parent| &parent["error"]);
        let error = errors.find(|error| {
            error.as_object().is_some_and(|fields| !fields.is_empty())
                || error.as_str().is_some_and(|message| !message.is_empty())
        })?;
        let status = (error["code"].to_string().trim_matches('"').parse().ok())
            .filter(|status: &StatusCode| status.is_client_error() || status.is_server_error())
            .unwrap_or(StatusCode::BAD_GATEWAY);
        Some(Self::new(status, error.to_string().as_bytes(), key))
    }

    pub fn is_retryable(&self) -> bool {
        let has_known_cause = self.contains_any(&OUT_OF_CREDIT)
            || (self.status == StatusCode::INTERNAL_SERVER_ERROR && self.is_too_long());
        matches!(self.status.as_u16(), 408 | 409 | 429 | 500..) && !has_known_cause
    }

    pub fn is_rate_limit(&self) -> bool {
        self.status == StatusCode::TOO_MANY_REQUESTS
    }

    /// Whether the model may have run. After a gateway's timeout it often runs to the end.
    pub fn may_be_billed(&self) -> bool {
        matches!(self.status.as_u16(), 408 | 504 | 524) || self.is_output_limit()
    }

    pub fn is_too_long(&self) -> bool {
        self.status == StatusCode::PAYLOAD_TOO_LARGE || self.contains_any(&TOO_LONG)
    }

    /// OpenAI's answer when a reasoning model reaches the limit before its reply starts.
    pub fn is_output_limit(&self) -> bool {
        self.contains_any(&["model output limit was reached"])
    }

    /// The requested limit is above the model's own.
    pub fn is_limit_too_large(&self) -> bool {
        self.contains_any(&["max_tokens", "max_completion_tokens"])
            && self.contains_any(&OUT_OF_RANGE)
    }

    /// Whether a moderator refused this one prompt.
    pub fn is_blocked(&self) -> bool {
        let may_concern_prompt = match self.status.as_u16() {
            400 | 422 | 451 => true,
            403 => self.contains_any(&PROMPT),
            _ => false,
        };
        may_concern_prompt && self.contains_any(&MODERATION) && !self.contains_any(&ACCOUNT)
    }

    pub fn is_bad_request(&self) -> bool {
        matches!(self.status.as_u16(), 400 | 422)
    }

    pub fn identify_software(&self) -> Option<Software> {
        Software::from_error(&self.message)
    }

    pub fn mentions_thinking(&self) -> bool {
        self.is_bad_request() && self.contains_any(&["thinking", "reasoning"])
    }

    /// Those of `fields` that a 400 or 422 names, in the order in which it names them.
    pub fn list_named_fields<'a>(&self, fields: &'a Map<String, Value>) -> Vec<&'a str> {
        let words = (self.search_text).split(|c: char| !c.is_alphanumeric() && c != '_');
        (self.param.as_deref().into_iter().chain(words))
            .filter(|_| self.is_bad_request())
            .filter_map(|word| Some(fields.get_key_value(word)?.0.as_str()))
            .collect()
    }

    /// The field of `settings` that the server does not take. A sampling value that is merely out of
    /// range is not one, since going on without it would measure something else.
    pub fn find_rejected_field(&self, settings: &Map<String, Value>) -> Option<&'static str> {
        let named = self.list_named_fields(settings);
        // Claude takes only one of the two, and the temperature matters more.
        if named.contains(&"temperature") && named.contains(&"top_p") {
            return Some("top_p");
        }
        let field = (named.into_iter())
            .find_map(|name| NEGOTIABLE_FIELDS.into_iter().find(|field| *field == name))?;
        let is_dispensable =
            matches!(field, "stop" | "seed" | EFFORT_FIELD) || settings[field] == -1;
        (is_dispensable || !self.contains_any(&OUT_OF_RANGE)).then_some(field)
    }

    pub fn describe(&self) -> String {
        let message: String = self.message.chars().take(SHOWN_CHARACTERS).collect();
        // The message of a 401 often quotes part of the key.
        if message.is_empty() || self.status == StatusCode::UNAUTHORIZED {
            return self.status.to_string();
        }
        format!("{}: {}", self.status, message.trim_end_matches('.'))
    }

    pub fn into_error(self) -> ModelError {
        let reason = self.describe();
        let status = self.status.as_u16();
        if status == 402 || self.contains_any(&OUT_OF_CREDIT) {
            let advice = "Add credit or raise the account's quota, then resume.";
            return ModelError::AccountRefused { reason, advice };
        }
        if self.is_too_long() {
            return ModelError::TooLong(format!("the endpoint answered {reason}"));
        }
        if matches!(status, 401 | 403) || (status == 400 && self.contains_any(&ACCOUNT)) {
            let advice = "Check the account, the key, and that the model names the key's variable, then resume.";
            return ModelError::AccountRefused { reason, advice };
        }
        let advice = match status {
            300..=399 | 404 | 405 => "Check the URL, the model's name and the prompt format.",
            _ if self.is_limit_too_large() => "Lower --max-tokens.",
            400 | 422 if !self.contains_any(&SAMPLING_FIELDS) => {
                return ModelError::RequestRejected(reason);
            }
            _ => "Check the model's name, the prompt format and the sampling values.",
        };
        ModelError::EndpointRefused { reason, advice }
    }

    fn contains_any(&self, phrases: &[&str]) -> bool {
        phrases
            .iter()
            .any(|phrase| self.search_text.contains(phrase))
    }
}
