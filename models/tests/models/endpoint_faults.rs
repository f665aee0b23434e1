use std::time::{Duration, Instant};

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use medladder_core::generation::FinishReason;
use medladder_models::ModelError;
use serde_json::{Value, json};

use crate::refusal;
use crate::scripted::{Server, choice, choice_with_usage, error, reply};

const FAULTS: [fn() -> Response; 13] = [
    || error(500, "It broke"),
    || error(408, ""),
    || "<html>Sign in</html>".into_response(),
    || error(200, "Upstream failed"),
    || Json(json!({"choices": []})).into_response(),
    || choice(json!({})),
    || choice(json!({"message": {"content": null}, "finish_reason": null})),
    || reply("The answer is A", "abort"),
    || {
        create_empty_reply(
            json!(""),
            json!({"prompt_tokens": 11, "completion_tokens": 0}),
        )
    },
    || {
        create_empty_reply(
            json!(null),
            json!({"prompt_tokens": 0, "completion_tokens": 0}),
        )
    },
    || create_empty_reply(json!(" "), json!(null)),
    || {
        choice(
            json!({"message": {"content": "The answer is A"}, "finish_reason": "stop", "error": {"code": 502, "message": "Provider disconnected"}}),
        )
    },
    || choice(json!({"message": {"content": ""}, "finish_reason": "stop", "error": "overloaded"})),
];

fn create_empty_reply(content: Value, usage: Value) -> Response {
    choice_with_usage(
        json!({"message": {"content": content}, "finish_reason": "stop"}),
        usage,
    )
}

#[tokio::test]
async fn a_passing_fault_is_retried_with_the_same_request() {
    for fault in FAULTS {
        let script = move |number, _: &_| {
            if number == 0 {
                fault()
            } else {
                reply("B", "stop")
            }
        };
        let server = Server::new(script).await;
        assert_eq!(server.client().await.ask().await.unwrap().text, "B");
        let [first, second] = &server.seen()[..] else {
            panic!("two requests")
        };
        assert_eq!(first.body, second.body);
    }
}

#[tokio::test]
async fn a_lasting_fault_is_a_transient_error_and_never_a_reply() {
    for fault in FAULTS {
        let server = Server::new(move |_, _| fault()).await;
        assert!(refusal(server.client().await.ask().await, &["no usable answer"]).is_transient());
    }
}

#[tokio::test]
async fn a_closed_port_or_a_stall_is_a_transient_error() {
    let mut server = Server::holding(Duration::from_secs(60), |_, _| reply("B", "stop")).await;
    server.spec.timeout_seconds = Some(1);
    assert!(refusal(server.client().await.ask().await, &["timed out"]).is_transient());

    // Bound, so that nobody else has the port, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    server.spec.endpoint = Some(format!("http://{}/v1", socket.local_addr().unwrap()));
    server.spec.timeout_seconds = None;
    assert!(refusal(server.client().await.ask().await, &["refused"]).is_transient());
}

#[tokio::test]
async fn retry_after_is_obeyed_beyond_the_usual_patience() {
    let server = Server::new(|number, _| match number {
        0 | 1 => ([("retry-after-ms", "400")], error(429, "Slow down")).into_response(),
        _ => reply("B", "stop"),
    })
    .await;
    let client = server.client().await;
    let start = Instant::now();
    assert_eq!(client.ask().await.unwrap().text, "B");
    assert!(start.elapsed() >= Duration::from_millis(800));
}

#[tokio::test]
async fn a_providers_refusal_is_a_blocked_reply() {
    let refusals: [fn() -> Response; 5] = [
        || choice(json!({"finish_reason": "content_filter: PROHIBITED_CONTENT"})),
        || {
            error(
                403,
                "This model requires moderation. Your input was flagged for violence",
            )
        },
        || choice(json!({"finish_reason": "content_filter"})),
        || choice(json!({"message": {"content": null, "refusal": "No."}, "finish_reason": "stop"})),
        || {
            let body = json!({"error": {"code": "content_filter", "message": "Filtered"}});
            (StatusCode::BAD_REQUEST, Json(body)).into_response()
        },
    ];
    for refuse in refusals {
        let server = Server::new(move |_, _| refuse()).await;
        let got = server.client().await.ask().await.unwrap();
        assert_eq!((&*got.text, got.finish_reason), ("", FinishReason::Blocked));
        assert_eq!(server.seen().len(), 1);
    }
}

#[tokio::test]
async fn a_context_refusal_is_too_long_even_where_it_names_the_limit() {
    for message in [
        "'max_tokens' is too large: 50. This model's maximum context length is 40 tokens",
        "request (90 tokens) exceeds the available context size (40 tokens)",
    ] {
        let server = Server::new(move |_, _| error(400, message)).await;
        assert!(matches!(
            server.client().await.ask().await,
            Err(ModelError::TooLong(_))
        ));
        assert_eq!(server.seen().len(), 1);
    }
}

