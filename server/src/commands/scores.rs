//! A run's scores, for a terminal or a script.

use medladder_core::format::{count, counted, money};
use medladder_core::run::{RunId, Status};
use medladder_core::score::Score;
use medladder_core::spec::Split;
use medladder_core::view::{BenchmarkReport, RunReport, TeachingReport, Usage};
use medladder_report::{Table, score_tables};
use serde::Serialize;

#[derive(Serialize)]
pub struct Scores<'a> {
    id: RunId,
    status: Status,
    note: Option<&'a str>,
    scores: Vec<BenchmarkScore<'a>>,
    teaching: Option<TeachingReport>,
    seed: u32,
    split: Split,
    usage: Usage,
    unsent_settings: &'a [String],
    provenance: &'a medladder_core::run::Provenance,
}

#[derive(Serialize)]
struct BenchmarkScore<'a> {
    benchmark: &'a str,
    /// In the run. Fewer than `split_size` make it a sample.
    questions: u32,
    split_size: u32,
    chance: f64,
    #[serde(flatten)]
    score: &'a Score,
    #[serde(skip_serializing_if = "Option::is_none")]
    subject_mean: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    multimedqa: Option<f64>,
}

impl<'a> Scores<'a> {
    pub fn of(report: &'a RunReport) -> Self {
        let of_benchmark = |benchmark: &'a BenchmarkReport| {
            benchmark
                .scores
                .iter()
                .enumerate()
                .map(|(strategy, score)| BenchmarkScore {
                    benchmark: &benchmark.name,
                    questions: benchmark.questions,
                    split_size: benchmark.split_size,
                    chance: benchmark.chance,
                    score,
                    subject_mean: benchmark
                        .subject_scores
                        .get(strategy)
                        .and_then(|subjects| subjects.subject_mean),
                    multimedqa: benchmark
                        .subject_scores
                        .get(strategy)
                        .and_then(|subjects| subjects.multimedqa),
                })
        };
        Self {
            id: report.summary.id,
            status: report.summary.status,
            split: report.spec.split,
            note: report.summary.note.as_deref(),
            scores: report.benchmarks.iter().flat_map(of_benchmark).collect(),
            teaching: report.teaching,
            seed: report.spec.seed,
            usage: report.usage,
            unsent_settings: &report.unsent_settings,
            provenance: &report.provenance,
        }
    }
}

/// Without the spread, which belongs to no single run.
pub fn text(report: &RunReport) -> String {
    let tables = score_tables(&RunReport {
        spread: None,
        ..report.clone()
    });
    let mut lines: Vec<String> = tables.iter().map(Table::text).collect();
    if let Some(TeachingReport {
        examples,
        right_first_try,
        accepted,
        ..
    }) = report.teaching
    {
        lines.push(format!(
            "Of {}, the teacher was right on {} at the first try and explained {}.",
            counted(examples, "example"),
            count(right_first_try),
            count(accepted)
        ));
    }
    let Usage {
        generations,
        reused,
        prompt_tokens,
        completion_tokens,
        cost,
    } = report.usage;
    let cost = cost
        .map(|cost| format!(", costing {}", money(cost, report.spec.get_currency())))
        .unwrap_or_default();
    lines.push(format!(
        "Run {} made {} and reused {}: {} prompt and {} generated tokens{cost}.",
        report.summary.id,
        counted(generations, "generation"),
        count(reused),
        count(prompt_tokens),
        count(completion_tokens)
    ));
    lines.join("\n") + "\n"
}
