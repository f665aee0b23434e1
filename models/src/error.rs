use medladder_engine_api::{ConfigError, EngineError, PlacementError};
use medladder_hub::HubError;
use medladder_tokenizer::TokenizerError;

const FREE_MEMORY: &str = " It has probably run out of memory. Free some and resume, or start a run with a lower precision.";

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    /// The settings or the checkpoint are at fault, and the message says how.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Hub(#[from] HubError),
    #[error(transparent)]
    Tokenizer(#[from] TokenizerError),
    #[error("Cannot run {id}: {source}.")]
    Config { id: String, source: ConfigError },
    #[error("Cannot run {id}: {source}.")]
    Placement { id: String, source: PlacementError },
    /// It fits the machine, but not the memory that is free now.
    #[error("Other programs hold the memory that {id} needs: {source}.")]
    Busy { id: String, source: PlacementError },
    #[error("{}{}", sentence(&.0.to_string()), if .0.suggests_lack_of_memory() { FREE_MEMORY } else { "" })]
    Engine(#[from] EngineError),
    #[error("The prompt is too long for the model: {0}.")]
    TooLong(String),
    #[error("The endpoint gives no usable answer ({0}). Check the server, then resume.")]
    EndpointDown(String),
    #[error("The endpoint refused the request ({reason}). {advice}")]
    EndpointRefused {
        reason: String,
        advice: &'static str,
    },
    /// The key, the account's permissions or its credit. No request succeeds until the user acts.
    #[error("The endpoint refused the account ({reason}). {advice}")]
    AccountRefused {
        reason: String,
        advice: &'static str,
    },
    #[error(
        "The endpoint truncates prompts: it counted {reported_tokens} tokens in a prompt of {prompt_bytes} bytes, and no more in a longer one. Raise the server's context length (OLLAMA_CONTEXT_LENGTH for Ollama) and resume, or start a run with --context-length set to the server's."
    )]
    PromptTruncated {
        reported_tokens: u32,
        prompt_bytes: usize,
    },
    /// The caller's `Billing` refused a request, and knows why.
    #[error("The request was not authorised under the spending cap.")]
    NotAuthorized,
    /// Status 400 or 422 with no known cause. Other prompts may still succeed.
    #[error("The endpoint rejected the request ({0}).")]
    RequestRejected(String),
}

impl ModelError {
    /// Whether the same request may succeed later, so that a run pauses and does not fail.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Hub(error) => error.is_transient(),
            Self::Engine(error) => {
                matches!(error, EngineError::Crashed { .. }) || error.suggests_lack_of_memory()
            }
            Self::Busy { .. }
            | Self::EndpointDown(_)
            | Self::AccountRefused { .. }
            | Self::NotAuthorized
            | Self::PromptTruncated { .. } => true,
            Self::Invalid(_)
            | Self::Tokenizer(_)
            | Self::Config { .. }
            | Self::Placement { .. }
            | Self::TooLong(_)
            | Self::RequestRejected(_)
            | Self::EndpointRefused { .. } => false,
        }
    }
}

fn sentence(clause: &str) -> String {
    let (first, rest) = clause.split_at(clause.ceil_char_boundary(1));
    format!("{}{}.", first.to_uppercase(), rest.trim_end_matches('.'))
}
