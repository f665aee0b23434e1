//! A benchmark's finished runs, sorted onto boards on which their scores can be compared.

mod protocol;
mod standings;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use medladder_core::format::counted;
use medladder_core::leaderboard::{Board, Leaderboard, LeaderboardQuery, Ranking};
use medladder_core::published::Published;
use medladder_core::sample::split_sizes;
use medladder_core::spec::Split;
use medladder_core::view::Page;
use medladder_store::{FinishedRun, StoredVersion};

use crate::{Lab, LabError, Result};

const STANDINGS_PER_PAGE: u32 = 25;

/// The runs of one board, archived ones too.
struct Field<'a> {
    bank: &'a StoredVersion,
    /// How many the benchmark has.
    versions: usize,
    runs: Vec<&'a FinishedRun>,
}

impl Lab {
    pub async fn leaderboard(&self, query: &LeaderboardQuery) -> Result<Leaderboard> {
        let benchmarks = self.store.contested_benchmarks().await?;
        let benchmark = query.benchmark.as_ref().or(benchmarks.first()).cloned();
        let mut leaderboard = Leaderboard {
            benchmarks,
            benchmark,
            boards: Vec::new(),
            ranking: None,
        };
        let Some(name) = &leaderboard.benchmark else {
            return Ok(leaderboard);
        };
        let runs = self.redact_secrets(self.store.finished_runs(name).await?);
        if runs.is_empty() {
            // Tells a mistyped name from a benchmark that nobody has run.
            self.bank_listing(name).await?;
        }
        let mut versions = self.store.bank_versions().await?;
        versions.retain(|stored| stored.name == *name);
        let fields = fields(&versions, &runs);
        let chosen = match &query.board {
            None => fields.first(),
            Some(key) => {
                let found = fields.iter().find(|field| field.board().key == *key);
                Some(found.ok_or_else(|| {
                    LabError::NotFound(format!("The benchmark {name} has no board {key:?}."))
                })?)
            }
        };
        if let Some(field) = chosen {
            let version = &field.bank.version;
            let published =
                self.list_published_figures(field.bank.bank_id, &version.data_hash, version.scored);
            leaderboard.ranking = Some(field.ranking(query, published.await?));
        }
        leaderboard.boards = fields.iter().map(Field::board).collect();
        Ok(leaderboard)
    }
}

fn fields<'a>(versions: &'a [StoredVersion], runs: &'a [FinishedRun]) -> Vec<Field<'a>> {
    let mut fields = Vec::new();
    for bank in versions {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for finished in runs.iter().filter(|run| run.bank_id == bank.bank_id) {
            let is_dev = finished.run.spec.split == Split::Dev;
            let key = (is_dev, Reverse(finished.questions));
            groups.entry(key).or_default().push(finished);
        }
        fields.extend(groups.into_values().map(|runs| Field {
            bank,
            versions: versions.len(),
            runs,
        }));
    }
    fields.retain(|field| field.counted().next().is_some());
    fields
}

impl Field<'_> {
    fn counted(&self) -> impl Iterator<Item = &FinishedRun> {
        self.runs
            .iter()
            .copied()
            .filter(|finished| !finished.run.archived)
    }

    fn board(&self) -> Board {
        let (version, first) = (&self.bank.version, self.runs[0]);
        let (number, split, questions) = (version.number, first.run.spec.split, first.questions);
        let (split_size, _) = split_sizes(version.scored as usize, version.pool as usize, split);
        let is_sample = (questions as usize) < split_size;
        let whole = match split {
            Split::Test => "test set",
            Split::Dev => "development split",
        };
        let mut title = match is_sample {
            true => format!(
                "Samples of {} from the {whole}",
                counted(questions, "question")
            ),
            false => format!("Full {whole}, {}", counted(questions, "question")),
        };
        if self.versions > 1 {
            title += &format!(", version {number}");
        }
        Board {
            key: format!("v{number}-{split}-{questions}"),
            title,
            version: number,
            split,
            questions,
            is_sample,
            runs: self.counted().count() as u32,
        }
    }

    fn ranking(&self, query: &LeaderboardQuery, mut published: Vec<Published>) -> Ranking {
        let board = self.board();
        let chance = self.counted().map(|run| run.chance).sum::<f64>() / f64::from(board.runs);
        if board.split != Split::Test || board.is_sample {
            published.clear();
        }
        let mut strategies: Vec<String> = Vec::new();
        for strategy in self
            .counted()
            .flat_map(|finished| &finished.run.spec.strategies)
        {
            if !strategies.contains(&strategy.name) {
                strategies.push(strategy.name.clone());
            }
        }
        let caveats = [
            (
                board.is_sample,
                "These scores are from random samples, so they are not benchmark scores. Each seed selects different questions.",
            ),
            (
                board.split == Split::Dev,
                "The development split is for tuning prompts. Its scores are not test scores.",
            ),
            (
                (board.version as usize) < self.versions,
                "A newer version of this benchmark has been imported since these runs.",
            ),
        ];
        let ranked = standings::rank(&self.runs, &published, query.strategy.as_deref());
        Ranking {
            board,
            caveats: caveats
                .into_iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, caveat)| caveat.to_owned())
                .collect(),
            chance,
            strategies,
            standings: Page::of(ranked, query.page.unwrap_or(1), STANDINGS_PER_PAGE),
        }
    }
}
