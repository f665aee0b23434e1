//! A text as words, each with the punctuation and markup that comes before it.
//! Each CJK character is a word.

use std::ops::Range;

use super::lexicon;
use crate::languages::{Meaning, is_cjk};

/// Signs that tell options apart, such as `↑ ↓` from `↓ ↑`. Each is a word of its own.
const SIGNS: &str = "+<>=%±≤≥↑↓↔→";
const LONGEST_TAG: usize = 24;
/// Converts a threshold in words to one in CJK characters.
pub const CJK_CHARACTERS_PER_WORD: usize = 3;
const ABBREVIATION_LENGTH: usize = "z. B".len();
/// Markup that means the same as `\boxed`.
const BOX_OPENERS: &[&str] = &["<|begin_of_box|>", "\\fbox", "\\framebox", "\\bbox"];

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub start: usize,
    /// All that lies between the previous word and this one.
    pub gap: &'a str,
    pub opens_line: bool,
    pub opens_sentence: bool,
    /// The ASCII letter that the word consists of, or that its Cyrillic letter stands for.
    pub letter: Option<char>,
    /// Whether it follows a CJK character or box markup, neither of which forms a compound with it.
    follows_boundary: bool,
    /// Whether its sentence is in a language other than English.
    pub is_translated: bool,
    /// That of the whole phrase that the word is part of.
    pub meaning: Option<Meaning>,
    pub continues_phrase: bool,
}

impl Word<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// The word itself, or the translation of its phrase.
    pub fn as_english(&self) -> &str {
        match self.meaning {
            Some(meaning) => meaning.to_english(),
            None if self.is_box_opener() => "boxed",
            None => self.text,
        }
    }

    /// Whether this word, or the last word of its translation, is in `list`, in any case.
    pub fn is_in(&self, list: &[&str]) -> bool {
        let english = self.as_english();
        let last = self.meaning.and_then(|_| english.rsplit(' ').next());
        is_listed(last.unwrap_or(english), list)
    }

    /// Like `is_in`, for the first word of its translation.
    pub fn starts_with_any(&self, list: &[&str]) -> bool {
        let english = self.as_english();
        let first = self.meaning.and_then(|_| english.split(' ').next());
        is_listed(first.unwrap_or(english), list)
    }

    pub fn means(&self, meaning: Meaning) -> bool {
        self.meaning == Some(meaning)
    }

    fn is_box_opener(&self) -> bool {
        self.text.starts_with(['<', '\\']) && self.text.len() > 1
    }

    pub fn is_cjk(&self) -> bool {
        self.text.starts_with(is_cjk)
    }

    /// Whether only spaces or emphasis part this word from the previous one.
    pub fn runs_on(&self) -> bool {
        !self.opens_sentence && self.gap.chars().all(|sign| " \t*".contains(sign))
    }

    /// Whether it is the tail of a compound, as in `D-dimer`, `I'm` or `e.g`.
    pub fn is_attached(&self) -> bool {
        let is_joined = match self.gap {
            "" => !self.follows_boundary && !self.is_cjk(),
            "-" | "‑" => true,
            "'" | "’" => !self.follows_boundary && !self.is_cjk(),
            "." | "&" => !self.follows_boundary,
            _ => false,
        };
        is_joined
            && self
                .text
                .starts_with(|first: char| first.is_ascii() || first.is_alphabetic())
    }
}

pub fn is_listed(text: &str, list: &[&str]) -> bool {
    list.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// The indices of the phrase that the word at `index` is part of, or else of that word.
pub fn find_phrase(words: &[Word], index: usize) -> Range<usize> {
    let continues = |word: &&Word| word.continues_phrase;
    let earlier_count = words[..=index].iter().rev().take_while(continues).count();
    index - earlier_count..index + 1 + words[index + 1..].iter().take_while(continues).count()
}

/// Like `split`, with the meanings of phrases in other languages.
pub fn split_and_translate(text: &str, range: Range<usize>) -> Vec<Word<'_>> {
    let mut words = split(text, range);
    let word_count = words.len() - 1;
    lexicon::translate(&mut words[..word_count]);
    words
}

/// The words of `text[range]`, and then an empty word, whose gap is the end of the text.
pub fn split(text: &str, range: Range<usize>) -> Vec<Word<'_>> {
    let text = &text[..range.end];
    let mut words: Vec<Word> = Vec::with_capacity(range.len() / 5 + 1);
    let mut push = |span: Range<usize>| {
        let gap = &text[words.last().map_or(range.start, Word::end)..span.start];
        let opens_line = words.is_empty() || span.is_empty() || (gap != " " && breaks_line(gap));
        words.push(Word {
            text: &text[span.clone()],
            start: span.start,
            gap,
            opens_line,
            opens_sentence: opens_line || (gap != " " && breaks_sentence(gap)),
            letter: match text[span].as_bytes() {
                [letter] if letter.is_ascii_alphabetic() => Some(char::from(*letter)),
                _ => None,
            },
            follows_boundary: words
                .last()
                .is_some_and(|it| it.is_cjk() || it.is_box_opener()),
            is_translated: false,
            meaning: None,
            continues_phrase: false,
        });
    };
    let mut at = range.start;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let find_box_opener = || BOX_OPENERS.iter().find(|opener| rest.starts_with(**opener));
        at += if matches!(first, '<' | '\\')
            && let Some(opener) = find_box_opener()
        {
            push(at..at + opener.len());
            opener.len()
        } else if starts_with_abbreviation(rest) {
            push(at..at + ABBREVIATION_LENGTH);
            ABBREVIATION_LENGTH
        } else if first == '\\' {
            escape_length(rest)
        } else if let Some(tag) = tag_opening(rest) {
            if let Some(name) = tag.to_ascii_lowercase().find("answer>")
                && !tag.starts_with("</")
            {
                push(at + name..at + tag.len() - 1);
            }
            tag.len()
        } else if first.is_alphanumeric() || is_minus(text, at) {
            let length = word_length(rest, first);
            push(at..at + length);
            length
        } else {
            if first != ' ' && SIGNS.contains(first) && !is_markup(text, at) {
                push(at..at + first.len_utf8());
            }
            first.len_utf8()
        };
    }
    push(text.len()..text.len());
    assign_cyrillic_letters(&mut words);
    words
}

