//! What a probe asked about each question, and what it found.

use std::ops::Range;

use medladder_core::probes::{Continuation, Exchange, Failure, Finding, ProbeReply, Rating};
use medladder_core::run::RunId;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, SqliteConnection};

use super::ProbeKey;
use crate::columns::{Columns, SqlQuery};
use crate::generations::save_prompt;
use crate::lists::List;
use crate::{Result, Store};

/// One result of a probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProbeItem {
    pub probe: ProbeKey,
    pub benchmark: u32,
    pub question_id: i64,
    /// The position of the rated option, or the beginning's percentage.
    pub variant: u8,
}

impl ProbeItem {
    /// A query whose first five parameters are this item.
    fn query(self, sql: &'static str) -> SqlQuery<'static> {
        (self.probe.query(sql))
            .bind(self.benchmark)
            .bind(self.question_id)
            .bind(self.variant)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct OpenItem {
    pub item: ProbeItem,
    /// The number of the first attempt since it was last opened.
    pub first_attempt: u32,
    /// The number of stored replies.
    pub next_attempt: u32,
}

pub type Verdict = std::result::Result<Value, Failure>;

/// One request and its reply.
pub struct Asked<'a> {
    pub attempt: u32,
    /// The segments that join up to the prompt.
    pub prompt: Vec<&'a str>,
    pub reply: ProbeReply,
    pub cost: Option<f64>,
    pub continuation: Option<Continuation>,
}

async fn conclude(
    connection: &mut SqliteConnection,
    item: ProbeItem,
    verdict: &Verdict,
) -> sqlx::Result<()> {
    item.query(
        "UPDATE probe_results SET finding = ?6, failure = ?7
         WHERE (run_id, kind, benchmark, question_id, variant) = (?1, ?2, ?3, ?4, ?5)",
    )
    .bind(verdict.as_ref().ok().map(Json))
    .bind(verdict.as_ref().err().map(Failure::to_string))
    .execute(connection)
    .await
    .map(drop)
}

impl Store {
    pub async fn open_probe_items(&self, probe: ProbeKey, benchmark: u32) -> Result<Vec<OpenItem>> {
        let query = probe.query(
            "SELECT question_id, variant, first_attempt, count(attempt) AS next_attempt
             FROM current_probe_results LEFT JOIN probe_replies USING (run_id, kind, benchmark, question_id, variant)
             WHERE (run_id, kind, benchmark) = (?, ?, ?) AND finding IS NULL AND failure IS NULL
             GROUP BY question_id, variant ORDER BY question_id, variant",
        );
        let open = |row: SqliteRow| {
            let item = ProbeItem {
                probe,
                benchmark,
                question_id: row.try_get("question_id")?,
                variant: row.try_get("variant")?,
            };
            Ok(OpenItem {
                item,
                first_attempt: row.try_get("first_attempt")?,
                next_attempt: row.try_get("next_attempt")?,
            })
        };
        let query = query.bind(benchmark).try_map(open);
        Ok(query.fetch_all(&self.reader).await?)
    }

    /// Stores a reply together with the verdict that it leads to, so that no stored reply is ever asked for again.
    pub async fn save_probe_reply(
        &self,
        item: ProbeItem,
        asked: &Asked<'_>,
        verdict: Option<&Verdict>,
    ) -> Result<()> {
        let (prompt_tokens, completion_tokens) = match &asked.reply {
            ProbeReply::Written { generation, .. } => {
                (generation.prompt_tokens, generation.completion_tokens)
            }
            ProbeReply::Weighed { prompt_tokens, .. } => (Some(*prompt_tokens), None),
        };
        let mut transaction = self.write().await?;
        let prompt = save_prompt(&mut transaction, &asked.prompt).await?;
        item.query(
            "INSERT INTO probe_replies (run_id, kind, benchmark, question_id, variant, attempt, prompt_id, prompt_tokens, completion_tokens, cost, reply, continuation)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(asked.attempt)
        .bind(prompt)
        .bind(prompt_tokens)
        .bind(completion_tokens)
        .bind(asked.cost)
        .bind(Json(&asked.reply))
        .bind(asked.continuation.as_ref().map(Json))
        .execute(&mut *transaction)
        .await?;
        if let Some(verdict) = verdict {
            conclude(&mut transaction, item, verdict).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// All or none of them.
    pub async fn save_verdicts(&self, verdicts: &[(ProbeItem, Verdict)]) -> Result<()> {
        let mut transaction = self.write().await?;
        for (item, verdict) in verdicts {
            conclude(&mut transaction, *item, verdict).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// By row.
    pub async fn findings<T: DeserializeOwned + Send + 'static>(
        &self,
        probe: ProbeKey,
        benchmark: u32,
    ) -> Result<Vec<Finding<T>>> {
        let list = List::Findings(probe.kind);
        self.list(probe.run, benchmark, list).await
    }

    /// By row and strategy. Strategies that gave the same answer share its rating.
    pub async fn ratings(
        &self,
        run: RunId,
        benchmark: u32,
        strategies: Range<u32>,
    ) -> Result<Vec<Rating>> {
        let mut ratings: Vec<Rating> = Vec::new();
        for strategy in strategies {
            ratings.append(&mut self.list(run, benchmark, List::Ratings(strategy)).await?);
        }
        ratings.sort_by_key(|rating| (rating.row, rating.strategy));
        Ok(ratings)
    }

    /// The requests about one question, in order.
    pub async fn probe_exchanges(
        &self,
        probe: ProbeKey,
        benchmark: u32,
        row: u32,
    ) -> Result<Vec<Exchange>> {
        let query = probe.query(
            "SELECT (SELECT text FROM prompt_texts WHERE id = prompt_id) AS prompt, reply, continuation
             FROM current_probe_results JOIN probe_replies USING (run_id, kind, benchmark, question_id, variant)
             WHERE (run_id, kind, benchmark) = (?1, ?2, ?3) AND question_id IN (
                 SELECT id FROM run_benchmarks JOIN questions USING (bank_id)
                 WHERE (run_id, benchmark) = (?1, ?3) AND part IN ('scored', 'pool') AND row = ?4
             ) ORDER BY variant, attempt",
        );
        let exchange = |row: SqliteRow| {
            Ok(Exchange {
                prompt: row.try_get("prompt")?,
                reply: row.json("reply")?,
                continuation: row.optional_json("continuation")?,
            })
        };
        let query = query.bind(benchmark).bind(row).try_map(exchange);
        Ok(query.fetch_all(&self.reader).await?)
    }
}
