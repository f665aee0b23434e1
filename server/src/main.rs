//! The `medladder` executable: the command line, and the web server that one of its commands starts.
// Output goes through `terminal`, which escapes control characters.
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod cli;
mod commands;
mod http;
mod logging;
mod terminal;

use std::process::ExitCode;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use clap::Parser;
use cli::{Cli, Command};
use medladder_runner::Lab;
use tokio::sync::OnceCell;

/// `./run` names the commit, so that a run's provenance leads to the exact code.
static VERSION: LazyLock<String> = LazyLock::new(|| match option_env!("MEDLADDER_COMMIT") {
    None | Some("") => env!("CARGO_PKG_VERSION").to_owned(),
    Some(commit) => format!("{}+{commit}", env!("CARGO_PKG_VERSION")),
});

#[tokio::main]
async fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| terminal::exit_with_usage_error(&error));
    logging::start(&cli.command);
    match run(cli).await {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has all it wants, as with `| head`.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            terminal::print_error(&format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

async fn run(Cli { data, command }: Cli) -> Result<()> {
    // Both on demand: some commands must work where there can be no data.
    let data = data.or_else(|| Some(dirs::data_dir()?.join("medladder")));
    let data = || {
        data.as_deref()
            .context("There is no home folder. Name a data folder with --data.")
    };
    let opened = OnceCell::new();
    let lab =
        || opened.get_or_try_init(|| async { anyhow::Ok(Lab::open(data()?, &VERSION).await?) });
    let result = match command {
        Command::Serve(serve) => commands::serve::serve(lab().await?, serve).await,
        Command::Import(import) => commands::import::import(lab().await?, *import).await,
        Command::Eval(eval) => commands::eval::eval(lab().await?, *eval).await,
        Command::Resume(resume) => commands::eval::resume(lab().await?, resume).await,
        Command::Reparse(reparse) => commands::eval::reparse(lab().await?, reparse).await,
        Command::Export(export) => commands::export::export(lab().await?, export).await,
        Command::Spec(spec) => commands::spec::spec(lab().await?, spec).await,
        Command::Models(models) => commands::models::models(lab().await?, models).await,
        Command::Flags(flags) => commands::flags::flags(lab().await?, *flags).await,
        Command::Compare(compare) => commands::compare::compare(lab().await?, *compare).await,
        Command::Analyse(analyse) => commands::analyse::analyse(lab().await?, *analyse).await,
        Command::Probe(probe) => commands::probe::probe(lab().await?, *probe).await,
        Command::Runs(runs) => commands::runs::runs(lab().await?, *runs).await,
        Command::People(people) => commands::people::people(lab().await?, *people).await,
        Command::Backup(backup) => commands::backup::backup(data()?, *backup).await,
        Command::Doctor(doctor) => commands::doctor::doctor(data()?, *doctor).await,
        Command::ReadFiles => Ok(medladder_runner::banks::read_files()?),
        Command::Completions(completions) => commands::completions::completions(*completions),
    };
    if let Some(lab) = opened.get() {
        lab.close().await;
    }
    result
}
