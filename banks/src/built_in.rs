//! The benchmarks that are there by name, downloaded on first use.

use std::path::Path;
use std::time::Duration;

use medladder_core::bank::{Bank, Family};
use medladder_hub::{Hub, HubError, OnProgress, Snapshot};

use crate::error::{BankError, Fault};
use crate::import::{bank, import};
use crate::pubmedqa::{self, TEST_LIST, TestList};
use crate::reader::{Part, Role, Shape};
use crate::source::read_as_it_is;
use crate::{mmlu, sample};

const PUBMEDQA_URL: &str = "https://raw.githubusercontent.com/pubmedqa/pubmedqa/master";
const PUBMEDQA_FILE: &str = "pqa_labeled/train-00000-of-00001.parquet";
const MMLU_PRO_FILES: [&str; 2] = [
    "data/test-00000-of-00001.parquet",
    "data/validation-00000-of-00001.parquet",
];
/// MMLU-Pro is revised on the hub. This is the commit that lighteval scores.
const MMLU_PRO_REVISION: &str = "3373e0b32277875b8db2aa555a333b78a08477ea";
const TEST_LIST_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    pub title: &'static str,
    pub family: Family,
    pub credit: &'static str,
    pub scored: u32,
    pub pool: u32,
    /// Approximate.
    pub download_bytes: u64,
    /// The hub's data set and its files. The sample has none.
    origin: Option<(&'static str, Files)>,
}

#[derive(Clone, Copy, Debug)]
enum Files {
    Pair {
        test: &'static str,
        pool: &'static str,
    },
    PubMedQa,
    Mmlu,
    MmluProHealth,
}

pub const BUILT_INS: &[BuiltIn] = &[
    BuiltIn {
        name: "sample",
        title: "Sample (model-written)",
        family: Family::Generic,
        credit: sample::CREDIT,
        scored: 30,
        pool: 50,
        download_bytes: 0,
        origin: None,
    },
    BuiltIn {
        name: "medqa",
        title: "MedQA",
        family: Family::MedQa,
        credit: Shape::MedQa.credit(),
        scored: 1_273,
        pool: 10_178,
        download_bytes: 19_000_000,
        origin: Some((
            "GBaker/MedQA-USMLE-4-options",
            Files::Pair {
                test: "phrases_no_exclude_test.jsonl",
                pool: "phrases_no_exclude_train.jsonl",
            },
        )),
    },
    BuiltIn {
        name: "medmcqa",
        title: "MedMCQA",
        family: Family::MedMcqa,
        credit: Shape::MedMcqa.credit(),
        scored: 4_183,
        pool: 182_822,
        download_bytes: 88_000_000,
        origin: Some((
            "openlifescienceai/medmcqa",
            Files::Pair {
                test: "data/validation-00000-of-00001.parquet",
                pool: "data/train-00000-of-00001.parquet",
            },
        )),
    },
    BuiltIn {
        name: "pubmedqa",
        title: "PubMedQA",
        family: Family::PubMedQa,
        credit: Shape::PubMedQa.credit(),
        scored: 500,
        pool: 500,
        download_bytes: 1_100_000,
        origin: Some(("qiaojin/PubMedQA", Files::PubMedQa)),
    },
    BuiltIn {
        name: "mmlu-medical",
        title: "MMLU-medical",
        family: Family::Mmlu,
        credit: Shape::MmluRow.credit(),
        scored: 1_871,
        pool: 251,
        download_bytes: 500_000,
        origin: Some(("cais/mmlu", Files::Mmlu)),
    },
    BuiltIn {
        name: "mmlu-pro-health",
        title: "MMLU-Pro health",
        family: Family::Generic,
        credit: Shape::MmluPro.credit(),
        scored: 818,
        pool: 5,
        download_bytes: 4_200_000,
        origin: Some(("TIGER-Lab/MMLU-Pro", Files::MmluProHealth)),
    },
];

/// Where downloads come from.
pub struct Sources {
    pub hub: Hub,
    /// The root of PubMedQA's repository, which alone has the list of test ids.
    pub pubmedqa_url: String,
}

impl Sources {
    /// Follows the hub's variables and `MEDLADDER_PUBMEDQA_URL`.
    pub fn from_env() -> Self {
        let mirror = std::env::var("MEDLADDER_PUBMEDQA_URL")
            .ok()
            .filter(|url| !url.is_empty());
        Self {
            hub: Hub::from_env(),
            pubmedqa_url: mirror.unwrap_or_else(|| PUBMEDQA_URL.to_owned()),
        }
    }

