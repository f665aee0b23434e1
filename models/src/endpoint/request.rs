//! A request's body, in the dialect that one server has been found to accept.

use std::collections::BTreeSet;

use medladder_core::generation::Decoding;
use medladder_core::model::ModelIdentity;
use medladder_core::thinking::ThinkingMode;
use serde_json::{Map, Value, json};

use super::TEMPLATE_TOKENS;
use super::software::Software;
use crate::rendered::Input;
use crate::{Rendered, TokenCounts};

/// OpenAI's limit. The others are applied to the reply here, as all are.
const MAX_STOP_STRINGS: usize = 4;

pub const SAMPLING_FIELDS: [&str; 3] = ["top_k", "top_p", "temperature"];
pub const EFFORT_FIELD: &str = "reasoning_effort";
pub const TEMPLATE_FIELD: &str = "chat_template_kwargs";

/// What is sent only to servers that take it.
pub const NEGOTIABLE_FIELDS: [&str; 9] = [
    "top_k",
    "top_p",
    "temperature",
    "seed",
    "stop",
    "max_tokens",
    "skip_special_tokens",
    EFFORT_FIELD,
    TEMPLATE_FIELD,
];

#[derive(Clone, Default)]
pub struct Dialect {
    /// Left out, except `max_tokens`, which goes under its newer name.
    pub rejected: BTreeSet<&'static str>,
    pub software: Option<Software>,
}

/// Room for thinking in one request.
#[derive(Clone, Copy)]
pub struct ThinkingAllowance {
    pub tokens: u32,
    /// vLLM and SGLang remove thinking markers that are special tokens, unless told otherwise.
    pub keeps_special_tokens: bool,
}

pub struct Request {
    /// Relative to the base URL.
    pub route: &'static str,
    pub body: Value,
    /// The settings under OpenAI's names, without the prompt.
    pub settings: Map<String, Value>,
    /// The most that the server can bill.
    pub maximum: TokenCounts,
    pub estimated_prompt_tokens: u64,
}

impl Request {
    pub fn for_generation(
        identity: &ModelIdentity,
        prompt: &Rendered,
        decoding: &Decoding,
        allowance: Option<ThinkingAllowance>,
        dialect: &Dialect,
    ) -> Self {
        let limit = (decoding.max_tokens).saturating_add(allowance.map_or(0, |room| room.tokens));
        let mut settings = Map::from_iter([("model".to_owned(), json!(identity.id))]);
        for (field, value) in list_settings(prompt, decoding, limit, allowance) {
            if !dialect.rejected.contains(field) {
                settings.insert(field.into(), value);
            } else if field == "max_tokens" {
                settings.insert("max_completion_tokens".into(), value);
            }
        }
        merge_extra_body(&mut settings, identity);

        let mut body = settings.clone();
        let (mut route, field, input) = match &prompt.input {
            Input::Messages(turns) => ("chat/completions", "messages", json!(turns)),
            Input::Text | Input::Ids(_) => ("completions", "prompt", json!(prompt.text)),
        };
        match dialect.software {
            Some(Software::Transformers) => {
                if let Some(top_k) = body.remove("top_k") {
                    let config = json!({"do_sample": true, "top_k": top_k.as_u64().unwrap_or(0)});
                    body.insert("generation_config".into(), config.to_string().into());
                }
            }
            Some(Software::Ollama) if !prompt.is_chat() => {
                route = "../api/generate";
                settings.insert("raw".into(), true.into());
                body = build_ollama_body(body);
            }
            _ => {}
        }
        body.insert(field.into(), input);
        Self {
            route,
            body: body.into(),
            settings,
            maximum: TokenCounts {
                prompt: bound_tokens(&prompt.text),
                completion: limit.into(),
            },
            estimated_prompt_tokens: prompt.tokens().into(),
        }
    }

