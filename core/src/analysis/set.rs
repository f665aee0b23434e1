//! The names of counted sets, such as `topic=Anatomy&outcome=wrong`.

use std::fmt;
use std::str::FromStr;

use super::facet::Facet;
use super::leakage::Kinship;
use super::measure::Measure;
use super::sheet::Input;
use super::subset::Seen;
use super::{position, rungs, suspects};
use crate::probes::ProbeKind;
use crate::question::Choice;
use crate::run::RunId;

/// A value of a filter's `among`: the finished questions that meet all of some conditions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AnalysedSet {
    pub partner: Option<Partner>,
    pub(super) conditions: Vec<Condition>,
}

/// The other side of the comparison in which a set was counted.
#[derive(Clone, Debug, PartialEq)]
pub struct Partner {
    pub is_first: bool,
    pub run: RunId,
    pub strategy: String,
    /// The comparison's, where the set's own run has another name for it.
    pub benchmark: Option<String>,
}

/// A `bool` is true for right, and false for all that is not.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Right(bool),
    OtherRight(bool),
    RightUnder(String, bool),
    /// Had only the first votes been cast.
    RightAfter(u8, bool),
    /// Finished under every strategy of every side.
    Complete,
    Is(Facet, String),
    WithHumans,
    /// Both ends included.
    Within(Measure, u32, u32),
    Without(Measure),
    Chose(Choice),
    KeyAt(Choice),
    /// Whether votes on different orders of the options disagree.
    Swayed(bool),
    Kin(Kinship),
    Leaked(bool),
    Suspect,
    Refused,
}

fn outcome(is_right: bool) -> &'static str {
    if is_right { "right" } else { "wrong" }
}

impl Condition {
    pub fn admits(&self, seen: Seen<'_>) -> bool {
        let (case, kinship) = (seen.case(), || seen.case().pool_match.map(Kinship::of));
        match self {
            Self::Right(wanted) => seen.is_right() == *wanted,
            Self::OtherRight(wanted) => seen.other().map(Seen::is_right) == Some(*wanted),
            Self::RightUnder(name, wanted) => {
                let mut strategies = seen.side().strategies.iter();
                let strategy = strategies.position(|strategy| strategy.name == *name);
                strategy.and_then(|strategy| case.is_right(strategy)) == Some(*wanted)
            }
            Self::RightAfter(votes, wanted) => rungs::is_right_after(case, *votes) == *wanted,
            Self::Complete => (seen.sheet.sides.iter())
                .all(|side| side.cases[seen.index].trials.iter().all(Option::is_some)),
            Self::Is(facet, label) => facet.label(seen) == Some(label.as_str()),
            Self::WithHumans => seen.human_percent().is_some(),
            Self::Within(measure, low, high) => measure
                .level(seen)
                .is_some_and(|level| (*low..=*high).contains(&level)),
            Self::Without(measure) => measure.level(seen).is_none(),
            Self::Chose(at) => position::picks(seen).any(|pick| pick.chosen == *at),
            Self::KeyAt(at) => position::picks(seen).any(|pick| pick.key == *at),
            Self::Swayed(wanted) => position::is_swayed(case) == Some(*wanted),
            Self::Kin(wanted) => kinship() == Some(*wanted),
            Self::Leaked(wanted) => kinship().map(Kinship::is_leak) == Some(*wanted),
            Self::Suspect => suspects::agreed_mistake(seen).is_some(),
            Self::Refused => seen.trial().is_refused,
        }
    }

    fn input(&self) -> Option<Input> {
        match self {
            Self::Is(facet, _) => facet.input(),
            Self::Within(measure, ..) | Self::Without(measure) => measure.input(),
            Self::RightAfter(..) | Self::Chose(_) | Self::KeyAt(_) | Self::Swayed(_) => {
                Some(Input::Ballots)
            }
            Self::Kin(_) | Self::Leaked(_) => Some(Input::Probe(ProbeKind::Leakage)),
            Self::Suspect => Some(Input::Options),
            Self::Right(_)
            | Self::OtherRight(_)
            | Self::RightUnder(..)
            | Self::Complete
            | Self::Refused
            | Self::WithHumans => None,
        }
    }

    /// Its key and value in a set's name.
    fn spell(&self) -> (String, Option<String>) {
        let pair = |key: &str, value: &dyn fmt::Display| (key.to_owned(), Some(value.to_string()));
        match self {
            Self::Right(is_right) => pair("outcome", &outcome(*is_right)),
            Self::OtherRight(is_right) => pair("other", &outcome(*is_right)),
            Self::RightUnder(name, is_right) => pair(&format!("under.{name}"), &outcome(*is_right)),
            Self::RightAfter(votes, is_right) => {
                pair(&format!("after.{votes}"), &outcome(*is_right))
            }
            Self::Complete => ("complete".to_owned(), None),
            Self::Is(facet, label) => pair(&facet.to_string(), label),
            Self::WithHumans => ("with-humans".to_owned(), None),
            Self::Within(measure, low, high) => {
                pair(&measure.to_string(), &format!("{low}-{high}"))
            }
            Self::Without(measure) => pair("without", measure),
            Self::Chose(at) => pair("chose", at),
            Self::KeyAt(at) => pair("key-at", at),
            Self::Swayed(is_swayed) => pair("swayed", is_swayed),
            Self::Kin(kinship) => pair("pool", kinship),
            Self::Leaked(is_leaked) => pair("leaked", is_leaked),
            Self::Suspect => ("suspect".to_owned(), None),
            Self::Refused => ("refused".to_owned(), None),
        }
    }

