//! A key is read one way, or the user is asked.

use medladder_core::view::banks::{ColumnRole, FileSettings, KeyStyle};
use serde_json::json;

use crate::{answered, assert_refused, examined, imported, keys, lines};

fn with_keys(options: &str, keys: &[&str]) -> String {
    let rows = keys.iter().map(|key| format!("Which?,{options},{key}\n"));
    format!("question,a,b,c,answer\n{}", String::from_iter(rows))
}

fn bones(keys: &[&str]) -> String {
    with_keys("Ulna,Femur,Tibia", keys)
}

fn answers(content: &str) -> Vec<String> {
    answered(content)
        .iter()
        .map(|bank| keys(&bank.scored))
        .collect()
}

#[test]
fn a_key_is_a_letter_a_text_or_a_number() {
    for written in [
        ["A", "c"],
        ["(a)", "Option C"],
        ["A. Ulna", "C) tibia"],
        ["Ulna", " TIBIA "],
        ["0", "2"],
        ["1.0", "3.00"],
    ] {
        assert_eq!(keys(&imported(bones(&written)).scored), "AC", "{written:?}");
    }
}

#[test]
fn what_could_be_read_two_ways_is_asked() {
    assert_eq!(answers(&bones(&["1", "2"])), ["BC", "AB"]);
    assert_eq!(answers(&with_keys("3,1,2", &["1", "3"])), ["BA", "AC"]);
    assert_eq!(answers(&with_keys("B,A,O", &["A", "B"])), ["AB", "BA"]);
}

#[test]
fn other_rows_settle_a_row_that_is_in_doubt() {
    let blood_groups = bones(&["C"]) + "Which group?,B,A,O,A\n";
    assert_eq!(keys(&imported(blood_groups).scored), "CA");
    let counts = bones(&["Tibia"]) + "How many?,3,1,2,1\n";
    assert_eq!(keys(&imported(counts).scored), "CB");
}

#[test]
fn one_row_among_many_does_not_settle_the_numbering() {
    let mostly = bones(&[&["1", "2"].repeat(40)[..], &["0"]].concat());
    assert_refused(mostly, "are ambiguous");
}

#[test]
fn a_chosen_style_is_checked_too() {
    let one_based = FileSettings {
        key_style: Some(KeyStyle::OneBased),
        ..FileSettings::default()
    };
    let file = examined(bones(&["1", "0"]), one_based).preview.scored_file;
    assert_eq!(
        (file.bad_row_count, &*file.bad_rows[0].place),
        (1, "line 3")
    );
}

#[test]
fn every_bad_key_is_named_by_its_line() {
    let file = examined(
        bones(&["A", "D", "B", "\"A,C\"", "", "C", "C"]),
        FileSettings::default(),
    )
    .preview
    .scored_file;
    assert_eq!(
        Vec::from_iter(file.bad_rows.iter().map(|row| &*row.place)),
        ["line 3", "line 5", "line 6"]
    );
    assert_eq!(keys(&file.first_questions), "ABCC");
    assert_refused(with_keys("Ulna,Ulna,Tibia", &["Ulna"]), "names A and B");
    assert_refused(bones(&["A. Femur"]), "names none");
}

#[test]
fn the_closest_text_counts() {
    assert_eq!(
        keys(&imported(with_keys("CO,Co,Cu", &["Co", "CO", "cu"])).scored),
        "BAC"
    );
}

#[test]
fn two_key_columns_must_agree() {
    for column in ["correct", "label", "Revised key"] {
        let file =
            format!("question,a,b,answer,{column}\nWhich?,Ulna,Femur,A,A\nWhy?,Ulna,Femur,A,B\n");
        assert_refused(
            &file,
            "line 3: the key \"A\" in column `answer` names A, but",
        );
        let columns = [(column.to_owned(), ColumnRole::Key)].into();
        let bank = examined(
            file,
            FileSettings {
                columns,
                ..FileSettings::default()
            },
        )
        .bank
        .unwrap();
        assert_eq!(keys(&bank.scored), "AB");
    }
}

#[test]
fn a_second_key_column_settles_the_numbering() {
    let record = json!({"question": "Which?", "options": ["Ulna", "Femur", "Tibia"], "answer": "Ulna", "answer_index": 1});
    assert_eq!(keys(&imported(lines([record])).scored), "A");
}

#[test]
fn a_benchmarks_column_names_do_not_settle_the_numbering() {
    for (options, key) in [
        ("choices", "answer"),
        ("options", "answer_index"),
        ("options", "answer_idx"),
    ] {
        let record =
            json!({"question": "Which?", options: ["Ulna", "Femur", "Tibia", "Stapes"], key: 2});
        assert_eq!(answers(&lines([record])), ["C", "B"]);
    }
}
