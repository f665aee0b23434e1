//! A score belongs to the weights and the questions that produced it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::lab::{Lab, case, list, question, shared};
use crate::scripted::{Endpoint, Reply};

async fn list_accuracies(lab: &Lab) -> Vec<Value> {
    let leaderboard = lab.serve().await.owner.get("/leaderboard").await.ok();
    let standings = list(&leaderboard["ranking"]["standings"]["items"]);
    Vec::from_iter(
        standings
            .iter()
            .map(|standing| standing["accuracy"].clone()),
    )
}

#[tokio::test]
async fn new_weights_behind_the_same_name_get_their_own_score() {
    let lab = Lab::with_cases(4, 5).await;
    let is_replaced = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_replaced);
    let endpoint = Endpoint::start(move |asked| {
        let is_wrong = flag.load(Ordering::SeqCst) && !asked.is_teacher;
        asked.choose(if is_wrong { "First" } else { "Right" })
    })
    .await;
    let command = format!(
        "eval --json --model m --endpoint {} --benchmark cases --strategy cot",
        endpoint.url
    );
    assert_eq!(lab.run(&command).await.json()["scores"][0]["correct"], 4);
    is_replaced.store(true, Ordering::SeqCst);
    let second = lab.run(&command).await.json();
    assert_eq!(
        [&second["scores"][0]["correct"], &second["usage"]["reused"]],
        [0, 0]
    );
    lab.run(&format!("{command} --seed 1")).await.ok();

    assert_eq!(list_accuracies(&lab).await, [1.0, 0.0, 0.0]);
    assert_eq!(
        lab.serve().await.owner.get("/runs/1").await.ok()["spread"],
        Value::Null
    );
    assert!(
        lab.run("compare 1 2 --json")
            .await
            .ok()
            .contains("not declared")
    );
}

#[tokio::test]
async fn a_declared_revision_or_one_launch_shares_replies_and_a_leaderboard_row() {
    let (lab, endpoint) = (
        Lab::with_cases(4, 5).await,
        Endpoint::start(|asked| asked.choose("Right")).await,
    );
    let count_teacher_requests = async |options: &str| {
        let command = format!(
            "eval --model m --endpoint {} --benchmark cases --strategy cot {options}",
            endpoint.url
        );
        lab.run(&command).await.ok();
        endpoint
            .take_asked()
            .iter()
            .filter(|asked| asked.is_teacher)
            .count()
    };
    assert_eq!(count_teacher_requests("--seeds 1,2").await, 5);
    assert_eq!(count_teacher_requests("--revision a").await, 5);
    assert_eq!(count_teacher_requests("--revision a --seed 1").await, 0);
    assert_eq!(count_teacher_requests("--revision b").await, 5);
    assert_eq!(list_accuracies(&lab).await.len(), 3);

    // A saved specification's revision describes its own endpoint only.
    let spec = lab.write("spec.json", &lab.run("spec 3").await.ok());
    let other = Endpoint::start(|asked| asked.choose("Right")).await;
    let moved = lab
        .run(&format!(
            "eval --json --spec {spec} --endpoint {}",
            other.url
        ))
        .await
        .json();
    assert_eq!(moved["provenance"]["model"]["revision"], Value::Null);
}

#[tokio::test]
async fn a_saved_specification_fixes_the_benchmarks_version() {
    let (lab, endpoint) = (
        Lab::with_cases(2, 0).await,
        Endpoint::start(|asked| asked.choose("Right")).await,
    );
    lab.eval(&endpoint, "--strategy zero-shot").await.ok();
    let spec = lab.write("spec.json", &lab.run("spec 1").await.ok());
    lab.import((5..8).map(case), []).await;
    let command = format!("eval --json --spec {spec}");
    assert_eq!(lab.run(&command).await.json()["scores"][0]["correct"], 2);

    let elsewhere = Lab::with_cases(3, 0).await;
    elsewhere
        .run(&command)
        .await
        .failed_with("remove cases from `benchmark_versions`");
}

#[tokio::test]
async fn a_pool_question_with_the_same_stem_and_answer_is_never_the_example() {
    let lab = Lab::new();
    let stem = "Case 0: which is best?";
    let pool = [
        question(&stem.to_uppercase(), &["Other decoy", "right  remedy"], 1),
        question(stem, &["Right remedy", "Another answer"], 1),
        case(7),
    ];
    lab.import([case(0)], pool).await;
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    let results = lab.results(&endpoint, "--strategy few-shot").await;
    let mut rows = crate::lab::numbers(&results[0]["examples"]);
    rows.sort_unstable();
    assert_eq!(rows, [1, 2]);
}

#[tokio::test]
async fn published_figures_appear_only_on_the_official_questions() {
    let Some(shared) = shared() else { return };
    let (lab, endpoint) = (Lab::new(), Endpoint::start(|_| Reply::text("A")).await);
    let read_lines = |split| {
        let text = std::fs::read_to_string(format!(
            "{shared}/data/medqa/phrases_no_exclude_{split}.jsonl"
        ))
        .unwrap();
        Vec::from_iter(text.lines().map(|line| format!("{line}\n")))
    };
    let (test, dev) = (read_lines("test"), read_lines("dev"));
    let mut rekeyed: Value = serde_json::from_str(&test[0]).unwrap();
    (rekeyed["answer"], rekeyed["answer_idx"]) = (rekeyed["options"]["D"].clone(), json!("D"));
    let server = lab.serve().await;
    for (path, expected_count) in [
        (
            lab.write(
                "reversed.jsonl",
                &String::from_iter(test.iter().rev().cloned()),
            ),
            3,
        ),
        (lab.write("dev.jsonl", &(dev.concat() + &test[0])), 0),
        (
            lab.write(
                "rekeyed.jsonl",
                &format!("{rekeyed}\n{}", test[1..].concat()),
            ),
            0,
        ),
        (format!("{shared}/data/mmlu/test"), 1),
    ] {
        lab.run(&format!("import cases --test {path}")).await.ok();
        let run = lab
            .eval(&endpoint, "--strategy zero-shot --limit 1")
            .await
            .json();
        let report = server.owner.get(&format!("/runs/{}", run["id"])).await.ok();
        assert_eq!(
            list(&report["benchmarks"][0]["published"]).len(),
            expected_count,
            "{path}"
        );
    }
}
