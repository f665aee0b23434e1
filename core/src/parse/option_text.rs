//! Finds an option's text in a reply, whatever its case, punctuation and markup.

use std::borrow::Cow;
use std::ops::Range;

use super::words::{self, Word};
use crate::languages::{Meaning, fold_word};
use crate::question::Choice;

/// Options that are also everyday words name themselves only at the end of a clause.
const EVERYDAY: &[&str] = &[
    "yes", "no", "maybe", "none", "all", "both", "neither", "any", "true", "false",
];
const OPENS_REASON: &[&str] = &["because", "since", "as", "or", "and", "is"];

/// Nouns that can precede an option's text without changing it: `blood group A` for `A`.
const CLASSIFIERS: &[&str] = &[
    "type",
    "group",
    "class",
    "grade",
    "stage",
    "category",
    "vitamin",
    "hepatitis",
    "factor",
    "zone",
    "phase",
    "serotype",
    "serogroup",
];
/// Nouns that can follow it: `hepatitis A virus`, but not `warfarin resistance`.
#[rustfmt::skip]
const HEAD_NOUNS: &[&str] = &[
    "virus", "viral", "infection", "disease", "deficiency", "therapy", "treatment", "vaccine",
    "vaccination", "administration", "supplementation", "injection", "infusion", "test", "scan",
    "imaging", "examination", "blood", "group", "type",
];
/// Bounds the nouns on either side of an option's text, which keeps parsing linear.
const MAX_NOUNS: usize = 2;

pub struct OptionTexts<'a> {
    pub option_count: usize,
    /// The ways to write each option. An option can have several.
    spellings: Vec<(Choice, Vec<Word<'a>>)>,
}

/// The longest option text at some word.
pub struct TextMatch {
    pub length: usize,
    /// More than one where options read alike.
    pub choices: Vec<Choice>,
}

impl<'a> OptionTexts<'a> {
    pub fn new(options: &'a [Cow<'a, str>]) -> Self {
        let mut spellings = Vec::new();
        let mut short_names = Vec::new();
        for (choice, option) in Choice::first(options.len()).zip(options) {
            let mut full = words::split(option, 0..option.len());
            full.pop();
            if let [article, noun, ..] = &full[..]
                && article.is_in(&["a", "an", "the"])
                && noun.runs_on()
                && noun.text.len() > 4
            {
                spellings.push((choice, full[1..].to_vec()));
            }
            if option.trim_end_matches(['.', ' ']).ends_with(')')
                && let Some(aside) = full.iter().rposition(|word| word.gap.contains(" ("))
            {
                spellings.push((choice, full[..aside].to_vec()));
            }
            if full.len() > 2 && full.iter().any(|word| word.letter.is_some()) {
                short_names.extend(strip_head_noun(option).map(|name| (choice, name)));
            }
            spellings.push((choice, full));
        }
        // A short name must not be the start of another option, or all of one.
        short_names.retain(|(choice, name)| {
            !spellings.iter().any(|(other, spelling)| {
                other != choice
                    && name
                        .iter()
                        .zip(spelling)
                        .all(|(left, right)| same_word(left, right))
            })
        });
        spellings.extend(short_names);
        spellings.retain(|(_, spelling)| !spelling.is_empty());
        Self {
            option_count: options.len(),
            spellings,
        }
    }

    /// `words` runs from the place in question to the reply's closing empty word.
    pub fn opening(&self, words: &[Word]) -> Option<TextMatch> {
        let mut best: Option<TextMatch> = None;
        for (choice, spelling) in &self.spellings {
            if !spells(words, spelling) {
                continue;
            }
            let length = spelling.len();
            match &mut best {
                Some(best) if best.length > length => {}
                Some(best) if best.length == length => {
                    if !best.choices.contains(choice) {
                        best.choices.push(*choice);
                    }
                }
                _ => {
                    let choices = vec![*choice];
                    best = Some(TextMatch { length, choices });
                }
            }
        }
        best
    }

    pub fn iter_words(&self) -> impl Iterator<Item = (Choice, &Word<'a>)> {
        (self.spellings.iter())
            .flat_map(|(choice, spelling)| spelling.iter().map(|word| (*choice, word)))
    }

    /// Whether `word` occurs in the text of `choice`.
    pub fn has_word(&self, choice: Choice, word: &Word) -> bool {
        (self.iter_words()).any(|(owner, own)| owner == choice && same_word(own, word))
    }

    /// Whether `word` occurs in the text of any option but `choice`.
    pub fn has_word_elsewhere(&self, choice: Option<Choice>, word: &Word) -> bool {
        (self.iter_words()).any(|(owner, own)| Some(owner) != choice && same_word(own, word))
    }

    /// Extends the `range` of the text of `choice` over the nouns around it, from `min_start` on.
    /// A noun that only other options have may distinguish them, and is left out.
    pub fn include_nouns(
        &self,
        words: &[Word],
        mut range: Range<usize>,
        choice: Choice,
        min_start: usize,
    ) -> Range<usize> {
        let is_neutral = |noun: &Word| {
            self.has_word(choice, noun) || !self.has_word_elsewhere(Some(choice), noun)
        };
        for _ in 0..MAX_NOUNS {
            let next = &words[range.end];
            let is_joined = next.runs_on() || next.gap == "-";
            if is_joined && next.is_in(HEAD_NOUNS) && is_neutral(next) {
                range.end = words::find_phrase(words, range.end).end;
            }
        }
        if range.start > min_start && follows_classifier(words, range.start) {
            let start = words::find_phrase(words, range.start - 1)
                .start
                .max(min_start);
            let is_blood_group = start > min_start && words[start - 1].is_in(&["blood"]);
            if is_neutral(&words[start]) {
                range.start = start - usize::from(is_blood_group && words[start].runs_on());
            }
        }
        range
    }
}

