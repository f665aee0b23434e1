//! What an import would store, and what is odd about it.

use leptos::prelude::*;
use medladder_core::format::{count, counted};
use medladder_core::view::banks::{ImportPreview, Repeat, Repeats};

use crate::calls::Answer;
use crate::widgets::facts;

pub fn findings(preview: Option<Answer<ImportPreview>>) -> AnyView {
    let bad = |text: String| view! { <p class="notice bad">{text}</p> }.into_any();
    match preview {
        None => view! {
            <p class="note">
                "Choose a file with one row per question: its text, 2 to 10 options, and the correct answer (the key) as a letter, a number or the option's text."
            </p>
        }.into_any(),
        Some(Err(failure)) => bad(failure.to_string()),
        Some(Ok(ImportPreview { bank: None, problems, .. })) if !problems.is_empty() => bad(problems.join("\n")),
        Some(Ok(ImportPreview { bank: None, .. })) => view! { <p class="notice">"The import cannot start yet. Answer the questions or fix the errors shown under the file's name."</p> }.into_any(),
        Some(Ok(ImportPreview { bank: Some(bank), .. })) => view! {
            {facts(
                "figures",
                vec![("Scored questions", count(bank.scored)), ("Example pool", count(bank.pool))],
            )}
            {repeats(bank.duplicates, "duplicate", "Every copy is imported and scored.")}
            {repeats(bank.pool_duplicates, "duplicate pool question", "Every copy is imported.")}
            {repeats(
                bank.overlap,
                "overlap",
                "These scored questions are also in the example pool. A question is never used as its own example.",
            )}
        }
        .into_any(),
    }
}

fn repeats(repeats: Repeats, noun: &str, consequence: &str) -> Option<AnyView> {
    let conflicts = if repeats.conflicting > 0 {
        format!(", {} with a different key", count(repeats.conflicting))
    } else {
        String::new()
    };
    let example = |Repeat {
                       stem,
                       place,
                       other_place,
                       keys_conflict,
                   }| {
        view! {
            <li>
                {format!(
                    "{place} and {other_place}{}: {stem}",
                    if keys_conflict { ", whose keys differ" } else { "" },
                )}
            </li>
        }
    };
    (repeats.count > 0).then(|| {
        view! {
            <div class="notice">
                <strong>{format!("{}{conflicts}. ", counted(repeats.count, noun))}</strong>
                {consequence.to_owned()}
                <ul class="places">{repeats.examples.into_iter().map(example).collect_view()}</ul>
            </div>
        }
        .into_any()
    })
}