    async fn test_list(&self) -> Result<TestList, BankError> {
        let url = format!(
            "{}/data/{TEST_LIST}",
            self.pubmedqa_url.trim_end_matches('/')
        );
        let list = async {
            let client = reqwest::Client::builder()
                .timeout(TEST_LIST_TIMEOUT)
                .build()?;
            client
                .get(url)
                .send()
                .await?
                .error_for_status()?
                .json()
                .await
        };
        // A mirror's URL may carry a password.
        let failed = |error: reqwest::Error| BankError::TestList(error.without_url().to_string());
        list.await.map_err(failed)
    }
}

impl BuiltIn {
    pub fn named(name: &str) -> Option<&'static Self> {
        BUILT_INS.iter().find(|built_in| built_in.name == name)
    }

    /// Downloads what the hub's cache lacks. `on_bytes` is told the bytes done and in all.
    pub async fn fetch(&self, on_bytes: OnProgress<'_>) -> Result<Bank, BankError> {
        self.fetch_from(&Sources::from_env(), on_bytes).await
    }

    pub async fn fetch_from(
        &self,
        sources: &Sources,
        on_bytes: OnProgress<'_>,
    ) -> Result<Bank, BankError> {
        let Some((dataset, files)) = self.origin else {
            return Ok(sample::bank());
        };
        let snapshot = files.snapshot(&sources.hub, dataset).await?;
        snapshot.download(&files.paths(), on_bytes).await?;
        let list = match files {
            Files::PubMedQa => sources.test_list().await?,
            _ => TestList::new(),
        };
        let reading = tokio::task::spawn_blocking(move || files.read(snapshot.folder(), list));
        let bank = reading.await.expect("reading files does not panic")?;

        let found = (bank.scored.len(), bank.pool.len());
        let official = (self.scored as usize, self.pool as usize);
        if found != official {
            let title = self.title;
            return Err(BankError::UnofficialCounts {
                title,
                found,
                official,
            });
        }
        Ok(bank)
    }
}

impl Files {
    async fn snapshot(self, hub: &Hub, dataset: &str) -> Result<Snapshot, HubError> {
        let revision = matches!(self, Self::MmluProHealth).then_some(MMLU_PRO_REVISION);
        match hub.dataset(dataset, revision).await {
            // A mirror or an offline cache may hold only the newest files. Their counts are checked.
            Err(HubError::NotFound { .. } | HubError::Offline { .. }) if revision.is_some() => {
                hub.dataset(dataset, None).await
            }
            snapshot => snapshot,
        }
    }

    fn paths(self) -> Vec<String> {
        let of_subject = |subject| {
            ["dev", "validation", "test"]
                .map(|split| format!("{subject}/{split}-00000-of-00001.parquet"))
        };
        match self {
            Self::Pair { test, pool } => vec![test.to_owned(), pool.to_owned()],
            Self::PubMedQa => vec![PUBMEDQA_FILE.to_owned()],
            Self::Mmlu => mmlu::MEDICAL_SUBJECTS.iter().flat_map(of_subject).collect(),
            Self::MmluProHealth => MMLU_PRO_FILES.map(String::from).into(),
        }
    }

    fn read(self, folder: &Path, list: TestList) -> Result<Bank, BankError> {
        let read = |file, role| read_as_it_is(&folder.join(file), role);
        match self {
            Self::Pair { test, pool } => import(&folder.join(test), Some(&folder.join(pool))),
            Self::Mmlu => import(folder, None),
            Self::PubMedQa => {
                let split =
                    read(PUBMEDQA_FILE, Role::Scored).and_then(|part| pubmedqa::split(part, list));
                let split = split.map_err(refused)?;
                Ok(bank(split.listed, split.others))
            }
            Self::MmluProHealth => {
                // Read as a pool, since a blank in another category is no fault of this one.
                let [scored, pool] =
                    MMLU_PRO_FILES.map(|file| read(file, Role::Pool).map(health).map_err(refused));
                Ok(bank(scored?, pool?))
            }
        }
    }
}

fn health(mut part: Part) -> Part {
    part.questions
        .retain(|question| question.topic.as_deref() == Some("health"));
    part.renumbered()
}

fn refused(fault: Fault) -> BankError {
    BankError::Refused(format!("The download cannot be used: {}.", fault.cause))
}
