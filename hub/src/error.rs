use std::error::Error;
use std::path::{Path, PathBuf};

use reqwest::StatusCode;

#[derive(Debug, thiserror::Error)]
pub enum HubError {
    #[error("\"{0}\" is not a hub name, which looks like owner/name.")]
    BadName(String),
    #[error("\"{0}\" is not a branch, tag or commit.")]
    BadRevision(String),
    #[error("The hub has no {repo} at revision {revision}; check the spelling of both.")]
    NotFound { repo: String, revision: String },
    /// The hub does not tell a stranger whether a repository exists.
    #[error(
        "The hub refused access to {repo}: check the name, and if it is gated or private, \
         get access on the hub and set HF_TOKEN."
    )]
    Denied { repo: String },
    #[error(
        "The hub rejected the token as invalid or expired, and {repo} is not available without \
         one: check the name, and set HF_TOKEN to a valid token."
    )]
    TokenRejected { repo: String },
    #[error(
        "Cannot get {repo}: the hub's rate limit is reached (status 429). Try again in \
         {retry_seconds} s."
    )]
    RateLimited { repo: String, retry_seconds: u64 },
    #[error("{repo} has no file {path}.")]
    NoSuchFile { repo: String, path: String },
    #[error("{repo} is not fully in the cache and HF_HUB_OFFLINE is set; unset it to download.")]
    Offline { repo: String },
    #[error("Cannot get {repo} from the hub ({reason}); check the network and try again.")]
    Unreachable { repo: String, reason: String },
    #[error("Cannot write to the hub's cache at {}: {source}.", folder.display())]
    Cache {
        folder: PathBuf,
        source: std::io::Error,
    },
    #[error("The hub token in HF_TOKEN or the token file has characters that no token has.")]
    BadToken,
    #[error("HF_ENDPOINT must be a URL such as https://huggingface.co.")]
    BadEndpoint,
}

impl HubError {
    /// Whether trying later may work.
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Unreachable { .. } | Self::RateLimited { .. } | Self::Cache { .. }
        )
    }

    pub(crate) fn cache(folder: &Path, source: std::io::Error) -> Self {
        let folder = folder.to_owned();
        Self::Cache { folder, source }
    }

    pub(crate) fn unreachable(repo: &str, reason: impl ToString) -> Self {
        Self::Unreachable {
            repo: repo.to_owned(),
            reason: reason.to_string(),
        }
    }

    /// Leaves out the URL, which after a redirect carries a signature.
    pub(crate) fn request(repo: &str, revision: &str, error: reqwest::Error) -> Self {
        match error.status() {
            Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => Self::Denied {
                repo: repo.to_owned(),
            },
            Some(StatusCode::NOT_FOUND) => Self::NotFound {
                repo: repo.to_owned(),
                revision: revision.to_owned(),
            },
            _ => {
                let error = error.without_url();
                let mut cause: &dyn Error = &error;
                while let Some(deeper) = cause.source() {
                    cause = deeper;
                }
                Self::unreachable(repo, cause)
            }
        }
    }
}
