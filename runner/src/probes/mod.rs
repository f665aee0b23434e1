//! Queues and steers probes. As with a run, that only changes a status, and the probe's owner notices.

mod findings;
mod layout;

pub use layout::{lay_out, place_among};
use medladder_core::probes::{ProbeKind, ProbeSettings, ProbeSummary, USUAL_BEGINNING_PERCENT};
use medladder_core::run::{EmbedderIdentity, RunId, Status};
use medladder_core::spec::RunSpec;
use medladder_models::ResolvedEmbedder;
use medladder_store::StoredRun;
use medladder_store::probes::ProbeKey;

use crate::queue::Task;
use crate::{Lab, LabError, Result, benchmark_position};

fn refuse<T>(reason: impl Into<String>) -> Result<T> {
    Err(LabError::Refused(reason.into()))
}

impl Lab {
    /// Queues a new probe or resumes a stopped one. One that is under way or done with these settings is left so.
    pub async fn queue_probe(
        &self,
        id: RunId,
        kind: ProbeKind,
        asked: ProbeSettings,
    ) -> Result<()> {
        let run = self.run(id).await?;
        if run.status != Status::Finished {
            let status = run.status;
            return refuse(format!(
                "Run {id} is {status}. Only a finished run can be probed."
            ));
        }
        let earlier = self.store.probes(id, Some(kind), None).await?.pop();
        let settings = settings(&run.spec, kind, asked, earlier.as_ref())?;
        let mut embedder = None;
        match earlier {
            Some(earlier) if earlier.status.can_resume() => {}
            Some(earlier) if earlier.settings == settings => return Ok(()),
            Some(earlier) if earlier.status.is_active() => {
                return refuse(format!(
                    "The {kind} probe of run {id} is {}. Pause it before changing its settings.",
                    earlier.status
                ));
            }
            None if !kind.asks_model() => embedder = Some(embedder_of(run).await?),
            Some(_) | None => {}
        }
        let key = ProbeKey { run: id, kind };
        if self
            .store
            .queue_probe(key, settings, embedder.as_ref())
            .await?
        {
            return Ok(());
        }
        refuse(match kind {
            ProbeKind::Confidence => format!("Run {id} has no readable answer to rate."),
            ProbeKind::ThinkingOrder => {
                format!("Every question of run {id} has an order of thinking from its bank.")
            }
            ProbeKind::Leakage => format!("No benchmark of run {id} has a pool to leak from."),
            ProbeKind::Memorisation | ProbeKind::Map => format!("Run {id} has no questions."),
        })
    }

    /// Queues a stopped probe to ask its unreadable and blocked questions again. One that is under way is left so.
    pub async fn retry_probe(&self, run: RunId, kind: ProbeKind) -> Result<()> {
        let status = self.probe(run, kind).await?.status;
        let reopened_count = self
            .store
            .reopen_failed_probe_items(ProbeKey { run, kind })
            .await?;
        if reopened_count == 0 && !status.is_active() {
            return refuse(format!(
                "The {kind} probe of run {run} has no unreadable or blocked question to ask again."
            ));
        }
        Ok(())
    }

    pub async fn pause_probe(&self, run: RunId, kind: ProbeKind) -> Result<()> {
        self.stop_probe(ProbeKey { run, kind }, Status::is_active, Status::Paused)
            .await
    }

    pub async fn cancel_probe(&self, run: RunId, kind: ProbeKind) -> Result<()> {
        self.stop_probe(
            ProbeKey { run, kind },
            Status::can_cancel,
            Status::Cancelled,
        )
        .await
    }

    async fn stop_probe(
        &self,
        key: ProbeKey,
        allowed: fn(Status) -> bool,
        to: Status,
    ) -> Result<()> {
        let (task, ProbeKey { run, kind }) = (Task::Probe(key), key);
        if self
            .change_status(task, &Status::all_that(allowed), to, None)
            .await?
        {
            return Ok(());
        }
        match self.task_status(task).await? {
            status if status == to => Ok(()),
            status => refuse(format!(
                "The {kind} probe of run {run} is {status}, so it cannot be {to}."
            )),
        }
    }

    /// Those that were ever queued.
    pub async fn probes(&self, run: RunId) -> Result<Vec<ProbeSummary>> {
        self.probe_summaries(run, None).await
    }

    pub async fn probe(&self, run: RunId, kind: ProbeKind) -> Result<ProbeSummary> {
        let found = self.probe_summaries(run, Some(kind)).await?.pop();
        found.ok_or_else(|| LabError::NotFound(format!("Run {run} has no {kind} probe.")))
    }

    pub(crate) async fn probe_summaries(
        &self,
        run: RunId,
        kind: Option<ProbeKind>,
    ) -> Result<Vec<ProbeSummary>> {
        let stored = self.run(run).await?;
        let shared = self
            .viewer()
            .visit()
            .and_then(|visit| visit.subject.benchmark());
        let benchmark = shared
            .map(|name| benchmark_position(&stored, name))
            .transpose()?;
        let mut probes = self.store.probes(run, kind, benchmark).await?;
        probes.sort_by_key(|probe| probe.kind);
        // A full disk cannot store the note that it is full.
        for probe in probes.iter_mut().filter(|probe| probe.status.is_active()) {
            probe.note = self.require_room().err().map(|full| full.to_string());
        }
        Ok(probes
            .into_iter()
            .map(|probe| self.screened(probe))
            .collect())
    }
}

fn settings(
    spec: &RunSpec,
    kind: ProbeKind,
    asked: ProbeSettings,
    earlier: Option<&ProbeSummary>,
) -> Result<ProbeSettings> {
    let splits = kind == ProbeKind::Memorisation;
    match asked.beginning_percent {
        Some(_) if !splits => return refuse("Only the memorisation probe has a beginning."),
        Some(percent @ (0 | 100..)) => {
            return refuse(format!(
                "The beginning must be from 1 to 99 percent of a question, not {percent}."
            ));
        }
        _ => {}
    }
    if asked.spending_cap.is_some() {
        let capped = RunSpec {
            spending_cap: asked.spending_cap,
            ..spec.clone()
        };
        capped.validate()?;
    }
    let first = ProbeSettings {
        beginning_percent: splits.then_some(USUAL_BEGINNING_PERCENT),
        spending_cap: spec.spending_cap,
    };
    let before = earlier.map_or(first, |earlier| earlier.settings);
    Ok(ProbeSettings {
        beginning_percent: asked.beginning_percent.or(before.beginning_percent),
        spending_cap: asked.spending_cap.or(before.spending_cap),
    })
}

/// A run without nearest examples never fixed its embedder's revision, so the probe does.
async fn embedder_of(
    StoredRun {
        spec, provenance, ..
    }: StoredRun,
) -> Result<EmbedderIdentity> {
    if let Some(identity) = provenance.embedder {
        return Ok(identity);
    }
    let device = spec.model.device.as_deref();
    Ok(
        ResolvedEmbedder::resolve(&spec.embedder, spec.embedder_revision.as_deref(), device)
            .await?
            .identity(),
    )
}
