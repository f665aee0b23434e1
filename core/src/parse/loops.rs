//! Tells a reply that goes round in circles.

use std::collections::{HashMap, HashSet};

use super::words::{CJK_CHARACTERS_PER_WORD, Word};

const PHRASE_WORDS: usize = 4;
/// A sentence of this many words is not said twice by chance. A shorter one may be.
const LONG_SENTENCE_WORDS: usize = 10;

/// Whether whole sentences come again, or over a third of all phrases do.
pub fn repeats_itself(words: &[Word]) -> bool {
    let texts: Vec<&str> = words.iter().map(|word| word.text).collect();
    let is_cjk = words.iter().filter(|word| word.is_cjk()).count() * 2 > words.len();
    let scale = if is_cjk { CJK_CHARACTERS_PER_WORD } else { 1 };
    let phrases = texts.windows(PHRASE_WORDS * scale);
    let count = phrases.len();
    let repeated = count - phrases.collect::<HashSet<_>>().len();

    let mut said: HashMap<&[&str], usize> = HashMap::new();
    let mut start = 0;
    let says_again = words
        .chunk_by(|_, next| !next.opens_sentence)
        .any(|sentence| {
            let length = sentence.len();
            let times = said.entry(&texts[start..start + length]).or_default();
            start += length;
            *times += 1;
            (length >= LONG_SENTENCE_WORDS * scale && *times >= 2)
                || (length > PHRASE_WORDS && *times >= 4)
        });
    says_again || repeated * 3 > count
}
