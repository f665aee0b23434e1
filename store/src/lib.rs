//! Everything that MedLadder keeps, in one SQLite file. The only crate with SQL.
//!
//! It knows how records are laid out, and nothing of how they come about.

pub mod analysis;
pub mod backup;
mod banks;
mod billing;
mod columns;
mod deletion;
mod digests;
mod durability;
mod embeddings;
mod failed_questions;
mod generations;
mod labels;
mod leaderboard;
mod lists;
mod marks;
pub mod probes;
mod registry;
mod reparse;
mod results;
pub mod review;
mod runs;
mod teaching;
pub mod team;
mod throughput;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use banks::*;
pub use billing::BillingRecord;
pub use embeddings::StoredEmbedding;
pub use generations::{PromptId, Receipt, SettingsId, Source};
pub use leaderboard::FinishedRun;
use marks::RecentMarks;
pub use marks::Totals;
pub use reparse::Rereading;
pub use results::{ExampleRef, ResultKey, StoredResult, VotePlan};
pub use runs::{RunBenchmark, StoredRun};
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, Sqlite, SqlitePool, Transaction};
pub use teaching::Lesson;
pub use throughput::Throughput;
use tokio::sync::Mutex;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("This database was written by a newer MedLadder. Upgrade to open it.")]
    Newer,
    #[error("The database could not be upgraded: {0}")]
    Migration(MigrateError),
    #[error("The database failed: {0}")]
    Sql(#[source] sqlx::Error),
    #[error(
        "The database cannot be written, since its disk is full, over quota or failing. Nothing stored is lost. Make room, then try again."
    )]
    Unwritable,
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        if is_unwritable(&error) {
            Self::Unwritable
        } else {
            Self::Sql(error)
        }
    }
}

/// SQLITE_FULL, SQLITE_IOERR_WRITE or SQLITE_IOERR_SHMSIZE.
fn is_unwritable(error: &sqlx::Error) -> bool {
    let code = error.as_database_error().and_then(|error| error.code());
    matches!(code.as_deref(), Some("13" | "778" | "4874"))
}

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

/// Long enough to outwait another process's import of a large bank.
const BUSY_TIMEOUT: Duration = Duration::from_secs(120);

/// What the write-ahead log shrinks back to after a large import or deletion.
const LOG_BYTES: u32 = 32 << 20;

static MIGRATOR: Migrator = sqlx::migrate!("../migrations");

#[derive(Clone)]
pub struct Store {
    reader: SqlitePool,
    /// One connection: SQLite has one writer, and a queue is fairer than its busy-waiting.
    writer: SqlitePool,
    wal_path: Arc<Path>,
    recent_marks: RecentMarks,
    /// Held while digests that a reader missed are written.
    digesting: Arc<Mutex<()>>,
}

impl Store {
    /// Opens, creates or upgrades the file. Two processes must not do so at the same moment.
    pub async fn open(path: &Path) -> Result<Self> {
        // A file that cannot be read so is new or needs recovery, and migrating checks it again.
        if is_newer(path).await.unwrap_or(false) {
            return Err(StoreError::Newer);
        }
        let options = SqliteConnectOptions::new()
            .filename(path)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            // With a write-ahead log, this loses nothing to a crash. For a power cut, see `durability`.
            .synchronous(SqliteSynchronous::Normal)
            .busy_timeout(BUSY_TIMEOUT);
        let pool = |connections| {
            SqlitePoolOptions::new()
                .max_connections(connections)
                .acquire_timeout(2 * BUSY_TIMEOUT)
                .test_before_acquire(false)
        };
        let writing = options
            .clone()
            .pragma("journal_size_limit", LOG_BYTES.to_string())
            // Or a deleted run's text would stay readable in the file's free pages.
            .pragma("secure_delete", "ON");
        let writer = pool(1).connect_with(writing).await?;
        MIGRATOR.run(&writer).await.map_err(|error| match error {
            MigrateError::VersionMissing(_) => StoreError::Newer,
            MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _)
                if is_unwritable(&error) =>
            {
                StoreError::Unwritable
            }
            other => StoreError::Migration(other),
        })?;
        Ok(Self {
            reader: pool(4).connect_lazy_with(options.read_only(true)),
            wal_path: durability::get_wal_path(&writer).await?.into(),
            writer,
            recent_marks: RecentMarks::default(),
            digesting: Arc::default(),
        })
    }

    /// Folds the write-ahead log into the file, so that a copy of the file alone is whole.
    pub async fn close(&self) {
        self.reader.close().await;
        self.writer.close().await;
    }

    /// Takes the write lock at once: a transaction that reads first could not wait for it.
    async fn write(&self) -> Result<Transaction<'static, Sqlite>> {
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }
}

/// Only reads: a connection that may write would set the journal mode, and fold the log into the file.
async fn is_newer(path: &Path) -> sqlx::Result<bool> {
    let options = SqliteConnectOptions::new().filename(path).read_only(true);
    let mut connection = options.busy_timeout(BUSY_TIMEOUT).connect().await?;
    let applied: Vec<i64> = sqlx::query_scalar("SELECT version FROM _sqlx_migrations")
        .fetch_all(&mut connection)
        .await?;
    connection.close().await?;
    Ok(!applied
        .into_iter()
        .all(|version| MIGRATOR.version_exists(version)))
}
