//! What may hold a score down besides the model's knowledge: replies that were not read, and missing examples.

use leptos::prelude::*;
use medladder_core::score::Score;
use medladder_core::view::{BenchmarkReport, RunReport};
use medladder_core::vote::ReplyCounts;

use crate::live::part;
use crate::widgets::{Fold, Wide, facts};
use medladder_core::format::{ABSENT, count, counted, rate};

fn sum(benchmark: &BenchmarkReport, pick: fn(&Score) -> u32) -> u32 {
    benchmark.scores.iter().map(pick).sum()
}

fn of(part: u32, whole: u32) -> String {
    match (part, whole) {
        (_, 0) => ABSENT.to_owned(),
        (0, _) => "0".to_owned(),
        _ => format!("{} ({})", count(part), rate(part, whole)),
    }
}

/// One row per strategy.
fn table(
    benchmark: Memo<BenchmarkReport>,
    caption: &'static str,
    heads: &'static [&'static str],
    cells: fn(&Score) -> Vec<String>,
) -> AnyView {
    let row = move |score: &Score| {
        let cells = cells(score)
            .into_iter()
            .map(|cell| view! { <td>{cell}</td> })
            .collect_view();
        view! {
            <tr>
                <th scope="row">{score.strategy.clone()}</th>
                {cells}
            </tr>
        }
    };
    view! {
        <Wide label=caption>
            <table class="numbers compact">
                <caption>{caption}</caption>
                <thead>
                    <tr>
                        <th scope="col">"Strategy"</th>
                        {heads
                            .iter()
                            .map(|head| view! { <th scope="col">{*head}</th> })
                            .collect_view()}
                    </tr>
                </thead>
                <tbody>{move || benchmark.read().scores.iter().map(row).collect_view()}</tbody>
            </table>
        </Wide>
    }
    .into_any()
}

#[component]
pub fn Replies(benchmark: Memo<BenchmarkReport>) -> impl IntoView {
    const HEADS: &[&str] = &["Replies", "Unreadable", "Cut off", "Refused"];
    fn replies(
        ReplyCounts {
            total,
            unreadable,
            cut_off,
            blocked,
        }: ReplyCounts,
    ) -> Vec<String> {
        vec![
            count(total),
            of(unreadable, total),
            of(cut_off, total),
            of(blocked, total),
        ]
    }
    let results = |score: &Score| {
        let kinds = [
            score.unreadable,
            score.cut_off,
            score.blocked,
            score.too_long,
            score.ties,
        ];
        [count(score.total)]
            .into_iter()
            .chain(kinds.map(|kind| of(kind, score.total)))
            .collect()
    };
    let gist = part(benchmark, |benchmark| {
        let of_all = |part, whole, noun| {
            format!(
                "{} of {}",
                count(sum(benchmark, part)),
                counted(sum(benchmark, whole), noun)
            )
        };
        let first = of_all(
            |score| score.first_tries.unread(),
            |score| score.first_tries.total,
            "first attempt",
        );
        format!(
            "{first}; after retries, {}",
            of_all(|score| score.unanswered, |score| score.total, "result")
        )
    });
    view! {
        <Fold id="replies" title="Replies without an answer" gist>
            {table(
                benchmark,
                "Results, after retries and voting",
                &[
                    "Results",
                    "Unreadable",
                    "Cut off",
                    "Refused",
                    "Prompt too long",
                    "Tied votes",
                ],
                results,
            )}
            {table(benchmark, "First attempts", HEADS, |score| replies(score.first_tries))}
            {table(benchmark, "All attempts", HEADS, |score| replies(score.replies))}
            <p class="note">
                "An unreadable reply chose no option, a cut-off reply reached the token limit first, and a refused prompt was blocked by \
                 the provider. If many replies are cut off, the score understates the model: clone the run with a higher token limit."
            </p>
        </Fold>
    }
}

#[component]
pub fn Examples(report: Memo<RunReport>, benchmark: Memo<BenchmarkReport>) -> impl IntoView {
    let has_examples = report.read_untracked().spec.needs_examples();
    let teaching = part(report, |report| report.teaching);
    let gist = part(benchmark, move |benchmark| {
        let teacher = teaching.get().map(|teaching| {
            format!(
                "Teacher correct at the first attempt: {}. ",
                rate(teaching.right_first_try, teaching.examples)
            )
        });
        format!(
            "{}Examples: {} replaced, {} missing, {} dropped",
            teacher.unwrap_or_default(),
            count(sum(benchmark, |score| score.shortfall.replaced)),
            count(sum(benchmark, |score| score.shortfall.missing)),
            count(sum(benchmark, |score| score.shortfall.dropped)),
        )
    });
    let supply = move || {
        let benchmark = benchmark.read();
        let mut known = vec![("Example pool", counted(benchmark.pool_size, "question"))];
        if let Some(teaching) = teaching.get() {
            known.extend([
                (
                    "Teacher attempts in the whole run",
                    format!(
                        "{} for {}",
                        counted(teaching.tries, "attempt"),
                        counted(teaching.examples, "example")
                    ),
                ),
                (
                    "Correct at the first attempt",
                    of(teaching.right_first_try, teaching.examples),
                ),
                (
                    "Explanations accepted",
                    of(teaching.accepted, teaching.examples),
                ),
            ]);
        }
        if let Some((long, embedder)) = benchmark
            .long_stems
            .zip(report.read().provenance.embedder.as_ref())
        {
            let stems = format!(
                "{} scored and {} in the pool. Only their first {} tokens were used to find similar examples",
                count(long.scored),
                count(long.pool),
                embedder.max_tokens
            );
            known.push(("Stems too long for the embedder", stems));
        }
        facts("facts", known)
    };
    let shortfall = |score: &Score| {
        [
            score.shortfall.replaced,
            score.shortfall.missing,
            score.shortfall.dropped,
        ]
        .map(count)
        .into()
    };
    has_examples.then(|| {
        view! {
            <Fold id="examples" title="Examples and teacher" gist>
                {supply}
                {table(
                    benchmark,
                    "Examples, summed over the questions",
                    &["Replaced", "Missing", "Dropped"],
                    shortfall,
                )}
                <p class="note">
                    "An example is replaced if it has no accepted explanation, missing if no replacement was found, \
                     and dropped if the prompt and the reply would not fit in the model's context."
                </p>
            </Fold>
        }
    })
}
