//! Which column is what, and what its cells mean.

use medladder_core::bank::{Bank, Family};
use medladder_core::question::ThinkingOrder;
use medladder_core::view::banks::{ColumnRole, FileSettings};
use serde_json::json;

use crate::{answered, assert_refused, examined, imported, keys, lines, medqa_record, with};

fn with_column(name: &str, cells: &[&str]) -> String {
    let rows = cells
        .iter()
        .map(|cell| format!("Which bone?;Ulna;Femur;B;{cell}\n"));
    format!("question;a;b;key;{name}\n{}", String::from_iter(rows))
}

fn roles<const N: usize>(roles: [(&str, ColumnRole); N]) -> FileSettings {
    FileSettings {
        columns: roles.map(|(name, role)| (name.to_owned(), role)).into(),
        ..FileSettings::default()
    }
}

#[test]
fn optional_columns_are_read_and_others_are_tags() {
    let bank = imported(
        "ID,Vignette,Question,Option B,Option A,Correct answer,Rationale,Topic,Order of thinking,Difficulty,% correct,Exam Year\n\
         q1,He fell.,Which bone?,Femur,Ulna,B,It is long.,Limbs,Higher-order,Hard,61.5,2024\n\
         q2,,Which else?,Femur,Ulna,A,,LIMBS,recall,NA,,\n",
    );
    let expected = json!({
        "row": 0, "source_id": "q1", "context": "He fell.", "stem": "Which bone?", "options": ["Ulna", "Femur"], "gold": "B",
        "explanation": "It is long.", "topic": "Limbs", "thinking_order": "higher", "difficulty": "Hard",
        "human_percent": 61.5, "tags": {"exam_year": "2024"},
    });
    assert_eq!(json!(bank.scored[0]), expected);
    let second = &bank.scored[1];
    assert_eq!(
        (second.topic.as_deref(), second.thinking_order),
        (Some("Limbs"), Some(ThinkingOrder::Lower))
    );
    assert!(second.difficulty.is_none() && second.context.is_none() && second.tags.is_empty());
    assert_eq!((bank.family, bank.credit), (Family::Generic, None));
    assert_refused(
        with_column("thinking order", &["2"]),
        "not a thinking order",
    );
}

#[test]
fn human_percentages_end_up_out_of_100() {
    let percentages = |bank: &Bank| {
        Vec::from_iter(
            bank.scored
                .iter()
                .filter_map(|question| question.human_percent),
        )
    };
    for cells in [
        ["85.3", "7"],
        ["0.853", "0.07"],
        ["85,3", "7,0"],
        ["85,3 %", "7%"],
        ["0,853", ",07"],
    ] {
        assert_eq!(
            percentages(&imported(with_column("human percent", &cells))),
            [85.3, 7.0],
            "{cells:?}"
        );
    }
    assert_eq!(
        percentages(&imported(with_column("human percent", &["0.5%"]))),
        [0.5]
    );
    let mixed = answered(with_column("human percent", &["85", "0.5"]));
    assert_eq!(
        Vec::from_iter(mixed.iter().map(percentages)),
        [[85.0, 50.0], [85.0, 0.5]]
    );
    assert_refused(with_column("human percent", &["185"]), "not a percentage");
}

#[test]
fn the_number_of_options_may_vary_but_none_is_skipped() {
    let header = "question,a,b,c,d,key\n";
    let bank = imported(format!(
        "{header}Which?,Ulna,Femur,,,B\nWhy?,Ulna,Femur,Tibia,None,D\n"
    ));
    assert_eq!(
        Vec::from_iter(bank.scored.iter().map(|question| question.options.len())),
        [2, 4]
    );
    assert_refused(
        format!("{header}Which?,Ulna,,Tibia,Stapes,C\n"),
        "line 2: option B is blank",
    );
    assert_refused(format!("{header}Which?,Ulna,,,,A\n"), "2 to 10 options");
    assert_refused(
        format!("{header}Which?,#NAME?,Femur,,,A\n"),
        "left the error #NAME?",
    );
    assert_refused(
        "question,a,b,d,key\nWhich?,Ulna,Femur,Tibia,C\n",
        "skip or repeat",
    );
    let padded = answered(format!("{header}Which?,Ulna,Femur,NA,NA,A\n"));
    assert_eq!(
        Vec::from_iter(padded.iter().map(|bank| bank.scored[0].options.len())),
        [2, 4]
    );
}

