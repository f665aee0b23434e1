//! The list of a benchmark's questions, and its filters.

use leptos::prelude::*;
use medladder_core::analysis::AnalysedSet;
use medladder_core::filter::{QuestionFilter, Show};
use medladder_core::review::ReviewedSet;
use medladder_core::run::RunId;
use medladder_core::view::{BenchmarkReport, Page, QuestionRow};
use medladder_core::vote::Decision;
use strum::VariantArray;

use crate::address::{Address, FILTER_KEYS, question_path, queue_path};
use crate::calls::run::RunData;
use crate::live::{item, part};
use crate::viewer::may;
use crate::widgets::{Mark, Pager, SearchBox, Wide, option_text, query_select};
use medladder_core::access::Role;
use medladder_core::format::{count, describe_baseline};

/// A filter's label, and what it means.
fn words(show: Show) -> (&'static str, &'static str) {
    match show {
        Show::All => ("All", "Every question"),
        Show::Right => ("Right", "Right"),
        Show::Wrong => ("Wrong", "Wrong or unanswered"),
        Show::Fixed => ("Fixed", "Right where the baseline was wrong"),
        Show::Broken => ("Broken", "Wrong where the baseline was right"),
        Show::Split => ("Split vote", "Votes disagree"),
        Show::Unreadable => ("Unanswered", "Unreadable, cut off, refused or too long"),
        Show::Refused => ("Refused", "Refused by the provider"),
    }
}

fn describe_set(among: &str) -> String {
    let reviewed = among.parse().map(|set: ReviewedSet| set.describe()).ok();
    let analysed = among.parse().map(|set: AnalysedSet| set.describe()).ok();
    reviewed.or(analysed).unwrap_or_default()
}

