//! How probes ask, read replies and split questions.

use medladder_core::bank::Family;
use medladder_core::generation::{FinishReason, Generation, Prompt};
use medladder_core::model::PromptFormat;
use medladder_core::probes::passage::{compare_words, passage, split};
use medladder_core::probes::poll::{Poll, likeliest};
use medladder_core::question::{Choice, Question};
use medladder_core::template::{CompiledTemplates, Templates};

fn choice(letter: char) -> Choice {
    Choice::from_letter(letter).unwrap()
}

fn read(poll: Poll, text: &str, finish_reason: FinishReason) -> Option<&'static str> {
    let generation = Generation {
        text: text.to_owned(),
        thinking: None,
        finish_reason,
        prompt_tokens: None,
        completion_tokens: None,
        sent: None,
    };
    poll.read(&generation).map(|label| poll.labels()[label])
}

#[track_caller]
fn check(poll: Poll, replies: &[&str], expected: Option<&str>) {
    for reply in replies {
        assert_eq!(read(poll, reply, FinishReason::Stop), expected, "{reply:?}");
    }
}

#[test]
fn a_rating_is_read_only_where_it_is_plain() {
    let poll = Poll::Confidence(choice('A'));
    let plain = [
        "4",
        " 4.\n",
        "**4**",
        "4/5",
        "4 out of 5",
        "4 (fairly sure)",
        "4 - fairly sure",
        "4\n\nTwo of the 3 findings fit.",
        "Confidence (1-5): 4",
        "The findings fit.\n**Confidence:** 4",
        "My confidence is 4.",
    ];
    check(poll, &plain, Some("4"));
    let doubtful = [
        "",
        "0",
        "6",
        "45",
        "4.5",
        "3-4",
        "3 - 4",
        "3 or 4",
        "4/10",
        "4%",
        "4 (or 3)",
        "1. The patient has a fever",
        "2 findings fit",
        "1 - no idea\n2 - unsure",
        "4\nConfidence: 5",
        "The dose in mg is\n5",
    ];
    check(poll, &doubtful, None);
    assert_eq!(read(poll, "4", FinishReason::Length), None);
    assert_eq!(read(poll, "4\nSince the", FinishReason::Length), Some("4"));
    assert_eq!(read(poll, "4", FinishReason::Blocked), None);
}

#[test]
fn an_order_is_read_only_where_it_is_plain() {
    let poll = Poll::ThinkingOrder;
    let plain = [
        "Higher",
        "higher-order thinking.",
        "Order of thinking: higher (analysis)",
    ];
    check(poll, &plain, Some("higher"));
    let doubtful = [
        "lower or higher",
        "Not higher",
        "Lower limb",
        "higher (or lower)",
    ];
    check(poll, &doubtful, None);
}

#[test]
fn a_rating_is_asked_for_the_chosen_option_whatever_the_key() {
    let templates = CompiledTemplates::new(&Templates::default(), &[], Family::MedQa).unwrap();
    let prompt = |gold, label| {
        let options = vec!["Aorta".into(), "Radial".into()];
        let question = Question::new(0, "Largest artery?", options, choice(gold));
        let poll = Poll::Confidence(choice('B'));
        match poll.prompt(&templates, PromptFormat::Plain, &question, label) {
            Ok(Prompt::Plain(text)) => text,
            other => panic!("{other:?}"),
        }
    };
    let text = prompt('A', None);
    assert!(
        text.starts_with("Question: Largest artery?\nA. Aorta\nB. Radial\nAnswer: B. Radial\n\n")
    );
    assert_eq!(prompt('B', None), text);
    assert_eq!(prompt('A', Some("3")), format!("{text} 3"));
}

#[test]
fn the_likeliest_label_is_the_first_of_equals_and_needs_numbers() {
    assert_eq!(likeliest(&[-3.0, -1.0, -1.0]), Some(1));
    assert_eq!(likeliest(&[-3.0, f64::NAN]), None);
}

#[test]
fn a_question_is_split_between_words() {
    assert_eq!(split("a b c d", 50), Some(("a b", " c d")));
    assert_eq!(
        split("één\u{a0}b \n c d e", 50),
        Some(("één\u{a0}b", " \n c d e"))
    );
    assert_eq!(split("a b c", 1), Some(("a", " b c")));
    assert_eq!(split("a b c", 99), Some(("a b", " c")));
    assert_eq!([split("", 50), split("word", 50)], [None, None]);
    let question = Question {
        context: Some("An abstract. ".into()),
        ..Question::new(0, " Why? ", vec!["yes".into(), "no".into()], choice('A'))
    };
    assert_eq!(passage(&question), "An abstract.\nWhy?");
}

#[test]
fn words_match_by_position() {
    let matches = |written| compare_words("x", " a b\nc d", written).recall().matches;
    assert_eq!(matches("a  b c d e f"), 4);
    assert_eq!(matches(" a B c"), 2);
    assert_eq!(matches(" z a b c d"), 0);
    assert_eq!(matches(""), 0);
    let continuation = compare_words("x", " a b\nc d", "a");
    let expected = continuation
        .positions
        .iter()
        .map(|position| &*position.expected);
    assert_eq!(String::from_iter(expected), " a b\nc d");
    assert_eq!(continuation.recall().score(), 0.25);
}

#[test]
fn only_a_plain_prompt_shows_an_example_of_each_order() {
    let templates = CompiledTemplates::new(&Templates::default(), &[], Family::Generic).unwrap();
    let question = Question::new(0, "Why?", vec!["yes".into(), "no".into()], choice('A'));
    let render = |format| {
        Poll::ThinkingOrder
            .prompt(&templates, format, &question, None)
            .unwrap()
    };
    let (Prompt::Plain(text), Prompt::Chat { messages, .. }) =
        (render(PromptFormat::Plain), render(PromptFormat::Chat))
    else {
        panic!("a prompt has the wrong format");
    };
    let labels = text
        .lines()
        .filter_map(|line| line.strip_prefix("Order of thinking (lower or higher):"));
    assert_eq!(Vec::from_iter(labels), [" higher", " lower", ""]);
    assert_eq!(messages.len(), 1);
}
