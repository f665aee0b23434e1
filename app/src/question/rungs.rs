//! The rungs side by side, and the chosen one in full.

use leptos::prelude::*;
use medladder_core::question::{Choice, Question};
use medladder_core::review::ReplyPlace;
use medladder_core::run::RunId;
use medladder_core::strategy::Reasoning;
use medladder_core::view::Rung;
use medladder_core::vote::Outcome;

use super::examples::Examples;

use super::votes::{Likelihoods, Votes};
use crate::address::Address;
use crate::calls::QuestionData;
use crate::live::{item, part};
use crate::widgets::{Mark, OptionLabel, describe_strategy, option_text};
use medladder_core::format::counted;

/// In characters, and more than a card shows.
const EXCERPT_LENGTH: usize = 600;

/// A rung with all that is needed to show it.
#[derive(Clone, PartialEq)]
pub struct Case {
    pub run: RunId,
    pub question: Question,
    pub cannot_shuffle: bool,
    pub rung: Rung,
}

fn case(data: &QuestionData, strategy: &str) -> Option<Case> {
    let rung = data
        .detail
        .rungs
        .iter()
        .find(|rung| rung.strategy.name == strategy)?
        .clone();
    Some(Case {
        run: data.run,
        question: data.detail.question.clone(),
        cannot_shuffle: data.detail.cannot_shuffle,
        rung,
    })
}

/// `children` go beneath the reply.
#[component]
pub fn Rungs(
    data: Memo<QuestionData>,
    shown: Memo<ReplyPlace>,
    children: Children,
) -> impl IntoView {
    let address = Address::current();
    let names = part(data, |data| {
        Vec::from_iter(
            data.detail
                .rungs
                .iter()
                .map(|rung| rung.strategy.name.clone()),
        )
    });
    let chosen = part(shown, |shown| shown.strategy.clone());
    let vote = part(shown, |shown| shown.vote as usize + 1);
    let card = move |name: String| {
        let first = case(&data.read_untracked(), &name)?;
        let name = StoredValue::new(name);
        let case = item(data, first, move |data| case(data, &name.read_value()));
        let href =
            move || address.link(|query| query.with("rung", name.get_value()).without(&["vote"]));
        Some(view! {
            <a
                class="choice"
                href=href
                data-noscroll=""
                aria-current=move || (chosen.get() == name.get_value()).then_some("true")
            >
                <strong>{name.get_value()}</strong>
                {move || case.with(summary)}
            </a>
        })
    };
    let shown = part(data, move |data| case(data, &chosen.read()));
    view! {
        <nav class="choices rungs" aria-label="Strategies">
            <For each=move || names.get() key=Clone::clone children=card />
        </nav>
        <div class="in-full">
            <div>
                // The inner closure makes leptos build the view anew, and not patch one rung into another.
                {move || {
                    shown.get().map(|case| move || view! { <InFull case=case.clone() vote /> })
                }} {children()}
            </div>
            {move || shown.get().map(|case| move || view! { <Examples case=case.clone() /> })}
        </div>
    }
}

fn summary(Case { question, rung, .. }: &Case) -> AnyView {
    let answer = rung.decision.and_then(|decision| decision.answer);
    let support = |choice| {
        rung.votes
            .iter()
            .filter(|vote| vote.answer == choice)
            .count() as u64
    };
    let has_votes = rung.votes.len() > 1 && answer.is_some();
    let tally = has_votes.then(|| {
        let is_tie = rung.decision.is_some_and(|decision| decision.tie);
        let tie = if is_tie { ", a tie" } else { "" };
        format!("{} of {} votes{tie}", support(answer), rung.votes.len())
    });
    // Beneath the answer goes what it does not tell: the other votes, or the reply's first words.
    let more: Vec<String> = if has_votes {
        let others = Choice::first(question.options.len())
            .map(Some)
            .chain([None]);
        let others = others.filter(|&other| other != answer && support(other) > 0);
        let describe = |other| match (other, counted(support(other), "vote")) {
            (Some(other), votes) => {
                format!("{votes} for {}", option_text(&question.options, other))
            }
            (None, votes) => format!("{votes} without an answer"),
        };
        others.map(describe).collect()
    } else {
        let says_more = answer.is_none() || rung.strategy.reasoning == Reasoning::Explained;
        let reply = rung.votes.first().and_then(|vote| vote.attempts.last());
        let text = reply.map(|reply| reply.generation.text.trim());
        let text = text.filter(|text| says_more && !text.is_empty());
        Vec::from_iter(text.map(|text| text.chars().take(EXCERPT_LENGTH).collect()))
    };
    let more = more
        .into_iter()
        .map(|text| view! { <span class="clamped">{text}</span> });
    view! {
        <span class="verdict">
            {Mark::of_outcome(rung.decision.map(|decision| decision.outcome)).view()}
            {tally.map(|tally| view! { <span class="note">{tally}</span> })}
        </span>
        {answer
            .map(|letter| {
                view! { <OptionLabel letter text=question.options[letter.index()].clone() /> }
            })}
        <span class="excerpt">{more.collect_view()}</span>
    }
    .into_any()
}

#[component]
fn InFull(case: Case, vote: Memo<usize>) -> impl IntoView {
    let Rung {
        strategy, decision, ..
    } = &case.rung;
    let notice = match decision {
        None => Some("This strategy has not finished this question. What it has so far is shown."),
        Some(decision) if decision.outcome == Outcome::TooLong => Some(
            "The question alone leaves no room for a reply in the model's context, so it was not asked and counts as wrong.",
        ),
        Some(decision) if decision.tie && case.rung.loglik.is_some() => {
            Some("A tie: the first of the likeliest options wins.")
        }
        Some(decision) if decision.tie => {
            Some("A tie: of the options with the most votes, the one with the earliest vote wins.")
        }
        Some(_) => None,
    };
    let unshuffled = (strategy.shuffle && case.cannot_shuffle)
        .then_some("The options name one another, so they were not shuffled.");
    view! {
        <section class="card" aria-labelledby="rung-title">
            <div class="card-head">
                <h2 id="rung-title">{strategy.name.clone()}</h2>
                <span class="note">{describe_strategy(strategy)}</span>
            </div>
            {notice
                .into_iter()
                .chain(unshuffled)
                .map(|notice| view! { <p class="notice">{notice}</p> })
                .collect_view()}
            <Likelihoods case=case.clone() />
            <Votes case=case.clone() chosen=vote />
        </section>
    }
}
