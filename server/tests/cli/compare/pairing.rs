//! Questions find their partners whatever became of the bank. One model answers both sides, so any
//! flip is a wrong pairing.

use serde_json::{Value, json};

use super::{compared, counts, right_on, setting_names};
use crate::lab::{Lab, POOL, case, question};
use crate::scripted::Endpoint;

pub async fn import_as(lab: &Lab, name: &str, questions: impl Iterator<Item = Value>) {
    let lines = String::from_iter(questions.map(|question| format!("{question}\n")));
    let file = lab.write("named.jsonl", &lines);
    lab.run(&format!("import {name} --test {file}")).await.ok();
}

fn left_out(comparison: &Value) -> [u64; 4] {
    ["only_a", "only_b", "rekeyed", "unfinished"]
        .map(|why| comparison["left_out"][why].as_u64().unwrap())
}

#[tokio::test]
async fn a_bank_imported_again_is_paired_by_content() {
    let lab = Lab::with_cases(12, 0).await;
    let model = right_on(0..6, 0..0).await;
    lab.eval(&model, "--strategy zero-shot").await.ok();
    let options = ["Right remedy", "First decoy", "Second decoy", "Third decoy"];
    let rekeyed = question("Case 0: which is best?", &options, 1);
    let reordered = question("Case 1: which is best?", &options, 0);
    let reworded = question("Case 2: which is worst?", &options, 0);
    let others = (3..11).rev().chain([3, 40]).map(case);
    lab.import(others.chain([rekeyed, reordered, reworded]), [])
        .await;
    lab.eval(&model, "--strategy zero-shot").await.ok();

    let comparison = &compared(&lab, "1 2").await[0];
    assert_eq!(
        (counts(comparison), left_out(comparison)),
        ([4, 0, 0, 5], [2, 3, 1, 0])
    );
    assert_eq!(setting_names(comparison), ["Benchmark version (SHA-256)"]);
    assert_eq!(
        comparison["caveats"],
        json!([
            "Left out: 2 questions only in run 1, 3 questions only in run 2, 1 question whose key differs. Both accuracies cover only the remaining questions.",
            "Run 2 has the options in another order in 1 of the shared questions.",
        ])
    );
}

#[tokio::test]
async fn a_bank_under_another_name_is_found() {
    let lab = Lab::with_cases(8, 0).await;
    import_as(&lab, "unrelated", (50..54).map(case)).await;
    import_as(&lab, "renamed", (0..8).rev().map(case)).await;
    let (a, b) = (right_on(0..3, 0..0).await, right_on(0..4, 0..0).await);
    lab.eval(&a, "--strategy zero-shot").await.ok();
    let eval =
        "eval --model scripted --benchmark unrelated,renamed --strategy zero-shot --endpoint";
    lab.run(&format!("{eval} {}", b.url)).await.ok();

    for choice in ["", "--benchmark cases", "--benchmark renamed"] {
        let all = compared(&lab, &format!("1 2 {choice}")).await;
        assert_eq!((all.len(), counts(&all[0])), (1, [3, 0, 1, 4]));
        assert_eq!(all[0]["b"]["benchmark"], "renamed");
        assert_eq!(all[0]["fixed_rows"], json!([[3, 4]]));
    }
    let apart = lab.run("compare 1 2 --benchmark unrelated").await;
    apart.failed_with("Runs 1 and 2 share no questions on unrelated.");
}

#[tokio::test]
async fn samples_share_their_overlap_and_splits_nothing() {
    let lab = Lab::new();
    lab.import((0..30).map(case), (POOL..POOL + 40).map(case))
        .await;
    let model = right_on(0..15, 0..0).await;
    let mut rows = Vec::new();
    for options in ["--limit 20 --seed 1", "--limit 20 --seed 2", "--split dev"] {
        let results = lab
            .results(&model, &format!("--strategy zero-shot {options}"))
            .await;
        rows.push(Vec::from_iter(
            results.iter().map(|line| line["row"].as_u64().unwrap()),
        ));
    }
    let shared = Vec::from_iter(rows[0].iter().filter(|row| rows[1].contains(row)));
    let (right, all) = (
        shared.iter().filter(|row| ***row < 15).count() as u64,
        shared.len() as u64,
    );
    let comparison = &compared(&lab, "1 2").await[0];
    assert_eq!(counts(comparison), [right, 0, 0, all - right]);
    assert_eq!(left_out(comparison), [20 - all, 20 - all, 0, 0]);

    // Rows of the pool are not the test questions that have the same numbers.
    assert!(rows[2].iter().any(|row| rows[0].contains(row)));
    lab.run("compare 1 3")
        .await
        .failed_with("Runs 1 and 3 share no questions.");
}

#[tokio::test]
async fn unfinished_questions_are_left_out_and_not_counted_wrong() {
    let lab = Lab::with_cases(10, 0).await;
    lab.eval(&right_on(0..10, 0..0).await, "--strategy zero-shot")
        .await
        .ok();
    let slow = Endpoint::stalled(|asked| asked.choose("Right")).await;
    let _eval = lab.start_eval(&slow, "--strategy zero-shot");
    lab.wait_for_count("runs", 2).await;
    lab.run("compare 1 2")
        .await
        .failed_with("No shared question is finished on both sides yet");

    slow.allow(4);
    lab.wait_for_count("result_details WHERE run_id = 2", 4)
        .await;
    let comparison = &compared(&lab, "1 2").await[0];
    assert_eq!(
        (counts(comparison), left_out(comparison)),
        ([4, 0, 0, 0], [0, 0, 0, 6])
    );
}
