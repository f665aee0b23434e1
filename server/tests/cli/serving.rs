//! The server, and commands that run beside it.

use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use crate::lab::{Ended, Lab};
use crate::scripted::Endpoint;

fn spec(endpoint: &Endpoint) -> Value {
    json!({"model": {"id": "scripted", "endpoint": endpoint.url}, "benchmarks": ["cases"], "strategies": ["zero-shot"], "reuse": false})
}

#[tokio::test]
async fn runs_queue_and_an_interrupted_one_continues_when_the_server_starts() {
    let (lab, endpoint) = (
        Lab::with_cases(8, 0).await,
        Endpoint::stalled(|asked| asked.choose("Right")).await,
    );
    let mut server = lab.serve().await;
    for _ in 0..2 {
        let launched = server.owner.post("/runs", spec(&endpoint)).await;
        assert_eq!(launched.status, StatusCode::CREATED);
    }
    endpoint.allow(3);
    lab.wait_for_count("result_details WHERE run_id = 1", 3)
        .await;
    assert_eq!(
        lab.sql("SELECT status FROM runs ORDER BY id").await,
        ["running", "queued"]
    );
    server.process.kill().await.unwrap();
    endpoint.allow_all();
    let server = lab.serve().await;
    lab.wait_for_count("runs WHERE status = 'finished'", 2)
        .await;
    let report = server.owner.get("/runs/1").await.ok();
    assert_eq!(report["benchmarks"][0]["scores"][0]["correct"], 8);
    assert_eq!(lab.count("attempts").await, 16);
}

#[tokio::test]
async fn a_run_has_one_owner_however_many_want_it() {
    let (lab, endpoint) = (
        Lab::with_cases(8, 0).await,
        Endpoint::stalled(|asked| asked.choose("Right")).await,
    );
    let _server = lab.serve().await;
    let eval = lab.start_eval(&endpoint, "--strategy zero-shot");
    lab.wait_for_count("votes", 8).await;
    let follower = lab.start("resume 1 --json");
    // Long enough for the server and the follower to try for the run.
    tokio::time::sleep(std::time::Duration::from_millis(800)).await;
    endpoint.allow_all();
    assert_eq!(
        Ended::of(eval).await.json(),
        Ended::of(follower).await.json()
    );
    assert_eq!(endpoint.take_asked().len(), 8);
}

/// leptos decides by a race whether to build a page twice, so one request would prove little.
#[tokio::test]
async fn a_page_carries_each_part_of_its_data_once() {
    let lab = Lab::with_cases(8, 0).await;
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    lab.eval(&endpoint, "--strategy zero-shot").await.ok();
    let server = lab.serve().await;
    for _ in 0..40 {
        let page = server
            .owner
            .open(Method::GET, "/runs/1/analyses")
            .send()
            .await;
        let page = page.unwrap().text().await.unwrap();
        // The viewer, the run and its analysis.
        assert_eq!(page.matches("__RESOLVED_RESOURCES[").count(), 3);
    }
}
