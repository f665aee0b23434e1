use axum::Json;
use axum::response::{IntoResponse, Response};
use medladder_core::generation::FinishReason;
use serde_json::{Value, json};

use crate::chat;
use crate::scripted::{Server, choice, choice_with_usage, error, reply};

/// Asks twice a model that is cut short while thinking unless it has the thinking budget.
async fn check_is_asked_again(
    cut_short: fn() -> Response,
    whole: fn() -> Response,
    thinking: Option<&str>,
) {
    let script = move |_, body: &Value| match body["max_tokens"] == 1050 {
        true => whole(),
        false => cut_short(),
    };
    let server = Server::new(script).await;
    let client = server.client().await;
    for _ in 0..2 {
        let got = client.ask().await.unwrap();
        let got = (got.thinking.as_deref(), &*got.text, got.finish_reason);
        assert_eq!(got, (thinking, "B", FinishReason::Stop));
    }
    assert_eq!(server.sent("max_tokens"), json!([50, 1050, 1050]));
    assert_eq!(server.sent("stop"), json!([null, null, null]));
}

#[tokio::test]
async fn thinking_in_tags_is_noticed() {
    let whole = || {
        reply(
            "<think>A?\nQuestion: no</think>\n\nB\nQuestion: more",
            "length",
        )
    };
    check_is_asked_again(
        || reply("<think>A?", "length"),
        whole,
        Some("A?\nQuestion: no"),
    )
    .await;
}

#[tokio::test]
async fn thinking_in_a_field_is_noticed() {
    let cut = || {
        choice(json!({"message": {"content": null, "reasoning": "A"}, "finish_reason": "length"}))
    };
    let whole = || choice(json!({"message": {"content": "\nB", "reasoning_content": "A?"}}));
    check_is_asked_again(cut, whole, Some("A?")).await;
}

#[tokio::test]
async fn hidden_thinking_is_noticed() {
    let cut = || {
        let usage = json!({"completion_tokens_details": {"reasoning_tokens": 50}});
        let choice = json!({"message": {"content": ""}, "finish_reason": "length"});
        Json(json!({"choices": [choice], "usage": usage})).into_response()
    };
    check_is_asked_again(cut, || reply("B", "stop"), None).await;
}

#[tokio::test]
async fn thinking_that_the_servers_template_opened_is_never_the_reply() {
    let server = Server::new(|number, _| match number {
        0 => reply("A?</think>B", "stop"),
        _ => reply("Perhaps the answer is A, or", "length"),
    })
    .await;
    let client = server.client().await;
    assert_eq!(client.ask().await.unwrap().text, "B");
    let cut = client.ask().await.unwrap();
    assert_eq!((&*cut.text, cut.finish_reason), ("", FinishReason::Length));
}

#[tokio::test]
async fn the_budget_keeps_to_the_declared_context() {
    let mut server = Server::new(|_, _| reply("<think>A?</think>B", "length")).await;
    server.spec.context_length = Some(400);
    let client = server.client().await;
    client.ask().await.unwrap();
    let prompt = client.resolved.render(&chat("Which?")).unwrap().tokens();
    assert_eq!(server.sent("max_tokens"), json!([50, 400 - prompt]));
}

#[tokio::test]
async fn the_budget_shrinks_to_an_undeclared_context() {
    let server = Server::new(|_, body| match body["max_tokens"].as_u64() > Some(400) {
        true => error(400, "This model's maximum context length is 411 tokens"),
        false => reply("<think>A?</think>B", "length"),
    })
    .await;
    assert_eq!(server.client().await.ask().await.unwrap().text, "B");
    assert_eq!(server.sent("max_tokens"), json!([50, 1050, 550, 300]));
}

#[tokio::test]
async fn a_first_guess_in_any_kind_of_truncated_thinking_is_not_the_reply() {
    const GUESS: &str = "The answer is A. Or";
    for (opening, closing) in [
        ("<unused94>thought\n", "<unused95>"),
        ("<|channel>thought\n", "<channel|>"),
        ("[THINK]", "[/THINK]"),
        (
            "<|channel|>analysis<|message|>",
            "<|end|><|start|>assistant<|channel|>final<|message|>",
        ),
        ("", "</think>"),
    ] {
        let server = Server::new(move |_, body| match body["max_tokens"] == 50 {
            true => reply(&format!("{opening}{GUESS}"), "length"),
            false => reply(&format!("{opening}{GUESS}{closing}B"), "stop"),
        })
        .await;
        let generation = server.client().await.ask().await.unwrap();
        assert_eq!(
            (generation.thinking.as_deref(), &*generation.text),
            (Some(GUESS), "B"),
            "{closing}"
        );
    }
}

#[tokio::test]
async fn markers_that_the_server_removes_by_default_are_requested() {
    let server = Server::new(|_, body| match body["skip_special_tokens"] == false {
        true => reply("[THINK]Answer: A?[/THINK]B", "stop"),
        false => reply("Answer: A?", "length"),
    })
    .await;
    assert_eq!(server.client().await.ask().await.unwrap().text, "B");
}

#[tokio::test]
async fn a_model_that_revises_its_answer_without_markers_is_read_to_the_end() {
    const COMPLETE: &str = "The answer is A.\nOn reflection that does not fit.\n\nFinal answer: B";
    let server = Server::new(|_, body| match body["max_tokens"] == 50 {
        true => reply("The answer is A.\nOn reflection", "length"),
        false => reply(COMPLETE, "stop"),
    })
    .await;
    let client = server.client().await;
    for _ in 0..2 {
        assert_eq!(client.ask().await.unwrap().text, COMPLETE);
    }
    assert_eq!(server.sent("max_tokens"), json!([50, 1050, 1050]));
}

