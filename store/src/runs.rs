//! Runs: what they were asked, what they use, and how they stand.

use medladder_core::run::{Progress, Provenance, RunId, Status};
use medladder_core::spec::RunSpec;
use medladder_core::view::LongStems;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, SqliteConnection};

use crate::banks::bank_info;
use crate::columns::Columns;
use crate::{BankInfo, Result, SettingsId, Store, StoreError};

#[derive(Clone, Debug, PartialEq)]
pub struct StoredRun {
    pub id: RunId,
    pub spec: RunSpec,
    pub provenance: Provenance,
    pub teacher: Option<SettingsId>,
    pub status: Status,
    pub note: Option<String>,
    pub progress: Option<Progress>,
    pub created_at: i64,
    pub finished_at: Option<i64>,
    pub archived: bool,
}

/// The version of a bank that a run is bound to.
#[derive(Clone, Debug, PartialEq)]
pub struct RunBenchmark {
    /// In the spec's list.
    pub position: u32,
    pub bank: BankInfo,
    pub questions: u32,
    pub chance: f64,
    pub long_stems: Option<LongStems>,
}

pub(crate) fn stored_run(row: SqliteRow) -> sqlx::Result<StoredRun> {
    Ok(StoredRun {
        id: row.try_get("id")?,
        spec: row.json("spec")?,
        provenance: row.json("provenance")?,
        teacher: row.try_get("teacher_id")?,
        status: row.parsed("status")?,
        note: row.try_get("note")?,
        progress: row.optional_json("progress")?,
        created_at: row.try_get("created_at")?,
        finished_at: row.try_get("finished_at")?,
        archived: row.try_get("archived")?,
    })
}

