//! The list of runs, and one run's report.

use std::collections::BTreeMap;

use futures::TryFutureExt;
use futures::future::{join_all, try_join_all};
use medladder_core::bank::Family;
use medladder_core::filter::matches_search;
use medladder_core::labels::{RunFilter, tag_key};
use medladder_core::run::{Progress, RunId, Status};
use medladder_core::sample::split_sizes;
use medladder_core::score::{Baseline, compute_total_lift, list_topics, scores, subject_scores};
use medladder_core::spec::Split;
use medladder_core::view::{
    BenchmarkReport, Headline, Page, RunReport, RunSummary, SeededRun, Spread, SpreadScore,
};
use medladder_store::{RunBenchmark, StoredRun, Totals};

use crate::{Lab, LabError, Result};

const RUNS_PER_PAGE: u32 = 20;

impl Lab {
    /// Newest first.
    pub async fn runs(&self, filter: &RunFilter, page: u32) -> Result<Page<RunSummary>> {
        let tag = filter.tag.as_deref().map(tag_key);
        let mut ids = self.store.run_ids(tag.as_deref(), filter.shelf).await?;
        if !filter.search.trim().is_empty() {
            for word in filter.search.split_whitespace() {
                // As plain text, "#1" would also match run 17.
                if let Some(Ok(number)) = word.strip_prefix('#').map(str::parse::<RunId>) {
                    ids.retain(|id| *id == number);
                }
            }
            let texts = self.store.searchable_runs(&ids).await?.into_iter();
            ids = texts
                .filter(|(_, text)| matches_search(&filter.search, text))
                .map(|(id, _)| id)
                .collect();
        }
        let ids = Page::of(ids, page, RUNS_PER_PAGE);
        let mut summaries = Vec::new();
        for summary in join_all(Vec::from_iter(ids.items.iter().map(|&id| self.summary(id)))).await
        {
            match summary {
                // Deleted this moment.
                Err(LabError::NotFound(_)) => {}
                summary => summaries.push(summary?),
            }
        }
        Ok(ids.with_items(summaries))
    }

    pub async fn summary(&self, id: RunId) -> Result<RunSummary> {
        let run = self.run(id).await?;
        let bound = self.store.run_benchmarks(id).await?;
        self.summary_of(&run, &bound).await
    }

    async fn summary_of(&self, run: &StoredRun, bound: &[RunBenchmark]) -> Result<RunSummary> {
        let mut summary = summary(run, bound, &self.store.totals(run.id).await?);
        if self.viewer().visit().is_none() {
            summary.tags = self.store.run_tags(run.id).await?;
            summary.archived = run.archived;
        }
        Ok(summary)
    }

    pub async fn progress(&self, id: RunId) -> Result<Option<Progress>> {
        Ok(self.run(id).await?.progress)
    }

    pub async fn report(&self, id: RunId) -> Result<RunReport> {
        self.get_report_with_baseline(id, None).await
    }

    /// `baseline` is a strategy's name, or `previous`. Without one, it is the run's default.
    pub async fn get_report_with_baseline(
        &self,
        id: RunId,
        baseline: Option<&str>,
    ) -> Result<RunReport> {
        self.build_report(id, baseline, true).await
    }

    /// Reads no results: the benchmarks have no scores or topics, and there is no spread.
    pub async fn get_report_without_scores(
        &self,
        id: RunId,
        baseline: Option<&str>,
    ) -> Result<RunReport> {
        self.build_report(id, baseline, false).await
    }

    async fn build_report(
        &self,
        id: RunId,
        baseline: Option<&str>,
        with_scores: bool,
    ) -> Result<RunReport> {
        // The status is read first, so that a report that says "finished" has every result.
        let run = self.run(id).await?;
        let bound = self.store.run_benchmarks(id).await?;
        let summary = self.summary_of(&run, &bound).await?;
        let baseline = crate::resolve_baseline(&run, baseline)?;
        let each_benchmark = async {
            let mut benchmarks = Vec::new();
            for benchmark in &bound {
                benchmarks.push(match with_scores {
                    true => self.score_benchmark(&run, benchmark, baseline).await?,
                    false => describe_benchmark(&run, benchmark, baseline),
                });
            }
            Ok(benchmarks)
        };
        let (benchmarks, teaching, usage) = futures::try_join!(
            each_benchmark,
            self.store.teaching_report(id).err_into::<LabError>(),
            self.store.usage(id).err_into(),
        )?;
        let series = if with_scores && self.viewer().visit().is_none() {
            self.store.series(id).await?
        } else {
            Vec::new()
        };
        let unsent_settings = self.unsent_by(&run).await?;
        let failed_question_count = match run.status.can_resume() {
            true => self.store.count_failed_questions(id).await?,
            false => 0,
        };
        let is_reparsed = self
            .unscreened_provenance(&run)
            .await?
            .reparsed_from
            .is_some();
        let is_source_run_deleted = match run.provenance.reparsed_from {
            Some(source) => self.store.run(source).await?.is_none(),
            None => false,
        };
        Ok(self.screened(RunReport {
            summary,
            spec: run.spec,
            provenance: run.provenance,
            is_reparsed,
            is_source_run_deleted,
            benchmarks,
            teaching,
            usage,
            unsent_settings,
            failed_question_count,
            spread: self.spread(&series).await?,
        }))
    }

