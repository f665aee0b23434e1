//! A checkpoint's tokenizer, chat template and stop tokens. Knows nothing of tensors.

mod config;
mod encoder;
mod json;
mod literal;
mod sentencepiece;
mod template;
mod tokenizer;

use std::path::{Path, PathBuf};

pub use encoder::{EncoderInput, EncoderTokenizer};
pub use template::{TemplateValue, TemplateVariable};
pub use tokenizer::{ChatMessage, Encoded, Tokenizer};

/// Every file of a checkpoint that this crate may read.
pub const FILES: [&str; 8] = [
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer.model",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.jinja",
];

#[derive(Debug, thiserror::Error)]
pub enum TokenizerError {
    #[error("{} has neither tokenizer.json nor tokenizer.model.", .0.display())]
    Missing(PathBuf),
    #[error("Cannot read {}: {reason}.", path.display())]
    Unreadable { path: PathBuf, reason: String },
    #[error("The tokenizer uses {0}, which is not supported.")]
    Unsupported(String),
    #[error("The model has no chat template. Use the plain prompt format.")]
    NoTemplate,
    #[error("The model's chat template failed: {0}. Use the plain prompt format instead.")]
    Template(String),
    #[error("Cannot tokenise the text: {0}.")]
    Encode(String),
}

impl TokenizerError {
    fn unreadable(path: &Path, reason: impl ToString) -> Self {
        Self::Unreadable {
            path: path.to_owned(),
            reason: reason.to_string(),
        }
    }
}
