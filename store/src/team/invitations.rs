//! Links that work once.

use medladder_core::access::{PersonId, Role};
use medladder_core::team::{Admission, Invitation};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::SecretHash;
use super::people::set_password;
use crate::columns::Columns;
use crate::{Result, Store};

#[derive(Clone, Copy)]
pub enum Grant {
    Ownership,
    Account(Role),
    NewPassword(PersonId),
}

pub enum Admitted {
    As(PersonId),
    NameTaken,
    NoInvitation,
}

impl Store {
    pub async fn save_invitation(
        &self,
        secret: SecretHash,
        grant: Grant,
        by: Option<PersonId>,
        days: u32,
    ) -> Result<i64> {
        let (role, person) = match grant {
            Grant::Ownership => (Some(Role::Admin), None),
            Grant::Account(role) => (Some(role), None),
            Grant::NewPassword(person) => (None, Some(person)),
        };
        let insert = sqlx::query(
            "INSERT INTO invitations (secret_hash, role, person_id, is_for_owner, created_by, expires_at)
             VALUES (?, ?, ?, ?, ?, unixepoch() + ? * 86400)",
        )
        .bind(&secret[..])
        .bind(role.map(|role| role.to_string()))
        .bind(person)
        .bind(matches!(grant, Grant::Ownership))
        .bind(by)
        .bind(days);
        Ok(self.execute_durably(insert).await?.last_insert_rowid())
    }

    pub async fn admission(&self, secret: SecretHash) -> Result<Option<Admission>> {
        let admission = |row: SqliteRow| {
            Ok(match row.try_get("name")? {
                Some(name) => Admission::NewPassword { name },
                None if row.try_get("is_for_owner")? => Admission::Owner,
                None => Admission::Newcomer(row.parsed("role")?),
            })
        };
        let query = sqlx::query(
            "SELECT invitations.role, is_for_owner, name FROM invitations LEFT JOIN people ON people.id = person_id
             WHERE secret_hash = ? AND expires_at > unixepoch()",
        );
        Ok(query
            .bind(&secret[..])
            .try_map(admission)
            .fetch_optional(&self.reader)
            .await?)
    }

    /// Uses the invitation up, unless it fails. A link for a new password ignores `name`.
    pub async fn admit(
        &self,
        secret: SecretHash,
        name: &str,
        password_hash: &str,
    ) -> Result<Admitted> {
        let mut transaction = self.write().await?;
        let take = sqlx::query_as(
            "DELETE FROM invitations WHERE secret_hash = ? AND expires_at > unixepoch() RETURNING role, person_id",
        );
        let taken: Option<(Option<String>, Option<PersonId>)> = take
            .bind(&secret[..])
            .fetch_optional(&mut *transaction)
            .await?;
        let person = match taken {
            None => return Ok(Admitted::NoInvitation),
            Some((_, Some(person))) => {
                set_password(&mut transaction, person, password_hash).await?;
                person
            }
            Some((role, None)) => {
                let insert = sqlx::query_scalar(
                    "INSERT INTO people (name, name_key, role, password_hash) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
                );
                let insert = insert
                    .bind(name)
                    .bind(name.to_lowercase())
                    .bind(role)
                    .bind(password_hash);
                let Some(person) = insert.fetch_optional(&mut *transaction).await? else {
                    return Ok(Admitted::NameTaken);
                };
                person
            }
        };
        sqlx::query(
            "DELETE FROM invitations WHERE expires_at <= unixepoch() OR (is_for_owner AND EXISTS (SELECT 1 FROM people WHERE role = 'admin'))",
        )
        .execute(&mut *transaction)
        .await?;
        self.commit_durably(transaction).await?;
        Ok(Admitted::As(person))
    }

    /// Those for new accounts that can still be used, newest first.
    pub async fn invitations(&self) -> Result<Vec<Invitation>> {
        let invitation = |row: SqliteRow| {
            Ok(Invitation {
                id: row.try_get("id")?,
                role: row.parsed("role")?,
                created_by: row.try_get("name")?,
                expires_at: row.try_get("expires_at")?,
            })
        };
        let query = sqlx::query(
            "SELECT invitations.id, invitations.role, name, expires_at FROM invitations LEFT JOIN people ON people.id = created_by
             WHERE person_id IS NULL AND expires_at > unixepoch() ORDER BY invitations.id DESC",
        );
        Ok(query.try_map(invitation).fetch_all(&self.reader).await?)
    }

    /// Tells whether there was one.
    pub async fn delete_invitation(&self, id: i64) -> Result<bool> {
        let delete = sqlx::query("DELETE FROM invitations WHERE id = ?").bind(id);
        Ok(self.execute_durably(delete).await?.rows_affected() > 0)
    }
}
