//! Banks and their questions.

mod browse;

pub use browse::StoredVersion;
use medladder_core::bank::{Bank, Family};
use medladder_core::question::Question;
use medladder_core::sample::Entry;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{QueryBuilder, Row};

use crate::columns::Columns;
use crate::{Result, Store};

const QUESTIONS_PER_INSERT: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct BankInfo {
    pub id: i64,
    pub name: String,
    pub family: Family,
    pub data_hash: String,
    pub credit: Option<String>,
    pub scored: u32,
    pub pool: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredQuestion {
    pub id: i64,
    pub question: Question,
}

pub(crate) fn bank_info(row: &SqliteRow) -> sqlx::Result<BankInfo> {
    Ok(BankInfo {
        id: row.try_get("id")?,
        name: row.try_get("name")?,
        family: row.parsed("family")?,
        data_hash: row.try_get("data_hash")?,
        credit: row.try_get("credit")?,
        scored: row.try_get("scored_count")?,
        pool: row.try_get("pool_count")?,
    })
}

pub(crate) fn stored_question(row: SqliteRow) -> sqlx::Result<StoredQuestion> {
    let question = Question {
        row: row.try_get("row")?,
        source_id: row.try_get("source_id")?,
        context: row.try_get("context")?,
        stem: row.try_get("stem")?,
        options: row.json("options")?,
        gold: row.parsed("gold")?,
        explanation: row.try_get("explanation")?,
        topic: row.try_get("topic")?,
        thinking_order: row.optional_parsed("thinking_order")?,
        difficulty: row.try_get("difficulty")?,
        human_percent: row.try_get("human_percent")?,
        tags: row.json("tags")?,
    };
    Ok(StoredQuestion {
        id: row.try_get("id")?,
        question,
    })
}

impl Store {
    /// Makes this the current version of `name`, all or nothing. An unchanged bank is not stored again.
    pub async fn save_bank(&self, name: &str, bank: &Bank) -> Result<BankInfo> {
        Ok(self
            .save_hashed_bank(name, bank, &bank.data_hash())
            .await?
            .0)
    }

    /// The same, for a caller that has the hash already. Also tells whether a version was added.
    pub async fn save_hashed_bank(
        &self,
        name: &str,
        bank: &Bank,
        data_hash: &str,
    ) -> Result<(BankInfo, bool)> {
        let mut transaction = self.write().await?;
        let current =
            sqlx::query("SELECT * FROM banks WHERE name = ? ORDER BY id DESC LIMIT 1").bind(name);
        let current = current
            .try_map(|row| bank_info(&row))
            .fetch_optional(&mut *transaction)
            .await?;
        if let Some(same) = current
            .filter(|current| current.data_hash == data_hash && current.family == bank.family)
            .filter(|current| bank.credit.is_none() || current.credit == bank.credit)
        {
            return Ok((same, false));
        }
        let info = sqlx::query("INSERT INTO banks (name, family, data_hash, credit, scored_count, pool_count) VALUES (?, ?, ?, ?, ?, ?) RETURNING *")
            .bind(name)
            .bind(bank.family.to_string())
            .bind(data_hash)
            .bind(&bank.credit)
            .bind(bank.scored.len() as i64)
            .bind(bank.pool.len() as i64)
            .try_map(|row| bank_info(&row))
            .fetch_one(&mut *transaction)
            .await?;
        for (part, questions) in [("scored", &bank.scored), ("pool", &bank.pool)] {
            for chunk in questions.chunks(QUESTIONS_PER_INSERT) {
                let mut insert = QueryBuilder::new(
                    "INSERT INTO questions (bank_id, part, row, source_id, topic, gold, options, tags, stem, context, explanation, thinking_order, difficulty, human_percent) ",
                );
                insert.push_values(chunk, |mut values, question| {
                    values
                        .push_bind(info.id)
                        .push_bind(part)
                        .push_bind(question.row)
                        .push_bind(&question.source_id);
                    values
                        .push_bind(&question.topic)
                        .push_bind(question.gold.to_string());
                    values
                        .push_bind(Json(&question.options))
                        .push_bind(Json(&question.tags));
                    values
                        .push_bind(&question.stem)
                        .push_bind(&question.context)
                        .push_bind(&question.explanation);
                    values
                        .push_bind(question.thinking_order.map(|order| order.to_string()))
                        .push_bind(&question.difficulty)
                        .push_bind(question.human_percent);
                });
                insert.build().execute(&mut *transaction).await?;
            }
        }
        self.commit_durably(transaction).await?;
        Ok((info, true))
    }

    /// The current version of each bank, by name.
    pub async fn banks(&self) -> Result<Vec<BankInfo>> {
        let query = sqlx::query(
            "SELECT * FROM banks WHERE id IN (SELECT max(id) FROM banks GROUP BY name) ORDER BY name",
        );
        Ok(query
            .try_map(|row| bank_info(&row))
            .fetch_all(&self.reader)
            .await?)
    }

    /// The newest version of `name` with this content.
    pub async fn find_bank_version(&self, name: &str, data_hash: &str) -> Result<Option<BankInfo>> {
        let query = sqlx::query(
            "SELECT * FROM banks WHERE name = ? AND data_hash = ? ORDER BY id DESC LIMIT 1",
        );
        let query = query
            .bind(name)
            .bind(data_hash)
            .try_map(|row| bank_info(&row));
        Ok(query.fetch_optional(&self.reader).await?)
    }

    /// A bank's scored questions and its pool, without their text.
    pub async fn bank_entries(&self, bank_id: i64) -> Result<(Vec<Entry>, Vec<Entry>)> {
        let part = |part| async move {
            // One JSON value crosses from SQLite's thread far faster than a row per question.
            let query = sqlx::query_scalar(
                "SELECT json_group_array(json_array(id, row)) FROM questions WHERE bank_id = ? AND part = ?",
            );
            let Json(entries): Json<Vec<(i64, u32)>> = query
                .bind(bank_id)
                .bind(part)
                .fetch_one(&self.reader)
                .await?;
            Result::<_>::Ok(
                entries
                    .into_iter()
                    .map(|(id, row)| Entry { id, row })
                    .collect(),
            )
        };
        futures::try_join!(part("scored"), part("pool"))
    }

    pub async fn pool_has_explanations(&self, bank_id: i64) -> Result<bool> {
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT 1 FROM questions WHERE bank_id = ? AND part = 'pool' AND trim(explanation) != '')",
        );
        Ok(query.bind(bank_id).fetch_one(&self.reader).await?)
    }

    /// The questions with these ids, in that order.
    pub async fn questions(&self, ids: &[i64]) -> Result<Vec<StoredQuestion>> {
        let query = sqlx::query(
            "SELECT questions.* FROM json_each(?) AS wanted JOIN questions ON questions.id = wanted.value ORDER BY wanted.key",
        );
        Ok(query
            .bind(Json(ids))
            .try_map(stored_question)
            .fetch_all(&self.reader)
            .await?)
    }
}
