//! From replies to a question's result.

use serde::{Deserialize, Serialize};

use crate::generation::{Decoding, FinishReason, Generation};
use crate::parse::{Reading, read_answer, read_cut_off_answer};
use crate::question::{Choice, Question};
use crate::shuffle::Order;

/// What became of one reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReplyState {
    Read,
    Unreadable,
    /// A limit ended it before it chose.
    CutOff,
    /// The provider refused the prompt. It is not tried again.
    Blocked,
}

impl ReplyState {
    pub fn of(finish_reason: FinishReason, was_read: bool) -> Self {
        match (finish_reason, was_read) {
            (FinishReason::Blocked, _) => Self::Blocked,
            (_, true) => Self::Read,
            (FinishReason::Length, false) => Self::CutOff,
            (FinishReason::Stop, false) => Self::Unreadable,
        }
    }

    fn deserves_retry(self) -> bool {
        matches!(self, Self::Unreadable | Self::CutOff)
    }
}

/// The option that a reply chose, by its letter as shown.
pub fn read_reply(generation: &Generation, question: &Question, order: &Order) -> Option<Reading> {
    let shown: Vec<String> = order.arrange(&question.options).cloned().collect();
    match generation.finish_reason {
        FinishReason::Stop => read_answer(&generation.text, &shown),
        FinishReason::Length => read_cut_off_answer(&generation.text, &shown),
        FinishReason::Blocked => None,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Vote {
    pub order: Order,
    /// In the original order.
    pub answer: Option<Choice>,
    pub attempts: Vec<Attempt>,
}

impl Vote {
    pub fn new(order: Order) -> Self {
        Self {
            order,
            answer: None,
            attempts: Vec::new(),
        }
    }

    pub fn push(&mut self, attempt: Attempt) {
        self.answer = attempt
            .reading
            .as_ref()
            .map(|reading| self.order.original_of(reading.choice));
        self.attempts.push(attempt);
    }

    /// The position of the vote that stands for a result: the first for its answer.
    pub fn deciding(votes: &[Self], answer: Option<Choice>) -> Option<usize> {
        let is_for_it = |vote: &Self| vote.answer == answer && !vote.attempts.is_empty();
        votes.iter().position(is_for_it)
    }

    /// Whether it is owed another try.
    pub fn is_open(&self, tries: u8) -> bool {
        self.attempts.len() < usize::from(tries)
            && self
                .attempts
                .last()
                .is_none_or(|last| last.state().deserves_retry())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Attempt {
    /// Prompts are long and mostly alike, so they are fetched one at a time.
    pub prompt_id: i64,
    pub decoding: Decoding,
    pub generation: Generation,
    /// Its letter is the one shown; the vote's order maps it back.
    pub reading: Option<Reading>,
    /// The earlier run that generated this very reply.
    pub reused_from: Option<i64>,
}

impl Attempt {
    pub fn state(&self) -> ReplyState {
        ReplyState::of(self.generation.finish_reason, self.reading.is_some())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ReplyCounts {
    pub total: u32,
    pub unreadable: u32,
    pub cut_off: u32,
    pub blocked: u32,
}

impl ReplyCounts {
    pub fn add(&mut self, other: Self) {
        self.total += other.total;
        self.unreadable += other.unreadable;
        self.cut_off += other.cut_off;
        self.blocked += other.blocked;
    }

    pub fn unread(&self) -> u32 {
        self.unreadable + self.cut_off + self.blocked
    }
}

impl FromIterator<ReplyState> for ReplyCounts {
    fn from_iter<I: IntoIterator<Item = ReplyState>>(states: I) -> Self {
        let mut counts = Self::default();
        for state in states {
            counts.add(Self {
                total: 1,
                unreadable: (state == ReplyState::Unreadable).into(),
                cut_off: (state == ReplyState::CutOff).into(),
                blocked: (state == ReplyState::Blocked).into(),
            });
        }
        counts
    }
}

/// All but `Right` count as wrong, and stay in the denominator.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Right,
    Wrong,
    Unreadable,
    /// Most of its replies were cut off, and none was read.
    CutOff,
    Blocked,
    /// The question alone does not fit the model's context.
    TooLong,
}

impl Outcome {
    pub fn has_answer(self) -> bool {
        matches!(self, Self::Right | Self::Wrong)
    }
}

/// The result of one question under one strategy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Decision {
    pub outcome: Outcome,
    /// In the original order.
    pub answer: Option<Choice>,
    /// Several options had the most votes.
    pub tie: bool,
    /// The readable votes did not all agree.
    pub split: bool,
}

impl Decision {
    pub const TOO_LONG: Self = Self {
        outcome: Outcome::TooLong,
        answer: None,
        tie: false,
        split: false,
    };

    pub const BLOCKED: Self = Self {
        outcome: Outcome::Blocked,
        ..Self::TOO_LONG
    };

    /// `votes` are in the original order; unreadable ones abstain. A tie goes to the earliest vote.
    pub fn from_votes(votes: &[Option<Choice>], replies: ReplyCounts, gold: Choice) -> Self {
        let cast: Vec<Choice> = votes.iter().flatten().copied().collect();
        let support = |choice: &Choice| cast.iter().filter(|other| *other == choice).count();
        let most = cast.iter().map(support).max().unwrap_or(0);
        let mut leaders = cast.iter().filter(|choice| support(choice) == most);
        let answer = leaders.next().copied();
        let outcome = match answer {
            Some(answer) if answer == gold => Outcome::Right,
            Some(_) => Outcome::Wrong,
            None if replies.blocked > 0 => Outcome::Blocked,
            None if replies.cut_off > replies.unreadable => Outcome::CutOff,
            None => Outcome::Unreadable,
        };
        Self {
            outcome,
            answer,
            tie: leaders.any(|choice| Some(*choice) != answer),
            split: most < cast.len(),
        }
    }

    /// The likeliest option; the first of equals, as in lm-eval. Nothing if a value is not a number.
    pub fn from_loglikelihoods(values: &[f64], gold: Choice) -> Option<Self> {
        if values.iter().any(|value| !value.is_finite()) {
            return None;
        }
        let best = values.iter().copied().reduce(f64::max)?;
        let likeliest: Vec<_> = Choice::first(values.len())
            .filter(|choice| values[choice.index()] == best)
            .map(Some)
            .collect();
        Some(Self {
            split: false,
            ..Self::from_votes(&likeliest, ReplyCounts::default(), gold)
        })
    }
}

/// A decision, with what it took to reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conclusion {
    pub decision: Decision,
    pub replies: ReplyCounts,
    pub first_tries: ReplyCounts,
    pub prompt_tokens: u32,
    pub completion_tokens: u32,
}

impl Conclusion {
    pub fn without_replies(decision: Decision, prompt_tokens: u32) -> Self {
        Self {
            decision,
            replies: ReplyCounts::default(),
            first_tries: ReplyCounts::default(),
            prompt_tokens,
            completion_tokens: 0,
        }
    }

    pub fn from_votes(votes: &[Vote], gold: Choice) -> Self {
        let attempts = || votes.iter().flat_map(|vote| &vote.attempts);
        let tokens = |count: fn(&Generation) -> Option<u32>| {
            attempts()
                .filter_map(|attempt| count(&attempt.generation))
                .fold(0, u32::saturating_add)
        };
        let answers: Vec<_> = votes.iter().map(|vote| vote.answer).collect();
        let replies = attempts().map(Attempt::state).collect();
        Self {
            decision: Decision::from_votes(&answers, replies, gold),
            replies,
            first_tries: votes
                .iter()
                .filter_map(|vote| vote.attempts.first())
                .map(Attempt::state)
                .collect(),
            prompt_tokens: tokens(|generation| generation.prompt_tokens),
            completion_tokens: tokens(|generation| generation.completion_tokens),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::question::tests::letter;

    /// A dash is an unreadable vote. The key is A.
    fn decide(votes: &str) -> (Option<char>, Outcome, bool, bool) {
        let votes: Vec<_> = votes.chars().map(Choice::from_letter).collect();
        let decision = Decision::from_votes(&votes, ReplyCounts::default(), letter('A'));
        (
            decision.answer.map(Choice::letter),
            decision.outcome,
            decision.tie,
            decision.split,
        )
    }

    #[test]
    fn the_commonest_answer_wins() {
        assert_eq!(decide("BAACA"), (Some('A'), Outcome::Right, false, true));
        assert_eq!(decide("--B--"), (Some('B'), Outcome::Wrong, false, false));
        assert_eq!(decide("-----"), (None, Outcome::Unreadable, false, false));
    }

    #[test]
    fn a_tie_goes_to_the_tied_option_with_the_earliest_vote() {
        assert_eq!(decide("ACBBC"), (Some('C'), Outcome::Wrong, true, true));
        assert_eq!(decide("-DA--"), (Some('D'), Outcome::Wrong, true, true));
    }

    #[test]
    fn a_missing_answer_names_its_cause() {
        use ReplyState::{Blocked, CutOff, Unreadable};
        let outcome = |states: &[ReplyState]| {
            Decision::from_votes(&[None], states.iter().copied().collect(), letter('A')).outcome
        };
        assert_eq!(outcome(&[CutOff, Unreadable, CutOff]), Outcome::CutOff);
        assert_eq!(
            outcome(&[CutOff, Unreadable, Unreadable]),
            Outcome::Unreadable
        );
        assert_eq!(outcome(&[Unreadable, Blocked]), Outcome::Blocked);
    }

    #[test]
    fn loglikelihoods_choose_the_first_maximum_and_never_a_nan() {
        let decision = Decision::from_loglikelihoods(&[-3.0, -1.0, -1.0], letter('B')).unwrap();
        assert_eq!((decision.outcome, decision.tie), (Outcome::Right, true));
        assert_eq!(
            Decision::from_loglikelihoods(&[-1.0, f64::NAN], letter('A')),
            None
        );
    }
}