#[tokio::test]
async fn errors_say_what_to_check_and_never_show_the_key() {
    for (status, advice) in [(401, "variable"), (404, "model's name"), (500, "resume")] {
        let mut server = Server::new(move |_, _| error(status, "No luck for sk-secret")).await;
        server.set_key("sk-secret");
        let error = refusal(server.client().await.ask().await, &[advice]);
        assert!(!format!("{error} {error:?}").contains("sk-secret"));
        assert_eq!(error.is_transient(), status != 404);
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let server = Server::new(|_, _| Redirect::temporary("/elsewhere").into_response()).await;
    refusal(server.client().await.ask().await, &["307", "Check the URL"]);
    assert_eq!(server.seen().len(), 1);
}

#[tokio::test]
async fn urls_share_the_work_and_a_broken_one_is_passed_over() {
    let answering = || Server::holding(Duration::from_millis(20), |_, _| reply("B", "stop"));
    let (mut first, second) = (answering().await, answering().await);
    let broken = Server::new(|_, _| error(500, "Out of order")).await;
    first.spec.replicas =
        Vec::from_iter([&broken, &second].map(|server| server.spec.endpoint.clone().unwrap()));
    first.spec.concurrency = Some(2);
    let client = first.client().await;
    futures::future::try_join_all((0..40).map(|_| client.ask()))
        .await
        .unwrap();
    assert_eq!(first.seen().len() + second.seen().len(), 40);
    for server in [&first, &second] {
        assert_eq!(
            server
                .most_at_once
                .load(std::sync::atomic::Ordering::SeqCst),
            2
        );
    }
    let test = client
        .resolved
        .test_replies()
        .await
        .unwrap_err()
        .to_string();
    assert!(
        test.contains(broken.spec.endpoint.as_ref().unwrap()) && test.contains("Out of order"),
        "{test}"
    );
}

#[tokio::test]
async fn waiting_behind_other_requests_uses_up_no_patience() {
    // The first request fails twice, with more than the patience spent on the others.
    let script =
        |number, body: &serde_json::Value| match body["messages"][0]["content"] == "Unlucky" {
            true if number < 2 || number == 8 => error(500, "Hiccup"),
            _ => reply("B", "stop"),
        };
    let mut server = Server::holding(Duration::from_millis(100), script).await;
    server.spec.concurrency = Some(1);
    let (client, prompt, decoding) = (
        server.client().await,
        crate::chat("Unlucky"),
        crate::decoding(),
    );
    let others = futures::future::try_join_all((0..7).map(|_| client.ask()));
    futures::try_join!(client.ask_with(&prompt, &decoding), others).unwrap();
}

#[tokio::test]
async fn an_empty_reply_with_generated_tokens_is_the_models() {
    let empty =
        Server::new(|_, _| choice(json!({"message": {"content": null}, "finish_reason": "stop"})))
            .await;
    assert_eq!(empty.client().await.ask().await.unwrap().text, "");
}

#[tokio::test]
async fn an_account_error_pauses_at_once_and_is_never_a_blocked_reply() {
    let errors: [fn() -> Response; 8] = [
        || error(403, "This account broke our usage policy"),
        || {
            error(
                403,
                "Your account has been flagged for a prompt that violates our content policy",
            )
        },
        || error(403, "Access denied: flagged by our safety system"),
        || error(402, "Insufficient credits"),
        || error(400, "Your credit balance is too low"),
        || error(400, "API key not valid. Please pass a valid API key"),
        || Json(json!({"error": {"code": 402, "message": "No credits"}})).into_response(),
        || {
            let body =
                json!({"error": {"code": "insufficient_quota", "message": "Check your plan"}});
            (StatusCode::TOO_MANY_REQUESTS, Json(body)).into_response()
        },
    ];
    for respond in errors {
        let server = Server::new(move |_, _| respond()).await;
        let error = refusal(server.client().await.ask().await, &["account", "resume"]);
        assert!(matches!(error, ModelError::AccountRefused { .. }) && error.is_transient());
        assert_eq!(server.seen().len(), 1, "{error}");
    }
}

#[tokio::test]
async fn a_rate_limit_inside_a_200_is_retried_as_long_as_any_other() {
    // An outage gets at most 8 requests within the retry timeout.
    let server = Server::new(|number, _| match number {
        0..10 => Json(json!({"error": {"code": 429, "message": "Rate-limited upstream"}}))
            .into_response(),
        _ => reply("B", "stop"),
    })
    .await;
    assert_eq!(server.client().await.ask().await.unwrap().text, "B");
}
