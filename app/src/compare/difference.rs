//! The paired difference, and the four-way table behind it.

use leptos::prelude::*;
use medladder_core::compare::{Cell, Comparison, ComparisonDetail, ScoredSide};
use medladder_core::format::{
    accuracy, count, counted, describe_unanswered, interval, p_value, points, points_interval,
};
use medladder_core::score::is_significant;
use medladder_core::stats::{Interval, PairedCounts};

use super::list_labels;
use super::questions::{cell_link, describe_cell};
use crate::address::Address;
use crate::live::part;

/// A difference of accuracies, with what its test makes of it.
pub fn change(difference: f64, interval: Interval, p: f64) -> AnyView {
    let (class, verdict) = match difference {
        _ if !is_significant(p) => ("change", "not significant"),
        ..0.0 => ("change loss", "significant loss"),
        _ => ("change gain", "significant gain"),
    };
    view! {
        <p class=class>
            <strong>{points(difference)}</strong>
            " "
            <span>{verdict}</span>
        </p>
        <p class="note">{format!("{} · {}", points_interval(interval), p_value(p))}</p>
    }
    .into_any()
}

fn side(ScoredSide { label, score, .. }: &ScoredSide) -> AnyView {
    let range = score.interval.map(interval).unwrap_or_default();
    view! {
        <div>
            <h3>{label.clone()}</h3>
            <p>
                <strong>{accuracy(score.accuracy)}</strong>
            </p>
            <p class="note">
                {format!("{range} · {} of {}", count(score.correct), count(score.total))}
            </p>
            <p class="note">{describe_unanswered(score)}</p>
        </div>
    }
    .into_any()
}

/// Says whether the p-value is adjusted, which it is if the difference is a row of the next table.
fn describe_test(detail: &ComparisonDetail) -> String {
    let (Comparison { a, b, .. }, rows) = (&detail.comparison, &detail.like_with_like);
    let adjustment = match rows.len() {
        row_count @ 2.. if a.score.strategy == b.score.strategy => {
            format!("Holm-adjusted over the {row_count} strategies in the next table")
        }
        _ => "not adjusted for other comparisons".to_owned(),
    };
    format!(
        "Intervals are 95% confidence intervals: Wilson's for accuracies, and a paired one for the difference. The p-value tests \
         whether the two accuracies differ (exact McNemar test, {adjustment}). Unanswered questions count as wrong."
    )
}

pub fn difference(detail: Memo<ComparisonDetail>, comparison: Memo<Comparison>) -> AnyView {
    let figures = move || {
        let comparison = comparison.read();
        view! {
            {side(&comparison.a)}
            {side(&comparison.b)}
            <div>
                <h3>"Difference, in points"</h3>
                {change(comparison.difference, comparison.interval, comparison.adjusted_p)}
            </div>
        }
    };
    let caveats = move || {
        let caveats = comparison.read().caveats.clone().into_iter();
        caveats
            .map(|caveat| view! { <li>{caveat}</li> })
            .collect_view()
    };
    view! {
        <section class="card difference" aria-labelledby="difference-title">
            <div class="card-head">
                <h2 id="difference-title">
                    {move || format!("Difference on {}", comparison.read().benchmark)}
                </h2>
                <span class="note">
                    {move || describe_scope(&comparison.read())}
                </span>
            </div>
            <ul class="caveats" hidden=move || comparison.read().caveats.is_empty()>
                {caveats}
            </ul>
            <div class="difference-body">
                <div class="headline-figures">{figures}</div>
                {four_way(comparison)}
            </div>
            <p class="note legend">{move || describe_test(&detail.read())}</p>
        </section>
    }
    .into_any()
}

fn describe_scope(Comparison { a, b, shared, .. }: &Comparison) -> String {
    let questions = counted(*shared, "shared question");
    match a.score.strategy == b.score.strategy {
        true => format!("{questions}, under {}", a.score.strategy),
        false => questions,
    }
}

fn four_way(comparison: Memo<Comparison>) -> AnyView {
    let counts = part(comparison, |comparison| comparison.counts);
    let labels = part(comparison, list_labels);
    let title = move |side: usize, outcome: &'static str| {
        move || format!("{} {outcome}", labels.read()[side])
    };
    let address = Address::current();
    let cell = move |cell: Cell, questions: fn(&PairedCounts) -> u32| {
        view! {
            <td class=cell.to_string()>
                <a href=move || cell_link(address, cell) + "#questions">
                    <strong>{move || count(questions(&counts.get()))}</strong>
                    " "
                    <span>{move || describe_cell(cell, &labels.read())}</span>
                </a>
            </td>
        }
        .into_any()
    };
    view! {
        <table class="four-way" aria-label="Right and wrong on both sides">
            <thead>
                <tr>
                    <td></td>
                    <th scope="col">{title(1, "right")}</th>
                    <th scope="col">{title(1, "wrong")}</th>
                </tr>
            </thead>
            <tbody>
                <tr>
                    <th scope="row">{title(0, "right")}</th>
                    {cell(Cell::Both, |counts| counts.both)}
                    {cell(Cell::Broken, |counts| counts.broken)}
                </tr>
                <tr>
                    <th scope="row">{title(0, "wrong")}</th>
                    {cell(Cell::Fixed, |counts| counts.fixed)}
                    {cell(Cell::Neither, |counts| counts.neither)}
                </tr>
            </tbody>
        </table>
    }
    .into_any()
}
