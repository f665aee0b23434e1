//! Time and token counts of earlier requests, for estimating a new run.

use medladder_core::model::ModelIdentity;
use medladder_core::run::RunId;

use crate::runs::stored_run;
use crate::{Result, Store, StoredRun};

/// Bounds the work of a preview, however large the runs are.
const MAX_RUNS: u32 = 10;
const MAX_ROWS_PER_RUN: u32 = 1000;

/// Sums over a sample of the requests that one run sent for one strategy, or to its teacher.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Throughput {
    /// The index in the run's specification. `None` for the teacher.
    pub strategy_index: Option<u32>,
    pub request_count: u32,
    /// Concurrent requests share the elapsed time.
    pub seconds: f64,
    /// Includes thinking. `None` if the model reported no usage.
    pub completion_tokens: Option<f64>,
    pub has_thinking: bool,
}

impl Store {
    /// The newest runs with this model as subject or teacher, on the same endpoint and at the same precision.
    pub async fn find_recent_runs_of_model(&self, model: &ModelIdentity) -> Result<Vec<StoredRun>> {
        let query = sqlx::query(
            "SELECT * FROM runs
             WHERE (provenance ->> '$.model.id', provenance ->> '$.model.endpoint', provenance ->> '$.model.precision') IS (?1, ?2, ?3)
                OR (provenance ->> '$.teacher.id', provenance ->> '$.teacher.endpoint', provenance ->> '$.teacher.precision') IS (?1, ?2, ?3)
             ORDER BY id DESC LIMIT ?4",
        );
        Ok(query
            .bind(&model.id)
            .bind(&model.endpoint)
            .bind(model.precision.map(|precision| precision.to_string()))
            .bind(MAX_RUNS)
            .try_map(stored_run)
            .fetch_all(&self.reader)
            .await?)
    }

    /// A reused reply counts with the time that it took to generate.
    pub async fn get_throughput(&self, run: RunId) -> Result<Vec<Throughput>> {
        let query = sqlx::query_as(
            "WITH sampled (strategy, generation_id) AS (
                 SELECT * FROM (SELECT strategy, generation_id FROM attempts WHERE run_id = ?1 LIMIT ?2)
                 UNION ALL
                 SELECT * FROM (
                     SELECT NULL, generation_id FROM runs JOIN run_lessons ON run_id = runs.id
                     JOIN teacher_tries USING (teacher_id, question_id) WHERE runs.id = ?1 LIMIT ?2
                 )
             )
             SELECT strategy, count(*), total(seconds), avg(completion_tokens) * count(*), count(thinking) > 0
             FROM sampled JOIN generations ON generations.id = generation_id WHERE seconds IS NOT NULL GROUP BY strategy
             UNION ALL
             SELECT strategy, count(*), total(loglik_seconds), NULL, 0
             FROM (SELECT strategy, loglik_seconds FROM results WHERE run_id = ?1 LIMIT ?2)
             WHERE loglik_seconds IS NOT NULL GROUP BY strategy",
        );
        let rows = query
            .bind(run)
            .bind(MAX_ROWS_PER_RUN)
            .fetch_all(&self.reader)
            .await?;
        let to_throughput =
            |(strategy_index, request_count, seconds, completion_tokens, has_thinking)| {
                Throughput {
                    strategy_index,
                    request_count,
                    seconds,
                    completion_tokens,
                    has_thinking,
                }
            };
        Ok(rows.into_iter().map(to_throughput).collect())
    }
}
