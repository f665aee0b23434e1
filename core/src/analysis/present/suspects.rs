//! Suspect keys, as people read them.

use super::Page;
use super::words::{question, questions, shortened};
use crate::analysis::suspects::{can_agree, suspects};
use crate::format::count;
use crate::question::Choice;

const MOST_ROWS: usize = 20;

pub fn present(page: &mut Page<'_>) {
    if !can_agree(page.sheet) {
        return;
    }
    let (found, side) = (suspects(page.sheet), &page.sheet.sides[0]);
    let who = match side.strategies.len() {
        _ if page.sheet.is_pair() => page.labels.join(" and "),
        2 => "Both strategies".to_owned(),
        strategies => format!("All {strategies} strategies"),
    };
    page.say(spans![
        format!("{who} choose the same wrong option on "),
        questions(&found.questions),
        ".",
    ]);
    if found.suspects.is_empty() {
        return;
    }
    let rows = found.suspects.iter().take(MOST_ROWS).filter_map(|suspect| {
        let mut asked = side.cases.iter().map(|case| &case.question);
        let asked = asked.find(|asked| asked.row == suspect.row)?;
        let option = |choice: Choice| {
            format!(
                "{choice}. {}",
                shortened(&asked.options[choice.index()], 60)
            )
        };
        Some(spans![
            question(0, suspect.row, &asked.stem),
            option(suspect.key),
            option(suspect.agreed),
        ])
    });
    let caption = match found.suspects.len() {
        ..=MOST_ROWS => "The questions".to_owned(),
        _ => format!("The first {MOST_ROWS} of {}", count(found.questions.count)),
    };
    page.table(
        caption,
        3,
        ["Question", "Answer key", "Chosen answer"],
        rows,
    );
    page.note("Agreement does not prove that a key is wrong: a weak model, or one with a position bias, also repeats the same mistake.");
}
