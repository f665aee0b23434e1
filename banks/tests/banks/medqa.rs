//! MedQA, and MMLU-Pro, which also writes its key twice.

use medladder_banks::import;
use medladder_core::bank::Family;
use serde_json::{Value, json};

use crate::{
    BONES, Folder, assert_refused, imported, keys, lines, medmcqa_record, medqa_record, with,
};

pub fn mmlu_pro_record() -> Value {
    json!({
        "question_id": 7, "question": "Which bone?", "options": ["Ulna", "Femur", "Tibia"],
        "answer": "C", "answer_index": 2, "cot_content": "", "category": "health", "src": "anatomy",
    })
}

#[test]
fn text_is_kept_exactly() {
    let bank = imported(lines([medqa_record(), medqa_record()]));
    let question = &bank.scored[1];
    assert_eq!((bank.family, question.row), (Family::MedQa, 1));
    assert_eq!(question.stem, " Which bone?\n\"");
    assert_eq!(question.options, BONES);
    assert_eq!(question.topic.as_deref(), Some("step1"));
    assert_eq!(keys(&bank.scored), "BB");
    assert!(bank.pool.is_empty());
}

#[test]
fn options_go_by_their_letters() {
    let options = json!({"E": "Talus", "B": "Femur", "A": "Ulna", "D": "Stapes", "C": "Tibia"});
    let bank = imported(lines([with(medqa_record(), "options", options)]));
    assert_eq!(bank.scored[0].options, [&BONES[..], &["Talus"]].concat());
}

#[test]
fn the_edition_of_lm_eval_counts_from_zero() {
    let bank = imported(lines([json!({
        "sent1": "Which bone?", "sent2": "", "label": 1,
        "ending0": "Ulna", "ending1": "Femur", "ending2": "Tibia", "ending3": "Stapes",
    })]));
    assert_eq!(
        (bank.family, keys(&bank.scored)),
        (Family::MedQa, "B".into())
    );
}

#[test]
fn a_doubtful_record_is_refused() {
    for (column, value, cause) in [
        (
            "answer",
            json!("Ulna"),
            "the key \"Ulna\" in column `answer` names A, but the key \"B\" in column `answer_idx` names B",
        ),
        (
            "answer_idx",
            json!("E"),
            "`answer_idx` names none of the 4 options",
        ),
        (
            "answer_idx",
            json!(1),
            "`answer_idx` names none of the 4 options, read as the option's letter",
        ),
        ("answer_idx", json!("A, B"), "the key \"A, B\""),
        (
            "options",
            json!({"A": "Ulna", "C": "Femur"}),
            "option B is blank",
        ),
        ("question", json!(" "), "the question is blank"),
    ] {
        let records = [medqa_record(), with(medqa_record(), column, value)];
        assert_refused(lines(records.clone()), "line 2: ");
        assert_refused(lines(records), cause);
    }
}

#[test]
fn a_pool_from_another_exam_is_credited_too() {
    let folder = Folder::new();
    let test = folder.write("test", lines([medqa_record()]));
    let pool = folder.write("pool", lines([medmcqa_record(4)]));
    let bank = import(&test, Some(&pool)).unwrap();
    assert_eq!((bank.family, keys(&bank.pool)), (Family::MedQa, "D".into()));
    let credit = bank.credit.unwrap();
    assert!(credit.starts_with("MedQA:") && credit.contains("MedMCQA:"));
}

#[test]
fn mmlu_pro_is_generic() {
    let bank = imported(lines([mmlu_pro_record()]));
    let question = &bank.scored[0];
    assert_eq!(
        (bank.family, keys(&bank.scored)),
        (Family::Generic, "C".into())
    );
    assert_eq!(question.source_id.as_deref(), Some("7"));
    assert_eq!(question.explanation, None);

    let disagreeing = with(mmlu_pro_record(), "answer", "B");
    assert_refused(
        lines([disagreeing]),
        "`answer` names B, but the key \"2\" in column `answer_index` names C",
    );
    let padded = with(
        mmlu_pro_record(),
        "options",
        vec!["Ulna", "Femur", "Tibia", "N/A"],
    );
    assert_eq!(imported(lines([padded])), bank);
    let eleven = with(mmlu_pro_record(), "options", vec!["Ulna"; 11]);
    assert_refused(lines([eleven]), "2 to 10 options, and this one has 11");
}
