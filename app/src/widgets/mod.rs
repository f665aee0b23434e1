//! Pieces that several pages share.

mod confirm;
mod controls;
mod fold;
mod outcome;
mod state;

pub use confirm::ConfirmButton;
pub use controls::{Pager, SearchBox, Select, query_select};
pub use fold::{Fold, is_open};
use leptos::prelude::*;
use leptos_meta::Title;
pub use medladder_core::format::{describe_model, describe_strategy, option_text, run_title};
pub use outcome::{Mark, OptionLabel, keyed_options};
pub use state::{RunProgress, StatusBadge};

use medladder_core::access::Role;

use crate::calls::Failure;
use crate::viewer::may;

/// Takes the place of a page that cannot be shown.
#[component]
pub fn Problem(failure: Failure) -> impl IntoView {
    let (title, advice) = match failure {
        Failure::NotFound(_) => ("Not found", "Check the address."),
        Failure::Refused(_) => ("This cannot be shown", "Check the address."),
        Failure::SignedOut => ("Signed out", "Reload the page to sign in."),
        Failure::Forbidden(_) => ("Access denied", "Ask an admin if you need access."),
        Failure::Internal | Failure::Unreachable => (
            "This page did not load",
            "It will load when the server responds.",
        ),
    };
    #[cfg(feature = "ssr")]
    if let Some(response) = use_context::<leptos_axum::ResponseOptions>() {
        response.set_status(failure.status());
    }
    view! {
        <Title text=title />
        <div class="empty">
            <h1>{title}</h1>
            <p>{format!("{failure} {advice}")}</p>
            {may(Role::Reviewer)
                .then(|| {
                    view! {
                        <a class="button" href="/" rel="external">
                            "All runs"
                        </a>
                    }
                })}
        </div>
    }
}

/// Named values, as a description list.
pub fn facts(class: &'static str, facts: Vec<(&'static str, String)>) -> AnyView {
    let fact = |(name, value)| {
        view! {
            <div>
                <dt>{name}</dt>
                <dd>{value}</dd>
            </div>
        }
    };
    view! { <dl class=class>{facts.into_iter().map(fact).collect_view()}</dl> }.into_any()
}

/// Text exactly as a model saw or wrote it. Not a `pre`, whose first line break the parser drops.
#[component]
pub fn Verbatim(text: String) -> impl IntoView {
    view! {
        <div class="verbatim" tabindex="0">
            {text}
        </div>
    }
}

/// Lets a wide table scroll by itself, by keyboard too.
#[component]
pub fn Wide(label: &'static str, children: Children) -> impl IntoView {
    view! {
        <div class="wide" role="group" aria-label=label tabindex="0">
            {children()}
        </div>
    }
}
