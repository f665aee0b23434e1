//! A person's own password and API tokens.

use std::time::Duration;

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos_meta::Title;
use medladder_core::format::moment;
use medladder_core::team::{ApiToken, NewToken, SHORTEST_PASSWORD};

use super::describe_role;
use super::widgets::{Secret, render_cell, render_destructive_button, render_table};
use crate::calls::ask;
use crate::calls::team::{change_password, create_token, list_tokens, revoke_token};
use crate::errand::Errand;
use crate::live::{IDLE, Loading, PageData, Reload, live, part};
use crate::viewer::viewer;

impl PageData for Vec<ApiToken> {
    type Key = ();

    fn load((): ()) -> Loading<Self> {
        Box::pin(ask(list_tokens()))
    }

    fn stale_after(&self) -> Option<Duration> {
        Some(IDLE)
    }
}

#[component]
pub fn AccountPage() -> impl IntoView {
    let page = |tokens: Memo<Vec<ApiToken>>| {
        let (name, role) = viewer()
            .person()
            .map(|me| (me.name.clone(), me.role))
            .unzip();
        view! {
            <div class="page-head">
                <div>
                    <h1>{name}</h1>
                    <p class="byline">{role.map(describe_role)}</p>
                </div>
                <form method="post" action="/sign-out">
                    <button>"Sign out"</button>
                </form>
            </div>
            <Tokens tokens />
            <Password />
        }
        .into_any()
    };
    view! {
        <Title text="Your account" />
        {live(Memo::new(|_| ()), page)}
    }
}

#[component]
fn Tokens(tokens: Memo<Vec<ApiToken>>) -> impl IntoView {
    let Reload(reload) = expect_context();
    let errand = Errand::new();
    let (name, created) = (
        RwSignal::new(String::new()),
        RwSignal::new(None::<NewToken>),
    );
    let create = move |event: SubmitEvent| {
        event.prevent_default();
        errand.run(ask(create_token(name.get())), move |token| {
            created.set(Some(token));
            name.set(String::new());
            reload.notify();
        })
    };
    let active_token = part(tokens, move |tokens| {
        created
            .get()
            .filter(|new| tokens.iter().any(|listed| listed.id == new.id))
    });
    view! {
        <section class="card stack" aria-labelledby="tokens-title">
            <div class="card-head">
                <h2 id="tokens-title">"API tokens"</h2>
                <span class="note">
                    "A token gives a script your permissions. Send it as "
                    <code>"Authorization: Bearer TOKEN"</code> "."
                </span>
            </div>
            <form class="inline-form" on:submit=create>
                <label class="field">
                    "Token name" <input type="text" required bind:value=name />
                </label>
                <button>"Create token"</button>
            </form>
            {errand.alert()}
            {move || active_token.get().map(|new| view! { <Secret label="New token" text=new.token /> })}
            {render_table("Your tokens", &["Token", "Created"], tokens, |token| token.id, render_token_row)}
        </section>
    }
}

fn render_token_row(token: Memo<ApiToken>) -> AnyView {
    let ApiToken {
        id,
        name,
        created_at,
    } = token.get_untracked();
    let question = format!(
        "Revoke the token “{name}”? Scripts that use it lose access. This cannot be undone."
    );
    view! {
        <tr>
            <th scope="row">{name}</th>
            {render_cell("Created", moment(created_at))}
            <td class="row-actions">
                {render_destructive_button("Revoke", question, move || revoke_token(id))}
            </td>
        </tr>
    }
    .into_any()
}

#[component]
fn Password() -> impl IntoView {
    let errand = Errand::new();
    let (current, new) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let change = move |event: SubmitEvent| {
        event.prevent_default();
        errand.run(ask(change_password(current.get(), new.get())), move |()| {
            // The fields are required, so the form cannot be sent again while the next page loads.
            current.set(String::new());
            _ = window().location().set_href("/sign-in")
        })
    };
    view! {
        <section class="card stack" aria-labelledby="password-title">
            <div class="card-head">
                <h2 id="password-title">"Password"</h2>
                <span class="note">
                    {format!(
                        "At least {SHORTEST_PASSWORD} characters. Changing it signs you out on all devices.",
                    )}
                </span>
            </div>
            <form class="inline-form" on:submit=change>
                <label class="field">
                    "Current password"
                    <input
                        type="password"
                        autocomplete="current-password"
                        required
                        bind:value=current
                    />
                </label>
                <label class="field">
                    "New password"
                    <input type="password" autocomplete="new-password" minlength=SHORTEST_PASSWORD required bind:value=new />
                </label>
                <button>"Change password"</button>
            </form>
            {errand.alert()}
        </section>
    }
}
