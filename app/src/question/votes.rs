//! How one strategy came to its answer: by votes, or by likelihoods.

use leptos::prelude::*;
use medladder_core::question::{Choice, Question};

use medladder_core::vote::{Attempt, ReplyState, Vote};

use super::reply::{Prompt, Reply, usage};
use super::rungs::Case;
use crate::address::Address;
use crate::widgets::{Mark, OptionLabel, option_text};
use medladder_core::format::{self, counted, percent};

/// `chosen` counts from 1.
#[component]
pub fn Votes(case: Case, chosen: Memo<usize>) -> impl IntoView {
    let address = Address::current();
    let votes = case.rung.votes.len();
    let card = |(number, vote): (usize, &Vote)| {
        let question = &case.question;
        let mark = Mark::of_vote(vote, question.gold);
        view! {
            <a
                class="choice"
                href=move || address.link(|query| query.with("vote", number))
                data-noscroll=""
                aria-current=move || (chosen.get() == number).then_some("true")
            >
                <strong>{format!("Vote {number}")}</strong>
                {mark.view()}
                {vote
                    .answer
                    .map(|letter| {
                        view! {
                            <OptionLabel letter text=question.options[letter.index()].clone() />
                        }
                    })}
                {(vote.attempts.len() > 1)
                    .then(|| {
                        view! {
                            <span class="note">
                                {counted(vote.attempts.len() as u64, "attempt")}
                            </span>
                        }
                    })}
            </a>
        }
    };
    let cards = (votes > 1).then(|| {
        view! {
            <nav class="choices votes" aria-label="Votes">
                {(1..).zip(&case.rung.votes).map(card).collect_view()}
            </nav>
        }
    });
    let case = StoredValue::new(case);
    let in_full = move |number: usize| {
        case.with_value(|case| {
            case.rung
                .votes
                .get(number - 1)
                .map(|vote| in_full(case, vote))
        })
    };
    view! {
        {cards}
        <For each=move || [chosen.get()] key=|number| *number children=in_full />
    }
}

fn in_full(case: &Case, vote: &Vote) -> AnyView {
    let attempt = |(number, attempt)| self::attempt(case, vote, number, attempt);
    view! {
        <div class="vote">
            {(1..).zip(&vote.attempts).map(attempt).collect_view()}
            {case.rung.strategy.shuffle.then(|| order(&case.question, vote))}
        </div>
    }
    .into_any()
}

fn order(question: &Question, vote: &Vote) -> AnyView {
    let row = |(shown, &original): (Choice, &Choice)| {
        view! {
            <tr>
                <td>
                    <OptionLabel letter=shown text=question.options[original.index()].clone() />
                </td>
                <td class="note">{format!("originally {original}")}</td>
                <td>
                    {(vote.answer == Some(original))
                        .then(|| view! { <span class="tag chosen">"chosen"</span> })}
                    {(original == question.gold).then(|| Mark::KEY.view())}
                </td>
            </tr>
        }
    };
    view! {
        <table class="compact order">
            <caption>"Option order shown to the model for this vote"</caption>
            <tbody>
                {Choice::first(question.options.len())
                    .zip(vote.order.choices())
                    .map(row)
                    .collect_view()}
            </tbody>
        </table>
    }
    .into_any()
}

fn attempt(case: &Case, vote: &Vote, number: usize, attempt: &Attempt) -> AnyView {
    let options = &case.question.options;
    let shown = attempt.reading.as_ref().map(|reading| reading.choice);
    let original = shown.map(|shown| vote.order.original_of(shown));
    let read_as = match shown.zip(original) {
        Some((shown, original)) if shown == original => {
            format!("Read as {}", option_text(options, original))
        }
        Some((shown, original)) => format!(
            "Read as the shown {shown}, which is originally {}",
            option_text(options, original)
        ),
        None if attempt.state() == ReplyState::Blocked => {
            "The provider refused this request, so there is no answer.".to_owned()
        }
        None => "No option was read from this reply.".to_owned(),
    };
    let reused = attempt
        .reused_from
        .map(|run| format!(" · reused from run {run}"))
        .unwrap_or_default();
    let settings = format!(
        "{} · seed {} · {}{reused}",
        format::sampling(&attempt.decoding.sampling),
        attempt.decoding.seed,
        usage(&attempt.generation)
    );
    view! {
        <article class="attempt">
            <h3>
                {format!("Attempt {number} of {} ", vote.attempts.len())}
                {Mark::of_reply(attempt.state(), original, case.question.gold).view()}
            </h3>
            <Reply
                id=number.to_string()
                generation=attempt.generation.clone()
                reading=attempt.reading.clone()
            />
            <p class="read-as">{read_as}</p>
            <p class="note">{settings}</p>
            <Prompt id=number.to_string() run=case.run prompt=attempt.prompt_id />
        </article>
    }
    .into_any()
}

#[component]
pub fn Likelihoods(case: Case) -> impl IntoView {
    let loglik = case.rung.loglik?;
    let answer = case.rung.decision.and_then(|decision| decision.answer);
    let shares = medladder_core::stats::softmax(&loglik.values);
    let row = |((letter, text), value): ((Choice, String), f64)| {
        view! {
            <tr>
                <th scope="row">
                    <OptionLabel letter text />
                    {(answer == Some(letter))
                        .then(|| view! { <span class="tag chosen">"chosen"</span> })}
                    {(letter == case.question.gold).then(|| Mark::KEY.view())}
                </th>
                <td>{format!("{value:.4}").replace('-', "−")}</td>
                <td>{percent(shares[letter.index()])}</td>
            </tr>
        }
    };
    let options = Choice::first(loglik.values.len()).zip(case.question.options);
    Some(view! {
        <div class="vote">
            <table class="numbers compact">
                <thead>
                    <tr>
                        <th scope="col">"Option"</th>
                        <th scope="col">"Log-likelihood"</th>
                        <th scope="col">"Relative probability"</th>
                    </tr>
                </thead>
                <tbody>{options.zip(loglik.values).map(row).collect_view()}</tbody>
            </table>
            <Prompt id="1".to_owned() run=case.run prompt=loglik.prompt_id />
        </div>
    })
}
