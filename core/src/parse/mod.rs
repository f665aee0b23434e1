//! Reads which option a reply chose, and a teacher's explanation.
//!
//! A reply is normalized, cut down to its `scope` and split into `words`. The `lexicon` gives the
//! phrases of other languages an English meaning. Runs of words that name an option,
//! by its `letters` or its `option_text`, become `mentions`. The `phrases` around a mention in its
//! `sentences` make it one of the reply's `statements`, and the `verdict` weighs those in order.
//!
//! A wrong letter is worse than none, since none is retried: where in doubt, nothing is read.

mod explanation;
mod letters;
mod lexicon;
mod lists;
mod loops;
mod mentions;
mod normalize;
mod numbers;
mod option_text;
mod phrases;
mod scope;
mod sentences;
mod sole_option;
mod statements;
mod verdict;
mod words;

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::question::Choice;
use crate::thinking::split_thinking;
use normalize::NormalizedText;
use option_text::OptionTexts;

pub use explanation::{Flaw, explanation_in};

/// The option that a reply chose, and the bytes of the reply that say so.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Reading {
    /// A position among the options as they were shown.
    pub choice: Choice,
    #[schema(value_type = std::collections::HashMap<String, u32>, example = json!({"start": 8, "end": 9}))]
    pub span: Range<usize>,
}

/// The one option that `reply` finally chose, of `options` as they were shown.
pub fn read_answer(reply: &str, options: &[String]) -> Option<Reading> {
    read(reply, options, false)
}

/// The same for a reply that a limit ended, which counts only if it had decided.
pub fn read_cut_off_answer(reply: &str, options: &[String]) -> Option<Reading> {
    read(reply, options, true)
}

fn read(output: &str, options: &[String], is_cut_off: bool) -> Option<Reading> {
    let reply = NormalizedText::new(output, split_thinking(output, false).reply?);
    let options = normalize_options(options);
    let options = OptionTexts::new(&options);
    let scope = scope::find_scope(&reply.text, &options);
    let words = words::split_and_translate(&reply.text, scope.range);
    let mentions = mentions::find(&words, &options);
    let sentences = sentences::split(&words, &mentions);
    let mention = verdict::chosen(&words, &sentences, is_cut_off)?;
    let span = words[mention.words.start].start..words[mention.words.end - 1].end();
    Some(Reading {
        choice: mention.choice?,
        span: reply.to_original(with_brackets(&reply.text, span)),
    })
}

fn normalize_options(options: &[String]) -> Vec<Cow<'_, str>> {
    let normalized = options
        .iter()
        .map(|it| NormalizedText::new(it, 0..it.len()));
    normalized.map(|option| option.text).collect()
}

/// Takes in the other half of a bracket, as in `(C) text` or `text (C)`.
fn with_brackets(reply: &str, Range { start, end }: Range<usize>) -> Range<usize> {
    let inside = &reply[start..end];
    let (opened, closed) = (inside.matches('(').count(), inside.matches(')').count());
    let before = closed > opened && reply[..start].ends_with('(');
    let after = opened > closed && reply[end..].starts_with(')');
    start - usize::from(before)..end + usize::from(after)
}
