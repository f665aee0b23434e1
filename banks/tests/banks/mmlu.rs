use medladder_banks::import;
use medladder_core::question::Question;
use serde_json::{Value, json};

use crate::{
    BONES, Folder, assert_path_refused, assert_refused, fixture, imported, keys, lines, with,
};

pub const MEDICAL: [&str; 9] = [
    "anatomy",
    "clinical_knowledge",
    "college_biology",
    "college_medicine",
    "high_school_biology",
    "medical_genetics",
    "nutrition",
    "professional_medicine",
    "virology",
];

/// Each split has its own key, which tells where a question came from.
fn authors_folder(subjects: &[&str]) -> Folder {
    let folder = Folder::new();
    for subject in subjects {
        for (split, key) in [("dev", "A"), ("test", "B"), ("val", "C")] {
            let row = format!("Which bone?,Ulna,Femur,Tibia,Stapes,{key}");
            folder.write(&format!("{split}/{subject}_{split}.csv"), row);
        }
    }
    folder
}

pub fn hub_record(subject: &str, answer: u8) -> Value {
    json!({"question": "Which bone?", "subject": subject, "choices": BONES, "answer": answer})
}

fn topics(questions: &[Question]) -> Vec<&str> {
    questions
        .iter()
        .filter_map(|question| question.topic.as_deref())
        .collect()
}

#[test]
fn only_the_medical_subjects_are_taken_from_the_whole() {
    let folder = authors_folder(&[&["astronomy", "world_religions"], &MEDICAL[..]].concat());
    folder.write("auxiliary_train/race.csv", "Not, MMLU");
    let bank = import(folder.path(), None).unwrap();
    assert_eq!(topics(&bank.scored), MEDICAL);
    assert_eq!(
        [keys(&bank.scored), keys(&bank.pool)],
        ["B".repeat(9), "AC".repeat(9)]
    );
    assert!(bank.scored.iter().map(|question| question.row).eq(0..9));
    assert!(bank.pool.iter().map(|question| question.row).eq(0..18));
    assert_eq!(import(&folder.path().join("test"), None).unwrap(), bank);

    let subjects = MEDICAL.iter().rev().chain(&["astronomy"]);
    let all = lines(subjects.map(|&subject| hub_record(subject, (subject != "astronomy").into())));
    assert_eq!(imported(all).scored, bank.scored);
}

#[test]
fn the_hubs_layout_gives_the_same_bank() {
    let hub = Folder::new();
    let test = hub.write(
        "anatomy/test-00000-of-00001.parquet",
        fixture("mmlu.parquet"),
    );
    hub.write("all/test-00000-of-00001.parquet", fixture("mmlu.parquet"));
    hub.write("anatomy/dev.jsonl", lines([hub_record("anatomy", 0)]));
    hub.write(
        "anatomy/validation.jsonl",
        lines([hub_record("anatomy", 2)]),
    );
    let expected = import(authors_folder(&["anatomy"]).path(), None).unwrap();
    for path in [hub.path(), test.parent().unwrap(), &test] {
        assert_eq!(import(path, None).unwrap(), expected);
    }
}

#[test]
fn one_file_has_its_own_subjects_pool() {
    let folder = authors_folder(&["anatomy", "astronomy"]);
    let bank = import(&folder.path().join("test/astronomy_test.csv"), None).unwrap();
    assert_eq!(topics(&bank.scored), ["astronomy"]);
    assert_eq!(topics(&bank.pool), ["astronomy"; 2]);
}

#[test]
fn a_given_pool_replaces_dev_and_val() {
    let folder = authors_folder(&["anatomy", "virology"]);
    let pool = |name| {
        import(folder.path(), Some(&folder.path().join(name)))
            .unwrap()
            .pool
    };
    assert_eq!(keys(&pool("dev")), "AA");
    assert_eq!(keys(&pool("")), "ACAC");
}

#[test]
fn line_ends_do_not_reach_the_text_and_repeats_stay() {
    let bank = imported("\"[Ca] is\r\nlow\",1,2,3,4,D\r\n".repeat(2));
    assert_eq!(keys(&bank.scored), "DD");
    assert_eq!(bank.scored[1].stem, "[Ca] is\nlow");
}

#[test]
fn doubtful_keys_and_copies_are_refused() {
    assert_refused("Why?,a,b,c,d,2", "No column is recognised");
    assert_refused(
        lines([0, 4].map(|key| hub_record("anatomy", key))),
        "line 2: the key \"4\"",
    );
    assert_refused(lines([hub_record("anatomy", 1)]), "are ambiguous");
    let five = with(hub_record("anatomy", 1), "choices", vec!["Ulna"; 5]);
    assert_refused(lines([five]), "are ambiguous");
    let folder = authors_folder(&["anatomy"]);
    folder.write(
        "anatomy/test-00000-of-00001.parquet",
        fixture("mmlu.parquet"),
    );
    assert_path_refused(folder.path(), "the subject and split are those of");
}