pub fn follows_classifier(words: &[Word], index: usize) -> bool {
    let is_joined = words[index].runs_on() || ["'", "’"].contains(&words[index].gap);
    index > 0 && is_joined && words[index - 1].is_in(CLASSIFIERS)
}

/// `Hepatitis A` for `Hepatitis A virus`, and `B族维生素` for `缺乏B族维生素`.
fn strip_head_noun(option: &str) -> Option<Vec<Word<'_>>> {
    let mut name = words::split_and_translate(option, 0..option.len());
    name.pop();
    let is_noun = |word: &&Word| word.is_in(&["virus", "infection"]);
    let suffix_length = name.iter().rev().take_while(is_noun).count();
    let prefix_length = name
        .iter()
        .take_while(|it| it.is_cjk() && is_noun(it))
        .count();
    let name = name.get(prefix_length..name.len() - suffix_length)?;
    (prefix_length + suffix_length > 0 && name.len() > 1).then(|| name.to_vec())
}

/// Whether a match of `length` words at `at` is only part of something else.
pub fn is_incidental(words: &[Word], at: usize, length: usize) -> bool {
    let (first, next) = (&words[at], &words[at + length]);
    let has_suffix = next.gap == "-" && !next.opens_line && !next.means(Meaning::HeadNoun);
    let in_compound = (at > 0 && first.gap == "-") || has_suffix;
    let numbers_a_list = first.opens_line
        && first.text.bytes().all(|byte| byte.is_ascii_digit())
        && next.gap.starts_with(['.', ')'])
        && !next.opens_line;
    // The option `是` also occurs in `答案是`, and `No` in `No es la A`.
    let phrase = words::find_phrase(words, at);
    let is_function_word =
        first.meaning.is_some() && first.letter.is_none() && at + length <= phrase.end;
    let is_everyday = is_function_word || (length == 1 && words::is_listed(first.text, EVERYDAY));
    let continues =
        next.runs_on() && !next.starts_with_any(OPENS_REASON) && !next.means(Meaning::Particle);
    in_compound
        || (length == 1 && numbers_a_list)
        || (is_function_word && length < phrase.len())
        || (is_everyday && continues)
}

fn spells(words: &[Word], spelling: &[Word]) -> bool {
    words.len() > spelling.len()
        && (same_word(&words[0], &spelling[0]) || abbreviates_genus(words, spelling))
        && words.iter().zip(spelling).skip(1).all(|(word, own)| {
            same_word(word, own) && (own.gap != " " || !word.opens_sentence || is_species(word))
        })
}

/// `E. coli` for `Escherichia coli`.
fn abbreviates_genus(words: &[Word], spelling: &[Word]) -> bool {
    words[0].text.len() == 1
        && spelling.len() > 1
        && spelling[0].text.starts_with(words[0].text)
        && is_species(&words[1])
}

/// Whether `word` could be the second half of a name such as `C. difficile`.
pub fn is_species(word: &Word) -> bool {
    const ENDINGS: &[&str] = &[
        "a", "ae", "i", "is", "us", "um", "ile", "ale", "ans", "ens", "enes", "ides", "ax", "diff",
    ];
    matches!(word.gap, ". " | ".")
        && word.text.len() >= 4
        && word.text.bytes().all(|byte| byte.is_ascii_lowercase())
        && ENDINGS.iter().any(|ending| word.text.ends_with(ending))
        && !word.is_in(&["this", "thus"])
        && word.meaning.is_none()
}

fn same_word(left: &Word, right: &Word) -> bool {
    let (left, right) = (singular(left.text), singular(right.text));
    if left.is_ascii() && right.is_ascii() {
        left.eq_ignore_ascii_case(right)
    } else {
        fold_word(left).eq(fold_word(right))
    }
}

fn singular(word: &str) -> &str {
    let stem = word.strip_suffix(['s', 'S']);
    stem.filter(|stem| stem.len() > 3).unwrap_or(word)
}
