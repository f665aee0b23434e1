//! Models and data sets from the Hugging Face hub, kept in the cache that its other clients use.
//!
//! The hf-hub crate does not serve here. Its 0.5 fails on mirrors that send no ETag with a range, has
//! no time-outs and cannot be cancelled. Its 1.0 always builds the large Xet storage client.

mod cache;
mod client;
mod download;
mod error;
mod retry;
mod snapshot;

pub use client::Hub;
pub use error::HubError;
pub use snapshot::{OnProgress, RepoFile, Snapshot};
