//! Raising, importing and ruling on flags.

use medladder_core::access::PersonId;
use medladder_core::review::{FlagSource, NewFlag, NewRuling, identity, texts_of};
use medladder_core::run::RunId;
use sqlx::types::Json;

use crate::columns::SqlQuery;
use crate::{Result, Store, StoredQuestion};

/// Who raised a flag, and how it stands.
#[derive(sqlx::FromRow)]
pub struct Raised {
    /// Absent for an imported flag.
    pub person_id: Option<PersonId>,
    pub is_open: bool,
}

/// Binds the identity, the question's id, the kind, the keys and the note.
fn with_flag(sql: &'static str, stored: &StoredQuestion, flag: &NewFlag) -> SqlQuery<'static> {
    sqlx::query(sql)
        .bind(identity(&stored.question))
        .bind(stored.id)
        .bind(flag.kind.to_string())
        .bind(Json(texts_of(&stored.question, &flag.keys)))
        .bind(flag.note.clone())
}

impl Store {
    /// Replaces this person's open flag of the same kind.
    pub async fn raise_flag(
        &self,
        run: RunId,
        question: &StoredQuestion,
        person: PersonId,
        flag: &NewFlag,
    ) -> Result<i64> {
        let mut transaction = self.write().await?;
        let delete = "DELETE FROM flags WHERE identity = ?1 AND kind = ?3 AND person_id = ?6 AND ruling_id IS NULL";
        let delete = with_flag(delete, question, flag).bind(person);
        delete.execute(&mut *transaction).await?;
        let insert = "INSERT INTO flags (identity, question_id, kind, keys, note, person_id, run_id) VALUES (?, ?, ?, ?, ?, ?, ?)";
        let insert = with_flag(insert, question, flag).bind(person).bind(run);
        let id = insert.execute(&mut *transaction).await?.last_insert_rowid();
        self.commit_durably(transaction).await?;
        Ok(id)
    }

    /// All or nothing. Tells how many the source did not have already.
    pub async fn import_flags(
        &self,
        source: &FlagSource,
        flags: &[(&StoredQuestion, NewFlag)],
    ) -> Result<u32> {
        let mut transaction = self.write().await?;
        let insert = sqlx::query(
            "INSERT INTO flag_sources VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET credit = coalesce(excluded.credit, credit)",
        );
        let insert = insert.bind(&source.name).bind(&source.credit);
        insert.execute(&mut *transaction).await?;
        let mut added = 0;
        for (question, flag) in flags {
            let insert = "INSERT INTO flags (identity, question_id, kind, keys, note, source) SELECT ?1, ?2, ?3, ?4, ?5, ?6
                WHERE NOT EXISTS (SELECT 1 FROM flags WHERE (identity, kind, keys, note, source) = (?1, ?3, ?4, ?5, ?6))";
            let insert = with_flag(insert, question, flag).bind(&source.name);
            added += insert.execute(&mut *transaction).await?.rows_affected() as u32;
        }
        self.commit_durably(transaction).await?;
        Ok(added)
    }

    pub async fn raised_flag(&self, id: i64) -> Result<Option<Raised>> {
        let query = sqlx::query_as(
            "SELECT person_id, ruling_id IS NULL AS is_open FROM flags WHERE id = ?",
        );
        Ok(query.bind(id).fetch_optional(&self.reader).await?)
    }

    /// A flag that was ruled on stays, as the ruling's reason.
    pub async fn withdraw_flag(&self, id: i64) -> Result<()> {
        let delete = sqlx::query("DELETE FROM flags WHERE id = ? AND ruling_id IS NULL");
        self.execute_durably(delete.bind(id)).await?;
        Ok(())
    }

    /// All or nothing. Each closes its question's open flags.
    pub async fn add_rulings(
        &self,
        person: Option<PersonId>,
        rulings: &[(StoredQuestion, NewRuling)],
    ) -> Result<()> {
        let mut transaction = self.write().await?;
        for (StoredQuestion { id, question }, ruling) in rulings {
            let identity = identity(question);
            let insert = sqlx::query(
                "INSERT INTO rulings (identity, question_id, kind, keys, person_id, note) VALUES (?, ?, ?, ?, ?, ?)",
            );
            let ruling_id = insert
                .bind(&identity)
                .bind(id)
                .bind(ruling.kind.to_string())
                .bind(Json(texts_of(question, &ruling.keys)))
                .bind(person)
                .bind(&ruling.note)
                .execute(&mut *transaction)
                .await?
                .last_insert_rowid();
            let close = sqlx::query(
                "UPDATE flags SET ruling_id = ? WHERE identity = ? AND ruling_id IS NULL",
            );
            let close = close.bind(ruling_id).bind(&identity);
            close.execute(&mut *transaction).await?;
        }
        self.commit_durably(transaction).await
    }
}
