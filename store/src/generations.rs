//! Prompts and replies, exactly as they were sent and received.

use medladder_core::generation::{Decoding, Generation};
use medladder_core::run::RunId;
use medladder_core::view::Usage;
use medladder_core::vote::Attempt;
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, SqliteConnection};

use crate::columns::Columns;
use crate::{Result, Store};

pub type PromptId = i64;
pub type SettingsId = i64;

/// Half a SHA-256: no collision in practice, in a smaller index.
fn hash<'a>(pieces: impl IntoIterator<Item = &'a str>) -> [u8; 16] {
    let mut hasher = Sha256::new();
    pieces.into_iter().for_each(|piece| hasher.update(piece));
    *hasher
        .finalize()
        .first_chunk()
        .expect("SHA-256 has 32 bytes")
}

const FIND_SETTINGS: &str = "SELECT id FROM settings WHERE json = ?";

async fn save_settings(
    connection: &mut SqliteConnection,
    value: &(impl Serialize + Sync),
) -> sqlx::Result<SettingsId> {
    if let Some(id) = sqlx::query_scalar(FIND_SETTINGS)
        .bind(Json(value))
        .fetch_optional(&mut *connection)
        .await?
    {
        return Ok(id);
    }
    Ok(sqlx::query("INSERT INTO settings (json) VALUES (?)")
        .bind(Json(value))
        .execute(connection)
        .await?
        .last_insert_rowid())
}

/// Stores the prompt that these segments join up to.
pub(crate) async fn save_prompt(
    connection: &mut SqliteConnection,
    segments: &[&str],
) -> sqlx::Result<PromptId> {
    let hashes: Vec<[u8; 16]> = segments.iter().map(|segment| hash([*segment])).collect();
    let Json(known): Json<Vec<Option<i64>>> = sqlx::query_scalar(
        "SELECT json_group_array((SELECT id FROM segments WHERE hash = unhex(piece.value)) ORDER BY piece.key) FROM json_each(?) AS piece",
    )
    .bind(Json(hashes.iter().map(hex::encode).collect::<Vec<_>>()))
    .fetch_one(&mut *connection)
    .await?;
    let mut ids = Vec::with_capacity(segments.len());
    for ((segment, hash), known) in segments.iter().zip(&hashes).zip(known) {
        ids.push(match known {
            Some(id) => id,
            // A new segment can occur twice in one prompt; the idle update makes the second return its id.
            None => {
                let insert = sqlx::query_scalar("INSERT INTO segments (hash, text) VALUES (?, ?) ON CONFLICT DO UPDATE SET id = id RETURNING id");
                insert.bind(&hash[..]).bind(*segment).fetch_one(&mut *connection).await?
            }
        });
    }
    sqlx::query_scalar("INSERT INTO prompts (hash, segment_ids) VALUES (?, ?) ON CONFLICT DO UPDATE SET segment_ids = segment_ids RETURNING id")
        .bind(&hash(segments.iter().copied())[..])
        .bind(Json(ids))
        .fetch_one(connection)
        .await
}

/// Who asked whom for a new generation, and what it cost.
#[derive(Clone, Copy, Debug)]
pub struct Receipt {
    pub run: RunId,
    pub model: SettingsId,
    pub cost: Option<f64>,
    /// Its share of the time for which the model was busy.
    pub seconds: f64,
}

/// Where an attempt's reply comes from.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    New(Receipt),
    Stored { generation_id: i64, run: RunId },
}

fn without_seed(decoding: &Decoding) -> Decoding {
    Decoding {
        seed: 0,
        ..decoding.clone()
    }
}

/// Whether a request had a seed is shared by many; its value is not.
fn with_seed(mut sent: Value, seed: Value) -> Value {
    if let Some(field) = sent.get_mut("seed") {
        *field = seed;
    }
    sent
}

pub(crate) async fn save_generation(
    connection: &mut SqliteConnection,
    receipt: Receipt,
    prompt: PromptId,
    decoding: &Decoding,
    generation: &Generation,
) -> sqlx::Result<i64> {
    let decoding_id = save_settings(connection, &without_seed(decoding)).await?;
    let sent_id = match generation.sent.clone() {
        Some(sent) => Some(save_settings(connection, &with_seed(sent, Value::Null)).await?),
        None => None,
    };
    let insert = sqlx::query(
        "INSERT INTO generations (run_id, model_id, cost, seconds, prompt_id, decoding_id, sent_id, seed, finish_reason,
                                  prompt_tokens, completion_tokens, text, thinking)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )
    .bind(receipt.run)
    .bind(receipt.model)
    .bind(receipt.cost)
    .bind(receipt.seconds)
    .bind(prompt)
    .bind(decoding_id)
    .bind(sent_id)
    .bind(decoding.seed)
    .bind(generation.finish_reason.to_string())
    .bind(generation.prompt_tokens)
    .bind(generation.completion_tokens)
    .bind(&generation.text)
    .bind(&generation.thinking);
    Ok(insert.execute(connection).await?.last_insert_rowid())
}

