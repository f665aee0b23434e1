//! Models that have been given a short name.

use medladder_core::view::RegisteredModel;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

use crate::columns::Columns;
use crate::{Result, Store};

impl Store {
    /// By name.
    pub async fn models(&self) -> Result<Vec<RegisteredModel>> {
        let model = |row: SqliteRow| {
            Ok(RegisteredModel {
                name: row.try_get("name")?,
                spec: row.json("spec")?,
            })
        };
        Ok(sqlx::query("SELECT * FROM registered_models ORDER BY name")
            .try_map(model)
            .fetch_all(&self.reader)
            .await?)
    }

    pub async fn save_model(&self, model: &RegisteredModel) -> Result<()> {
        let replace = sqlx::query("REPLACE INTO registered_models (name, spec) VALUES (?, ?)");
        self.execute_durably(replace.bind(&model.name).bind(Json(&model.spec)))
            .await?;
        Ok(())
    }

    /// Adds `model`, or replaces the one named `original_name`. Returns false, and changes nothing,
    /// if another model already has the name.
    pub async fn save_model_if_name_is_free(
        &self,
        model: &RegisteredModel,
        original_name: Option<&str>,
    ) -> Result<bool> {
        let mut transaction = self.write().await?;
        sqlx::query("DELETE FROM registered_models WHERE name = ?")
            .bind(original_name)
            .execute(&mut *transaction)
            .await?;
        let inserted =
            sqlx::query("INSERT OR IGNORE INTO registered_models (name, spec) VALUES (?, ?)")
                .bind(&model.name)
                .bind(Json(&model.spec))
                .execute(&mut *transaction)
                .await?;
        if inserted.rows_affected() == 0 {
            transaction.rollback().await?;
            return Ok(false);
        }
        self.commit_durably(transaction).await?;
        Ok(true)
    }

    /// Tells whether there was one.
    pub async fn remove_model(&self, name: &str) -> Result<bool> {
        let delete = sqlx::query("DELETE FROM registered_models WHERE name = ?");
        Ok(self
            .execute_durably(delete.bind(name))
            .await?
            .rows_affected()
            > 0)
    }
}
