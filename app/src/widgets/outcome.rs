//! Right, wrong and unanswered, told apart by shape and word as well as by colour.

use leptos::prelude::*;
use medladder_core::question::Choice;
use medladder_core::teaching::Verdict;
use medladder_core::vote::{Outcome, ReplyState};

#[derive(Clone, Copy, PartialEq)]
pub struct Mark {
    shape: &'static str,
    pub word: &'static str,
}

impl Mark {
    const fn right(word: &'static str) -> Self {
        Self {
            shape: "mark right",
            word,
        }
    }

    const fn wrong(word: &'static str) -> Self {
        Self {
            shape: "mark wrong",
            word,
        }
    }

    const fn unanswered(word: &'static str) -> Self {
        Self {
            shape: "mark unanswered",
            word,
        }
    }

    pub const KEY: Self = Self::right("Key");

    /// Without an outcome, the question is not finished.
    pub fn of_outcome(outcome: Option<Outcome>) -> Self {
        match outcome {
            Some(Outcome::Right) => Self::right("Right"),
            Some(Outcome::Wrong) => Self::wrong("Wrong"),
            Some(Outcome::Unreadable) => Self::unanswered("Unreadable"),
            Some(Outcome::CutOff) => Self::unanswered("Cut off"),
            Some(Outcome::Blocked) => Self::unanswered("Refused"),
            Some(Outcome::TooLong) => Self::unanswered("Too long"),
            None => Self {
                shape: "mark pending",
                word: "Not yet",
            },
        }
    }

    /// `answer` is in the original order.
    pub fn of_reply(state: ReplyState, answer: Option<Choice>, gold: Choice) -> Self {
        Self::of_outcome(Some(match state {
            ReplyState::Read if answer == Some(gold) => Outcome::Right,
            ReplyState::Read => Outcome::Wrong,
            ReplyState::Unreadable => Outcome::Unreadable,
            ReplyState::CutOff => Outcome::CutOff,
            ReplyState::Blocked => Outcome::Blocked,
        }))
    }

    pub fn of_verdict(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Accepted => Self::right("Accepted"),
            Verdict::WrongAnswer => Self::wrong("Wrong answer"),
            Verdict::NoAnswer => Self::unanswered("No answer"),
            Verdict::NoExplanation => Self::unanswered("No explanation"),
            Verdict::Incomplete => Self::unanswered("Incomplete"),
            Verdict::Loops => Self::unanswered("Repeats itself"),
            Verdict::Blocked => Self::unanswered("Refused"),
        }
    }

    pub fn view(self) -> AnyView {
        view! { <span class=self.shape>{self.word}</span> }.into_any()
    }
}

#[component]
pub fn OptionLabel(letter: Choice, text: String) -> impl IntoView {
    view! {
        <span class="option">
            <span class="letter">{letter.to_string()}</span>
            " "
            <span>{text}</span>
        </span>
    }
}

/// A question's options, with the key marked.
pub fn keyed_options(options: Vec<String>, gold: Choice) -> AnyView {
    let option = |(letter, text): (Choice, String)| {
        view! {
            <li class:key=letter == gold>
                <OptionLabel letter text />
                {(letter == gold).then(|| Mark::KEY.view())}
            </li>
        }
    };
    let options = Choice::first(options.len()).zip(options);
    view! { <ol class="options">{options.map(option).collect_view()}</ol> }.into_any()
}
