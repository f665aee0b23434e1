//! What makes two questions the same one, whichever bank holds them.

use xxhash_rust::xxh3::xxh3_128;

use crate::question::{Choice, Question};
use crate::shuffle::names_other_options_in_english;

/// Without the differences between copies of one text: MedQA's carry stray quotation marks.
///
/// Case stays, unlike in a fingerprint: the cross `Aa × aa` is not `AA × aa`.
pub(super) fn plain(text: &str) -> String {
    Vec::from_iter(text.replace('"', "").split_whitespace()).join(" ")
}

/// Equal for questions with the same context, stem and options, whatever their key. The options'
/// order counts only where they name one another. Databases hold it, so it must never change.
pub fn identity(question: &Question) -> String {
    let mut options = Vec::from_iter(question.options.iter().map(|text| plain(text)));
    if !names_other_options_in_english(&question.options) {
        options.sort_unstable();
    }
    let context = plain(question.context.as_deref().unwrap_or_default());
    let text = format!(
        "{context}\n{}\n{}",
        plain(&question.stem),
        options.join("\n")
    );
    format!("{:032x}", xxh3_128(text.as_bytes()))
}

/// Keys in a form that holds for every copy of the question.
pub fn texts_of(question: &Question, keys: &[Choice]) -> Vec<String> {
    let text = |key: &Choice| plain(&question.options[key.index()]);
    let mut texts = Vec::from_iter(keys.iter().map(text));
    texts.sort_unstable();
    texts.dedup();
    texts
}

/// Those keys in this copy. An option that occurs twice is a key both times.
pub fn letters_of(question: &Question, texts: &[String]) -> Vec<Choice> {
    Choice::first(question.options.len())
        .filter(|letter| texts.contains(&plain(&question.options[letter.index()])))
        .collect()
}
