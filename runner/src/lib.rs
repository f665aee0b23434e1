//! Launches, queues and executes runs, and reads them back.
//!
//! The pages, the API and the command line all go through one [`Lab`]. Several processes may open the
//! same data folder: the database holds all shared state, and file locks give each run and device one owner.

mod among;
pub mod analysis;
pub mod backup;
pub mod banks;
mod cast;
pub mod compare;
mod control;
mod disk;
pub mod doctor;
mod error;
mod execute;
mod export;
mod fit;
mod gate;
pub mod labels;
mod launch;
pub mod leaderboard;
mod locks;
pub mod neighbours;
mod preview;
mod private;
pub mod probes;
mod published;
mod queue;
mod redact;
mod registry;
mod reparse;
pub mod review;
mod screen;
mod teacher;
pub mod team;
mod views;

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
pub use error::LabError;
pub use export::ExportFormat;
pub use gate::Gate;
pub use locks::Claim;
use locks::Locks;
use medladder_core::access::Viewer;
use medladder_core::run::RunId;
use medladder_core::score::Baseline;
use medladder_store::{Store, StoredRun};

pub type Result<T, E = LabError> = std::result::Result<T, E>;

#[derive(Clone)]
pub struct Lab {
    data: Arc<Path>,
    store: Store,
    locks: Locks,
    /// Recorded with every run that this process works on.
    version: Arc<str>,
    viewer: Arc<Viewer>,
    passwords: Arc<team::Passwords>,
}

impl Lab {
    pub async fn open(data: &Path, version: &str) -> Result<Self> {
        let locks_folder = data.join("locks");
        let (database, unusable) = (data.join(disk::DATABASE), || {
            format!("Cannot use {} as the data folder", data.display())
        });
        private::folder(&locks_folder).with_context(unusable)?;
        let locks = Locks::new(locks_folder);
        let _migrating = locks.wait_for("schema", || {}).await?;
        private::database(&database).with_context(unusable)?;
        let store = Store::open(&database).await?;
        Ok(Self {
            data: data.into(),
            store,
            locks,
            version: version.into(),
            viewer: Viewer::Operator.into(),
            passwords: team::Passwords::new().into(),
        })
    }

    pub fn data(&self) -> &Path {
        &self.data
    }

    pub async fn close(&self) {
        self.store.close().await;
    }

    /// Every view starts here, so a share link finds no other run, and this one screened.
    async fn run(&self, id: RunId) -> Result<StoredRun> {
        let visit = self.viewer.visit();
        let is_in_sight = visit.is_none_or(|visit| visit.subject.runs().contains(&id));
        let run = self.store.run(id).await?.filter(|_| is_in_sight);
        run.map(|run| self.screened(self.with_disk_note(run)))
            .ok_or_else(|| LabError::NotFound(format!("There is no run {id}.")))
    }
}

/// Where a benchmark is in the run's list, which is how the store knows it.
fn benchmark_position(run: &StoredRun, name: &str) -> Result<u32> {
    let position = run.spec.benchmarks.iter().position(|listed| listed == name);
    position.map(|position| position as u32).ok_or_else(|| {
        LabError::NotFound(format!("Run {} has no benchmark named {name:?}.", run.id))
    })
}

/// `name` is a strategy's, or `previous`. Without one, it is the run's default.
fn resolve_baseline(run: &StoredRun, name: Option<&str>) -> Result<Baseline> {
    let Some(name) = name else {
        return Ok(Baseline::choose_default(&run.spec.strategies));
    };
    match strategy_position(run, name) {
        Err(_) if name == Baseline::PREVIOUS_NAME => Ok(Baseline::Previous),
        index => index.map(Baseline::Strategy),
    }
}

fn strategy_position(run: &StoredRun, name: &str) -> Result<usize> {
    let names = run.spec.strategy_names();
    names.iter().position(|own| own == name).ok_or_else(|| {
        let (id, names) = (run.id, names.join(", "));
        LabError::NotFound(format!(
            "Run {id} has no strategy named {name:?}. It has {names}."
        ))
    })
}
