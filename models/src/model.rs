//! One face for local models and endpoints.

use std::sync::Arc;

use async_trait::async_trait;
use medladder_core::generation::{Decoding, Generation, Message, Prompt, Role};
use medladder_core::model::{ModelIdentity, ModelSpec, PromptFormat};
use medladder_core::probes::Continuation;
use medladder_core::strategy::Strategy;
use medladder_core::thinking::ThinkingMode;
use medladder_core::view::TestReply;

use crate::endpoint::Endpoint;
use crate::local::LocalModel;
use crate::{Environment, ModelError, Rendered};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    /// In bytes, of those that were not cached.
    Downloading {
        done: u64,
        total: u64,
    },
    Starting,
}

pub type OnLoading<'a> = &'a (dyn Fn(Loading) + Send + Sync);

#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    /// One for each candidate, in natural logarithms.
    pub loglikelihoods: Vec<f64>,
    pub prompt_tokens: u32,
}

/// Requests of one `group` share prefixes, so they go to the same engine.
/// Dropping a request's future cancels it.
#[async_trait]
pub trait LanguageModel: Send + Sync {
    async fn generate(
        &self,
        prompt: &Rendered,
        decoding: &Decoding,
        group: u64,
    ) -> Result<Generation, ModelError>;

    /// As lm-eval scores, except that a context is refused where lm-eval would cut it.
    async fn score(
        &self,
        context: &str,
        candidates: &[String],
        group: u64,
    ) -> Result<Scores, ModelError>;

    /// Nothing for an endpoint.
    fn by_tokens(&self) -> Option<&dyn TokenModel> {
        None
    }

    /// How many questions to keep submitted for the devices to stay busy.
    fn questions_in_flight(&self) -> usize;

    /// Returns once the device is free.
    async fn shut_down(&self);
}

/// A text that is split for the model to continue.
pub struct Recital {
    /// Raw text, in no template.
    pub beginning: Rendered,
    /// Greedy, with no stop rule, for as many tokens as the true continuation has.
    pub decoding: Decoding,
    pub(crate) expected: Vec<u32>,
}

/// What takes knowing a model's tokens.
#[async_trait]
pub trait TokenModel: Send + Sync {
    /// Scores the endings of prompts that differ only in those.
    async fn score_endings(&self, prompts: &[Rendered], group: u64) -> Result<Scores, ModelError>;

    /// Nothing if one side has no token of its own.
    fn recital(&self, beginning: &str, rest: &str) -> Result<Option<Recital>, ModelError>;

    async fn recite(
        &self,
        recital: &Recital,
        group: u64,
    ) -> Result<(Generation, Continuation), ModelError>;
}

/// A model that is known to be usable, with no weights touched yet. Cheap to clone.
#[derive(Clone)]
pub struct ResolvedModel(Kind);

#[derive(Clone)]
enum Kind {
    Local(Arc<LocalModel>),
    Endpoint(Arc<Endpoint>),
}

impl ResolvedModel {
    /// Fetches only the config and tokenizer, and refuses a model that cannot run here.
    pub async fn resolve(spec: &ModelSpec) -> Result<Self, ModelError> {
        Self::resolve_in(spec, &Environment::from_env()).await
    }

    pub async fn resolve_in(
        spec: &ModelSpec,
        environment: &Environment,
    ) -> Result<Self, ModelError> {
        if spec.context_length == Some(0) {
            return Err(ModelError::Invalid(
                "The context length must be above zero.".into(),
            ));
        }
        let model = Self(match &spec.endpoint {
            Some(url) => Kind::Endpoint(Endpoint::resolve(url, spec, environment)?.into()),
            None if !spec.replicas.is_empty()
                || spec.key_variable.is_some()
                || spec.concurrency.is_some()
                || spec.extra_body.is_some()
                || spec.timeout_seconds.is_some() =>
            {
                let message = "More URLs, a key, concurrency, a timeout and an extra body are settings of an endpoint. Name one, or leave them out.";
                return Err(ModelError::Invalid(message.into()));
            }
            None => Kind::Local(LocalModel::resolve(spec, environment).await?.into()),
        });
        model.with_chat_settings(spec.thinking, spec.system_prompt.as_deref())
    }

