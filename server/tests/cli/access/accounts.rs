//! Invitations, passwords, tokens and roles.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use crate::lab::Lab;
use crate::scripted::Endpoint;
use crate::served::{Answer, Api, PASSWORD, Server, submit};

async fn invitation(server: &Server, role: &str) -> String {
    let link = server
        .owner
        .post("/invitations", json!({"role": role}))
        .await
        .ok();
    format!("{}{}", server.address, link["path"].as_str().unwrap())
}

async fn sign_in(server: &Server, name: &str, password: &str) -> StatusCode {
    submit(&format!("{}/sign-in", server.address), name, password)
        .await
        .status()
}

async fn role_of(person: &Api) -> Value {
    person.get("/me").await.body["role"].clone()
}

#[tokio::test]
async fn only_the_first_owner_link_to_be_used_works() {
    let lab = Lab::new();
    let mut early = lab.start("serve --listen 127.0.0.1:0");
    let mut lines = tokio::io::AsyncBufReadExt::lines(tokio::io::BufReader::new(
        early.stdout.as_mut().unwrap(),
    ));
    lines.next_line().await.unwrap();
    let line = lines.next_line().await.unwrap().unwrap();
    let server = lab.serve().await;
    assert_eq!(role_of(&server.owner).await, "admin");
    let late = submit(line.rsplit(' ').next().unwrap(), "usurper", PASSWORD).await;
    assert_eq!(late.status(), StatusCode::NOT_FOUND);
    assert_eq!(lab.run("people list").await.ok(), "admin     owner\n");
}

#[tokio::test]
async fn an_invitation_survives_mistakes_and_works_once() {
    let lab = Lab::new();
    let server = lab.serve().await;
    let link = invitation(&server, "member").await;
    for (name, password) in [
        (" OWNER ", PASSWORD),
        ("", PASSWORD),
        ("owner\u{200b}", PASSWORD),
        ("member", "short"),
    ] {
        assert_eq!(
            submit(&link, name, password).await.status(),
            StatusCode::BAD_REQUEST,
            "{name}"
        );
    }
    let (first, second) = tokio::join!(
        submit(&link, "Médecin  प्रिया", PASSWORD),
        submit(&link, "Médecin  प्रिया", PASSWORD)
    );
    // A double click creates one account, and both responses sign its owner in.
    assert_eq!(
        [first.status(), second.status()],
        [StatusCode::SEE_OTHER; 2]
    );
    assert_eq!(lab.count("people").await, 2);
    let link = invitation(&server, "member").await;
    let (first, second) = tokio::join!(
        submit(&link, "one", PASSWORD),
        submit(&link, "two", PASSWORD)
    );
    let mut statuses = [first.status(), second.status()];
    statuses.sort();
    assert_eq!(statuses, [StatusCode::SEE_OTHER, StatusCode::NOT_FOUND]);
    assert_eq!(
        sign_in(&server, "MÉDECIN प्रिया ", PASSWORD).await,
        StatusCode::SEE_OTHER
    );

    let expired = invitation(&server, "admin").await;
    lab.sql("UPDATE invitations SET expires_at = unixepoch()")
        .await;
    assert_eq!(
        submit(&expired, "late", PASSWORD).await.status(),
        StatusCode::NOT_FOUND
    );
}

#[tokio::test]
async fn guessing_is_slowed_alike_for_known_and_unknown_names() {
    let lab = Lab::new();
    let server = lab.serve().await;
    for name in ["owner", "nobody"] {
        for _ in 0..10 {
            assert_eq!(
                sign_in(&server, name, "not the password").await,
                StatusCode::BAD_REQUEST
            );
        }
        // On a slow machine, a try or two has come back by now.
        for _ in 0..3 {
            sign_in(&server, name, "not the password").await;
        }
        assert_eq!(
            sign_in(&server, &name.to_uppercase(), PASSWORD).await,
            StatusCode::TOO_MANY_REQUESTS
        );
    }
}

#[tokio::test]
async fn a_reset_from_the_command_line_ends_sessions_and_the_old_password() {
    let lab = Lab::new();
    let server = lab.serve().await;
    let before = server.join("reviewer", "reviewer").await;
    let link = lab.run("people reset Reviewer").await.ok();
    let after = Api::with_session(
        &server.address,
        &submit(link.trim(), "", "another password").await,
    );
    assert_eq!(role_of(&after).await, "reviewer");
    assert_eq!(before.get("/me").await.status, StatusCode::UNAUTHORIZED);
    assert_eq!(
        sign_in(&server, "reviewer", PASSWORD).await,
        StatusCode::BAD_REQUEST
    );
    lab.run("people reset stranger")
        .await
        .failed_with("Nobody active is named");
}

#[tokio::test]
async fn a_session_ends_on_signing_out_and_on_expiry() {
    let lab = Lab::new();
    let server = lab.serve().await;
    let (leaving, idle) = (
        server.join("one", "member").await,
        server.join("two", "member").await,
    );
    Answer::of(leaving.open(Method::POST, "/sign-out")).await;
    assert_eq!(leaving.get("/me").await.status, StatusCode::UNAUTHORIZED);
    assert_eq!(role_of(&idle).await, "member");
    lab.sql("UPDATE sessions SET expires_at = unixepoch()")
        .await;
    assert_eq!(idle.get("/me").await.status, StatusCode::UNAUTHORIZED);
}

