//! Questions whose requests failed while a run went on with the others.

use std::collections::HashMap;

use medladder_core::run::RunId;
use sqlx::types::Json;

use crate::{Result, Store};

impl Store {
    pub async fn save_failed_questions(&self, run: RunId, question_ids: &[i64]) -> Result<()> {
        let insert = sqlx::query(
            "INSERT OR IGNORE INTO failed_questions (run_id, question_id) SELECT ?, value FROM json_each(?)",
        );
        insert
            .bind(run)
            .bind(Json(question_ids))
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// By question id, whether to record it as blocked. Only those that are to be stay stored.
    pub async fn take_failed_questions(&self, run: RunId) -> Result<HashMap<i64, bool>> {
        let select = sqlx::query_as(
            "SELECT question_id, record_as_blocked FROM failed_questions WHERE run_id = ?",
        );
        let failed = select.bind(run).fetch_all(&self.reader).await?;
        let delete =
            sqlx::query("DELETE FROM failed_questions WHERE run_id = ? AND NOT record_as_blocked");
        delete.bind(run).execute(&self.writer).await?;
        Ok(HashMap::from_iter(failed))
    }

    /// Those that wait for a user's decision.
    pub async fn count_failed_questions(&self, run: RunId) -> Result<u32> {
        let query = sqlx::query_scalar(
            "SELECT count(*) FROM failed_questions WHERE run_id = ? AND NOT record_as_blocked",
        );
        Ok(query.bind(run).fetch_one(&self.reader).await?)
    }

    /// Returns the number of questions that the decision applies to, earlier decisions included.
    pub async fn block_failed_questions(&self, run: RunId) -> Result<u64> {
        let update =
            sqlx::query("UPDATE failed_questions SET record_as_blocked = 1 WHERE run_id = ?");
        Ok(self
            .execute_durably(update.bind(run))
            .await?
            .rows_affected())
    }
}