    /// Asks for the log-probability of every token of each text.
    pub fn for_echo(identity: &ModelIdentity, texts: &[String]) -> Self {
        // SGLang returns prompt log-probabilities only if `logprobs` is above zero.
        let fields = [
            ("model", json!(identity.id)),
            ("echo", json!(true)),
            ("logprobs", json!(1)),
            ("max_tokens", json!(1)),
            ("temperature", json!(0)),
        ];
        let mut settings = Map::from_iter(fields.map(|(field, value)| (field.to_owned(), value)));
        merge_extra_body(&mut settings, identity);
        let mut body = Value::from(settings.clone());
        body["prompt"] = json!(texts);
        Self {
            route: "completions",
            body,
            settings,
            maximum: TokenCounts {
                prompt: texts.iter().map(|text| bound_tokens(text)).sum(),
                completion: texts.len() as u64,
            },
            estimated_prompt_tokens: super::estimate_tokens(&texts.concat()).into(),
        }
    }
}

/// No token is shorter than a byte.
fn bound_tokens(text: &str) -> u64 {
    text.len() as u64 + u64::from(TEMPLATE_TOKENS)
}

fn list_settings(
    prompt: &Rendered,
    decoding: &Decoding,
    limit: u32,
    allowance: Option<ThinkingAllowance>,
) -> Vec<(&'static str, Value)> {
    let mut settings = vec![("seed", json!(decoding.seed)), ("max_tokens", json!(limit))];
    let sampling = decoding.sampling;
    if sampling.is_random() {
        // Left out, `top_k` would take the server's default. SGLang takes only -1 for "all".
        let top_k = Some(i64::from(sampling.top_k)).filter(|top_k| *top_k > 0);
        settings.extend([
            ("temperature", json!(sampling.temperature)),
            ("top_p", json!(sampling.top_p)),
            ("top_k", json!(top_k.unwrap_or(-1))),
        ]);
    } else {
        settings.push(("temperature", json!(0.0)));
    }

    // A server applies stop strings inside thinking too, and any chat reply may start with thinking.
    let stops = decoding.stops.iter().filter(|stop| !stop.is_empty());
    let stops: Vec<_> = stops.take(MAX_STOP_STRINGS).collect();
    if !prompt.is_chat() && allowance.is_none() && !stops.is_empty() {
        settings.push(("stop", json!(stops)));
    }
    if allowance.is_some_and(|room| room.keeps_special_tokens) {
        settings.push(("skip_special_tokens", json!(false)));
    }

    // Providers read the effort, and self-hosted servers pass the arguments to the chat template.
    if let Some(mode) = prompt.thinking.filter(|_| prompt.is_chat()) {
        let (effort, arguments) = match mode {
            ThinkingMode::Off => (json!("none"), json!({"enable_thinking": false})),
            ThinkingMode::On => (json!("medium"), json!({"enable_thinking": true})),
            level => (
                json!(level),
                json!({"enable_thinking": true, EFFORT_FIELD: level}),
            ),
        };
        settings.extend([(EFFORT_FIELD, effort), (TEMPLATE_FIELD, arguments)]);
    }
    settings
}

fn merge_extra_body(settings: &mut Map<String, Value>, identity: &ModelIdentity) {
    for (field, value) in identity.extra_body.iter().flatten() {
        match (settings.get_mut(field), value) {
            (Some(Value::Object(own)), Value::Object(extra)) => own.extend(extra.clone()),
            _ => drop(settings.insert(field.clone(), value.clone())),
        }
    }
}

/// Only Ollama's own route takes a prompt without a template, and refuses one that is too long.
fn build_ollama_body(mut options: Map<String, Value>) -> Map<String, Value> {
    let model = options.remove("model").unwrap_or_default();
    let limit = options.remove("max_tokens").unwrap_or_default();
    options.insert("num_predict".into(), limit);
    let fields = [
        ("model", model),
        ("options", options.into()),
        ("raw", true.into()),
        ("stream", false.into()),
        ("truncate", false.into()),
        ("shift", false.into()),
    ];
    Map::from_iter(fields.map(|(field, value)| (field.to_owned(), value)))
}
