//! The parts that the pages for accounts and share links have in common.

use leptos::html::Input;
use leptos::prelude::*;

use crate::calls::{Answer, ask};
use crate::errand::Errand;
use crate::live::{Reload, Value, item};
use crate::widgets::ConfirmButton;

/// Uses this browser's origin, which a tunnel or a proxy may have changed.
pub fn get_absolute_url(path: &str) -> String {
    window().location().origin().unwrap_or_default() + path
}

/// A secret that the server returns only once.
#[component]
pub fn Secret(label: &'static str, text: String) -> impl IntoView {
    let (field, is_copied) = (NodeRef::<Input>::new(), RwSignal::new(false));
    // Takes the focus if the form that had it was removed.
    Effect::new(move || {
        let is_focus_lost = document().active_element() == document().body().map(Into::into);
        if let Some(field) = field.get().filter(|_| is_focus_lost) {
            _ = field.focus();
        }
    });
    let copy = move |_| {
        let Some(field) = field.get() else { return };
        field.select();
        // Browsers offer the clipboard only over HTTPS and on localhost. Elsewhere the text is just selected.
        if window().is_secure_context() {
            _ = window().navigator().clipboard().write_text(&field.value());
            is_copied.set(true);
        }
    };
    view! {
        <div class="secret">
            <input type="text" readonly aria-label=label value=text node_ref=field />
            <button class="primary" on:click=copy>
                {move || if is_copied.get() { "Copied" } else { "Copy" }}
            </button>
            <p class="note">"Copy it now. It is not stored, so it cannot be shown again later."</p>
        </div>
    }
    .into_any()
}

/// Asks `question`, makes the call and reloads the list.
pub fn render_destructive_button<F>(
    label: &'static str,
    question: String,
    call: impl Fn() -> F + Send + Sync + 'static,
) -> AnyView
where
    F: Future<Output = Result<Answer<()>, ServerFnError>> + 'static,
{
    let (Reload(reload), errand) = (expect_context(), Errand::new());
    let on_confirm = Callback::new(move |()| errand.run(ask(call()), move |()| reload.notify()));
    view! {
        <ConfirmButton label question class="quiet" on_confirm />
        {errand.alert()}
    }
    .into_any()
}

/// A table with a `tbody` per item. An item's rows, and their unsaved input, last as long as its id is listed.
pub fn render_table<T: Value>(
    label: &'static str,
    headings: &[&'static str],
    items: Memo<Vec<T>>,
    get_id: fn(&T) -> i64,
    render_rows: impl Fn(Memo<T>) -> AnyView + Clone + Send + 'static,
) -> AnyView {
    let render_heading = |&text: &&'static str| view! { <th scope="col">{text}</th> };
    let render_item = move |first: T| {
        let id = get_id(&first);
        let find = move |items: &Vec<T>| items.iter().find(|item| get_id(item) == id).cloned();
        view! { <tbody>{render_rows(item(items, first, find))}</tbody> }
    };
    view! {
        <div class="roster" hidden=move || items.read().is_empty()>
            <table aria-label=label>
                <thead>
                    <tr>
                        {headings.iter().map(render_heading).collect_view()} <th scope="col">
                            <span class="unseen">"Actions"</span>
                        </th>
                    </tr>
                </thead>
                <For each=move || items.get() key=get_id children=render_item />
            </table>
        </div>
    }
    .into_any()
}

/// A narrow table has no header, and shows `heading` before the text instead.
pub fn render_cell(heading: &'static str, text: impl Into<Signal<String>>) -> AnyView {
    view! { <td data-heading=heading>{text.into()}</td> }.into_any()
}

pub fn format_author(name: Option<String>) -> String {
    name.unwrap_or_else(|| "the command line".to_owned())
}
