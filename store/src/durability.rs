//! Writes that must survive a power cut once they are acknowledged: all that a user typed or decided.
//!
//! A run's replies can be generated again, so the writer uses `synchronous = NORMAL` and does not sync
//! its commits. `FULL` differs by one sync of the write-ahead log after each commit. This module does that
//! sync after the writer's connection is released, so a run's writes never wait for it.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteQueryResult};
use sqlx::{Sqlite, SqlitePool, Transaction};

use crate::{Result, Store};

/// Asks SQLite, which puts the log beside the target of a symbolic link.
pub(crate) async fn get_wal_path(pool: &SqlitePool) -> Result<PathBuf> {
    let query = sqlx::query_scalar(
        "SELECT CAST(file || '-wal' AS BLOB) FROM pragma_database_list WHERE name = 'main'",
    );
    let path: Vec<u8> = query.fetch_one(pool).await?;
    Ok(OsString::from_vec(path).into())
}

impl Store {
    pub(crate) async fn execute_durably(
        &self,
        statement: Query<'_, Sqlite, SqliteArguments>,
    ) -> Result<SqliteQueryResult> {
        let result = statement.execute(&self.writer).await?;
        self.sync_wal().await?;
        Ok(result)
    }

    pub(crate) async fn commit_durably(&self, transaction: Transaction<'_, Sqlite>) -> Result<()> {
        transaction.commit().await?;
        self.sync_wal().await
    }

    /// Closing a file releases the process's POSIX locks on it. SQLite holds none on the log.
    async fn sync_wal(&self) -> Result<()> {
        let synced = match tokio::fs::File::open(&self.wal_path).await {
            Ok(wal) => wal.sync_data().await,
            // The last connection has checkpointed the log, which syncs the database file.
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error),
        };
        Ok(synced.map_err(sqlx::Error::Io)?)
    }
}
