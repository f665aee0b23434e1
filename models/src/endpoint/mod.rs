//! A model behind an OpenAI-compatible server.

mod address;
mod client;
mod connection;
mod extra_body;
mod loglik;
mod prompt_checks;
mod refusal;
mod request;
mod response;
mod servers;
mod software;
mod thinking;
mod transport;

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use medladder_core::generation::{Decoding, Message, Prompt, Role, Sampling};
use medladder_core::limits::{CONCURRENCIES, TIMEOUT_SECONDS};
use medladder_core::model::{ModelIdentity, ModelSpec, PromptFormat};
use medladder_core::thinking::ThinkingMode;
use medladder_core::view::TestReply;
use reqwest::Url;

use crate::rendered::{Input, count};
use crate::{Environment, LanguageModel, ModelError, Rendered};
use client::Client;
use software::Software;
use transport::Settings;

const USUAL_CONCURRENCY: u32 = 32;
const USUAL_TIMEOUT_SECONDS: u32 = 900;
/// Someone is waiting for a connection test.
const TEST_TIMEOUT: Duration = Duration::from_secs(60);
/// Medical English takes more bytes than this for each token, so the estimate errs upwards.
const BYTES_PER_TOKEN: usize = 3;
/// Leaves room for a system message that the server's template may add.
const TEMPLATE_TOKENS: u32 = 32;

#[derive(Clone)]
pub struct Endpoint {
    pub identity: ModelIdentity,
    settings: Settings,
}

/// For a model whose tokenizer is unknown.
pub fn estimate_tokens(text: &str) -> u32 {
    count(text.len().div_ceil(BYTES_PER_TOKEN))
}

impl Endpoint {
    /// Sends nothing.
    pub fn resolve(
        url: &str,
        spec: &ModelSpec,
        environment: &Environment,
    ) -> Result<Self, ModelError> {
        let urls = address::parse_base_urls(url, &spec.replicas)?;
        if spec.id.trim().is_empty() {
            return Err(ModelError::Invalid(
                "Name the model as the endpoint knows it.".into(),
            ));
        }
        // A device is allowed, since the run's embedder still needs one.
        if spec.precision.is_some() {
            return Err(ModelError::Invalid(
                "An endpoint's precision is its server's choice. Leave that setting out.".into(),
            ));
        }
        let revision = spec.revision.as_deref().map(str::trim);
        Ok(Self {
            identity: ModelIdentity {
                id: spec.id.clone(),
                revision: revision
                    .filter(|label| !label.is_empty())
                    .map(str::to_owned),
                endpoint: Some(urls[0].to_string()),
                replicas: urls[1..].iter().map(Url::to_string).collect(),
                precision: None,
                format: spec.format.unwrap_or(PromptFormat::Chat),
                context_length: spec.context_length,
                thinking: spec.thinking,
                system_prompt: spec.system_prompt.clone(),
                extra_body: spec.extra_body.clone().filter(|fields| !fields.is_empty()),
            },
            settings: Settings {
                key: address::find_key(spec.key_variable.as_deref(), &urls, environment)?,
                urls,
                concurrency: within(
                    "concurrency",
                    spec.concurrency.unwrap_or(USUAL_CONCURRENCY),
                    CONCURRENCIES,
                )? as usize,
                timeout: Duration::from_secs(
                    within(
                        "time-out in seconds",
                        spec.timeout_seconds.unwrap_or(USUAL_TIMEOUT_SECONDS),
                        TIMEOUT_SECONDS,
                    )?
                    .into(),
                ),
                patience: environment.patience,
            },
        })
    }

    /// The same server and model under other settings.
    pub fn with_chat_settings(
        &self,
        thinking: Option<ThinkingMode>,
        system_prompt: Option<String>,
    ) -> Result<Self, ModelError> {
        if let Some(extra_body) = &self.identity.extra_body {
            extra_body::validate_extra_body(extra_body, thinking.is_some())?;
        }
        if thinking.is_some()
            && Software::from_url(&self.settings.urls[0]) == Some(Software::Anthropic)
        {
            return Err(ModelError::Invalid(
                "Anthropic's OpenAI-compatible API ignores `reasoning_effort`. Remove the thinking setting, and set Anthropic's own `thinking` field with --extra-body.".into(),
            ));
        }
        let mut endpoint = self.clone();
        (endpoint.identity.thinking, endpoint.identity.system_prompt) = (thinking, system_prompt);
        Ok(endpoint)
    }

    pub fn render(&self, prompt: &Prompt) -> Rendered {
        let (text, template_tokens, input) = match prompt {
            Prompt::Plain(text) => (text.clone(), 1, Input::Text),
            Prompt::Chat { messages, .. } => {
                let turns: Vec<String> = (messages.iter())
                    .map(|turn| format!("<|{}|>\n{}", turn.role, turn.content))
                    .collect();
                (
                    turns.join("\n"),
                    TEMPLATE_TOKENS,
                    Input::Messages(messages.clone()),
                )
            }
        };
        Rendered {
            tokens: estimate_tokens(&text).saturating_add(template_tokens),
            text,
            input,
            thinking: self.identity.thinking,
        }
    }

