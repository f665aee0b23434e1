//! Every benchmark under every strategy.

use leptos::prelude::*;
use medladder_core::score::{Score, SubjectScores};
use medladder_core::view::{BenchmarkReport, RunReport};

use crate::live::part;
use crate::widgets::Wide;
use medladder_core::format::{
    accuracy, chance_warning, count, counted, describe_unanswered, interval, percent,
};

#[component]
pub fn Matrix(report: Memo<RunReport>) -> impl IntoView {
    let strategies = report.read_untracked().summary.strategies.clone();
    let benchmarks = part(report, |report| report.benchmarks.clone());
    // For one benchmark without subjects, the table would only repeat the ladder.
    let is_redundant =
        move || matches!(&benchmarks.read()[..], [only] if only.subject_scores.is_empty());
    view! {
        <section class="card" aria-labelledby="matrix-title" hidden=is_redundant>
            <div class="card-head">
                <h2 id="matrix-title">"Benchmarks by strategy"</h2>
            </div>
            <Wide label="Scores">
                <table class="numbers matrix">
                    <thead>
                        <tr>
                            <th scope="col">"Benchmark"</th>
                            {strategies
                                .into_iter()
                                .map(|name| view! { <th scope="col">{name}</th> })
                                .collect_view()}
                        </tr>
                    </thead>
                    <tbody>{move || benchmarks.read().iter().map(rows).collect_view()}</tbody>
                </table>
            </Wide>
        </section>
    }
}

fn rows(benchmark: &BenchmarkReport) -> impl IntoView + use<> {
    let size = match benchmark.questions < benchmark.split_size {
        true => format!("sample of {}", count(benchmark.questions)),
        false => counted(benchmark.questions, "question"),
    };
    let subjects = &benchmark.subject_scores;
    let mean = |title: String, pick: fn(&SubjectScores) -> Option<f64>| {
        let cells = subjects
            .iter()
            .map(|scores| view! { <td>{accuracy(pick(scores))}</td> })
            .collect_view();
        (!subjects.is_empty()).then(|| {
            view! {
                <tr class="minor">
                    <th scope="row">{title}</th>
                    {cells}
                </tr>
            }
        })
    };
    let subject_count = subjects
        .iter()
        .map(|scores| scores.subjects)
        .max()
        .unwrap_or_default();
    view! {
        <tr>
            <th scope="row">
                {benchmark.name.clone()} <p class="note">{size}</p>
                <p class="note">{format!("chance {}", percent(benchmark.chance))}</p>
            </th>
            {benchmark.scores.iter().map(|score| cell(score, benchmark)).collect_view()}
        </tr>
        {mean(
            format!("Mean over {}", counted(subject_count, "subject")),
            |scores| scores.subject_mean,
        )}
        {mean("Mean over the six MultiMedQA subjects".to_owned(), |scores| scores.multimedqa)}
    }
}

fn cell(score: &Score, benchmark: &BenchmarkReport) -> impl IntoView + use<> {
    let notes = score.interval.map(|range| {
        let notes = [
            Some(interval(range)),
            Some(describe_unanswered(score)),
            (score.total < benchmark.questions).then(|| format!("{} so far", count(score.total))),
            chance_warning(range, benchmark.chance).map(str::to_owned),
        ];
        notes
            .into_iter()
            .flatten()
            .map(|note| view! { <p class="note">{note}</p> })
            .collect_view()
    });
    view! {
        <td>
            <strong>{accuracy(score.accuracy)}</strong>
            {notes}
        </td>
    }
}
