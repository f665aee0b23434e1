//! Language models and embedders, in the local engine or behind an endpoint.
//!
//! Resolving reads only configs and tokenizers, so it suits a preview. Loading takes the device.

mod billing;
mod checkpoint;
mod clock;
pub mod doctor;
mod embedder;
mod endpoint;
mod environment;
mod error;
mod local;
mod machine;
mod model;
mod recent;
mod rendered;
mod reply;

pub use billing::{Billing, RequestUsage, TokenCounts, with_billing};
pub use clock::Clock;
pub use embedder::{Embedder, Embedding, ResolvedEmbedder};
pub use endpoint::estimate_tokens;
pub use environment::Environment;
pub use error::ModelError;
pub use machine::{default_model, default_model_for};
pub use model::{LanguageModel, Loading, OnLoading, Recital, ResolvedModel, Scores, TokenModel};
pub use rendered::Rendered;
