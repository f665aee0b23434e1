//! Detects the language of each sentence, and gives its phrases their `Meaning`.
//!
//! Detection is per sentence because models mix languages, and because short words collide:
//! `no` is a negation in Spanish and a preposition in Portuguese.

use std::sync::LazyLock;

use super::words::{self, Word};
use crate::languages::{LANGUAGES, Meaning, fold_word};

/// Only for detection: English words keep their own text.
const ENGLISH_WORDS: &str = "the|a|an|is|are|was|be|would|of|to|in|on|for|with|and|or|but|not|no|\
    as|by|it|this|that|which|because|if|so|i|has|have|most|likely|best|answer|option|options|\
    choice|correct|incorrect|final|therefore|explanation|question|patient|cause|diagnosis|\
    diagnostic|diagnose|type|grade|vitamin|virus|item|alternative|correction|exact|plus|fall|ans";
/// The index of English in a score array, after those of `LANGUAGES`.
const ENGLISH: usize = LANGUAGES.len();
/// The bytes that a reply's main language is credited with in each sentence.
const MAIN_LANGUAGE_BONUS: usize = 3;
/// Ends each word of a phrase in the trie.
const WORD_END: char = ' ';

/// The bytes of text that each language's phrases cover.
type Scores = [usize; ENGLISH + 1];

static TRIE: LazyLock<Trie> = LazyLock::new(|| {
    let mut trie = Trie {
        nodes: vec![Node::default()],
    };
    trie.insert(ENGLISH, Meaning::Other, ENGLISH_WORDS);
    for (language_index, language) in LANGUAGES.iter().enumerate() {
        for &(meaning, pattern) in language.phrases {
            trie.insert(language_index, meaning, pattern);
        }
    }
    trie
});

struct Trie {
    nodes: Vec<Node>,
}

#[derive(Default)]
struct Node {
    /// Sorted by character.
    children: Vec<(char, usize)>,
    /// At most one for each language index.
    meanings: Vec<(usize, Meaning)>,
}

struct PhraseMatch {
    language_index: usize,
    meaning: Meaning,
    start: usize,
    end: usize,
}

impl Node {
    fn search_children(&self, character: char) -> Result<usize, usize> {
        (self.children).binary_search_by_key(&character, |&(key, _)| key)
    }
}

impl Trie {
    fn insert(&mut self, language_index: usize, meaning: Meaning, pattern: &str) {
        for phrase in expand_pattern(&mut pattern.chars()) {
            let words = words::split(&phrase, 0..phrase.len());
            let mut node = 0;
            for character in words[..words.len() - 1].iter().flat_map(to_key) {
                let position = (self.nodes[node].search_children(character)).unwrap_or_else(|at| {
                    let child = self.nodes.len();
                    self.nodes.push(Node::default());
                    self.nodes[node].children.insert(at, (character, child));
                    at
                });
                node = self.nodes[node].children[position].1;
            }
            let meanings = &mut self.nodes[node].meanings;
            if meanings.iter().all(|(index, _)| *index != language_index) {
                meanings.push((language_index, meaning));
            }
        }
    }

    fn descend<'a>(&'a self, node: &'a Node, word: &Word) -> Option<&'a Node> {
        to_key(word).try_fold(node, |node, character| {
            let position = node.search_children(character).ok()?;
            Some(&self.nodes[node.children[position].1])
        })
    }

    /// Whether the first two of `words` form an option noun.
    fn starts_with_option_noun(&self, words: &[Word]) -> bool {
        let node = (words.get(..2)).and_then(|pair| {
            pair.iter()
                .try_fold(&self.nodes[0], |node, word| self.descend(node, word))
        });
        node.is_some_and(|node| {
            node.meanings
                .iter()
                .any(|(_, it)| *it == Meaning::OptionNoun)
        })
    }

    /// The leftmost longest phrases of each language in `words`, in order. None spans two sentences.
    fn find_phrases(&self, words: &[Word]) -> Vec<PhraseMatch> {
        let mut matches = Vec::new();
        let mut covered_ends = [0; ENGLISH + 1];
        for start in 0..words.len() {
            // The `se` of `trata-se` is no conjunction.
            if start > 0 && words[start].gap == "-" {
                continue;
            }
            let mut longest = [None; ENGLISH + 1];
            let mut node = &self.nodes[0];
            for (index, word) in words.iter().enumerate().skip(start) {
                let is_joined = || word.runs_on() || ["'", "’", "-", "_"].contains(&word.gap);
                if index > start && !is_joined() {
                    break;
                }
                let Some(next) = self.descend(node, word) else {
                    break;
                };
                node = next;
                // `所以选项A` is `therefore option A`, and does not start with `therefore choose`.
                if word.is_cjk() && self.starts_with_option_noun(&words[index..]) {
                    continue;
                }
                for &(language_index, meaning) in &node.meanings {
                    longest[language_index] = Some((index + 1, meaning));
                }
            }
            for (language_index, phrase) in longest.into_iter().enumerate() {
                if let Some((end, meaning)) = phrase
                    && covered_ends[language_index] <= start
                {
                    covered_ends[language_index] = end;
                    matches.push(PhraseMatch {
                        language_index,
                        meaning,
                        start,
                        end,
                    });
                }
            }
        }
        matches
    }
}

