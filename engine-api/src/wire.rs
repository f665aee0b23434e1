//! The messages on the engine's pipes, one JSON value to a line.
//!
//! The parent writes a [`Load`] and then [`Command`]s. The engine writes [`Event`]s.

use std::ops::Range;
use std::path::PathBuf;

use medladder_core::generation::Decoding;
use medladder_core::model::Precision;
use serde::{Deserialize, Serialize};

use crate::Device;

/// The one model that an engine holds. Its folder has `config.json` and safetensors weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Load {
    Language(LanguageLoad),
    /// A BERT sentence encoder, always in f32.
    Encoder {
        folder: PathBuf,
        device: Device,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LanguageLoad {
    /// Stop strings and thinking also need the tokenizer's files here.
    pub folder: PathBuf,
    pub precision: Precision,
    /// One entry of [`crate::Placement::engines`].
    pub shards: Vec<Shard>,
    pub tuning: Tuning,
}

/// Consecutive layers on one device.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub device: Device,
    pub layers: Range<usize>,
}

/// Settings for benchmarks and checks. Runs use the default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tuning {
    /// Read only `config.json`, and draw the weights.
    pub random_weights: bool,
    /// Use libtorch's ordinary operations in place of the fast kernels.
    pub plain_kernels: bool,
    /// Tokens in the KV cache, in place of a size taken from free memory.
    pub cache_tokens: Option<usize>,
    /// The most tokens in one forward pass.
    pub step_tokens: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    Start { id: u64, request: Request },
    Cancel { id: u64 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Generate(Generate),
    Score(Score),
    Embed(Embed),
    Stats,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generate {
    pub prompt: Vec<u32>,
    /// With `thinking_tokens` at zero, thinking markers are ordinary text.
    pub decoding: Decoding,
    /// The engine adds none of its own, not even the config's.
    pub stop_ids: Vec<u32>,
    /// The prompt ends in an opening marker. Otherwise the output thinks only if it starts with one.
    pub starts_in_thinking: bool,
}

/// Asks for the natural-log likelihood of each continuation after the context.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    pub context: Vec<u32>,
    pub continuations: Vec<Vec<u32>>,
}

/// Asks for one unit vector per input. Some hundreds of inputs to a request batch well.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Embed {
    /// Special tokens included, and already cut to the encoder's length.
    pub inputs: Vec<Vec<u32>>,
    pub pooling: Pooling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pooling {
    Mean,
    Cls,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Loaded(Result<Ready, String>),
    Finished {
        id: u64,
        answer: Result<Answer, String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ready {
    /// Positions for prompt and reply together: the config's, unless the cache holds fewer.
    pub context_length: usize,
    /// Zero for an encoder.
    pub cache_tokens: usize,
    /// The name of the kernels in use.
    pub kernels: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Generated(Generated),
    Scores(Vec<f64>),
    Vectors(Vec<Vec<f32>>),
    Stats(Stats),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Generated {
    /// Thinking and the token that completed a stop string are included. A stop id is not.
    pub tokens: Vec<u32>,
    pub end: End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    StopId,
    StopString,
    /// The reply reached `max_tokens`.
    ReplyLimit,
    /// The thinking reached `thinking_tokens` without closing.
    ThinkingLimit,
    /// Prompt and reply filled the model's positions.
    ContextLimit,
}

/// Totals since the engine started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    /// Forward passes.
    pub steps: u64,
    /// Tokens that went through the model, prompts and replies alike.
    pub computed_tokens: u64,
    /// Prompt tokens found in the cache.
    pub reused_tokens: u64,
    pub generated_tokens: u64,
    /// How often a request gave up its cache space, to be redone later.
    pub preemptions: u64,
    /// Time from handing a step to the device until its results are back.
    pub busy_seconds: f64,
}
