//! The URL, which holds all that decides a view.

mod section;

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_location, use_navigate};
use medladder_core::access::Subject;
use medladder_core::filter::QuestionFilter;
use medladder_core::run::RunId;
pub use section::{FILTER_KEYS, Section, VIEW_KEYS, find_redirect, parse_section_path};

use crate::calls::Selection;

/// A query string. The router's own map decodes twice, which would change a search for "%41".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query(pub BTreeMap<String, String>);

impl Query {
    pub fn parse(search: &str) -> Self {
        let pairs = form_urlencoded::parse(search.as_bytes());
        Self(
            pairs
                .map(|(key, value)| (key.into_owned(), value.into_owned()))
                .collect(),
        )
    }

    /// Empty if absent.
    pub fn text(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }

    pub fn value<T: FromStr>(&self, key: &str) -> Option<T> {
        Some(self.text(key))
            .filter(|text| !text.is_empty())?
            .parse()
            .ok()
    }

    pub fn set(&mut self, key: impl Into<String>, value: impl ToString) {
        self.0.insert(key.into(), value.to_string());
    }

    /// An empty value removes the key.
    pub fn with(mut self, key: &str, value: impl ToString) -> Self {
        match value.to_string() {
            value if value.is_empty() => self.0.remove(key),
            value => self.0.insert(key.to_owned(), value),
        };
        self
    }

    pub fn without(self, keys: &[&str]) -> Self {
        keys.iter().fold(self, |query, key| query.with(key, ""))
    }

    /// Removes every parameter but `keys`.
    pub fn only(self, keys: &[&str]) -> Self {
        (keys.iter()).fold(Self::default(), |kept, key| kept.with(key, self.text(key)))
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| !self.text(key).is_empty())
    }

    /// The items of a comma-separated value.
    pub fn list(&self, key: &str) -> Vec<String> {
        self.text(key)
            .split(',')
            .filter(|item| !item.is_empty())
            .map(str::to_owned)
            .collect()
    }

    pub fn page(&self) -> u32 {
        self.value("page").unwrap_or(1)
    }

    pub fn filter(&self) -> QuestionFilter {
        QuestionFilter {
            show: self.value("show").unwrap_or_default(),
            strategy: self.value("strategy"),
            baseline: self.value("baseline"),
            topic: self.value("topic"),
            search: self.text("q").to_owned(),
            among: self.value("among"),
        }
    }

    pub fn selection(&self, run: String) -> Selection {
        Selection {
            run,
            benchmark: self.value("benchmark"),
            filter: self.filter(),
        }
    }
}

/// With its question mark, or nothing.
impl fmt::Display for Query {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return Ok(());
        }
        let mut pairs = form_urlencoded::Serializer::new(String::new());
        write!(formatter, "?{}", pairs.extend_pairs(&self.0).finish())
    }
}

/// `/share/SECRET` at the start of a path, or nothing.
pub fn share_prefix(path: &str) -> &str {
    let secret = path
        .strip_prefix("/share/")
        .and_then(|rest| rest.split('/').next());
    &path[..secret.map_or(0, |secret| "/share/".len() + secret.len())]
}

/// Sends a shared page's calls and links through its share link.
#[cfg(feature = "hydrate")]
pub fn stay_within_share() {
    let path = window().location().pathname().unwrap_or_default();
    leptos::server_fn::client::set_server_url(share_prefix(path.leak()));
}

/// A path of this server as the viewer reaches it: a visitor does so through their share link.
pub fn own(path: impl fmt::Display) -> String {
    #[cfg(feature = "ssr")]
    if let Some(request) = use_context::<axum::http::request::Parts>() {
        return format!("{}{path}", share_prefix(request.uri.path()));
    }
    format!("{}{path}", leptos::server_fn::client::get_server_url())
}

pub fn run_path(run: RunId) -> String {
    own(format_args!("/runs/{run}"))
}

pub fn section_path(run: RunId, section: Section) -> String {
    run_path(run) + &section.path_suffix()
}

pub fn question_list_path(run: RunId) -> String {
    section_path(run, Section::Questions)
}

pub fn queue_path(run: RunId) -> String {
    section_path(run, Section::Review) + "/queue"
}

pub fn question_path(run: RunId, row: u32) -> String {
    own(format_args!("/runs/{run}/questions/{row}"))
}

/// The page of something shared, in a view given as a query string. It has no share link's prefix.
pub fn subject_address(subject: &Subject, view: &str) -> String {
    let query = Query::parse(view.trim_start_matches('?'));
    match subject {
        Subject::Run(run) => section::resolve_run_url(&format!("/runs/{run}"), query),
        Subject::Question {
            run,
            benchmark,
            row,
        } => format!(
            "/runs/{run}/questions/{row}{}",
            query.with("benchmark", benchmark)
        ),
        Subject::Comparison {
            runs: [a, b],
            benchmark,
        } => format!(
            "/compare{}",
            query.with("a", a).with("b", b).with("benchmark", benchmark)
        ),
    }
}

#[derive(Clone, Copy)]
pub struct Address {
    pub path: Memo<String>,
    pub query: Memo<Query>,
    navigate: Callback<(String, NavigateOptions)>,
}

impl Address {
    pub fn provide() -> Self {
        let (location, navigate) = (use_location(), use_navigate());
        let address = Self {
            path: location.pathname,
            query: Memo::new(move |_| Query::parse(&location.search.get())),
            navigate: Callback::new(move |(url, options): (String, _)| navigate(&url, options)),
        };
        // The router loses its place in the history after Forward, and would then leave the
        // address bar behind on a link to the page before. Restating the address tells it.
        Effect::new(move || {
            window_event_listener(leptos::ev::popstate, move |_| {
                address.replace(|query| query)
            });
        });
        provide_context(address);
        address
    }

    pub fn current() -> Self {
        expect_context()
    }

    /// This page's address with a changed query.
    pub fn link(self, change: impl FnOnce(Query) -> Query) -> String {
        format!("{}{}", self.path.get(), change(self.query.get()))
    }

    /// The query that a share link stores. On a run's page, it also names the section.
    pub fn shared_query(self) -> Memo<Query> {
        Memo::new(move |_| match parse_section_path(&self.path.get()) {
            None | Some((_, Section::Overview)) => self.query.get(),
            Some((_, section)) => self.query.get().with("section", section),
        })
    }

    /// Opens another page in place of this one in the history.
    pub fn redirect(self, url: String) {
        let options = NavigateOptions {
            replace: true,
            ..NavigateOptions::default()
        };
        self.navigate.run((url, options));
    }

    /// Opens another page.
    pub fn go(self, url: String) {
        self.navigate.run((url, NavigateOptions::default()));
    }

    /// Changes the view, as a step that Back undoes.
    pub fn push(self, change: impl FnOnce(Query) -> Query) {
        self.change(false, change);
    }

    /// Changes the view without a step in the history, for typing and folding.
    pub fn replace(self, change: impl FnOnce(Query) -> Query) {
        self.change(true, change);
    }

    fn change(self, replace: bool, change: impl FnOnce(Query) -> Query) {
        let options = NavigateOptions {
            replace,
            scroll: false,
            ..NavigateOptions::default()
        };
        self.navigate.run((untrack(|| self.link(change)), options));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_survives_the_url() {
        let query = Query::default()
            .with("q", "5% of %41 & a+b=c #é\n/../")
            .with("page", 2);
        assert_eq!(Query::parse(&query.to_string()[1..]), query);
        assert_eq!(query.without(&["q", "page"]).to_string(), "");
    }
}
