//! Sentences in outline, so that one pattern fits every way to write a phrase.
//!
//! `**Answer:** (C) Aspirin, I think.` has the outline `| answer : @ , i think |`: ASCII words in
//! lower case between two bars, `@` for a mention, and `:` or `,` for the punctuation.
//! A phrase of another language appears in English, and any other non-ASCII text as `_`.

use std::ops::Range;

use super::mentions::Mention;
use super::words::Word;

/// How many bytes of outline around a mention are looked at, which keeps reading linear.
const REACH: usize = 240;

pub struct Sentence<'a> {
    pub words: Range<usize>,
    pub outline: String,
    /// Each with the position of its `@`.
    mentions: Vec<(usize, &'a Mention)>,
    /// The punctuation after the last word.
    pub ending: &'a str,
    is_translated: bool,
}

/// A mention with the outline on either side of it.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub mention: &'a Mention,
    pub before: &'a str,
    pub after: &'a str,
    /// Whether the sentence is in a language other than English.
    pub is_translated: bool,
}

impl Place<'_> {
    pub fn opens_sentence(&self) -> bool {
        self.before == "| "
    }

    pub fn closes_sentence(&self) -> bool {
        self.after == " |"
    }
}

impl Sentence<'_> {
    pub fn places(&self) -> impl Iterator<Item = Place<'_>> {
        self.mentions.iter().map(|&(at, mention)| Place {
            mention,
            before: &self.outline[at.saturating_sub(REACH)..at],
            after: &self.outline[at + 1..self.outline.len().min(at + REACH)],
            is_translated: self.is_translated,
        })
    }

    pub fn is_question(&self) -> bool {
        self.ending.contains('?')
    }
}

pub fn split<'a>(words: &[Word<'a>], mentions: &'a [Mention]) -> Vec<Sentence<'a>> {
    let mut sentences = Vec::new();
    let mut mentions = mentions.iter().peekable();
    let mut at = 0;
    while at + 1 < words.len() {
        let start = at;
        let mut outline = String::with_capacity(REACH);
        outline.push_str("| ");
        let mut placed = Vec::new();
        while at + 1 < words.len() {
            let mention = mentions.peek().filter(|next| next.words.start == at);
            if at > start {
                let led_in = mention.is_some() && leads_in(words, at, placed.is_empty());
                if words[at].opens_sentence && !led_in {
                    break;
                }
                outline.push_str(punctuation(&words[at], mention.is_some()));
            }
            if let Some(&mention) = mention {
                placed.push((outline.len(), mention));
                outline.push_str("@ ");
                at = mention.words.end;
                mentions.next();
            } else {
                push_word(&mut outline, &words[at]);
                at += 1;
            }
        }
        outline.push('|');
        sentences.push(Sentence {
            words: start..at,
            outline,
            mentions: placed,
            ending: words[at].gap,
            is_translated: words[at - 1].is_translated,
        });
    }
    sentences
}

/// Whether the break before `at` only parts an answer from its heading or lead-in.
fn leads_in(words: &[Word], at: usize, no_mention_yet: bool) -> bool {
    let (previous, gap) = (&words[at - 1], words[at].gap);
    let stops = gap.contains(['.', '!', '?']) && !gap.contains("...");
    let is_heading = no_mention_yet && previous.is_in(&["answer", "option", "choice"]);
    previous.is_in(&["ans"])
        || (!stops && (gap.contains(':') || is_heading || previous.is_in(&["is", "be"])))
}

fn punctuation(word: &Word, is_mention: bool) -> &'static str {
    let gap = word.gap;
    if gap == " " || gap == "-" {
        ""
    } else if gap.contains([':', '-', '–', '—'])
        || gap.starts_with('>')
        || (is_mention && gap.starts_with(']'))
        || word.opens_line
    {
        ": "
    } else if gap.contains([',', ';']) || (!is_mention && gap.contains('(')) {
        ", "
    } else {
        ""
    }
}

fn push_word(outline: &mut String, word: &Word) {
    let english = match word.as_english() {
        _ if word.continues_phrase => "",
        "t" if word.is_attached() => "not",
        "=" | "→" => ":",
        text if text.is_ascii() && text != "_" => text,
        // One placeholder stands for a run of CJK characters.
        _ if word.is_cjk() && outline.ends_with(" _ ") => "",
        _ => "_",
    };
    if !english.is_empty() {
        let start = outline.len();
        outline.push_str(english);
        outline[start..].make_ascii_lowercase();
        outline.push(' ');
    }
}
