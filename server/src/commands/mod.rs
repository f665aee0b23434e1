pub mod analyse;
pub mod backup;
pub mod compare;
pub mod completions;
pub mod doctor;
pub mod eval;
pub mod export;
pub mod flags;
pub mod import;
pub mod models;
pub mod people;
pub mod probe;
mod progress;
pub mod runs;
mod scores;
pub mod serve;
pub mod spec;

use std::fmt::{Debug, Display};
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tokio::signal::unix::{SignalKind, signal};

use crate::terminal::print_text;

/// Listens from now on, and resolves on Ctrl-C or a service manager's request to stop.
fn interruption() -> std::io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

fn one_of<T>(all: &[T]) -> impl TypedValueParser<Value = T>
where
    T: Display + FromStr<Err: Debug> + Clone + Send + Sync + 'static,
{
    // clap keeps the names for as long as the program runs.
    let names = all.iter().map(|value| &*value.to_string().leak());
    PossibleValuesParser::new(names).map(|name| name.parse().expect("it is one of the names"))
}

/// A closed pipe counts as success, so it must not hide a failed `verdict`.
fn print_then(text: &str, verdict: anyhow::Result<()>) -> anyhow::Result<()> {
    let printed = print_text(text);
    verdict.and(printed.map_err(Into::into))
}
