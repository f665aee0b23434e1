//! Which option a key names. One style must fit the whole file, and no other that reads it differently.

use medladder_core::parse::read_answer;
use medladder_core::question::{Choice, Question, squeeze};
use medladder_core::view::banks::{FileSettings, KeyStyle, OpenAnswer, OpenQuestion};

use super::values::{tidy, whole_number};
use crate::error::{Fault, Place, shortened};

/// A style is still in the running if no more than one row in so many speaks against it: that
/// row is more likely a slip than the only sign of how all keys count.
const ROWS_PER_SLIP: usize = 50;
/// So many explanations must agree on a numbering, and as many again for each one that does not.
const AGREEING_EXPLANATIONS: usize = 3;

/// A bit for each option that a key may name.
type Named = u16;

pub struct KeyColumn {
    pub name: String,
    pub styles: &'static [KeyStyle],
    /// One for each question.
    pub written: Vec<String>,
}

/// One way to read all key columns.
#[derive(Clone)]
struct Reading {
    styles: Vec<KeyStyle>,
    named: Vec<Named>,
}

impl Reading {
    fn key(&self, at: usize) -> Option<Choice> {
        let named = self.named[at];
        Choice::new(named.trailing_zeros() as usize).filter(|_| named.is_power_of_two())
    }

    fn misfits(&self) -> usize {
        self.named
            .iter()
            .filter(|named| !named.is_power_of_two())
            .count()
    }

    /// To name two options comes closer than to name none.
    fn badness(&self) -> (usize, usize) {
        let naming_none = self.named.iter().filter(|&&named| named == 0);
        (self.misfits(), naming_none.count())
    }

    /// The first question for which the two give different keys.
    fn conflict(&self, other: &Self) -> Option<usize> {
        (0..self.named.len()).find(|&at| {
            self.key(at)
                .zip(other.key(at))
                .is_some_and(|(one, other)| one != other)
        })
    }
}

pub struct Keys<'a> {
    pub columns: &'a [KeyColumn],
    pub questions: &'a [Question],
    pub places: &'a [Place],
    pub settings: &'a FileSettings,
    /// MedMCQA's explanations often name their answer, as in `Ans. (c)`.
    pub trusts_explanations: bool,
}

impl Keys<'_> {
    /// The style of the first key column, and each question's key.
    pub fn settle(&self) -> Result<(KeyStyle, Vec<Result<Choice, Fault>>), OpenQuestion> {
        let count = self.questions.len();
        let mut readings = self.readings();
        readings.sort_by_cached_key(Reading::badness);
        let fewest = readings[0].misfits();
        // Where most rows fit no style, those rows are the thing to report.
        readings.truncate(if 2 * fewest > count { 1 } else { usize::MAX });
        readings.retain(|reading| (reading.misfits() - fewest) * ROWS_PER_SLIP <= count);
        let conflict = readings
            .iter()
            .find_map(|rival| Some((rival, readings[0].conflict(rival)?)));
        let reading = match conflict {
            None => &readings[0],
            Some((rival, at)) => self
                .by_explanations(&readings)
                .ok_or_else(|| self.ask(&readings, rival, at))?,
        };
        let key = |at| {
            reading
                .key(at)
                .ok_or_else(|| Fault::at(self.places[at], self.cause(reading, at)))
        };
        Ok((reading.styles[0], (0..count).map(key).collect()))
    }

    fn column_reading(&self, column: &KeyColumn, style: KeyStyle) -> Reading {
        let named = column
            .written
            .iter()
            .zip(self.questions)
            .map(|(key, question)| named(key, style, &question.options));
        Reading {
            styles: vec![style],
            named: named.collect(),
        }
    }

    /// Every combination of the columns' styles. A chosen style is for the column that it fits best.
    fn readings(&self) -> Vec<Reading> {
        let chosen = self.settings.key_style.and_then(|style| {
            let readings = self
                .columns
                .iter()
                .map(|column| self.column_reading(column, style));
            readings
                .enumerate()
                .min_by_key(|(_, reading)| reading.misfits())
        });
        let mut readings = vec![Reading {
            styles: Vec::new(),
            named: vec![Named::MAX; self.questions.len()],
        }];
        for (at, column) in self.columns.iter().enumerate() {
            let mut own = match &chosen {
                Some((fitting, reading)) if *fitting == at => vec![reading.clone()],
                _ => Vec::from_iter(
                    column
                        .styles
                        .iter()
                        .map(|&style| self.column_reading(column, style)),
                ),
            };
            // Among combinations that fail alike, the one whose columns each make sense explains best.
            own.sort_by_cached_key(Reading::badness);
            let both = |earlier: &Reading, next: &Reading| Reading {
                styles: [&earlier.styles[..], &next.styles].concat(),
                named: earlier
                    .named
                    .iter()
                    .zip(&next.named)
                    .map(|(one, other)| one & other)
                    .collect(),
            };
            readings = readings
                .iter()
                .flat_map(|earlier| own.iter().map(|next| both(earlier, next)))
                .collect();
        }
        readings
    }

    fn by_explanations<'a>(&self, readings: &'a [Reading]) -> Option<&'a Reading> {
        let explained = |(at, question): (usize, &Question)| {
            Some((
                at,
                read_answer(question.explanation.as_ref()?, &question.options)?.choice,
            ))
        };
        let questions = self.trusts_explanations.then_some(self.questions)?;
        let explained = Vec::from_iter(questions.iter().enumerate().filter_map(explained));
        readings.iter().find(|reading| {
            let agreeing = explained
                .iter()
                .filter(|&&(at, choice)| reading.key(at) == Some(choice))
                .count();
            agreeing >= AGREEING_EXPLANATIONS * (1 + explained.len() - agreeing)
        })
    }

    fn ask(&self, readings: &[Reading], rival: &Reading, at: usize) -> OpenQuestion {
        let differs = |&column: &usize| rival.styles[column] != readings[0].styles[column];
        let column = (0..self.columns.len()).find(differs).unwrap_or(0);
        let answer = |&style: &KeyStyle| {
            let reading = readings
                .iter()
                .find(|reading| reading.styles[column] == style)?;
            let key = reading.key(at)?;
            let misfits = match reading.misfits() {
                0 => String::new(),
                count => format!(" (rows that this does not fit: {count})"),
            };
            Some(OpenAnswer {
                label: format!(
                    "{}: {key}, {:?}{misfits}",
                    style.label(),
                    shortened(&self.questions[at].options[key.index()])
                ),
                settings: FileSettings {
                    key_style: Some(style),
                    ..self.settings.clone()
                },
            })
        };
        OpenQuestion {
            text: format!(
                "The correct answers in column `{}` are ambiguous. Which option does {:?} in {} mean? The question there is {:?}.",
                self.columns[column].name,
                shortened(&self.columns[column].written[at]),
                self.places[at],
                shortened(&self.questions[at].stem)
            ),
            answers: KeyStyle::ALL.iter().filter_map(answer).collect(),
        }
    }

    fn cause(&self, reading: &Reading, at: usize) -> String {
        let options = &self.questions[at].options;
        let mut findings = Vec::new();
        for (column, &style) in self.columns.iter().zip(&reading.styles) {
            let (name, written) = (&column.name, &column.written[at]);
            if written.is_empty()
                || (whole_number(written) == Some(-1) && named(written, style, options) == 0)
            {
                continue;
            }
            let named = named(written, style, options);
            let letters = Vec::from_iter(
                Choice::first(options.len())
                    .filter(|choice| named & 1 << choice.index() != 0)
                    .map(|choice| choice.to_string()),
            );
            let what = match letters[..] {
                [] => format!(
                    "none of the {} options, read as {}",
                    options.len(),
                    style.label().to_lowercase()
                ),
                _ => letters.join(" and "),
            };
            findings.push(format!(
                "the key {:?} in column `{name}` names {what}",
                shortened(written)
            ));
        }
        match &findings[..] {
            [] => format!(
                "this question has no answer in column `{}`; a split without labels cannot be used",
                self.columns[0].name
            ),
            [only] => only.clone(),
            _ => {
                findings.join(", but ")
                    + "; if one of these columns is not the key, give it another role"
            }
        }
    }
}

