//! The benchmarks that a run can name: imported, built in, or still to be downloaded.

mod browse;
mod import;
mod uploads;

use medladder_banks::{BUILT_INS, BuiltIn};
pub use medladder_banks::{Files, read_files};
use medladder_core::sample::{Selection, select, split_sizes};
use medladder_core::spec::{RunSpec, Teacher};
use medladder_core::view::BenchmarkChoice;
use medladder_store::BankInfo;
pub use uploads::check_upload_size;

use crate::{Lab, LabError, Result};

pub enum Benchmark {
    Here(BankInfo),
    ToDownload(&'static BuiltIn),
}

impl Lab {
    /// The built-in benchmarks, then the imported ones.
    pub async fn benchmarks(&self) -> Result<Vec<BenchmarkChoice>> {
        let mut choices: Vec<_> = self.store.banks().await?.into_iter().map(choice).collect();
        for built_in in BUILT_INS {
            if !choices.iter().any(|choice| choice.name == built_in.name) {
                let BuiltIn {
                    name,
                    title,
                    scored,
                    pool,
                    download_bytes,
                    ..
                } = *built_in;
                choices.push(BenchmarkChoice {
                    name: name.to_owned(),
                    title: title.to_owned(),
                    scored,
                    pool,
                    download_bytes,
                });
            }
        }
        choices.sort_by_key(|choice| {
            BUILT_INS
                .iter()
                .position(|built_in| built_in.name == choice.name)
                .unwrap_or(usize::MAX)
        });
        Ok(choices)
    }

    pub(crate) async fn benchmark(&self, name: &str) -> Result<Benchmark> {
        if let Some(bank) = self
            .store
            .banks()
            .await?
            .into_iter()
            .find(|bank| bank.name == name)
        {
            return Ok(Benchmark::Here(bank));
        }
        match BuiltIn::named(name) {
            Some(built_in) if built_in.download_bytes > 0 => Ok(Benchmark::ToDownload(built_in)),
            Some(built_in) => Ok(Benchmark::Here(
                self.store
                    .save_bank(name, &built_in.fetch(&|_, _| {}).await?)
                    .await?,
            )),
            None => {
                let names: Vec<_> = self
                    .benchmarks()
                    .await?
                    .into_iter()
                    .map(|choice| choice.name)
                    .collect();
                Err(LabError::Refused(format!(
                    "There is no benchmark named {name:?}. Choose from {}, or import it first.",
                    names.join(", ")
                )))
            }
        }
    }

    /// The version that the specification fixes, or else the current one.
    pub(crate) async fn get_benchmark_for(&self, spec: &RunSpec, name: &str) -> Result<Benchmark> {
        let current = self.benchmark(name).await?;
        let (Benchmark::Here(newest), Some(data_hash)) =
            (&current, spec.benchmark_versions.get(name))
        else {
            return Ok(current);
        };
        let bank = self.store.find_bank_version(name, data_hash).await?;
        bank.map(Benchmark::Here).ok_or_else(|| {
            LabError::Refused(format!(
                "The specification fixes the benchmark {name} at version {data_hash}, which is not here; the newest is {}. Import that version, or remove {name} from `benchmark_versions`.",
                newest.data_hash
            ))
        })
    }

    /// The current version, unless it is still to be downloaded.
    pub(crate) async fn bank_here(&self, name: &str) -> Result<BankInfo> {
        match self.benchmark(name).await? {
            Benchmark::Here(bank) => Ok(bank),
            Benchmark::ToDownload(_) => Err(LabError::Refused(format!(
                "The benchmark {name} is not here yet. Download it first."
            ))),
        }
    }

    /// Picks a run's questions and pool, or refuses a bank that cannot serve it.
    pub(crate) async fn select(&self, spec: &RunSpec, bank: &BankInfo) -> Result<Selection> {
        let refuse = |problem: &str| {
            Err(LabError::Refused(format!(
                "The benchmark {} {problem}",
                bank.name
            )))
        };
        let (questions, pool) = split_sizes(bank.scored as usize, bank.pool as usize, spec.split);
        if questions == 0 {
            return refuse("has too small a pool to hold a development split out of it.");
        }
        if pool == 0 && spec.needs_examples() {
            return refuse(
                "has no pool to take examples from. Import it again with an example pool, or choose strategies without examples.",
            );
        }
        if spec.teacher == Teacher::Pool
            && spec.needs_explanations()
            && !self.store.pool_has_explanations(bank.id).await?
        {
            return refuse("has no explanations in its pool. Choose a model as the teacher.");
        }
        let (scored, pool) = self.store.bank_entries(bank.id).await?;
        Ok(select(scored, pool, spec.split, spec.limit, spec.seed))
    }
}

fn choice(bank: BankInfo) -> BenchmarkChoice {
    let built_in = BuiltIn::named(&bank.name)
        .filter(|built_in| (built_in.family, built_in.scored) == (bank.family, bank.scored));
    let title = built_in
        .map_or(bank.name.as_str(), |built_in| built_in.title)
        .to_owned();
    BenchmarkChoice {
        name: bank.name,
        title,
        scored: bank.scored,
        pool: bank.pool,
        download_bytes: 0,
    }
}
