//! What holds for all ten analyses, on any sheet.

use medladder_core::analysis::{
    AnalysedSet, Analysis, Ask, Block, Case, Facet, Grouping, Sheet, findings, present,
};
use medladder_core::probes::{ExamplePlace, Place, PoolMatch, Recall, Unit};
use medladder_core::question::ThinkingOrder;
use medladder_core::seed::Seed;
use serde_json::{Value, json};
use strum::VariantArray;

use crate::sheets::{case, cases, sheet};

const TAG: &str = "a=b&c.d";

/// With every field sometimes missing.
fn random_case(seed: Seed) -> Case {
    let draw = |name: &str, count: usize| seed.named(name).below(count);
    let some = |name: &str, count: usize| draw(name, count + 1).checked_sub(1);
    let letter = |vote: u32| ["A", "A", "B", "C", "-"][seed.at(vote).below(5)];
    let first = if draw("unfinished", 9) == 0 {
        "."
    } else {
        letter(0)
    };
    let last = if draw("unfinished", 9) == 1 {
        ".".to_owned()
    } else {
        (1..4).map(letter).collect()
    };
    let mut case = case(&format!("{first} {last}"));
    for trial in case.trials.iter_mut().flatten() {
        trial.is_refused = trial.answer.is_none();
    }
    let question = &mut case.question;
    question.stem = "word ".repeat(1 + draw("words", 12));
    question.topic =
        some("topic", 3).map(|topic| ["Ear & eye", "5% = a+b", "Ménière"][topic].to_owned());
    question.human_percent = some("humans", 5).map(|step| 25.0 * step as f64);
    question.tags = serde_json::from_value(json!({TAG: draw("tag", 2).to_string()})).unwrap();
    case.labelled_order =
        some("order", 2).map(|order| [ThinkingOrder::Lower, ThinkingOrder::Higher][order]);
    case.rating = some("rating", 5).map(|rating| rating as u8 + 1);
    case.recall = some("recall", 8).map(|matches| Recall {
        unit: Unit::Tokens,
        length: 7,
        matches: matches as u32,
    });
    case.place = Some(Place {
        x: draw("x", 9) as f32,
        y: 0.0,
        examples: vec![ExamplePlace {
            pool_row: 3,
            x: 1.0,
            y: 0.0,
        }],
    });
    case.pool_match = some("pool", 4).map(|kind| PoolMatch {
        pool_row: 0,
        similarity: if kind < 3 { 0.95 } else { 0.5 },
        is_copy: kind == 0,
        same_answer: kind < 2,
    });
    case
}

fn sheets() -> Vec<Sheet> {
    let random = |seed: u32, count: u32| {
        Vec::from_iter((0..count).map(|at| random_case(Seed::new(seed).at(at))))
    };
    let mut sheets = Vec::new();
    for (seed, count) in (0..).zip([1, 1, 1, 2, 3, 8, 60]) {
        sheets.push(sheet([random(seed, count)]));
        sheets.push(sheet([random(seed, count), random(seed + 100, count)]));
    }
    // All right, all wrong, all unreadable and all unfinished; and pairs without a discordant question.
    for votes in ["A AAA", "B BBB", "- ---", ". ."] {
        let alike = Vec::from_iter((0..4).map(|_| Case {
            trials: case(votes).trials,
            ballots: case(votes).ballots,
            ..random_case(Seed::new(1))
        }));
        sheets.extend([
            sheet([alike.clone()]),
            sheet([alike.clone(), alike]),
            sheet([cases(&[votes; 3])]),
        ]);
    }
    sheets
}

fn groupings() -> [Grouping; 3] {
    let crossed = |by, crossed| Grouping {
        by: Some(by),
        crossed: Some(crossed),
    };
    [
        Grouping::default(),
        crossed(Facet::Difficulty, Facet::Order),
        crossed(Facet::Tag(TAG.to_owned()), Facet::Topic),
    ]
}