#[tokio::test]
async fn gemmas_label_without_its_special_tokens_shows_thinking() {
    let server = Server::new(|_, body| match body["max_tokens"] == 50 {
        true => reply("thought\nLet me see", "length"),
        false => reply("thought\nLet me see.Answer: B", "stop"),
    })
    .await;
    let generation = server.client().await.ask().await.unwrap();
    assert!(generation.text.ends_with("Answer: B"), "{generation:?}");
}

#[tokio::test]
async fn unmarked_text_that_never_ends_is_not_scorable() {
    let server = Server::new(|_, _| reply("The answer is A. Or", "length")).await;
    let client = server.client().await;
    for _ in 0..12 {
        let generation = client.ask().await.unwrap();
        assert_eq!(
            (&*generation.text, generation.finish_reason),
            ("", FinishReason::Length)
        );
        assert_eq!(generation.thinking.unwrap(), "The answer is A. Or");
    }
}

#[tokio::test]
async fn an_ordinary_model_keeps_its_limit_and_costs_eight_extra_requests() {
    let server = Server::new(|_, body| match body["max_tokens"] == 50 {
        true => reply("Answer: B\nThis is because", "length"),
        false => reply("Answer: B\nThis is because the heart pumps.", "stop"),
    })
    .await;
    let client = server.client().await;
    for _ in 0..30 {
        let generation = client.ask().await.unwrap();
        assert_eq!(
            (&*generation.text, generation.finish_reason),
            ("Answer: B\nThis is because", FinishReason::Length)
        );
        assert_eq!(generation.sent.unwrap()["max_tokens"], 50);
    }
    assert_eq!(server.seen().len(), 30 + 8);
}

#[tokio::test]
async fn a_plain_reply_whose_thinking_a_stop_string_ended_is_requested_without_them() {
    let server = Server::new(|_, body| match body.get("stop") {
        Some(_) => choice(json!({"text": "<think>A?", "finish_reason": "stop"})),
        None => choice(json!({"text": "<think>A?\nQuestion: no</think>B\nQuestion:", "finish_reason": "length"})),
    })
    .await;
    let generation = server.client().await.ask_plain().await.unwrap();
    assert_eq!(
        (&*generation.text, generation.finish_reason),
        ("B", FinishReason::Stop)
    );
}

#[tokio::test]
async fn openais_error_for_a_reached_limit_is_truncated_thinking() {
    let reject = || {
        error(
            400,
            "Could not finish the message because max_tokens or model output limit was reached. Please try again with higher max_tokens.",
        )
    };
    check_is_asked_again(reject, || reply("B", "stop"), None).await;
    let server = Server::new(move |_, _| reject()).await;
    let generation = server.client().await.ask().await.unwrap();
    assert_eq!(
        (&*generation.text, generation.finish_reason),
        ("", FinishReason::Length)
    );
}

#[tokio::test]
async fn thinking_that_only_the_token_total_shows_is_noticed_and_counted() {
    let cut = || {
        let usage = json!({"prompt_tokens": 11, "completion_tokens": 0, "total_tokens": 61});
        choice_with_usage(
            json!({"message": {"role": "assistant"}, "finish_reason": "length"}),
            usage,
        )
    };
    let whole = || {
        let usage = json!({"prompt_tokens": 11, "completion_tokens": 1, "total_tokens": 312});
        choice_with_usage(
            json!({"message": {"content": "B"}, "finish_reason": "stop"}),
            usage,
        )
    };
    check_is_asked_again(cut, whole, None).await;
    let server = Server::new(move |_, _| whole()).await;
    assert_eq!(
        server.client().await.ask().await.unwrap().completion_tokens,
        Some(301)
    );
}

#[tokio::test]
async fn mistrals_chunks_are_divided_into_thinking_and_reply() {
    fn create_chunk() -> Value {
        json!({"type": "thinking", "thinking": [{"type": "text", "text": "A"}, {"type": "text", "text": "?"}]})
    }
    let cut =
        || choice(json!({"message": {"content": [create_chunk()]}, "finish_reason": "length"}));
    let whole = || {
        choice(
            json!({"message": {"content": [create_chunk(), {"type": "text", "text": "B"}]}, "finish_reason": "stop"}),
        )
    };
    check_is_asked_again(cut, whole, Some("A?")).await;
}

#[tokio::test]
async fn a_complete_answer_in_the_reasoning_field_alone_is_the_reply() {
    let server = Server::new(|_, _| {
        choice(json!({"message": {"content": null, "reasoning_content": "Answer: B"}, "finish_reason": "stop"}))
    })
    .await;
    let generation = server.client().await.ask().await.unwrap();
    assert_eq!(
        (&*generation.text, generation.thinking),
        ("Answer: B", None)
    );
}

#[tokio::test]
async fn the_budget_shrinks_to_a_models_output_limit() {
    let server = Server::new(|_, body| match body["max_tokens"].as_u64() > Some(600) {
        true => error(
            400,
            "max_tokens is too large. This model supports at most 600 completion tokens",
        ),
        false => reply("<think>A?</think>B", "length"),
    })
    .await;
    assert_eq!(server.client().await.ask().await.unwrap().text, "B");
    assert_eq!(server.sent("max_tokens"), json!([50, 1050, 550]));
}
