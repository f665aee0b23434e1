//! A page's data: loaded on the server first, then kept fresh by the browser.

use std::pin::Pin;
use std::time::Duration;

use gloo_net::http::{Method, RequestBuilder};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::Serialize;
use serde::de::DeserializeOwned;
use web_sys::RequestCache;

use crate::calls::{Answer, Failure};
use crate::embedded::EmbeddedJson;
use crate::scroll::ScrollMemory;
use crate::timer::{Latest, Turn};
use crate::widgets::Problem;

/// How often to ask while a run is active, or the server is away.
pub const BUSY: Duration = Duration::from_secs(1);
/// How often to ask when only another person or the command line could change something.
pub const IDLE: Duration = Duration::from_secs(5);

/// When a network goes away, a request may neither be answered nor fail.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);

pub trait Value: Clone + PartialEq + Send + Sync + 'static {}
impl<T: Clone + PartialEq + Send + Sync + 'static> Value for T {}

pub type Loading<T> = Pin<Box<dyn Future<Output = Answer<T>> + Send>>;

pub trait PageData: Value + Serialize + DeserializeOwned {
    /// What the URL asks for.
    type Key: Value;

    fn load(key: Self::Key) -> Loading<Self>;

    /// Nothing, if it will not change.
    fn stale_after(&self) -> Option<Duration>;
}

/// Loads the page's data again at once.
#[derive(Clone, Copy)]
pub struct Reload(pub Trigger);

/// Whether the page says that its data cannot be loaded, so that no part of it says so again.
#[derive(Clone, Copy)]
struct Warned(Memo<bool>);

/// A part of some data, which tells its readers only of its own changes.
///
/// Redrawing a link or a control takes the focus from it, so views around them read parts.
pub fn part<T: Value, U: Value>(
    whole: Memo<T>,
    pick: impl Fn(&T) -> U + Send + Sync + 'static,
) -> Memo<U> {
    Memo::new(move |_| whole.with(&pick))
}

/// Like `part`, for one that may go away. It keeps its last value until its view is removed.
pub fn item<T: Value, U: Value>(
    whole: Memo<T>,
    first: U,
    find: impl Fn(&T) -> Option<U> + Send + Sync + 'static,
) -> Memo<U> {
    Memo::new(move |last| {
        whole
            .with(&find)
            .unwrap_or_else(|| last.unwrap_or(&first).clone())
    })
}

/// Builds `page` once, when its data first arrives; later data reaches it through the memo.
pub fn live<T: PageData>(key: Memo<T::Key>, page: fn(Memo<T>) -> AnyView) -> impl IntoView {
    let load = move |()| T::load(key.get_untracked());
    let first = Resource::<_, EmbeddedJson>::new_with_options(|| (), load, false);
    let asked = StoredValue::new(key.get_untracked());
    let around = use_context::<Warned>();
    let loaded = move || {
        Suspend::new(async move {
            let answer = first.await;
            // On the server, leptos polls trial copies of this once. One that got through would build
            // the page, load its parts' data a second time, and give the browser those to hydrate with.
            #[cfg(feature = "ssr")]
            tokio::task::yield_now().await;
            untrack(|| follow(key, asked.get_value(), answer, page, around))
        })
    };
    view! {
        <Suspense fallback=|| {
            view! {
                <p class="loading" role="status">
                    "Loading…"
                </p>
            }
        }>{loaded}</Suspense>
    }
}

/// Data for a part of a page, which only the browser loads. It is absent until it arrives.
pub fn polled<T: PageData>(key: Memo<T::Key>) -> (Memo<Option<T>>, Reload) {
    start_polling(Feed::new(key, None, None))
}

/// Like `polled`, but the data is also absent from a change of `key` until the next response.
pub fn poll_per_key<T: PageData>(key: Memo<T::Key>) -> (Memo<Option<T>>, Reload) {
    let feed = Feed::new(key, None, None);
    Effect::watch(
        move || key.track(),
        move |(), _, _| feed.data.set(None),
        false,
    );
    start_polling(feed)
}

fn start_polling<T: PageData>(feed: Feed<T>) -> (Memo<Option<T>>, Reload) {
    let reload = Trigger::new();
    Effect::new(move || {
        reload.track();
        feed.key.track();
        feed.load(feed.latest.turn());
    });
    (Memo::new(move |_| feed.data.get()), Reload(reload))
}

