//! Questions that are there more than once.

use std::collections::HashMap;

use medladder_core::question::{Question, squeeze};
use medladder_core::view::banks::{Repeat, Repeats};

use crate::error::shortened;
use crate::reader::Part;

const EXAMPLES: usize = 10;

pub struct Fingerprints<'a> {
    part: &'a Part,
    each: Vec<u128>,
    /// The position of the first question with each.
    first: HashMap<u128, usize>,
}

/// By fingerprint, the index of its first occurrence.
fn index_first(
    fingerprints: impl DoubleEndedIterator<Item = u128> + ExactSizeIterator,
) -> HashMap<u128, usize> {
    fingerprints
        .enumerate()
        .rev()
        .map(|(index, fingerprint)| (fingerprint, index))
        .collect()
}

impl<'a> Fingerprints<'a> {
    pub fn of(part: &'a Part) -> Self {
        let each = Vec::from_iter(part.questions.iter().map(Question::fingerprint));
        let first = index_first(each.iter().copied());
        Self { part, each, first }
    }

    /// The questions here that repeat one of `other`, which may be these same questions.
    pub fn repeating(&self, other: &Self) -> Repeats {
        let right_option = |question: &Question| squeeze(&question.options[question.gold.index()]);
        // Between two parts, the same stem and correct option is an overlap too, since such an example is never used.
        let first_by_answer = match std::ptr::eq(self, other) || self.each.is_empty() {
            true => HashMap::new(),
            false => index_first(
                other
                    .part
                    .questions
                    .iter()
                    .map(Question::answer_fingerprint),
            ),
        };
        let mut pairs = Vec::new();
        for (question, fingerprint) in self.part.questions.iter().zip(&self.each) {
            let twin = other
                .first
                .get(fingerprint)
                .or_else(|| match first_by_answer.is_empty() {
                    true => None,
                    false => first_by_answer.get(&question.answer_fingerprint()),
                })
                .map(|&at| &other.part.questions[at]);
            if let Some(twin) = twin.filter(|twin| !std::ptr::eq(*twin, question)) {
                pairs.push((question, twin, right_option(question) != right_option(twin)));
            }
        }
        pairs.sort_by_key(|&(_, _, keys_conflict)| !keys_conflict);
        let example = |&(question, twin, keys_conflict): &(&Question, &Question, bool)| Repeat {
            stem: shortened(&question.stem),
            place: self.part.place(question).to_string(),
            other_place: other.part.place(twin).to_string(),
            keys_conflict,
        };
        Repeats {
            count: pairs.len() as u32,
            conflicting: pairs
                .iter()
                .filter(|(_, _, keys_conflict)| *keys_conflict)
                .count() as u32,
            examples: pairs.iter().take(EXAMPLES).map(example).collect(),
        }
    }
}
