//! Copies a run, with some of its replies read differently. The original stays as it was published.

use medladder_core::parse::Reading;
use medladder_core::run::{Provenance, RunId, Status};
use medladder_core::vote::Conclusion;
use sqlx::AssertSqlSafe;
use sqlx::types::Json;

use crate::columns::Bindings;
use crate::results::conclude;
use crate::{Result, ResultKey, Store};

/// The tables that belong to a run, parents first.
const RUN_TABLES: [&str; 7] = [
    "run_benchmarks",
    "run_questions",
    "run_lessons",
    "accepted_cut_offs",
    "results",
    "votes",
    "attempts",
];

/// A result of the original run whose replies now read differently.
pub struct Rereading {
    pub key: ResultKey,
    /// Per vote, what each attempt that still counts was read as.
    pub readings: Vec<Vec<Option<Reading>>>,
    /// Absent if a vote now has tries left.
    pub conclusion: Option<Conclusion>,
}

impl Store {
    /// Nothing, if the original has been deleted meanwhile.
    pub async fn copy_run(
        &self,
        original: RunId,
        provenance: &Provenance,
        rereadings: &[Rereading],
        status: Status,
        note: Option<&str>,
    ) -> Result<Option<RunId>> {
        let mut transaction = self.write().await?;
        let insert = sqlx::query_scalar(
            "INSERT INTO runs (status, note, provenance, finished_at, spec, teacher_id)
             SELECT ?1, ?2, ?3, iif(?1 = 'finished', unixepoch(), NULL), spec, teacher_id FROM runs WHERE id = ?4 RETURNING id",
        );
        let run: Option<RunId> = insert
            .bind(status.to_string())
            .bind(note)
            .bind(Json(provenance))
            .bind(original)
            .fetch_optional(&mut *transaction)
            .await?;
        let Some(run) = run else {
            return Ok(None);
        };
        for table in RUN_TABLES {
            let columns = sqlx::query_scalar(
                "SELECT group_concat(name) FROM pragma_table_info(?) WHERE name != 'run_id'",
            );
            let columns: String = columns.bind(table).fetch_one(&mut *transaction).await?;
            let copy = AssertSqlSafe(format!(
                "INSERT INTO {table} (run_id, {columns}) SELECT ?, {columns} FROM {table} WHERE run_id = ?"
            ));
            sqlx::query(copy)
                .bind(run)
                .bind(original)
                .execute(&mut *transaction)
                .await?;
        }
        for Rereading {
            key,
            readings,
            conclusion,
        } in rereadings
        {
            let key = ResultKey { run, ..*key };
            for (vote, attempts) in (0_u32..).zip(readings) {
                let surplus = key.query("DELETE FROM attempts WHERE (run_id, benchmark, question_id, strategy, vote) = (?, ?, ?, ?, ?) AND attempt >= ?");
                surplus
                    .bind(vote)
                    .bind(attempts.len() as u32)
                    .execute(&mut *transaction)
                    .await?;
                for (attempt, reading) in (0_u32..).zip(attempts) {
                    let update = key.query(
                        "UPDATE attempts SET shown_answer = ?7, span_start = ?8, span_end = ?9
                         WHERE (run_id, benchmark, question_id, strategy, vote, attempt) = (?1, ?2, ?3, ?4, ?5, ?6)",
                    );
                    update
                        .bind(vote)
                        .bind(attempt)
                        .bind_reading(reading.as_ref())
                        .execute(&mut *transaction)
                        .await?;
                }
            }
            if let Some(conclusion) = conclusion {
                conclude(&mut transaction, key, conclusion).await?;
            } else {
                let reopen = key.query("UPDATE results SET outcome = NULL, answer = NULL WHERE (run_id, benchmark, question_id, strategy) = (?, ?, ?, ?)");
                reopen.execute(&mut *transaction).await?;
            }
        }
        self.commit_durably(transaction).await?;
        Ok(Some(run))
    }
}
