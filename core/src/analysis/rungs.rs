//! What each strategy, and each further vote, costs and gains.

use serde::Serialize;

use super::set::Condition;
use super::sheet::{Ballot, Case, Trial};
use super::subset::{Accuracy, Subset, Tally};
use crate::score::Baseline;
use crate::stats::mean;
use crate::vote::{Decision, ReplyCounts};

#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Purchases {
    /// Every strategy of the run, on the questions that all have finished.
    pub strategies: Vec<Purchase>,
    /// The analysed strategy, had it stopped after one vote, two, and so on. Empty if it has only one.
    pub votes: Vec<Accuracy>,
}

/// Tokens and seconds are means per question, with retries and without the teacher.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Purchase {
    pub strategy: String,
    pub score: Accuracy,
    /// Absent where an endpoint reports none.
    pub prompt_tokens: Option<f64>,
    pub completion_tokens: Option<f64>,
    /// Requests that are open together share that time equally.
    pub seconds: Option<f64>,
    /// The questions whose time was recorded.
    pub timed: u32,
    /// Against the strategy before it in a ladder, and otherwise against the first.
    pub fixed: Option<Tally>,
    pub broken: Option<Tally>,
}

pub fn is_right_after(case: &Case, votes: u8) -> bool {
    let first = case.ballots.iter().take(votes.into());
    let (answers, gold) = (
        Vec::from_iter(first.map(Ballot::answer)),
        case.question.gold,
    );
    Decision::from_votes(&answers, ReplyCounts::default(), gold).answer == Some(gold)
}

pub fn purchases(all: &Subset<'_>) -> Purchases {
    let (side, complete) = (all.side(), all.narrow(Condition::Complete));
    let under = |strategy: usize, is_right| {
        Condition::RightUnder(side.strategies[strategy].name.clone(), is_right)
    };
    let baseline = Baseline::choose_default(&side.strategies);
    let purchase = |strategy: usize| {
        let values = |read: fn(&Trial) -> Option<f64>| {
            complete.values(|seen| read(seen.case().trials[strategy].as_ref()?))
        };
        let flipped = |is_right: bool| {
            let before = complete.narrow(under(baseline.find_index(strategy)?, !is_right));
            Some(before.narrow(under(strategy, is_right)).tally())
        };
        let prompt_tokens =
            mean(&values(|trial| Some(trial.prompt_tokens.into()))).filter(|&mean| mean > 0.0);
        let seconds = values(|trial| trial.seconds);
        Purchase {
            strategy: side.strategies[strategy].name.clone(),
            score: complete.accuracy_by(|is_right| under(strategy, is_right)),
            prompt_tokens,
            completion_tokens: prompt_tokens
                .and(mean(&values(|trial| Some(trial.completion_tokens.into())))),
            seconds: mean(&seconds),
            timed: seconds.len() as u32,
            fixed: flipped(true),
            broken: flipped(false),
        }
    };
    let votes = side.knobs().votes;
    Purchases {
        strategies: (0..side.strategies.len()).map(purchase).collect(),
        votes: (1..=votes)
            .filter(|_| votes > 1)
            .map(|count| all.accuracy_by(|is_right| Condition::RightAfter(count, is_right)))
            .collect(),
    }
}