/// A blank key rules nothing out, which lets another column decide.
fn named(key: &str, style: KeyStyle, options: &[String]) -> Named {
    if key.is_empty() {
        return Named::MAX;
    }
    let position = match style {
        KeyStyle::Text => return by_text(key, options),
        KeyStyle::Letter => by_letter(key, options),
        KeyStyle::ZeroBased => whole_number(bare(key)).and_then(|number| number.try_into().ok()),
        KeyStyle::OneBased => {
            whole_number(bare(key)).and_then(|number| number.checked_sub(1)?.try_into().ok())
        }
    };
    position
        .filter(|&at| at < options.len())
        .map_or(0, |at| 1 << at)
}

/// `B` of `(B)`, `B.` or `Option B`.
fn bare(key: &str) -> &str {
    let after = |word: &str| {
        key.split_at_checked(word.len())
            .filter(|(start, _)| start.eq_ignore_ascii_case(word))
    };
    let key = ["option", "choice", "answer"]
        .into_iter()
        .find_map(after)
        .map_or(key, |(_, rest)| rest);
    key.trim_start_matches(['(', ' ', '_', ':'])
        .trim_end_matches([')', '.'])
}

fn by_letter(key: &str, options: &[String]) -> Option<usize> {
    bare(key).parse().ok().map(Choice::index).or_else(|| {
        let (choice, text) = split_label(key)?;
        (by_text(text, options) & 1 << choice.index() != 0).then_some(choice.index())
    })
}

/// The letter and the text of `B. Femur`, `(B) Femur` or `B: Femur`.
pub fn split_label(text: &str) -> Option<(Choice, &str)> {
    let (letter, rest) = text.strip_prefix('(').unwrap_or(text).split_at_checked(1)?;
    let rest = rest
        .strip_prefix(['.', ')', ':'])?
        .strip_prefix(char::is_whitespace)?
        .trim_start();
    (!rest.is_empty()).then_some((letter.parse().ok()?, rest))
}

/// The closest match counts: `CO` and `Co` may both be options.
fn by_text(key: &str, options: &[String]) -> Named {
    let matching = |is_equal: &dyn Fn(&str) -> bool| {
        let positions = options
            .iter()
            .enumerate()
            .filter(|(_, option)| is_equal(option.trim()));
        Some(positions.map(|(at, _)| 1 << at).sum()).filter(|&named: &Named| named != 0)
    };
    // Spaces within a number or between words matter, so only their amount is ignored.
    let loosely =
        |text: &str| Vec::from_iter(tidy(text.to_owned()).split_whitespace().map(squeeze));
    let could_match = |option: &str| option.len() <= 8 * key.len();
    matching(&|option| option == key)
        .or_else(|| matching(&|option| could_match(option) && loosely(option) == loosely(key)))
        .or_else(|| {
            let number: f64 = key.parse().ok()?;
            matching(&|option| option.parse() == Ok(number))
        })
        .unwrap_or(0)
}
