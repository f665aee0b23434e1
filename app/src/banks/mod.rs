//! The benchmarks: their list, one bank's questions, and importing another.

mod browse;
mod file;
mod findings;
mod import;
mod pool;

use std::time::Duration;

pub use browse::BankPage;
pub use import::{FilePicker, ImportPage};
use leptos::prelude::*;
use leptos_meta::Title;
use medladder_core::format::{bytes, counted, moment};
use medladder_core::question::Question;
use medladder_core::view::banks::BankListing;

use crate::calls::ask;
use crate::calls::banks::{download_bank, list_banks};
use crate::errand::Errand;
use crate::live::{Loading, PageData, Reload, live};
use crate::viewer::may;
use crate::widgets::keyed_options;
use medladder_core::access::Role;

impl PageData for Vec<BankListing> {
    type Key = ();

    fn load((): ()) -> Loading<Self> {
        Box::pin(ask(list_banks()))
    }

    fn stale_after(&self) -> Option<Duration> {
        None
    }
}

fn bank_path(name: &str) -> String {
    format!("/benchmarks/{name}")
}

#[component]
pub fn BanksPage() -> impl IntoView {
    let list = |banks: Memo<Vec<BankListing>>| {
        view! {
            <div class="page-head">
                <h1>"Benchmarks"</h1>
                <a class="button primary" href="/import" hidden=!may(Role::Member)>
                    "Import questions"
                </a>
            </div>
            <ul class="card entries">
                <For
                    each=move || banks.get()
                    key=|bank| (bank.name.clone(), bank.download_bytes)
                    children=|bank| view! { <Bank bank /> }
                />
            </ul>
        }
        .into_any()
    };
    view! {
        <Title text="Benchmarks" />
        {live(Memo::new(|_| ()), list)}
    }
}

#[component]
fn Bank(bank: BankListing) -> impl IntoView {
    let (Reload(reload), download) = (expect_context(), Errand::new());
    let name = StoredValue::new(bank.name.clone());
    let action = if bank.download_bytes > 0 {
        let start = move |_| {
            download.run(ask(download_bank(name.get_value())), move |_| {
                reload.notify()
            })
        };
        view! {
            <span class="note">{bytes(bank.download_bytes)}</span>
            <button hidden=!may(Role::Member) on:click=start>
                {download.label("Download", "Downloading…")}
            </button>
        }
        .into_any()
    } else {
        view! {
            <a class="button" href=bank_path(&bank.name)>
                "Browse"
            </a>
        }
        .into_any()
    };
    let version = bank.versions.first().map(|version| {
        format!(
            " · version {}, added {}",
            version.number,
            moment(version.created_at)
        )
    });
    view! {
        <li>
            <div class="entry-head">
                <h2>
                    {bank.title.clone()}" "
                    {(bank.title != bank.name)
                        .then(|| view! { <span class="tag">{bank.name.clone()}</span> })}
                </h2>
                <div class="actions">{action}</div>
            </div>
            <p>
                {format!(
                    "{} · {}{}",
                    counted(bank.scored, "question"),
                    counted(bank.pool, "example"),
                    version.unwrap_or_default(),
                )}
            </p>
            {bank.credit.map(|credit| view! { <p class="note">{credit}</p> })}
            {download.alert()}
        </li>
    }
}

/// A question with its key spelled out, and all else that the bank knows of it.
fn question_entry(question: Question) -> AnyView {
    let Question {
        row,
        source_id,
        context,
        stem,
        options,
        gold,
        explanation,
        topic,
        thinking_order,
        difficulty,
        human_percent,
        tags,
    } = question;
    let known = [
        source_id.map(|id| format!("id {id}")),
        topic,
        thinking_order.map(|order| format!("{order}-order thinking")),
        difficulty.map(|difficulty| format!("difficulty {difficulty}")),
        human_percent.map(|percent| format!("{percent}% of people answer correctly")),
    ];
    let labels = known
        .into_iter()
        .flatten()
        .chain(tags.iter().map(|(name, value)| format!("{name}: {value}")));
    view! {
        <li class="bank-question">
            <p class="labels">
                <span class="note">{format!("Question #{row}")}</span>
                {labels
                    .map(|label| {
                        view! {
                            " "
                            <span class="tag">{label}</span>
                        }
                    })
                    .collect_view()}
            </p>
            {context.map(|context| view! { <p class="note text">{context}</p> })}
            <p class="text">{stem}</p>
            {keyed_options(options, gold)}
            {explanation
                .map(|explanation| {
                    view! {
                        <p class="note text">
                            <strong>"Explanation: "</strong>
                            {explanation}
                        </p>
                    }
                })}
        </li>
    }
    .into_any()
}
