//! A request that fails is never an answer, and one question cannot stop the others.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::StatusCode;
use serde_json::{Value, json};

use crate::lab::{Lab, POOL, list};
use crate::scripted::{Asked, Endpoint, Reply};

const REJECTION: Reply = Reply::Error(StatusCode::BAD_REQUEST, "Unexpected character");

/// Rejects the requests that `is_affected` selects, until the returned flag is cleared.
async fn start_rejecting(
    is_affected: impl Fn(&Asked) -> bool + Send + Sync + 'static,
    reply: impl Fn(&Asked) -> Reply + Send + Sync + 'static,
) -> (Endpoint, Arc<AtomicBool>) {
    let is_failing = Arc::new(AtomicBool::new(true));
    let flag = Arc::clone(&is_failing);
    let script = move |asked: &Asked| match flag.load(Ordering::SeqCst) && is_affected(asked) {
        true => REJECTION,
        false => reply(asked),
    };
    (Endpoint::start(script).await, is_failing)
}

fn answer_correctly(asked: &Asked) -> Reply {
    asked.choose("Right")
}

fn get_score(run: &Value) -> [&Value; 2] {
    [&run["status"], &run["scores"][0]["correct"]]
}

#[tokio::test]
async fn a_rejected_question_is_named_after_the_others_and_can_be_retried() {
    let lab = Lab::with_cases(100, 0).await;
    let (endpoint, is_failing) = start_rejecting(|asked| asked.case == 0, answer_correctly).await;
    let output = lab.eval(&endpoint, "--strategy zero-shot").await;
    assert!(
        output.stderr.contains("Unexpected character"),
        "{}",
        output.stderr
    );
    let paused: Value =
        serde_json::from_str(&output.failed_with("1 question failed: question #0 of cases."))
            .unwrap();
    assert_eq!(get_score(&paused), [&json!("paused"), &json!(99)]);
    lab.run("resume").await.failed_with("question #0 of cases");

    is_failing.store(false, Ordering::SeqCst);
    endpoint.take_asked();
    let finished = lab.run("resume --json").await.json();
    assert_eq!(get_score(&finished), [&json!("finished"), &json!(100)]);
    assert_eq!(endpoint.take_asked().len(), 1);
}

#[tokio::test]
async fn rejected_questions_can_be_recorded_as_blocked() {
    let lab = Lab::with_cases(8, 0).await;
    let (endpoint, _) = start_rejecting(|asked| asked.case % 4 == 1, answer_correctly).await;
    let output = lab.eval(&endpoint, "--strategy zero-shot").await;
    assert!(
        output.stderr.contains("Add --block-failed"),
        "{}",
        output.stderr
    );
    output.failed_with("2 questions failed: question #1 of cases, question #5 of cases.");
    let finished = lab.run("resume --block-failed --json").await.json();
    assert_eq!(get_score(&finished), [&json!("finished"), &json!(6)]);
    assert_eq!(
        lab.sql("SELECT row || '' FROM result_details WHERE outcome = 'blocked' ORDER BY row")
            .await,
        ["1", "5"]
    );
    // The decision belongs to that run.
    lab.eval(&endpoint, "--strategy zero-shot")
        .await
        .failed_with("2 questions failed");
}

#[tokio::test]
async fn an_endpoint_that_rejects_everything_stops_the_run_early() {
    let lab = Lab::with_cases(200, 0).await;
    let endpoint = Endpoint::start(|_| REJECTION).await;
    let output = lab
        .eval(&endpoint, "--strategy zero-shot --concurrency 2")
        .await;
    output.failed_with("Unexpected character");
    assert!(endpoint.take_asked().len() < 30);
    assert_eq!(lab.count("result_details").await, 0);
}

#[tokio::test]
async fn a_rejected_example_is_named_and_replaced_only_on_request() {
    let lab = Lab::with_cases(3, 6).await;
    let (endpoint, _) = start_rejecting(|asked| asked.case == POOL + 2, answer_correctly).await;
    let output = lab.eval(&endpoint, "--strategy cot").await;
    output.failed_with("1 question failed: pool question #2 of cases.");
    assert_eq!(lab.count("result_details").await, 0);
    lab.run("resume --block-failed").await.ok();
    for result in lab.export(1).await {
        let examples = list(&result["examples"]);
        assert!(
            examples.len() == 5 && !examples.contains(&json!(2)),
            "{result}"
        );
    }
}

#[tokio::test]
async fn an_outage_stored_by_an_earlier_version_is_neither_reused_nor_reparsed() {
    let (lab, endpoint) = (
        Lab::with_cases(4, 5).await,
        Endpoint::start(answer_correctly).await,
    );
    lab.eval(&endpoint, "--strategy cot").await.ok();
    lab.sql("UPDATE generations SET text = '', completion_tokens = 0")
        .await;
    endpoint.take_asked();

    let second = lab.eval(&endpoint, "--strategy cot").await.json();
    assert_eq!(
        [&second["scores"][0]["correct"], &second["usage"]["reused"]],
        [4, 0]
    );
    assert_eq!(endpoint.take_asked().len(), 5 + 4);
    lab.run("reparse 1")
        .await
        .failed_with("In 4 results, a reply is missing");
}

#[tokio::test]
async fn a_probe_finishes_around_a_rejected_question_and_asks_it_again_on_request() {
    let lab = Lab::with_cases(6, 0).await;
    let is_probe = |asked: &Asked| asked.prompt.contains("How confident");
    let reply = move |asked: &Asked| match is_probe(asked) {
        // The five attempts of the first round are unreadable.
        true if asked.case == 1 && asked.repeat < 5 => Reply::unreadable(),
        true => Reply::text("4"),
        false => answer_correctly(asked),
    };
    let (endpoint, is_failing) =
        start_rejecting(move |asked| is_probe(asked) && asked.case == 0, reply).await;
    lab.eval(&endpoint, "--strategy zero-shot").await.ok();
    let first = lab.run("probe 1 confidence --json").await.json();
    assert_eq!([&first["done"], &first["failed"]], [6, 2]);

    is_failing.store(false, Ordering::SeqCst);
    let second = lab
        .run("probe 1 confidence --retry-failed --json")
        .await
        .json();
    assert_eq!(
        [
            &second["done"],
            &second["failed"],
            &second["usage"]["requests"]
        ],
        [6, 0, 4 + 5 + 2]
    );
    assert!(
        endpoint
            .take_asked()
            .iter()
            .rev()
            .take(2)
            .all(Asked::is_greedy)
    );
    lab.run("probe 1 confidence --retry-failed")
        .await
        .failed_with("no unreadable or blocked question");
}

#[tokio::test]
async fn a_stalled_endpoint_does_not_delay_another_endpoints_run() {
    let lab = Lab::with_cases(2, 0).await;
    let (stalled, working) = (
        Endpoint::stalled(answer_correctly).await,
        Endpoint::start(answer_correctly).await,
    );
    let server = lab.serve().await;
    for endpoint in [&stalled, &stalled, &working] {
        let spec = json!({"model": {"id": "m", "endpoint": endpoint.url}, "benchmarks": ["cases"], "strategies": ["zero-shot"]});
        server.owner.post("/runs", spec).await.ok();
    }
    lab.wait_for_count("runs WHERE status = 'finished'", 1)
        .await;
    assert_eq!(
        lab.sql("SELECT status FROM runs ORDER BY id").await,
        ["running", "queued", "finished"]
    );
}
