//! The button for an action that cannot be undone.

use leptos::html::Dialog;
use leptos::prelude::*;

/// Runs `on_confirm` only after the user answers `question` in a modal dialog.
#[component]
pub fn ConfirmButton(
    #[prop(into)] label: String,
    /// Names the object and the consequence: "Delete this comment? This cannot be undone."
    #[prop(into)]
    question: String,
    #[prop(into)] on_confirm: Callback<()>,
    /// The label of the dialog's confirming button. Defaults to `label`.
    #[prop(optional)]
    confirm_label: Option<&'static str>,
    /// The CSS class of the button on the page, such as "quiet".
    #[prop(optional)]
    class: &'static str,
) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let confirm_label = confirm_label.map_or_else(|| label.clone(), str::to_owned);
    let dialog = move || {
        is_open
            .get()
            .then(|| render_dialog(question.clone(), confirm_label.clone(), is_open, on_confirm))
    };
    view! {
        <button type="button" class=class aria-haspopup="dialog" on:click=move |_| is_open.set(true)>
            {label}
        </button>
        {dialog}
    }
    .into_any()
}

fn render_dialog(
    question: String,
    confirm_label: String,
    is_open: RwSignal<bool>,
    on_confirm: Callback<()>,
) -> AnyView {
    let dialog = NodeRef::<Dialog>::new();
    Effect::new(move || _ = dialog.get().map(|dialog| dialog.show_modal()));
    // Unlike removing the element, `close` returns the focus to the button on the page.
    let close = move || dialog.get_untracked().inspect(|dialog| dialog.close());
    let confirm = move |_| {
        close();
        on_confirm.run(());
    };
    // The first button gets the focus, so a stray Enter changes nothing.
    view! {
        <dialog
            class="confirmation"
            role="alertdialog"
            aria-label=question.clone()
            node_ref=dialog
            on:close=move |_| _ = is_open.try_set(false)
        >
            <p>{question.clone()}</p>
            <div class="actions">
                <button type="button" on:click=move |_| _ = close()>
                    "Go back"
                </button>
                <button type="button" class="danger" on:click=confirm>
                    {confirm_label}
                </button>
            </div>
        </dialog>
    }
    .into_any()
}
