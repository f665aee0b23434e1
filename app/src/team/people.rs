//! The team's accounts, for admins.

use std::time::Duration;

use leptos::prelude::*;
use leptos_meta::Title;
use medladder_core::access::Role;
use medladder_core::format::moment;
use medladder_core::team::{Account, Team};
use strum::VariantArray;

use super::invitations::Invitations;
use super::widgets::{render_cell, render_destructive_button, render_table};
use crate::calls::ask;
use crate::calls::team::{load_team, set_role};
use crate::errand::Errand;
use crate::live::{IDLE, Loading, PageData, Reload, live, part};
use crate::viewer::viewer;
use crate::widgets::Select;

const DEACTIVATED: &str = "deactivated";

impl PageData for Team {
    type Key = ();

    fn load((): ()) -> Loading<Self> {
        Box::pin(ask(load_team()))
    }

    fn stale_after(&self) -> Option<Duration> {
        Some(IDLE)
    }
}

pub(super) fn list_role_options() -> Vec<(String, String)> {
    Role::VARIANTS
        .iter()
        .map(|role| (role.to_string(), role.to_string()))
        .collect()
}

#[component]
pub fn PeoplePage() -> impl IntoView {
    let render_page = |team: Memo<Team>| {
        let accounts = part(team, |team| team.people.clone());
        view! {
            <div class="page-head">
                <h1>"People"</h1>
            </div>
            <section class="card" aria-label="Accounts">
                {render_table("Accounts", &["Name", "Joined", "Role"], accounts, |account| account.id, render_row)}
                <p class="note">"To reactivate a deactivated person, give them a role."</p>
            </section>
            <Invitations invitations=part(team, |team| team.invitations.clone()) />
        }
        .into_any()
    };
    view! {
        <Title text="People" />
        {live(Memo::new(|_| ()), render_page)}
    }
}

fn render_row(account: Memo<Account>) -> AnyView {
    let Account {
        id,
        name,
        created_at,
        ..
    } = account.get_untracked();
    let is_active = part(account, |account| account.role.is_some());
    let question = format!(
        "Deactivate {name}? They are signed out, and their API tokens, invitations and share links are revoked permanently. Their comments, tags and flags are kept."
    );
    let deactivate = move || {
        let render = || {
            render_destructive_button("Deactivate", question.clone(), move || set_role(id, None))
        };
        is_active.get().then(render)
    };
    view! {
        <tr>
            <th scope="row">{name}</th>
            {render_cell("Joined", moment(created_at))}
            <td class="role" data-heading="Role">{render_role_editor(account)}</td>
            <td class="row-actions">{deactivate}</td>
        </tr>
    }
    .into_any()
}

fn render_role_editor(account: Memo<Account>) -> AnyView {
    let (Reload(reload), errand) = (expect_context(), Errand::new());
    let Account { id, name, .. } = account.get_untracked();
    let saved = part(account, |account| account.role);
    let draft = RwSignal::new(None::<Role>);
    Effect::new(move || {
        if draft.get().is_some() && draft.get() == saved.get() {
            draft.set(None);
        }
    });
    let shown = Signal::derive(move || {
        let role = draft.get().or(saved.get());
        role.map_or(DEACTIVATED.to_owned(), |role| role.to_string())
    });
    let options = Signal::derive(move || {
        let mut options = list_role_options();
        if saved.get().is_none() {
            options.push((DEACTIVATED.to_owned(), DEACTIVATED.to_owned()));
        }
        options
    });
    let is_own = viewer().person().is_some_and(|me| me.id == id);
    let save_label = format!("Save the role of {name}");
    let save_button = move || match draft.get() {
        // Only another admin could undo this.
        Some(role) if is_own => render_destructive_button(
            "Save",
            format!("Change your own role to {role}? You will no longer be able to manage people."),
            move || set_role(id, Some(role)),
        ),
        role => view! {
            <button
                class="quiet"
                aria-label=save_label.clone()
                disabled=move || role.is_none() || errand.is_busy()
                on:click=move |_| {
                    if role.is_some() {
                        errand.run(ask(set_role(id, role)), move |()| reload.notify());
                    }
                }
            >
                "Save"
            </button>
        }
        .into_any(),
    };
    let field_id = format!("role-{id}");
    view! {
        <label class="unseen" for=field_id.clone()>{format!("Role of {name}")}</label>
        <Select id=field_id options value=shown on_choice=move |role: String| draft.set(role.parse().ok()) />
        {save_button}
        {errand.alert()}
    }
    .into_any()
}