#[tokio::test]
async fn a_changed_role_holds_at_once_and_an_admin_remains() {
    let lab = Lab::new();
    let server = lab.serve().await;
    assert_eq!(
        server.owner.delete("/people/1").await.status,
        StatusCode::UNPROCESSABLE_ENTITY
    );
    let second = server.join("second", "admin").await;
    let token = second.post("/tokens", json!({"name": "script"})).await.ok();
    let script = Api::with_token(&server.address, token["token"].as_str().unwrap());
    second
        .post("/invitations", json!({"role": "admin"}))
        .await
        .ok();
    assert_eq!(
        server
            .owner
            .delete(&format!("/tokens/{}", token["id"]))
            .await
            .status,
        StatusCode::NOT_FOUND
    );

    server
        .owner
        .put("/people/2", json!({"role": "reviewer"}))
        .await
        .ok();
    assert_eq!(
        [role_of(&second).await, role_of(&script).await],
        ["reviewer"; 2]
    );
    assert_eq!(
        server.owner.get("/people").await.ok()["invitations"],
        json!([])
    );

    server.owner.delete("/people/2").await.ok();
    assert_eq!(
        sign_in(&server, "second", PASSWORD).await,
        StatusCode::BAD_REQUEST
    );
    server
        .owner
        .put("/people/2", json!({"role": "member"}))
        .await
        .ok();
    for old in [second, script] {
        assert_eq!(old.get("/me").await.status, StatusCode::UNAUTHORIZED);
    }
}

#[tokio::test]
async fn a_member_reaches_endpoints_and_folders_only_as_registered() {
    let lab = Lab::with_cases(1, 6).await;
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    let server = lab.serve().await;
    let ours = json!({"id": "scripted", "endpoint": endpoint.url});
    server.owner.put("/models/ours", ours.clone()).await.ok();
    let member = server.join("member", "member").await;
    let spec = |changes: Value| {
        let mut spec =
            json!({"model": {"id": "ours"}, "benchmarks": ["cases"], "strategies": ["cot"]});
        spec.as_object_mut()
            .unwrap()
            .extend(changes.as_object().unwrap().clone());
        spec
    };
    for refused in [
        json!({"model": {"id": "other", "endpoint": endpoint.url}}),
        json!({"model": {"id": "ours", "key_variable": "OTHER_API_KEY"}}),
        json!({"model": {"id": "scripted", "endpoint": endpoint.url, "replicas": [endpoint.url]}}),
        json!({"model": {"id": lab.data()}}),
        json!({"model": {"id": "../server"}}),
        json!({"teacher": {"model": {"id": "other", "endpoint": endpoint.url}}}),
        json!({"embedder": lab.data()}),
    ] {
        for route in ["/runs", "/preview"] {
            let answer = member.post(route, spec(refused.clone())).await;
            assert!(
                answer.body.to_string().contains("Only an admin"),
                "{refused}: {}",
                answer.body
            );
        }
    }
    assert_eq!(lab.count("runs").await, 0);
    // By its name, and spelt out as a clone has it.
    for allowed in [json!({}), json!({"model": ours})] {
        member.post("/runs", spec(allowed)).await.ok();
    }
}

#[tokio::test]
async fn no_secret_is_stored_or_logged() {
    let (lab, _endpoint) = super::lab_with_runs().await;
    let mut command = lab.command("serve --listen 127.0.0.1:0");
    let log = std::fs::File::create(lab.data().join("log")).unwrap();
    let server = lab
        .serve_with(command.env("MEDLADDER_LOG", "medladder=debug").stderr(log))
        .await;
    let (used, open) = (
        invitation(&server, "member").await,
        invitation(&server, "admin").await,
    );
    let joined = submit(&used, "member", PASSWORD).await;
    let cookie = joined.headers()["set-cookie"]
        .to_str()
        .unwrap()
        .split(['=', ';'])
        .nth(1)
        .unwrap();
    let visitor = server.owner.share(json!({"run": 1}), false).await;
    visitor.get("/runs/1").await.ok();
    let token = lab.run("people token member").await.ok();

    let files = ["medladder.sqlite", "medladder.sqlite-wal", "log"]
        .map(|name| std::fs::read(lab.data().join(name)).unwrap());
    let stored = String::from_utf8_lossy(&files.concat()).into_owned();
    assert!(stored.contains("$argon2id$") && stored.contains("/share/SECRET/api/v1/runs/1"));
    for secret in [
        PASSWORD,
        cookie,
        token.trim(),
        &used,
        &open,
        &visitor.address,
    ] {
        assert!(
            !stored.contains(secret.rsplit('/').next().unwrap()),
            "{secret}"
        );
    }
}

#[tokio::test]
async fn other_users_cannot_read_a_data_folder_that_was_there_before() {
    let lab = Lab::new();
    let database = lab.data().join("medladder.sqlite");
    let mode = || database.metadata().unwrap().permissions().mode() & 0o777;
    std::fs::create_dir(lab.data()).unwrap();
    lab.run("people list").await.ok();
    assert_eq!(mode(), 0o600);
    std::fs::set_permissions(&database, Permissions::from_mode(0o644)).unwrap();
    lab.run("people list").await.ok();
    assert_eq!(mode(), 0o640);
}
