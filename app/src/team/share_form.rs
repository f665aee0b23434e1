//! The label and the terms of a new or an existing share link.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use medladder_core::team::{LONGEST_NAME, Share, ShareChange, USUAL_SHARE_DAYS};

use crate::errand::Errand;
use crate::widgets::Select;

const UNCHANGED: &str = "unchanged";

const EXPIRY_OPTIONS: [(&str, &str); 6] = [
    (UNCHANGED, "No change"),
    ("1", "In 1 day"),
    ("7", "In 7 days"),
    ("30", "In 30 days"),
    ("365", "In 1 year"),
    ("never", "Never"),
];

/// `on_submit` gets only the fields that differ from `share`, so it undoes no one else's edit.
#[component]
pub fn ShareForm(
    /// The link to edit. Without it, the form is for a new link.
    #[prop(optional)]
    share: Option<Share>,
    errand: Errand,
    on_submit: Callback<ShareChange>,
) -> impl IntoView {
    let is_new = share.is_none();
    let (id, saved_label, saved_with_comments) = share
        .map(|share| (share.id, share.label, share.with_comments))
        .unwrap_or_default();
    let label = RwSignal::new(saved_label.clone());
    let with_comments = RwSignal::new(saved_with_comments);
    let expiry = RwSignal::new(match is_new {
        true => USUAL_SHARE_DAYS.to_string(),
        false => UNCHANGED.to_owned(),
    });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        on_submit.run(ShareChange {
            label: Some(label.get()).filter(|label| *label != saved_label),
            with_comments: Some(with_comments.get()).filter(|&is_on| is_on != saved_with_comments),
            days: (expiry.get() != UNCHANGED).then(|| expiry.get().parse().ok()),
        });
    };
    let options = EXPIRY_OPTIONS[usize::from(is_new)..].iter();
    let options = Vec::from_iter(options.map(|&(value, text)| (value.to_owned(), text.to_owned())));
    let expiry_id = format!("share-expiry-{id}");
    view! {
        <form class="share-form" aria-label=if is_new { "New link" } else { "Edit link" } on:submit=submit>
            <label class="field">
                "Label (optional, seen only by your team)"
                <input type="text" maxlength=LONGEST_NAME placeholder="Who is it for?" bind:value=label />
            </label>
            <div class="field">
                <label for=expiry_id.clone()>"Expires"</label>
                <Select id=expiry_id options value=expiry on_choice=move |value| expiry.set(value) />
            </div>
            <label class="switch">
                <input
                    type="checkbox"
                    prop:checked=with_comments
                    on:change=move |event| with_comments.set(event_target_checked(&event))
                />
                "Show comments, tags and their authors"
            </label>
            <button class="primary">
                {errand.label(if is_new { "Create link" } else { "Save" }, "Saving…")}
            </button>
            {errand.alert()}
        </form>
    }
    .into_any()
}
