//! Gets one completion from a server, adapting the request to what that server accepts.

use std::sync::{Mutex, OnceLock, PoisonError};

use medladder_core::generation::{Decoding, FinishReason};
use medladder_core::model::ModelIdentity;
use medladder_core::thinking::ThinkingMode;
use serde_json::{Map, Value};
use tokio::sync::OnceCell;

use super::refusal::Refusal;
use super::request::{Dialect, EFFORT_FIELD, Request, TEMPLATE_FIELD, ThinkingAllowance};
use super::response::Completion;
use super::software::Software;
use super::transport::{Exchange, Settings, Transport};
use crate::{ModelError, Rendered};

/// Below this, a thinking budget that does not fit is not halved again.
const MIN_THINKING_TOKENS: u32 = 64;

pub struct Connection {
    pub transport: Transport,
    pub identity: ModelIdentity,
    software: OnceLock<Software>,
    /// Learnt only from requests that succeeded, so a misread error cannot spoil later ones.
    /// A model may take a field, such as `temperature`, in one thinking mode alone.
    rejected_fields: Mutex<Vec<(Option<ThinkingMode>, &'static str)>>,
    is_sglang_deterministic: OnceCell<bool>,
}

/// A completion whose `output.sent` is set, and how it was requested.
pub struct Reply {
    pub completion: Completion,
    pub had_allowance: bool,
    pub had_stop_strings: bool,
    pub token_limit: u64,
}

impl Connection {
    pub fn new(settings: Settings, identity: ModelIdentity) -> Result<Self, ModelError> {
        let software = Software::from_url(&settings.urls[0]);
        Ok(Self {
            transport: Transport::new(settings)?,
            identity,
            software: software.map(OnceLock::from).unwrap_or_default(),
            rejected_fields: Mutex::default(),
            is_sglang_deterministic: OnceCell::new(),
        })
    }

    pub fn software(&self) -> Option<Software> {
        self.software.get().copied()
    }

    /// `get_allowance` is called when a slot is free, so it can use what was learnt during the wait.
    pub async fn complete(
        &self,
        prompt: &Rendered,
        decoding: &Decoding,
        group: u64,
        get_allowance: impl Fn() -> Option<ThinkingAllowance> + Sync,
    ) -> Result<Reply, ModelError> {
        let mut dialect = Dialect::default();
        let (mut allowance, mut max_thinking_tokens) = (None, u32::MAX);
        loop {
            let build_request = || {
                self.update_dialect(&mut dialect, prompt.thinking);
                allowance = get_allowance().map(|room| ThinkingAllowance {
                    tokens: room.tokens.min(max_thinking_tokens),
                    ..room
                });
                Request::for_generation(&self.identity, prompt, decoding, allowance, &dialect)
            };
            let Exchange {
                request,
                url,
                outcome,
            } = self.transport.send(group, build_request).await?;
            let software = match &outcome {
                Ok(completion) => Software::from_response(&completion.body),
                Err(refusal) => refusal.identify_software(),
            };
            let software = software.map(|found| *self.software.get_or_init(|| found));
            let thinking_tokens = allowance.map_or(0, |room| room.tokens);
            let mut completion = match outcome {
                // These two need a request in their own dialect.
                Ok(_) if software == Some(Software::Ollama) && request.route == "completions" => {
                    continue;
                }
                Err(_)
                    if software == Some(Software::Transformers) && dialect.software.is_none() =>
                {
                    continue;
                }
                Ok(completion) => {
                    self.save_dialect(&dialect, prompt.thinking);
                    completion
                }
                Err(refusal) if refusal.is_output_limit() => {
                    Completion::without_output(FinishReason::Length)
                }
                // The server counts the limit against its context, and may have room for less.
                Err(refusal) if refusal.is_too_long() || refusal.is_limit_too_large() => {
                    max_thinking_tokens = match thinking_tokens {
                        0 => return Err(refusal.into_error()),
                        1..=MIN_THINKING_TOKENS => 0,
                        _ => thinking_tokens / 2,
                    };
                    continue;
                }
                Err(refusal) if refusal.is_blocked() => {
                    Completion::without_output(FinishReason::Blocked)
                }
                Err(refusal) => {
                    let field =
                        self.choose_field_to_drop(refusal, &request.settings, prompt.thinking)?;
                    dialect.rejected.insert(field);
                    continue;
                }
            };
            let had_stop_strings = request.settings.contains_key("stop");
            completion.output.sent =
                Some(self.record_settings(request.settings, url, prompt).await);
            return Ok(Reply {
                completion,
                had_allowance: allowance.is_some(),
                had_stop_strings,
                token_limit: request.maximum.completion,
            });
        }
    }

