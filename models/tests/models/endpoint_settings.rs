//! The thinking setting, the system prompt and the extra body.

use axum::response::Response;
use medladder_core::strategy::Strategy;
use medladder_core::thinking::ThinkingMode::{self, High, Low, Off, On};
use serde_json::{Value, json};

use crate::refusal;
use crate::scripted::{Client, Server, error, reply};

async fn start_server(
    mode: ThinkingMode,
    script: impl Fn(&Value) -> Response + Send + Sync + 'static,
) -> Server {
    let mut server = Server::new(move |_, body| script(body)).await;
    server.spec.thinking = Some(mode);
    server
}

fn think_if(is_enabled: bool) -> Response {
    reply(
        if is_enabled {
            "<think>A?</think>B"
        } else {
            "B"
        },
        "stop",
    )
}

#[tokio::test]
async fn each_mode_is_sent_in_both_forms_and_recorded() {
    for (mode, effort, arguments, limit) in [
        (Off, "none", json!({"enable_thinking": false}), 50),
        (On, "medium", json!({"enable_thinking": true}), 1050),
        (
            High,
            "high",
            json!({"enable_thinking": true, "reasoning_effort": "high"}),
            1050,
        ),
    ] {
        let server = start_server(mode, move |_| think_if(mode != Off)).await;
        let sent = server.client().await.ask().await.unwrap().sent.unwrap();
        let [request] = &server.seen()[..] else {
            panic!("expected one request")
        };
        for settings in [&sent, &request.body] {
            assert_eq!(settings["reasoning_effort"], effort);
            assert_eq!(settings["chat_template_kwargs"], arguments);
            assert_eq!(settings["max_tokens"], limit);
        }
    }
}

#[tokio::test]
async fn one_form_is_enough_but_a_level_needs_the_effort() {
    for (mode, rejected, is_accepted) in [
        (Low, &["chat_template_kwargs"][..], true),
        (On, &["reasoning_effort"], true),
        (Off, &["reasoning_effort"], true),
        (Low, &["reasoning_effort"], false),
        (Off, &["chat_template_kwargs", "reasoning_effort"], false),
        (On, &["reasoning_effort", "chat_template_kwargs"], false),
    ] {
        let script =
            move |body: &Value| match rejected.iter().find(|field| body.get(field).is_some()) {
                Some(field) => error(400, &format!("Unknown parameter: '{field}'")),
                None => think_if(mode != Off),
            };
        let generation = start_server(mode, script).await.client().await.ask().await;
        match is_accepted {
            true => assert_eq!(generation.unwrap().text, "B"),
            false => assert!(
                !refusal(generation, &["does not take the thinking setting"]).is_transient()
            ),
        }
    }
}

#[tokio::test]
async fn a_setting_that_is_visibly_ignored_is_refused() {
    let server = start_server(Off, |_| think_if(true)).await;
    refusal(
        server.client().await.ask().await,
        &["thinks although thinking is off"],
    );
    let server = start_server(On, |_| think_if(false)).await;
    refusal(
        server.client().await.ask().await,
        &["no thinking although thinking is set to on"],
    );
    let server = start_server(Off, |_| reply("## Thinking\nB", "stop")).await;
    assert_eq!(server.client().await.ask().await.unwrap().text, "B");
    let server = start_server(Off, |_| reply("<think>\n\n</think>\n\nB", "length")).await;
    assert_eq!(server.client().await.ask().await.unwrap().text, "B");
}

#[tokio::test]
async fn a_model_may_skip_thinking_on_easy_questions() {
    let server = start_server(Low, |body| {
        think_if(body["messages"][0]["content"] != "Which?")
    })
    .await;
    let client = server.client().await;
    for _ in 0..3 {
        assert_eq!(client.ask().await.unwrap().thinking, None);
    }
    assert_eq!(server.seen().len(), 3 + 1);
}

#[tokio::test]
async fn one_client_keeps_what_it_learns_apart_for_each_setting() {
    let server = Server::new(|_, body| {
        let is_thinking =
            body["reasoning_effort"] == "high" || body["messages"][0]["content"] == "Think.";
        match body.get("temperature") {
            Some(_) if body["reasoning_effort"] == "high" => {
                error(400, "Unsupported parameter: 'temperature'")
            }
            _ => think_if(is_thinking),
        }
    })
    .await;
    let Client { resolved, model } = server.client().await;
    for (settings, limit, temperature) in [
        (json!({"thinking": "high"}), 1050, json!(null)),
        (json!({"system_prompt": "Think."}), 50, json!(0.8)),
        (json!({"system_prompt": "Think."}), 1050, json!(0.8)),
        (json!({"thinking": "off"}), 50, json!(0.8)),
        (json!({}), 50, json!(0.8)),
    ] {
        let mut fields = settings.clone();
        fields["name"] = "variant".into();
        let strategy: Strategy = serde_json::from_value(fields).unwrap();
        let client = Client {
            resolved: resolved.for_strategy(&strategy).unwrap(),
            model: model.clone(),
        };
        let sent = client.ask().await.unwrap().sent.unwrap();
        assert_eq!(
            (&sent["max_tokens"], &sent["temperature"]),
            (&json!(limit), &temperature),
            "{settings}"
        );
    }
}

#[tokio::test]
async fn the_extra_body_is_merged_and_recorded() {
    let mut server = start_server(Off, |_| think_if(false)).await;
    let extra = json!({"min_p": 0.1, "chat_template_kwargs": {"language": "es"}});
    server.spec.extra_body = extra.as_object().cloned();
    let sent = server.client().await.ask().await.unwrap().sent.unwrap();
    for settings in [&sent, &server.seen()[0].body] {
        assert_eq!(settings["min_p"], 0.1);
        assert_eq!(
            settings["chat_template_kwargs"],
            json!({"enable_thinking": false, "language": "es"})
        );
    }
}

#[tokio::test]
async fn an_extra_field_is_never_dropped() {
    for field in ["min_p", "reasoning_effort", "skip_special_tokens"] {
        let mut server =
            Server::new(move |_, _| error(400, &format!("Unknown parameter: {field}"))).await;
        server.spec.extra_body = json!({field: 1}).as_object().cloned();
        refusal(
            server.client().await.ask().await,
            &[field, "Correct the extra body"],
        );
        assert_eq!(server.seen().len(), 1);
    }
}

#[tokio::test]
async fn an_extra_field_that_contradicts_the_recorded_settings_is_refused() {
    let mut server = start_server(On, |_| think_if(true)).await;
    let fields = "model messages prompt n stream seed temperature top_p top_k max_tokens max_completion_tokens stop reasoning_effort";
    for field in fields.split(' ') {
        server.spec.extra_body = json!({field: 1}).as_object().cloned();
        refusal(server.resolve().await, &[&format!("`{field}`")]);
    }
    server.spec.extra_body = json!({"chat_template_kwargs": {"enable_thinking": false}})
        .as_object()
        .cloned();
    refusal(
        server.resolve().await,
        &["conflicts with the thinking setting"],
    );
    server.spec.thinking = None;
    server.resolve().await.unwrap();
}
