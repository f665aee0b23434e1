//! The choices within an analysis, which live in the URL.

use leptos::html::Input;
use leptos::prelude::*;
use medladder_core::analysis::{Analysis, Block, Link, Presentation};

use super::links::Links;
use crate::address::Address;
use crate::live::part;
use crate::widgets::Select;

type Options = Vec<(String, String)>;

/// Shown while it has something to choose between.
fn choice(
    key: &'static str,
    label: &'static str,
    options: Memo<Options>,
    usual: Memo<String>,
) -> AnyView {
    let address = Address::current();
    let value = part(address.query, move |query| {
        query.value(key).unwrap_or_else(|| usual.get())
    });
    let is_offered = part(options, |options| options.len() > 1);
    let id = move || format!("analysis-{key}");
    view! {
        <Show when=move || is_offered.get()>
            <div>
                <label for=id()>{label}</label>
                <Select
                    id=id()
                    options
                    value
                    on_choice=move |value| address.push(|query| query.with(key, value))
                />
            </div>
        </Show>
    }
    .into_any()
}

/// Does for the keyboard what a click on a dot does.
fn dot_form() -> AnyView {
    let (address, field) = (Address::current(), NodeRef::<Input>::new());
    let dot = part(address.query, |query| query.text("dot").to_owned());
    let choose = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let row = field
            .get_untracked()
            .map(|field| field.value())
            .unwrap_or_default();
        address.push(|query| query.with("dot", row.trim().trim_start_matches('#')));
    };
    view! {
        <form on:submit=choose>
            <label for="analysis-dot">"Question number"</label>
            <input
                id="analysis-dot"
                type="text"
                inputmode="numeric"
                value=dot.get_untracked()
                prop:value=dot
                node_ref=field
            />
            <button>"Show examples"</button>
        </form>
    }
    .into_any()
}

fn has_map(data: &Presentation) -> bool {
    data.analysis == Analysis::Map
        && data
            .blocks
            .iter()
            .any(|block| matches!(block, Block::Chart(_)))
}

/// The suspect keys' own sentence leads to them all.
fn suspects(data: &Presentation) -> Option<(usize, String)> {
    let first = data
        .blocks
        .first()
        .filter(|_| data.analysis == Analysis::Suspects);
    let Block::Sentence(spans) = first? else {
        return None;
    };
    spans.iter().find_map(|span| match span.link.clone()? {
        Link::Questions(side, among) => Some((side, among)),
        _ => None,
    })
}

pub fn controls(data: Memo<Presentation>, links: Links) -> AnyView {
    let named = |value: &str, label: &str| (value.to_owned(), label.to_owned());
    let strategies = part(data, move |data| {
        let is_free = data.sides.len() == 1 && data.analysis != Analysis::Suspects;
        let names = data.strategies.iter().filter(|_| is_free);
        names.map(|name| named(name, name)).collect()
    });
    let last = part(data, |data| {
        data.strategies.last().cloned().unwrap_or_default()
    });
    let crossings = part(data, move |data| {
        [named("", "None")]
            .into_iter()
            .chain(data.facets.clone())
            .collect()
    });
    let is_map = part(data, has_map);
    let colours = part(is_map, move |&is_map| match is_map {
        true => vec![named("", "Topic"), named("outcome", "Outcome")],
        false => Vec::new(),
    });
    let (facets, by) = (
        part(data, |data| data.facets.clone()),
        part(data, |data| data.by.clone()),
    );
    let suspects = part(data, suspects);
    let review = move || {
        let (side, among) = suspects.get()?;
        let href = links.queue(side, &among)?;
        Some(view! {
            <a class="button" href=href>
                "Review these keys"
            </a>
        })
    };
    let nothing = Memo::new(|_| String::new());
    view! {
        <div class="analysis-choices">
            {choice("analysed", "Strategy", strategies, last)} {choice("by", "Group by", facets, by)}
            {choice("crossed", "Subgroup by", crossings, nothing)}
            {choice("colour", "Colour by", colours, nothing)}
            <Show when=move || is_map.get()>{dot_form()}</Show> {review}
        </div>
    }
    .into_any()
}