fn tallies<'a>(value: &'a Value, found: &mut Vec<&'a Value>) {
    match value {
        Value::Object(fields) if fields.contains_key("among") => found.push(value),
        Value::Object(fields) => fields.values().for_each(|field| tallies(field, found)),
        Value::Array(items) => items.iter().for_each(|item| tallies(item, found)),
        _ => {}
    }
}

#[test]
fn every_count_names_a_set_of_just_that_many_questions() {
    let mut filled = 0;
    for (sheet, grouping) in sheets()
        .iter()
        .flat_map(|sheet| groupings().map(|grouping| (sheet, grouping)))
    {
        let (numbers, mut found) = (
            json!(findings(sheet, &grouping, Analysis::VARIANTS)),
            Vec::new(),
        );
        tallies(&numbers, &mut found);
        for tally in found {
            let among = tally["among"].as_str().unwrap();
            let set: AnalysedSet = among.parse().unwrap();
            assert_eq!(set.to_string(), among);
            assert_eq!(tally["count"], sheet.rows(&set).len(), "{}", set.describe());
            filled += usize::from(tally["count"] != 0);
        }
    }
    assert!(filled > 1000, "{filled}");
}

#[test]
fn nothing_is_nan_and_every_table_is_whole() {
    let mut undefined = 0;
    for (sheet, grouping) in sheets()
        .iter()
        .flat_map(|sheet| groupings().map(|grouping| (sheet, grouping)))
    {
        let numbers = format!("{:?}", findings(sheet, &grouping, Analysis::VARIANTS));
        assert!(
            !numbers.contains("NaN") && !numbers.contains("inf,"),
            "{numbers}"
        );
        let ask = Ask {
            shows_outcome: grouping.by.is_some(),
            dot: Some(0),
            grouping,
            ..Ask::new("bank", Vec::new())
        };
        for &analysis in Analysis::VARIANTS {
            let blocks = present(sheet, &ask, analysis).blocks;
            let text = format!("{blocks:?}");
            assert!(
                !blocks.is_empty() && !text.contains("NaN") && !text.contains("null"),
                "{analysis}: {text}"
            );
            undefined += text.matches("not defined").count();
            let mut has_table = false;
            for block in &blocks {
                if let Block::Table(grid) = block {
                    has_table = true;
                    assert!(
                        grid.rows.iter().all(|row| row.len() == grid.header.len()),
                        "{grid:?}"
                    );
                }
            }
            assert!(
                has_table || !text.contains("Chart("),
                "{analysis} has a chart and no table"
            );
        }
    }
    assert!(undefined > 100);
}

#[test]
fn an_analysis_without_its_data_names_the_column_or_step() {
    let found = findings(
        &sheet([cases(&["A", "B"])]),
        &Grouping::default(),
        Analysis::VARIANTS,
    );
    for (analysis, needed) in [
        (Analysis::Strata, "a topic column"),
        (Analysis::Strata, "a human-percent column"),
        (Analysis::Confidence, "Ask for self-ratings"),
        (Analysis::Length, "a human-percent column"),
        (Analysis::Map, "Make the map"),
        (Analysis::Memorisation, "Test for memorisation"),
        (Analysis::Calibration, "several votes"),
        (Analysis::Calibration, "log-likelihood"),
        (Analysis::Position, "shuffled votes"),
        (Analysis::Rungs, "timed replies"),
        (Analysis::Leakage, "Search the pool"),
        (Analysis::Suspects, "at least two"),
    ] {
        let mut lacks = found.lacks.iter();
        assert!(
            lacks.any(|lack| lack.analysis == analysis && lack.needs.contains(needed)),
            "{needed}"
        );
    }
}

#[test]
fn a_name_that_no_analysis_made_is_no_set() {
    for name in [
        "flagged",
        "outcome=maybe",
        "rating=3",
        "b=two",
        "on=bank",
        &"suspect&".repeat(9),
    ] {
        assert_eq!(name.parse::<AnalysedSet>(), Err(()), "{name}");
    }
}
