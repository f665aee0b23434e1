//! The frame around every page.

use leptos::prelude::*;
use leptos_meta::{Title, provide_meta_context};
use leptos_router::components::Router;
use medladder_core::access::Role;

use crate::address::Address;
use crate::routes::Pages;
use crate::runs::{LastRunsQuery, get_runs_href};
use crate::scroll::ScrollMemory;
use crate::viewer::{self, may, viewer};

const SECTIONS: [(&str, &str, Role); 9] = [
    ("/", "Runs", Role::Reviewer),
    ("/new", "New run", Role::Member),
    ("/leaderboard", "Leaderboard", Role::Reviewer),
    ("/compare", "Compare", Role::Reviewer),
    ("/flags", "Flags", Role::Reviewer),
    ("/benchmarks", "Benchmarks", Role::Reviewer),
    ("/models", "Models", Role::Member),
    ("/links", "Links", Role::Member),
    ("/people", "People", Role::Admin),
];

#[component]
pub fn App() -> impl IntoView {
    provide_meta_context();
    viewer::provide();
    view! {
        // leptos_meta does not escape titles, so no title may hold a user's or a model's text.
        <Title formatter=|page| format!("{page} · MedLadder") />
        <Router>
            <Frame />
        </Router>
    }
}

#[component]
fn Frame() -> impl IntoView {
    LastRunsQuery::provide(Address::provide());
    ScrollMemory::provide();
    // Controls would ignore input until the WebAssembly runs, so they start disabled.
    let is_hydrated = RwSignal::new(false);
    Effect::new(move || is_hydrated.set(true));
    view! {
        <a class="skip" href="#main" rel="external">
            "Skip to the content"
        </a>
        <header class="masthead">{masthead()}</header>
        <main id="main" class="column" tabindex="-1">
            <fieldset class="page" role="none" disabled=move || !is_hydrated.get()>
                <Pages />
            </fieldset>
        </main>
        <Footer />
    }
}

fn masthead() -> AnyView {
    let Some(person) = viewer().person().cloned() else {
        return view! {
            <div class="column">
                <span class="brand">"MedLadder"</span>
                <span class="whose">"Shared with you, read-only"</span>
            </div>
        }
        .into_any();
    };
    let address = Address::current();
    let current = move |path: &'static str| move || (address.path.get() == path).then_some("page");
    let section = |(path, label, _): (&'static str, &'static str, Role)| {
        let href = if path == "/" {
            get_runs_href()
        } else {
            path.into()
        };
        view! {
            <a href=href aria-current=current(path)>
                {label}
            </a>
        }
    };
    view! {
        <nav class="column" aria-label="Main">
            <a class="brand" href="/">
                "MedLadder"
            </a>
            <div class="sections">
                {SECTIONS.into_iter().filter(|(_, _, role)| may(*role)).map(section).collect_view()}
            </div>
            <a class="whose" href="/account" aria-current=current("/account")>
                <span class="unseen">"Account of "</span>
                {person.name}
            </a>
        </nav>
    }
    .into_any()
}

#[component]
pub fn Footer() -> impl IntoView {
    view! {
        <footer class="column">
            "MedLadder is a research tool. It is not for clinical decisions."
        </footer>
    }
}
