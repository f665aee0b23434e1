//! A pool that is drawn from the same file as the scored questions.

use std::collections::BTreeMap;

use medladder_core::question::{Question, squeeze};
use medladder_core::seed::Seed;

/// The scored questions and the pool. The draw follows from the seed and the questions' text, not
/// from their order. Repeats of a question, and questions on one context, stay on one side.
pub fn split(
    mut questions: Vec<Question>,
    percent: u8,
    seed: u32,
) -> Result<(Vec<Question>, Vec<Question>), String> {
    if !(1..100).contains(&percent) {
        return Err(format!(
            "A pool takes 1 to 99 percent of the questions, not {percent}."
        ));
    }
    let seed = Seed::new(seed).named("pool split");
    let draws = Vec::from_iter(questions.iter().map(|question| match &question.context {
        Some(context) => seed.named(&squeeze(context)),
        None => seed.at(question.fingerprint()),
    }));
    let mut sizes: BTreeMap<Seed, usize> = BTreeMap::new();
    for &draw in &draws {
        *sizes.entry(draw).or_default() += 1;
    }
    // The last group is always scored.
    sizes.pop_last();
    let wanted = (questions.len() * usize::from(percent) + 50) / 100;
    let (mut taken, mut last_taken) = (0, None);
    for (draw, size) in sizes {
        (taken, last_taken) = (taken + size, Some(draw));
        if taken >= wanted {
            break;
        }
    }
    let last_taken = last_taken.ok_or(
        "These questions cannot be split, since they are all one question or share one context.",
    )?;
    let mut is_pooled = draws.into_iter().map(|draw| draw <= last_taken);
    let pool = questions
        .extract_if(.., |_| is_pooled.next() == Some(true))
        .collect();
    Ok((questions, pool))
}
