//! What the process logs, and how.

use tracing_subscriber::EnvFilter;

use crate::cli::Command;
use crate::terminal::LogWriter;

const FORMAT: &str = "MEDLADDER_LOG_FORMAT";

pub fn start(command: &Command) {
    // Other commands report through their progress bar.
    let default = if matches!(command, Command::Serve(_)) {
        "warn,medladder=info,sqlx=error,tk_encode=error,tower_sessions_core=error"
    } else {
        "error,medladder=warn"
    };
    let log = tracing_subscriber::fmt()
        .with_env_filter(
            EnvFilter::try_from_env("MEDLADDER_LOG").unwrap_or_else(|_| default.into()),
        )
        // Complaining of a log that cannot be written, as on a full disk, would panic.
        .log_internal_errors(false)
        .with_ansi(false)
        .with_writer(|| LogWriter);
    match std::env::var(FORMAT).unwrap_or_default().as_str() {
        "json" => {
            log.json().flatten_event(true).init();
            std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
        }
        format => {
            log.init();
            if !matches!(format, "" | "text") {
                tracing::warn!("{FORMAT} must be text or json, not {format:?}.");
            }
        }
    }
}