async fn bind_benchmark(
    connection: &mut SqliteConnection,
    run: RunId,
    position: u32,
    bank_id: i64,
    question_ids: &[i64],
) -> sqlx::Result<()> {
    let insert =
        sqlx::query("INSERT INTO run_benchmarks (run_id, benchmark, bank_id, chance)
         SELECT ?, ?, ?, avg(1.0 / json_array_length(options)) FROM json_each(?) AS chosen JOIN questions ON questions.id = chosen.value");
    insert
        .bind(run)
        .bind(position)
        .bind(bank_id)
        .bind(Json(question_ids))
        .execute(&mut *connection)
        .await?;
    let insert = sqlx::query(
        "INSERT INTO run_questions (run_id, benchmark, question_id) SELECT ?, ?, value FROM json_each(?)",
    );
    insert
        .bind(run)
        .bind(position)
        .bind(Json(question_ids))
        .execute(connection)
        .await?;
    Ok(())
}

impl Store {
    /// Queues a run, bound to the given benchmarks: position, bank and questions.
    ///
    /// `claim` is called before any other process can see the run, so that its maker can own it.
    pub async fn create_run<T, E: From<StoreError>>(
        &self,
        spec: &RunSpec,
        provenance: &Provenance,
        teacher: Option<SettingsId>,
        series: SettingsId,
        benchmarks: &[(u32, i64, Vec<i64>)],
        claim: impl FnOnce(RunId) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut transaction = self.write().await?;
        let inserted = async {
            let insert = sqlx::query(
                "INSERT INTO runs (status, spec, provenance, teacher_id, series_id) VALUES ('queued', ?, ?, ?, ?)",
            );
            let run = insert
                .bind(Json(spec))
                .bind(Json(provenance))
                .bind(teacher)
                .bind(series)
                .execute(&mut *transaction)
                .await?
                .last_insert_rowid();
            for (position, bank_id, question_ids) in benchmarks {
                bind_benchmark(&mut transaction, run, *position, *bank_id, question_ids).await?;
            }
            Ok::<_, StoreError>(run)
        };
        let claimed = claim(inserted.await?)?;
        self.commit_durably(transaction).await?;
        Ok(claimed)
    }

    /// Binds a benchmark that had to be downloaded first.
    pub async fn bind_benchmark(
        &self,
        run: RunId,
        position: u32,
        bank_id: i64,
        question_ids: &[i64],
    ) -> Result<()> {
        let mut transaction = self.write().await?;
        bind_benchmark(&mut transaction, run, position, bank_id, question_ids).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn run(&self, id: RunId) -> Result<Option<StoredRun>> {
        Ok(sqlx::query("SELECT * FROM runs WHERE id = ?")
            .bind(id)
            .try_map(stored_run)
            .fetch_optional(&self.reader)
            .await?)
    }

    /// Oldest first.
    pub async fn runs_with_status(&self, statuses: &[Status]) -> Result<Vec<StoredRun>> {
        let query = sqlx::query(
            "SELECT * FROM runs WHERE status IN (SELECT value FROM json_each(?)) ORDER BY id",
        );
        Ok(query
            .bind(Json(statuses))
            .try_map(stored_run)
            .fetch_all(&self.reader)
            .await?)
    }

    /// The finished runs that differ from this one in their seed at most, on the same versions of its banks.
    /// An endpoint without a declared revision counts only within this run's launch.
    /// The latest of each seed, by seed, with this one standing for its own.
    pub async fn series(&self, run: RunId) -> Result<Vec<RunId>> {
        let query = sqlx::query_scalar(
            "SELECT iif(max(id = ?1), ?1, max(id)), spec ->> 'seed' AS seed FROM runs
             WHERE status = 'finished' AND series_id = (SELECT series_id FROM runs WHERE id = ?1)
               AND provenance ->> 'launch_id' IS (SELECT provenance ->> 'launch_id' FROM runs WHERE id = ?1)
               AND NOT EXISTS (SELECT bank_id FROM run_benchmarks WHERE run_id = runs.id EXCEPT SELECT bank_id FROM run_benchmarks WHERE run_id = ?1)
             GROUP BY seed ORDER BY seed",
        );
        Ok(query.bind(run).fetch_all(&self.reader).await?)
    }

    pub async fn run_benchmarks(&self, run: RunId) -> Result<Vec<RunBenchmark>> {
        let query = sqlx::query(
            "SELECT *, (SELECT count(*) FROM run_questions WHERE run_id = bound.run_id AND benchmark = bound.benchmark) AS questions
             FROM run_benchmarks AS bound JOIN banks ON banks.id = bank_id WHERE run_id = ? ORDER BY benchmark",
        );
        let benchmark = |row: SqliteRow| {
            let long_stems = row
                .try_get::<Option<u32>, _>("long_scored_stems")?
                .zip(row.try_get("long_pool_stems")?);
            Ok(RunBenchmark {
                position: row.try_get("benchmark")?,
                bank: bank_info(&row)?,
                questions: row.try_get("questions")?,
                chance: row.try_get("chance")?,
                long_stems: long_stems.map(|(scored, pool)| LongStems { scored, pool }),
            })
        };
        Ok(query
            .bind(run)
            .try_map(benchmark)
            .fetch_all(&self.reader)
            .await?)
    }

    /// Moves a run to `to` if its status is among `from`, and tells whether it was.
    pub async fn change_status(
        &self,
        run: RunId,
        from: &[Status],
        to: Status,
        note: Option<&str>,
    ) -> Result<bool> {
        let update = sqlx::query(
            "UPDATE runs SET status = ?1, note = ?2, progress = NULL, finished_at = iif(?1 = 'finished', unixepoch(), NULL)
             WHERE id = ?3 AND status IN (SELECT value FROM json_each(?4))",
        );
        let done = self
            .execute_durably(
                update
                    .bind(to.to_string())
                    .bind(note)
                    .bind(run)
                    .bind(Json(from)),
            )
            .await?;
        Ok(done.rows_affected() > 0)
    }

    /// Tells whether the run should still be running, which is how a pause reaches its owner.
    pub async fn save_progress(&self, run: RunId, progress: &Progress) -> Result<bool> {
        let update =
            sqlx::query("UPDATE runs SET progress = ? WHERE id = ? AND status = 'running'");
        Ok(update
            .bind(Json(progress))
            .bind(run)
            .execute(&self.writer)
            .await?
            .rows_affected()
            > 0)
    }

    pub async fn save_provenance(&self, run: RunId, provenance: &Provenance) -> Result<()> {
        sqlx::query("UPDATE runs SET provenance = ? WHERE id = ?")
            .bind(Json(provenance))
            .bind(run)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn save_spec(&self, run: RunId, spec: &RunSpec) -> Result<()> {
        let update = sqlx::query("UPDATE runs SET spec = ? WHERE id = ?");
        self.execute_durably(update.bind(Json(spec)).bind(run))
            .await?;
        Ok(())
    }

    pub async fn save_long_stems(&self, run: RunId, benchmark: u32, long: LongStems) -> Result<()> {
        let update = sqlx::query(
            "UPDATE run_benchmarks SET long_scored_stems = ?, long_pool_stems = ? WHERE run_id = ? AND benchmark = ?",
        );
        update
            .bind(long.scored)
            .bind(long.pool)
            .bind(run)
            .bind(benchmark)
            .execute(&self.writer)
            .await?;
        Ok(())
    }
}
