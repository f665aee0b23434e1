//! Mocks of what particular providers and servers document.

use axum::Json;
use axum::response::IntoResponse;
use medladder_core::generation::{Decoding, Sampling};
use medladder_core::thinking::ThinkingMode;
use serde_json::json;

use crate::scripted::{Server, choice, choice_with_usage, error, reply};
use crate::{chat, decoding, refusal};

#[tokio::test]
async fn each_base_url_gets_its_route_and_key_header() {
    for (base, route, header, value) in [
        (
            "/v1beta/openai/",
            "/v1beta/openai/chat/completions",
            "authorization",
            "Bearer key",
        ),
        (
            "/openai/v1/",
            "/openai/v1/chat/completions",
            "authorization",
            "Bearer key",
        ),
        (
            "/openai/deployments/ours?api-version=2024-10-21",
            "/openai/deployments/ours/chat/completions?api-version=2024-10-21",
            "api-key",
            "key",
        ),
    ] {
        let mut server = Server::new(|_, _| reply("B", "stop")).await;
        server.spec.endpoint = server.spec.endpoint.map(|url| url.replace("/v1", base));
        server.set_key("key");
        server.client().await.ask().await.unwrap();
        let request = &server.seen()[0];
        assert_eq!(
            (&*request.path, request.headers[header].to_str().unwrap()),
            (route, value)
        );
        assert_eq!(
            request.headers.contains_key("authorization"),
            header == "authorization"
        );
    }
}

#[tokio::test]
async fn settings_that_a_provider_cannot_take_are_refused_before_any_request() {
    let mut server = Server::new(|_, _| reply("B", "stop")).await;
    server.spec.endpoint = server
        .spec
        .endpoint
        .map(|url| url.replace("/v1", "/openai/deployments/ours"));
    refusal(server.resolve().await, &["api-version"]);
    // Resolving sends nothing.
    server.spec.endpoint = Some("https://api.anthropic.com/v1".into());
    server.spec.thinking = Some(ThinkingMode::High);
    refusal(
        server.resolve().await,
        &["ignores `reasoning_effort`", "--extra-body"],
    );
}

#[tokio::test]
async fn claude_keeps_the_temperature_and_greedy_stays_greedy() {
    let server = Server::new(|_, body| match body.get("temperature").and(body.get("top_p")) {
        Some(_) => error(400, "`temperature` and `top_p` cannot both be specified for this model. Please use only one."),
        None => reply("B", "stop"),
    })
    .await;
    let client = server.client().await;
    let top_one = Sampling {
        top_k: 1,
        ..Sampling::default()
    };
    for (sampling, temperature) in [
        (Sampling::GREEDY, 0.0),
        (Sampling::default(), 0.8),
        (top_one, 0.0),
    ] {
        let decoding = Decoding {
            sampling,
            ..decoding()
        };
        let sent = client
            .ask_with(&chat("Which?"), &decoding)
            .await
            .unwrap()
            .sent
            .unwrap();
        assert_eq!(
            (&sent["temperature"], sent.get("top_p")),
            (&json!(temperature), None)
        );
    }
}

#[tokio::test]
async fn an_openai_reasoning_model_answers_and_its_record_has_no_rejected_setting() {
    let server = Server::new(|_, body| {
        let unsupported = ["top_k", "max_tokens", "temperature", "top_p", "stop", "skip_special_tokens"];
        if let Some(field) = unsupported.iter().find(|field| body.get(field).is_some()) {
            return error(400, &format!("Unsupported parameter: '{field}' is not supported with this model."));
        }
        if body["max_completion_tokens"] == 50 {
            return error(400, "Could not finish the message because max_tokens or model output limit was reached.");
        }
        let usage = json!({"prompt_tokens": 11, "completion_tokens": 403, "total_tokens": 414, "completion_tokens_details": {"reasoning_tokens": 400}});
        choice_with_usage(json!({"message": {"content": "B"}, "finish_reason": "stop"}), usage)
    })
    .await;
    let client = server.client().await;
    let generation = client.ask().await.unwrap();
    assert_eq!(
        (&*generation.text, generation.completion_tokens),
        ("B", Some(403))
    );
    let url = format!(
        "{}/chat/completions",
        server.spec.endpoint.as_ref().unwrap()
    );
    let expected =
        json!({"model": "scripted", "seed": 7, "max_completion_tokens": 1050, "url": url});
    assert_eq!(generation.sent.unwrap(), expected);
    let request_count = server.seen().len();
    client.ask().await.unwrap();
    assert_eq!(server.seen().len(), request_count + 1);
}

#[tokio::test]
async fn sglangs_seed_is_recorded_only_in_deterministic_mode() {
    for (info, seed, ignored) in [
        (
            json!({"enable_deterministic_inference": true}),
            json!(7),
            json!(null),
        ),
        (
            json!({"enable_deterministic_inference": false}),
            json!(null),
            json!(["seed"]),
        ),
        (json!({"detail": "Not Found"}), json!(null), json!(["seed"])),
    ] {
        let server = Server::new(move |_, body| match body.is_null() {
            true => Json(info.clone()).into_response(),
            false => choice(
                json!({"message": {"content": "B"}, "finish_reason": "stop", "matched_stop": 2}),
            ),
        })
        .await;
        let sent = server.client().await.ask().await.unwrap().sent.unwrap();
        assert_eq!((&sent["seed"], &sent["ignored"]), (&seed, &ignored));
        assert_eq!(server.seen()[1].path, "/server_info");
    }
}

#[tokio::test]
async fn a_plain_prompt_is_not_scored_where_ollamas_raw_route_is_missing() {
    let server = Server::new(|_, body| match body["raw"] == true {
        true => error(404, "Not found"),
        false => Json(json!({"system_fingerprint": "fp_ollama", "choices": [{"text": "A", "finish_reason": "stop"}]})).into_response(),
    })
    .await;
    refusal(
        server.client().await.ask_plain().await,
        &["404", "prompt format"],
    );
    assert_eq!(server.seen()[1].path, "/api/generate");
}
