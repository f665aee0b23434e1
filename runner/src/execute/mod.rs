//! Executes a run in phases (embed, teach, evaluate), or one of its probes. Only one model needs the device at a time.
//!
//! Every step stores its work as it goes and skips what is stored, so resuming is just running again.

mod budget;
mod cut_offs;
mod embed;
mod evaluate;
mod examples;
mod failures;
mod ledger;
mod meter;
mod probes;
mod stage;
mod teach;
mod workload;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use medladder_core::run::{Provenance, Status};
use medladder_models::{Clock, ModelError};
use medladder_store::StoredRun;
use tokio::task::JoinSet;

use self::failures::FailureMonitor;
use self::ledger::Ledger;
use self::meter::Meter;
use self::stage::Stage;
use self::workload::Workload;
use crate::cast::Cast;
use crate::queue::Task;
use crate::{Claim, Lab};

/// How often progress is saved, and so how soon a pause is noticed.
const HEARTBEAT: Duration = Duration::from_millis(250);

/// What all phases of one execution share.
struct Job {
    lab: Lab,
    run: StoredRun,
    meter: Meter,
    clock: Clock,
    failures: FailureMonitor,
    ledger: Arc<Ledger>,
    stage: Stage,
    /// Every task holds the job, so the run has no new owner before the last of them has ended.
    _claim: Claim,
}

/// A reason to stop that trying again later, or a person's decision, can lift.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Pause(String);

#[derive(Debug, thiserror::Error)]
#[error("The prompt leaves no room for a reply.")]
struct NoRoom;

#[derive(Debug, thiserror::Error)]
#[error(
    "A model of this run has changed since its launch, and one score must not mix two models. Restore it, or start a new run."
)]
struct ModelChanged;

#[derive(Debug, thiserror::Error)]
#[error(
    "The model gave a log-likelihood that is not a number. Its weights may be damaged, or its precision too low."
)]
struct NotANumber;

pub(crate) const INTERRUPTED: &str = "The process that was executing this stopped. It goes on from what was stored, and nothing stored is lost.";

/// Whether we or the model found a prompt too long. An endpoint's limit often shows only so.
fn is_too_long(error: &anyhow::Error) -> bool {
    error.is::<NoRoom>() || matches!(error.downcast_ref(), Some(ModelError::TooLong { .. }))
}

impl Lab {
    /// Returns when the task has finished or stopped. Dropping it leaves the task to be picked up again.
    pub(crate) async fn execute(&self, task: Task, claim: Claim) -> crate::Result<()> {
        self.require_room()?;
        let (id, probe_name) = (task.run(), task.kind().map(<&str>::from));
        // The claim was free, so whoever left it running has gone.
        let note = (self.task_status(task).await? == Status::Running).then_some(INTERRUPTED);
        if !self
            .change_status(
                task,
                &Status::all_that(Status::is_active),
                Status::Running,
                note,
            )
            .await?
        {
            return Ok(());
        }
        tracing::info!(run = id, probe = probe_name, "started");
        let run = self.run(id).await?;
        let probes = self.store.probes(id, None, None).await?;
        let probe = probes
            .into_iter()
            .find(|probe| task.kind() == Some(probe.kind));
        let cap =
            (probe.as_ref()).map_or(run.spec.spending_cap, |probe| probe.settings.spending_cap);
        let earlier_failures = match probe {
            None => self.store.take_failed_questions(id).await?,
            Some(_) => HashMap::new(),
        };
        let job = Arc::new(Job {
            failures: FailureMonitor::new(earlier_failures),
            lab: self.clone(),
            ledger: Arc::new(Ledger::load(&self.store, task, cap, run.spec.get_currency()).await?),
            run,
            meter: Meter::default(),
            clock: Clock::default(),
            stage: Stage::default(),
            _claim: claim,
        });
        // Spawned, so that a panic fails the task and not its owner.
        let mut working = JoinSet::new();
        match probe {
            None => working.spawn(work(Arc::clone(&job))),
            Some(probe) => working.spawn(probes::work(Arc::clone(&job), probe)),
        };
        let ending = tokio::select! {
            Some(ended) = working.join_next() => Some(ended.unwrap_or_else(|panic| Err(panic.into()))),
            stopped = beat(&job, task) => stopped.err().map(Err),
        };
        working.shutdown().await;
        if let Err(error) = job.ledger.close().await {
            tracing::warn!(run = id, "the last requests' cost was not saved: {error}");
        }
        job.stage.clear().await;
        // What failed for want of room goes on by itself once there is some.
        if let (Some(Err(_)), Err(full)) = (&ending, self.require_room()) {
            let requeued = self.change_status(task, &[Status::Running], Status::Queued, None);
            requeued.await.ok();
            return Err(full);
        }
        let (status, note) = match ending {
            None => return Ok(()),
            Some(Ok(())) => (Status::Finished, None),
            Some(Err(error)) => {
                let can_wait = error.is::<Pause>()
                    || error.downcast_ref().is_some_and(ModelError::is_transient);
                (
                    if can_wait {
                        Status::Paused
                    } else {
                        Status::Failed
                    },
                    Some(error.to_string()),
                )
            }
        };
        tracing::info!(run = id, probe = probe_name, %status, note, "stopped");
        self.change_status(task, &[Status::Running], status, note.as_deref())
            .await?;
        drop(job);
        // Without them the run's pages are slower, and no more.
        if let Err(error) = self.store.write_digests(id).await {
            tracing::warn!(run = id, "no digests: {error}");
        }
        Ok(())
    }
}

