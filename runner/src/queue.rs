//! Who executes which run or probe.

mod task;

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::Duration;

use medladder_core::probes::ProbeKind;
use medladder_core::run::{RunId, Status};
use medladder_store::probes::ProbeKey;
use tokio::task::JoinSet;

pub use self::task::Task;
use crate::execute::INTERRUPTED;
use crate::{Claim, Lab, Result};

/// Other processes queue runs too, so the database is the only signal.
const POLL: Duration = Duration::from_millis(250);
/// What makes the database fail, such as a full disk, does not pass at once.
const AFTER_FAILURE: Duration = Duration::from_secs(5);

/// A task that is queued or running.
struct Active {
    task: Task,
    status: Status,
    since: i64,
    queue: QueueKey,
}

/// Tasks with the same key execute one at a time. A stalled endpoint therefore delays only the tasks that use it.
#[derive(PartialEq, Eq, Hash)]
struct QueueKey {
    /// `None` stands for this machine's devices.
    endpoint: Option<String>,
    /// The teacher's, if it is another one.
    teacher_endpoint: Option<String>,
}

impl Lab {
    /// Executes queued and interrupted runs and probes, oldest first, until dropped.
    pub async fn work_queue(&self) -> Infallible {
        let mut workers = HashMap::new();
        loop {
            if let Err(error) = self.start_tasks(&mut workers).await {
                tracing::error!(%error, "the queue could not be read");
                tokio::time::sleep(AFTER_FAILURE).await;
            }
            tokio::time::sleep(POLL).await;
        }
    }

    async fn start_tasks(&self, workers: &mut HashMap<QueueKey, JoinSet<()>>) -> Result<()> {
        workers.retain(|_, worker| worker.try_join_next().is_none() && !worker.is_empty());
        for active in self.active_tasks().await? {
            let (task, worker) = (active.task, workers.entry(active.queue).or_default());
            let Some(claim) = self.locks.try_claim(task.run())? else {
                continue;
            };
            if worker.is_empty() {
                let lab = self.clone();
                worker.spawn(async move {
                    if let Err(error) = lab.execute(task, claim).await {
                        tracing::error!(run = task.run(), %error, "the work has to wait");
                        tokio::time::sleep(AFTER_FAILURE).await;
                    }
                });
            } else if active.status == Status::Running {
                // Its owner died, and it must wait its turn.
                self.change_status(task, &[Status::Running], Status::Queued, Some(INTERRUPTED))
                    .await?;
            }
        }
        Ok(())
    }

    /// Oldest first.
    async fn active_tasks(&self) -> Result<Vec<Active>> {
        let statuses = Status::all_that(Status::is_active);
        let runs = self.store.runs_with_status(&statuses).await?;
        let probes = self.store.active_probes().await?;
        let runs = runs.into_iter().map(|run| Active {
            task: Task::Run(run.id),
            status: run.status,
            since: run.created_at,
            queue: QueueKey {
                teacher_endpoint: (run.provenance.teacher.and_then(|teacher| teacher.endpoint))
                    .filter(|endpoint| run.provenance.model.endpoint.as_ref() != Some(endpoint)),
                endpoint: run.provenance.model.endpoint,
            },
        });
        let probes = probes.into_iter().map(|probe| Active {
            task: Task::Probe(probe.key),
            status: probe.status,
            since: probe.queued_at,
            queue: QueueKey {
                endpoint: probe.endpoint.filter(|_| probe.key.kind.asks_model()),
                teacher_endpoint: None,
            },
        });
        let mut tasks = Vec::from_iter(runs.chain(probes));
        tasks.sort_by_key(|active| active.since);
        Ok(tasks)
    }

    /// The right to execute a run, unless another process has it.
    pub fn try_claim(&self, id: RunId) -> Result<Option<Claim>> {
        Ok(self.locks.try_claim(id)?)
    }

    /// Returns once the run has stopped, executing it here whenever no other process does.
    pub async fn see_through(&self, id: RunId, claim: Option<Claim>) -> Result<()> {
        self.attend(Task::Run(id), claim).await
    }

    /// As `see_through`. The claim is the run's.
    pub async fn see_probe_through(
        &self,
        run: RunId,
        kind: ProbeKind,
        claim: Option<Claim>,
    ) -> Result<()> {
        self.attend(Task::Probe(ProbeKey { run, kind }), claim)
            .await
    }

    async fn attend(&self, task: Task, mut claim: Option<Claim>) -> Result<()> {
        while self.task_status(task).await?.is_active() {
            match claim.take() {
                Some(claim) => self.execute(task, claim).await?,
                None => {
                    tokio::time::sleep(POLL).await;
                    claim = self.try_claim(task.run())?;
                }
            }
        }
        Ok(())
    }
}
