//! Browsers' sessions and scripts' tokens.

use medladder_core::access::{Person, PersonId};
use medladder_core::team::ApiToken;

use super::SecretHash;
use super::people::person;
use crate::{Result, Store};

impl Store {
    pub async fn save_session(
        &self,
        secret: SecretHash,
        person: PersonId,
        expires_at: i64,
    ) -> Result<()> {
        let mut transaction = self.write().await?;
        sqlx::query("DELETE FROM sessions WHERE expires_at <= unixepoch()")
            .execute(&mut *transaction)
            .await?;
        sqlx::query("REPLACE INTO sessions (secret_hash, person_id, expires_at) VALUES (?, ?, ?)")
            .bind(&secret[..])
            .bind(person)
            .bind(expires_at)
            .execute(&mut *transaction)
            .await?;
        self.commit_durably(transaction).await
    }

    /// Whose it is, and when it expires.
    pub async fn session(&self, secret: SecretHash) -> Result<Option<(PersonId, i64)>> {
        let query = sqlx::query_as(
            "SELECT person_id, expires_at FROM sessions WHERE secret_hash = ? AND expires_at > unixepoch()",
        );
        Ok(query.bind(&secret[..]).fetch_optional(&self.reader).await?)
    }

    pub async fn delete_session(&self, secret: SecretHash) -> Result<()> {
        let delete = sqlx::query("DELETE FROM sessions WHERE secret_hash = ?");
        self.execute_durably(delete.bind(&secret[..])).await?;
        Ok(())
    }

    pub async fn save_token(
        &self,
        secret: SecretHash,
        person: PersonId,
        name: &str,
    ) -> Result<i64> {
        let insert =
            sqlx::query("INSERT INTO api_tokens (secret_hash, person_id, name) VALUES (?, ?, ?)");
        let insert = insert.bind(&secret[..]).bind(person).bind(name);
        Ok(self.execute_durably(insert).await?.last_insert_rowid())
    }

    pub async fn token_holder(&self, secret: SecretHash) -> Result<Option<Person>> {
        let query = sqlx::query(
            "SELECT people.* FROM api_tokens JOIN people ON people.id = person_id WHERE secret_hash = ? AND is_active",
        );
        Ok(query
            .bind(&secret[..])
            .try_map(person)
            .fetch_optional(&self.reader)
            .await?)
    }

    pub async fn tokens(&self, person: PersonId) -> Result<Vec<ApiToken>> {
        let query = sqlx::query_as(
            "SELECT id, name, created_at FROM api_tokens WHERE person_id = ? ORDER BY id DESC",
        );
        let token = |(id, name, created_at)| ApiToken {
            id,
            name,
            created_at,
        };
        Ok(query
            .bind(person)
            .fetch_all(&self.reader)
            .await?
            .into_iter()
            .map(token)
            .collect())
    }

    /// Tells whether the person had it.
    pub async fn delete_token(&self, person: PersonId, id: i64) -> Result<bool> {
        let delete = sqlx::query("DELETE FROM api_tokens WHERE person_id = ? AND id = ?");
        Ok(self
            .execute_durably(delete.bind(person).bind(id))
            .await?
            .rows_affected()
            > 0)
    }
}
