//! What a user typed is synced to disk before it is acknowledged. `strace` counts the syncs.

use std::process::Stdio;

use reqwest::Method;
use serde_json::json;
use tokio::process::Command;

use crate::lab::{Lab, case, run};
use crate::scripted::Endpoint;
use crate::served::Answer;

struct SyncTracer {
    trace_path: String,
}

impl SyncTracer {
    async fn try_new(lab: &Lab) -> Option<Self> {
        let probe = Command::new("strace").arg("true").output().await;
        if !probe.is_ok_and(|output| output.status.success()) {
            assert!(
                std::env::var_os("CI").is_none(),
                "CI must have a working strace"
            );
            eprintln!("skipped: strace is missing or not permitted");
            return None;
        }
        let trace_path = lab.write("syncs.txt", "");
        Some(Self { trace_path })
    }

    /// With `-D`, the child process is `medladder` itself, so dropping the child ends it.
    fn build_command(&self, lab: &Lab, arguments: &str) -> Command {
        let traced = lab.command(arguments).into_std();
        let mut command = Command::new("strace");
        command
            .args([
                "-Dfy",
                "--seccomp-bpf",
                "-e",
                "trace=fsync,fdatasync",
                "-o",
                &self.trace_path,
            ])
            .arg(traced.get_program())
            .args(traced.get_args())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        command
    }

    fn count_wal_syncs(&self) -> usize {
        let trace = std::fs::read_to_string(&self.trace_path).unwrap();
        trace.matches("medladder.sqlite-wal>").count()
    }
}

#[tokio::test]
async fn user_writes_are_synced_before_the_response() {
    let lab = Lab::with_cases(2, 0).await;
    let Some(tracer) = SyncTracer::try_new(&lab).await else {
        return;
    };
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    lab.eval(&endpoint, "--strategy zero-shot").await.ok();
    let mut serve = tracer.build_command(&lab, "serve --listen 127.0.0.1:0");
    let server = lab.serve_with(&mut serve).await;
    server.join("member", "member").await;
    let upload = server
        .owner
        .request(Method::POST, "/uploads")
        .body(case(5).to_string());
    let upload = Answer::of(upload).await.ok();

    let question = "/runs/1/benchmarks/cases/questions/0";
    let tags = json!({"reply": {"strategy": "zero-shot", "vote": 0}, "tags": []});
    for (method, path, body) in [
        ("POST", "/runs/1/comments", json!({"text": "A comment"})),
        ("DELETE", "/comments/1", json!({})),
        ("PUT", &format!("{question}/tags"), tags),
        (
            "POST",
            &format!("{question}/flags"),
            json!({"kind": "incomplete"}),
        ),
        (
            "POST",
            "/rulings",
            json!({"question_id": 1, "kind": "exclude"}),
        ),
        ("POST", "/runs/1/labels", json!({"name": "A name"})),
        (
            "PUT",
            "/models/ours",
            json!({"id": "scripted", "endpoint": endpoint.url}),
        ),
        ("DELETE", "/models/ours", json!({})),
        (
            "PUT",
            "/banks/other",
            json!({"scored_upload": upload["id"]}),
        ),
        ("POST", "/shares", json!({"subject": {"run": 1}})),
        ("PATCH", "/shares/1", json!({"label": "A label"})),
        ("DELETE", "/shares/1", json!({})),
        ("POST", "/tokens", json!({"name": "script"})),
        ("DELETE", "/tokens/2", json!({})),
        ("POST", "/invitations", json!({"role": "member"})),
        ("PUT", "/people/2", json!({"role": "reviewer"})),
        ("DELETE", "/people/2", json!({})),
    ] {
        let count_before = tracer.count_wal_syncs();
        let request = server.owner.request(method.parse().unwrap(), path);
        Answer::of(request.json(&body)).await.ok();
        assert!(tracer.count_wal_syncs() > count_before, "{method} {path}");
    }

    // The Models page saves through a statement of its own.
    let count_before = tracer.count_wal_syncs();
    let model = json!({"name": "ours", "spec": {"id": "scripted", "endpoint": endpoint.url}});
    let request = server.owner.open(Method::POST, "/ui/register-model");
    Answer::of(request.json(&json!({"model": model})))
        .await
        .ok();
    assert!(tracer.count_wal_syncs() > count_before);
}

#[tokio::test]
async fn a_run_does_not_sync_each_reply() {
    const QUESTION_COUNT: u32 = 100;
    let lab = Lab::with_cases(QUESTION_COUNT, 0).await;
    let Some(tracer) = SyncTracer::try_new(&lab).await else {
        return;
    };
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    let eval = format!(
        "eval --model scripted --endpoint {} --benchmark cases --strategy zero-shot",
        endpoint.url
    );
    run(&mut tracer.build_command(&lab, &eval)).await.ok();
    let sync_count = tracer.count_wal_syncs();
    assert!(
        (1..QUESTION_COUNT as usize / 4).contains(&sync_count),
        "{sync_count}"
    );
}
