use serde_json::Value;

use crate::{assert_refused, fixture, imported, keys, lines, medmcqa_record, with};

fn with_keys(cops: &[i32]) -> String {
    lines(cops.iter().map(|&cop| medmcqa_record(cop)))
}

#[test]
fn a_zero_or_a_four_tells_the_numbering() {
    assert_eq!(keys(&imported(with_keys(&[1, 2, 4])).scored), "ABD");
    assert_eq!(keys(&imported(with_keys(&[1, 2, 0])).scored), "BCA");
}

#[test]
fn the_hubs_class_labels_tell_the_numbering() {
    assert_eq!(
        imported(fixture("medmcqa.parquet")),
        imported(with_keys(&[2, 4]))
    );
}

#[test]
fn explanations_that_agree_tell_the_numbering() {
    let explained = |letters: &str| {
        let record = |letter| with(medmcqa_record(2), "exp", format!("Ans. ({letter})"));
        lines(letters.chars().map(record))
    };
    assert_eq!(keys(&imported(explained("bbb")).scored), "BBB");
    assert_eq!(keys(&imported(explained("ccc")).scored), "CCC");
    assert_refused(explained("bb"), "are ambiguous");
    assert_refused(explained("bbbc"), "are ambiguous");
}

#[test]
fn letters_need_no_numbering() {
    assert_eq!(
        keys(&imported(lines(["b", "C"].map(medmcqa_record))).scored),
        "BC"
    );
}

#[test]
fn a_numbering_is_never_guessed() {
    assert_refused(with_keys(&[1, 2, 3]), "are ambiguous");
    assert_refused(with_keys(&[1, 0, 4]), "rows that this does not fit: 1");
    assert_refused(
        with_keys(&[4, 5]),
        "line 2: the key \"5\" in column `cop` names none",
    );
}

#[test]
fn a_split_without_labels_is_refused() {
    assert_refused(with_keys(&[-1]), "without labels");
    assert_refused(lines([medmcqa_record(Value::Null)]), "without labels");
    assert_refused(fixture("medmcqa_unlabelled.parquet"), "without labels");
}

#[test]
fn topics_explanations_and_ids_are_kept() {
    let record = with(with(medmcqa_record(0), "exp", "It is long. "), "id", "a-1");
    let bank = imported(lines([with(record, "topic_name", "Limbs")]));
    let question = &bank.scored[0];
    assert_eq!(question.topic.as_deref(), Some("Anatomy"));
    assert_eq!(
        Vec::from_iter(question.tags.iter()),
        [("topic_name", "Limbs")]
    );
    assert_eq!(question.explanation.as_deref(), Some("It is long. "));
    assert_eq!(question.source_id.as_deref(), Some("a-1"));
}
