//! Probes: what they were asked, and how they stand.

mod cut_offs;
mod maps;
mod results;

use medladder_core::probes::{ProbeKind, ProbeSettings, ProbeSummary, ProbeUsage};
use medladder_core::run::{EmbedderIdentity, Progress, RunId, Status};
pub use results::{Asked, OpenItem, ProbeItem, Verdict};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

use crate::columns::{Columns, SqlQuery};
use crate::{Result, Store};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProbeKey {
    pub run: RunId,
    pub kind: ProbeKind,
}

impl ProbeKey {
    /// A query whose first two parameters are this key.
    fn query(self, sql: &'static str) -> SqlQuery<'static> {
        sqlx::query(sql).bind(self.run).bind(self.kind.to_string())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActiveProbe {
    pub key: ProbeKey,
    pub status: Status,
    pub queued_at: i64,
    /// Of the run's model.
    pub endpoint: Option<String>,
}

/// Opens the results that a probe is to fill, unless they are there.
fn plan(kind: ProbeKind) -> &'static str {
    macro_rules! open_for {
        ($rows:literal) => {
            concat!(
                "INSERT OR IGNORE INTO probe_results (run_id, kind, benchmark, question_id, variant) SELECT ?1, ?2, benchmark, question_id, ",
                $rows
            )
        };
    }
    match kind {
        ProbeKind::Confidence => open_for!(
            "unicode(answer) - unicode('A') FROM results WHERE run_id = ?1 AND answer IS NOT NULL"
        ),
        ProbeKind::ThinkingOrder => open_for!(
            "0 FROM run_questions JOIN questions ON id = question_id WHERE run_id = ?1 AND thinking_order IS NULL"
        ),
        ProbeKind::Memorisation => open_for!(
            "beginning_percent FROM probes JOIN run_questions USING (run_id) WHERE run_id = ?1 AND kind = ?2"
        ),
        ProbeKind::Map => open_for!("0 FROM run_questions WHERE run_id = ?1"),
        ProbeKind::Leakage => open_for!(
            "0 FROM run_benchmarks JOIN banks ON id = bank_id JOIN run_questions USING (run_id, benchmark) WHERE run_id = ?1 AND pool_count > 0"
        ),
    }
}

fn summary(row: SqliteRow) -> sqlx::Result<ProbeSummary> {
    let (total, done, failed, retryable) = row.json("counts")?;
    let (requests, prompt_tokens, completion_tokens, cost) = row.json("usage")?;
    Ok(ProbeSummary {
        run: row.try_get("run_id")?,
        kind: row.parsed("kind")?,
        settings: ProbeSettings {
            beginning_percent: row.try_get("beginning_percent")?,
            spending_cap: row.try_get("spending_cap")?,
        },
        embedder: row.optional_json("embedder")?,
        status: row.parsed("status")?,
        note: row.try_get("note")?,
        progress: row.optional_json("progress")?,
        total,
        done,
        failed,
        retryable,
        usage: ProbeUsage {
            requests,
            prompt_tokens,
            completion_tokens,
            cost,
        },
        queued_at: row.try_get("queued_at")?,
        finished_at: row.try_get("finished_at")?,
    })
}

impl Store {
    /// Queues a new or stopped probe, and leaves one that is under way as it is.
    /// Tells whether it has any question to look at; if not, nothing is stored.
    pub async fn queue_probe(
        &self,
        key: ProbeKey,
        settings: ProbeSettings,
        embedder: Option<&EmbedderIdentity>,
    ) -> Result<bool> {
        let mut transaction = self.write().await?;
        key.query(
            "INSERT INTO probes (run_id, kind, status, beginning_percent, spending_cap, embedder) VALUES (?1, ?2, 'queued', ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET status = 'queued', note = NULL, queued_at = unixepoch(), finished_at = NULL, beginning_percent = ?3, spending_cap = ?4
             WHERE status NOT IN ('queued', 'running')",
        )
        .bind(settings.beginning_percent)
        .bind(settings.spending_cap)
        .bind(embedder.map(Json))
        .execute(&mut *transaction)
        .await?;
        key.query(plan(key.kind)).execute(&mut *transaction).await?;
        let any = key.query("SELECT 1 FROM probe_results WHERE (run_id, kind) = (?, ?) LIMIT 1");
        let has_work = any.fetch_optional(&mut *transaction).await?.is_some();
        if has_work {
            self.commit_durably(transaction).await?;
        }
        Ok(has_work)
    }

    /// Opens the results of a stopped probe that were unreadable or blocked, and queues it if there are any.
    /// Returns their number.
    pub async fn reopen_failed_probe_items(&self, key: ProbeKey) -> Result<u64> {
        let mut transaction = self.write().await?;
        let reopen = key.query(
            "UPDATE probe_results AS results SET failure = NULL, first_attempt = (
                 SELECT count(*) FROM probe_replies
                 WHERE (run_id, kind, benchmark, question_id, variant) = (?1, ?2, results.benchmark, results.question_id, results.variant))
             WHERE (run_id, kind) = (?1, ?2) AND failure IN ('unreadable', 'blocked') AND EXISTS (
                 SELECT 1 FROM probes WHERE (run_id, kind) = (?1, ?2) AND status NOT IN ('queued', 'running')
                   AND results.variant = coalesce(beginning_percent, results.variant))",
        );
        let reopened_count = reopen.execute(&mut *transaction).await?.rows_affected();
        if reopened_count > 0 {
            let queue = key.query(
                "UPDATE probes SET status = 'queued', note = NULL, queued_at = unixepoch(), finished_at = NULL WHERE (run_id, kind) = (?1, ?2)",
            );
            queue.execute(&mut *transaction).await?;
        }
        self.commit_durably(transaction).await?;
        Ok(reopened_count)
    }

    /// All of a run's, or only one kind. Their results are counted on all benchmarks, or only one.
    pub async fn probes(
        &self,
        run: RunId,
        kind: Option<ProbeKind>,
        benchmark: Option<u32>,
    ) -> Result<Vec<ProbeSummary>> {
        let query = sqlx::query(
            "SELECT *,
                 (SELECT json_array(count(*), count(finding) + count(failure), count(failure),
                                    count(*) FILTER (WHERE failure IN ('unreadable', 'blocked')))
                  FROM current_probe_results WHERE run_id = ?1 AND kind = probe.kind AND benchmark = coalesce(?3, benchmark)) AS counts,
                 (SELECT json_array(requests, prompt + coalesce(unstored_prompt_tokens, 0), completion + coalesce(unstored_completion_tokens, 0),
                                    coalesce(max(stored_cost, cost), stored_cost, cost))
                  FROM (SELECT count(*) AS requests, coalesce(sum(prompt_tokens), 0) AS prompt,
                               coalesce(sum(completion_tokens), 0) AS completion, sum(cost) AS stored_cost
                        FROM probe_replies WHERE run_id = ?1 AND kind = probe.kind)
                  LEFT JOIN billing ON billing.run_id = ?1 AND task = probe.kind) AS usage
             FROM probes AS probe WHERE run_id = ?1 AND kind = coalesce(?2, kind)",
        );
        let query = query
            .bind(run)
            .bind(kind.map(|kind| kind.to_string()))
            .bind(benchmark);
        Ok(query.try_map(summary).fetch_all(&self.reader).await?)
    }

    /// Queued or running.
    pub async fn active_probes(&self) -> Result<Vec<ActiveProbe>> {
        let query = sqlx::query(
            "SELECT run_id, kind, probes.status, queued_at, provenance ->> '$.model.endpoint' AS endpoint
             FROM probes CROSS JOIN runs ON id = run_id WHERE probes.status IN ('queued', 'running') ORDER BY run_id, kind",
        );
        let probe = |row: SqliteRow| {
            Ok(ActiveProbe {
                key: ProbeKey {
                    run: row.try_get("run_id")?,
                    kind: row.parsed("kind")?,
                },
                status: row.parsed("status")?,
                queued_at: row.try_get("queued_at")?,
                endpoint: row.try_get("endpoint")?,
            })
        };
        Ok(query.try_map(probe).fetch_all(&self.reader).await?)
    }

    /// As `change_status` does for a run.
    pub async fn change_probe_status(
        &self,
        key: ProbeKey,
        from: &[Status],
        to: Status,
        note: Option<&str>,
    ) -> Result<bool> {
        let update = key.query(
            "UPDATE probes SET status = ?3, note = ?4, progress = NULL, finished_at = iif(?3 = 'finished', unixepoch(), NULL)
             WHERE (run_id, kind) = (?1, ?2) AND status IN (SELECT value FROM json_each(?5))",
        );
        let update = update.bind(to.to_string()).bind(note).bind(Json(from));
        Ok(self.execute_durably(update).await?.rows_affected() > 0)
    }

    /// As `save_progress` does for a run.
    pub async fn save_probe_progress(&self, key: ProbeKey, progress: &Progress) -> Result<bool> {
        let update = key.query(
            "UPDATE probes SET progress = ?3 WHERE (run_id, kind) = (?1, ?2) AND status = 'running'",
        );
        let done = update.bind(Json(progress)).execute(&self.writer).await?;
        Ok(done.rows_affected() > 0)
    }
}