    fn read(key: &str, value: &str) -> Option<Self> {
        let is_right = || [true, false].into_iter().find(|&is| outcome(is) == value);
        Some(match (key, key.split_once('.')) {
            ("outcome", _) => Self::Right(is_right()?),
            ("other", _) => Self::OtherRight(is_right()?),
            (_, Some(("under", name))) => Self::RightUnder(name.to_owned(), is_right()?),
            (_, Some(("after", votes))) => Self::RightAfter(votes.parse().ok()?, is_right()?),
            ("complete", _) if value.is_empty() => Self::Complete,
            ("with-humans", _) if value.is_empty() => Self::WithHumans,
            ("without", _) => Self::Without(value.parse().ok()?),
            ("chose", _) => Self::Chose(value.parse().ok()?),
            ("key-at", _) => Self::KeyAt(value.parse().ok()?),
            ("swayed", _) => Self::Swayed(value.parse().ok()?),
            ("pool", _) => Self::Kin(value.parse().ok()?),
            ("leaked", _) => Self::Leaked(value.parse().ok()?),
            ("suspect", _) if value.is_empty() => Self::Suspect,
            ("refused", _) if value.is_empty() => Self::Refused,
            _ => match key.parse() {
                Ok(measure) => {
                    let (low, high) = value.split_once('-')?;
                    Self::Within(measure, low.parse().ok()?, high.parse().ok()?)
                }
                Err(_) => Self::Is(key.parse().ok()?, value.to_owned()),
            },
        })
    }

    fn describe(&self) -> String {
        let words = |text: &str| text.to_owned();
        match self {
            Self::Right(is_right) => words(outcome(*is_right)),
            Self::OtherRight(is_right) => {
                format!("{} on the other side of the comparison", outcome(*is_right))
            }
            Self::RightUnder(name, is_right) => format!("{} under {name}", outcome(*is_right)),
            Self::RightAfter(votes, is_right) => {
                format!("{} after vote {votes}", outcome(*is_right))
            }
            Self::Complete => words("finished under every strategy"),
            Self::Is(facet, label) => format!("{}: {label}", facet.title()),
            Self::WithHumans => words("with human accuracy data"),
            Self::Within(measure, low, high) => {
                format!("{}: {}", measure.title(), measure.span(*low, *high))
            }
            Self::Without(measure) => format!("{}: none", measure.title()),
            Self::Chose(at) => format!("a vote chose position {at}"),
            Self::KeyAt(at) => format!("the correct answer was shown at position {at}"),
            Self::Swayed(true) => words("shuffled votes disagree"),
            Self::Swayed(false) => words("shuffled votes agree"),
            Self::Kin(kinship) => format!("in the pool: {}", kinship.title().to_lowercase()),
            Self::Leaked(true) => words("with a near-copy in the pool"),
            Self::Leaked(false) => words("without a near-copy in the pool"),
            Self::Suspect => words("suspect key: all agree on one wrong option"),
            Self::Refused => words("refused by the provider"),
        }
    }
}

/// The name of the set without conditions.
const FINISHED: &str = "finished";
/// Longer than any that an analysis makes.
const MOST_CONDITIONS: usize = 8;

impl AnalysedSet {
    /// In words, for a list's heading.
    pub fn describe(&self) -> String {
        let shared = self
            .partner
            .iter()
            .map(|other| format!("shared with run {} under {}", other.run, other.strategy));
        let parts = self.conditions.iter().map(Condition::describe);
        let text = Vec::from_iter(parts.chain(shared)).join(" · ");
        let text = if text.is_empty() { FINISHED } else { &text };
        // It starts with our own words, which are ASCII.
        text[..1].to_ascii_uppercase() + &text[1..]
    }

    pub fn inputs(&self) -> Vec<Input> {
        self.conditions
            .iter()
            .filter_map(Condition::input)
            .chain([Input::OtherStrategies])
            .collect()
    }
}

impl fmt::Display for AnalysedSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut name = form_urlencoded::Serializer::new(String::new());
        for (key, value) in self.conditions.iter().map(Condition::spell) {
            match value {
                Some(value) => name.append_pair(&key, &value),
                None => name.append_key_only(&key),
            };
        }
        if let Some(other) = &self.partner {
            let side = if other.is_first { "a" } else { "b" };
            name.append_pair(side, &format!("{}.{}", other.run, other.strategy));
            name.extend_pairs(other.benchmark.iter().map(|benchmark| ("on", benchmark)));
        }
        let name = name.finish();
        formatter.write_str(if name.is_empty() { FINISHED } else { &name })
    }
}

impl FromStr for AnalysedSet {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        let mut set = Self::default();
        for (key, value) in form_urlencoded::parse(name.as_bytes()) {
            match &*key {
                FINISHED => {}
                "a" | "b" => {
                    let (run, strategy) = value.split_once('.').ok_or(())?;
                    set.partner = Some(Partner {
                        is_first: key == "a",
                        run: run.parse().map_err(drop)?,
                        strategy: strategy.to_owned(),
                        benchmark: None,
                    });
                }
                "on" => set.partner.as_mut().ok_or(())?.benchmark = Some(value.into_owned()),
                _ if set.conditions.len() == MOST_CONDITIONS => return Err(()),
                _ => set
                    .conditions
                    .push(Condition::read(&key, &value).ok_or(())?),
            }
        }
        Ok(set)
    }
}
