//! The bank that needs no download.

use medladder_core::bank::{Bank, Family};
use medladder_core::question::{Choice, Question};
use serde::Deserialize;

pub const CREDIT: &str = "Model-written questions for trying MedLadder. \
                      They are not a validated benchmark or medical advice.";

#[derive(Deserialize)]
struct Entry {
    topic: String,
    question: String,
    options: Vec<String>,
    answer: Choice,
    explanation: Option<String>,
}

pub fn bank() -> Bank {
    Bank {
        family: Family::Generic,
        credit: Some(CREDIT.to_owned()),
        scored: questions(include_str!("../data/sample_scored.jsonl")),
        pool: questions(include_str!("../data/sample_pool.jsonl")),
    }
}

fn questions(lines: &str) -> Vec<Question> {
    let question = |(line, row)| {
        let entry: Entry = serde_json::from_str(line).expect("the sample is well formed");
        Question {
            topic: Some(entry.topic),
            explanation: entry.explanation,
            ..Question::new(row, entry.question, entry.options, entry.answer)
        }
    };
    lines.lines().zip(0..).map(question).collect()
}
