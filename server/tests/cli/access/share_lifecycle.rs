//! Labelling, editing and revoking share links, and the view that a link opens on.

use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use super::{comparison, lab_with_runs, question};
use crate::lab::Lab;
use crate::served::{Answer, Api};

async fn patch_share(viewer: &Api, id: i64, change: Value) -> StatusCode {
    let request = viewer.request(Method::PATCH, &format!("/shares/{id}"));
    Answer::of(request.json(&change)).await.status
}

/// Asserts that the link opens, and returns the URL of its page.
async fn follow_link(outsider: &Api, link: &Value) -> String {
    let request = outsider.open(Method::GET, link["path"].as_str().unwrap());
    let response = request.send().await.unwrap();
    let url = response.headers()["location"].to_str().unwrap();
    let status = Answer::of(outsider.open(Method::GET, url)).await.status;
    assert_eq!(status, StatusCode::OK, "{url}");
    url.to_owned()
}

#[tokio::test]
async fn a_patch_changes_only_the_fields_that_it_names() {
    let (lab, _endpoint) = lab_with_runs().await;
    let server = lab.serve().await;
    let owner = &server.owner;
    let request = json!({"subject": {"run": 1}, "label": " Journal  club ", "terms": {"days": 7}});
    let link = owner.post("/shares", request).await.ok();
    let get_share = async || owner.get("/shares").await.ok()[0].take();
    let mut expected = get_share().await;
    assert_eq!(expected["label"], "Journal club");
    let visitor = Api::anonymous(&format!(
        "{}{}",
        server.address,
        link["path"].as_str().unwrap()
    ));
    let page = Answer::of(visitor.open(Method::GET, "/runs/1")).await.ok();
    assert!(!page.to_string().contains("Journal club"));

    for (change, field, value) in [
        (json!({"label": "Editor"}), "label", json!("Editor")),
        (json!({"with_comments": true}), "with_comments", json!(true)),
        (json!({"days": null}), "expires_at", Value::Null),
        (json!({"label": ""}), "label", json!("")),
    ] {
        assert_eq!(patch_share(owner, 1, change).await, StatusCode::NO_CONTENT);
        expected[field] = value;
        assert_eq!(get_share().await, expected);
    }
    for invalid in [json!({"days": 0}), json!({"label": "a\u{202e}b"})] {
        let status = patch_share(owner, 1, invalid).await;
        assert_eq!(status, StatusCode::UNPROCESSABLE_ENTITY);
    }
    let member = server.join("member", "member").await;
    let status = patch_share(&member, 1, json!({"label": "Mine"})).await;
    assert_eq!(status, StatusCode::NOT_FOUND);
    assert_eq!(get_share().await, expected);
}

#[tokio::test]
async fn deactivation_revokes_links_and_invitations_permanently() {
    let (lab, _endpoint) = lab_with_runs().await;
    let server = lab.serve().await;
    let admin = server.join("second", "admin").await;
    let revoked = admin.share(json!({"run": 1}), false).await;
    let kept = server.owner.share(json!({"run": 1}), false).await;
    admin
        .post("/invitations", json!({"role": "admin"}))
        .await
        .ok();
    revoked.get("/runs/1").await.ok();

    server.owner.delete("/people/2").await.ok();
    assert_eq!(
        revoked.get("/runs/1").await.status,
        StatusCode::UNAUTHORIZED
    );
    assert_eq!(lab.count("invitations").await, 0);
    server
        .owner
        .put("/people/2", json!({"role": "admin"}))
        .await
        .ok();
    assert_eq!(
        revoked.get("/runs/1").await.status,
        StatusCode::UNAUTHORIZED
    );
    kept.get("/runs/1").await.ok();
}

#[tokio::test]
async fn upgrading_revokes_the_links_of_people_who_are_deactivated_already() {
    let lab = Lab::from_dump(include_str!("../../fixtures/format-2.sql")).await;
    lab.sql(
        "INSERT INTO people VALUES (2, 'former', 'former', 'member', '', 0, 0);
         INSERT INTO shares VALUES (2, X'02', 1, NULL, '{\"run\":1}', '', 0, 2, 0, NULL)",
    )
    .await;
    lab.run("runs list").await.ok();
    assert_eq!(
        lab.sql("SELECT author || label FROM live_shares").await,
        ["owner"]
    );
    assert_eq!(lab.count("shares").await, 1);
}

#[tokio::test]
async fn a_link_opens_without_the_filters_that_its_visitor_cannot_use() {
    let (lab, _endpoint) = lab_with_runs().await;
    let server = lab.serve().await;
    let (owner, outsider) = (&server.owner, Api::anonymous(&server.address));
    let share = async |subject: &Value, view: &str| {
        let request = json!({"subject": subject, "view": view});
        owner.post("/shares", request).await.ok()
    };
    let run = json!({"run": 1});
    for subject in [&run, &question(1, 0)] {
        for set in [
            "commented",
            "reviewed",
            "unreviewed",
            "tag:knowledge",
            "b%3D2.cot",
            "unknown",
        ] {
            let link = share(subject, &format!("among={set}&show=right")).await;
            let url = follow_link(&outsider, &link).await;
            assert!(
                url.contains("show=right") && !url.contains("among"),
                "{url}"
            );
        }
        let url = follow_link(&outsider, &share(subject, "among=flagged").await).await;
        assert!(url.contains("among=flagged"), "{url}");
    }
    follow_link(&outsider, &share(&run, "benchmark=unknown").await).await;
    follow_link(
        &outsider,
        &share(&comparison([1, 2]), "a_strategy=unknown").await,
    )
    .await;

    let link = share(&run, "among=commented").await;
    for with_comments in [true, false] {
        let id = link["id"].as_i64().unwrap();
        patch_share(owner, id, json!({"with_comments": with_comments})).await;
        let url = follow_link(&outsider, &link).await;
        assert_eq!(url.contains("among=commented"), with_comments);
    }
}
