//! An endpoint's credentials, in its URL's path or in `extra_body`, reach members and admins only.

use reqwest::Method;
use serde_json::json;

use super::routes::ROUTES;
use super::{comparison, question};
use crate::lab::{Lab, list};
use crate::scripted::Endpoint;
use crate::served::{Answer, Api};

const SYSTEM_PROMPT: &str = "You are a careful clinician.";

/// Runs 1 and 2 differ in the URL's path alone, and run 3 in `extra_body` alone. Every secret contains "s3cret".
async fn create_runs_with_secrets() -> (Lab, Endpoint) {
    let lab = Lab::with_cases(3, 6).await;
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    for (path, token) in [("a", "a"), ("b", "a"), ("a", "b")] {
        let url = |prefix: &str| endpoint.url.replace("/v1", &format!("/s3cret-{prefix}/v1"));
        let model = |id: &str| {
            json!({
                "id": id, "endpoint": url(path), "replicas": [url("replica")],
                "extra_body": {"auth": {"token": format!("s3cret-token-{token}")}},
                "system_prompt": SYSTEM_PROMPT, "thinking": "off",
            })
        };
        let spec = json!({
            "model": model("tuned"), "teacher": {"model": model("teacher")},
            "benchmarks": ["cases"], "strategies": ["cot"],
        });
        let file = lab.write("spec.json", &spec.to_string());
        lab.run(&format!("eval --spec {file}")).await.ok();
    }
    lab.run("probe 1 confidence").await.ok();
    for table in ["runs", "probes"] {
        let update = format!("UPDATE {table} SET note = 'No route /s3cret%2Da, token s3cret-tok…'");
        lab.sql(&update).await;
    }
    (lab, endpoint)
}

/// Every route, then every text export. Each item is a request and the body of its response.
async fn fetch_all_routes(viewer: &Api) -> Vec<(String, String)> {
    let routes = ROUTES.iter().map(|(_, route)| route.replace("PROMPT", "1"));
    let exports = ["csv", "markdown", "latex", "svg", "html", "analyses"]
        .map(|format| format!("GET /api/v1/runs/1/export?format={format}"));
    let mut responses = Vec::new();
    for route in routes.chain(exports) {
        let mut parts = route.splitn(3, ' ');
        let method: Method = parts.next().unwrap().parse().unwrap();
        let request = viewer
            .open(method, parts.next().unwrap())
            .header("content-type", "application/json")
            .body(parts.next().unwrap_or_default().to_owned());
        let body = Answer::of(request).await.body.to_string();
        responses.push((route, body));
    }
    responses
}

#[tokio::test]
async fn no_route_shows_endpoint_secrets_to_reviewers_or_visitors() {
    let (lab, _endpoint) = create_runs_with_secrets().await;
    let server = lab.serve().await;
    let member = server.join("member", "member").await;
    for path in [
        "/runs",
        "/runs/1/spec",
        "/runs/1/export?format=jsonl",
        "/runs/1/benchmarks/cases/questions/0",
        "/runs/1/probes",
        "/runs/1/probes/confidence/benchmarks/cases/questions/0",
        "/compare?a=1&b=2",
        "/leaderboard",
    ] {
        let body = member.get(path).await.ok().to_string();
        assert!(body.contains("s3cret"), "{path} hides it from a member");
    }

    let reviewer = server.join("reviewer", "reviewer").await;
    let visitor = member.share(json!({"run": 1}), true).await;
    for viewer in [
        &reviewer,
        &visitor,
        &member.share(question(1, 0), true).await,
        &member.share(comparison([1, 2]), true).await,
    ] {
        let mut responses = fetch_all_routes(viewer).await;
        responses.retain(|(_, body)| body.contains("s3cret"));
        let leaking_routes = Vec::from_iter(responses.iter().map(|(route, _)| route));
        assert!(leaking_routes.is_empty(), "{leaking_routes:#?}");
    }

    for viewer in [&reviewer, &visitor] {
        let report = viewer.get("/runs/1").await.ok();
        for model in [&report["spec"]["model"], &report["provenance"]["model"]] {
            assert_eq!(model["system_prompt"], SYSTEM_PROMPT);
            assert_eq!(model["thinking"], "off");
            assert!(model["extra_body"]["auth"].is_string(), "{model}");
        }
    }
}

#[tokio::test]
async fn redaction_does_not_merge_runs_on_different_endpoints() {
    let (lab, _endpoint) = create_runs_with_secrets().await;
    let server = lab.serve().await;
    let reviewer = server.join("reviewer", "reviewer").await;
    let count_standings = async |viewer: &Api| {
        let leaderboard = viewer.get("/leaderboard").await.ok();
        list(&leaderboard["ranking"]["standings"]["items"]).len()
    };
    let expected = count_standings(&server.owner).await;
    assert!(expected >= 2);
    assert_eq!(count_standings(&reviewer).await, expected);

    let compared = reviewer.get("/compare?a=1&b=2").await.ok().to_string();
    assert!(compared.contains(r#""name":"Endpoint""#), "{compared}");
}
