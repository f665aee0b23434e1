//! `replies.jsonl`: model-written replies, each of a kind seen in published model output.

use medladder_core::parse::{read_answer, read_cut_off_answer};
use medladder_core::question::Choice;
use serde::Deserialize;

#[derive(Deserialize)]
struct Row {
    kind: String,
    options: Vec<String>,
    text: String,
    finish_reason: String,
    expected: Option<Choice>,
}

#[test]
fn every_row_gives_its_expected_letter() {
    let mut failures = Vec::new();
    for line in include_str!("replies.jsonl").lines() {
        let row: Row = serde_json::from_str(line).unwrap();
        let reading = match row.finish_reason.as_str() {
            "length" => read_cut_off_answer(&row.text, &row.options),
            _ => read_answer(&row.text, &row.options),
        };
        let actual = reading.map(|reading| reading.choice);
        if actual != row.expected {
            failures.push(format!("{}: {:?} gave {actual:?}", row.kind, row.text));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
