//! Recognises options that refer to other options, in the languages of `LANGUAGES`.
//!
//! A rule matches only on a word of its own language, so it never changes an English question's orders.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::languages::{LANGUAGES, OptionWords, fold_letter, fold_word, is_cjk, to_half_width};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    /// `Ninguna de las anteriores`: the option keeps its index.
    AllOthers,
    /// `A y B`: no option can move.
    NamedOthers,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    Quantifier,
    PairQuantifier,
    BackReference,
    OptionNoun,
    Conjunction,
    Filler,
    /// One-letter filler, which is no evidence of a language.
    Article,
    /// The letter of another option.
    Letter,
    /// Numbers and joined letters (`AB`), which are labels only in some contexts.
    WeakLabel,
    Unknown,
}

/// By folded word.
type Vocabulary = HashMap<String, Token>;

static VOCABULARIES: LazyLock<[Vocabulary; LANGUAGES.len()]> =
    LazyLock::new(|| LANGUAGES.map(|language| build_vocabulary(&language.option_words)));

/// The most characters in a CJK word of a vocabulary.
const MAX_CJK_WORD_LENGTH: usize = 8;

fn build_vocabulary(words: &OptionWords) -> Vocabulary {
    let lists = [
        (words.quantifiers, Token::Quantifier),
        (words.pair_quantifiers, Token::PairQuantifier),
        (words.back_references, Token::BackReference),
        (words.option_nouns, Token::OptionNoun),
        (words.conjunctions, Token::Conjunction),
        (words.filler, Token::Filler),
    ];
    let mut vocabulary = Vocabulary::new();
    for (list, token) in lists {
        for word in list.split(' ') {
            vocabulary.entry(fold_word(word).collect()).or_insert(token);
        }
    }
    vocabulary
}

/// How the option at `own_index` of `options` refers to the others.
pub fn find_reference(options: &[String], own_index: usize) -> Option<Reference> {
    let text: String = options[own_index].chars().map(to_half_width).collect();
    let references = VOCABULARIES.iter().filter_map(|vocabulary| {
        let tokenizer = Tokenizer {
            vocabulary,
            own_index,
            option_count: options.len(),
        };
        classify_tokens(&tokenizer.tokenize(&text))
    });
    references.max()
}

fn classify_tokens(tokens: &[Token]) -> Option<Reference> {
    use Token::*;
    let count = |kind| tokens.iter().filter(|&&token| token == kind).count();
    let has = |kind| tokens.contains(&kind);
    let has_quantifier = has(Quantifier) || has(PairQuantifier);
    let label_count = count(Letter) + count(WeakLabel);
    if !has(Unknown) {
        let lists_letters = count(Letter) >= 2 && label_count + count(Article) < tokens.len();
        let announces_labels = label_count > 0 && has(OptionNoun) && has(Conjunction);
        if lists_letters || announces_labels || has(PairQuantifier) {
            return Some(Reference::NamedOthers);
        }
        if has_quantifier {
            let has_labels = label_count > 0;
            return Some(if has_labels {
                Reference::NamedOthers
            } else {
                Reference::AllOthers
            });
        }
    }
    // In a longer sentence, the reference is one unbroken run of known words.
    let references = tokens.split(|&token| token == Unknown).filter_map(|run| {
        let has = |kind| run.contains(&kind);
        let letter_count = run.iter().filter(|&&token| token == Letter).count();
        if (has(OptionNoun) && letter_count >= 2) || (has(PairQuantifier) && has(BackReference)) {
            Some(Reference::NamedOthers)
        } else {
            let has_target = has(BackReference) || (has(OptionNoun) && run.len() > 2);
            (has(Quantifier) && has_target).then_some(Reference::AllOthers)
        }
    });
    references.max()
}

struct Tokenizer<'a> {
    vocabulary: &'a Vocabulary,
    own_index: usize,
    option_count: usize,
}

impl Tokenizer<'_> {
    fn tokenize(&self, text: &str) -> Vec<Token> {
        let mut tokens = Vec::new();
        let mut offset = 0;
        while let Some(first) = text[offset..].chars().next() {
            let rest = &text[offset..];
            let (length, token) = if is_cjk(first) {
                self.match_cjk_word(rest)
                    .unwrap_or((first.len_utf8(), Token::Unknown))
            } else if first.is_alphanumeric() {
                let length = rest.find(|next: char| !next.is_alphanumeric() || is_cjk(next));
                let (word, after) = rest.split_at(length.unwrap_or(rest.len()));
                let is_spaced = is_between_words(&text[..offset], after);
                let previous = tokens.last().copied();
                (word.len(), self.classify_word(word, is_spaced, previous))
            } else {
                offset += first.len_utf8();
                continue;
            };
            tokens.push(token);
            offset += length;
        }
        tokens
    }

    /// The length and token of the longest known word that starts `text`.
    fn match_cjk_word(&self, text: &str) -> Option<(usize, Token)> {
        let characters = text.char_indices().take(MAX_CJK_WORD_LENGTH);
        let lengths = characters.map(|(offset, character)| offset + character.len_utf8());
        let matches =
            lengths.filter_map(|length| Some((length, *self.vocabulary.get(&text[..length])?)));
        matches.last()
    }

    /// A one-letter word counts only if `is_spaced`: the blood groups `A, B, O` hold no Spanish `o`.
    fn classify_word(&self, word: &str, is_spaced: bool, previous: Option<Token>) -> Token {
        let is_single = word.chars().nth(1).is_none();
        let listed = self.vocabulary.get(&String::from_iter(fold_word(word)));
        let listed = listed.copied().filter(|_| is_spaced || !is_single);
        let is_label = word.len() <= 4 && word.chars().all(|it| self.is_other_label(it));
        // Portuguese `a` is the article after `nenhuma`, and a letter after `e`.
        let is_article = listed == Some(Token::Filler) && previous == Some(Token::Quantifier);
        match listed {
            Some(token) if !is_single || token == Token::Conjunction => token,
            _ if is_label && !is_article && is_single && word.starts_with(char::is_alphabetic) => {
                Token::Letter
            }
            Some(_) => Token::Article,
            None if is_label => Token::WeakLabel,
            None => Token::Unknown,
        }
    }

    fn is_other_label(&self, label: char) -> bool {
        let index = match fold_letter(label) {
            letter @ 'a'..='j' => letter as usize - 'a' as usize,
            digit @ '1'..='9' => digit as usize - '1' as usize,
            digit @ '①'..='⑨' => digit as usize - '①' as usize,
            'б' => 1,
            'г' => 3,
            _ => return false,
        };
        // Cyrillic `В` is the second label or the third.
        index < self.option_count && (index != self.own_index || !label.is_ascii())
    }
}

/// Whether only a space, or a label's bracket, separates a word from those around it.
fn is_between_words(before: &str, after: &str) -> bool {
    let is_word_edge = |character: char| character.is_alphanumeric() || "()".contains(character);
    (before.strip_suffix(' ')).is_some_and(|rest| rest.ends_with(is_word_edge))
        && (after.strip_prefix([' ', '\'', '’'])).is_some_and(|rest| rest.starts_with(is_word_edge))
}
