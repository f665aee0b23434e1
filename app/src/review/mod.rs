//! Comments, failure tags, flags and rulings.

mod comments;
mod desk;
mod dispute;
mod dispute_forms;
mod draft;
mod flags;
mod forms;
mod import;
mod keyboard;
mod queue;
mod run_card;
mod tagger;
mod tagging;

use std::time::Duration;

pub use desk::Desk;
pub use flags::FlagsPage;
use leptos::ev::{self, EventDescriptor, KeyboardEvent};
use leptos::prelude::*;
use medladder_core::format::moment;
pub use queue::QueuePage;
pub use run_card::RunReview;
use web_sys::Element;

use crate::calls::ask;
use crate::calls::review::{Edit, edit_review};
use crate::errand::Errand;
use crate::widgets::ConfirmButton;

/// How often to ask for what others write.
const CONVERSATION: Duration = Duration::from_millis(1500);

/// Listens to the window until the current component is removed.
fn add_window_listener<E: EventDescriptor + 'static>(
    event: E,
    handler: impl Fn(E::EventType) + Clone + 'static,
) where
    E::EventType: wasm_bindgen::JsCast,
{
    Effect::new(move || {
        let listener = window_event_listener(event.clone(), handler.clone());
        on_cleanup(move || listener.remove());
    });
}

/// Allows Shift with a digit, which some keyboard layouts require.
fn is_unmodified(event: &KeyboardEvent) -> bool {
    let is_shifted = event.shift_key() && event.key().parse::<u8>().is_err();
    !(is_shifted || event.alt_key() || event.ctrl_key() || event.meta_key())
}

/// Calls `handler` with each unmodified key whose target does not match `ignored_selector`.
/// `handler` returns whether it used the key.
pub fn add_key_handler(
    ignored_selector: &'static str,
    handler: impl Fn(&str) -> bool + Clone + 'static,
) {
    add_window_listener(ev::keydown, move |event| {
        let is_ignored = event_target::<Element>(&event).matches(ignored_selector) == Ok(true);
        if is_unmodified(&event) && !is_ignored && handler(&event.key()) {
            event.prevent_default();
        }
    });
}

/// Who and when.
fn signature(author: Option<&str>, created_at: i64) -> AnyView {
    let words = match author {
        Some(author) => format!("{author} · {}", moment(created_at)),
        None => moment(created_at),
    };
    view! { <span class="note">{words}</span> }.into_any()
}

/// What somebody wrote, if anything.
fn remark(text: String) -> AnyView {
    (!text.is_empty())
        .then(|| view! { <p class="remark">{text}</p> })
        .into_any()
}

fn credits(credits: Vec<String>) -> AnyView {
    let credit = |text| view! { <p class="note credit">{text}</p> };
    credits.into_iter().map(credit).collect_view().into_any()
}

/// A small button that sends the destructive `edit` once the user has confirmed `question`.
fn render_remove_button(
    label: &'static str,
    question: &'static str,
    edit: Edit,
    errand: Errand,
    reload: Trigger,
) -> AnyView {
    let on_confirm = move || errand.run(ask(edit_review(edit.clone())), move |()| reload.notify());
    view! { <ConfirmButton label question class="quiet" on_confirm /> }.into_any()
}
