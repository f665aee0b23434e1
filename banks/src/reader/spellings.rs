//! `Cardiology`, `cardiology` and `Cardiology.` are one stratum.

use std::collections::{BTreeMap, HashMap};

use medladder_core::question::Question;
use unicode_normalization::UnicodeNormalization;

/// A longer text is no label.
const MAX_LABEL_BYTES: usize = 80;

/// Gives each topic, difficulty and tag its commonest spelling, and says so if any changed.
pub fn unify(questions: &mut [Question]) -> Option<String> {
    let changes = changes(questions);
    let ((_, before), after) = changes.first_key_value()?;
    let unified = |column: &str, label: &str| {
        let change = changes.get(&(column.to_owned(), label.to_owned()));
        change.map_or(label, String::as_str).to_owned()
    };
    for question in questions {
        question.topic = question.topic.take().map(|it| unified(TOPIC, &it));
        question.difficulty = question
            .difficulty
            .take()
            .map(|it| unified(DIFFICULTY, &it));
        let tags = question
            .tags
            .iter()
            .map(|(name, value)| (name.to_owned(), unified(name, value)));
        question.tags = BTreeMap::from_iter(tags).into();
    }
    Some(format!(
        "Labels with several spellings get the most common one, so {before:?} becomes {after:?}."
    ))
}

// No tag's name has a capital.
const TOPIC: &str = "Topic";
const DIFFICULTY: &str = "Difficulty";

/// The new spelling, by column and old spelling.
fn changes(questions: &[Question]) -> BTreeMap<(String, String), String> {
    // How often each spelling occurs, and where first.
    let mut seen: HashMap<(&str, &str), (usize, u32)> = HashMap::new();
    for question in questions {
        let own = [(TOPIC, &question.topic), (DIFFICULTY, &question.difficulty)];
        let own = own
            .into_iter()
            .filter_map(|(column, label)| Some((column, label.as_deref()?)));
        for label in own
            .chain(question.tags.iter())
            .filter(|(_, label)| label.len() <= MAX_LABEL_BYTES)
        {
            seen.entry(label).or_insert((0, question.row)).0 += 1;
        }
    }
    let mut spellings = Vec::from_iter(seen);
    spellings.sort_by_cached_key(|&((_, label), (count, first))| {
        (std::cmp::Reverse(count), plain(label) != label, first)
    });
    let (mut winners, mut changes) = (HashMap::new(), BTreeMap::new());
    for ((column, label), _) in spellings {
        let winner = *winners
            .entry((column, plain(label).to_lowercase()))
            .or_insert(label);
        if winner != label {
            changes.insert((column.to_owned(), label.to_owned()), winner.to_owned());
        }
    }
    changes
}

/// Without full-width letters, doubled spaces or a final full stop.
fn plain(label: &str) -> String {
    let narrow = String::from_iter(label.nfkc());
    Vec::from_iter(narrow.trim_end_matches('.').split_whitespace()).join(" ")
}
