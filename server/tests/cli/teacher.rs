//! What a teacher is asked, and what happens when it gives nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::StatusCode;
use serde_json::json;

use crate::lab::{Lab, list};
use crate::scripted::{Endpoint, Reply};

#[tokio::test]
async fn only_a_plain_teacher_outside_the_paper_profile_sees_worked_examples() {
    let (lab, endpoint) = (
        Lab::with_cases(1, 5).await,
        Endpoint::start(|asked| asked.choose("Right")).await,
    );
    let answer_count = async |teacher: &str, profile: &str| {
        let model = format!(
            "models add teacher --model t --endpoint {} {teacher}",
            endpoint.url
        );
        lab.run(&model).await.ok();
        lab.eval(
            &endpoint,
            &format!("--strategy cot --teacher teacher --profile {profile}"),
        )
        .await
        .ok();
        let asked = endpoint
            .take_asked()
            .into_iter()
            .find(|asked| asked.is_teacher);
        asked.unwrap().prompt.matches("\n### Answer:\n").count()
    };
    assert_eq!(answer_count("--prompt-format plain", "standard").await, 2);
    assert_eq!(answer_count("--prompt-format plain", "paper").await, 0);
    assert_eq!(answer_count("--prompt-format chat", "standard").await, 0);
    assert_eq!(
        answer_count("--prompt-format plain --context-length 900", "standard").await,
        0
    );
}

#[tokio::test]
async fn a_run_whose_teacher_is_refused_pauses_and_gets_its_examples_on_resuming() {
    let lab = Lab::with_cases(3, 5).await;
    let is_refusing = Arc::new(AtomicBool::new(true));
    let flag = Arc::clone(&is_refusing);
    let endpoint =
        Endpoint::start(
            move |asked| match asked.is_teacher && flag.load(Ordering::SeqCst) {
                true => Reply::Finished {
                    text: String::new(),
                    reason: "content_filter",
                },
                false => asked.choose("Right"),
            },
        )
        .await;
    let expected = "3 of the 3 prompts of cot on cases would have no examples";
    lab.eval(&endpoint, "--strategy cot")
        .await
        .failed_with(expected);
    lab.run("resume").await.failed_with(expected);
    assert_eq!(lab.count("result_details").await, 0);

    is_refusing.store(false, Ordering::SeqCst);
    lab.run("resume").await.ok();
    assert!(
        lab.export(1)
            .await
            .iter()
            .all(|result| list(&result["examples"]).len() == 5)
    );
}

#[tokio::test]
async fn a_run_pauses_when_the_context_leaves_no_room_for_any_example() {
    let lab = Lab::with_cases(30, 5).await;
    let endpoint = Endpoint::start(|asked| match list(&asked.body["messages"]).len() {
        1 => asked.choose("Right"),
        _ => Reply::Error(StatusCode::BAD_REQUEST, "The context length is exceeded"),
    })
    .await;
    let output = lab.eval(&endpoint, "--strategy few-shot").await;
    output.failed_with("prompts had no examples");
}

#[tokio::test]
async fn stored_attempts_are_judged_again_and_the_earlier_run_keeps_its_verdicts() {
    let (lab, endpoint) = (
        Lab::with_cases(1, 5).await,
        Endpoint::start(|asked| asked.choose("Right")).await,
    );
    lab.eval(&endpoint, "--strategy cot").await.ok();
    // As if an older parser had read nothing.
    lab.sql("UPDATE teacher_tries SET verdict = 'no_answer', explanation_start = NULL, explanation_end = NULL").await;
    endpoint.take_asked();
    let second = lab.eval(&endpoint, "--strategy cot").await.json();
    assert_eq!(
        [
            &second["teaching"]["accepted"],
            &second["teaching"]["tries"]
        ],
        [5, 5]
    );
    assert!(endpoint.take_asked().is_empty());
    assert_eq!(
        lab.count("run_teacher_tries WHERE run_id = 1 AND verdict = 'no_answer'")
            .await,
        5
    );
}

#[tokio::test]
async fn progress_counts_each_explained_example() {
    let (lab, endpoint) = (
        Lab::with_cases(1, 5).await,
        Endpoint::stalled(|asked| asked.choose("Right")).await,
    );
    let _child = lab.start_eval(&endpoint, "--strategy cot");
    endpoint.allow(2);
    let progress = json!({"phase": "teaching", "done": 2, "total": 5}).to_string();
    let rows = format!(
        "runs WHERE json_remove(progress, '$.tokens_per_second', '$.seconds_left') = '{progress}'"
    );
    lab.wait_for_count(&rows, 1).await;
}
