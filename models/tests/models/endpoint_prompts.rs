//! Servers that change a prompt without saying so.

use axum::Json;
use axum::response::IntoResponse;
use medladder_core::generation::{Message, Prompt, Role};
use medladder_models::ModelError;
use serde_json::{Value, json};

use crate::scripted::{Server, choice_with_usage};
use crate::{chat, decoding, refusal};

/// `count_tokens` gets the messages' contents.
async fn start_server(count_tokens: fn(&[&str]) -> usize) -> Server {
    Server::new(move |_, body| {
        let messages = body["messages"].as_array().unwrap().iter();
        let contents: Vec<_> = messages
            .map(|message| message["content"].as_str().unwrap())
            .collect();
        let usage = json!({"prompt_tokens": count_tokens(&contents), "completion_tokens": 1});
        choice_with_usage(
            json!({"message": {"content": "B"}, "finish_reason": "stop"}),
            usage,
        )
    })
    .await
}

/// Asks prompts of these lengths in turn, and returns the index of the first that counts as truncated.
async fn find_truncated(server: &Server, unit: &str, repeats: &[usize]) -> Option<usize> {
    let client = server.client().await;
    for (index, count) in repeats.iter().enumerate() {
        let generation = client
            .ask_with(&chat(&unit.repeat(*count)), &decoding())
            .await;
        if generation.is_err() {
            let error = refusal(generation, &["truncates prompts", "--context-length"]);
            assert!(matches!(error, ModelError::PromptTruncated { .. }) && error.is_transient());
            return Some(index);
        }
    }
    None
}

fn count_english(contents: &[&str]) -> usize {
    contents.concat().len() / 4 + 9
}

/// Eight bytes, and so two tokens.
const WORD: &str = "patient ";

#[tokio::test]
async fn the_first_truncated_prompt_is_detected() {
    let odd_limit = start_server(|contents| count_english(contents).min(700)).await;
    assert_eq!(find_truncated(&odd_limit, WORD, &[2000]).await, Some(0));
    assert_eq!(
        find_truncated(&odd_limit, WORD, &[150, 340, 450]).await,
        Some(2)
    );
    let round_limit = start_server(|contents| count_english(contents).min(2048)).await;
    assert_eq!(
        find_truncated(&round_limit, WORD, &[1000, 1025]).await,
        Some(1)
    );
    let short_limit = start_server(|contents| count_english(contents).min(100)).await;
    assert_eq!(
        find_truncated(&short_limit, WORD, &[20, 30, 300]).await,
        Some(2)
    );
}

#[tokio::test]
async fn a_slight_truncation_is_detected_when_its_count_repeats() {
    let server = start_server(|contents| count_english(contents).min(700)).await;
    assert_eq!(find_truncated(&server, WORD, &[350, 360]).await, Some(1));
}

#[tokio::test]
async fn dropped_messages_are_detected() {
    let server =
        start_server(|contents| count_english(&contents[contents.len().saturating_sub(3)..])).await;
    let create_turn = |role| Message {
        role,
        content: WORD.repeat(100),
    };
    let messages = [Role::User, Role::Assistant]
        .repeat(4)
        .into_iter()
        .chain([Role::User]);
    let prompt = Prompt::Chat {
        messages: messages.map(create_turn).collect(),
        reply_start: String::new(),
    };
    refusal(
        server.client().await.ask_with(&prompt, &decoding()).await,
        &["truncates prompts"],
    );
}

#[tokio::test]
async fn whole_prompts_raise_no_alarm_and_cost_few_extra_requests() {
    type Counter = fn(&[&str]) -> usize;
    let cases: [(&str, Counter, usize); 6] = [
        (WORD, count_english, 0),
        (
            "患者出现胸痛和呼吸困难",
            |contents| contents.concat().chars().count() / 2 + 9,
            0,
        ),
        (WORD, |_| 0, 0),
        (WORD, |_| 1, 0),
        (WORD, |_| 300, 2),
        // A prefix cache has the first 1,200 tokens, and the server does not count them.
        (
            WORD,
            |contents| match contents[0].starts_with(WORD) && count_english(contents) > 1400 {
                true => count_english(contents) - 1200,
                false => count_english(contents),
            },
            1,
        ),
    ];
    let repeats = [200, 90, 700, 1500, 701, 3000, 1500];
    for (index, (unit, count_tokens, extra_requests)) in cases.into_iter().enumerate() {
        let server = start_server(count_tokens).await;
        assert_eq!(
            find_truncated(&server, unit, &repeats).await,
            None,
            "case {index}"
        );
        assert_eq!(
            server.seen().len(),
            repeats.len() + extra_requests,
            "case {index}"
        );
    }
}

#[tokio::test]
async fn a_gateway_that_wraps_plain_prompts_is_refused() {
    for template_tokens in [1, 8] {
        let server = Server::new(move |_, body: &Value| {
            let prompt_tokens =
                body["prompt"].as_str().unwrap().len().div_ceil(4) + template_tokens;
            Json(json!({
                "id": "gen-1", "choices": [{"text": " B", "finish_reason": "stop"}],
                "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 1},
            }))
            .into_response()
        })
        .await;
        let generation = server.client().await.ask_plain().await;
        match template_tokens {
            1 => assert_eq!(generation.unwrap().text, " B"),
            _ => drop(refusal(
                generation,
                &["wraps plain prompts", "--prompt-format chat"],
            )),
        }
    }
}
