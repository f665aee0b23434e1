//! The model under test, and the engines that run it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use futures::future::try_join_all;
use medladder_core::model::{Precision, SMALL_MODEL};
use medladder_engine_api::{
    Device, Engine, LanguageConfig, LanguageLoad, Load, Machine, Tuning, placement, probe,
};
use medladder_hub::Hub;

use crate::report::Report;

#[derive(clap::Args)]
pub struct Options {
    /// A hub name or a folder
    #[arg(long, default_value = SMALL_MODEL)]
    model: String,
    /// Draw the weights, so that only config.json is needed. bench/yi-34b has Yi-34B's
    #[arg(long)]
    random_weights: bool,
    /// cpu, cuda, or cards such as cuda:0,1
    #[arg(long, default_value = "cpu")]
    device: String,
    /// f32, bf16 or fp8 [default: as for a run]
    #[arg(long)]
    precision: Option<Precision>,
    /// The most tokens in one forward pass [default: as for a run]
    #[arg(long)]
    step_tokens: Option<usize>,
    /// Tokens in the KV cache [default: as for a run]
    #[arg(long)]
    cache_tokens: Option<usize>,
}

pub struct Target {
    name: String,
    machine: Machine,
    pub config: LanguageConfig,
    /// One for each engine.
    pub loads: Vec<LanguageLoad>,
}

impl Target {
    pub async fn resolve(options: &Options) -> Result<Self> {
        let folder = fetch(&options.model, false).await?;
        let file = folder.join("config.json");
        let config = std::fs::read_to_string(&file).with_context(|| file.display().to_string())?;
        let config = LanguageConfig::parse(&config)?;
        let machine = probe().await?;
        let placement = placement(&config, &machine, Some(&options.device), options.precision)?;
        let folder = fetch(&options.model, !options.random_weights).await?;
        let load = |shards| LanguageLoad {
            folder: folder.clone(),
            precision: placement.precision,
            shards,
            tuning: Tuning {
                random_weights: options.random_weights,
                step_tokens: options.step_tokens,
                cache_tokens: options.cache_tokens,
                ..Tuning::default()
            },
        };
        Ok(Self {
            name: options.model.clone(),
            machine,
            config,
            loads: placement.engines.iter().cloned().map(load).collect(),
        })
    }

    pub fn first(&self) -> &LanguageLoad {
        &self.loads[0]
    }

    pub fn is_on_cpu(&self) -> bool {
        self.first().shards[0].device == Device::Cpu
    }

    pub async fn start(&self) -> Result<Vec<Engine>> {
        let loads = self.loads.iter().cloned().map(Load::Language);
        Ok(try_join_all(loads.map(|load| async move { Engine::start(&load).await })).await?)
    }

    pub fn describe(&self) -> Report {
        let is_used = |device| {
            let mut shards = self.loads.iter().flat_map(|load| &load.shards);
            shards.any(|shard| shard.device == device)
        };
        let devices: Vec<_> = [&self.machine.cpu]
            .into_iter()
            .chain(&self.machine.gpus)
            .filter(|info| is_used(info.device))
            .map(|info| format!("{} ({})", info.device, info.name))
            .collect();
        Report::default()
            .with("model", &self.name)
            .with("random_weights", self.first().tuning.random_weights)
            .with("device", devices.join(", "))
            .with("precision", self.first().precision)
    }
}

/// The folder that has a model's config and tokenizer, and its weights if they are wanted.
pub async fn fetch(model: &str, weights: bool) -> Result<PathBuf> {
    if Path::new(model).is_dir() {
        return Ok(std::fs::canonicalize(model)?);
    }
    let snapshot = Hub::from_env().model(model, None).await?;
    let is_wanted = |path: &&str| {
        let is_weights = path.starts_with("model") && path.contains(".safetensors");
        *path == "config.json" || medladder_tokenizer::FILES.contains(path) || weights && is_weights
    };
    let paths = snapshot.files().iter().map(|file| file.path.as_str());
    let paths: Vec<&str> = paths.filter(is_wanted).collect();
    snapshot.download(&paths, &|_, _| {}).await?;
    Ok(snapshot.folder().into())
}
