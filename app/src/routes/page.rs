//! A page whose code the browser fetches when it is first shown.
//!
//! The router's own lazy routes would leave the last page showing under the new address while they
//! wait, and end the whole program if the fetch fails.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use gloo_net::http::Request;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::ChooseView;
use wasm_split_helpers::SplitLoaderError;

use crate::calls::Failure;
use crate::live::BUSY;
use crate::timer::Latest;
use crate::widgets::Problem;

pub type Code = Result<fn() -> AnyView, SplitLoaderError>;

#[derive(Clone, Copy)]
pub struct Page {
    pub fetch: fn() -> Pin<Box<dyn Future<Output = Code>>>,
}

/// `medladder-bundle` moves all that only the component needs into the named file.
macro_rules! page {
    ($component:ident in $file:ident) => {{
        #[wasm_split_helpers::wasm_split($file, fallible)]
        fn code() -> $crate::routes::page::Code {
            Ok(|| $component().into_any())
        }
        $crate::routes::page::Page {
            fetch: || Box::pin(code()),
        }
    }};
}
pub(crate) use page;

impl Page {
    /// Shows a loading notice until the code arrives.
    pub fn render(self) -> AnyView {
        let mut fetching = (self.fetch)();
        let at_once = (fetching.as_mut()).poll(&mut Context::from_waker(Waker::noop()));
        if let Poll::Ready(Ok(show)) = at_once {
            return show();
        }
        let fetched = RwSignal::new(None);
        spawn_local(async move {
            fetched.try_set(Some(fetching.await.ok()));
        });
        let content = move || match fetched.get() {
            Some(Some(show)) => untrack(show),
            Some(None) => {
                reload_when_the_server_answers(Latest::new());
                view! { <Problem failure=Failure::Unreachable /> }.into_any()
            }
            None => view! {
                <p class="loading" role="status">
                    "Loading…"
                </p>
            }
            .into_any(),
        };
        content.into_any()
    }
}

impl ChooseView for Page {
    async fn choose(self) -> AnyView {
        self.render()
    }

    /// If the code does not arrive, the page stays as the server sent it.
    async fn preload(&self) {
        if (self.fetch)().await.is_err() {
            std::future::pending::<()>().await;
        }
    }
}

/// Fetching the file again would not do: an upgraded server no longer has it.
fn reload_when_the_server_answers(latest: Latest) {
    latest.after(BUSY, move |turn| {
        spawn_local(async move {
            let here = location().href().unwrap_or_default();
            let answer = Request::get(&here).send().await;
            match answer {
                _ if !turn.is_current() => {}
                Ok(answer) if answer.status() < 500 => _ = location().reload(),
                _ => reload_when_the_server_answers(latest),
            }
        });
    });
}
