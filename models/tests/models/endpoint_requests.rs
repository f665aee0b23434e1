use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use futures::future::try_join_all;
use medladder_core::generation::{FinishReason, Generation, Prompt, Sampling};
use medladder_core::model::{Precision, PromptFormat};
use medladder_models::ModelError;
use serde_json::json;

use crate::scripted::{Server, choice, error, reply};
use crate::{chat, decoding, refusal};

#[tokio::test]
async fn a_chat_sends_every_setting_but_applies_stop_strings_itself() {
    let mut server = Server::new(|_, _| reply("B\nQuestion: Which", "stop")).await;
    server.set_key("ours");
    let client = server.client().await;
    let sent = json!({
        "url": format!("{}/chat/completions", server.spec.endpoint.as_ref().unwrap()), "model": "scripted",
        "temperature": 0.8, "top_p": 0.8, "top_k": 5, "seed": 7, "max_tokens": 50,
    });
    let expected = Generation {
        sent: Some(sent),
        text: "B".into(),
        thinking: None,
        finish_reason: FinishReason::Stop,
        prompt_tokens: Some(11),
        completion_tokens: Some(3),
    };
    assert_eq!(client.ask().await.unwrap(), expected);

    let [seen] = &server.seen()[..] else {
        panic!("one request")
    };
    assert_eq!(seen.path, "/v1/chat/completions");
    assert_eq!(seen.headers["authorization"], "Bearer ours");
    let body = json!({
        "model": "scripted", "messages": [{"role": "user", "content": "Which?"}],
        "temperature": 0.8, "top_p": 0.8, "top_k": 5, "seed": 7,
        "max_tokens": 50,
    });
    assert_eq!(seen.body, body);
    let rendered = client.resolved.render(&chat("Which?")).unwrap();
    assert_eq!(rendered.text(), "<|user|>\nWhich?");
    assert_eq!(client.resolved.identity().format, PromptFormat::Chat);
    assert!(client.resolved.devices().is_empty());
}

#[tokio::test]
async fn plain_text_goes_to_completions_and_openais_key_stays_home() {
    let mut server =
        Server::new(|_, _| choice(json!({"text": " B is", "finish_reason": "length"}))).await;
    server.spec.format = Some(PromptFormat::Plain);
    server
        .environment
        .keys
        .insert("OPENAI_API_KEY".into(), "theirs".into());
    let mut greedy = decoding();
    greedy.sampling = Sampling::GREEDY;
    let prompt = Prompt::Plain("Answer:".into());
    let got = server
        .client()
        .await
        .ask_with(&prompt, &greedy)
        .await
        .unwrap();
    assert_eq!(
        (&*got.text, got.finish_reason),
        (" B is", FinishReason::Length)
    );

    let seen = &server.seen()[0];
    assert_eq!(seen.path, "/v1/completions");
    assert_eq!(
        (&seen.body["prompt"], &seen.body["temperature"]),
        (&json!("Answer:"), &json!(0.0))
    );
    assert!(!seen.headers.contains_key("authorization"));
}

#[tokio::test]
async fn rejected_fields_are_dropped_or_renamed_and_remembered() {
    let server = Server::new(|_, body| {
        let rejections = [
            ("top_k", "Unrecognized request argument supplied: top_k"),
            (
                "max_tokens",
                "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.",
            ),
            (
                "stop",
                "Unsupported parameter: 'stop' is not supported with this model.",
            ),
        ];
        match rejections
            .iter()
            .find(|(field, _)| body.get(field).is_some())
        {
            Some((_, message)) => error(400, message),
            None => reply("B\nQuestion:", "stop"),
        }
    })
    .await;
    let client = server.client().await;
    for _ in 0..2 {
        assert_eq!(client.ask_plain().await.unwrap().text, "B");
    }
    assert_eq!(
        server.sent("max_completion_tokens"),
        json!([null, null, 50, 50, 50])
    );
    assert_eq!(server.sent("temperature"), json!([0.8, 0.8, 0.8, 0.8, 0.8]));
}

#[tokio::test]
async fn a_value_out_of_range_is_an_error_and_not_left_to_the_servers_default() {
    let server = Server::new(|_, _| error(400, "temperature must be in [0, 0.5]")).await;
    let error = refusal(server.client().await.ask().await, &["temperature must be"]);
    assert!(!error.is_transient());
    assert_eq!(server.seen().len(), 1);
}

#[tokio::test]
async fn an_error_that_only_mentions_a_field_is_not_remembered() {
    let server = Server::new(|number, _| match number {
        0 | 1 => error(400, "Bad input: she should stop smoking"),
        _ => reply("B", "stop"),
    })
    .await;
    let client = server.client().await;
    let error = refusal(client.ask_plain().await, &["Bad input"]);
    assert!(matches!(error, ModelError::RequestRejected(_)));
    client.ask_plain().await.unwrap();
    assert_eq!(
        server.sent("stop"),
        json!([["\nQuestion:"], null, ["\nQuestion:"]])
    );
}

#[tokio::test]
async fn at_most_32_requests_are_open_at_once() {
    let server = Server::holding(Duration::from_millis(300), |_, _| reply("B", "stop")).await;
    let client = server.client().await;
    try_join_all((0..80).map(|_| client.ask())).await.unwrap();
    assert_eq!(server.seen().len(), 80);
    assert!((2..=32).contains(&server.most_at_once.load(SeqCst)));
}

#[tokio::test]
async fn a_bad_url_or_setting_is_refused_without_repeating_secrets() {
    let mut server = Server::new(|_, _| reply("B", "stop")).await;
    let url = server.spec.endpoint.clone().unwrap();
    for (bad, fault) in [
        (url.replace("//", "//me:secret@"), "credentials"),
        (format!("{url}?key=secret"), "credentials"),
        (format!("{url}/chat/completions"), "end in /v1"),
        (url.replace("http://", ""), "look like"),
    ] {
        server.spec.endpoint = Some(bad);
        assert!(
            !refusal(server.resolve().await, &[fault])
                .to_string()
                .contains("secret")
        );
    }
    server.spec.endpoint = Some(format!("{url}/"));
    assert_eq!(
        server.resolve().await.unwrap().identity().endpoint,
        Some(url)
    );
    server.spec.revision = Some("step-2000".into());
    let model = server.resolve().await.unwrap();
    assert_eq!(model.identity().revision.as_deref(), Some("step-2000"));
    server.spec.precision = Some(Precision::Fp8);
    refusal(server.resolve().await, &["precision"]);
    assert!(server.seen().is_empty());
}