/// From the columns of `generation_details`.
pub(crate) fn generation(row: &SqliteRow) -> sqlx::Result<Generation> {
    let seed: u32 = row.try_get("seed")?;
    Ok(Generation {
        sent: row
            .optional_json("sent")?
            .map(|sent| with_seed(sent, seed.into())),
        text: row.try_get("text")?,
        thinking: row.try_get("thinking")?,
        finish_reason: row.parsed("finish_reason")?,
        prompt_tokens: row.try_get("prompt_tokens")?,
        completion_tokens: row.try_get("completion_tokens")?,
    })
}

/// From the columns of `attempts` and `generation_details`.
pub(crate) fn attempt(row: &SqliteRow, run: RunId) -> sqlx::Result<Attempt> {
    Ok(Attempt {
        prompt_id: row.try_get("prompt_id")?,
        decoding: Decoding {
            seed: row.try_get("seed")?,
            ..row.json("decoding")?
        },
        generation: generation(row)?,
        reading: row.reading()?,
        reused_from: Some(row.try_get("paid_by")?).filter(|&payer: &RunId| payer != run),
    })
}

impl Store {
    /// The id of these settings, which equal settings share.
    pub async fn save_settings(&self, value: &(impl Serialize + Sync)) -> Result<SettingsId> {
        let mut transaction = self.write().await?;
        let id = save_settings(&mut transaction, value).await?;
        transaction.commit().await?;
        Ok(id)
    }

    pub async fn find_settings(
        &self,
        value: &(impl Serialize + Sync),
    ) -> Result<Option<SettingsId>> {
        Ok(sqlx::query_scalar(FIND_SETTINGS)
            .bind(Json(value))
            .fetch_optional(&self.reader)
            .await?)
    }

    pub async fn find_prompt(&self, text: &str) -> Result<Option<PromptId>> {
        let query = sqlx::query_scalar("SELECT id FROM prompts WHERE hash = ?");
        Ok(query
            .bind(&hash([text])[..])
            .fetch_optional(&self.reader)
            .await?)
    }

    /// What a run other than `excluded_run` got for this very request. The newest, since it was asked for anew for a reason.
    /// Never a provider's refusal, which may have been lifted, nor an outage.
    pub async fn reusable(
        &self,
        excluded_run: Option<RunId>,
        model: SettingsId,
        prompt: PromptId,
        decoding: &Decoding,
    ) -> Result<Option<(Source, Generation)>> {
        let query = sqlx::query(
            "SELECT * FROM generation_details
             WHERE prompt_id = ? AND seed = ? AND model_id = ? AND decoding = ? AND paid_by IS NOT ? AND finish_reason != 'blocked'
             ORDER BY generation_id DESC LIMIT 1",
        );
        let query = query
            .bind(prompt)
            .bind(decoding.seed)
            .bind(model)
            .bind(Json(without_seed(decoding)))
            .bind(excluded_run);
        let found = |row: SqliteRow| {
            Ok((
                Source::Stored {
                    generation_id: row.try_get("generation_id")?,
                    run: row.try_get("paid_by")?,
                },
                generation(&row)?,
            ))
        };
        let found = query.try_map(found).fetch_optional(&self.reader).await?;
        Ok(found.filter(|(_, generation)| !generation.is_outage()))
    }

    /// The sampling settings that an endpoint did not accept, and so chose itself, in any of the run's attempts.
    pub async fn unsent_settings(&self, run: RunId) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT DISTINCT setting FROM unsent_settings WHERE run_id = ? ORDER BY 1",
        );
        Ok(query.bind(run).fetch_all(&self.reader).await?)
    }

    pub async fn usage(&self, run: RunId) -> Result<Usage> {
        let query = sqlx::query_as(
            "WITH billed AS (SELECT * FROM billing WHERE run_id = ?1 AND task = 'run')
             SELECT count(*), coalesce(sum(prompt_tokens), 0) + coalesce((SELECT unstored_prompt_tokens FROM billed), 0)
                        + (SELECT coalesce(sum(loglik_tokens), 0) FROM result_tallies WHERE run_id = ?1),
                    coalesce(sum(completion_tokens), 0) + coalesce((SELECT unstored_completion_tokens FROM billed), 0),
                    coalesce(max(sum(cost), (SELECT cost FROM billed)), sum(cost), (SELECT cost FROM billed)),
                    (SELECT coalesce(sum(reused), 0) FROM attempt_tallies WHERE run_id = ?1)
                        + (SELECT coalesce(sum(reused), 0) FROM teaching_tallies WHERE run_id = ?1)
             FROM generations WHERE run_id = ?1",
        );
        let (generations, prompt_tokens, completion_tokens, cost, reused) =
            query.bind(run).fetch_one(&self.reader).await?;
        Ok(Usage {
            generations,
            reused,
            prompt_tokens,
            completion_tokens,
            cost,
        })
    }

    pub async fn prompt(&self, id: PromptId) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT text FROM prompt_texts WHERE id = ?");
        Ok(query.bind(id).fetch_optional(&self.reader).await?)
    }
}