/// Returns when someone has paused or cancelled the task.
async fn beat(job: &Job, task: Task) -> Result<()> {
    while job.lab.save_progress(task, &job.meter.read()).await? {
        job.lab.require_room()?;
        tokio::time::sleep(HEARTBEAT).await;
    }
    Ok(())
}

async fn work(job: Arc<Job>) -> Result<()> {
    let cast = Cast::resolve(&job.run.spec, Some(&job.run.provenance)).await?;
    record_provenance(&job, &cast).await?;
    let mut workloads = Workload::load_all(&job).await?;
    if let Some(embedder) = &cast.embedder {
        embed::find_neighbours(&job, embedder, &mut workloads).await?;
    }
    let workloads: Vec<_> = workloads.into_iter().map(Arc::new).collect();
    let explainer = Arc::new(teach::Explainer::new(&job, cast.teacher).await?);
    teach::explain_examples(&job, &explainer, &workloads).await?;
    evaluate::evaluate(&job, cast.subject, explainer, &workloads).await
}

async fn record_provenance(job: &Job, cast: &Cast) -> Result<()> {
    let (mut recorded, now) = (job.run.provenance.clone(), cast.provenance());
    let models = |provenance: &Provenance| {
        (
            provenance.model.clone(),
            provenance.teacher.clone(),
            provenance.embedder.clone(),
        )
    };
    ensure!(models(&recorded) == models(&now), ModelChanged);
    recorded.add_version(&job.lab.version);
    if let Some(device) = cast.subject.device_description() {
        recorded.add_device(&device);
    }
    Ok(job.lab.store.save_provenance(job.run.id, &recorded).await?)
}

/// Unlike `try_join_all`, it abandons no request that has been paid for when another one fails.
async fn join_all_results<T>(
    futures: impl IntoIterator<Item = impl Future<Output = Result<T>>>,
) -> Result<Vec<T>> {
    futures::future::join_all(futures)
        .await
        .into_iter()
        .collect()
}

/// Runs up to `width` of the futures at a time, each as a task, and stops at the first error.
async fn run_all<F>(futures: impl IntoIterator<Item = F>, width: usize) -> Result<()>
where
    F: Future<Output = Result<()>> + Send + 'static,
{
    let mut tasks = JoinSet::new();
    for future in futures {
        if tasks.len() >= width
            && let Some(ended) = tasks.join_next().await
        {
            ended??;
        }
        tasks.spawn(future);
    }
    while let Some(ended) = tasks.join_next().await {
        ended??;
    }
    Ok(())
}
