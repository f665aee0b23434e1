mod ambiguous_options;
mod choices;
mod explanations;
mod fixtures;
mod languages;
mod no_choice;
mod properties;
mod reference;
mod scope;

use medladder_core::parse::read_answer;
use medladder_core::question::{Choice, Question};

const DRUGS: &[&str] = &["Aspirin", "Heparin", "Warfarin", "Oral vancomycin"];

fn owned(options: &[&str]) -> Vec<String> {
    options.iter().map(ToString::to_string).collect()
}

fn question(stem: &str, options: Vec<String>) -> Question {
    Question::new(0, stem, options, Choice::new(0).unwrap())
}

/// Every one of `replies` is read as the option `expected`, or as none.
#[track_caller]
fn check(options: &[&str], expected: impl Into<Option<char>>, replies: &[&str]) {
    let (options, expected) = (owned(options), expected.into());
    let misread = replies.iter().filter_map(|reply| {
        let read = read_answer(reply, &options).map(|reading| reading.choice.letter());
        (read != expected).then(|| format!("{reply:?} was read as {read:?}, not {expected:?}"))
    });
    let misread: Vec<String> = misread.collect();
    assert!(misread.is_empty(), "\n{}", misread.join("\n"));
}
