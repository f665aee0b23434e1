//! What each HTTP request may cost, and what it is billed.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::response::Response;
use futures::future::BoxFuture;
use medladder_models::{Billing, ModelError, RequestUsage, TokenCounts, with_billing};
use serde_json::json;

use crate::scripted::{Server, choice_with_usage, error, reply};

/// Authorises two requests, and records their completion tokens.
#[derive(Default)]
struct Recorder {
    maximums: Mutex<Vec<u64>>,
    billed: Mutex<Vec<u64>>,
}

impl Billing for Recorder {
    fn authorize(&self, maximum: TokenCounts) -> BoxFuture<'_, Result<(), ModelError>> {
        let mut maximums = self.maximums.lock().unwrap();
        maximums.push(maximum.completion);
        let result = (maximums.len() <= 2)
            .then_some(())
            .ok_or(ModelError::NotAuthorized);
        Box::pin(std::future::ready(result))
    }

    fn settle(&self, usage: RequestUsage) {
        self.billed.lock().unwrap().push(usage.billed.completion);
    }
}

/// The maximum and the billed completion tokens of each request.
async fn record_billing(server: &Server) -> (Vec<u64>, Vec<u64>) {
    let (recorder, client) = (Arc::new(Recorder::default()), server.client().await);
    drop(with_billing(recorder.clone(), client.ask()).await);
    let Recorder { maximums, billed } = Arc::into_inner(recorder).unwrap();
    (maximums.into_inner().unwrap(), billed.into_inner().unwrap())
}

#[tokio::test]
async fn a_discarded_response_is_billed_and_its_retry_has_its_own_maximum() {
    type Respond = fn() -> Response;
    let cases: [(Respond, u64, u64); 7] = [
        (|| reply("<think>A?", "length"), 3, 1050),
        (|| reply("The answer", "abort"), 3, 50),
        (
            || error(400, "max_tokens or model output limit was reached"),
            50,
            1050,
        ),
        (|| error(504, "Gateway timeout"), 50, 50),
        (|| error(429, "Slow down"), 0, 50),
        (|| error(400, "Unknown parameter: top_k"), 0, 50),
        (
            || {
                choice_with_usage(
                    json!({"message": {"content": "<think>"}, "finish_reason": "length"}),
                    json!(null),
                )
            },
            50,
            1050,
        ),
    ];
    for (index, (respond, billed, retry_maximum)) in cases.into_iter().enumerate() {
        let server = Server::new(move |number, _| {
            if number == 0 {
                respond()
            } else {
                reply("B", "stop")
            }
        })
        .await;
        assert_eq!(
            record_billing(&server).await,
            (vec![50, retry_maximum], vec![billed, 3]),
            "case {index}"
        );
    }
}

#[tokio::test]
async fn a_timeout_is_billed_at_its_maximum() {
    let mut server = Server::holding(Duration::from_secs(60), |_, _| reply("B", "stop")).await;
    server.spec.timeout_seconds = Some(1);
    assert_eq!(record_billing(&server).await.1, [50, 50]);
}

#[tokio::test]
async fn a_request_that_is_not_authorised_is_not_sent() {
    let mut server = Server::new(|_, _| error(429, "Slow down")).await;
    server.environment.patience = Duration::from_secs(2);
    assert_eq!(record_billing(&server).await.0.len(), 3);
    assert_eq!(server.seen().len(), 2);
}
