//! Share links. One that has expired is as if it had been revoked.

use medladder_core::access::PersonId;
use medladder_core::team::{Share, ShareChange, ShareRequest};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

use super::SecretHash;
use crate::columns::Columns;
use crate::{Result, Store};

fn share(row: SqliteRow) -> sqlx::Result<Share> {
    Ok(Share {
        id: row.try_get("id")?,
        label: row.try_get("label")?,
        subject: row.json("subject")?,
        view: row.try_get("view")?,
        with_comments: row.try_get("with_comments")?,
        created_by: row.try_get("author")?,
        created_at: row.try_get("created_at")?,
        expires_at: row.try_get("expires_at")?,
    })
}

impl Store {
    pub async fn save_share(
        &self,
        secret: SecretHash,
        request: &ShareRequest,
        by: Option<PersonId>,
    ) -> Result<i64> {
        let runs = request.subject.runs();
        let insert = sqlx::query(
            "INSERT INTO shares (secret_hash, run_id, other_run_id, subject, view, label, with_comments, created_by, expires_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, unixepoch() + ? * 86400)",
        )
        .bind(&secret[..])
        .bind(runs.first())
        .bind(runs.get(1))
        .bind(Json(&request.subject))
        .bind(&request.view)
        .bind(&request.label)
        .bind(request.terms.with_comments)
        .bind(by)
        .bind(request.terms.days);
        Ok(self.execute_durably(insert).await?.last_insert_rowid())
    }

    pub async fn share(&self, secret: SecretHash) -> Result<Option<Share>> {
        let query = sqlx::query("SELECT * FROM live_shares WHERE secret_hash = ?");
        Ok(query
            .bind(&secret[..])
            .try_map(share)
            .fetch_optional(&self.reader)
            .await?)
    }

    /// Newest first.
    pub async fn shares(&self) -> Result<Vec<Share>> {
        let query = sqlx::query("SELECT * FROM live_shares ORDER BY id DESC");
        Ok(query.try_map(share).fetch_all(&self.reader).await?)
    }

    /// Tells whether there was such a link, made by `only_by` if that is given.
    pub async fn change_share(
        &self,
        id: i64,
        change: &ShareChange,
        only_by: Option<PersonId>,
    ) -> Result<bool> {
        let update = sqlx::query(
            "UPDATE shares SET label = coalesce(?5, label), with_comments = coalesce(?1, with_comments),
                 expires_at = iif(?6, unixepoch() + ?2 * 86400, expires_at)
             WHERE id IN (SELECT id FROM live_shares WHERE id = ?3) AND (?4 IS NULL OR created_by = ?4)",
        );
        let update = update
            .bind(change.with_comments)
            .bind(change.days.flatten())
            .bind(id)
            .bind(only_by)
            .bind(&change.label)
            .bind(change.days.is_some());
        Ok(self.execute_durably(update).await?.rows_affected() > 0)
    }

    /// Tells whether there was one.
    pub async fn delete_share(&self, id: i64) -> Result<bool> {
        let delete = sqlx::query("DELETE FROM shares WHERE id = ?").bind(id);
        Ok(self.execute_durably(delete).await?.rows_affected() > 0)
    }
}
