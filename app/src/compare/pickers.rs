//! Choosing the runs, their strategies and the benchmark.

use leptos::prelude::*;
use medladder_core::access::{Role, Subject};
use medladder_core::compare::Contender;
use medladder_core::format::run_title;
use medladder_core::view::Page;

use super::{Keys, SIDES, with_shown_strategies};
use crate::address::{Address, Query, run_path};
use crate::calls::compare::{CompareData, Offer, Suggestion};
use crate::live::part;
use crate::viewer::may;
use crate::widgets::{Pager, SearchBox, Select};

pub fn sides(data: Memo<CompareData>) -> AnyView {
    let side = |position: usize| {
        let contender = part(data, move |data| data.sides[position].clone());
        // The inner closure makes leptos build the view anew, and not patch one run into another.
        let body = move || {
            let contender = contender.get();
            move || {
                untrack(|| match contender.clone() {
                    Some(contender) => chosen(data, position, contender),
                    None => view! { <p class="note">"No run is chosen yet."</p> }.into_any(),
                })
            }
        };
        let title = ["Baseline", "Candidate"][position];
        view! {
            <section class="card contender" aria-label=title>
                <span class="side-role">{title}</span>
                <div>{body}</div>
            </section>
        }
    };
    view! { <div class="side-by-side">{side(0)} {side(1)}</div> }.into_any()
}

fn chosen(data: Memo<CompareData>, position: usize, contender: Contender) -> AnyView {
    let address = Address::current();
    let Keys {
        role,
        run,
        strategy,
    } = SIDES[position];
    let title = run_title(contender.name.as_deref(), &contender.model);
    let title = match may(Subject::Run(contender.run)) {
        true => view! { <a href=run_path(contender.run)>{title}</a> }.into_any(),
        false => title.into_any(),
    };
    let another = may(Role::Reviewer).then(|| {
        let href =
            move || address.link(|query| query.without(&[run, strategy, "benchmark", "page"]));
        view! {
            <a class="button quiet" href=href aria-label=format!("Change run of the {role}")>
                "Change run"
            </a>
        }
    });
    let value = part(data, move |data| match &data.detail {
        Some(detail) => [&detail.comparison.a, &detail.comparison.b][position]
            .score
            .strategy
            .clone(),
        None => address.query.read().text(strategy).to_owned(),
    });
    let names = Vec::from_iter(
        contender
            .strategies
            .iter()
            .map(|(name, _)| (name.clone(), name.clone())),
    );
    let options = part(value, move |value| {
        let open = value
            .is_empty()
            .then(|| (String::new(), "Same as the other side".to_owned()));
        Vec::from_iter(open.into_iter().chain(names.clone()))
    });
    let knobs = move || {
        let mut strategies = contender.strategies.iter();
        strategies
            .find(|(name, _)| *name == *value.read())
            .map(|(_, knobs)| knobs.clone())
    };
    let choose = move |name: String| {
        address.push(|query| {
            with_shown_strategies(query, &data.read())
                .with(strategy, name)
                .without(&["page"])
        })
    };
    view! {
        <div class="contender-head">
            <h2>{title}</h2>
            {another}
        </div>
        <p class="note">
            {format!("Run {} · {} · {}", contender.run, contender.model, contender.status)}
        </p>
        <div class="contender-strategy">
            <label class="unseen" for=strategy>
                {format!("Strategy of the {role}")}
            </label>
            <Select id=strategy options value on_choice=choose />
            <span class="note">{knobs}</span>
        </div>
    }
    .into_any()
}

/// Those of either run, since one benchmark can have two names.
pub fn benchmarks(data: Memo<CompareData>) -> AnyView {
    let address = Address::current();
    let names = part(data, |data| {
        let [Some(a), Some(b)] = &data.sides else {
            return Vec::new();
        };
        let only_in_b = b
            .benchmarks
            .iter()
            .filter(|name| !a.benchmarks.contains(name));
        Vec::from_iter(a.benchmarks.iter().chain(only_in_b).cloned())
    });
    let current = part(data, move |data| match &data.detail {
        Some(detail) => detail.comparison.benchmark.clone(),
        None => address.query.read().text("benchmark").to_owned(),
    });
    let tab = move |name: String| {
        let own = StoredValue::new(name.clone());
        let href = move || {
            address.link(|query| query.with("benchmark", own.get_value()).without(&["page"]))
        };
        view! {
            <a
                href=href
                data-noscroll=""
                aria-current=move || (current.get() == own.get_value()).then_some("true")
            >
                {name}
            </a>
        }
    };
    let is_needless = move || names.read().len() < 2;
    view! {
        <nav class="tabs" aria-label="Benchmarks" hidden=is_needless>
            <For each=move || names.get() key=Clone::clone children=tab />
        </nav>
    }
    .into_any()
}

fn render_suggestion(
    Suggestion {
        label,
        runs: [a, b],
    }: Suggestion,
) -> AnyView {
    let query = Query::default().with("a", a).with("b", b);
    view! {
        <a class="button" href=format!("/compare{query}")>
            {label}
        </a>
    }
    .into_any()
}

/// The runs, while a side has none.
pub fn offers(data: Memo<CompareData>) -> AnyView {
    let address = Address::current();
    let is_open = part(data, |data| data.offers.is_some());
    let list = part(data, |data| {
        data.offers
            .clone()
            .unwrap_or_else(|| Page::of(Vec::new(), 1, 1))
    });
    let position = part(data, |data| usize::from(data.sides[0].is_some()));
    let offer = move |Offer {
                          run,
                          title,
                          details,
                          suggestions,
                      }| {
        let choose = move |query: Query| {
            query
                .with(SIDES[position.get()].run, run)
                .without(&["q", "page"])
        };
        view! {
            <li>
                <a href=move || address.link(choose)>
                    <span class="serial">{format!("Run {run} ")}</span>
                    {title}
                </a>
                <p class="note">{details}</p>
                <div class="actions">
                    {suggestions.into_iter().map(render_suggestion).collect_view()}
                </div>
            </li>
        }
    };
    let card = move || {
        view! {
            <section class="card offers" aria-labelledby="offers-title">
                <div class="card-head">
                    <h2 id="offers-title">
                        {move || format!("Choose the {} run", SIDES[position.get()].role)}
                    </h2>
                    <span class="note">
                        "To compare two strategies of one run, choose it for both sides."
                    </span>
                </div>
                <SearchBox label="Search runs" />
                <ul>
                    <For each=move || list.get().items key=Clone::clone children=offer />
                </ul>
                <p class="empty" hidden=move || list.read().total != 0>
                    "No run was found. A comparison needs two runs, or one run with two strategies."
                </p>
                <Pager list=part(list, |list| list.with_items(Vec::new())) />
            </section>
        }
    };
    view! { <Show when=move || is_open.get()>{card}</Show> }.into_any()
}
