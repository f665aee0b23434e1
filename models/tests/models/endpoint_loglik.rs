//! Log-likelihoods from echoed prompts.

use axum::Json;
use axum::response::{IntoResponse, Response};
use medladder_models::{ModelError, Scores};
use serde_json::{Value, json};

use crate::refusal;
use crate::scripted::{Server, choice, error};

/// In vLLM's and SGLang's format, for a model with a BOS, tokens of up to three bytes that start anew
/// at each space, and a log-probability of minus a token's index. The choices are in reverse order.
fn echo_prompts(body: &Value) -> Response {
    assert_eq!(
        [&body["echo"], &body["logprobs"], &body["max_tokens"]],
        [&json!(true), &json!(1), &json!(1)]
    );
    let prompts = body["prompt"].as_array().unwrap();
    let choices = prompts.iter().enumerate().rev().map(|(index, prompt)| {
        let prompt = prompt.as_str().unwrap();
        let marked = prompt.replace(' ', "| ");
        let pieces = marked.split('|').flat_map(|word| word.as_bytes().chunks(3));
        let pieces = pieces.map(|piece| str::from_utf8(piece).unwrap());
        let tokens: Vec<_> = ["<s>"].into_iter().chain(pieces).chain(["."]).collect();
        let values: Vec<_> = (0..tokens.len()).map(|index| (index > 0).then(|| -(index as f64))).collect();
        json!({"index": index, "text": format!("{prompt}."), "finish_reason": "length", "logprobs": {"tokens": tokens, "token_logprobs": values}})
    });
    let usage = json!({"prompt_tokens": 20, "completion_tokens": prompts.len()});
    Json(json!({"choices": Vec::from_iter(choices), "usage": usage})).into_response()
}

async fn score(server: &Server, context: &str, candidates: &[&str]) -> Result<Scores, ModelError> {
    let candidates: Vec<String> = candidates.iter().map(ToString::to_string).collect();
    server
        .client()
        .await
        .model
        .score(context, &candidates, 0)
        .await
}

#[tokio::test]
async fn a_candidate_scores_the_tokens_that_it_adds_to_the_trimmed_context() {
    let server = Server::new(|_, body| echo_prompts(body)).await;
    // The context is <s>, Ans, wer and the colon.
    let expected = Scores {
        loglikelihoods: vec![-4.0, -4.0 - 5.0, -4.0 - 5.0 - 6.0],
        prompt_tokens: 4,
    };
    assert_eq!(
        score(&server, "Answer:", &[" A", " maybe", " perhaps"])
            .await
            .unwrap(),
        expected
    );
    assert_eq!(
        score(&server, "Answer: ", &["A", "maybe", "perhaps"])
            .await
            .unwrap(),
        expected
    );
    assert_eq!(server.seen()[0].path, "/v1/completions");
    refusal(
        score(&server, "Answer:", &["A"]).await,
        &["Cannot score \"A\""],
    );
}

#[tokio::test]
async fn a_server_without_prompt_log_probabilities_is_refused() {
    let responses: [fn() -> Response; 4] = [
        || choice(json!({"index": 0, "text": " B", "finish_reason": "length"})),
        || {
            let logprobs = json!({"tokens": [" B"], "token_logprobs": [-0.1]});
            let choices =
                [0, 1].map(|index| json!({"index": index, "text": " B", "logprobs": logprobs}));
            Json(json!({"choices": choices})).into_response()
        },
        || {
            error(
                400,
                "Setting 'echo' and 'logprobs' at the same time is not supported",
            )
        },
        || error(404, "This is a chat model"),
    ];
    for respond in responses {
        let server = Server::new(move |_, _| respond()).await;
        let error = refusal(
            score(&server, "Answer:", &[" A"]).await,
            &["`loglik` needs", "vLLM"],
        );
        assert!(!error.is_transient());
    }
    let server =
        Server::new(|_, _| error(400, "This model's maximum context length is 4 tokens")).await;
    assert!(matches!(
        score(&server, "Answer:", &[" A"]).await,
        Err(ModelError::TooLong(_))
    ));
}
