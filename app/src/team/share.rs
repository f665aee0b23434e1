//! The Share button. The browser fetches the dialog's code when it is first opened.

use leptos::html::Dialog;
use leptos::prelude::*;
use medladder_core::access::{Role, Subject};

use super::share_dialog::{ShareDialog, ShareDialogContext};
use crate::routes::page::page;
use crate::viewer::may;

/// For a page's `actions`. It shows only to those who may share.
#[component]
pub fn ShareButton(#[prop(into)] subject: Signal<Subject>) -> impl IntoView {
    let (dialog, is_open) = (NodeRef::<Dialog>::new(), RwSignal::new(false));
    provide_context(ShareDialogContext {
        subject,
        created_links: RwSignal::default(),
    });
    let open = move |_| {
        is_open.set(true);
        _ = dialog.get().map(|dialog| dialog.show_modal());
    };
    let close = move |_| _ = dialog.get().map(|dialog| dialog.close());
    let content = move || {
        is_open
            .get()
            .then(|| untrack(|| page!(ShareDialog in setup).render()))
    };
    may(Role::Member).then(|| {
        view! {
            <button aria-haspopup="dialog" on:click=open>
                "Share"
            </button>
            <dialog
                class="sharing"
                aria-label="Share"
                node_ref=dialog
                on:close=move |_| _ = is_open.try_set(false)
            >
                <div class="dialog-head">
                    <strong>"Share a read-only link"</strong>
                    <button on:click=close>"Close"</button>
                </div>
                {content}
            </dialog>
        }
        .into_any()
    })
}
