//! What questions can be grouped by.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::sheet::{Input, Sheet, Side};
use super::subset::{Seen, fact};
use crate::probes::ProbeKind;
use crate::question::ThinkingOrder;
use crate::stats::ranks;

/// A bank's difficulties are a scale, not levels, if they are numbers and more than these differ.
const MOST_LEVELS: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Facet {
    Topic,
    /// The bank's, or else the model's label.
    Order,
    /// The bank's own column if it has one, and otherwise the quartile.
    Difficulty,
    /// Of the human percentage.
    Quartile,
    Tag(String),
}

impl fmt::Display for Facet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Topic => "topic",
            Self::Order => "order",
            Self::Difficulty => "difficulty",
            Self::Quartile => "quartile",
            Self::Tag(name) => return write!(formatter, "tag.{name}"),
        })
    }
}

impl FromStr for Facet {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let tag = name
            .strip_prefix("tag.")
            .map(|tag| Self::Tag(tag.to_owned()));
        [Self::Topic, Self::Order, Self::Difficulty, Self::Quartile]
            .into_iter()
            .find(|facet| facet.to_string() == name)
            .or(tag)
            .ok_or_else(|| {
                format!("Questions cannot be grouped by \"{name}\". Choose topic, order, difficulty, quartile or tag.NAME.")
            })
    }
}

impl From<Facet> for String {
    fn from(facet: Facet) -> Self {
        facet.to_string()
    }
}

impl TryFrom<String> for Facet {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl Facet {
    pub(super) fn title(&self) -> String {
        match self {
            Self::Topic => "Topic".to_owned(),
            Self::Order => "Order of thinking".to_owned(),
            Self::Difficulty => "Difficulty".to_owned(),
            Self::Quartile => "Quartile of human accuracy".to_owned(),
            Self::Tag(name) => format!("Tag {name}"),
        }
    }

    pub(super) fn input(&self) -> Option<Input> {
        (*self == Self::Order).then_some(Input::Probe(ProbeKind::ThinkingOrder))
    }

    pub(super) fn label<'a>(&self, seen: Seen<'a>) -> Option<&'a str> {
        let levels = &seen.sheet.levels;
        match (self, &levels.difficulty) {
            (Self::Topic, _) => seen.fact(|case| case.question.topic.as_deref()),
            (Self::Order, _) => seen
                .fact(|case| case.question.thinking_order)
                .or_else(|| seen.sheet.labeller().cases[seen.index].labelled_order)
                .map(|order| match order {
                    ThinkingOrder::Lower => "lower",
                    ThinkingOrder::Higher => "higher",
                }),
            (Self::Quartile, _) | (Self::Difficulty, Difficulty::Absent) => levels.quartiles
                [seen.index]
                .map(|quartile| ["1 (easiest)", "2", "3", "4 (hardest)"][quartile]),
            (Self::Difficulty, Difficulty::Levels) => {
                seen.fact(|case| case.question.difficulty.as_deref())
            }
            (Self::Difficulty, Difficulty::Scale(quartiles)) => quartiles[seen.index]
                .map(|quartile| ["1 (lowest)", "2", "3", "4 (highest)"][quartile]),
            (Self::Tag(name), _) => seen.fact(|case| {
                let mut tags = case.question.tags.iter();
                tags.find(|(own, _)| own == name).map(|(_, value)| value)
            }),
        }
    }

    pub(super) fn occurs(&self, sheet: &Sheet) -> bool {
        sheet.all(0).iter().any(|seen| self.label(seen).is_some())
    }

    /// The study's three always, so that choosing a missing one tells what it needs.
    pub(super) fn offered(sheet: &Sheet) -> Vec<Self> {
        let cases = sheet.sides.iter().flat_map(|side| &side.cases);
        let tags = cases.flat_map(|case| case.question.tags.iter());
        let mut tags = Vec::from_iter(BTreeSet::from_iter(tags.map(|(name, _)| name)));
        tags.sort_by(|left, right| compare_labels(left, right));
        let has_both =
            sheet.levels.difficulty != Difficulty::Absent && Self::Quartile.occurs(sheet);
        [Self::Topic, Self::Order, Self::Difficulty]
            .into_iter()
            .chain(has_both.then_some(Self::Quartile))
            .chain(tags.into_iter().map(|name| Self::Tag(name.to_owned())))
            .collect()
    }
}

/// What a bank's own column holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Difficulty {
    Absent,
    Levels,
    /// With each case's quartile.
    Scale(Vec<Option<usize>>),
}

/// Worked out over unfinished questions too, so that none changes its group while a run goes on.
#[derive(Clone, Debug)]
pub struct Levels {
    pub difficulty: Difficulty,
    /// From 0 for the questions that most humans got right.
    quartiles: Vec<Option<usize>>,
}

impl Levels {
    pub fn of(sides: &[Side]) -> Self {
        let cases = || 0..sides[0].cases.len();
        let own = |index| fact(sides, index, |case| case.question.difficulty.as_deref());
        let human = |index| fact(sides, index, |case| case.question.human_percent);
        let distinct: HashSet<&str> = cases().filter_map(own).collect();
        let is_scale =
            distinct.len() > MOST_LEVELS && distinct.iter().all(|text| number(text).is_some());
        Self {
            difficulty: match (distinct.is_empty(), is_scale) {
                (true, _) => Difficulty::Absent,
                (_, true) => Difficulty::Scale(quartiles(cases().map(|index| number(own(index)?)))),
                _ => Difficulty::Levels,
            },
            quartiles: quartiles(cases().map(|index| Some(-human(index)?))),
        }
    }
}

/// From 0 for the lowest. Equal values stay together, in the quartile where their middle falls.
fn quartiles(values: impl Iterator<Item = Option<f64>>) -> Vec<Option<usize>> {
    let values = Vec::from_iter(values);
    let ranks = ranks(&Vec::from_iter(values.iter().flatten().copied()));
    let count = ranks.len() as f64;
    let mut quartiles = ranks
        .iter()
        .map(|rank| (4.0 * (rank - 0.5) / count) as usize);
    let next = |value: &Option<f64>| value.and_then(|_| quartiles.next());
    values.iter().map(next).collect()
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Splits `text` into runs of digits and of other characters. A number sorts by its length first.
fn split_digit_runs(text: &str) -> Vec<(usize, Vec<u8>)> {
    let runs =
        (text.as_bytes()).chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit());
    let get_key = |run: &[u8]| match run[0].is_ascii_digit() {
        true => {
            let digits = Vec::from_iter(run.iter().copied().skip_while(|&digit| digit == b'0'));
            (digits.len(), digits)
        }
        false => (usize::MAX, run.to_vec()),
    };
    runs.map(get_key).collect()
}

/// By a leading number, then from easy to hard, then alphabetically with "Week 2" before "Week 10".
pub fn compare_labels(left: &str, right: &str) -> Ordering {
    const WORDS: [&str; 8] = [
        "very easy",
        "easy",
        "low",
        "medium",
        "moderate",
        "high",
        "hard",
        "very hard",
    ];
    let key = |label: &str| {
        let (first, lower) = (label.split(' ').next(), label.to_lowercase());
        let word = WORDS.iter().position(|word| *word == lower);
        let size = first.and_then(number).unwrap_or(f64::INFINITY);
        (
            size,
            (word.unwrap_or(WORDS.len()), split_digit_runs(&lower)),
        )
    };
    let (first, second) = (key(left), key(right));
    (first.0.total_cmp(&second.0)).then_with(|| (first.1, left).cmp(&(second.1, right)))
}
