//! What the tables say.

use medladder_core::format::{
    ABSENT, accuracy, count, counted, describe_baseline, describe_refusals, describe_total_lift,
    interval, p_value, percent, points, points_interval, rate, shortfall,
};
use medladder_core::run::Status;
use medladder_core::score::Score;
use medladder_core::spec::Split;
use medladder_core::view::{BenchmarkReport, RunReport, Spread};

use crate::Table;

/// Which questions the scores are of.
pub(crate) fn scope(report: &RunReport, benchmark: &BenchmarkReport) -> String {
    let kind = if report.spec.split == Split::Dev {
        "development question"
    } else {
        "question"
    };
    let sample = if benchmark.questions < benchmark.split_size {
        format!("a sample of {} of ", count(benchmark.questions))
    } else {
        String::new()
    };
    let unfinished = if report.summary.status == Status::Finished {
        ""
    } else {
        ", UNFINISHED"
    };
    format!(
        "{sample}{}, seed {}{unfinished}",
        counted(benchmark.split_size, kind),
        report.spec.seed
    )
}

/// One per benchmark, then the spread over seeds if there is one.
pub fn score_tables(report: &RunReport) -> Vec<Table> {
    let tables = report.benchmarks.iter().map(|benchmark| {
        let mut table = benchmark_table(report, benchmark);
        table.notes.extend(caveats(report, benchmark));
        table
    });
    tables
        .chain(report.spread.as_ref().map(spread_table))
        .collect()
}

pub(crate) fn benchmark_table(report: &RunReport, benchmark: &BenchmarkReport) -> Table {
    let mut header = vec![
        "Strategy",
        "Correct",
        "Accuracy",
        "95% interval",
        "Unanswered",
        "Gain",
        "95% interval",
        "Test",
    ];
    let mut rows: Vec<_> = benchmark.scores.iter().map(row).collect();
    if !benchmark.subject_scores.is_empty() {
        header.extend(["Subject mean", "MultiMedQA"]);
    }
    for (row, subjects) in rows.iter_mut().zip(&benchmark.subject_scores) {
        row.extend([subjects.subject_mean, subjects.multimedqa].map(accuracy));
    }
    let mut notes = vec![format!(
        "Random guessing scores {}. Unanswered questions count as wrong.",
        percent(benchmark.chance)
    )];
    if rows.len() > 1 {
        notes.push(describe_gains(benchmark));
    }
    notes.extend(benchmark.total_lift.as_ref().map(describe_total_lift));
    if let Some(reviewed) = &benchmark.reviewed {
        header.extend(["Reviewed", "Reviewed accuracy"]);
        for (row, score) in rows.iter_mut().zip(&reviewed.scores) {
            row.extend([out_of(score.correct, score.total), accuracy(score.accuracy)]);
        }
        notes.push(format!(
            "The reviewed figures follow rulings on the keys: {}. All others are official.",
            reviewed.summary()
        ));
        notes.extend(
            reviewed
                .credits
                .iter()
                .map(|credit| format!("Flags: {credit}")),
        );
    }
    Table {
        caption: format!(
            "{} on {}: {}.",
            report.summary.model,
            benchmark.name,
            scope(report, benchmark)
        ),
        header,
        rows,
        notes,
    }
}

pub(crate) fn describe_gains(benchmark: &BenchmarkReport) -> String {
    format!(
        "Gains are in percentage points over {}, with Holm-adjusted exact McNemar tests.",
        describe_baseline(benchmark.baseline.as_deref())
    )
}

/// What limited the scores besides the model's knowledge.
pub(crate) fn caveats(report: &RunReport, benchmark: &BenchmarkReport) -> Vec<String> {
    let short = benchmark.scores.iter().filter_map(shortfall);
    let named_scores = benchmark
        .scores
        .iter()
        .map(|score| (&score.strategy, score));
    short
        .chain(describe_refusals(named_scores))
        .chain(report.sampling_caveat())
        .collect()
}

fn out_of(correct: u32, total: u32) -> String {
    format!("{}/{}", count(correct), count(total))
}

fn row(score: &Score) -> Vec<String> {
    let gain = score.gain.as_ref();
    let cells = [
        Some(score.strategy.clone()),
        Some(out_of(score.correct, score.total)),
        score.accuracy.map(percent),
        score.interval.map(interval),
        Some(rate(score.unanswered, score.total)),
        gain.map(|gain| points(gain.difference)),
        gain.map(|gain| points_interval(gain.interval)),
        gain.map(|gain| p_value(gain.adjusted_p)),
    ];
    cells
        .map(|cell| cell.unwrap_or_else(|| ABSENT.to_owned()))
        .to_vec()
}

pub fn spread_table(spread: &Spread) -> Table {
    let runs: Vec<_> = spread
        .runs
        .iter()
        .map(|run| format!("{} (run {})", run.seed, run.id))
        .collect();
    let rows = spread.scores.iter().map(|score| {
        let deviation = format!("{:.1}", 100.0 * score.deviation);
        vec![
            format!("{} {}", score.benchmark, score.strategy),
            percent(score.mean),
            deviation,
            percent(score.lowest),
            percent(score.highest),
        ]
    });
    Table {
        caption: format!("Accuracy over the seeds {}.", runs.join(", ")),
        header: vec!["Score", "Mean", "SD", "Lowest", "Highest"],
        rows: rows.collect(),
        notes: Vec::new(),
    }
}
