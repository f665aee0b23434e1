//! What pages ask of the server.

pub mod analysis;
pub mod banks;
pub mod compare;
pub mod labels;
pub mod leaderboard;
pub mod models;
#[cfg(feature = "ssr")]
mod on_server;
pub mod review;
pub mod run;
pub mod runs;
pub mod team;

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
#[cfg(feature = "ssr")]
use medladder_core::access::{Role, Subject};
use medladder_core::filter::QuestionFilter;
use medladder_core::run::RunId;
use medladder_core::spec::RunSpec;
use medladder_core::view::{FormOptions, Preview, QuestionDetail};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Refused(String),
    #[error("You are signed out, or this link no longer works.")]
    SignedOut,
    #[error("{0}")]
    Forbidden(String),
    #[error("The server ran into an error. Its log has the details.")]
    Internal,
    #[error("The connection to the server is lost. Check that MedLadder is running.")]
    Unreachable,
}

impl Failure {
    /// Whether asking again may help.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Internal | Self::Unreachable)
    }
}

pub type Answer<T> = Result<T, Failure>;

/// A refusal travels as an ordinary answer; denials of access and the transport's errors are outside it.
pub async fn ask<T>(call: impl Future<Output = Result<Answer<T>, ServerFnError>>) -> Answer<T> {
    match call.await {
        Ok(answer) => answer,
        Err(ServerFnError::ServerError(denial)) => {
            Err(serde_json::from_str(&denial).unwrap_or(Failure::Unreachable))
        }
        Err(_) => Err(Failure::Unreachable),
    }
}

/// A list of a run's questions, as the URL describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub run: String,
    /// The run's first, if absent.
    pub benchmark: Option<String>,
    pub filter: QuestionFilter,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuestionData {
    pub run: RunId,
    pub benchmark: String,
    pub detail: QuestionDetail,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormData {
    pub options: FormOptions,
    pub cloned: Option<RunSpec>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    Pause,
    Resume,
    ResumeWithCap(f64),
    BlockFailed,
    Cancel,
    Reparse,
}

#[server(prefix = "/ui", endpoint = "question", input = Json)]
pub async fn load_question(
    selection: Selection,
    row: String,
) -> Result<Answer<QuestionData>, ServerFnError> {
    with_gate(|gate| async move {
        let (run, row) = (number("run", &selection.run)?, number("question", &row)?);
        let benchmark = match selection.benchmark {
            Some(benchmark) => benchmark,
            None => gate.first_benchmark(run).await?,
        };
        let lab = gate.open(Subject::Question {
            run,
            benchmark: benchmark.clone(),
            row,
        })?;
        let detail = lab
            .question(run, &benchmark, row, &selection.filter)
            .await?;
        Ok(QuestionData {
            run,
            benchmark,
            detail,
        })
    })
    .await
}

#[server(prefix = "/ui", endpoint = "prompt", input = Json)]
pub async fn load_prompt(run: RunId, prompt: i64) -> Result<Answer<String>, ServerFnError> {
    with_gate(|gate| async move { gate.prompt(run, prompt).await }).await
}

#[server(prefix = "/ui", endpoint = "form", input = Json)]
pub async fn load_form(from: Option<String>) -> Result<Answer<FormData>, ServerFnError> {
    with_lab(Role::Member, |lab| async move {
        let cloned = match from {
            Some(run) => Some(lab.get_spec_for_clone(number("run", &run)?).await?),
            None => None,
        };
        Ok(FormData {
            options: lab.form_options().await?,
            cloned,
        })
    })
    .await
}

#[server(prefix = "/ui", endpoint = "preview", input = Json)]
pub async fn preview_run(spec: RunSpec) -> Result<Answer<Preview>, ServerFnError> {
    with_lab(Role::Member, |lab| async move { lab.preview(&spec).await }).await
}

/// Answers with the first of the runs.
#[server(prefix = "/ui", endpoint = "launch", input = Json)]
pub async fn launch_runs(spec: RunSpec, seeds: Vec<u32>) -> Result<Answer<RunId>, ServerFnError> {
    with_lab(Role::Member, |lab| async move {
        Ok(lab.launch_seeds(&spec, &seeds).await?[0].run())
    })
    .await
}

/// Answers with the run to show next.
#[server(prefix = "/ui", endpoint = "command", input = Json)]
pub async fn command_run(run: RunId, command: Command) -> Result<Answer<RunId>, ServerFnError> {
    with_lab(Role::Member, |lab| async move {
        match command {
            Command::Pause => lab.pause(run).await.map(|_| run),
            Command::Resume => lab.resume(run).await.map(|_| run),
            Command::BlockFailed => {
                lab.block_failed_questions(run).await?;
                lab.resume(run).await.map(|_| run)
            }
            Command::ResumeWithCap(cap) => {
                lab.set_spending_cap(run, cap).await?;
                lab.resume(run).await.map(|()| run)
            }
            Command::Cancel => lab.cancel(run).await.map(|_| run),
            Command::Reparse => lab.reparse(run).await,
        }
    })
    .await
}

#[cfg(feature = "ssr")]
use on_server::{number, with_gate, with_lab};
