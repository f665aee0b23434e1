//! A checkpoint that runs in the engine.

mod chat_settings;
mod format;
mod groups;
mod loaded;
mod tokens;

use std::path::PathBuf;
use std::sync::Arc;

use futures::future::try_join_all;
use medladder_core::generation::Prompt;
use medladder_core::model::{ModelIdentity, ModelSpec, PromptFormat};
use medladder_core::thinking::ThinkingMode;
use medladder_engine_api::{
    DeviceInfo, Engine, LanguageConfig, LanguageLoad, Load, Placement, PlacementError, Tuning,
    placement,
};
use medladder_tokenizer::Tokenizer;

use crate::checkpoint::Checkpoint;
use crate::recent::{Recent, blocking};
use crate::rendered::count;
use crate::{Environment, Loading, ModelError, OnLoading, Rendered, machine};
use chat_settings::ChatSettings;
use loaded::LoadedModel;

#[derive(Clone)]
pub struct LocalModel {
    pub identity: ModelIdentity,
    pub devices: Vec<DeviceInfo>,
    checkpoint: Checkpoint,
    weights: Vec<String>,
    /// With the context length that the run uses.
    config: LanguageConfig,
    tokenizer: Arc<Tokenizer>,
    chat_settings: ChatSettings,
    pub thinks_first: bool,
    environment: Environment,
}

impl LocalModel {
    /// Leaves the chat template unchecked: call [`LocalModel::with_chat_settings`] on the result.
    pub async fn resolve(spec: &ModelSpec, environment: &Environment) -> Result<Self, ModelError> {
        let revision = spec.revision.as_deref();
        let checkpoint = Checkpoint::open(&environment.hub, &spec.id, revision).await?;
        let id = checkpoint.id.clone();
        let config = read_config(&checkpoint, spec).await?;

        let machine = machine::idle(environment).await?;
        let placed = placement(&config, &machine, spec.device.as_deref(), spec.precision);
        let placed = placed.map_err(|source| ModelError::Placement {
            id: id.clone(),
            source,
        })?;
        let shards = || placed.engines.iter().flatten();
        let mut devices: Vec<DeviceInfo> = machine.gpus.into_iter().chain([machine.cpu]).collect();
        devices.retain(|info| shards().any(|shard| shard.device == info.device));
        devices.sort_by_key(|info| info.device);

        let weights = checkpoint.weights().await?;
        let tokenizer = load_tokenizer(&checkpoint).await?;
        let format = spec
            .format
            .unwrap_or_else(|| format::default_format(&id, &tokenizer));
        Ok(Self {
            identity: ModelIdentity {
                id,
                revision: Some(checkpoint.revision.clone()),
                endpoint: None,
                replicas: Vec::new(),
                precision: Some(placed.precision),
                format,
                context_length: Some(count(config.context_length)),
                thinking: None,
                system_prompt: None,
                extra_body: None,
            },
            chat_settings: ChatSettings::default(),
            thinks_first: false,
            devices,
            checkpoint,
            weights,
            config,
            tokenizer,
            environment: environment.clone(),
        })
    }

    /// The same weights under other settings. Refuses one that the chat template cannot honour.
    pub fn with_chat_settings(
        &self,
        thinking: Option<ThinkingMode>,
        system_prompt: Option<String>,
    ) -> Result<Self, ModelError> {
        let mut model = self.clone();
        (model.identity.thinking, model.identity.system_prompt) = (thinking, system_prompt);
        if model.identity.format == PromptFormat::Chat {
            model.chat_settings = ChatSettings::resolve(&self.tokenizer, &model.identity)?;
            model.thinks_first = model.chat_settings.thinks_first;
        }
        Ok(model)
    }

    pub fn download_bytes(&self) -> u64 {
        self.checkpoint.missing_bytes(&self.weights)
    }

    pub fn render(&self, prompt: &Prompt) -> Result<Rendered, ModelError> {
        let (text, ids) = match prompt {
            Prompt::Plain(text) => (text.clone(), self.tokenizer.encode(text)?),
            Prompt::Chat {
                messages,
                reply_start,
            } => {
                let chat = (self.chat_settings).encode(&self.tokenizer, messages, reply_start)?;
                (chat.text, chat.ids)
            }
        };
        Ok(Rendered::from_ids(text, ids))
    }

    pub async fn load(&self, on_loading: OnLoading<'_>) -> Result<LoadedModel, ModelError> {
        let mut placed = self.place_in_free_memory().await?;
        let downloads = self.download_bytes() > 0;
        self.checkpoint.download(&self.weights, on_loading).await?;
        if downloads {
            placed = self.place_in_free_memory().await?;
        }

        on_loading(Loading::Starting);
        let loads: Vec<Load> = (placed.engines.into_iter())
            .map(|shards| {
                Load::Language(LanguageLoad {
                    folder: self.checkpoint.folder.clone(),
                    precision: placed.precision,
                    shards,
                    tuning: Tuning::default(),
                })
            })
            .collect();
        Ok(LoadedModel::new(
            try_join_all(loads.iter().map(Engine::start)).await?,
            self.tokenizer.clone(),
            self.config.context_length,
            self.devices[0].device,
        ))
    }

    /// Keeps to the devices and the precision that resolving chose.
    async fn place_in_free_memory(&self) -> Result<Placement, ModelError> {
        let mut machine = machine::now(&self.environment).await?;
        let is_ours =
            |card: &DeviceInfo| self.devices.iter().any(|ours| ours.device == card.device);
        let device = if is_ours(&machine.cpu) { "cpu" } else { "cuda" };
        machine.gpus.retain(is_ours);
        placement(
            &self.config,
            &machine,
            Some(device),
            self.identity.precision,
        )
        .map_err(|source| {
            let id = self.identity.id.clone();
            match source {
                PlacementError::TooLarge { .. } => ModelError::Busy { id, source },
                _ => ModelError::Placement { id, source },
            }
        })
    }
}

async fn read_config(
    checkpoint: &Checkpoint,
    spec: &ModelSpec,
) -> Result<LanguageConfig, ModelError> {
    let id = checkpoint.id.clone();
    let config = LanguageConfig::parse(&checkpoint.read("config.json").await?);
    let mut config = config.map_err(|source| ModelError::Config { id, source })?;
    if let Some(wanted) = spec.context_length.map(|length| length as usize) {
        if wanted > config.context_length {
            return Err(ModelError::Invalid(format!(
                "{} has {} positions, so the context length cannot be {wanted}.",
                checkpoint.id, config.context_length
            )));
        }
        config.context_length = wanted;
    }
    Ok(config)
}

async fn load_tokenizer(checkpoint: &Checkpoint) -> Result<Arc<Tokenizer>, ModelError> {
    static LOADED: Recent<(PathBuf, String), Arc<Tokenizer>> = Recent::new();
    checkpoint.fetch(&medladder_tokenizer::FILES).await?;
    let folder = checkpoint.folder.clone();
    let key = (folder.clone(), checkpoint.revision.clone());
    let load = blocking(move || Tokenizer::load(folder).map(Arc::new));
    Ok(LOADED.get(key, load).await?)
}
