//! A script that completes commands and options in a shell.

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;

use crate::cli::Cli;
use crate::terminal::FileWriter;

#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

pub fn completions(Completions { shell }: Completions) -> Result<()> {
    // clap_complete would offer the hidden commands too.
    let whole = Cli::command();
    let shown = (whole.get_subcommands()).filter(|command| !command.is_hide_set());
    let mut offered = Command::new("medladder")
        .version(crate::VERSION.as_str())
        .args(whole.get_arguments().cloned())
        .subcommands(shown.cloned());
    // It panics if a write fails, as with `| head`.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut offered, "medladder", &mut script);
    let mut output = FileWriter::new();
    output.write_chunk(&script)?;
    Ok(output.finish()?)
}
