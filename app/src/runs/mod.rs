//! The list of runs.

mod choosing;
mod link;

use std::time::Duration;

use leptos::prelude::*;
use leptos_meta::Title;
use medladder_core::access::Role;
use medladder_core::format::{chance_warning, count, counted, interval, moment, percent, rate};
use medladder_core::labels::RunFilter;
use medladder_core::run::Status;
use medladder_core::spec::Split;
use medladder_core::stats::wilson;
use medladder_core::strategy::{LADDER, PRESETS};
use medladder_core::view::{Headline, RunSummary};

use self::choosing::{Filters, PickBox, Picked};
pub use self::link::{LastRunsQuery, get_runs_href, render_runs_link};
use crate::address::{Address, run_path};
use crate::calls::ask;
use crate::calls::runs::{FoundRuns, list_runs};
use crate::labels::tag_link;
use crate::live::{BUSY, IDLE, Loading, PageData, item, live, part};
use crate::viewer::may;
use crate::widgets::{Pager, RunProgress, StatusBadge, run_title};

impl PageData for FoundRuns {
    type Key = (RunFilter, u32);

    fn load((filter, page): Self::Key) -> Loading<Self> {
        Box::pin(ask(list_runs(filter, page)))
    }

    fn stale_after(&self) -> Option<Duration> {
        Some(
            if self.runs.items.iter().any(|run| run.status.is_active()) {
                BUSY
            } else {
                IDLE
            },
        )
    }
}

#[component]
pub fn RunsPage() -> impl IntoView {
    let key = part(Address::current().query, |query| {
        let filter = RunFilter {
            search: query.text("q").to_owned(),
            tag: query.value("tag"),
            shelf: query.value("shelf").unwrap_or_default(),
        };
        (filter, query.page())
    });
    let page = |found: Memo<FoundRuns>| {
        let is_first_visit = part(found, |found| {
            found.runs.total + found.labels.archived == 0 && found.filter == RunFilter::default()
        });
        view! {
            <Show when=move || !is_first_visit.get() fallback=Welcome>
                <RunList found />
            </Show>
        }
        .into_any()
    };
    view! {
        <Title text="Runs" />
        {live(key, page)}
    }
}

#[component]
fn Welcome() -> impl IntoView {
    let rung = |(name, what): (&'static str, &'static str)| {
        view! {
            <li>
                <strong>{name}</strong>
                <span>{what}</span>
            </li>
        }
    };
    let start = match may(Role::Member) {
        true => view! {
            <a class="button primary" href="/new">
                "Start the first run"
            </a>
            <p class="note">
                "There are no runs yet. The form comes filled in with a short built-in sample."
            </p>
        }
        .into_any(),
        false => view! {
            <p class="note">
                "There are no runs yet. They will appear here once a member starts one."
            </p>
        }
        .into_any(),
    };
    view! {
        <div class="welcome">
            <h1>"How far does prompting lift your model?"</h1>
            <p>
                "MedLadder asks a model the same medical exam questions with five increasingly detailed prompts, \
                 tests whether each one improves its score, and keeps every prompt and reply for you to read."
            </p>
            {start}
            <ol class="stairs" aria-label="The ladder">
                {PRESETS.into_iter().take(LADDER.len()).map(rung).collect_view()}
            </ol>
        </div>
    }
}

#[component]
fn RunList(found: Memo<FoundRuns>) -> impl IntoView {
    let runs = part(found, |found| found.runs.clone());
    let row = move |run: RunSummary| {
        let id = run.id;
        view! {
            <RunRow run=item(
                runs,
                run,
                move |runs| runs.items.iter().find(|run| run.id == id).cloned(),
            ) />
        }
    };
    view! {
        <div class="page-head">
            <h1>"Runs " <span class="tally">{move || count(runs.read().total)}</span></h1>
            <div class="actions">
                <Filters labels=part(found, |found| found.labels.clone()) />
                {may(Role::Member)
                    .then(|| {
                        view! {
                            <a class="button primary" href="/new">
                                "New run"
                            </a>
                        }
                    })}
            </div>
        </div>
        <ul class="runs card" hidden=move || runs.read().total == 0>
            <For each=move || runs.get().items key=|run| run.id children=row />
        </ul>
        <div class="empty" hidden=move || runs.read().total != 0>
            <p>
                "No run matches. Search for a name, model, benchmark, tag or run number such as #17, or include archived runs."
            </p>
            <a class="button" href="/?shelf=all">
                "Show all runs"
            </a>
        </div>
        <Pager list=part(runs, |runs| runs.with_items(Vec::new())) />
        <Picked is_offered=part(runs, |runs| runs.total > 1) />
    }
}

#[component]
fn RunRow(run: Memo<RunSummary>) -> impl IntoView {
    let fixed = run.get_untracked();
    let strategies = if fixed.strategies == LADDER {
        "ladder".to_owned()
    } else {
        fixed.strategies.join(", ")
    };
    let title = part(run, |run| run_title(run.name.as_deref(), &run.model));
    let tags = part(run, |run| run.tags.clone());
    let scores = part(run, |run| {
        (run.headlines.clone(), run.status == Status::Finished)
    });
    let scores = move || {
        scores.with(|(headlines, is_final)| {
            headlines
                .iter()
                .map(|one| headline(one, *is_final))
                .collect_view()
        })
    };
    view! {
        <li class="run">
            <PickBox run=fixed.id />
            <div class="run-name">
                <a href=run_path(fixed.id)>
                    <span class="serial">{format!("#{} ", fixed.id)}</span>
                    {title}
                </a>
                <p class="note">
                    {format!("{} · {} · {strategies} ", fixed.model, fixed.benchmarks.join(", "))}
                    {fixed
                        .limit
                        .map(|limit| {
                            view! {
                                <span class="tag">
                                    {format!("up to {}", counted(limit, "question"))}
                                </span>
                            }
                        })}
                    {(fixed.split == Split::Dev)
                        .then(|| view! { <span class="tag">"dev split"</span> })}
                    {move || {
                        run.read().archived.then(|| view! { <span class="tag">"archived"</span> })
                    }}
                </p>
                <p class="run-tags" hidden=move || tags.read().is_empty()>
                    {move || tags.get().into_iter().map(tag_link).collect_view()}
                </p>
            </div>
            <div class="run-state">
                <StatusBadge status=part(run, |run| run.status) />
                <span class="note">{moment(fixed.created_at)}</span>
                <RunProgress run />
                {move || {
                    run.read()
                        .note
                        .clone()
                        .map(|note| view! { <p class="note run-note">{note}</p> })
                }}
            </div>
            <div class="run-scores">{scores}</div>
        </li>
    }
}

fn headline(headline: &Headline, is_final: bool) -> impl IntoView + use<> {
    let Headline {
        chance,
        benchmark,
        strategy,
        correct,
        unanswered,
        total,
    } = headline;
    let so_far = if is_final { "" } else { " so far" };
    let range = wilson(*correct, *total);
    let warning = range.and_then(|range| chance_warning(range, *chance));
    view! {
        <div class="headline">
            <strong class="figure">{percent(f64::from(*correct) / f64::from(*total))}</strong>
            <span>
                {format!("{benchmark}, {strategy} ")}
                {warning.map(|warning| view! { <span class="tag">{warning}</span> })}
            </span>
            <span class="note range" title="95% confidence interval (Wilson)">
                {range.map(interval)}
            </span>
            <span class="note">
                {format!(
                    "{} of {}{so_far} · {} unanswered",
                    count(*correct),
                    count(*total),
                    rate(*unanswered, *total),
                )}
            </span>
        </div>
    }
}
