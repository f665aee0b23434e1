//! Tells an option's letter from the article, the pronoun, `vitamin D` and `E. coli`.

use super::words::Word;
use crate::languages::Meaning;

/// Nouns that make the next letter an option's.
pub const OPTION_NOUNS: &[&str] = &["option", "options", "choice", "choices", "letter"];

/// Words after which a letter cannot be part of a name.
#[rustfmt::skip]
const LEAD_INS: &[&str] = &[
    "answer", "answers", "ans", "boxed", "is", "are", "be", "was", "s", "not", "choose", "select",
    "pick", "say", "with", "to", "that", "so", "thus", "therefore", "hence", "but", "likely",
    "probably", "clearly", "definitely", "actually", "indeed", "both", "either", "between",
    "think", "believe", "meant", "statement", "leaves", "leaving", "making", "makes",
    "except", "=", ">", "→", "_negated",
];

/// Words that can follow an option's letter, but not the `B` of `B cells`.
#[rustfmt::skip]
const FOLLOW_UPS: &[&str] = &[
    "is", "are", "and", "or", "because", "since", "as", "which", "but", "the", "this", "seems",
    "appears", "explanation", "if", "here", "based", "due", "for",
];

/// Verbs that can follow any letter but the pronoun `I`.
const MODALS: &[&str] = &["would", "should", "could", "must", "might", "was"];

/// Translations that can follow a letter even if it is also a word, as Portuguese `A` and `E` are.
const PREDICATES: &[&str] = &[
    "is", "are", "would", "may", "and", "or", "because", "_negated",
];

/// Whether the letter at `at` is set off as an option's: `(C)`, `[C]` or `option C`.
pub fn is_marked(words: &[Word], at: usize) -> bool {
    let (word, next) = (&words[at], &words[at + 1]);
    let before = word.gap.trim_end_matches('*');
    let after = next.gap.trim_start_matches('*');
    let in_brackets = before.ends_with(['(', '['])
        && after.starts_with([')', ']'])
        && (at == 0 || word.gap != "(" || words[at - 1].is_cjk());
    let after_noun = at > 0 && is_option_noun(&words[at - 1]) && word.runs_on();
    let before_noun = is_option_suffix(next) && !word.is_attached();
    in_brackets || before_noun || (after_noun && stands_alone(words, at, true))
}

pub fn is_option_noun(word: &Word) -> bool {
    word.is_in(OPTION_NOUNS) && !word.means(Meaning::OtherOptions) && !word.means(Meaning::NoOption)
}

/// Whether `word` is the `项` of `B项`.
pub fn is_option_suffix(word: &Word) -> bool {
    word.is_cjk() && word.means(Meaning::OptionNoun) && word.runs_on()
}

/// Whether the word at `at` follows the article of a language other than English: `la B`.
pub fn follows_article(words: &[Word], at: usize) -> bool {
    let is_article = |previous: &Word| {
        let is_capital = previous.letter.is_some_and(|it| it.is_ascii_uppercase());
        previous.means(Meaning::Article) && (previous.opens_sentence || !is_capital)
    };
    let word = &words[at];
    let is_joined = !word.opens_sentence && word.gap.chars().all(|it| " *'’(\"«“".contains(it));
    at > 0 && is_article(&words[at - 1]) && is_joined
}

/// Whether a letter with no marks around it is an option's.
pub fn is_bare(words: &[Word], at: usize, follows_mention: bool) -> bool {
    let word = &words[at];
    let is_function_word = word.meaning.is_some() && word.text.starts_with(char::is_lowercase);
    let has_bracket = words[at + 1].gap.starts_with(')');
    let is_listed = || follows_mention || (word.gap.contains(',') && words[at - 1].text.len() > 1);
    let led_in = word.opens_sentence
        || word.gap.contains(':')
        || (words[at - 1].is_in(LEAD_INS) && !word.is_attached())
        || words[at - 1].is_in(&["answer", "ans"])
        || (words[at - 1].means(Meaning::Therefore) || words[at - 1].means(Meaning::Which))
        || follows_article(words, at)
        || (is_listed() && (!is_function_word || has_bracket || words[at + 1].opens_sentence));
    led_in && stands_alone(words, at, false)
}

fn stands_alone(words: &[Word], at: usize, after_noun: bool) -> bool {
    let (word, next) = (&words[at], &words[at + 1]);
    if next.is_attached() {
        // `C.Aspirin` lacks only a space.
        return next.gap == "." && next.text.len() > 1;
    }
    if next.gap == "/" {
        // `A/C` names two options, and `B/P` none.
        return matches!(
            (word.letter, next.letter),
            (Some('A'..='J'), Some('A'..='J'))
        );
    }
    // A small letter before some other text numbers a list of the reply's own.
    let is_small = word.text.starts_with(char::is_lowercase);
    if is_small && at > 0 && word.opens_line && !next.opens_line {
        return false;
    }
    if !next.runs_on() || !(next.text.is_ascii() || next.text.starts_with(char::is_alphabetic)) {
        return word.text != "a" || !next.gap.starts_with(' ') || next.opens_line;
    }
    if word.is_translated {
        return can_precede_translated(word, next, after_noun);
    }
    match word.text {
        "a" | "i" => next.is_in(&["is", "and", "or", "because"]),
        "I" => next.is_in(FOLLOW_UPS),
        _ => after_noun || next.is_in(FOLLOW_UPS) || next.is_in(MODALS),
    }
}

/// Whether a letter is an option's although `next` follows with no punctuation: `Bです`, not `B超`.
fn can_precede_translated(letter: &Word, next: &Word, after_noun: bool) -> bool {
    let is_capital = letter.text.starts_with(char::is_uppercase);
    let starts_clause = letter.opens_sentence || letter.gap.contains(':');
    let could_be_word = letter.meaning.is_some() && (!is_capital || starts_clause);
    if next.starts_with_any(PREDICATES) || next.means(Meaning::Particle) {
        return true;
    }
    !could_be_word
        && !next.means(Meaning::Classifier)
        && (after_noun
            || next.means(Meaning::Article)
            || next.starts_with_any(FOLLOW_UPS)
            || next.starts_with_any(&["not", "correct", "wrong", "probably", "therefore"]))
}