/// Cyrillic `В` looks like `B`, but is the third letter of a reply that labels options `А`, `Б`, `В`.
/// `Д` is the fifth, or else a transliteration of `D`, so it needs such labels beside it.
fn assign_cyrillic_letters(words: &mut [Word]) {
    let uses_alphabet_order = words.windows(2).any(|pair| {
        let has_bracket = pair[1].gap.starts_with(')') && pair[0].opens_line;
        matches!(pair[0].text, "Б" | "Г") || (pair[0].text == "б" && has_bracket)
    });
    for word in words.iter_mut().filter(|word| word.text.len() == 2) {
        let (cyrillic, latin) = if uses_alphabet_order {
            ("АБВГДабвгд", "ABCDEabcde")
        } else {
            ("АВСЕабвс", "ABCEabbc")
        };
        if !word.text.is_ascii()
            && let Some(offset) = cyrillic.find(word.text)
        {
            word.letter = latin.chars().nth(offset / 2);
        }
    }
}

/// Whether `rest` starts with a spaced abbreviation, such as German `z. B.` or `i. v.`.
fn starts_with_abbreviation(rest: &str) -> bool {
    matches!(
        rest.as_bytes(),
        [b'z' | b'Z', b'.', b' ', b'B', b'.', ..]
            | [b'a'..=b'z', b'.', b' ', b'a'..=b'z', b'.', ..]
    )
}

/// Whether the last word is followed by a full stop or the like.
pub fn ends_with_stop(gap: &str) -> bool {
    gap.contains(['.', '!']) && !gap.contains("...")
}

fn breaks_line(gap: &str) -> bool {
    gap.contains('\n') || gap.contains("\\n")
}

fn breaks_sentence(gap: &str) -> bool {
    let stops = gap.contains(['.', '!', '?']) && gap.contains(' ') && !gap.starts_with(".,");
    let ends_json_value = gap.contains("\", \"") || gap.contains("\",\"");
    stops || ends_json_value || gap.contains("</")
}

/// Whether the sign at `at` belongs to a rule of `===`, a block quote, or the brackets of `<C>`.
fn is_markup(text: &str, at: usize) -> bool {
    match text.as_bytes().split_at(at) {
        (_, [b'=', b'=', ..]) | ([.., b'='], [b'=', ..]) => true,
        ([] | [.., b'\n'], [b'>', b' ', next, ..]) => !next.is_ascii_digit(),
        (_, [b'<', _, b'>', ..]) | ([.., b'<', _], [b'>', ..]) => true,
        _ => false,
    }
}

fn is_minus(text: &str, at: usize) -> bool {
    matches!(
        text.as_bytes().split_at(at),
        ([] | [.., b' ' | b'\n'], [b'-', b'0'..=b'9', ..])
    )
}

/// A number keeps its decimals, and is split from its unit.
fn word_length(rest: &str, first: char) -> usize {
    let is_single = |character: char| is_cjk(character) || ('①'..='⑳').contains(&character);
    let continues = |at: usize, next: char| {
        if at == 0 {
            true
        } else if first.is_ascii_digit() || first == '-' {
            let is_digit = |digit: char| digit.is_ascii_digit();
            is_digit(next) || (matches!(next, '.' | ',') && rest[at + 1..].starts_with(is_digit))
        } else {
            next.is_alphanumeric() && !is_single(next) && !is_single(first)
        }
    };
    let end = rest.char_indices().find(|&(at, next)| !continues(at, next));
    end.map_or(rest.len(), |(at, _)| at)
}

/// Passes over LaTeX's type styles and JSON's escaped line break.
fn escape_length(rest: &str) -> usize {
    ["\\textbf", "\\text", "\\mathbf", "\\mathrm", "\\n"]
        .iter()
        .find(|escape| rest.starts_with(**escape))
        .map_or(1, |escape| escape.len())
}

/// The XML tag or special token that `rest` opens with. `<C>` is a letter in brackets, not a tag.
fn tag_opening(rest: &str) -> Option<&str> {
    let name = rest.strip_prefix('<')?.bytes().take(LONGEST_TAG);
    let length = name
        .take_while(|byte| byte.is_ascii_alphabetic() || b"/_|".contains(byte))
        .count();
    let is_letter = length == 1 && rest.as_bytes()[1].is_ascii_uppercase();
    (length > 0 && !is_letter && rest[1 + length..].starts_with('>')).then(|| &rest[..length + 2])
}
