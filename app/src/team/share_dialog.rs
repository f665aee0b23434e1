//! Lists a subject's active links, and creates one on request.

use std::time::Duration;

use leptos::prelude::*;
use medladder_core::access::Subject;
use medladder_core::team::{NewLink, Share, ShareChange, ShareRequest, ShareTerms};

use super::share_form::ShareForm;
use super::share_table::render_share_table;
use crate::address::Address;
use crate::calls::ask;
use crate::calls::team::{create_share, list_subject_shares};
use crate::errand::Errand;
use crate::live::{IDLE, Loading, PageData, part, polled};

#[derive(Clone, Copy)]
pub struct ShareDialogContext {
    pub subject: Signal<Subject>,
    /// Kept while the page is open, since the server stores only their hashes.
    pub created_links: RwSignal<Vec<NewLink>>,
}

impl PageData for Vec<Share> {
    type Key = Subject;

    fn load(subject: Subject) -> Loading<Self> {
        Box::pin(ask(list_subject_shares(subject)))
    }

    fn stale_after(&self) -> Option<Duration> {
        Some(IDLE)
    }
}

fn describe_scope(subject: &Subject) -> &'static str {
    match subject {
        Subject::Run(_) => "this run, with all its questions, prompts and replies",
        Subject::Question { .. } => "this question, with its examples, prompts and replies",
        Subject::Comparison { .. } => "this comparison, with the replies of both runs",
    }
}

#[component]
pub fn ShareDialog() -> impl IntoView {
    let ShareDialogContext {
        subject,
        created_links,
    } = expect_context();
    let query = Address::current().shared_query();
    let (shares, reload) = polled::<Vec<Share>>(Memo::new(move |_| subject.get()));
    provide_context(reload);
    // The form closes once it has created a link, so that a second Enter creates no other.
    let (is_form_open, errand) = (RwSignal::new(true), Errand::new());
    let create = Callback::new(move |change: ShareChange| {
        let request = ShareRequest {
            subject: subject.get(),
            view: query.get().to_string().trim_start_matches('?').to_owned(),
            label: change.label.unwrap_or_default(),
            terms: ShareTerms {
                with_comments: change.with_comments.unwrap_or_default(),
                days: change.days.flatten(),
            },
        };
        // Outside `run`'s callback, which is skipped if the dialog has been closed meanwhile.
        let call = async move {
            let link = ask(create_share(request)).await?;
            created_links.try_update(|links| links.push(link));
            Ok(())
        };
        errand.run(call, move |()| {
            is_form_open.set(false);
            reload.0.notify();
        });
    });
    let form = move || match is_form_open.get() {
        true => view! { <ShareForm errand on_submit=create /> }.into_any(),
        false => view! {
            <button on:click=move |_| is_form_open.set(true)>"Create another link"</button>
        }
        .into_any(),
    };
    let status = move || match shares.read().as_ref().map(Vec::len) {
        None => "Loading the active links…".to_owned(),
        Some(0) => "No active links".to_owned(),
        Some(count) => format!("Active links: {count}"),
    };
    let listed = part(shares, |shares| shares.clone().unwrap_or_default());
    view! {
        <p>
            {move || format!(
                "Anyone who has the link can read {}. They need no account. The link opens on your current view.",
                describe_scope(&subject.read()),
            )}
        </p>
        <p class="note" hidden=move || query.read().text("among").is_empty()>
            "The link omits your question filter if it depends on another run, or on comments or tags that the link does not show."
        </p>
        <div>{form}</div>
        <p class="link-count" role="status">{status}</p>
        {render_share_table(listed, Some(created_links))}
    }
}