/// Requests the headers of the page's icon, which costs the server no query.
fn check_connection(on_result: Box<dyn FnOnce(bool)>) {
    let icon = document().query_selector("link[rel=icon]").ok().flatten();
    let url = icon
        .and_then(|icon| icon.get_attribute("href"))
        .unwrap_or_default();
    let request = RequestBuilder::new(&url)
        .method(Method::HEAD)
        .cache(RequestCache::NoStore);
    spawn_local(async move { on_result(request.send().await.is_ok_and(|response| response.ok())) });
}

struct Feed<T: PageData> {
    key: Memo<T::Key>,
    /// The last that arrived. It stays on the page while the server is away.
    data: RwSignal<Option<T>>,
    failure: RwSignal<Option<Failure>>,
    latest: Latest,
    /// Whether to check the connection even if the data never changes.
    monitors_connection: bool,
}

impl<T: PageData> Clone for Feed<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: PageData> Copy for Feed<T> {}

impl<T: PageData> Feed<T> {
    fn new(key: Memo<T::Key>, data: Option<T>, failure: Option<Failure>) -> Self {
        Self {
            key,
            data: RwSignal::new(data),
            failure: RwSignal::new(failure),
            latest: Latest::new(),
            monitors_connection: false,
        }
    }

    fn load(self, turn: Turn) {
        let loading = T::load(self.key.get_untracked());
        spawn_local(async move {
            let answer = loading.await;
            self.accept(turn, answer);
        });
    }

    fn accept(self, turn: Turn, answer: Answer<T>) {
        if !turn.is_current() {
            return;
        }
        // The answer and its time-out race; this ends the turn for the loser.
        self.latest.turn();
        self.failure.set(answer.as_ref().err().cloned());
        if let Ok(data) = answer {
            self.data.set(Some(data));
        }
        self.plan();
    }

    fn plan(self) {
        let delay = match self.failure.get_untracked() {
            Some(failure) => failure.may_pass().then_some(BUSY),
            None => self
                .data
                .with_untracked(|data| data.as_ref()?.stale_after()),
        };
        let is_monitoring = self.monitors_connection && self.failure.read_untracked().is_none();
        if delay.is_none() && !is_monitoring {
            return;
        }
        self.latest.after(delay.unwrap_or(IDLE), move |turn| {
            match delay {
                Some(_) => self.load(turn),
                None => check_connection(Box::new(move |is_connected| match is_connected {
                    _ if !turn.is_current() => {}
                    true => self.plan(),
                    false => self.load(turn),
                })),
            }
            set_timeout(
                move || self.accept(turn, Err(Failure::Unreachable)),
                REQUEST_TIMEOUT,
            );
        });
    }
}

fn follow<T: PageData>(
    key: Memo<T::Key>,
    asked: T::Key,
    first: Answer<T>,
    page: fn(Memo<T>) -> AnyView,
    around: Option<Warned>,
) -> AnyView {
    let feed = Feed {
        monitors_connection: around.is_none(),
        ..Feed::new(key, first.clone().ok(), first.err())
    };
    let reload = Trigger::new();
    provide_context(Reload(reload));
    let scroll: ScrollMemory = expect_context();
    Effect::new(move |before: Option<()>| {
        reload.track();
        if key.get() == asked && before.is_none() {
            request_animation_frame(move || scroll.restore());
            feed.plan();
        } else {
            feed.load(feed.latest.turn());
        }
    });

    let has_data = move || feed.data.with(Option::is_some);
    let instead = Memo::new(move |_| {
        feed.failure
            .get()
            .filter(|failure| !failure.may_pass() || !has_data())
    });
    let is_said = move || {
        instead.with(Option::is_some) || around.is_some_and(|Warned(is_warned)| is_warned.get())
    };
    let beside = Memo::new(move |_| feed.failure.get().filter(|_| !is_said()));
    provide_context(Warned(part(beside, Option::is_some)));
    let content = move || match instead.get() {
        Some(failure) => view! { <Problem failure /> }.into_any(),
        None => untrack(|| {
            page(Memo::new(move |_| {
                feed.data.get().expect("a page is shown only with its data")
            }))
        }),
    };
    let warning = move || {
        beside
            .get()
            .map(|failure| view! { <p class="offline">{format!("{failure} Trying again…")}</p> })
    };
    view! {
        <div role="alert">{warning}</div>
        {content}
    }
    .into_any()
}
