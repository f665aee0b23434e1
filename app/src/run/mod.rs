//! One run: a header, and one section at a time.

mod bars;
mod diagnostics;
mod failed_questions;
mod header;
mod ladder;
mod matrix;
mod provenance;
mod questions;
mod sections;
mod spending;
mod spread;

use std::time::Duration;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::{use_location, use_params_map};
use medladder_core::run::Status;
pub use questions::describe_filter;
#[cfg(feature = "hydrate")]
pub use sections::find_section_page;

use crate::address::{Address, Section, find_redirect};
use crate::calls::run::{RunData, load_run};
use crate::calls::{Selection, ask};
use crate::live::{BUSY, IDLE, Loading, PageData, item, live, part};

impl PageData for RunData {
    type Key = (Selection, Option<String>, u32);

    fn load((selection, section, page): Self::Key) -> Loading<Self> {
        Box::pin(ask(load_run(selection, section, page)))
    }

    fn stale_after(&self) -> Option<Duration> {
        match self.report.summary.status {
            Status::Finished => None,
            status => Some(if status.is_active() { BUSY } else { IDLE }),
        }
    }
}

#[component]
pub fn RunPage() -> impl IntoView {
    let (params, address, fragment) = (use_params_map(), Address::current(), use_location().hash);
    // The server redirects too, but it receives no fragment and sees no navigation within the page.
    Effect::new(move || {
        let url = find_redirect(&address.path.get(), &address.query.get(), &fragment.get());
        if let Some(url) = url {
            address.redirect(url);
        }
    });
    let key = part(address.query, move |query| {
        let params = params.read();
        (
            query.selection(params.get("run").unwrap_or_default()),
            params.get("section"),
            query.page(),
        )
    });
    live(key, |data: Memo<RunData>| {
        // Keyed, so that all below may take the run's settings as fixed.
        view! {
            <For
                each=move || [data.read().report.summary.id]
                key=|id| *id
                children=move |id| {
                    view! {
                        <Run data=item(
                            data,
                            data.get_untracked(),
                            move |data| (data.report.summary.id == id).then(|| data.clone()),
                        ) />
                    }
                }
            />
        }
        .into_any()
    })
}

#[component]
fn Run(data: Memo<RunData>) -> impl IntoView {
    let title = part(data, |data| match data.section {
        Section::Overview => format!("Run {}", data.report.summary.id),
        section => format!("{} of run {}", section.title(), data.report.summary.id),
    });
    view! {
        <Title text=move || title.get() />
        <header::Header report=part(data, |data| data.report.clone()) />
        <sections::Sections data />
    }
}
