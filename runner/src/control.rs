//! Pausing, cancelling and resuming. Each only changes the run's status; its owner notices.

use medladder_core::run::{RunId, Status};

use crate::{Lab, LabError, Result};

impl Lab {
    pub async fn pause(&self, id: RunId) -> Result<()> {
        self.request(id, Status::is_active, Status::Paused, "paused")
            .await
    }

    pub async fn cancel(&self, id: RunId) -> Result<()> {
        self.request(id, Status::can_cancel, Status::Cancelled, "cancelled")
            .await
    }

    /// Puts a stopped run back in the queue. One that is under way is left so.
    pub async fn resume(&self, id: RunId) -> Result<()> {
        if self.run(id).await?.status.is_active() {
            return Ok(());
        }
        self.request(id, Status::can_resume, Status::Queued, "resumed")
            .await
    }

    /// From the next resume on, a question whose request fails again is recorded as blocked.
    pub async fn block_failed_questions(&self, id: RunId) -> Result<()> {
        let status = self.run(id).await?.status;
        if !status.can_resume() || self.store.block_failed_questions(id).await? == 0 {
            return Err(LabError::Refused(format!(
                "Run {id} is {status}, and has no failed questions that wait for a decision."
            )));
        }
        Ok(())
    }

    /// Only for a stopped run, since one that is under way has read its cap already.
    pub async fn set_spending_cap(&self, id: RunId, cap: f64) -> Result<()> {
        let mut run = self.run(id).await?;
        if !run.status.can_resume() {
            return Err(LabError::Refused(format!(
                "Run {id} is {}. Only a stopped run's spending cap can be changed.",
                run.status
            )));
        }
        run.spec.spending_cap = Some(cap);
        run.spec.validate()?;
        Ok(self.store.save_spec(id, &run.spec).await?)
    }

    /// The newest run that has neither finished nor been cancelled.
    pub async fn latest_unfinished(&self) -> Result<RunId> {
        let runs = self
            .store
            .runs_with_status(&Status::all_that(Status::can_cancel))
            .await?;
        runs.last()
            .map(|run| run.id)
            .ok_or_else(|| LabError::NotFound("There is no unfinished run.".to_owned()))
    }

    async fn request(
        &self,
        id: RunId,
        allowed: fn(Status) -> bool,
        to: Status,
        done: &str,
    ) -> Result<()> {
        if self
            .store
            .change_status(id, &Status::all_that(allowed), to, None)
            .await?
        {
            return Ok(());
        }
        match self.run(id).await?.status {
            status if status == to => Ok(()),
            status => Err(LabError::Refused(format!(
                "Run {id} is {status}, so it cannot be {done}."
            ))),
        }
    }
}
