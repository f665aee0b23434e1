//! Pages, sent whole once their data is there, so that they can be read without any script.

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use leptos::prelude::*;
use medladder_core::access::Viewer;
use medladder_core::team::{Share, Teaser};
use medladder_runner::Gate;

use super::Site;
use super::share_view::{parse_sides, resolve_view};
use super::shell::{dashboard, lobby};
use crate::address::{Query, find_redirect, share_prefix, subject_address};

pub async fn page(
    State(site): State<Site>,
    Extension(gate): Extension<Gate>,
    request: Request,
) -> Response {
    if *gate.viewer() == Viewer::SignedOut {
        return turn_away(&site, request.uri());
    }
    let query = Query::parse(request.uri().query().unwrap_or_default());
    if let Some(url) = find_redirect(request.uri().path(), &query, "") {
        return Redirect::to(&url).into_response();
    }
    let teaser = teaser(&gate, &query).await;
    let provide_gate = move || provide_context(gate.clone());
    leptos_axum::render_app_async_with_context(provide_gate, move || {
        dashboard(&site, teaser.clone())
    })(request)
    .await
}

/// A share link leads to its subject's page, in the view that was shared.
pub async fn open_share(
    State(site): State<Site>,
    Extension(gate): Extension<Gate>,
    share: Option<Extension<Share>>,
    uri: Uri,
) -> Response {
    let Some(Extension(share)) = share else {
        return turn_away(&site, &uri);
    };
    let page = subject_address(&share.subject, &resolve_view(&gate, &share).await);
    Redirect::to(&format!("{}{page}", share_prefix(uri.path()))).into_response()
}

async fn teaser(gate: &Gate, query: &Query) -> Option<Teaser> {
    let subject = &gate.viewer().visit()?.subject;
    // The page itself will say what is wrong.
    gate.open(subject.clone())
        .ok()?
        .teaser(subject, parse_sides(query))
        .await
        .ok()
}

fn turn_away(site: &Site, uri: &Uri) -> Response {
    if share_prefix(uri.path()).is_empty() {
        let next = uri
            .path_and_query()
            .map(|next| next.as_str())
            .filter(|next| *next != "/");
        let query = Query::default().with("next", next.unwrap_or_default());
        return Redirect::to(&format!("/sign-in{query}")).into_response();
    }
    let advice = view! {
        <p>
            "It has expired, was revoked, or was only partly copied. Ask the sender for a new link."
        </p>
    };
    lobby(
        site,
        StatusCode::NOT_FOUND,
        "This link does not work",
        advice.into_any(),
    )
}
