//! Small sheets, written by their votes.

use std::collections::HashMap;

use medladder_core::analysis::{
    Analysis, Ballot, Case, Grouping, Sheet, Side, SideName, Trial, findings,
};
use medladder_core::question::{Choice, Question};
use medladder_core::run::Status;
use medladder_core::shuffle::Order;
use medladder_core::strategy::Strategy;
use medladder_core::vote::{Decision, ReplyCounts};
use serde_json::{Value, json};

/// A question whose key is A. Each word holds one strategy's votes, in the original letters: a dash
/// is unreadable, and a full stop unfinished. The last strategy's vote n sees the options moved up by n.
pub fn case(votes: &str) -> Case {
    let options = ["Rest", "Fluids", "Surgery", "Aspirin"].map(String::from);
    let gold = Choice::new(0).unwrap();
    let mut case = Case::new(Question::new(0, "Which helps?", options.into(), gold), 0);
    for word in votes.split(' ') {
        let answers = Vec::from_iter(word.chars().map(Choice::from_letter));
        case.trials.push((word != ".").then(|| Trial {
            answer: Decision::from_votes(&answers, ReplyCounts::default(), gold).answer,
            ..Trial::default()
        }));
        let ballot = |(vote, answer): (usize, Option<Choice>)| {
            let mut letters = Vec::from_iter(Choice::first(4));
            letters.rotate_left(vote % 4);
            let shown = letters.iter().position(|&letter| Some(letter) == answer);
            Ballot {
                order: serde_json::from_value::<Order>(json!(letters)).unwrap(),
                shown: shown.and_then(Choice::new),
            }
        };
        case.ballots = answers.into_iter().enumerate().map(ballot).collect();
    }
    case
}

pub fn cases(votes: &[&str]) -> Vec<Case> {
    votes.iter().map(|votes| case(votes)).collect()
}

/// Its strategies are s0, s1 and so on. The last is analysed.
pub fn side(run: i64, mut cases: Vec<Case>) -> Side {
    for (row, case) in (0..).zip(&mut cases) {
        case.question.row = row;
    }
    let count = cases[0].trials.len();
    let votes = cases.iter().map(|case| case.ballots.len()).max().unwrap() as u8;
    let strategy = |index| Strategy {
        name: format!("s{index}"),
        votes: if index + 1 == count { votes } else { 1 },
        shuffle: index + 1 == count && votes > 1,
        ..Strategy::default()
    };
    Side {
        name: SideName {
            run,
            model: "model".to_owned(),
            benchmark: "bank".to_owned(),
            strategy: format!("s{}", count - 1),
        },
        status: Status::Finished,
        currency: None,
        has_pool: true,
        strategies: (0..count).map(strategy).collect(),
        strategy: count - 1,
        cases,
        probes: Vec::new(),
        continuations: HashMap::new(),
        pool_stems: HashMap::new(),
    }
}

pub fn sheet(sides: impl IntoIterator<Item = Vec<Case>>) -> Sheet {
    let sides = (1..).zip(sides).map(|(run, cases)| side(run, cases));
    let mut sheet = Sheet::new("bank".to_owned(), sides.collect());
    sheet.run_labels = (sheet.sides.len() > 1).then(|| ["small", "large"].map(String::from));
    sheet
}

/// As the API gives them.
pub fn numbers(sheet: &Sheet, analysis: Analysis) -> Value {
    grouped(sheet, analysis, &Grouping::default())
}

pub fn grouped(sheet: &Sheet, analysis: Analysis, grouping: &Grouping) -> Value {
    json!(findings(sheet, grouping, &[analysis]))[analysis.to_string()].take()
}

/// One field of each item of a list.
pub fn column(list: &Value, pointer: &str) -> Value {
    let items = list.as_array().unwrap().iter();
    items
        .map(|item| item.pointer(pointer).cloned().unwrap_or_default())
        .collect()
}

#[track_caller]
pub fn assert_near(actual: &Value, expected: f64) {
    assert!(
        (actual.as_f64().unwrap() - expected).abs() < 1e-9,
        "{actual} is not {expected}"
    );
}
