//! One benchmark's ladder: each strategy's accuracy, and its gain over the baseline.

use leptos::prelude::*;
use medladder_core::filter::Show;
use medladder_core::published::Published;
use medladder_core::run::RunId;
use medladder_core::score::{Baseline, Score, TotalLift};
use medladder_core::strategy::Strategy;
use medladder_core::view::{BenchmarkReport, RunReport};

use super::bars::{bars, study_shape};
use crate::address::{Address, VIEW_KEYS, question_list_path};
use crate::chart::Chart;
use crate::compare::change;
use crate::live::{item, part};
use crate::widgets::{Fold, Select};
use medladder_core::format::{
    accuracy, caveats, chance_warning, count, counted, describe_baseline, describe_strategy,
    describe_unanswered, interval, percent, points, points_interval,
};

/// The list of the questions that `show` selects under `strategy`.
fn format_list_url(address: Address, run: RunId, show: Show, strategy: &str) -> String {
    let query = address.query.get().only(VIEW_KEYS);
    let query = match show {
        Show::All => query,
        _ => query.with("show", show).with("strategy", strategy),
    };
    format!("{}{query}", question_list_path(run))
}

#[component]
pub fn Ladder(report: Memo<RunReport>, benchmark: Memo<BenchmarkReport>) -> impl IntoView {
    let (spec, fixed) = (
        report.read_untracked().spec.clone(),
        benchmark.get_untracked(),
    );
    let (address, run) = (Address::current(), report.read_untracked().summary.id);
    let strategies = report.read_untracked().summary.strategies.clone();
    let has_one_strategy = strategies.len() == 1;
    let caveats = part(benchmark, move |benchmark| caveats(benchmark, spec.split));
    let caveat = |(what, why): (&'static str, String)| {
        view! {
            <li>
                <strong>{what}</strong>
                " "
                {why}
            </li>
        }
    };
    let baseline = part(benchmark, |benchmark| benchmark.baseline.clone());
    let baseline_name = move || describe_baseline(baseline.read().as_deref()).to_owned();
    let total_lift = part(benchmark, |benchmark| benchmark.total_lift.clone());
    let rung = |(index, (strategy, first)): (usize, (Strategy, Score))| {
        let name = strategy.name.clone();
        let is_baseline = part(baseline, move |baseline| {
            baseline
                .as_ref()
                .map_or(index == 0, |baseline| *baseline == name)
        });
        let score = item(benchmark, first, move |benchmark| {
            benchmark.scores.get(index).cloned()
        });
        view! { <Rung run strategy score chance=fixed.chance is_baseline /> }
    };
    view! {
        <section class="card ladder" aria-labelledby="ladder-title">
            <div class="card-head">
                <h2 id="ladder-title">{format!("Accuracy on {}", fixed.name)}</h2>
                <a class="note" href=move || format_list_url(address, run, Show::All, "")>
                    {counted(fixed.questions, "question")}
                </a>
                {(strategies.len() > 2).then(|| render_baseline_select(&strategies, baseline))}
            </div>
            {move || total_lift.get().map(render_total_lift)}
            <ul class="caveats" hidden=move || caveats.read().is_empty()>
                {move || caveats.get().into_iter().map(caveat).collect_view()}
            </ul>
            <div class="plot">
                <div class="rung rung-heads" aria-hidden="true">
                    <span class="rung-name">"Strategy"</span>
                    <span class="rung-score">"Accuracy and 95% interval"</span>
                    <span class="rung-gain">{move || format!("Gain over {}", baseline_name())}</span>
                </div>
                <ol>
                    {spec
                        .strategies
                        .into_iter()
                        .zip(fixed.scores)
                        .enumerate()
                        .map(rung)
                        .collect_view()}
                </ol>
                <Chart
                    label="Bars of the accuracies listed here, with their intervals and the chance level"
                    option=move |height| bars(&benchmark.read(), height)
                    on_pick=None
                />
            </div>
            <p class="note legend">
                "Error bars are 95% confidence intervals (Wilson). A grey bar means that the accuracy is not significantly above random \
                 guessing (the dashed line). Unanswered questions count as wrong."
            </p>
            <p class="note legend" hidden=has_one_strategy>
                "A gain is the difference from the baseline in percentage points, on the same questions, with its paired 95% interval. \
                 Its p is from an exact McNemar test, Holm-adjusted over the gains shown. Fixed questions changed from wrong to right, \
                 and broken ones from right to wrong."
            </p>
            {(!fixed.published.is_empty())
                .then(|| view! { <Studies studies=fixed.published strategies /> })}
        </section>
    }
}

