//! Some of a sheet's questions. Every count is made here, together with the name of its set.

use std::collections::HashMap;

use serde::Serialize;

use super::facet::{Facet, compare_labels};
use super::measure::Measure;
use super::set::{AnalysedSet, Condition, Partner};
use super::sheet::{Case, Sheet, Side, Trial};
use crate::question::Question;
use crate::stats::{Interval, share, wilson};

/// A number of questions.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
#[schema(as = CountedQuestions)]
pub struct Tally {
    pub count: u32,
    /// Lists them, as the filter `among` on the questions of this side's run and strategy.
    pub among: String,
    /// A position in `sides`.
    pub side: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
#[schema(as = SubsetAccuracy)]
pub struct Accuracy {
    pub questions: Tally,
    pub right: Tally,
    /// With those that have no answer.
    pub wrong: Tally,
    pub accuracy: Option<f64>,
    /// Wilson's 95% interval.
    pub interval: Option<Interval>,
}

impl Accuracy {
    /// Correct and total.
    pub(super) fn counts(&self) -> (u32, u32) {
        (self.right.count, self.questions.count)
    }
}

/// One finished question, as one side sees it.
#[derive(Clone, Copy)]
pub struct Seen<'a> {
    pub sheet: &'a Sheet,
    side: usize,
    pub index: usize,
}

impl<'a> Seen<'a> {
    pub fn side(self) -> &'a Side {
        &self.sheet.sides[self.side]
    }

    pub fn case(self) -> &'a Case {
        &self.side().cases[self.index]
    }

    pub fn question(self) -> &'a Question {
        &self.case().question
    }

    pub fn row(self) -> u32 {
        self.question().row
    }

    pub fn trial(self) -> &'a Trial {
        self.case().trials[self.side().strategy]
            .as_ref()
            .expect("only finished questions are seen")
    }

    pub fn is_right(self) -> bool {
        self.case().is_right(self.side().strategy) == Some(true)
    }

    pub fn other(self) -> Option<Self> {
        let side = 1 - self.side;
        self.sheet.is_pair().then_some(Self { side, ..self })
    }

    /// From the first side that knows it, so that both sides fall into the same groups.
    pub fn fact<T>(self, read: impl Fn(&'a Case) -> Option<T>) -> Option<T> {
        fact(&self.sheet.sides, self.index, read)
    }

    pub fn human_percent(self) -> Option<f64> {
        self.fact(|case| case.question.human_percent)
    }
}

pub fn fact<'a, T>(
    sides: &'a [Side],
    index: usize,
    read: impl Fn(&'a Case) -> Option<T>,
) -> Option<T> {
    sides.iter().find_map(|side| read(&side.cases[index]))
}

#[derive(Clone)]
pub struct Subset<'a> {
    pub sheet: &'a Sheet,
    side: usize,
    set: AnalysedSet,
    members: Vec<Seen<'a>>,
}

impl<'a> Subset<'a> {
    pub fn whole(sheet: &'a Sheet, side: usize, partner: Option<Partner>) -> Self {
        let seen = |&index: &usize| Seen { sheet, side, index };
        Self {
            sheet,
            side,
            set: AnalysedSet {
                partner,
                conditions: Vec::new(),
            },
            members: sheet.finished.iter().map(seen).collect(),
        }
    }

    pub fn side(&self) -> &'a Side {
        &self.sheet.sides[self.side]
    }

    pub fn iter(&self) -> impl Iterator<Item = Seen<'a>> + use<'a, '_> {
        self.members.iter().copied()
    }

    pub fn count(&self) -> u32 {
        self.members.len() as u32
    }

    /// One for each question that has it.
    pub fn values(&self, read: impl Fn(Seen<'a>) -> Option<f64>) -> Vec<f64> {
        self.iter().filter_map(read).collect()
    }

    fn part(&self, condition: Condition, members: Vec<Seen<'a>>) -> Self {
        let mut set = self.set.clone();
        set.conditions.push(condition);
        Self {
            sheet: self.sheet,
            side: self.side,
            set,
            members,
        }
    }

    pub fn narrow(&self, condition: Condition) -> Self {
        let members = self.iter().filter(|&seen| condition.admits(seen)).collect();
        self.part(condition, members)
    }

    pub fn within(&self, measure: Measure, low: u32, high: u32) -> Self {
        self.narrow(Condition::Within(measure, low, high))
    }

    /// One part for each label that occurs, in the labels' order.
    pub fn split(&self, facet: &Facet) -> Vec<(&'a str, Self)> {
        let mut parts: HashMap<&str, Vec<Seen<'a>>> = HashMap::new();
        for seen in self.iter() {
            if let Some(label) = facet.label(seen) {
                parts.entry(label).or_default().push(seen);
            }
        }
        let mut parts = Vec::from_iter(parts);
        parts.sort_by(|left, right| compare_labels(left.0, right.0));
        let named = parts.into_iter().map(|(label, members)| {
            let condition = Condition::Is(facet.clone(), label.to_owned());
            (label, self.part(condition, members))
        });
        named.collect()
    }

    pub fn tally(&self) -> Tally {
        Tally {
            count: self.count(),
            among: self.set.to_string(),
            side: self.side,
        }
    }

    pub fn count_refused(&self) -> Tally {
        self.narrow(Condition::Refused).tally()
    }

    pub fn accuracy(&self) -> Accuracy {
        self.accuracy_by(Condition::Right)
    }

    /// `outcome` makes the conditions for right and for wrong.
    pub fn accuracy_by(&self, outcome: impl Fn(bool) -> Condition) -> Accuracy {
        let [right, wrong] = [true, false].map(|is_right| self.narrow(outcome(is_right)).tally());
        Accuracy {
            questions: self.tally(),
            accuracy: share(right.count, self.count()),
            interval: wilson(right.count, self.count()),
            right,
            wrong,
        }
    }
}