    /// Of the finished ones among these runs, which must differ in their seed alone.
    pub async fn spread(&self, ids: &[RunId]) -> Result<Option<Spread>> {
        let mut runs = try_join_all(Vec::from_iter(ids.iter().map(|&id| self.run(id)))).await?;
        runs.retain(|run| run.status == Status::Finished);
        let [StoredRun { spec, .. }, _, ..] = &runs[..] else {
            return Ok(None);
        };
        let mut accuracies: BTreeMap<(u32, u32), Vec<f64>> = BTreeMap::new();
        for run in &runs {
            for totals in self.store.totals(run.id).await? {
                accuracies
                    .entry((totals.benchmark, totals.strategy))
                    .or_default()
                    .push(f64::from(totals.correct) / f64::from(totals.finished));
            }
        }
        let scores = accuracies
            .into_iter()
            .map(|((benchmark, strategy), accuracies)| {
                SpreadScore::new(
                    spec.benchmarks[benchmark as usize].clone(),
                    spec.strategies[strategy as usize].name.clone(),
                    accuracies,
                )
            });
        Ok(Some(Spread {
            runs: runs
                .iter()
                .map(|run| SeededRun {
                    id: run.id,
                    seed: run.spec.seed,
                })
                .collect(),
            scores: scores.collect(),
        }))
    }

    async fn score_benchmark(
        &self,
        run: &StoredRun,
        benchmark: &RunBenchmark,
        baseline: Baseline,
    ) -> Result<BenchmarkReport> {
        let (bank, strategies) = (&benchmark.bank, run.spec.strategy_names());
        let (questions, reviewed) = futures::try_join!(
            self.store
                .marked_questions(run.id, benchmark.position, strategies.len())
                .err_into(),
            self.reviewed_scores(run, benchmark.position),
        )?;
        Ok(BenchmarkReport {
            scores: scores(&strategies, &questions, baseline),
            total_lift: compute_total_lift(&run.spec.strategies, &questions),
            reviewed,
            subject_scores: if bank.family == Family::Mmlu {
                subject_scores(&strategies, &questions)
            } else {
                Vec::new()
            },
            topics: list_topics(&questions),
            published: match run.spec.split {
                Split::Test => {
                    self.list_published_figures(bank.id, &bank.data_hash, bank.scored)
                        .await?
                }
                Split::Dev => Vec::new(),
            },
            ..describe_benchmark(run, benchmark, baseline)
        })
    }
}

/// The part of a benchmark's report that needs no results.
fn describe_benchmark(
    run: &StoredRun,
    benchmark: &RunBenchmark,
    baseline: Baseline,
) -> BenchmarkReport {
    let (bank, chance) = (&benchmark.bank, benchmark.chance);
    let (split_size, pool_size) =
        split_sizes(bank.scored as usize, bank.pool as usize, run.spec.split);
    BenchmarkReport {
        name: bank.name.clone(),
        family: bank.family,
        data_hash: bank.data_hash.clone(),
        credit: bank.credit.clone(),
        questions: benchmark.questions,
        split_size: split_size as u32,
        pool_size: pool_size as u32,
        chance,
        scores: Vec::new(),
        baseline: baseline.find_name(&run.spec.strategies).map(str::to_owned),
        total_lift: None,
        reviewed: None,
        subject_scores: Vec::new(),
        published: Vec::new(),
        topics: Vec::new(),
        long_stems: benchmark.long_stems,
    }
}

/// Without the labels that only the team sees.
fn summary(run: &StoredRun, bound: &[RunBenchmark], totals: &[Totals]) -> RunSummary {
    let (spec, strategies) = (&run.spec, run.spec.strategy_names());
    let headlines = totals
        .iter()
        .filter(|totals| totals.strategy as usize + 1 == strategies.len())
        .filter_map(|totals| {
            Some(Headline {
                chance: bound
                    .iter()
                    .find(|benchmark| benchmark.position == totals.benchmark)?
                    .chance,
                benchmark: spec.benchmarks[totals.benchmark as usize].clone(),
                strategy: strategies[totals.strategy as usize].clone(),
                correct: totals.correct,
                unanswered: totals.unanswered,
                total: totals.finished,
            })
        });
    let questions: u32 = if bound.len() == spec.benchmarks.len() {
        bound.iter().map(|benchmark| benchmark.questions).sum()
    } else {
        0
    };
    RunSummary {
        id: run.id,
        name: spec.name.clone(),
        tags: Vec::new(),
        archived: false,
        model: spec.model.id.clone(),
        benchmarks: spec.benchmarks.clone(),
        limit: spec.limit,
        split: spec.split,
        status: run.status,
        note: run.note.clone(),
        progress: run.progress,
        results_done: totals.iter().map(|totals| totals.finished).sum(),
        results_total: questions * strategies.len() as u32,
        created_at: run.created_at,
        finished_at: run.finished_at,
        headlines: headlines.collect(),
        strategies,
    }
}