fn render_baseline_select(strategies: &[String], baseline: Memo<Option<String>>) -> AnyView {
    let address = Address::current();
    let previous = (
        Baseline::PREVIOUS_NAME.to_owned(),
        "Previous strategy".to_owned(),
    );
    let named = strategies.iter().map(|name| (name.clone(), name.clone()));
    let options = Vec::from_iter([previous].into_iter().chain(named));
    let value = part(baseline, |baseline| {
        baseline
            .as_deref()
            .unwrap_or(Baseline::PREVIOUS_NAME)
            .to_owned()
    });
    let choose = move |name: String| address.push(|query| query.with("baseline", name));
    view! {
        <div class="baseline">
            <label for="baseline">"Baseline"</label>
            <Select id="baseline" options value on_choice=choose />
        </div>
    }
    .into_any()
}

fn render_total_lift(lift: TotalLift) -> AnyView {
    view! {
        <p class="total-lift">
            {format!("Total lift from {} to {}: ", lift.from, lift.to)}
            <strong>{format!("{} points", points(lift.difference))}</strong>
            <span class="note">
                {format!(" (paired 95% interval {})", points_interval(lift.interval))}
            </span>
        </p>
    }
    .into_any()
}

#[component]
fn Rung(
    run: RunId,
    strategy: Strategy,
    score: Memo<Score>,
    chance: f64,
    is_baseline: Memo<bool>,
) -> impl IntoView {
    let address = Address::current();
    let figures = move || {
        let score = score.read();
        let details = score.interval.map(|range| {
            format!(
                "{} · {} of {}",
                interval(range),
                count(score.correct),
                count(score.total)
            )
        });
        view! {
            <p>
                <strong class="figure">{accuracy(score.accuracy)}</strong>
                " "
                {score
                    .interval
                    .and_then(|interval| chance_warning(interval, chance))
                    .map(|warning| view! { <span class="tag">{warning}</span> })}
            </p>
            <p class="note">{details.unwrap_or_else(|| "No results yet".to_owned())}</p>
        }
    };
    let gain = move || {
        score
            .read()
            .gain
            .as_ref()
            .map(|gain| change(gain.difference, gain.interval, gain.adjusted_p))
    };
    let name = StoredValue::new(strategy.name.clone());
    let link = move |show: Show, text: fn(&Score) -> Option<String>| {
        let href = move || format_list_url(address, run, show, &name.read_value());
        let text = part(score, text);
        view! {
            <a href=href hidden=move || text.read().is_none()>
                {text}
            </a>
        }
    };
    view! {
        <li class="rung">
            <div class="rung-name">
                <h3 title=strategy.name.clone()>{strategy.name.clone()}</h3>
                <p class="note">{describe_strategy(&strategy)}</p>
            </div>
            <div class="rung-score">
                {figures}
                <p class="note">
                    {link(
                        Show::Unreadable,
                        |score| (score.total > 0).then(|| describe_unanswered(score)),
                    )}
                </p>
            </div>
            <div class="rung-gain">
                <p class="note" hidden=move || !is_baseline.get()>
                    "Baseline"
                </p>
                {gain}
                <p class="note flips">
                    {link(
                        Show::Fixed,
                        |score| Some(format!("{} fixed", count(score.gain.as_ref()?.counts.fixed))),
                    )} " "
                    {link(
                        Show::Broken,
                        |score| Some(
                            format!("{} broken", count(score.gain.as_ref()?.counts.broken)),
                        ),
                    )}
                </p>
            </div>
        </li>
    }
}

#[component]
fn Studies(studies: Vec<Published>, strategies: Vec<String>) -> impl IntoView {
    let name = |(index, study): (usize, &Published)| view! { <span class=format!("study {}", study_shape(index).1)>{study.model.clone()}</span> };
    let is_marked = |(_, study): &(usize, &Published)| {
        study
            .scores
            .iter()
            .any(|(preset, _)| strategies.contains(preset))
    };
    let names = Vec::from_iter(studies.iter().enumerate().filter(is_marked).map(name));
    let legend = (!names.is_empty()).then(|| {
        view! {
            <p class="studies">
                <span>"Published results on the full test set, for reference:"</span>
                {names}
            </p>
        }
    });
    let source = move |(index, study): (usize, &Published)| {
        let figures = Vec::from_iter(
            study
                .scores
                .iter()
                .map(|(preset, share)| format!("{preset} {}", percent(*share))),
        );
        view! {
            <li>
                <p>
                    {name((index, study))}" "<a href=study.url.clone() rel="external noreferrer">
                        {study.citation.clone()}
                    </a>
                </p>
                <p>{figures.join(" · ")}</p>
                <p class="note">{study.protocol.clone()}</p>
            </li>
        }
    };
    let sources = studies.iter().enumerate().map(source).collect_view();
    view! {
        <div class="published">
            {legend}
            <Fold id="published" title="Published figures, with their sources and protocols">
                <ul class="sources">{sources}</ul>
            </Fold>
        </div>
    }
}