    /// The model under the strategy's own thinking setting and system prompt, which its identity then
    /// includes. Prompts that it renders can be sent to the `LanguageModel` that `self` loaded.
    pub fn for_strategy(&self, strategy: &Strategy) -> Result<Self, ModelError> {
        let identity = self.identity();
        self.with_chat_settings(
            identity.get_thinking_for(strategy),
            identity.get_system_prompt_for(strategy),
        )
    }

    /// Refuses a setting that the model cannot honour.
    fn with_chat_settings(
        &self,
        thinking: Option<ThinkingMode>,
        system_prompt: Option<&str>,
    ) -> Result<Self, ModelError> {
        let system_prompt = system_prompt
            .filter(|text| !text.trim().is_empty())
            .map(str::to_owned);
        let ModelIdentity { id, format, .. } = self.identity();
        let chat_setting = (thinking.map(|_| "A thinking setting"))
            .or(system_prompt.as_ref().map(|_| "A system prompt"));
        if let (PromptFormat::Plain, Some(setting)) = (format, chat_setting) {
            return Err(ModelError::Invalid(format!(
                "{setting} needs the chat prompt format, and {id} uses the plain one. Remove the setting, or change the prompt format."
            )));
        }
        Ok(Self(match &self.0 {
            Kind::Local(model) => {
                Kind::Local(model.with_chat_settings(thinking, system_prompt)?.into())
            }
            Kind::Endpoint(endpoint) => {
                Kind::Endpoint(endpoint.with_chat_settings(thinking, system_prompt)?.into())
            }
        }))
    }

    pub fn identity(&self) -> &ModelIdentity {
        match &self.0 {
            Kind::Local(model) => &model.identity,
            Kind::Endpoint(endpoint) => &endpoint.identity,
        }
    }

    /// The devices that loading takes, such as `cpu` or `cuda:0`, in ascending order.
    pub fn devices(&self) -> Vec<String> {
        let devices = self.local().into_iter().flat_map(|model| &model.devices);
        devices.map(|info| info.device.to_string()).collect()
    }

    pub fn device_description(&self) -> Option<String> {
        let devices = self.local()?.devices.iter();
        let named: Vec<_> = devices
            .map(|info| format!("{} ({})", info.device, info.name))
            .collect();
        Some(named.join(", "))
    }

    /// The size of the weights that are not cached yet.
    pub fn download_bytes(&self) -> u64 {
        self.local().map_or(0, LocalModel::download_bytes)
    }

    /// The other machines that prompts are sent to.
    pub fn destinations(&self) -> Vec<String> {
        match &self.0 {
            Kind::Local(_) => Vec::new(),
            Kind::Endpoint(endpoint) => endpoint.destinations(),
        }
    }

    /// What each of an endpoint's URLs answers to a short question. None for a local model.
    pub async fn test_replies(&self) -> Result<Vec<TestReply>, ModelError> {
        match &self.0 {
            Kind::Local(_) => Ok(Vec::new()),
            Kind::Endpoint(endpoint) => endpoint.test_replies().await,
        }
    }

    /// Whether the model's turn opens with thinking, as far as its template shows.
    pub fn thinks_first(&self) -> bool {
        self.local().is_some_and(|model| model.thinks_first)
    }

    pub fn render(&self, prompt: &Prompt) -> Result<Rendered, ModelError> {
        let mut prompt = prompt.clone();
        if let (Prompt::Chat { messages, .. }, Some(content)) =
            (&mut prompt, self.identity().system_prompt.clone())
        {
            messages.insert(
                0,
                Message {
                    role: Role::System,
                    content,
                },
            );
        }
        match &self.0 {
            Kind::Local(model) => model.render(&prompt),
            Kind::Endpoint(endpoint) => Ok(endpoint.render(&prompt)),
        }
    }

    pub async fn load(
        &self,
        on_loading: OnLoading<'_>,
    ) -> Result<Arc<dyn LanguageModel>, ModelError> {
        Ok(match &self.0 {
            Kind::Local(model) => Arc::new(model.load(on_loading).await?),
            Kind::Endpoint(endpoint) => Arc::new(endpoint.connect()?),
        })
    }

    fn local(&self) -> Option<&LocalModel> {
        match &self.0 {
            Kind::Local(model) => Some(model),
            Kind::Endpoint(_) => None,
        }
    }
}
