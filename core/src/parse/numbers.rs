//! Options named by their position, as in `option 3`, `la 3`, `3번` and `③`.

use super::letters;
use super::option_text::OptionTexts;
use super::words::Word;
use crate::languages::Meaning;

/// The zero-based index that a digit from 1 to 9, plain or circled, stands for.
pub fn parse_position(word: &Word) -> Option<usize> {
    let mut characters = word.text.chars();
    let first = match (characters.next()?, characters.next()) {
        ('1'..='9', None) => '1',
        ('①'..='⑨', None) => '①',
        _ => return None,
    };
    Some(word.text.chars().next()? as usize - first as usize)
}

/// Whether the digit at `index` is written as a label, and not as a quantity.
pub fn is_label(words: &[Word], index: usize) -> bool {
    let (word, next) = (&words[index], &words[index + 1]);
    let follows_noun = index > 0 && letters::is_option_noun(&words[index - 1]) && word.runs_on();
    let ends_phrase = next.opens_sentence
        || next.gap.contains([')', ',', ':'])
        || next.means(Meaning::Particle)
        || next.starts_with_any(&["is", "because", "and", "or", "_negated"]);
    let is_announced =
        follows_noun || letters::follows_article(words, index) || !word.text.is_ascii();
    letters::is_option_suffix(next) || (is_announced && ends_phrase)
}

/// Whether a number can only be an option's position: no option holds a numeral, and the reply
/// numbers no list of its own.
pub fn are_positions_unambiguous(words: &[Word], options: &OptionTexts) -> bool {
    let is_numeral = |word: &Word| {
        parse_position(word).is_some() || matches!(word.text, "I" | "II" | "III" | "IV")
    };
    let numbers_other_text = |index: usize| {
        let (word, next) = (&words[index], &words[index + 1]);
        let is_item = (word.opens_line && next.gap.starts_with(['.', ')']))
            || (!word.text.is_ascii() && next.runs_on() && next.meaning.is_none());
        parse_position(word).is_some_and(|position| {
            let text = || options.opening(&words[index + 1..]);
            is_item && !text().is_some_and(|it| it.choices.iter().any(|it| it.index() == position))
        })
    };
    !options.iter_words().any(|(_, word)| is_numeral(word))
        && !(0..words.len() - 1).any(numbers_other_text)
}
