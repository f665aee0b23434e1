//! Stopping a run, by choice or by force, and going on.

use axum::http::StatusCode;
use serde_json::Value;

use crate::faults::{moody, signal};
use crate::lab::{Ended, Lab};
use crate::scripted::{Endpoint, Reply};

#[tokio::test]
async fn a_killed_run_resumes_to_the_same_results_and_repeats_nothing_stored() {
    let options = "--strategy zero-shot,cot,self-consistency";
    // Each endpoint has another port, which is all that may differ.
    let portless = |results: Vec<Value>, endpoint: &Endpoint| {
        Value::from(results).to_string().replace(&endpoint.url, "")
    };
    let (calm, endpoint) = (Lab::with_cases(12, 20).await, Endpoint::start(moody).await);
    let expected = portless(calm.results(&endpoint, options).await, &endpoint);
    let generations = calm.count("generations").await;
    // Once while teaching, and once while evaluating.
    for stored in [9, generations - 30] {
        let (lab, endpoint) = (
            Lab::with_cases(12, 20).await,
            Endpoint::stalled(moody).await,
        );
        let mut eval = lab.start_eval(&endpoint, options);
        endpoint.allow(stored);
        lab.wait_for_count("generations", stored).await;
        eval.kill().await.unwrap();
        endpoint.allow_all();
        assert_eq!(lab.run("resume --json").await.json()["status"], "finished");
        assert_eq!(portless(lab.export(1).await, &endpoint), expected);
        assert_eq!(lab.count("generations").await, generations);
    }
}

#[tokio::test]
async fn ctrl_c_pauses_and_says_so() {
    let (lab, endpoint) = (
        Lab::with_cases(6, 0).await,
        Endpoint::stalled(|asked| asked.choose("Right")).await,
    );
    let eval = lab.start_eval(&endpoint, "--strategy zero-shot");
    endpoint.allow(2);
    lab.wait_for_count("result_details", 2).await;
    assert!(signal("INT", eval.id().unwrap().into()));
    let printed: Value =
        serde_json::from_str(&Ended::of(eval).await.failed_with("2 of 6 results")).unwrap();
    assert_eq!(printed["status"], "paused");
    endpoint.allow_all();
    assert_eq!(
        lab.run("resume 1 --json").await.json()["scores"][0]["correct"],
        6
    );
    lab.run("resume").await.failed_with("no unfinished run");
}

#[tokio::test]
async fn a_rung_of_cut_off_replies_pauses_the_run_once() {
    let lab = Lab::with_cases(200, 9).await;
    let endpoint = Endpoint::start(|asked| {
        if asked.prompt.contains("Explain your") {
            Reply::cut_off()
        } else {
            asked.choose("Right")
        }
    })
    .await;
    lab.eval(&endpoint, "--strategy zero-shot,few-shot,cot")
        .await
        .failed_with("score of cot on cases would measure a limit");
    assert!(lab.count("result_details WHERE strategy = 'cot'").await < 200);
    assert_eq!(
        lab.run("resume --json").await.json()["scores"][2]["cut_off"],
        200
    );
}

#[tokio::test]
async fn scores_name_the_sampling_settings_that_an_endpoint_refused() {
    let lab = Lab::with_cases(2, 0).await;
    let endpoint = Endpoint::start(|asked| match asked.body.get("temperature") {
        Some(_) => Reply::Error(
            StatusCode::BAD_REQUEST,
            "Unsupported parameter: temperature",
        ),
        None => asked.choose("Right"),
    })
    .await;
    assert!(
        lab.eval(&endpoint, "--strategy zero-shot").await.json()["unsent_settings"]
            == serde_json::json!(["temperature"])
    );
    assert!(
        lab.run("export 1 --format svg")
            .await
            .ok()
            .contains("sampled in its own way: temperature.")
    );
}

#[tokio::test]
async fn a_refusing_endpoint_stops_the_run_and_scores_nothing() {
    let (lab, endpoint) = (
        Lab::with_cases(3, 0).await,
        Endpoint::start(|_| Reply::Error(StatusCode::UNAUTHORIZED, "Who is this?")).await,
    );
    lab.eval(&endpoint, "--strategy zero-shot")
        .await
        .failed_with("401 Unauthorized");
    assert_eq!(
        (
            lab.count("result_details").await,
            lab.count("attempts").await
        ),
        (0, 0)
    );
}

#[tokio::test]
async fn what_cannot_work_is_refused_before_a_run_exists() {
    let (lab, endpoint) = (
        Lab::with_cases(3, 0).await,
        Endpoint::start(|_| Reply::unreadable()).await,
    );
    for (options, expected) in [
        ("--strategy few-shot", "has no pool"),
        ("--strategy knn", "no strategy named \"knn\""),
        (
            "--strategy zero-shot --benchmark medq",
            "no benchmark named \"medq\"",
        ),
        ("--strategy zero-shot --limit 0", "at least 1"),
        ("--strategy zero-shot --split dev", "too small a pool"),
    ] {
        lab.eval(&endpoint, options).await.failed_with(expected);
    }
    assert_eq!(lab.count("runs").await, 0);
    lab.run("export 7").await.failed_with("no run 7");
}
