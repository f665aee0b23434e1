//! What is checked and estimated before a launch, and which settings a new run inherits.

use serde_json::{Value, json};

use crate::lab::Lab;
use crate::scripted::Endpoint;
use crate::served::Server;

fn build_spec(endpoint: &Endpoint, settings: &Value, strategies: &Value) -> Value {
    let mut model = json!({"id": "scripted", "endpoint": endpoint.url});
    let settings = settings.as_object().unwrap().clone();
    model.as_object_mut().unwrap().extend(settings);
    json!({"model": model, "benchmarks": ["cases"], "strategies": strategies})
}

async fn get_preview(server: &Server, spec: Value) -> Value {
    server.owner.post("/preview", spec).await.ok()
}

#[tokio::test]
async fn estimates_include_thinking_and_prompts_use_each_strategys_settings() {
    let lab = Lab::with_cases(10, 0).await;
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    let server = lab.serve().await;
    let settings = json!({
        "thinking": "high",
        "system_prompt": "You are a physician.",
        "prices": {"input": 0, "output": 1000, "currency": "EUR"},
    });
    let strategies = json!([
        "zero-shot",
        {"name": "brief", "thinking": "off", "system_prompt": "Be brief."},
    ]);
    let mut spec = build_spec(&endpoint, &settings, &strategies);
    spec["thinking_tokens"] = json!(3000);
    let preview = get_preview(&server, spec).await;
    // Ten questions, each with two answers of 10 tokens, one of which thinks up to the limit.
    assert_eq!(preview["completion_tokens"], 30_200);
    assert!((preview["cost"].as_f64().unwrap() - 30.2).abs() < 1e-9);
    assert_eq!(preview["currency"], "EUR");
    assert!((preview["estimate_notes"].to_string()).contains("Assumes 3,000 thinking tokens"));
    let has_text = |index: usize, text| {
        let prompt = preview["prompts"][index]["text"].as_str().unwrap();
        prompt.contains(text)
    };
    assert!(has_text(0, "physician") && !has_text(0, "Be brief."));
    assert!(has_text(1, "Be brief.") && !has_text(1, "physician"));
}

#[tokio::test]
async fn time_is_estimated_only_from_the_same_models_stored_requests() {
    let lab = Lab::with_cases(10, 8).await;
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    let server = lab.serve().await;
    let spec = |settings| build_spec(&endpoint, &settings, &json!(["zero-shot"]));
    let before = get_preview(&server, spec(json!({}))).await;
    assert_eq!(before["seconds"], Value::Null);
    assert!((before["estimate_notes"].to_string()).contains("No time estimate"));

    let teacher = format!("--teacher tutor --teacher-endpoint {}", endpoint.url);
    let options = format!("--strategy zero-shot,cot --limit 4 {teacher}");
    lab.eval(&endpoint, &options).await.ok();
    lab.sql(
        "UPDATE generations SET seconds = iif(id IN (SELECT generation_id FROM teacher_tries), 14, 2)",
    )
    .await;
    let after = get_preview(&server, spec(json!({}))).await;
    assert_eq!(after["seconds"], 20.0);
    // The mock reports 7 tokens for each reply.
    assert_eq!(after["completion_tokens"], 70);
    // The teacher has only explained, at 2 seconds a token, and a direct answer is assumed to take 10.
    let tutor = get_preview(&server, spec(json!({"id": "tutor"}))).await;
    assert_eq!(tutor["seconds"], 200.0);
    let other = get_preview(&server, spec(json!({"id": "other"}))).await;
    assert_eq!(other["seconds"], Value::Null);
}

#[tokio::test]
async fn a_context_that_is_too_short_is_refused_at_launch() {
    let lab = Lab::with_cases(3, 8).await;
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    for (options, expected) in [
        ("zero-shot --context-length 20", "20 tokens, is too short"),
        ("few-shot --context-length 400", "no room for an example"),
    ] {
        let options = format!("--strategy {options}");
        lab.eval(&endpoint, &options).await.failed_with(expected);
    }
    let mut spec = build_spec(&endpoint, &json!({}), &json!(["cot"]));
    spec["teacher"] =
        json!({"model": {"id": "tutor", "endpoint": endpoint.url, "context_length": 20}});
    let file = lab.write("spec.json", &spec.to_string());
    let launch = lab.run(&format!("eval --spec {file}")).await;
    launch.failed_with("The context length of tutor");
    assert_eq!(lab.count("runs").await, 0);

    let options = "--strategy few-shot --context-length 400 --max-tokens 20";
    lab.eval(&endpoint, options).await.ok();
}

#[tokio::test]
async fn another_model_over_a_saved_specification_inherits_no_setting() {
    let lab = Lab::with_cases(2, 0).await;
    let old = Endpoint::start(|asked| asked.choose("First")).await;
    let new = Endpoint::start(|asked| asked.choose("Right")).await;
    let add = |name, endpoint: &Endpoint| {
        format!(
            "models add {name} --model {name}-id --endpoint {}",
            endpoint.url
        )
    };
    let settings = "--revision v1 --input-price 100 --output-price 0 --currency chf";
    lab.run(&format!("{} {settings}", add("old", &old)))
        .await
        .ok();
    lab.run(&add("new", &new)).await.ok();
    let first = lab.run("eval --model old --benchmark cases --strategy zero-shot");
    let scores = first.await.ok();
    assert!(scores.contains("costing 0.0200 CHF"), "{scores}");
    old.take_asked();

    let file = lab.write("spec.json", &lab.run("spec 1").await.ok());
    lab.run(&format!("eval --spec {file} --model new"))
        .await
        .ok();
    let model = &lab.run("spec 2").await.json()["model"];
    assert_eq!(model["registered_name"], "new");
    assert_eq!(model["endpoint"], new.url);
    assert!(
        model["revision"].is_null() && model["prices"].is_null(),
        "{model}"
    );
    assert_eq!((old.take_asked().len(), new.take_asked().len()), (0, 2));
}
