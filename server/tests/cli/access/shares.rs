//! What a share link shows, and for how long.

use reqwest::{Method, StatusCode};
use serde_json::json;

use super::{comparison, lab_with_runs, question};
use crate::served::{Answer, Api};

async fn text(viewer: &Api, path: &str) -> String {
    match Answer::of(viewer.open(Method::GET, path)).await.ok() {
        serde_json::Value::String(text) => text,
        json => json.to_string(),
    }
}

#[tokio::test]
async fn a_link_opens_on_its_view_and_unfurls_with_the_score() {
    let (lab, _endpoint) = lab_with_runs().await;
    let server = lab.serve().await;
    let request = json!({"subject": {"run": 1}, "view": "show=wrong&q=a\r\nb"});
    let link = server.owner.post("/shares", request).await.ok();
    let (link, outsider) = (
        link["path"].as_str().unwrap(),
        Api::anonymous(&server.address),
    );
    let opened = outsider.open(Method::GET, link).send().await.unwrap();
    let page = opened.headers()["location"].to_str().unwrap();
    assert_eq!(
        page,
        format!("{link}/runs/1/questions?q=a%0D%0Ab&show=wrong")
    );
    let html = text(&outsider, page).await;
    for tag in [
        r#"property="og:title" content="tuned""#,
        r#"content="100.0% on cases with cot (3 of 3)""#,
    ] {
        assert!(html.contains(tag), "{tag} in {html}");
    }
}

#[tokio::test]
async fn a_link_shows_no_address_folder_person_or_other_run() {
    let (lab, endpoint) = lab_with_runs().await;
    lab.sql("UPDATE runs SET note = 'Failed at hidden-folder' WHERE id = 2")
        .await;
    let server = lab.serve().await;
    let member = server.join("secret-member", "member").await;
    let one_question = "/api/v1/runs/2/benchmarks/cases/questions/1";
    let exports = [
        "jsonl", "csv", "markdown", "latex", "svg", "html", "analyses",
    ]
    .map(|format| format!("/api/v1/runs/2/export?format={format}"));
    let mut of_run = vec![
        "/runs/2",
        "/runs/2/questions",
        "/runs/2/analyses",
        "/runs/2/review",
        "/runs/2/provenance",
        "/runs/2/questions/1",
        "/api/v1/runs/2",
        one_question,
    ];
    of_run.extend(exports.iter().map(String::as_str));
    let secrets = [
        endpoint.url.trim_start_matches("http://"),
        "hidden-folder",
        "secret-member",
        "\"reused_from\":1",
        "\"spread\":{",
        "/runs/3",
    ];
    let in_team = text(&member, "/runs/2").await
        + &text(&member, one_question).await
        + &text(&member, "/api/v1/runs/2").await;
    assert_eq!(secrets.map(|secret| in_team.contains(secret)), [true; 6]);

    for (subject, paths) in [
        (json!({"run": 2}), of_run),
        (question(2, 1), vec!["/runs/2/questions/1", one_question]),
        (comparison([2, 1]), vec!["/compare?a=2&b=1&benchmark=cases"]),
    ] {
        let visitor = member.share(subject, false).await;
        for path in paths {
            let shown = text(&visitor, path).await;
            for secret in secrets {
                assert!(!shown.contains(secret), "{path} shows {secret}");
            }
        }
    }
}

#[tokio::test]
async fn a_link_to_a_question_reaches_only_its_prompts() {
    let (lab, _endpoint) = lab_with_runs().await;
    let server = lab.serve().await;
    let visitor = server.owner.share(question(1, 1), false).await;
    for (row, expected) in [(1, StatusCode::OK), (2, StatusCode::FORBIDDEN)] {
        let detail = server
            .owner
            .get(&format!("/runs/1/benchmarks/cases/questions/{row}"))
            .await
            .ok();
        let prompt = &detail["rungs"][0]["votes"][0]["attempts"][0]["prompt_id"];
        assert_eq!(
            visitor
                .get(&format!("/runs/1/prompts/{prompt}"))
                .await
                .status,
            expected
        );
    }
    let detail = visitor
        .get("/runs/1/benchmarks/cases/questions/1")
        .await
        .ok();
    assert_eq!(
        json!([detail["previous"], detail["next"]]),
        json!([null, null])
    );
}

#[tokio::test]
async fn a_link_dies_on_expiry_or_revocation_and_only_its_maker_can_widen_it() {
    let (lab, _endpoint) = lab_with_runs().await;
    let server = lab.serve().await;
    let member = server.join("member", "member").await;
    let expiring = server.owner.share(json!({"run": 1}), false).await;
    let revoked = server.owner.share(json!({"run": 1}), false).await;
    let listed = &member.get("/shares").await.ok()[0];
    assert_eq!(
        listed["expires_at"].as_i64().unwrap() - listed["created_at"].as_i64().unwrap(),
        30 * 86400
    );
    let for_ever = json!({"with_comments": true, "days": null});
    assert_eq!(
        member.put("/shares/1", for_ever.clone()).await.status,
        StatusCode::NOT_FOUND
    );

    lab.sql("UPDATE shares SET expires_at = unixepoch() WHERE id = 1")
        .await;
    member.delete("/shares/2").await.ok();
    assert_eq!(
        server.owner.put("/shares/1", for_ever).await.status,
        StatusCode::NOT_FOUND
    );
    for dead in [expiring, revoked] {
        assert_eq!(dead.get("/runs/1").await.status, StatusCode::UNAUTHORIZED);
        for path in ["", "/runs/1"] {
            assert_eq!(
                Answer::of(dead.open(Method::GET, path)).await.status,
                StatusCode::NOT_FOUND
            );
        }
    }
    for missing in [json!({"run": 9}), question(1, 99), comparison([1, 9])] {
        assert_eq!(
            member
                .post("/shares", json!({"subject": missing}))
                .await
                .status,
            StatusCode::NOT_FOUND
        );
    }
}