/// Empty for a filter that admits everything.
pub fn describe_filter(filter: &QuestionFilter) -> String {
    let strategy = filter.strategy.as_deref().unwrap_or("any strategy");
    let parts = [
        (filter.show != Show::All).then(|| format!("{}, under {strategy}", words(filter.show).1)),
        filter.among.as_deref().map(describe_set),
        filter.topic.as_ref().map(|topic| format!("Topic {topic}")),
        (!filter.search.trim().is_empty()).then(|| format!("With “{}”", filter.search.trim())),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}

#[component]
pub fn Questions(data: Memo<RunData>, benchmark: Memo<BenchmarkReport>) -> impl IntoView {
    let address = Address::current();
    let summary = data.read_untracked().report.summary.clone();
    let describe_selection = move || {
        let filter = address.query.read().filter();
        match filter.show {
            Show::Fixed | Show::Broken => format!(
                "{} · Baseline: {}",
                describe_filter(&filter),
                describe_baseline(benchmark.read().baseline.as_deref())
            ),
            _ => describe_filter(&filter),
        }
    };
    let BenchmarkReport {
        name, questions, ..
    } = benchmark.get_untracked();
    let topics = data.read_untracked().topics.clone();
    let benchmark = StoredValue::new(name);
    let list = item(data, Page::of(Vec::new(), 1, 1), |data| {
        data.questions.clone()
    });
    let strategies = StoredValue::new(summary.strategies);
    let row = move |first: QuestionRow| {
        let row = first.row;
        let decisions = item(list, first.decisions.clone(), move |list| {
            Some(
                list.items
                    .iter()
                    .find(|found| found.row == row)?
                    .decisions
                    .clone(),
            )
        });
        view! { <Row run=summary.id benchmark question=first decisions strategies /> }
    };
    let is_empty = move || list.read().total == 0;
    view! {
        <section class="card" id="questions" aria-labelledby="questions-title">
            <div class="card-head">
                <h2 id="questions-title">"Questions"</h2>
                <span class="note" role="status">
                    {move || format!("{} of {}", count(list.read().total), count(questions))}
                </span>
                <span class="note">{describe_selection}</span>
                <a
                    class="note"
                    data-noscroll=""
                    hidden=move || address.query.read().text("among").is_empty()
                    href=move || address.link(|query| query.without(&["among", "page"]))
                >
                    "Remove this selection"
                </a>
                {may(Role::Reviewer)
                    .then(|| {
                        view! {
                            <a
                                class="button at-end"
                                href=move || {
                                    format!(
                                        "{}{}",
                                        queue_path(summary.id),
                                        address
                                            .query
                                            .get()
                                            .with("benchmark", benchmark.get_value())
                                            .without(&["page", "open", "analysis"]),
                                    )
                                }
                            >
                                "Review these"
                            </a>
                        }
                    })}
            </div>
            <Filters strategies=strategies.get_value() topics />
            <div hidden=is_empty>
                <Wide label="Results by question">
                    <table class="questions">
                        <thead>
                            <tr>
                                <th scope="col">"Question and answer key"</th>
                                {strategies
                                    .get_value()
                                    .into_iter()
                                    .map(|name| view! { <th scope="col">{name}</th> })
                                    .collect_view()}
                            </tr>
                        </thead>
                        <tbody>
                            <For
                                each=move || list.get().items
                                key=|question| question.row
                                children=row
                            />
                        </tbody>
                    </table>
                </Wide>
            </div>
            <div class="empty" hidden=move || !is_empty()>
                <p>"No question matches these filters."</p>
                <a
                    class="button"
                    data-noscroll=""
                    href=move || address.link(|query| query.without(FILTER_KEYS))
                >
                    "Clear the filters"
                </a>
            </div>
            <Pager list=part(list, |list| list.with_items(Vec::new())) />
        </section>
    }
}

#[component]
fn Filters(strategies: Vec<String>, topics: Vec<String>) -> impl IntoView {
    let address = Address::current();
    let filter = part(address.query, |query| query.filter());
    let choice = move |&show: &Show| {
        let value = if show == Show::All {
            String::new()
        } else {
            show.to_string()
        };
        let href = move || address.link(|query| query.with("show", &value).without(&["page"]));
        let (label, meaning) = words(show);
        view! {
            <a
                href=href
                data-noscroll=""
                title=meaning
                aria-current=move || (filter.read().show == show).then_some("true")
            >
                {label}
            </a>
        }
    };
    let select = move |key: &'static str, label: &'static str, any: &str, names: Vec<String>| {
        let options = Vec::from_iter(
            [(String::new(), any.to_owned())]
                .into_iter()
                .chain(names.into_iter().map(|name| (name.clone(), name))),
        );
        query_select(key, label, options)
    };
    view! {
        <div class="filters">
            <nav class="segments" aria-label="Show">
                {Show::VARIANTS.iter().map(choice).collect_view()}
            </nav>
            {select("strategy", "Strategy", "Under any strategy", strategies)}
            {(!topics.is_empty()).then(|| select("topic", "Topic", "Any topic", topics))}
            <SearchBox label="Search questions" />
        </div>
    }
}

#[component]
fn Row(
    run: RunId,
    benchmark: StoredValue<String>,
    question: QuestionRow,
    decisions: Memo<Vec<Option<Decision>>>,
    strategies: StoredValue<Vec<String>>,
) -> impl IntoView {
    let QuestionRow {
        row,
        stem,
        topic,
        options,
        gold,
        ..
    } = question;
    let address = Address::current();
    let href = move |rung: &str| {
        let query = address
            .query
            .get()
            .with("benchmark", benchmark.get_value())
            .with("rung", rung)
            .without(&["open"]);
        format!("{}{query}", question_path(run, row))
    };
    let key = format!("Key: {}", option_text(&options, gold));
    // The stem's link serves the keyboard; these spare the mouse a click.
    let cell = move |(decision, strategy): (Option<Decision>, String)| {
        let answer = decision
            .and_then(|decision| decision.answer)
            .map(|answer| option_text(&options, answer));
        let votes = decision
            .filter(|decision| decision.split)
            .map(|decision| if decision.tie { "tie" } else { "split vote" });
        view! {
            <td data-strategy=strategy.clone()>
                <a href=href(&strategy) tabindex="-1" title=answer>
                    {Mark::of_outcome(decision.map(|decision| decision.outcome)).view()}
                    {votes.map(|votes| view! { <span class="note">{votes}</span> })}
                </a>
            </td>
        }
    };
    view! {
        <tr>
            <th scope="row">
                <a class="stem" href=move || href("")>
                    <span class="serial">{format!("#{row} ")}</span>
                    {stem}
                </a>
                <p class="note">
                    {key}" "{topic.map(|topic| view! { <span class="tag">{topic}</span> })}
                </p>
            </th>
            {move || {
                decisions.get().into_iter().zip(strategies.get_value()).map(&cell).collect_view()
            }}
        </tr>
    }
}