#[test]
fn a_column_may_first_appear_in_a_late_record() {
    let record = json!({"question": "Which?", "a": "Ulna", "b": "Femur", "key": "A"});
    let late = with(with(record.clone(), "c", "Tibia"), "context", "He fell.");
    let bank = imported(lines([record]).repeat(300) + &lines([late]));
    assert_eq!(
        (
            bank.scored[300].options.len(),
            bank.scored[300].context.is_some()
        ),
        (3, true)
    );
}

#[test]
fn a_context_that_gives_the_answer_away_is_asked_about() {
    let banks = answered(with_column(
        "context",
        &["The femur is the longest.", "The answer is B."],
    ));
    let shown = |bank: &Bank| {
        (
            bank.scored[0].context.is_some(),
            bank.scored[0].explanation.is_some(),
        )
    };
    assert_eq!(
        Vec::from_iter(banks.iter().map(shown)),
        [(true, false), (false, true)]
    );
    assert_eq!(
        shown(&imported(with_column("solution", &["It is long."]))),
        (false, true)
    );
}

#[test]
fn two_columns_that_could_be_the_question_clash() {
    let file = with_column("stem", &["He fell."]);
    assert_refused(&file, "`question`, `stem` all have the role `question`");
    let bank = examined(file, roles([("Stem", ColumnRole::Context)]))
        .bank
        .unwrap();
    assert_eq!(bank.scored[0].context.as_deref(), Some("He fell."));
}

#[test]
fn roles_can_be_given_by_name_or_by_number() {
    use ColumnRole::{Key, Option, Question};
    let named = roles([
        ("Frage", Question),
        ("Eins", Option),
        ("Zwei", Option),
        ("Lösung", Key),
    ]);
    let bank = examined(
        "Prüfung;2024;Teil 1\nFrage;Eins;Zwei;Lösung\nWelcher?;Ulna;Femur;B\n",
        named,
    )
    .bank
    .unwrap();
    assert_eq!(keys(&bank.scored), "B");
    let numbered = FileSettings {
        header_row: Some(0),
        ..roles([("2", Question), ("3", Option), ("4", Option), ("1", Key)])
    };
    assert_eq!(
        examined("B;Welcher?;Ulna;Femur\n", numbered).bank.unwrap(),
        bank
    );
    let slip = examined(with_column("x", &["y"]), roles([("kye", Key)]))
        .preview
        .scored_file;
    assert!(slip.problems[0].starts_with("There is no column `kye`"));
}

#[test]
fn a_benchmark_keeps_its_prompts_with_more_columns_but_not_with_a_context() {
    let bank = imported(lines([with(medqa_record(), "difficulty", "hard")]));
    assert_eq!(
        (bank.family, bank.scored[0].difficulty.as_deref()),
        (Family::MedQa, Some("hard"))
    );
    assert_eq!(
        imported(lines([with(medqa_record(), "context", "He fell.")])).family,
        Family::Generic
    );
}

#[test]
fn labels_leave_the_options_only_if_all_have_them() {
    let labelled = "question,a,b,key\nWhich?,A. baumannii,B. cereus,B\n";
    assert_eq!(
        imported(format!("{labelled}Why?,Ulna,Femur,A\n")).scored[0].options,
        ["A. baumannii", "B. cereus"]
    );
    assert_eq!(
        imported("question,a,b,key\nWhich?,A. Ulna,B) Femur,B\n").scored[0].options,
        ["Ulna", "Femur"]
    );
}
