//! Accounts and their roles.

use medladder_core::access::{Person, PersonId, Role};
use medladder_core::team::Account;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use crate::columns::Columns;
use crate::{Result, Store};

pub(super) fn person(row: SqliteRow) -> sqlx::Result<Person> {
    Ok(Person {
        id: row.try_get("id")?,
        name: row.try_get("name")?,
        role: row.parsed("role")?,
    })
}

/// Also ends the person's sessions and voids their links for a new password.
pub(super) async fn set_password(
    connection: &mut SqliteConnection,
    id: PersonId,
    hash: &str,
) -> sqlx::Result<()> {
    let update = sqlx::query("UPDATE people SET password_hash = ? WHERE id = ?");
    update.bind(hash).bind(id).execute(&mut *connection).await?;
    for delete in [
        "DELETE FROM sessions WHERE person_id = ?",
        "DELETE FROM invitations WHERE person_id = ?",
    ] {
        sqlx::query(delete)
            .bind(id)
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}

impl Store {
    pub async fn accounts(&self) -> Result<Vec<Account>> {
        let account = |row: SqliteRow| {
            let is_active: bool = row.try_get("is_active")?;
            Ok(Account {
                id: row.try_get("id")?,
                name: row.try_get("name")?,
                role: is_active.then_some(row.parsed("role")?),
                created_at: row.try_get("created_at")?,
            })
        };
        let query = sqlx::query("SELECT * FROM people ORDER BY is_active DESC, name_key");
        Ok(query.try_map(account).fetch_all(&self.reader).await?)
    }

    pub async fn active_person(&self, id: PersonId) -> Result<Option<Person>> {
        let query = sqlx::query("SELECT * FROM people WHERE id = ? AND is_active");
        Ok(query
            .bind(id)
            .try_map(person)
            .fetch_optional(&self.reader)
            .await?)
    }

    /// The active person of that name, in any case, with their password's hash.
    pub async fn person_named(&self, name: &str) -> Result<Option<(Person, String)>> {
        let with_hash = |row: SqliteRow| {
            let hash = row.try_get("password_hash")?;
            Ok((person(row)?, hash))
        };
        let query = sqlx::query("SELECT * FROM people WHERE name_key = ? AND is_active");
        Ok(query
            .bind(name.to_lowercase())
            .try_map(with_hash)
            .fetch_optional(&self.reader)
            .await?)
    }

    pub async fn set_password(&self, id: PersonId, hash: &str) -> Result<()> {
        let mut transaction = self.write().await?;
        set_password(&mut transaction, id, hash).await?;
        self.commit_durably(transaction).await
    }

    /// Without a role, deactivates. Changes nothing, and tells so, if no admin would be left.
    pub async fn set_role(&self, id: PersonId, role: Option<Role>) -> Result<bool> {
        let mut transaction = self.write().await?;
        sqlx::query(
            "UPDATE people SET role = coalesce(?1, role), is_active = ?1 IS NOT NULL WHERE id = ?2",
        )
        .bind(role.map(|role| role.to_string()))
        .bind(id)
        .execute(&mut *transaction)
        .await?;
        // Or a person could keep access through a secret that they created earlier.
        for delete in [
            "DELETE FROM shares WHERE created_by IN (SELECT id FROM people WHERE NOT is_active)",
            "DELETE FROM invitations WHERE created_by IN (SELECT id FROM people WHERE role != 'admin' OR NOT is_active)",
            "DELETE FROM invitations WHERE person_id IN (SELECT id FROM people WHERE NOT is_active)",
            "DELETE FROM sessions WHERE person_id IN (SELECT id FROM people WHERE NOT is_active)",
            "DELETE FROM api_tokens WHERE person_id IN (SELECT id FROM people WHERE NOT is_active)",
        ] {
            sqlx::query(delete).execute(&mut *transaction).await?;
        }
        let admins = sqlx::query_scalar(
            "SELECT EXISTS (SELECT 1 FROM people WHERE role = 'admin' AND is_active)",
        );
        let has_admin = admins.fetch_one(&mut *transaction).await?;
        if has_admin {
            self.commit_durably(transaction).await?;
        }
        Ok(has_admin)
    }
}
