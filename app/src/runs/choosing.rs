//! Narrowing the list of runs, and picking two of them to compare.

use leptos::prelude::*;
use medladder_core::format::count;
use medladder_core::labels::LabelsInUse;
use medladder_core::run::RunId;

use crate::address::{Address, Query};
use crate::live::part;
use crate::widgets::{SearchBox, Select};

#[component]
pub fn Filters(labels: Memo<LabelsInUse>) -> impl IntoView {
    let tags = part(labels, |labels| {
        let tags = labels.tags.iter().map(|tag| (tag.clone(), tag.clone()));
        Vec::from_iter(
            [(String::new(), "Any tag".to_owned())]
                .into_iter()
                .chain(tags),
        )
    });
    let shelves = part(labels, |labels| {
        vec![
            (String::new(), "Not archived".to_owned()),
            (
                "archived".to_owned(),
                format!("Archived ({})", count(labels.archived)),
            ),
            ("all".to_owned(), "All runs".to_owned()),
        ]
    });
    view! {
        <SearchBox label="Search runs" />
        {filter("tag", "Tag", tags)}
        {filter("shelf", "Archive", shelves)}
    }
}

/// Keeps its choice in the URL, under `key`.
fn filter(key: &'static str, label: &'static str, options: Memo<Vec<(String, String)>>) -> AnyView {
    let address = Address::current();
    view! {
        <label class="unseen" for=key>
            {label}
        </label>
        <Select
            id=key
            options=options
            value=part(address.query, move |query| query.text(key).to_owned())
            on_choice=move |value| address.push(|query| query.with(key, value).without(&["page"]))
        />
    }
    .into_any()
}

/// In the URL, so that the choice outlasts a search or a turn of the page.
fn picked(query: &Query) -> Vec<String> {
    let mut runs = query.list("pick");
    runs.retain(|run| run.parse::<RunId>().is_ok());
    runs
}

#[component]
pub fn PickBox(run: RunId) -> impl IntoView {
    let address = Address::current();
    let is_picked = part(address.query, move |query| {
        picked(query).contains(&run.to_string())
    });
    let toggle = move |event| {
        let is_wanted = event_target_checked(&event);
        address.replace(|query| {
            let mut runs = picked(&query);
            runs.retain(|other| *other != run.to_string());
            if is_wanted {
                // A third takes the place of the second.
                runs.truncate(1);
                runs.push(run.to_string());
            }
            query.with("pick", runs.join(","))
        });
    };
    view! {
        <label class="run-pick">
            <input
                type="checkbox"
                aria-label=format!("Pick run {run} to compare")
                checked=is_picked.get_untracked()
                prop:checked=is_picked
                on:change=toggle
            />
        </label>
    }
}

#[component]
pub fn Picked(is_offered: Memo<bool>) -> impl IntoView {
    let address = Address::current();
    let runs = part(address.query, picked);
    let next_step = move || match &runs.get()[..] {
        [] => ().into_any(),
        [only] => format!("Pick another run to compare with #{only}.").into_any(),
        [a, b, ..] => view! {
            <a class="button primary" href=format!("/compare?a={a}&b={b}")>
                {format!("Compare #{a} with #{b}")}
            </a>
        }
        .into_any(),
    };
    view! {
        <p class="note" hidden=move || !runs.read().is_empty() || !is_offered.get()>
            "Tick two runs to compare them."
        </p>
        <div class="picked" hidden=move || runs.read().is_empty()>
            <span role="status">{next_step}</span>
            <button
                class="quiet"
                on:click=move |_| address.replace(|query| query.without(&["pick"]))
            >
                "Clear"
            </button>
        </div>
    }
}
