//! Each analysis, on numbers that can be checked on paper.

use medladder_core::analysis::{Analysis, Case, Facet, Grouping, Sheet, findings};
use medladder_core::probes::{Failure, PoolMatch, ProbeKind, Recall, Unit};
use medladder_core::question::ThinkingOrder;
use serde_json::{Value, json};

use crate::sheets::{assert_near, case, cases, column, grouped, numbers, sheet, side};

fn strata(cases: Vec<Case>, by: Facet) -> Value {
    let grouping = Grouping {
        by: Some(by),
        crossed: None,
    };
    grouped(&sheet([cases]), Analysis::Strata, &grouping)
}

fn changed<T: Copy>(values: &[T], change: impl Fn(&mut Case, T)) -> Vec<Case> {
    let one = |&value: &T| {
        let mut case = case("A");
        change(&mut case, value);
        case
    };
    values.iter().map(one).collect()
}

#[test]
fn the_first_quartile_is_the_easiest_and_ties_stay_together() {
    let percentages = [10.0, 90.0, 50.0, 50.0, 50.0, 20.0, 80.0, 70.0];
    let cases = changed(&percentages, |case, percent| {
        case.question.human_percent = Some(percent)
    });
    let found = &strata(cases, Facet::Difficulty)["strata"];
    assert_eq!(
        column(found, "/labels/0"),
        json!(["1 (easiest)", "2", "3", "4 (hardest)"])
    );
    assert_eq!(
        column(found, "/humans/accuracy"),
        json!([0.85, 0.7, 0.5, 0.15])
    );
    assert_eq!(
        column(found, "/humans/questions/count"),
        json!([2, 1, 3, 2])
    );
}

#[test]
fn a_banks_own_difficulty_comes_before_the_quartile() {
    let labels = |own: &[&str]| {
        let cases = changed(own, |case, own| {
            case.question.difficulty = Some(own.to_owned());
            case.question.human_percent = Some(50.0);
        });
        column(&strata(cases, Facet::Difficulty)["strata"], "/labels/0")
    };
    assert_eq!(
        labels(&["Hard", "Easy", "Medium"]),
        json!(["Easy", "Medium", "Hard"])
    );
    assert_eq!(labels(&["10", "9", "1"]), json!(["1", "9", "10"]));
    let scale = Vec::from_iter((0..12).map(|step| format!("0.{step:02}")));
    let scale = Vec::from_iter(scale.iter().map(String::as_str));
    assert_eq!(
        labels(&scale),
        json!(["1 (lowest)", "2", "3", "4 (highest)"])
    );
}

#[test]
fn the_model_labels_only_what_the_bank_does_not() {
    use ThinkingOrder::{Higher, Lower};
    let orders = [
        (Some(Lower), Some(Higher)),
        (None, Some(Higher)),
        (None, None),
    ];
    let cases = changed(&orders, |case, (own, labelled)| {
        (case.question.thinking_order, case.labelled_order) = (own, labelled);
    });
    let found = strata(cases, Facet::Order);
    assert_eq!(
        column(&found["strata"], "/sides/0/questions/count"),
        json!([1, 1])
    );
    assert_eq!([&found["model_labelled"], &found["unlabelled"]], [1, 1]);
}

#[test]
fn humans_are_compared_only_on_their_own_questions() {
    let mut cases = cases(&["B", "B", "A", "A", "A"]);
    cases[..2]
        .iter_mut()
        .for_each(|case| case.question.human_percent = Some(100.0));
    let humans = &strata(cases, Facet::Topic)["all"]["humans"];
    assert_eq!(humans["right"], 2);
    assert_eq!(humans["sides"][0]["accuracy"], 0.0);
    assert_near(&humans["tests"][0]["statistic"], 1.0);
}

#[test]
fn vote_share_counts_unreadable_votes_against_the_answer() {
    let sheet = sheet([cases(&["AAAA", "AAAA", "BBBB", "AAA-", "BBAC", "----"])]);
    let found = &numbers(&sheet, Analysis::Calibration)[0][0];
    assert_eq!(
        column(&found["bins"], "/confidence"),
        json!([0.5, 0.75, 1.0])
    );
    assert_eq!(
        column(&found["bins"], "/at_least/right/count"),
        json!([3, 3, 2])
    );
    assert_near(&found["bins"][2]["coverage"], 0.5);
    assert_near(&found["error"], (0.5 + 0.25 + 1.0) / 5.0);
}

#[test]
fn probabilities_are_among_the_options_and_ratings_start_at_chance() {
    let mut cases = cases(&["A", "B"]);
    for (case, (weights, rating)) in cases
        .iter_mut()
        .zip([([5.5, 1.5, 2.0, 1.0], 5), ([0.5, 8.5, 0.5, 0.5], 1)])
    {
        let values = weights.map(|weight: f64| weight.ln() - 900.0);
        case.trials[0].as_mut().unwrap().loglikelihoods = Some(values.into());
        case.rating = Some(rating);
    }
    let found = &numbers(&sheet([cases]), Analysis::Calibration)[0];
    assert_eq!(column(found, "/source"), json!(["probability", "rating"]));
    assert_near(&found[0]["error"], (0.45 + 0.85) / 2.0);
    assert_near(&found[1]["error"], 0.25 / 2.0);
}

#[test]
fn position_bias_is_in_the_letters_as_shown() {
    // The first always takes what is shown first, and the second always the key.
    let found = &numbers(
        &sheet([cases(&["ABCD", "AAAA", "A---"])]),
        Analysis::Position,
    )[0];
    assert_eq!(column(&found["positions"], "/votes"), json!([6, 1, 1, 1]));
    assert_near(&found["positions"][0]["chosen_share"], 0.75);
    assert_near(&found["positions"][0]["key_share"], 0.5);
    assert_near(&found["positions"][0]["test"]["t"], 1.0);
    assert_eq!(found["swayed_share"], 0.5);
}

