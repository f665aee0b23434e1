//! What the analyses read: one or two sides' results on the same questions.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::facet::Levels;
use super::measure::words;
use super::set::{AnalysedSet, Partner};
use super::subset::Subset;
use crate::probes::{Continuation, Failure, Place, PoolMatch, ProbeKind, ProbeSummary, Recall};
use crate::question::{Choice, Question, ThinkingOrder};
use crate::run::{RunId, Status};
use crate::shuffle::Order;
use crate::strategy::Strategy;

/// A part of a sheet that is loaded only for those who read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// Contexts and stems.
    Texts,
    /// Of the texts, only the beginning of each stem.
    Openings,
    Options,
    /// Trials under the strategies beside the side's own.
    OtherStrategies,
    Ballots,
    Seconds,
    Probe(ProbeKind),
}

/// One vote, without its replies.
#[derive(Clone, Debug, PartialEq)]
pub struct Ballot {
    pub order: Order,
    /// The letter chosen, before the order is undone.
    pub shown: Option<Choice>,
}

impl Ballot {
    pub(super) fn answer(&self) -> Option<Choice> {
        self.shown.map(|shown| self.order.original_of(shown))
    }
}

/// A finished result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trial {
    pub answer: Option<Choice>,
    /// Whether the provider refused the prompt.
    pub is_refused: bool,
    pub prompt_tokens: u32,
    pub completion_tokens: u32,
    pub loglikelihoods: Option<Vec<f64>>,
    pub seconds: Option<f64>,
}

/// A question, with what one side knows of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// Its context, stem and options are empty unless they are among the inputs.
    pub question: Question,
    pub option_count: usize,
    /// One per strategy of the run.
    pub trials: Vec<Option<Trial>>,
    /// Under the analysed strategy, as is `rating`.
    pub ballots: Vec<Ballot>,
    pub rating: Option<u8>,
    pub labelled_order: Option<ThinkingOrder>,
    pub recall: Option<Recall>,
    pub place: Option<Place>,
    pub pool_match: Option<PoolMatch>,
    /// The probes that ended without a finding.
    pub failures: Vec<(ProbeKind, Failure)>,
}

impl Case {
    pub fn new(question: Question, strategies: usize) -> Self {
        Self {
            option_count: question.options.len(),
            question,
            trials: vec![None; strategies],
            ballots: Vec::new(),
            rating: None,
            labelled_order: None,
            recall: None,
            place: None,
            pool_match: None,
            failures: Vec::new(),
        }
    }

    pub(super) fn is_right(&self, strategy: usize) -> Option<bool> {
        Some(self.trials[strategy].as_ref()?.answer == Some(self.question.gold))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = AnalysedSide)]
pub struct SideName {
    pub run: RunId,
    pub model: String,
    pub benchmark: String,
    pub strategy: String,
}

/// One run under one strategy.
#[derive(Clone, Debug)]
pub struct Side {
    pub name: SideName,
    pub status: Status,
    pub has_pool: bool,
    pub currency: Option<crate::currency::Currency>,
    pub strategies: Vec<Strategy>,
    /// The position of the analysed one.
    pub strategy: usize,
    pub cases: Vec<Case>,
    pub probes: Vec<ProbeSummary>,
    /// By row, for those that are quoted.
    pub continuations: HashMap<u32, Continuation>,
    pub pool_stems: HashMap<u32, String>,
}

impl Side {
    pub(super) fn knobs(&self) -> &Strategy {
        &self.strategies[self.strategy]
    }

    pub(super) fn probe(&self, kind: ProbeKind) -> Option<&ProbeSummary> {
        self.probes.iter().find(|probe| probe.kind == kind)
    }
}

#[derive(Clone, Debug)]
pub struct Sheet {
    /// The name that was asked for. One of two sides may know it by another.
    benchmark: String,
    pub sides: Vec<Side>,
    /// What tells the sides' runs apart, if there are two runs.
    pub run_labels: Option<[String; 2]>,
    pub(super) levels: Levels,
    /// Of each case. Counting them anew for every bin would be slow.
    words: OnceLock<Vec<u32>>,
    /// The positions of the cases that every side has finished.
    pub(super) finished: Vec<usize>,
}

impl Sheet {
    /// Two sides must list the same questions in the same order.
    pub fn new(benchmark: String, sides: Vec<Side>) -> Self {
        let is_finished = |&index: &usize| {
            let mut sides = sides.iter();
            sides.all(|side| side.cases[index].trials[side.strategy].is_some())
        };
        Self {
            benchmark,
            run_labels: None,
            levels: Levels::of(&sides),
            words: OnceLock::new(),
            finished: (0..sides[0].cases.len()).filter(is_finished).collect(),
            sides,
        }
    }

    pub(super) fn words(&self, index: usize) -> u32 {
        let each = || self.sides[0].cases.iter().map(|case| words(&case.question));
        self.words.get_or_init(|| each().collect())[index]
    }

    pub(super) fn names(&self) -> Vec<SideName> {
        self.sides.iter().map(|side| side.name.clone()).collect()
    }

    pub(super) fn questions(&self) -> u32 {
        self.finished.len() as u32
    }

    pub(super) fn is_pair(&self) -> bool {
        self.sides.len() > 1
    }

    /// Two strategies of one run share what belongs to the run, so the first speaks for both.
    pub(super) fn runs(&self) -> &[Side] {
        match &self.sides[..] {
            [a, b] if a.name.run == b.name.run => &self.sides[..1],
            sides => sides,
        }
    }

    /// Whose labels fill the gaps in the order of thinking: the same whichever side comes first.
    pub(super) fn labeller(&self) -> &Side {
        let rank = |side: &&Side| {
            let status = side
                .probe(ProbeKind::ThinkingOrder)
                .map(|probe| probe.status);
            (
                status != Some(Status::Finished),
                status.is_none(),
                side.name.run,
            )
        };
        self.sides
            .iter()
            .min_by_key(rank)
            .expect("a sheet has a side")
    }

    pub(super) fn all(&self, side: usize) -> Subset<'_> {
        let partner = self.is_pair().then(|| {
            let other = &self.sides[1 - side].name;
            Partner {
                is_first: side == 1,
                run: other.run,
                strategy: other.strategy.clone(),
                benchmark: Some(self.benchmark.clone())
                    .filter(|asked| *asked != self.sides[side].name.benchmark),
            }
        });
        Subset::whole(self, side, partner)
    }

    pub(super) fn each<T>(&self, analyse: impl Fn(&Subset<'_>) -> T) -> Vec<T> {
        (0..self.sides.len())
            .map(|side| analyse(&self.all(side)))
            .collect()
    }

    /// The rows that a count with this set has counted.
    pub fn rows(&self, set: &AnalysedSet) -> Vec<u32> {
        let side = set.partner.as_ref().is_some_and(|other| other.is_first);
        let conditions = set.conditions.iter().cloned();
        let subset = conditions.fold(self.all(side.into()), |subset, next| subset.narrow(next));
        subset.iter().map(|seen| seen.row()).collect()
    }
}
