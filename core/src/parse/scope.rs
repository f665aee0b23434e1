//! The part of a reply that answers the question: after any thinking, before any invented question.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::option_text::OptionTexts;
use super::{mentions, sentences, verdict, words};
use crate::languages::LANGUAGES;

/// Each one costs a parse of the text before it, so the limit keeps parsing linear.
const MAX_RESTATEMENTS: usize = 3;

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The heading of a question or turn, or an end token that leaked as text.
/// Only the `question` group can restate the question that was asked.
static BOUNDARY: LazyLock<Regex> = LazyLock::new(|| {
    let translations = LANGUAGES
        .map(|language| language.question_headings)
        .join("|");
    compile(&format!(
        r"(?imx)
        ^[\ \t\#*\[]* (?:
            (?<question> (?:question|q|problem|{translations}) \ ? \** (?: : | \] )
              | question [*.]* \r?$ )
          | (?: (?:new|next|another|follow-up)\ )?
            (?: (?:question|q|problem|exercise|abstract|user|human|{translations}) \ ?[0-9]* \ ? \** :
              | question \ ?[0-9]* [*.]* \r?$
              | the\ following\ (?:are|is\ a)\ multiple ) )
        | <\|(?:im_end|im_start|endoftext|eot_id|return|end_response)\|> | </s> | <end_of_turn>"
    ))
});

/// A letter that labels an option in a list, on its own line or not.
static OPTION_LABEL: LazyLock<Regex> =
    LazyLock::new(|| compile(r"(?m)(?:^|[ \t(*])([A-Ja-j])[.):]"));

/// Says that a restatement of the question follows.
static ANNOUNCES_RESTATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"(?i-u)\b(let me|let's|let us|restat|recap|summar|break|step by step|sure)|:[\s*]*\z")
});

pub struct Scope {
    pub range: Range<usize>,
    /// The offset after the last restated question, or else 0.
    pub restatement_end: usize,
}

/// `reply` is normalized, and holds no thinking.
pub fn find_scope(reply: &str, options: &OptionTexts) -> Scope {
    let first_offset = reply.len() - reply.trim_start().len();
    let mut scope = Scope {
        range: 0..reply.len(),
        restatement_end: 0,
    };
    let mut boundaries = BOUNDARY.captures_iter(reply).enumerate().peekable();
    while let Some((count, captures)) = boundaries.next() {
        let heading = captures.get_match();
        let next_start = boundaries.peek().map(|(_, next)| next.get_match().start());
        let before = &reply[..heading.start()];
        let section = &reply[heading.end()..next_start.unwrap_or(reply.len())];
        let section = section.trim_start_matches(|it: char| it == '*' || it.is_whitespace());
        let opens_reply = heading.start() <= first_offset && !heading.as_str().starts_with('<');
        let list = find_option_list(section, options).filter(|list| list.own_count < list.length);
        let lists_other_options = list.as_ref().is_some_and(|list| list.follows_stem);
        let is_restatement = || {
            count < MAX_RESTATEMENTS
                && captures.name("question").is_some()
                && list.as_ref().is_none_or(|list| list.own_count > 0)
                && !is_solved_example(before, heading.as_str(), section)
                && !has_answered(before, options)
        };
        if lists_other_options || !(opens_reply || is_restatement()) {
            scope.range.end = heading.start();
            break;
        }
        let stem_length = section.find('\n').unwrap_or(0);
        scope.restatement_end = next_start.unwrap_or(reply.len()) - section.len() + stem_length;
    }
    scope
}

fn has_answered(text: &str, options: &OptionTexts) -> bool {
    let words = words::split_and_translate(text, 0..text.len());
    let mentions = mentions::find(&words, options);
    verdict::has_statement(&words, &sentences::split(&words, &mentions))
}

/// Whether a question has the exact form of a prompt's example: a blank line, an unformatted heading,
/// a stem, and the answer on the next line. Nothing else tells it from the question that was asked.
fn is_solved_example(before: &str, heading: &str, section: &str) -> bool {
    let mut lines = section.lines().filter(|line| !line.trim().is_empty());
    let is_answer = |line: &str| {
        let words = words::split_and_translate(line, 0..line.len());
        line.starts_with("A:")
            || sentences::split(&words, &[])
                .iter()
                .any(verdict::gives_answer)
    };
    before.ends_with("\n\n")
        && heading.starts_with(char::is_alphabetic)
        && lines.nth(1).is_some_and(is_answer)
        && !ANNOUNCES_RESTATEMENT.is_match(before)
}

/// The first lettered list after a question's heading.
struct OptionList {
    length: usize,
    /// How many items have the text of the asked question's option with that letter.
    own_count: usize,
    /// A list further on is the reply's analysis of each option, which may paraphrase them.
    follows_stem: bool,
}

fn find_option_list(section: &str, options: &OptionTexts) -> Option<OptionList> {
    let mut labels: Vec<Range<usize>> = Vec::new();
    for captures in OPTION_LABEL.captures_iter(section) {
        let letter = captures[1].as_bytes()[0].to_ascii_uppercase();
        if letter == b'A' && labels.len() == 1 {
            labels.clear();
        }
        if usize::from(letter - b'A') == labels.len() {
            labels.push(captures.get_match().range());
        } else if letter == b'A' {
            break;
        }
    }
    let [first, _, ..] = &labels[..] else {
        return None;
    };
    let own_count = (labels.iter().enumerate())
        .filter(|(index, label)| {
            let line = section[label.end..].lines().next().unwrap_or_default();
            let text = options.opening(&words::split(line, 0..line.len()));
            text.is_some_and(|text| text.choices.iter().any(|it| it.index() == *index))
        })
        .count();
    let lead_in = section[..first.start]
        .trim_end_matches(|it: char| "*-(".contains(it) || it.is_whitespace());
    let (earlier_lines, last_line) = lead_in.rsplit_once('\n').unwrap_or(("", lead_in));
    let is_list_heading = last_line.split_whitespace().count() <= 2 && !last_line.contains('?');
    let stem = if is_list_heading {
        earlier_lines.trim_end()
    } else {
        lead_in
    };
    Some(OptionList {
        length: labels.len(),
        own_count,
        follows_stem: stem.ends_with('?') || !stem.contains('\n'),
    })
}
