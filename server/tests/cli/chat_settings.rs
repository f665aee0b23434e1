//! Thinking, the system prompt and extra request fields: in requests, reuse, comparisons and the leaderboard.

use serde_json::{Value, json};

use crate::lab::{Lab, list};
use crate::scripted::{Asked, Endpoint, Reply};

/// Correct only under a system prompt.
fn answer_by_system_prompt(asked: &Asked) -> Reply {
    let has_system_prompt = asked.body["messages"][0]["role"] == "system";
    asked.choose(if has_system_prompt { "Right" } else { "First" })
}

#[tokio::test]
async fn one_run_compares_system_prompts() {
    let (lab, endpoint) = (
        Lab::with_cases(3, 0).await,
        Endpoint::start(answer_by_system_prompt).await,
    );
    let strategies = json!(["zero-shot", {"name": "bare", "system_prompt": ""}, {"name": "own", "system_prompt": "Be brief."}]);
    let spec = lab.write("spec.json", &json!({"strategies": strategies}).to_string());
    let run = lab
        .eval(&endpoint, &format!("--spec {spec} --system-prompt Expert."))
        .await
        .json();
    assert_eq!(
        Vec::from_iter(list(&run["scores"]).iter().map(|score| &score["correct"])),
        [3, 0, 3]
    );
    let asked = endpoint.take_asked();
    for start in [
        "Expert.\n\nAnswer each",
        "Answer each",
        "Be brief.\n\nAnswer each",
    ] {
        assert_eq!(
            asked
                .iter()
                .filter(|asked| asked.prompt.starts_with(start))
                .count(),
            3,
            "{start}"
        );
    }
    // A chat model may restate "Question:".
    assert!(asked.iter().all(|asked| asked.body["stop"] == Value::Null));
}

#[tokio::test]
async fn each_setting_makes_another_protocol() {
    let (lab, endpoint) = (
        Lab::with_cases(2, 0).await,
        Endpoint::start(answer_by_system_prompt).await,
    );
    lab.eval(&endpoint, "--strategy zero-shot").await.ok();
    let settings = [
        ("--thinking off", "Thinking"),
        ("--system-prompt Expert.", "System prompt"),
        (r#"--extra-body {"min_p":0.05}"#, "Extra request fields"),
    ];
    for (option, name) in settings {
        let options = format!("--strategy zero-shot {option}");
        let run = lab.eval(&endpoint, &options).await.json();
        assert_eq!(run["usage"]["reused"], 0, "{option}");
        assert_eq!(
            lab.eval(&endpoint, &options).await.json()["usage"]["reused"],
            2,
            "{option}"
        );
        let comparison = lab
            .run(&format!("compare 1 {} --json", run["id"]))
            .await
            .ok();
        assert!(
            comparison.contains(&format!(r#""name":"{name}""#)),
            "{comparison}"
        );
    }
    let leaderboard = lab.serve().await.owner.get("/leaderboard").await.ok();
    assert_eq!(list(&leaderboard["ranking"]["standings"]["items"]).len(), 4);
}

#[tokio::test]
async fn a_plain_prompt_refuses_chat_settings() {
    let (lab, endpoint) = (
        Lab::with_cases(1, 0).await,
        Endpoint::start(answer_by_system_prompt).await,
    );
    let spec = lab.write(
        "spec.json",
        r#"{"strategies": [{"name": "thinks", "thinking": "on"}]}"#,
    );
    for (options, expected) in [
        (
            "--strategy zero-shot --system-prompt Expert.".to_owned(),
            "A system prompt needs the chat prompt format",
        ),
        (
            format!("--spec {spec}"),
            "The strategy thinks cannot run. A thinking setting needs",
        ),
    ] {
        lab.eval(&endpoint, &format!("--prompt-format plain {options}"))
            .await
            .failed_with(expected);
    }
    assert_eq!(lab.count("runs").await, 0);
}