fn to_key(word: &Word) -> impl Iterator<Item = char> {
    fold_word(word.text).chain([WORD_END])
}

/// Every string that the pattern matches. It consumes `pattern` through the closing parenthesis.
fn expand_pattern(pattern: &mut std::str::Chars) -> Vec<String> {
    let mut finished = Vec::new();
    let mut current = vec![String::new()];
    while let Some(character) = pattern.next() {
        match character {
            ')' => break,
            '|' => finished.extend(std::mem::replace(&mut current, vec![String::new()])),
            '(' => {
                let suffixes = expand_pattern(pattern);
                current = (current.iter())
                    .flat_map(|prefix| suffixes.iter().map(move |it| format!("{prefix}{it}")))
                    .collect();
            }
            _ => current.iter_mut().for_each(|text| text.push(character)),
        }
    }
    finished.extend(current);
    finished
}

fn detect_language(words: &[Word], matches: &[PhraseMatch], favored_index: usize) -> usize {
    let mut scores: Scores = [0; _];
    scores[favored_index] = MAIN_LANGUAGE_BONUS;
    for phrase in matches {
        // A letter may be an option's, and is no evidence of a language.
        let covered = words[phrase.start..phrase.end].iter();
        let lengths = covered
            .filter(|it| it.letter.is_none())
            .map(|it| it.text.len());
        // One CJK character outweighs the bonus, since it is never English.
        scores[phrase.language_index] +=
            lengths.sum::<usize>() + usize::from(words[phrase.start].is_cjk());
    }
    let best = (0..scores.len()).max_by_key(|&index| (scores[index], index == favored_index));
    best.unwrap_or(ENGLISH)
}

/// Sets `is_translated`, `meaning` and `continues_phrase` in the sentences that are not English.
pub fn translate(words: &mut [Word]) {
    let matches = TRIE.find_phrases(words);
    let main_index = detect_language(words, &matches, ENGLISH);
    let mut remaining = &matches[..];
    let mut start = 0;
    let mut language_index = main_index;
    while start < words.len() {
        // A heading may be in another language than the text after its colon.
        let continues = |word: &&Word| !word.opens_sentence && !word.gap.contains(':');
        let end = start + 1 + words[start + 1..].iter().take_while(continues).count();
        let sentence_matches;
        (sentence_matches, remaining) =
            remaining.split_at(remaining.partition_point(|phrase| phrase.start < end));
        let favored_index = if words[start].opens_sentence {
            main_index
        } else {
            language_index
        };
        language_index = detect_language(words, sentence_matches, favored_index);
        if language_index != ENGLISH {
            (words[start..end].iter_mut()).for_each(|word| word.is_translated = true);
            let is_own = |phrase: &&PhraseMatch| phrase.language_index == language_index;
            for phrase in sentence_matches.iter().filter(is_own) {
                let phrase_words = &mut words[phrase.start..phrase.end];
                let is_single_word = phrase_words.len() == 1;
                for (index, word) in phrase_words.iter_mut().enumerate() {
                    word.meaning = Some(phrase.meaning);
                    word.continues_phrase = index > 0;
                    word.letter = word.letter.filter(|_| is_single_word);
                }
            }
        }
        start = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_expand_to_every_combination() {
        assert_eq!(
            expand_pattern(&mut "a(b|c(d|))e|f".chars()),
            ["abe", "acde", "ace", "f"]
        );
    }

    #[test]
    fn every_pattern_has_balanced_parentheses_and_no_empty_phrase() {
        for (_, pattern) in LANGUAGES.iter().flat_map(|language| language.phrases) {
            let [opened, closed] = ['(', ')'].map(|sign| pattern.matches(sign).count());
            assert_eq!(opened, closed, "{pattern}");
            for phrase in expand_pattern(&mut pattern.chars()) {
                let is_plain = phrase.chars().all(|it| it.is_alphabetic() || it == ' ');
                assert!(is_plain && !phrase.trim().is_empty(), "{pattern}");
            }
        }
    }
}