    fn update_dialect(&self, dialect: &mut Dialect, mode: Option<ThinkingMode>) {
        let known = self
            .rejected_fields
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let in_mode = known.iter().filter(|(known_mode, _)| *known_mode == mode);
        dialect.rejected.extend(in_mode.map(|(_, field)| *field));
        dialect.software = self.software();
    }

    fn save_dialect(&self, dialect: &Dialect, mode: Option<ThinkingMode>) {
        let mut known = self
            .rejected_fields
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        for &field in &dialect.rejected {
            if !known.contains(&(mode, field)) {
                tracing::warn!("The endpoint does not accept `{field}`, so it is no longer sent.");
                known.push((mode, field));
            }
        }
    }

    /// An error if the request cannot be made acceptable without losing a setting that the user chose.
    fn choose_field_to_drop(
        &self,
        refusal: Refusal,
        settings: &Map<String, Value>,
        mode: Option<ThinkingMode>,
    ) -> Result<&'static str, ModelError> {
        let extra_body = self.identity.extra_body.clone().unwrap_or_default();
        let field = refusal
            .find_rejected_field(settings)
            .filter(|field| !extra_body.contains_key(*field));
        let loses_thinking_setting = match (field, mode) {
            // Whether a level applied cannot be seen in a reply, so the server must accept it.
            (Some(EFFORT_FIELD), Some(ThinkingMode::Off | ThinkingMode::On)) => {
                !settings.contains_key(TEMPLATE_FIELD)
            }
            (Some(EFFORT_FIELD), _) => true,
            (Some(TEMPLATE_FIELD), _) => !settings.contains_key(EFFORT_FIELD),
            (Some(_), _) => false,
            (None, _) => mode.is_some() && refusal.mentions_thinking(),
        };
        let advice = match field {
            _ if loses_thinking_setting => {
                "This model or server does not take the thinking setting. Start a run with another, or with none."
            }
            Some(field) => return Ok(field),
            None if !refusal.list_named_fields(&extra_body).is_empty() => {
                "Correct the extra body, and start a new run."
            }
            None => return Err(refusal.into_error()),
        };
        let reason = refusal.describe();
        Err(ModelError::EndpointRefused { reason, advice })
    }

    /// The settings that applied. One that the server accepts and ignores is only named, under `ignored`.
    async fn record_settings(
        &self,
        mut settings: Map<String, Value>,
        url: String,
        prompt: &Rendered,
    ) -> Value {
        let ignored = match self.software() {
            Some(Software::Anthropic) => Some("seed"),
            Some(Software::Ollama) if prompt.is_chat() => Some("top_k"),
            Some(Software::Sglang) if !self.is_sglang_deterministic().await => Some("seed"),
            _ => None,
        };
        if let Some(field) = ignored.filter(|field| settings.contains_key(*field)) {
            settings.remove(field);
            settings.insert("ignored".into(), [field].into());
        }
        settings.insert("url".into(), url.into());
        settings.into()
    }

    /// False also where a router hides the servers' settings.
    async fn is_sglang_deterministic(&self) -> bool {
        let query_servers = async || {
            let infos = self.transport.get_from_each_server("../server_info").await;
            (infos.iter()).all(|info| info["enable_deterministic_inference"] == true)
        };
        *self
            .is_sglang_deterministic
            .get_or_init(query_servers)
            .await
    }
}
