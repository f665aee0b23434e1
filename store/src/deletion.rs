//! Deletes a run, and then the text that nothing refers to any more.

use std::time::Duration;

use medladder_core::run::RunId;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::types::Json;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, SqliteConnection};

use crate::{Result, Store};

const PROMPTS_PER_READ: u32 = 20_000;

/// Short, since writers wait too, and a backup reads for minutes.
const WAIT_FOR_READERS: Duration = Duration::from_secs(1);

/// A run keeps all that it paid for. What others reused outlives it, and goes with the last of them.
const HAS_NO_PAYER: &str =
    "generations.run_id IN (SELECT DISTINCT run_id FROM generations EXCEPT SELECT id FROM runs)";

impl Store {
    /// All or nothing. Tells whether it was there and stopped, and so is deleted.
    pub async fn delete_run(&self, run: RunId) -> Result<bool> {
        let mut transaction = self.write().await?;
        let delete =
            sqlx::query("DELETE FROM runs WHERE id = ? AND status NOT IN ('queued', 'running')");
        if delete
            .bind(run)
            .execute(&mut *transaction)
            .await?
            .rows_affected()
            == 0
        {
            return Ok(false);
        }
        delete_unused_replies(&mut transaction).await?;
        delete_unused_prompts(&mut transaction).await?;
        self.commit_durably(transaction).await?;
        // The run is gone even if this fails.
        _ = self.empty_log().await;
        Ok(true)
    }

    /// Until then, the file and the write-ahead log both hold the deleted text.
    async fn empty_log(&self) -> sqlx::Result<()> {
        let options = SqliteConnectOptions::clone(&self.writer.connect_options());
        let mut connection = options.busy_timeout(WAIT_FOR_READERS).connect().await?;
        sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)")
            .execute(&mut connection)
            .await?;
        connection.close().await
    }
}

/// The condition that no row refers to a row of `table`. It follows from the schema, so it holds for tables yet to come.
async fn is_unreferenced(connection: &mut SqliteConnection, table: &str) -> sqlx::Result<String> {
    let query = sqlx::query_scalar(
        r#"SELECT group_concat(format('NOT EXISTS (SELECT 1 FROM "%w" WHERE "%w" = "%w".id)', name, "from", "table"), ' AND ')
           FROM sqlite_schema, pragma_foreign_key_list(name) WHERE type = 'table' AND "table" = ?"#,
    );
    query.bind(table).fetch_one(connection).await
}

async fn delete_unused_replies(connection: &mut SqliteConnection) -> sqlx::Result<()> {
    let is_unreferenced = is_unreferenced(connection, "generations").await?;
    // A run under way records a lesson before it reads the tries, and a vote before it looks for a reply to reuse.
    // So what it has found and not yet stored is spared.
    let deletions = format!(
        "DELETE FROM teacher_tries WHERE generation_id IN (SELECT id FROM generations WHERE {HAS_NO_PAYER})
           AND NOT EXISTS (SELECT 1 FROM runs JOIN run_lessons ON run_id = runs.id
                           WHERE (runs.teacher_id, run_lessons.question_id) = (teacher_tries.teacher_id, teacher_tries.question_id));
         DELETE FROM generations WHERE {HAS_NO_PAYER} AND {is_unreferenced}
           AND NOT EXISTS (SELECT 1 FROM votes JOIN results USING (run_id, benchmark, question_id, strategy)
                           WHERE votes.prompt_id = generations.prompt_id AND outcome IS NULL)"
    );
    sqlx::query(AssertSqlSafe(deletions))
        .execute(connection)
        .await
        .map(drop)
}

async fn delete_unused_prompts(connection: &mut SqliteConnection) -> sqlx::Result<()> {
    let is_unreferenced = is_unreferenced(connection, "prompts").await?;
    let delete = format!("DELETE FROM prompts WHERE {is_unreferenced} RETURNING segment_ids");
    let deleted: Vec<String> = sqlx::query_scalar(AssertSqlSafe(delete))
        .fetch_all(&mut *connection)
        .await?;
    let deleted = deleted.concat();
    let Some(highest) = segment_ids(&deleted).max() else {
        return Ok(());
    };
    let mut is_loose = vec![false; highest + 1];
    segment_ids(&deleted).for_each(|id| is_loose[id] = true);
    // An index from segments to prompts would cost more room than the prompts do, so all are read.
    let mut after = 0;
    while let (Some(last), Some(kept)) = segment_lists(connection, after).await? {
        segment_ids(&kept)
            .filter(|&id| id <= highest)
            .for_each(|id| is_loose[id] = false);
        after = last;
    }
    sqlx::query("DELETE FROM segments WHERE id IN (SELECT value FROM json_each(?))")
        .bind(Json(Vec::from_iter(
            (0..=highest).filter(|&id| is_loose[id]),
        )))
        .execute(connection)
        .await
        .map(drop)
}

/// Of the next prompts: the last one's id, and their lists one after another.
async fn segment_lists(
    connection: &mut SqliteConnection,
    after: i64,
) -> sqlx::Result<(Option<i64>, Option<String>)> {
    let query = sqlx::query_as(
        "SELECT max(id), group_concat(segment_ids) FROM (SELECT id, segment_ids FROM prompts WHERE id > ? ORDER BY id LIMIT ?)",
    );
    query
        .bind(after)
        .bind(PROMPTS_PER_READ)
        .fetch_one(connection)
        .await
}

fn segment_ids(lists: &str) -> impl Iterator<Item = usize> {
    lists
        .split(|sign: char| !sign.is_ascii_digit())
        .filter_map(|number| number.parse().ok())
}
