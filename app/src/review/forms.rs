//! The controls that the review's forms share.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use medladder_core::question::Choice;

use super::draft::Draft;

/// A control's value, which is held outside the DOM so that polling does not reset it.
pub struct Binding<T: Send + Sync + 'static> {
    pub value: Signal<T>,
    pub on_change: Callback<T>,
}

impl<T: Send + Sync> From<RwSignal<T>> for Binding<T> {
    fn from(signal: RwSignal<T>) -> Self {
        Self {
            value: signal.into(),
            on_change: Callback::new(move |value| signal.set(value)),
        }
    }
}

impl From<Draft> for Binding<String> {
    fn from(draft: Draft) -> Self {
        Self {
            value: draft.text.into(),
            on_change: Callback::new(move |text: String| draft.save_text(&text)),
        }
    }
}

/// `composer` keeps the pages' shortcuts out of it.
pub fn form(submit: impl Fn() + 'static, fields: AnyView) -> AnyView {
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        submit();
    };
    view! {
        <form class="composer" on:submit=submit>
            {fields}
        </form>
    }
    .into_any()
}

/// One of a few values. `group` is unique on the page.
pub fn radios<T: Copy + PartialEq + Send + Sync + 'static>(
    legend: &'static str,
    group: String,
    Binding { value, on_change }: Binding<T>,
    offered: &[(T, &'static str)],
) -> AnyView {
    let radio = |&(own, label): &(T, &'static str)| {
        let is_chosen = Signal::derive(move || value.get() == own);
        chip(
            "radio",
            group.clone(),
            label.to_owned(),
            None,
            is_chosen,
            Callback::new(move |()| on_change.run(own)),
        )
    };
    chips(legend.into(), offered.iter().map(radio).collect())
}

/// Any of a question's options.
pub fn key_picker(
    legend: Signal<&'static str>,
    options: usize,
    Binding {
        value: keys,
        on_change,
    }: Binding<Vec<Choice>>,
) -> AnyView {
    let checkbox = |letter: Choice| {
        let is_chosen = Signal::derive(move || keys.read().contains(&letter));
        chip(
            "checkbox",
            "key".to_owned(),
            letter.to_string(),
            None,
            is_chosen,
            Callback::new(move |()| on_change.run(toggle_item(keys.get_untracked(), letter))),
        )
    };
    chips(legend, Choice::first(options).map(checkbox).collect())
}

/// Adds `item` to the sorted `list`, or removes it if present.
pub fn toggle_item<T: Ord>(mut list: Vec<T>, item: T) -> Vec<T> {
    match list.binary_search(&item) {
        Ok(index) => _ = list.remove(index),
        Err(index) => list.insert(index, item),
    }
    list
}

fn chips(legend: Signal<&'static str>, chips: Vec<AnyView>) -> AnyView {
    view! {
        <fieldset class="chips">
            <legend>{legend}</legend>
            {chips}
        </fieldset>
    }
    .into_any()
}

pub fn chip(
    kind: &'static str,
    group: String,
    label: String,
    shortcut: Option<String>,
    is_chosen: Signal<bool>,
    on_change: Callback<()>,
) -> AnyView {
    let hint = shortcut
        .clone()
        .map(|key| view! { <kbd aria-hidden="true">{key}</kbd> });
    view! {
        <label class="chip">
            <input
                type=kind
                name=group
                aria-keyshortcuts=shortcut
                checked=is_chosen.get_untracked()
                prop:checked=is_chosen
                on:change=move |_| on_change.run(())
            />
            {label}
            {hint}
        </label>
    }
    .into_any()
}

pub fn line(label: &'static str, Binding { value, on_change }: Binding<String>) -> AnyView {
    view! {
        <label class="line">
            {label}
            <input
                type="text"
                autocomplete="off"
                prop:value=value
                on:input=move |event| on_change.run(event_target_value(&event))
            />
        </label>
    }
    .into_any()
}
