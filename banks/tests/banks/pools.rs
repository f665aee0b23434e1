//! Seeded splits, duplicates and overlap.

use std::collections::BTreeSet;

use medladder_banks::{Examined, Files, examine};
use medladder_core::question::Question;
use medladder_core::view::banks::{ImportSettings, PoolSource};

use crate::Folder;

fn with_pool(scored: &str, pool_file: Option<&str>, pool: PoolSource) -> Examined {
    let folder = Folder::new();
    let write = |name, rows| folder.write(name, format!("context,question,a,b,key\n{rows}"));
    let files = Files {
        scored: write("scored", scored),
        pool: pool_file.map(|rows| write("pool", rows)),
    };
    examine(
        &files,
        &ImportSettings {
            pool,
            ..ImportSettings::default()
        },
        None,
    )
}

fn rows(numbers: impl Iterator<Item = u32>) -> String {
    numbers
        .map(|number| format!(",Case {number}?,Ulna,Femur,A\n"))
        .collect()
}

fn stems(questions: &[Question]) -> BTreeSet<String> {
    questions
        .iter()
        .map(|question| question.stem.clone())
        .collect()
}

#[test]
fn a_split_follows_its_seed_and_not_the_order_of_rows() {
    let split = |rows: String, seed| {
        with_pool(&rows, None, PoolSource::Split { percent: 20, seed })
            .bank
            .unwrap()
    };
    let bank = split(rows(0..50), 1);
    assert_eq!((bank.scored.len(), bank.pool.len()), (40, 10));
    assert!(stems(&bank.scored).is_disjoint(&stems(&bank.pool)));
    assert_eq!(
        stems(&split(rows((0..50).rev()), 1).pool),
        stems(&bank.pool)
    );
    assert_ne!(stems(&split(rows(0..50), 2).pool), stems(&bank.pool));
}

#[test]
fn a_split_keeps_repeats_and_a_cases_questions_on_one_side() {
    let half = || PoolSource::Split {
        percent: 50,
        seed: 0,
    };
    let repeated = with_pool(&rows(0..20).repeat(2), None, half())
        .preview
        .bank
        .unwrap();
    assert_eq!((repeated.pool, repeated.overlap.count), (20, 0));
    let one_case = with_pool(
        "He fell.,Which?,Ulna,Femur,A\nHe fell.,Why?,Ulna,Femur,A\n",
        None,
        half(),
    );
    assert!(one_case.bank.is_none() && one_case.preview.problems[0].contains("cannot be split"));
}

#[test]
fn duplicates_and_overlap_are_reported_by_line() {
    let scored = rows([1, 2, 1].into_iter()) + ",case 2 ?,Femur,Ulna,A\n";
    let bank = with_pool(&scored, Some(",Case 1?,Femur,Ulna,B\n"), PoolSource::Files)
        .preview
        .bank
        .unwrap();
    assert_eq!(
        (
            bank.scored,
            bank.duplicates.count,
            bank.duplicates.conflicting
        ),
        (4, 2, 1)
    );
    let first = &bank.duplicates.examples[0];
    assert_eq!((&*first.place, &*first.other_place), ("line 5", "line 3"));
    assert_eq!(
        (
            bank.overlap.count,
            bank.overlap.conflicting,
            bank.pool_duplicates.count
        ),
        (2, 0, 0)
    );
}

#[test]
fn a_bad_row_in_the_pool_stops_the_whole() {
    let examined = with_pool(
        &rows(0..2),
        Some(",Which?,Ulna,Femur,C\n"),
        PoolSource::Files,
    );
    assert!(examined.bank.is_none());
    assert_eq!(examined.preview.pool_file.unwrap().bad_row_count, 1);
}
