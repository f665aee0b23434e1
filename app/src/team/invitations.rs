//! Creating and revoking invitations.

use leptos::prelude::*;
use medladder_core::access::Role;
use medladder_core::format::moment;
use medladder_core::team::{INVITATION_DAYS, Invitation, NewLink};

use super::describe_role;
use super::people::list_role_options;
use super::widgets::{
    Secret, format_author, get_absolute_url, render_cell, render_destructive_button, render_table,
};
use crate::calls::ask;
use crate::calls::team::{invite, withdraw_invitation};
use crate::errand::Errand;
use crate::live::{Reload, part};
use crate::widgets::Select;

const HEADINGS: [&str; 3] = ["Pending invitation", "Created by", "Expires"];

#[component]
pub fn Invitations(invitations: Memo<Vec<Invitation>>) -> impl IntoView {
    let (Reload(reload), errand) = (expect_context(), Errand::new());
    let (role, created) = (
        RwSignal::new(Role::Reviewer),
        RwSignal::new(None::<NewLink>),
    );
    let create = move |_| {
        errand.run(ask(invite(role.get())), move |link| {
            created.set(Some(link));
            reload.notify();
        })
    };
    let pending_link = part(invitations, move |invitations| {
        created
            .get()
            .filter(|link| invitations.iter().any(|listed| listed.id == link.id))
    });
    let secret = move || {
        let text = get_absolute_url(&pending_link.get()?.path);
        Some(view! { <Secret label="Invitation link" text /> })
    };
    view! {
        <section class="card stack" aria-labelledby="invite-title">
            <div class="card-head">
                <h2 id="invite-title">"Invite a person"</h2>
                <span class="note">
                    {format!("An invitation can be used once, within {INVITATION_DAYS} days.")}
                </span>
            </div>
            <div class="actions">
                <label for="invited-role">"Role"</label>
                <Select
                    id="invited-role"
                    options=list_role_options()
                    value=Signal::derive(move || role.get().to_string())
                    on_choice=move |chosen: String| role.set(chosen.parse().unwrap_or(Role::Reviewer))
                />
                <button on:click=create>"Create invitation"</button>
                <span class="note">{move || describe_role(role.get())}</span>
            </div>
            {errand.alert()}
            {secret}
            {render_table("Pending invitations", &HEADINGS, invitations, |invitation| invitation.id, render_row)}
        </section>
    }
}

fn render_row(invitation: Memo<Invitation>) -> AnyView {
    let Invitation {
        id,
        role,
        created_by,
        expires_at,
    } = invitation.get_untracked();
    let question = format!("Revoke this invitation for a new {role}? Its link stops working.");
    view! {
        <tr>
            <th scope="row">{format!("New {role}")}</th>
            {render_cell(HEADINGS[1], format_author(created_by))}
            {render_cell(HEADINGS[2], moment(expires_at))}
            <td class="row-actions">
                {render_destructive_button("Revoke", question, move || withdraw_invitation(id))}
            </td>
        </tr>
    }
    .into_any()
}