    pub fn connect(&self) -> Result<Client, ModelError> {
        Client::new(self.settings.clone(), self.identity.clone())
    }

    pub fn destinations(&self) -> Vec<String> {
        self.settings
            .urls
            .iter()
            .filter(|url| !address::is_loopback(url))
            .filter_map(Url::host_str)
            .map(str::to_owned)
            .collect()
    }

    /// Asks as a run's votes do, so that the replies show which settings the server accepts.
    pub async fn test_replies(&self) -> Result<Vec<TestReply>, ModelError> {
        let question = "Question: Which organ pumps the blood?\nA. Liver\nB. Heart";
        let prompt = self.render(&match self.identity.format {
            PromptFormat::Plain => Prompt::Plain(format!("{question}\nAnswer:")),
            PromptFormat::Chat => Prompt::Chat {
                messages: (self
                    .identity
                    .system_prompt
                    .clone()
                    .map(|text| (Role::System, text)))
                .into_iter()
                .chain([(Role::User, question.to_owned())])
                .map(|(role, content)| Message { role, content })
                .collect(),
                reply_start: String::new(),
            },
        });
        let decoding = Decoding {
            sampling: Sampling::default(),
            seed: 1,
            max_tokens: 32,
            thinking_tokens: 1024,
            stops: vec!["\nQuestion:".to_owned()],
        };
        let mut replies = Vec::new();
        for url in &self.settings.urls {
            let settings = Settings {
                urls: vec![url.clone()],
                timeout: self.settings.timeout.min(TEST_TIMEOUT),
                patience: Duration::ZERO,
                ..self.settings.clone()
            };
            let started = Instant::now();
            let generation = Client::new(settings, self.identity.clone())?
                .generate(&prompt, &decoding, 0)
                .await;
            let generation = generation.map_err(|error| match error {
                ModelError::EndpointDown(reason) => {
                    ModelError::Invalid(format!("{url} gives no usable answer ({reason})."))
                }
                other => ModelError::Invalid(format!("{url}: {other}")),
            })?;
            replies.push(TestReply {
                url: url.to_string(),
                seconds: started.elapsed().as_secs_f64(),
                generation,
            });
        }
        Ok(replies)
    }
}

fn within(setting: &str, value: u32, range: RangeInclusive<u32>) -> Result<u32, ModelError> {
    let out_of_range = || {
        ModelError::Invalid(format!(
            "The {setting} must be from {} to {}, not {value}.",
            range.start(),
            range.end()
        ))
    };
    range
        .contains(&value)
        .then_some(value)
        .ok_or_else(out_of_range)
}

#[cfg(test)]
mod tests {
    use medladder_hub::Hub;

    use super::*;

    fn resolve(url: &str, variable: Option<&str>) -> Result<Endpoint, ModelError> {
        let mut environment = Environment::new(Hub::new("", "unused"));
        environment.keys.extend(
            [("OPENAI_API_KEY", "theirs"), ("OUR_API_KEY", "ours")]
                .map(|(name, key)| (name.into(), key.into())),
        );
        let spec = ModelSpec {
            key_variable: variable.map(String::from),
            ..ModelSpec::named("m")
        };
        Endpoint::resolve(url, &spec, &environment)
    }

    #[test]
    fn a_key_goes_only_where_it_belongs() {
        let key = |url, variable| resolve(url, variable).unwrap().settings.key;
        assert_eq!(key("https://api.openai.com/v1", None).unwrap(), "theirs");
        for other in [
            "http://api.openai.com/v1",
            "https://api.openai.com.example/v1",
        ] {
            assert_eq!(key(other, None), None);
        }
        assert_eq!(
            key("https://api.openai.com/v1", Some("OUR_API_KEY")).unwrap(),
            "ours"
        );
        let refusal = |variable| {
            resolve("http://localhost/v1", Some(variable))
                .err()
                .unwrap()
                .to_string()
        };
        assert!(refusal("OTHER_API_KEY").contains("not set"));
        assert!(!refusal("sk-pasted").contains("sk-pasted"));
    }

    #[test]
    fn only_other_machines_are_destinations() {
        let destinations = |url| resolve(url, None).unwrap().destinations();
        assert_eq!(destinations("https://gpu.example/v1"), ["gpu.example"]);
        assert!(
            [
                "http://localhost:1/v1",
                "http://127.0.0.2/v1",
                "http://[::1]/v1"
            ]
            .map(destinations)
            .concat()
            .is_empty()
        );
    }
}
