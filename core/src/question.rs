//! One multiple-choice question.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::limits::OPTION_COUNTS;

/// A position in a list of options, written as its letter.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
)]
#[serde(into = "char", try_from = "char")]
#[schema(value_type = String, pattern = "^[A-J]$")]
pub struct Choice(u8);

impl Choice {
    /// The choice at a 0-based position, if a question can have that many options.
    pub fn new(index: usize) -> Option<Self> {
        (index < *OPTION_COUNTS.end()).then_some(Self(index as u8))
    }

    /// Reads `A` to `J`, in either case.
    pub fn from_letter(letter: char) -> Option<Self> {
        Self::new((letter.to_ascii_uppercase() as usize).checked_sub('A' as usize)?)
    }

    /// `A`, `B`, … for a question with `count` options.
    pub fn first(count: usize) -> impl Iterator<Item = Self> + Clone {
        (0..count).map_while(Self::new)
    }

    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    pub fn letter(self) -> char {
        char::from(b'A' + self.0)
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.letter().fmt(formatter)
    }
}

impl From<Choice> for char {
    fn from(choice: Choice) -> Self {
        choice.letter()
    }
}

impl TryFrom<char> for Choice {
    type Error = String;

    fn try_from(letter: char) -> Result<Self, String> {
        Self::from_letter(letter).ok_or_else(|| format!("{letter:?} is not an option letter"))
    }
}

impl std::str::FromStr for Choice {
    type Err = String;

    fn from_str(letter: &str) -> Result<Self, String> {
        letter
            .parse::<char>()
            .map_err(|error| error.to_string())?
            .try_into()
    }
}

/// Lower-order questions ask for recall, higher-order ones for applying and analysing.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ThinkingOrder {
    Lower,
    Higher,
}

/// A source's other columns, in order of name. A map for each question would weigh as much as its text.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "BTreeMap<String, String>")]
pub struct Tags(Box<[(String, String)]>);

impl Tags {
    /// Names and values.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (&**name, &**value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<BTreeMap<String, String>> for Tags {
    fn from(tags: BTreeMap<String, String>) -> Self {
        Self(tags.into_iter().collect())
    }
}

impl Serialize for Tags {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Question {
    /// The 0-based position in its source.
    pub row: u32,
    /// The source's own identifier, such as a PMID.
    pub source_id: Option<String>,
    /// Text shown before the stem, such as PubMedQA's abstract.
    pub context: Option<String>,
    pub stem: String,
    pub options: Vec<String>,
    pub gold: Choice,
    /// The source's explanation. It gives the key away, so only examples show it.
    pub explanation: Option<String>,
    pub topic: Option<String>,
    pub thinking_order: Option<ThinkingOrder>,
    /// In the source's own words or numbers.
    pub difficulty: Option<String>,
    /// How many human test-takers answered correctly, from 0 to 100.
    pub human_percent: Option<f64>,
    #[schema(value_type = BTreeMap<String, String>)]
    pub tags: Tags,
}

impl Question {
    /// A question with only the required fields.
    pub fn new(row: u32, stem: impl Into<String>, options: Vec<String>, gold: Choice) -> Self {
        Self {
            row,
            source_id: None,
            context: None,
            stem: stem.into(),
            options,
            gold,
            explanation: None,
            topic: None,
            thinking_order: None,
            difficulty: None,
            human_percent: None,
            tags: Tags::default(),
        }
    }

    /// Equal for two questions that differ only in case, spacing or the order of their options.
    pub fn fingerprint(&self) -> u128 {
        let mut options: Vec<String> = self.options.iter().map(|text| squeeze(text)).collect();
        options.sort_unstable();
        let context = squeeze(self.context.as_deref().unwrap_or_default());
        let text = format!("{context}{}\n{}", squeeze(&self.stem), options.join("\n"));
        xxh3_128(text.as_bytes())
    }

    /// Equal for two questions with the same text and correct option, whatever their distractors.
    pub fn answer_fingerprint(&self) -> u128 {
        let context = squeeze(self.context.as_deref().unwrap_or_default());
        let answer = squeeze(&self.options[self.gold.index()]);
        xxh3_128(format!("{context}{}\n{answer}", squeeze(&self.stem)).as_bytes())
    }

    pub fn overlap_key(&self) -> OverlapKey {
        OverlapKey {
            fingerprint: self.fingerprint(),
            answer_fingerprint: self.answer_fingerprint(),
        }
    }
}

/// Decides whether a pool question would give away a scored one.
#[derive(Clone, Copy, Debug)]
pub struct OverlapKey {
    fingerprint: u128,
    answer_fingerprint: u128,
}

impl OverlapKey {
    /// True for the same stem with the same options, or with the same correct option.
    pub fn overlaps(self, other: Self) -> bool {
        self.fingerprint == other.fingerprint || self.answer_fingerprint == other.answer_fingerprint
    }
}

/// The text in lower case and without any spacing.
pub fn squeeze(text: &str) -> String {
    let lower = text.to_lowercase();
    if !lower.is_ascii() {
        let mut squeezed = String::with_capacity(lower.len());
        squeezed.extend(lower.split_whitespace());
        return squeezed;
    }
    // Without a branch for each byte, this is several times as fast.
    let (mut bytes, mut kept) = (lower.into_bytes(), 0);
    for at in 0..bytes.len() {
        let byte = bytes[at];
        bytes[kept] = byte;
        kept += usize::from(byte != b' ' && !(b'\t'..=b'\r').contains(&byte));
    }
    bytes.truncate(kept);
    String::from_utf8(bytes).expect("ASCII is UTF-8")
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn letter(letter: char) -> Choice {
        Choice::from_letter(letter).unwrap()
    }

    pub fn question(stem: &str, options: &[&str], gold: char) -> Question {
        let options = options.iter().map(ToString::to_string).collect();
        Question::new(0, stem, options, letter(gold))
    }

    #[test]
    fn letters_run_from_a_to_j() {
        assert_eq!(Choice::from_letter('j').map(Choice::index), Some(9));
        assert_eq!(Choice::from_letter('K'), None);
        assert_eq!(Choice::from_letter('1'), None);
        assert_eq!(serde_json::to_string(&letter('C')).unwrap(), "\"C\"");
    }

    #[test]
    fn fingerprint_ignores_case_spacing_and_option_order() {
        let original = question("Which nerve?", &["Ulnar", "Radial"], 'A').fingerprint();
        let retyped = question(" which\u{a0} NERVE ?", &["radial", "ulnar "], 'B');
        assert_eq!(retyped.fingerprint(), original);
        let other = question("Which nerve?", &["Ulnar", "Median"], 'A');
        assert_ne!(other.fingerprint(), original);
    }
}
