//! Embeddings of stems, computed once per embedder.

use futures::TryStreamExt;
use sqlx::{QueryBuilder, Row};

use crate::{Result, SettingsId, Store};

#[derive(Clone, Debug, PartialEq)]
pub struct StoredEmbedding {
    pub question_id: i64,
    pub vector: Vec<f32>,
    /// The stem was longer than the embedder reads.
    pub truncated: bool,
}

impl Store {
    /// An embedding that is there already stays, so that all runs agree on it.
    pub async fn save_embeddings(
        &self,
        embedder: SettingsId,
        embeddings: &[StoredEmbedding],
    ) -> Result<()> {
        let mut insert = QueryBuilder::new(
            "INSERT OR IGNORE INTO embeddings (embedder_id, question_id, truncated, vector) ",
        );
        insert.push_values(embeddings, |mut values, embedding| {
            let bytes: Vec<u8> = embedding
                .vector
                .iter()
                .flat_map(|value| value.to_le_bytes())
                .collect();
            values
                .push_bind(embedder)
                .push_bind(embedding.question_id)
                .push_bind(embedding.truncated)
                .push_bind(bytes);
        });
        insert.build().execute(&self.writer).await?;
        Ok(())
    }

    /// The ids of a bank's questions that have an embedding.
    pub async fn embedded_questions(&self, embedder: SettingsId, bank_id: i64) -> Result<Vec<i64>> {
        let query = sqlx::query_scalar(
            "SELECT json_group_array(question_id) FROM questions JOIN embeddings ON question_id = questions.id WHERE embedder_id = ? AND bank_id = ?",
        );
        let sqlx::types::Json(ids) = query
            .bind(embedder)
            .bind(bank_id)
            .fetch_one(&self.reader)
            .await?;
        Ok(ids)
    }

    /// Hands over a bank's embeddings one by one, since a large pool's fill hundreds of megabytes.
    pub async fn read_embeddings(
        &self,
        embedder: SettingsId,
        bank_id: i64,
        mut take: impl FnMut(StoredEmbedding),
    ) -> Result<()> {
        let query = sqlx::query(
            "SELECT question_id, truncated, vector FROM questions JOIN embeddings ON question_id = questions.id WHERE embedder_id = ? AND bank_id = ?",
        );
        let mut rows = query.bind(embedder).bind(bank_id).fetch(&self.reader);
        while let Some(row) = rows.try_next().await? {
            let (values, _) = row.try_get::<&[u8], _>("vector")?.as_chunks();
            let vector = values.iter().copied().map(f32::from_le_bytes).collect();
            take(StoredEmbedding {
                question_id: row.try_get("question_id")?,
                vector,
                truncated: row.try_get("truncated")?,
            });
        }
        Ok(())
    }
}
