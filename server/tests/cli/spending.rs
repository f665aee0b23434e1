//! The spending cap against what a provider really bills.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use axum::body::Body;
use serde_json::{Value, json};

use crate::lab::Lab;
use crate::scripted::{Endpoint, Reply};

/// Only generated tokens cost: 0.0001 each.
const PRICES: &str = "--strategy zero-shot --input-price 0 --output-price 100";

fn create_reply(content: &str, finish_reason: &str, completion_tokens: u64) -> Reply {
    let body = json!({
        "choices": [{"message": {"content": content}, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": completion_tokens},
    });
    Reply::Raw(Body::from(body.to_string()))
}

#[track_caller]
fn assert_cost(report: &Value, expected: f64) {
    let cost = report["usage"]["cost"].as_f64().unwrap();
    assert!((cost - expected).abs() < 1e-9, "{cost}, not {expected}");
}

#[tokio::test]
async fn a_model_that_first_thinks_at_request_61_stays_under_the_cap() {
    let (request_count, billed_tokens) = (AtomicU64::new(0), Arc::new(AtomicU64::new(0)));
    let provider_total = Arc::clone(&billed_tokens);
    let endpoint = Endpoint::start(move |asked| {
        let limit = asked.body["max_tokens"].as_u64().unwrap();
        let (content, finish_reason, tokens) = match request_count.fetch_add(1, SeqCst) {
            0..60 => ("Answer: A", "stop", 5),
            _ if limit < 4000 => ("<think>Answer: B?", "length", limit),
            _ => ("<think>Answer: B?</think>Answer: A", "stop", 4000),
        };
        provider_total.fetch_add(tokens, SeqCst);
        create_reply(content, finish_reason, tokens)
    })
    .await;
    let lab = Lab::with_cases(100, 0).await;
    let assert_counted = |report: &Value| {
        let tokens = billed_tokens.load(SeqCst);
        assert_eq!(report["usage"]["completion_tokens"], tokens);
        assert_cost(report, tokens as f64 / 1e4);
    };

    let paused = lab
        .eval(&endpoint, &format!("{PRICES} --spending-cap 1.5"))
        .await;
    assert_counted(&serde_json::from_str(&paused.failed_with("spending cap of 1.50")).unwrap());
    assert!((500..=15_000).contains(&billed_tokens.load(SeqCst)));
    lab.run("resume").await.failed_with("spending cap");
    assert!(billed_tokens.load(SeqCst) <= 15_000);

    let finished = lab.run("resume --spending-cap 100 --json").await.json();
    assert_counted(&finished);
    assert_eq!(finished["usage"]["generations"], 100);
    assert_eq!(finished["scores"][0]["correct"], 25);
}

#[tokio::test]
async fn billed_failures_count_towards_the_cap() {
    let endpoint = Endpoint::start(|_| create_reply("Answer", "error", 400)).await;
    let lab = Lab::with_cases(1, 0).await;
    // Each request may cost 0.05, and costs 0.04.
    let paused = lab
        .eval(&endpoint, &format!("{PRICES} --spending-cap 0.1"))
        .await;
    let report: Value = serde_json::from_str(&paused.failed_with("spending cap")).unwrap();
    assert_cost(&report, 0.08);
    assert_eq!(
        [
            &report["usage"]["generations"],
            &report["usage"]["completion_tokens"]
        ],
        [0, 800]
    );
    lab.run("resume").await.failed_with("with 0.08");
    assert_eq!(endpoint.take_asked().len(), 2);
}

#[tokio::test]
async fn requests_that_a_pause_or_a_crash_abandons_cost_their_maximum() {
    for is_crash in [false, true] {
        let endpoint = Endpoint::stalled(|asked| asked.choose("Right")).await;
        let lab = Lab::with_cases(3, 0).await;
        let mut eval = lab.start_eval(&endpoint, PRICES);
        let mut request_count = 0;
        while request_count < 3 {
            assert!(eval.try_wait().unwrap().is_none());
            request_count += endpoint.take_asked().len();
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
        if is_crash {
            eval.kill().await.unwrap();
        } else {
            lab.sql("UPDATE runs SET status = 'paused'").await;
            eval.wait().await.unwrap();
        }
        endpoint.allow_all();
        assert_cost(
            &lab.run("resume --json").await.json(),
            3.0 * (0.05 + 0.0007),
        );
    }
}