#[test]
fn rungs_are_compared_on_what_all_have_finished() {
    let sheet = sheet([cases(&["B BAA", "A ABB", "A AAA", ". -BA", "B ."])]);
    let found = &numbers(&sheet, Analysis::Rungs)[0];
    assert_eq!(
        column(&found["strategies"], "/score/questions/count"),
        json!([3, 3])
    );
    assert_eq!(
        column(&found["strategies"], "/fixed/count"),
        json!([null, 1])
    );
    assert_eq!(
        column(&found["strategies"], "/broken/count"),
        json!([null, 1])
    );
    assert_eq!(
        column(&found["strategies"], "/prompt_tokens"),
        json!([null, null])
    );
    assert_eq!(column(&found["votes"], "/right/count"), json!([2, 2, 2]));
    assert_eq!(sheet.rows(&"after.2=right".parse().unwrap()), [1, 2]);
    assert_eq!(sheet.rows(&"after.3=right".parse().unwrap()), [0, 2]);
}

#[test]
fn a_similar_stem_leaks_only_with_the_same_answer() {
    let matches = [
        (0.2, true, true),
        (0.95, false, true),
        (1.0, false, false),
        (0.8, false, true),
    ];
    let cases = changed(&matches, |case, (similarity, is_copy, same_answer)| {
        case.pool_match = Some(PoolMatch {
            pool_row: 0,
            similarity,
            is_copy,
            same_answer,
        });
    });
    assert_eq!(sheet([cases]).rows(&"leaked=true".parse().unwrap()), [0, 1]);
}

#[test]
fn memorisation_is_paired_only_in_one_unit() {
    let recalled = |unit, matches: [u32; 3]| {
        changed(&matches, |case, matches| {
            case.recall = Some(Recall {
                unit,
                length: 200,
                matches,
            })
        })
    };
    let first = recalled(Unit::Tokens, [0, 100, 199]);
    let pair = |second| numbers(&sheet([first.clone(), second]), Analysis::Memorisation);
    let found = pair(recalled(Unit::Tokens, [40, 119, 200]));
    assert_eq!(column(&found["sides"], "/exact/count"), json!([0, 1]));
    assert_eq!(
        column(&found["sides"][1]["highest"], "/row"),
        json!([2, 1, 0])
    );
    assert_near(&found["paired"]["difference"], 0.1);
    assert_eq!(
        pair(recalled(Unit::Words, [40, 119, 200]))["paired"],
        Value::Null
    );
}

#[test]
fn a_suspect_key_needs_two_that_agree_on_one_wrong_option() {
    let suspects = |sides: Vec<Vec<Case>>| {
        column(
            &numbers(&sheet(sides), Analysis::Suspects)["suspects"],
            "/row",
        )
    };
    assert_eq!(
        suspects(vec![cases(&["B B", "B C", "A A", "- -", ". B", "C CCB"])]),
        json!([0, 5])
    );
    assert_eq!(suspects(vec![cases(&["B"])]), json!([]));
    let mut reordered = cases(&["C", "B"]);
    reordered
        .iter_mut()
        .for_each(|case| case.question.options.swap(1, 2));
    assert_eq!(suspects(vec![cases(&["B", "B"]), reordered]), json!([0]));
}

#[test]
fn options_that_differ_in_case_alone_are_different_answers() {
    let genotypes = |votes| {
        let mut case = case(votes);
        case.question.options = ["AA", "Aa", "aa", "None"].map(String::from).into();
        vec![case]
    };
    let found = numbers(&sheet([genotypes("B"), genotypes("C")]), Analysis::Suspects);
    assert_eq!(found["questions"]["count"], 0);
}

#[test]
fn one_model_labels_the_order_whichever_side_comes_first() {
    let labelled = |run, order| {
        side(
            run,
            changed(&[order], |case, order| case.labelled_order = Some(order)),
        )
    };
    let [a, b] = [
        labelled(1, ThinkingOrder::Lower),
        labelled(2, ThinkingOrder::Higher),
    ];
    let grouping = Grouping {
        by: Some(Facet::Order),
        crossed: None,
    };
    for sides in [vec![a.clone(), b.clone()], vec![b, a]] {
        let found = grouped(
            &Sheet::new("bank".to_owned(), sides),
            Analysis::Strata,
            &grouping,
        );
        assert_eq!(
            [&found["strata"][0]["labels"][0], &found["labelled_by"]],
            [&json!("lower"), &json!(1)]
        );
    }
}

#[test]
fn two_unfinished_ladders_are_costed_on_the_same_questions() {
    let found = numbers(
        &sheet([cases(&[". A", "A A"]), cases(&["A A", "A A"])]),
        Analysis::Rungs,
    );
    assert_eq!(
        column(&found, "/strategies/0/score/questions/count"),
        json!([1, 1])
    );
}

#[test]
fn questions_without_a_finding_are_counted_with_their_cause() {
    let causes = [Failure::Unreadable, Failure::Blocked, Failure::Unreadable];
    let cases = changed(&causes, |case, cause| {
        case.failures.push((ProbeKind::Confidence, cause))
    });
    let both = [Analysis::Confidence, Analysis::Calibration];
    let found = json!(findings(&sheet([cases]), &Grouping::default(), &both));
    assert_eq!(column(&found["failures"], "/questions"), json!([2, 1]));
    assert!(
        found["lacks"]
            .to_string()
            .contains("no result for 2 questions: no reply could be read")
    );
}
