//! One bank's questions.

use std::time::Duration;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;
use medladder_core::format::{count, counted, moment};
use medladder_core::view::banks::{BankPart, BankQuery, BankQuestions};

use super::question_entry;
use crate::address::{Address, Query};
use crate::calls::ask;
use crate::calls::banks::load_bank;
use crate::live::{Loading, PageData, live, part};
use crate::viewer::may;
use crate::widgets::{Pager, SearchBox, Select};
use medladder_core::access::Role;

impl PageData for BankQuestions {
    type Key = (String, BankQuery);

    fn load((name, query): Self::Key) -> Loading<Self> {
        Box::pin(ask(load_bank(name, query)))
    }

    fn stale_after(&self) -> Option<Duration> {
        None
    }
}

fn wanted(query: &Query) -> BankQuery {
    BankQuery {
        version: query.value("version"),
        part: query.value("part").unwrap_or_default(),
        search: query.text("q").to_owned(),
        topic: query.value("topic"),
        page: query.page(),
    }
}

#[component]
pub fn BankPage() -> impl IntoView {
    let params = use_params_map();
    let key = part(Address::current().query, move |query| {
        (params.read().get("name").unwrap_or_default(), wanted(query))
    });
    view! {
        <Title text="Benchmark" />
        {live(key, |data| view! { <Browser data /> }.into_any())}
    }
}

#[component]
fn Browser(data: Memo<BankQuestions>) -> impl IntoView {
    let address = Address::current();
    let bank = part(data, |data| data.bank.clone());
    let shown = part(data, |data| {
        data.bank
            .versions
            .iter()
            .find(|version| version.number == data.version)
            .cloned()
    });
    let versions = part(bank, |bank| {
        let label = |version: &medladder_core::view::banks::BankVersion| {
            format!(
                "{}: {}, {}",
                version.number,
                moment(version.created_at),
                counted(version.runs, "run")
            )
        };
        Vec::from_iter(
            bank.versions
                .iter()
                .map(|version| (version.number.to_string(), label(version))),
        )
    });
    let parts = part(shown, |shown| {
        let sizes = shown
            .as_ref()
            .map_or([0, 0], |shown| [shown.scored, shown.pool]);
        Vec::from_iter(BankPart::ALL.iter().zip(sizes).map(|(part, size)| {
            (
                part.to_string(),
                format!("{} ({})", part.label(), count(size)),
            )
        }))
    });
    let topics = part(data, |data| {
        let named = data.topics.iter().map(|topic| {
            (
                topic.topic.clone(),
                format!("{} ({})", topic.topic, count(topic.questions)),
            )
        });
        Vec::from_iter(
            [(String::new(), "All topics".to_owned())]
                .into_iter()
                .chain(named),
        )
    });
    let choice = move |key: &'static str,
                       label: &'static str,
                       options: Memo<Vec<(String, String)>>,
                       value: Memo<String>| {
        let choose = move |value: String| {
            address.push(|query| query.without(&["page", "topic"]).with(key, value))
        };
        view! {
            <div class="field">
                <label for=key>{label}</label>
                <Select id=key options value on_choice=choose />
            </div>
        }
    };
    let questions = part(data, |data| data.questions.clone());
    view! {
        <nav class="crumbs" aria-label="Breadcrumb">
            <a href="/benchmarks">"Benchmarks"</a>
            <span>{move || bank.get().name}</span>
        </nav>
        <div class="page-head">
            <div>
                <h1>{move || bank.get().title}</h1>
                <p class="byline">{move || shown.get().and_then(|shown| shown.credit)}</p>
            </div>
            <a
                class="button primary"
                hidden=!may(Role::Member)
                href=move || format!("/new{}", Query::default().with("benchmarks", bank.get().name))
            >
                "New run"
            </a>
        </div>
        <div class="card fields browse">
            <SearchBox label="Search questions" />
            {choice(
                "part",
                "Part",
                parts,
                part(address.query, |query| wanted(query).part.to_string()),
            )}
            {choice(
                "topic",
                "Topic",
                topics,
                part(address.query, |query| query.text("topic").to_owned()),
            )}
            {choice("version", "Version", versions, part(data, |data| data.version.to_string()))}
        </div>
        <p class="note found" role="status">
            {move || counted(questions.read().total, "question")}
        </p>
        <ol class="card entries" hidden=move || questions.read().total == 0>
            {move || questions.get().items.into_iter().map(question_entry).collect_view()}
        </ol>
        <div class="empty" hidden=move || questions.read().total != 0>
            <p>
                "No question matches. Search for other words or a number such as #17, or change the topic or part."
            </p>
        </div>
        <Pager list=part(questions, |questions| questions.with_items(Vec::new())) />
    }
}
