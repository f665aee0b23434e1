//! Adds a probe to a finished run, and sees it through.

use std::pin::pin;

use anyhow::{Result, bail};
use medladder_core::currency::Currency;
use medladder_core::format::{count, counted, money};
use medladder_core::probes::{ProbeKind, ProbeSettings, ProbeSummary};
use medladder_core::run::{RunId, Status};
use medladder_runner::Lab;
use serde_json::json;
use strum::VariantArray;

use super::{one_of, print_then, progress};

#[derive(clap::Args)]
pub struct Probe {
    run: RunId,
    #[arg(value_parser = one_of(ProbeKind::VARIANTS))]
    kind: ProbeKind,
    /// For memorisation: how much of each question the model is given [default: 50]
    #[arg(long, value_name = "1-99")]
    beginning_percent: Option<u8>,
    /// A limit for what the run and its probes may spend in all [default: the run's]
    #[arg(long, value_name = "AMOUNT")]
    spending_cap: Option<f64>,
    /// Ask the questions again whose replies were unreadable or blocked
    #[arg(long, conflicts_with_all = ["beginning_percent", "spending_cap"])]
    retry_failed: bool,
    /// Print one JSON object, with the probe's status and its findings by benchmark
    #[arg(long)]
    json: bool,
}

pub async fn probe(lab: &Lab, asked: Probe) -> Result<()> {
    let Probe { run, kind, .. } = asked;
    let settings = ProbeSettings {
        beginning_percent: asked.beginning_percent,
        spending_cap: asked.spending_cap,
    };
    let spec = lab.spec(run).await?;
    let interrupted = super::interruption()?;
    // Claimed before it is queued, so that it runs here, with this shell's keys, and not in a server.
    let claim = lab.try_claim(run)?;
    if asked.retry_failed {
        lab.retry_probe(run, kind).await?;
    } else {
        lab.queue_probe(run, kind, settings).await?;
    }
    let mut working = pin!(lab.see_probe_through(run, kind, claim));
    tokio::select! {
        worked = &mut working => worked?,
        never = progress::show_from(async || lab.probe(run, kind).await.ok()?.progress) => match never {},
        // A probe that has just finished cannot be paused, which is as well.
        () = interrupted => tokio::join!(lab.pause_probe(run, kind), working).1?,
    }

    let summary = lab.probe(run, kind).await?;
    let text = if asked.json {
        let mut object = json!(summary);
        for benchmark in &spec.benchmarks {
            let findings = lab.probe_findings(run, kind, benchmark).await?;
            object["findings"][benchmark] = json!(findings);
        }
        object.to_string()
    } else {
        describe(&summary, spec.get_currency())
    };
    print_then(&text, require_finished(run, summary))
}

fn require_finished(run: RunId, summary: ProbeSummary) -> Result<()> {
    if summary.status != Status::Finished {
        let note = summary.note.map(|note| format!("\n{note}"));
        bail!(
            "The probe is unfinished ({}). `medladder probe {run} {}` continues it.{}",
            summary.status,
            summary.kind,
            note.unwrap_or_default()
        );
    }
    Ok(())
}

fn describe(probe: &ProbeSummary, currency: Option<Currency>) -> String {
    let ProbeSummary {
        run, kind, usage, ..
    } = probe;
    let facts = [
        Some(format!(
            "{} of {}",
            count(probe.done),
            counted(probe.total, "result")
        )),
        (probe.failed > 0).then(|| format!("{} without a finding", count(probe.failed))),
        (usage.requests > 0).then(|| counted(usage.requests, "request")),
        usage
            .cost
            .map(|cost| format!("cost {}", money(cost, currency))),
    ];
    let facts = Vec::from_iter(facts.into_iter().flatten()).join(", ");
    format!("Run {run}, {kind}: {facts}.")
}
