//! Active share links, each with its buttons to edit and revoke it.

use leptos::prelude::*;
use medladder_core::access::{Role, Subject};
use medladder_core::format::moment;
use medladder_core::team::{NewLink, Share};

use super::share_form::ShareForm;
use super::widgets::{
    Secret, format_author, get_absolute_url, render_cell, render_destructive_button, render_table,
};
use crate::address::subject_address;
use crate::calls::ask;
use crate::calls::team::{change_share, revoke_share};
use crate::errand::Errand;
use crate::live::{Reload, part};
use crate::viewer::viewer;

const HEADINGS: [&str; 5] = ["Link", "Comments", "Created by", "Created", "Expires"];

fn describe_subject(subject: &Subject) -> String {
    match subject {
        Subject::Run(run) => format!("Run {run}"),
        Subject::Question {
            run,
            benchmark,
            row,
        } => format!("Question {row} of {benchmark}, run {run}"),
        Subject::Comparison {
            runs: [a, b],
            benchmark,
        } => {
            format!("Run {a} compared with run {b} on {benchmark}")
        }
    }
}

/// The URL of a link in `created_links` is shown in its row, so it goes when the link is revoked or expires.
pub fn render_share_table(
    shares: Memo<Vec<Share>>,
    created_links: Option<RwSignal<Vec<NewLink>>>,
) -> AnyView {
    let render = move |share| render_rows(share, created_links);
    render_table("Share links", &HEADINGS, shares, |share| share.id, render)
}

fn render_rows(share: Memo<Share>, created_links: Option<RwSignal<Vec<NewLink>>>) -> AnyView {
    let Reload(reload) = expect_context();
    let Share {
        id,
        subject,
        view,
        created_by,
        created_at,
        ..
    } = share.get_untracked();
    let viewer = viewer();
    let can_edit =
        viewer.may(Role::Admin) || viewer.person().map(|me| &me.name) == created_by.as_ref();
    let (is_editing, errand) = (RwSignal::new(false), Errand::new());
    let save = Callback::new(move |change| {
        errand.run(ask(change_share(id, change)), move |()| {
            is_editing.set(false);
            reload.notify();
        })
    });
    let render_detail_row = |content: AnyView| {
        view! {
            <tr class="detail">
                <td colspan="6">{content}</td>
            </tr>
        }
    };
    let editor = move || {
        is_editing.get().then(|| {
            let share = share.get_untracked();
            render_detail_row(view! { <ShareForm share errand on_submit=save /> }.into_any())
        })
    };
    let path = Memo::new(move |_| {
        let links = created_links?.get();
        Some(links.into_iter().find(|link| link.id == id)?.path)
    });
    let secret = move || {
        let text = get_absolute_url(&path.get()?);
        Some(render_detail_row(
            view! { <Secret label="Share link" text /> }.into_any(),
        ))
    };
    let comments = part(share, |share| {
        String::from(if share.with_comments {
            "Shown"
        } else {
            "Hidden"
        })
    });
    let expiry = part(share, |share| {
        share.expires_at.map_or("Never".to_owned(), moment)
    });
    let label = part(share, |share| share.label.clone());
    let title = describe_subject(&subject);
    let question = {
        let title = title.clone();
        move || {
            let name = label.with(|label| {
                if label.is_empty() {
                    title.clone()
                } else {
                    label.clone()
                }
            });
            format!(
                "Revoke the link “{name}”? It stops working for everyone who has it. This cannot be undone."
            )
        }
    };
    view! {
        <tr>
            <th scope="row">
                <a href=subject_address(&subject, &view)>{title}</a>
                " "
                <span class="link-label">{label}</span>
            </th>
            {render_cell(HEADINGS[1], comments)}
            {render_cell(HEADINGS[2], format_author(created_by))}
            {render_cell(HEADINGS[3], moment(created_at))}
            {render_cell(HEADINGS[4], expiry)}
            <td class="row-actions">
                {can_edit.then(|| view! {
                    <button class="quiet" on:click=move |_| is_editing.update(|is_on| *is_on = !*is_on)>
                        {move || if is_editing.get() { "Cancel" } else { "Edit" }}
                    </button>
                })}
                {move || render_destructive_button("Revoke", question(), move || revoke_share(id))}
            </td>
        </tr>
        {editor}
        {secret}
    }
    .into_any()
}
