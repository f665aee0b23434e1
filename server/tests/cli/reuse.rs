//! What a run pays for, and what it takes from earlier runs.

use serde_json::json;

use crate::lab::{Ended, Lab, list};
use crate::scripted::{Asked, Endpoint, Reply};

fn by_seed(asked: &Asked) -> Reply {
    if asked.options.iter().any(|option| option == "Heart") {
        return Reply::text("B");
    }
    asked.choose(if asked.is_teacher || asked.seed().is_multiple_of(2) {
        "Right"
    } else {
        "First"
    })
}

#[tokio::test]
async fn a_new_rung_or_a_larger_sample_costs_only_the_new_work() {
    let (lab, endpoint) = (Lab::with_cases(10, 8).await, Endpoint::start(by_seed).await);
    lab.eval(&endpoint, "--strategy zero-shot --limit 4")
        .await
        .ok();
    endpoint.take_asked();
    let usage = &lab
        .eval(&endpoint, "--strategy zero-shot,few-shot --limit 6")
        .await
        .json()["usage"];
    assert_eq!(
        *usage,
        json!({"generations": 8, "reused": 4, "prompt_tokens": 800, "completion_tokens": 56, "cost": null})
    );
    assert_eq!(endpoint.take_asked().len(), 8);
    let marked = lab
        .export(2)
        .await
        .into_iter()
        .filter(|result| result["votes"][0]["attempts"][0]["reused_from"] == 1);
    assert_eq!(marked.count(), 4);
}

#[tokio::test]
async fn reuse_keeps_votes_apart_and_never_crosses_models_or_settings() {
    let (lab, endpoint) = (Lab::with_cases(3, 5).await, Endpoint::start(by_seed).await);
    let options = "--strategy self-consistency";
    let answers = |results: Vec<serde_json::Value>| {
        Vec::from_iter(
            results
                .iter()
                .flat_map(|result| list(&result["votes"]))
                .map(|vote| vote["answer"].clone()),
        )
    };
    let first = answers(lab.results(&endpoint, options).await);
    assert!(
        first
            .chunks(5)
            .any(|votes| votes.iter().any(|vote| *vote != votes[0]))
    );
    assert_eq!(endpoint.take_asked().len(), 5 + 15);
    assert_eq!(answers(lab.results(&endpoint, options).await), first);
    assert_eq!(endpoint.take_asked().len(), 0);

    for change in ["--no-reuse", "--max-tokens 499", "--prompt-format plain"] {
        lab.eval(&endpoint, &format!("{options} {change}"))
            .await
            .ok();
        assert_eq!(endpoint.take_asked().len(), 5 + 15, "{change}");
    }
    lab.run(&format!(
        "eval --model another --endpoint {} --benchmark cases {options}",
        endpoint.url
    ))
    .await
    .ok();
    let elsewhere = Endpoint::start(by_seed).await;
    lab.eval(&elsewhere, options).await.ok();
    assert_eq!(
        [endpoint.take_asked().len(), elsewhere.take_asked().len()],
        [5 + 15; 2]
    );
}

#[tokio::test]
async fn a_run_pauses_under_its_spending_cap_and_loses_nothing_paid_for() {
    let (lab, endpoint) = (Lab::with_cases(40, 0).await, Endpoint::start(by_seed).await);
    lab.eval(&endpoint, "--strategy zero-shot --spending-cap 1")
        .await
        .failed_with("needs the prices");
    // A reply costs 0.1 + 0.014, and could cost about 1.1 if it ran to its limit.
    let capped = "--strategy zero-shot --input-price 1000 --output-price 2000 --spending-cap 3";
    let paused: serde_json::Value = serde_json::from_str(
        &lab.eval(&endpoint, capped)
            .await
            .failed_with("spending cap of 3.00"),
    )
    .unwrap();
    let (cost, paid) = (
        paused["usage"]["cost"].as_f64().unwrap(),
        endpoint.take_asked().len(),
    );
    assert!(
        (1.5..=3.0).contains(&cost) && (cost - 0.114 * paid as f64).abs() < 1e-9,
        "{cost} for {paid}"
    );
    lab.run("resume").await.failed_with("spending cap");
    let finished = lab.run("resume --spending-cap 10 --json").await.json();
    assert!((finished["usage"]["cost"].as_f64().unwrap() - 0.114 * 40.0).abs() < 1e-9);
    assert_eq!(endpoint.take_asked().len(), 40 - paid);
}

#[tokio::test]
async fn each_key_reaches_its_own_endpoint_and_is_kept_nowhere() {
    let lab = Lab::with_cases(2, 5).await;
    let (subject, teacher, stranger) = (
        Endpoint::start(by_seed).await,
        Endpoint::start(by_seed).await,
        Endpoint::start(by_seed).await,
    );
    let with_keys = async |arguments: String| {
        let mut command = lab.command(&arguments);
        command
            .env("MEDLADDER_API_KEY", "sk-subject-secret")
            .env("WISE_API_KEY", "sk-teacher-secret")
            .env("MEDLADDER_LOG", "trace");
        // Nothing for this machine may go through a proxy.
        command
            .env("http_proxy", stranger.url.trim_end_matches("/v1"))
            .env_remove("no_proxy")
            .env_remove("NO_PROXY");
        let ended = Ended::of(command.spawn().unwrap()).await;
        assert!(!ended.stderr.contains("-secret") && !ended.stdout.contains("-secret"));
        ended.ok()
    };
    with_keys(format!(
        "models add wise --model big --endpoint {} --key-variable WISE_API_KEY",
        teacher.url
    ))
    .await;
    assert!(
        with_keys("models test wise".into())
            .await
            .contains("answered")
    );
    let eval = format!(
        "eval --model small --endpoint {} --benchmark cases --strategy cot --teacher",
        subject.url
    );
    with_keys(format!("{eval} wise")).await;
    with_keys(format!("{eval} other --teacher-endpoint {}", stranger.url)).await;
    for (endpoint, key) in [
        (&subject, Some("Bearer sk-subject-secret")),
        (&teacher, Some("Bearer sk-teacher-secret")),
        (&stranger, None),
    ] {
        let asked = endpoint.take_asked();
        assert!(
            !asked.is_empty()
                && asked
                    .iter()
                    .all(|asked| asked.authorization.as_deref() == key),
            "{key:?}"
        );
    }
    with_keys("export 1".into()).await;
    let database = std::fs::read(lab.data().join("medladder.sqlite")).unwrap();
    assert!(!String::from_utf8_lossy(&database).contains("-secret"));
}

#[tokio::test]
async fn what_was_asked_anew_replaces_the_older_replies() {
    let (lab, endpoint) = (Lab::with_cases(1, 0).await, Endpoint::start(by_seed).await);
    for options in ["", " --no-reuse", ""] {
        lab.eval(&endpoint, &format!("--strategy zero-shot{options}"))
            .await
            .ok();
    }
    assert_eq!(
        lab.export(3).await[0]["votes"][0]["attempts"][0]["reused_from"],
        2
    );

    let caveats = async || lab.run("compare 2 3 --json").await.ok();
    assert!(!caveats().await.contains("reused replies"));
    lab.sql("UPDATE runs SET provenance = json_set(provenance, '$.devices', json_array('cuda:0')) WHERE id = 3").await;
    assert!(
        caveats()
            .await
            .contains("Run 3 reused replies of earlier runs")
    );
}
