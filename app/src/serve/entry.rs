//! Signing in and out, and joining by invitation. Plain forms, which work without scripts and with password managers.

use axum::extract::{Path, RawQuery, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use leptos::prelude::*;
use medladder_core::access::PersonId;
use medladder_core::team::{Admission, SHORTEST_PASSWORD};
use medladder_runner::{Gate, LabError};
use serde::Deserialize;
use tower_sessions::Session;

use super::Site;
use super::shell::lobby;
use crate::address::Query;
use crate::calls::Failure;
use crate::team::describe_role;

/// Where a session keeps its person.
pub const SESSION_KEY: &str = "person";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Credentials {
    name: String,
    password: String,
}

pub async fn sign_in_form(
    State(site): State<Site>,
    Extension(gate): Extension<Gate>,
    RawQuery(query): RawQuery,
) -> Response {
    match gate.viewer().person() {
        Some(_) => Redirect::to(&next_page(query)).into_response(),
        None => sign_in_page(&site, String::new(), None),
    }
}

pub async fn sign_in(
    State(site): State<Site>,
    Extension(gate): Extension<Gate>,
    session: Session,
    RawQuery(query): RawQuery,
    Form(Credentials { name, password }): Form<Credentials>,
) -> Response {
    match enter(&session, gate.sign_in(&name, &password).await).await {
        Ok(()) => Redirect::to(&next_page(query)).into_response(),
        Err(error) => sign_in_page(&site, name, Some(error)),
    }
}

pub async fn sign_out(State(site): State<Site>, session: Session) -> Response {
    match session.flush().await {
        Ok(()) => Redirect::to("/sign-in").into_response(),
        Err(error) => dead_end(&site, LabError::Internal(error.into())),
    }
}

pub async fn join_form(
    State(site): State<Site>,
    Extension(gate): Extension<Gate>,
    Path(secret): Path<String>,
) -> Response {
    join_page(&site, gate.admission(&secret).await, String::new(), None)
}

pub async fn join(
    State(site): State<Site>,
    Extension(gate): Extension<Gate>,
    session: Session,
    Path(secret): Path<String>,
    Form(Credentials { name, password }): Form<Credentials>,
) -> Response {
    match enter(&session, gate.join(&secret, &name, &password).await).await {
        Ok(()) => Redirect::to("/").into_response(),
        Err(error) => join_page(&site, gate.admission(&secret).await, name, Some(error)),
    }
}

async fn enter(session: &Session, person: Result<PersonId, LabError>) -> Result<(), LabError> {
    let person = person?;
    let started = async {
        // An id that somebody planted beforehand must not become a signed-in one.
        session.cycle_id().await?;
        session.insert(SESSION_KEY, person).await
    };
    started
        .await
        .map_err(|error| LabError::Internal(error.into()))
}

/// Only a page of this server: browsers read `//host` and `/\host` as another site.
fn next_page(query: Option<String>) -> String {
    let query = Query::parse(&query.unwrap_or_default());
    let is_own = |next: &&str| {
        next.starts_with('/')
            && !next[1..].starts_with(['/', '\\'])
            && next.bytes().all(|byte| byte.is_ascii_graphic())
    };
    Some(query.text("next"))
        .filter(is_own)
        .unwrap_or("/")
        .to_owned()
}

fn sign_in_page(site: &Site, name: String, error: Option<LabError>) -> Response {
    let (status, notice) = outcome(error);
    let form = view! {
        <form method="post">
            {notice} {name_field(name, false)}
            <label class="field">
                "Password"
                <input type="password" name="password" autocomplete="current-password" required />
            </label> <button class="primary">"Sign in"</button>
        </form>
        <p class="note">
            "No account? Ask an admin for an invitation. On a new server, create the first account with the link that it prints at startup."
        </p>
        <p class="note">
            "Forgot your password? Ask the person who runs the server for a reset link. The command is "
            <code>"medladder people reset NAME"</code> "."
        </p>
    };
    lobby(site, status, "Sign in", form.into_any())
}

fn join_page(
    site: &Site,
    admission: Result<Admission, LabError>,
    name: String,
    error: Option<LabError>,
) -> Response {
    let (title, about, known_name) = match admission {
        Err(error) => return dead_end(site, error),
        Ok(Admission::Owner) => (
            "Create the owner's account",
            "You will be the first admin, and can invite other people.".to_owned(),
            None,
        ),
        Ok(Admission::Newcomer(role)) => (
            "Join the team",
            format!("Your role will be {role}. {}", describe_role(role)),
            None,
        ),
        Ok(Admission::NewPassword { name }) => (
            "Set a new password",
            "This signs you out on all other devices.".to_owned(),
            Some(name),
        ),
    };
    let is_known = known_name.is_some();
    let (status, notice) = outcome(error);
    let form = view! {
        <p>{about}</p>
        <form method="post">
            {notice} {name_field(known_name.unwrap_or(name), is_known)}
            <label class="field">
                "Password"
                <input
                    type="password"
                    name="password"
                    autocomplete="new-password"
                    minlength=SHORTEST_PASSWORD
                    required
                /> <span class="note">{format!("At least {SHORTEST_PASSWORD} characters.")}</span>
            </label>
            <button class="primary">
                {if is_known { "Set the password" } else { "Create the account" }}
            </button>
        </form>
    };
    lobby(site, status, title, form.into_any())
}

fn name_field(name: String, is_fixed: bool) -> impl IntoView {
    view! {
        <label class="field">
            "Name"
            <input
                type="text"
                name="name"
                value=name
                autocomplete="username"
                readonly=is_fixed
                required
                autofocus
            />
        </label>
    }
}

fn dead_end(site: &Site, error: LabError) -> Response {
    let (status, notice) = outcome(Some(error));
    let content = view! {
        {notice}
        <a class="button" href="/sign-in">
            "Sign in"
        </a>
    };
    lobby(site, status, "Cannot continue", content.into_any())
}

fn outcome(error: Option<LabError>) -> (StatusCode, AnyView) {
    let Some(error) = error else {
        return (StatusCode::OK, ().into_any());
    };
    let is_throttled = matches!(error, LabError::Throttled(_));
    let failure = Failure::from(error);
    let status = if is_throttled {
        StatusCode::TOO_MANY_REQUESTS
    } else {
        failure.status()
    };
    (
        status,
        view! {
            <p class="notice bad" role="alert">
                {failure.to_string()}
            </p>
        }
        .into_any(),
    )
}
