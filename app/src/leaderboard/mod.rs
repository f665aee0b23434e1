//! A benchmark's scores, ranked.

mod standing;

use std::time::Duration;

use leptos::prelude::*;
use leptos_meta::Title;
use medladder_core::format::{counted, percent};
use medladder_core::leaderboard::{EVERY_STRATEGY, Leaderboard, LeaderboardQuery, Ranking};

use crate::address::{Address, Query};
use crate::calls::ask;
use crate::calls::leaderboard::load_leaderboard;
use crate::live::{IDLE, Loading, PageData, item, live, part};
use crate::widgets::{Pager, Select};

impl PageData for Leaderboard {
    type Key = LeaderboardQuery;

    fn load(query: Self::Key) -> Loading<Self> {
        Box::pin(ask(load_leaderboard(query)))
    }

    fn stale_after(&self) -> Option<Duration> {
        Some(IDLE)
    }
}

#[component]
pub fn LeaderboardPage() -> impl IntoView {
    let key = part(Address::current().query, |query| LeaderboardQuery {
        benchmark: query.value("benchmark"),
        board: query.value("board"),
        strategy: query.value("strategy"),
        page: query.value("page"),
    });
    view! {
        <Title text="Leaderboard" />
        {live(key, page)}
    }
}

fn page(leaderboard: Memo<Leaderboard>) -> AnyView {
    let benchmarks = part(leaderboard, |all| all.benchmarks.clone());
    let chosen = part(leaderboard, |all| all.benchmark.clone());
    let has_ranking = part(leaderboard, |all| all.ranking.is_some());
    let tab = move |name: String| {
        let href = format!("/leaderboard{}", Query::default().with("benchmark", &name));
        let own = Some(name.clone());
        view! {
            <a href=href aria-current=move || (chosen.get() == own).then_some("true")>
                {name}
            </a>
        }
    };
    let content = move || {
        has_ranking.track();
        untrack(|| {
            match leaderboard.get().ranking {
            Some(first) => board(leaderboard, item(leaderboard, first, |all| all.ranking.clone())),
            None => view! {
                <div class="empty">
                    <p>
                        "No scores yet. A run is ranked here once it has finished, unless it is archived."
                    </p>
                    <a class="button" href="/">
                        "All runs"
                    </a>
                </div>
            }
            .into_any(),
        }
        })
    };
    view! {
        <div class="page-head">
            <h1>"Leaderboard"</h1>
        </div>
        <nav class="tabs" aria-label="Benchmarks" hidden=move || benchmarks.read().is_empty()>
            <For each=move || benchmarks.get() key=Clone::clone children=tab />
        </nav>
        {content}
    }
    .into_any()
}

fn board(leaderboard: Memo<Leaderboard>, ranking: Memo<Ranking>) -> AnyView {
    let address = Address::current();
    let boards = part(leaderboard, |all| {
        Vec::from_iter(all.boards.iter().map(|board| {
            let runs = counted(board.runs, "run");
            (board.key.clone(), format!("{} ({runs})", board.title))
        }))
    });
    let strategies = part(ranking, |ranking| {
        let views = [
            ("", "Each run's last strategy"),
            (EVERY_STRATEGY, "Every strategy"),
        ];
        let views = views.map(|(value, label)| (value.to_owned(), label.to_owned()));
        let names = ranking
            .strategies
            .iter()
            .map(|name| (name.clone(), name.clone()));
        Vec::from_iter(views.into_iter().chain(names))
    });
    let benchmark = part(leaderboard, |all| all.benchmark.clone().unwrap_or_default());
    // The default benchmark changes as runs finish, so a link names its own.
    let choose = move |key: &'static str| {
        move |value: String| {
            let benchmark = benchmark.get_untracked();
            address.push(|query| {
                query
                    .with("benchmark", benchmark)
                    .with(key, value)
                    .without(&["page"])
            })
        }
    };
    let is_board_missing = Memo::new(move |_| {
        let requested = address.query.read().value::<String>("board");
        requested.is_some_and(|key| boards.read().iter().all(|(listed, _)| *listed != key))
    });
    let caveats = part(ranking, |ranking| ranking.caveats.join(" "));
    let standings = move || {
        let benchmark = benchmark.get();
        ranking.with(|ranking| {
            let items = ranking.standings.items.iter();
            items
                .map(|one| standing::standing(one, ranking, &benchmark))
                .collect_view()
        })
    };
    view! {
        <section class="card leaderboard" aria-label="Ranked scores">
            <div class="board-choice">
                <label for="board">"Questions"</label>
                <Select
                    id="board"
                    options=boards
                    value=part(ranking, |ranking| ranking.board.key.clone())
                    on_choice=choose("board")
                />
                <label for="strategy">"Strategy"</label>
                <Select
                    id="strategy"
                    options=strategies
                    value=part(address.query, |query| query.text("strategy").to_owned())
                    on_choice=choose("strategy")
                />
            </div>
            <p class="notice" hidden=move || !is_board_missing.get()>
                "The question set in this link has no ranked runs: they may have been archived or deleted. Another set is shown instead."
            </p>
            <p class="caveats" hidden=move || caveats.read().is_empty()>
                {caveats}
            </p>
            <div class="standing standing-axis" aria-hidden="true">
                <div>
                    {["0", "25%", "50%", "75%", "100%"]
                        .map(|tick| view! { <span>{tick}</span> })
                        .into_iter()
                        .collect_view()}
                </div>
            </div>
            <ul>{standings}</ul>
            <p class="note" hidden=move || ranking.read().standings.total != 0>
                "No ranked run on these questions uses that strategy. Choose another strategy."
            </p>
            <Pager list=part(ranking, |ranking| ranking.standings.with_items(Vec::new())) />
            <p class="note legend">
                {move || {
                    format!(
                        "Error bars are 95% confidence intervals (Wilson). The dashed line is the score expected from guessing, {}. \
                         Runs that differ only in their seed are averaged into one bar. \
                         A small difference between bars may be due to chance: use Compare to test it.",
                        percent(ranking.read().chance),
                    )
                }}
            </p>
        </section>
    }
    .into_any()
}
