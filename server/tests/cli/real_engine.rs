//! Whole runs on real MedQA, against what established tools computed.

use serde_json::Value;

use crate::lab::{Lab, list, numbers, shared};
use crate::scripted::{Endpoint, Reply};

fn lines(path: String) -> Vec<Value> {
    std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// The test rows that have reference values, with the authors' development set as their pool.
async fn medqa(shared: &str) -> Lab {
    let lab = Lab::new();
    let scored = lines(format!("{shared}/data/medqa/phrases_no_exclude_test.jsonl"));
    lab.import(
        scored.into_iter().take(100),
        lines(format!("{shared}/data/medqa/phrases_no_exclude_dev.jsonl")),
    )
    .await;
    lab
}

#[tokio::test]
async fn loglik_agrees_with_lm_eval() {
    let Some(shared) = shared() else { return };
    let lab = medqa(&shared).await;
    let eval = "eval --json --model HuggingFaceTB/SmolLM2-135M-Instruct --precision f32 --benchmark cases --strategy loglik";
    assert_eq!(lab.run(eval).await.json()["scores"][0]["correct"], 25);
    for (result, reference) in lab
        .export(1)
        .await
        .iter()
        .zip(lines(format!("{shared}/reference/lm_eval_medqa.jsonl")))
    {
        assert_eq!(result["loglik_prompt"], reference["prompt"]);
        for (ours, theirs) in list(&result["loglikelihoods"])
            .iter()
            .zip(list(&reference["loglikelihoods"]))
        {
            assert!(
                (ours.as_f64().unwrap() - theirs.as_f64().unwrap()).abs() < 0.002,
                "row {}: {ours} against {theirs}",
                result["row"]
            );
        }
    }
}

#[tokio::test]
async fn nearest_examples_agree_with_sentence_transformers() {
    let Some(shared) = shared() else { return };
    let lab = medqa(&shared).await;
    let spec = lab.write(
        "spec.json",
        r#"{"strategies": [{"name": "nearest", "examples": "nearest", "shots": 10}]}"#,
    );
    let results = lab
        .results(
            &Endpoint::start(|_| Reply::text("A")).await,
            &format!("--spec {spec}"),
        )
        .await;
    assert_eq!(results.len(), 100);
    for (result, reference) in results
        .iter()
        .zip(lines(format!("{shared}/reference/knn_medqa.jsonl")))
    {
        let (rows, expected_rows) = (
            numbers(&result["examples"]),
            numbers(&reference["neighbours"]),
        );
        let similarity = |rank: usize| reference["similarities"][rank].as_f64().unwrap();
        for rank in 0..10 {
            let ours = result["similarities"][9 - rank].as_f64().unwrap();
            // Rounding may swap near ties, also with the eleventh nearest.
            let rank_there = expected_rows
                .iter()
                .position(|row| *row == rows[9 - rank])
                .unwrap_or(9);
            assert!(
                (ours - similarity(rank)).abs() < 1e-5
                    && (ours - similarity(rank_there)).abs() < 1e-5,
                "row {}, rank {rank}",
                result["row"]
            );
        }
    }
    assert_eq!(
        lab.sql("SELECT long_scored_stems || ' and ' || long_pool_stems FROM run_benchmarks")
            .await,
        ["10 and 129"]
    );
}
