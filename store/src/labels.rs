//! Runs' names and tags, the archive, and finding runs by them.

use medladder_core::labels::{LabelChange, LabelsInUse, Shelf};
use medladder_core::run::RunId;
use sqlx::types::Json;

use crate::{Result, Store};

impl Store {
    /// Newest first.
    pub async fn run_ids(&self, tag: Option<&str>, shelf: Shelf) -> Result<Vec<RunId>> {
        let query = sqlx::query_scalar(
            "SELECT json_group_array(id ORDER BY id DESC) FROM runs
             WHERE archived IN (?1, ?2) AND (?3 IS NULL OR id IN (SELECT run_id FROM run_tags WHERE tag = ?3))",
        );
        let Json(ids) = query
            .bind(shelf == Shelf::Archived)
            .bind(shelf != Shelf::Current)
            .bind(tag)
            .fetch_one(&self.reader)
            .await?;
        Ok(ids)
    }

    /// These runs, newest first, with the text that a search looks through.
    pub async fn searchable_runs(&self, ids: &[RunId]) -> Result<Vec<(RunId, String)>> {
        let query = sqlx::query_as(
            "SELECT id, concat_ws(' ', '#' || id, status, spec ->> 'name', spec ->> '$.model.id',
                    (SELECT group_concat(value, ' ') FROM json_each(spec, '$.benchmarks')),
                    (SELECT group_concat(value ->> 'name', ' ') FROM json_each(spec, '$.strategies')),
                    (SELECT group_concat(tag, ' ') FROM run_tags WHERE run_id = runs.id))
             FROM runs WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id DESC",
        );
        Ok(query.bind(Json(ids)).fetch_all(&self.reader).await?)
    }

    pub async fn run_tags(&self, run: RunId) -> Result<Vec<String>> {
        let query = sqlx::query_scalar("SELECT tag FROM run_tags WHERE run_id = ? ORDER BY tag");
        Ok(query.bind(run).fetch_all(&self.reader).await?)
    }

    pub async fn labels_in_use(&self) -> Result<LabelsInUse> {
        let query = sqlx::query_as(
            "SELECT (SELECT json_group_array(DISTINCT tag ORDER BY tag) FROM run_tags), count(*) FROM runs WHERE archived = 1",
        );
        let (Json(tags), archived) = query.fetch_one(&self.reader).await?;
        Ok(LabelsInUse { tags, archived })
    }

    /// Does nothing to a run that is gone.
    pub async fn label_run(&self, run: RunId, change: &LabelChange) -> Result<()> {
        let mut transaction = self.write().await?;
        let statements = [
            sqlx::query("UPDATE runs SET spec = json_set(spec, '$.name', nullif(?1, '')) WHERE id = ?2 AND ?1 IS NOT NULL")
                .bind(&change.name),
            sqlx::query("UPDATE runs SET archived = ?1 WHERE id = ?2 AND ?1 IS NOT NULL")
                .bind(change.archived),
            sqlx::query("DELETE FROM run_tags WHERE tag IN (SELECT value FROM json_each(?)) AND run_id = ?")
                .bind(Json(&change.remove_tags)),
            sqlx::query("INSERT OR IGNORE INTO run_tags (run_id, tag) SELECT runs.id, value FROM json_each(?), runs WHERE runs.id = ?")
                .bind(Json(&change.add_tags)),
        ];
        for statement in statements {
            statement.bind(run).execute(&mut *transaction).await?;
        }
        self.commit_durably(transaction).await
    }
}
