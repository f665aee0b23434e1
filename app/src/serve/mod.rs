//! The dashboard's side of the HTTP server. Every request arrives with its `Gate`.

mod calls;
mod entry;
mod pages;
mod share_view;
mod shell;
mod site;

use axum::Router;
use axum::http::{HeaderValue, header};
use axum::routing::{get, post};
pub use entry::SESSION_KEY;
pub use site::Site;
use tower_http::compression::{CompressionLayer, CompressionLevel};
use tower_http::set_header::SetResponseHeaderLayer;

/// Pages, their calls under `/ui`, and the forms for signing in.
/// It has a fallback: the page for an unknown address.
pub fn router(site: Site) -> Router {
    // It fails only if an executor is set already.
    _ = any_spawner::Executor::init_tokio();
    Router::new()
        .route("/ui/{name}", post(calls::call))
        .route("/sign-in", get(entry::sign_in_form).post(entry::sign_in))
        .route("/sign-out", post(entry::sign_out))
        .route("/join/{secret}", get(entry::join_form).post(entry::join))
        .route("/share/{secret}", get(pages::open_share))
        .route("/share/{secret}/", get(pages::open_share))
        .fallback(get(pages::page))
        .with_state(site)
        .layer(SetResponseHeaderLayer::if_not_present(
            header::CACHE_CONTROL,
            HeaderValue::from_static("no-store"),
        ))
        // Pages are made anew each time, and higher levels cost milliseconds for a few kilobytes.
        .layer(CompressionLayer::new().quality(CompressionLevel::Precise(2)))
}
