//! The commands that end in a run's scores.

use std::pin::pin;
use std::time::Duration;

use anyhow::{Result, bail};
use medladder_core::run::{RunId, Status};
use medladder_core::view::RunReport;
use medladder_report::spread_table;
use medladder_runner::{Claim, Lab};
use serde_json::json;

use super::scores::{self, Scores};
use super::spec::SpecOptions;
use super::{print_then, progress};
use crate::terminal::print_status;

#[derive(clap::Args)]
#[command(mut_arg("model", |model| model.required_unless_present("spec")))]
pub struct Eval {
    #[command(flatten)]
    output: Output,
    /// Make one run per seed, and show the spread
    #[arg(
        long,
        value_name = "N,N",
        value_delimiter = ',',
        conflicts_with = "seed"
    )]
    seeds: Vec<u32>,
    #[command(flatten)]
    options: SpecOptions,
}

#[derive(clap::Args)]
pub struct Resume {
    /// [default: the latest unfinished run]
    run: Option<RunId>,
    /// A new limit for what the run may spend in all
    #[arg(long, value_name = "AMOUNT")]
    spending_cap: Option<f64>,
    /// Record the questions that the run named as blocked, if their requests fail again
    #[arg(long)]
    block_failed: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub struct Reparse {
    run: RunId,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
struct Output {
    /// Print one JSON object, with the run's id and scores
    #[arg(long)]
    json: bool,
}

pub async fn eval(
    lab: &Lab,
    Eval {
        options,
        seeds,
        output,
    }: Eval,
) -> Result<()> {
    let spec = options.into_spec()?;
    let claims = lab
        .launch_seeds(
            &spec,
            if seeds.is_empty() {
                std::slice::from_ref(&spec.seed)
            } else {
                &seeds
            },
        )
        .await?;
    let ids: Vec<RunId> = claims.iter().map(Claim::run).collect();
    follow(lab, &ids, claims).await?;
    if seeds.is_empty() {
        output.run(lab, ids[0]).await
    } else {
        output.series(lab, &ids).await
    }
}

pub async fn resume(
    lab: &Lab,
    Resume {
        run,
        spending_cap,
        block_failed,
        output,
    }: Resume,
) -> Result<()> {
    let id = match run {
        Some(id) => id,
        None => lab.latest_unfinished().await?,
    };
    if lab.summary(id).await?.status != Status::Finished {
        if let Some(cap) = spending_cap {
            lab.set_spending_cap(id, cap).await?;
        }
        if block_failed {
            lab.block_failed_questions(id).await?;
        }
        // Claimed before it is queued, so that it runs here, with this shell's keys, and not in a server.
        let claim = lab.try_claim(id)?;
        lab.resume(id).await?;
        follow(lab, &[id], Vec::from_iter(claim)).await?;
    }
    output.run(lab, id).await
}

pub async fn reparse(lab: &Lab, Reparse { run, output }: Reparse) -> Result<()> {
    output.run(lab, lab.reparse(run).await?).await
}

/// Sees the runs through in turn. If one stops early, the later ones are paused, or a server would take them up.
async fn follow(lab: &Lab, ids: &[RunId], claims: Vec<Claim>) -> Result<()> {
    let mut interrupted = pin!(super::interruption()?);
    let mut claims = claims.into_iter();
    for (position, &id) in ids.iter().enumerate() {
        print_status(&format!("Run {id}"));
        let mut working = pin!(lab.see_through(id, claims.next()));
        let was_interrupted = tokio::select! {
            worked = &mut working => match worked { Ok(()) => false, Err(error) => { _ = pause_all(lab, &ids[position + 1..]).await; return Err(error.into()); } },
            never = progress::show(lab, id) => match never {},
            () = &mut interrupted => true,
        };
        if was_interrupted {
            let again = async {
                // Some programs pass one signal on twice.
                tokio::time::sleep(Duration::from_secs(1)).await;
                super::interruption()?.await;
                anyhow::Ok(())
            };
            // A run that has just finished cannot be paused, which is as well.
            let pausing = futures::future::join(lab.pause(id), working);
            tokio::select! {
                (_, worked) = pausing => worked?,
                // Pausing waits while another process writes. Leaving is as safe as being killed.
                Ok(()) = again => {
                    for id in &ids[position..] { print_status(&format!("Run {id} was left unpaused, so a server will take it up. `medladder resume {id}` continues it.")); }
                    std::process::exit(1)
                }
            }
        }
        if was_interrupted || lab.summary(id).await?.status != Status::Finished {
            return pause_all(lab, &ids[position + 1..]).await;
        }
    }
    Ok(())
}

async fn pause_all(lab: &Lab, ids: &[RunId]) -> Result<()> {
    for &id in ids {
        lab.pause(id).await?;
    }
    Ok(())
}

impl Output {
    async fn run(&self, lab: &Lab, id: RunId) -> Result<()> {
        let report = lab.report(id).await?;
        let text = if self.json {
            serde_json::to_string(&Scores::of(&report))?
        } else {
            scores::text(&report)
        };
        print_then(&text, require_finished(&report))
    }

    async fn series(&self, lab: &Lab, ids: &[RunId]) -> Result<()> {
        let reports = futures::future::try_join_all(ids.iter().map(|&id| lab.report(id))).await?;
        let spread = lab.spread(ids).await?;
        let text = if self.json {
            json!({"runs": Vec::from_iter(reports.iter().map(Scores::of)), "spread": spread})
                .to_string()
        } else {
            Vec::from_iter(
                reports
                    .iter()
                    .map(scores::text)
                    .chain(spread.map(|spread| spread_table(&spread).text())),
            )
            .join("\n")
        };
        print_then(&text, reports.iter().try_for_each(require_finished))
    }
}

/// So that a script never takes partial scores for whole ones.
fn require_finished(report: &RunReport) -> Result<()> {
    let summary = &report.summary;
    if summary.status != Status::Finished {
        let (id, note) = (
            summary.id,
            summary
                .note
                .as_ref()
                .map(|note| format!("\n{note}"))
                .unwrap_or_default(),
        );
        let block_hint = match report.failed_question_count {
            0 => "",
            _ => " Add --block-failed to record the failed questions as blocked.",
        };
        bail!(
            "Run {id} is unfinished ({}), with {} of {} results. `medladder resume {id}` continues it.{block_hint}{note}",
            summary.status,
            summary.results_done,
            summary.results_total
        );
    }
    Ok(())
}
