//! Two runs or rungs on the questions that they share.

mod difference;
mod pickers;
mod questions;
mod tables;

use std::time::Duration;

pub use difference::change;
use leptos::prelude::*;
use leptos_meta::Title;
use medladder_core::access::Subject;
use medladder_core::compare::{Comparison, ComparisonDetail};
use medladder_core::run::{RunId, Status};

use crate::address::{Address, Query};
use crate::analysis::Analyses;
use crate::calls::ask;
use crate::calls::compare::{Choices, CompareData, load_comparison};
use crate::live::{IDLE, Loading, PageData, item, live, part};
use crate::team::ShareButton;

/// A side's role, and its keys in the URL.
#[derive(Clone, Copy)]
struct Keys {
    role: &'static str,
    run: &'static str,
    strategy: &'static str,
}

const SIDES: [Keys; 2] = [
    Keys {
        role: "baseline",
        run: "a",
        strategy: "a_strategy",
    },
    Keys {
        role: "candidate",
        run: "b",
        strategy: "b_strategy",
    },
];

impl PageData for CompareData {
    type Key = Choices;

    fn load(choices: Choices) -> Loading<Self> {
        Box::pin(ask(load_comparison(choices)))
    }

    fn stale_after(&self) -> Option<Duration> {
        let mut runs = self.sides.iter().flatten();
        runs.any(|run| run.status != Status::Finished)
            .then_some(IDLE)
    }
}

#[component]
pub fn ComparePage() -> impl IntoView {
    let key = part(Address::current().query, |query| Choices {
        runs: SIDES.map(|side| query.value(side.run)),
        strategies: SIDES.map(|side| query.value(side.strategy)),
        benchmark: query.value("benchmark"),
        cell: query.value("cell").unwrap_or_default(),
        search: query.text("q").to_owned(),
        page: query.page(),
    });
    view! {
        <Title text="Compare" />
        {live(key, page)}
    }
}

fn page(data: Memo<CompareData>) -> AnyView {
    let address = Address::current();
    let is_compared = part(data, |data| data.detail.is_some());
    // Built when a comparison arrives, and kept while others follow it.
    let with_detail = move |build: fn(Memo<ComparisonDetail>) -> AnyView| {
        move || {
            is_compared.get().then(|| {
                let first = data.read_untracked().detail.clone()?;
                Some(untrack(|| {
                    build(item(data, first, |data| data.detail.clone()))
                }))
            })
        }
    };
    let swapped = move || {
        address.link(|query| {
            let query = with_shown_strategies(query, &data.read());
            let [a, b] = SIDES;
            let swap = |query: Query, (one, other): (&str, &str)| {
                let values = [one, other].map(|key| query.text(key).to_owned());
                query.with(one, &values[1]).with(other, &values[0])
            };
            [(a.run, b.run), (a.strategy, b.strategy)]
                .into_iter()
                .fold(query, swap)
                .without(&["page"])
        })
    };
    let refusal = move || {
        data.read()
            .refusal
            .clone()
            .map(|why| view! { <p class="notice">{why}</p> })
    };
    view! {
        <div class="page-head">
            <div>
                <h1>"Compare"</h1>
                <p class="byline" hidden=move || is_compared.get()>
                    "Test whether two models, or two strategies of one run, differ in accuracy on the same questions."
                </p>
            </div>
            <div class="actions">
                <a class="button" href=swapped data-noscroll="" hidden=move || !is_compared.get()>
                    "Swap sides"
                </a>
                {with_detail(share)}
            </div>
        </div>
        {pickers::sides(data)}
        {pickers::benchmarks(data)}
        {pickers::offers(data)}
        <div role="status">{refusal}</div>
        {with_detail(results)}
    }
    .into_any()
}

/// Names the strategies that the server chose, so that changing one side leaves the other as it is.
fn with_shown_strategies(query: Query, data: &CompareData) -> Query {
    let Some(ComparisonDetail { comparison, .. }) = &data.detail else {
        return query;
    };
    let sides = SIDES.into_iter().zip([&comparison.a, &comparison.b]);
    sides.fold(query, |query, (keys, side)| {
        match query.text(keys.strategy) {
            "" => query.with(keys.strategy, &side.score.strategy),
            _ => query,
        }
    })
}

fn share(detail: Memo<ComparisonDetail>) -> AnyView {
    let subject = part(detail, |ComparisonDetail { comparison, .. }| {
        Subject::Comparison {
            runs: [comparison.a.run, comparison.b.run],
            benchmark: comparison.benchmark.clone(),
        }
    });
    view! { <ShareButton subject /> }.into_any()
}

/// What tells the baseline and the candidate apart.
fn list_labels(comparison: &Comparison) -> [String; 2] {
    [comparison.a.label.clone(), comparison.b.label.clone()]
}

fn sides(comparison: &Comparison) -> Vec<(RunId, Option<String>)> {
    let sides = [&comparison.a, &comparison.b];
    Vec::from(sides.map(|side| (side.run, Some(side.score.strategy.clone()))))
}

fn results(detail: Memo<ComparisonDetail>) -> AnyView {
    let comparison = part(detail, |detail| detail.comparison.clone());
    let benchmark = part(comparison, |comparison| comparison.benchmark.clone());
    view! {
        {difference::difference(detail, comparison)}
        {tables::like_with_like(detail)}
        {tables::settings(comparison)}
        <Analyses benchmark sides=part(comparison, sides) />
        {questions::questions(detail)}
    }
    .into_any()
}
