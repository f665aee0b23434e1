//! The other strategies that both runs have, and the settings that differ.

use leptos::prelude::*;
use medladder_core::compare::{Comparison, ComparisonDetail, LikeWithLike, Setting};
use medladder_core::format::{count, counted, p_value, points, points_interval, rate};

use super::{SIDES, list_labels};
use crate::address::Address;
use crate::live::part;
use crate::widgets::Wide;

pub fn heads(names: &[&str]) -> AnyView {
    let heads = names
        .iter()
        .map(|&name| view! { <th scope="col">{name.to_owned()}</th> });
    view! {
        <thead>
            <tr>{heads.collect_view()}</tr>
        </thead>
    }
    .into_any()
}

pub fn like_with_like(detail: Memo<ComparisonDetail>) -> AnyView {
    let address = Address::current();
    let rows = part(detail, |detail| detail.like_with_like.clone());
    let row = move |name: String| {
        let own = StoredValue::new(name.clone());
        let href = move || {
            address.link(|query| {
                let query = query.without(&["page"]);
                SIDES.iter().fold(query, |query, side| {
                    query.with(side.strategy, own.get_value())
                })
            })
        };
        let is_shown = move || {
            let Comparison { a, b, .. } = &detail.read().comparison;
            [a, b]
                .iter()
                .all(|side| side.score.strategy == own.get_value())
                .then_some("true")
        };
        let cells = move || {
            let rows = rows.read();
            rows.iter()
                .find(|row| row.strategy == own.get_value())
                .map(cells)
        };
        view! {
            <tr>
                <th scope="row">
                    <a href=href aria-current=is_shown>
                        {name}
                    </a>
                </th>
                {cells}
            </tr>
        }
    };
    let header = move || {
        let [a, b] = rows
            .read()
            .first()
            .map(|row| row.labels.clone())
            .unwrap_or_default();
        heads(&[
            "Strategy",
            "Questions",
            &a,
            &b,
            "Difference",
            "95% interval",
            "Test",
        ])
    };
    let names = move || Vec::from_iter(rows.read().iter().map(|row| row.strategy.clone()));
    view! {
        <section
            class="card alike"
            aria-labelledby="alike-title"
            hidden=move || rows.read().is_empty()
        >
            <div class="card-head">
                <h2 id="alike-title">"Differences by strategy"</h2>
                <span class="note">
                    "Each p tests the two runs under one strategy, Holm-adjusted over the rows."
                </span>
            </div>
            <Wide label="Differences by strategy">
                <table class="numbers compact">
                    {header}
                    <tbody>
                        <For each=names key=Clone::clone children=row />
                    </tbody>
                </table>
            </Wide>
        </section>
    }
    .into_any()
}

fn cells(row: &LikeWithLike) -> AnyView {
    let cells = [
        count(row.shared),
        rate(row.correct[0], row.shared),
        rate(row.correct[1], row.shared),
        points(row.difference),
        points_interval(row.interval),
        p_value(row.adjusted_p),
    ];
    let cells = cells.into_iter().map(|text| view! { <td>{text}</td> });
    cells.collect_view().into_any()
}

pub fn settings(comparison: Memo<Comparison>) -> AnyView {
    let settings = part(comparison, |comparison| comparison.settings.clone());
    let row = |Setting { name, a, b }| {
        view! {
            <tr>
                <th scope="row">{name}</th>
                <td>{a}</td>
                <td>{b}</td>
            </tr>
        }
    };
    let header = move || {
        let [a, b] = comparison.with(list_labels);
        heads(&["Setting", &a, &b])
    };
    let gist = move || match settings.read().len() as u64 {
        0 => "None".to_owned(),
        differing => counted(differing, "setting"),
    };
    view! {
        <section class="card differing" aria-labelledby="settings-title">
            <div class="card-head">
                <h2 id="settings-title">"Settings that differ"</h2>
                <span class="note">{gist}</span>
            </div>
            <table class="compact" hidden=move || settings.read().is_empty()>
                {header}
                <tbody>{move || settings.get().into_iter().map(row).collect_view()}</tbody>
            </table>
        </section>
    }
    .into_any()
}
