use medladder_banks::import;
use medladder_core::bank::Family;
use serde_json::json;

use crate::{Folder, assert_path_refused, fixture, keys, lines, medqa_record};

const LIST: &str = "test_ground_truth.json";

fn authors_folder() -> Folder {
    let entry = |decision| {
        json!({
            "QUESTION": "Does it help?", "CONTEXTS": ["We tried it.", "We counted."],
            "final_decision": decision, "LONG_ANSWER": "We know now.",
        })
    };
    let folder = Folder::new();
    let entries = json!({"30": entry("maybe"), "10": entry("yes"), "20": entry("no")});
    folder.write("ori_pqal.json", entries.to_string());
    folder.write(LIST, r#"{"20": "no", "30": "maybe"}"#);
    folder
}

#[test]
fn the_listed_questions_are_scored_and_the_others_are_the_pool() {
    let bank = import(authors_folder().path(), None).unwrap();
    assert_eq!(bank.family, Family::PubMedQa);
    assert_eq!([keys(&bank.scored), keys(&bank.pool)], ["CB", "A"]);
    let question = &bank.scored[1];
    assert_eq!(
        (question.row, question.source_id.as_deref()),
        (2, Some("20"))
    );
    assert_eq!(
        question.context.as_deref(),
        Some("We tried it.\nWe counted.")
    );
    assert_eq!(question.options, ["yes", "no", "maybe"]);
    assert_eq!(question.explanation.as_deref(), Some("We know now."));
}

#[test]
fn every_way_to_name_it_gives_the_same_bank() {
    let authors = authors_folder();
    let expected = import(authors.path(), None).unwrap();
    let (file, list) = (
        authors.path().join("ori_pqal.json"),
        authors.path().join(LIST),
    );
    assert_eq!(import(&file, Some(&file)).unwrap(), expected);
    assert_eq!(import(&list, Some(&file)).unwrap(), expected);
    assert_eq!(import(&file, None).unwrap(), expected);
    let elsewhere = Folder::new();
    let alone = elsewhere.write("upload", std::fs::read(&file).unwrap());
    assert_eq!(import(&alone, Some(&list)).unwrap(), expected);
    for name in [
        "pqa_labeled/train-00000-of-00001.parquet",
        "renamed.parquet",
    ] {
        let hub = Folder::new();
        hub.write(LIST, std::fs::read(&list).unwrap());
        let file = hub.write(name, fixture("pubmedqa.parquet"));
        assert_eq!(import(hub.path(), None).unwrap(), expected);
        assert_eq!(import(&file, None).unwrap(), expected);
    }
}

#[test]
fn the_list_must_be_there_and_agree() {
    let folder = authors_folder();
    folder.write(LIST, r#"{"20": "yes"}"#);
    assert_path_refused(folder.path(), "PMID 20 is \"no\" here and \"yes\" in");
    folder.write(LIST, r#"{"20": "no", "40": "no"}"#);
    assert_path_refused(folder.path(), "lacks 1 of the questions");
    std::fs::remove_file(folder.path().join(LIST)).unwrap();
    assert_path_refused(folder.path(), "put that file beside");
}

#[test]
fn it_does_not_mix_with_exam_questions() {
    let folder = authors_folder();
    let exam = folder.write("exam", lines([medqa_record()]));
    for (test, pool) in [
        (folder.path(), exam.as_path()),
        (exam.as_path(), folder.path()),
    ] {
        let message = import(test, Some(pool)).unwrap_err().to_string();
        assert!(
            message.contains("cannot be examples for each other"),
            "{message}"
        );
    }
}
