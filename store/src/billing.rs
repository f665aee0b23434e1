//! What runs and probes were billed, including the requests that left no stored reply.

use medladder_core::probes::ProbeKind;
use medladder_core::run::RunId;

use crate::{Result, Store};

/// One row of `billing`, whose columns the migration describes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BillingRecord {
    pub cost: Option<f64>,
    pub pending_cost: f64,
    pub unstored_prompt_tokens: i64,
    pub unstored_completion_tokens: i64,
}

fn name_task(probe: Option<ProbeKind>) -> String {
    probe.map_or_else(|| "run".to_owned(), |kind| kind.to_string())
}

impl Store {
    /// Counts as spent the requests that were open when a process died. Only the run's owner may call it.
    pub async fn settle_pending_cost(&self, run: RunId) -> Result<()> {
        let query = sqlx::query(
            "UPDATE billing SET cost = coalesce(cost, 0) + pending_cost, pending_cost = 0 WHERE run_id = ? AND pending_cost > 0",
        );
        query.bind(run).execute(&self.writer).await?;
        Ok(())
    }

    pub async fn get_billing(&self, run: RunId, probe: Option<ProbeKind>) -> Result<BillingRecord> {
        let query = sqlx::query_as(
            "SELECT cost, pending_cost, unstored_prompt_tokens, unstored_completion_tokens FROM billing WHERE (run_id, task) = (?, ?)",
        );
        let row = query
            .bind(run)
            .bind(name_task(probe))
            .fetch_optional(&self.reader);
        let (cost, pending_cost, unstored_prompt_tokens, unstored_completion_tokens) =
            row.await?.unwrap_or_default();
        Ok(BillingRecord {
            cost,
            pending_cost,
            unstored_prompt_tokens,
            unstored_completion_tokens,
        })
    }

    /// Does nothing for a run that has been deleted.
    pub async fn save_billing(
        &self,
        run: RunId,
        probe: Option<ProbeKind>,
        record: BillingRecord,
    ) -> Result<()> {
        sqlx::query(
            "INSERT OR REPLACE INTO billing SELECT id, ?2, ?3, ?4, ?5, ?6 FROM runs WHERE id = ?1",
        )
        .bind(run)
        .bind(name_task(probe))
        .bind(record.cost)
        .bind(record.pending_cost)
        .bind(record.unstored_prompt_tokens)
        .bind(record.unstored_completion_tokens)
        .execute(&self.writer)
        .await?;
        Ok(())
    }
}
