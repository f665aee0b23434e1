use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use medladder_core::format::bytes;
use medladder_runner::backup::back_up;

use crate::terminal::print_status;

#[derive(clap::Args)]
pub struct Backup {
    /// The file to write, which must not exist yet
    path: PathBuf,
}

pub async fn backup(data: &Path, Backup { path }: Backup) -> Result<()> {
    let interrupted = super::interruption()?;
    let size = tokio::select! {
        size = back_up(data, &path) => size?,
        () = interrupted => bail!("Interrupted, so no backup was written."),
    };
    print_status(&format!("Wrote {} ({}).", path.display(), bytes(size)));
    Ok(())
}
