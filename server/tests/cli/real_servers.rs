//! Against real Ollama and `transformers serve`.

use std::collections::HashSet;
use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::lab::{Lab, list};

pub const TINY_GGUF: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tiny.gguf");

/// The executable that `variable` names. Reports a skip if it is not set.
pub fn find_executable(variable: &str) -> Option<String> {
    let executable = std::env::var(variable).ok();
    if executable.is_none() {
        eprintln!("skipped: {variable} is not set");
    }
    executable
}

/// Dropping it ends the server and the processes that the server started.
pub struct RealServer {
    process: Child,
    pub url: String,
}

impl RealServer {
    /// Waits for the line of standard error that has `announcement`, and reads the address that follows it.
    pub async fn start(command: &mut Command, announcement: &str) -> Self {
        let command = command
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .process_group(0);
        let mut server = Self {
            process: command.spawn().unwrap(),
            url: String::new(),
        };
        let mut lines = BufReader::new(server.process.stderr.take().unwrap()).lines();
        let mut log = String::new();
        while let Some(line) = lines.next_line().await.unwrap() {
            if let Some((_, rest)) = line.split_once(announcement) {
                let address = rest
                    .split(' ')
                    .next()
                    .unwrap()
                    .trim_start_matches("http://");
                server.url = format!("http://{address}/v1");
                // A full pipe would stall the server.
                tokio::spawn(async move {
                    tokio::io::copy(&mut lines.into_inner(), &mut tokio::io::sink()).await
                });
                return server;
            }
            log += &format!("{line}\n");
        }
        panic!("the server stopped while starting:\n{log}");
    }
}

impl Drop for RealServer {
    fn drop(&mut self) {
        if let Some(id) = self.process.id() {
            let kill = format!("kill -KILL -{id}");
            drop(
                std::process::Command::new("sh")
                    .args(["-c", &kill])
                    .status(),
            );
        }
    }
}

/// The first attempt of each vote of a run's first result.
async fn list_attempts(lab: &Lab, arguments: &str) -> Vec<Value> {
    let run = lab
        .run(&format!("eval --json --benchmark cases {arguments}"))
        .await
        .json();
    let results = lab.export(&run["id"]).await;
    let votes = list(&results[0]["votes"]).iter();
    votes.map(|vote| vote["attempts"][0].clone()).collect()
}

#[tokio::test]
async fn ollama_gets_raw_plain_prompts_and_its_truncation_pauses_the_run() {
    let Some(ollama) = find_executable("MEDLADDER_OLLAMA") else {
        return;
    };
    let (home, lab) = (TempDir::new().unwrap(), Lab::with_cases(1, 8).await);
    let create_command = |host: &str| {
        let mut command = Command::new(&ollama);
        command
            .env("HOME", home.path())
            .env_remove("OLLAMA_MODELS")
            .env("OLLAMA_HOST", host);
        command
            .env("OLLAMA_CONTEXT_LENGTH", "640")
            .env("OLLAMA_NO_CLOUD", "1");
        command
    };
    let server =
        RealServer::start(create_command("127.0.0.1:0").arg("serve"), "Listening on ").await;
    let template = "{{ range .Messages }}<{{ .Role }}>{{ .Content }}{{ end }}<assistant>";
    let modelfile = lab.write(
        "Modelfile",
        &format!("FROM {TINY_GGUF}\nTEMPLATE \"{template}\"\nPARAMETER num_thread 1\n"),
    );
    let mut create = create_command(server.url.trim_end_matches("/v1"));
    let created = create
        .args(["create", "tiny", "--file", &modelfile])
        .output()
        .await
        .unwrap();
    assert!(created.status.success(), "{created:?}");

    // The model never ends a reply, so only the setting rules out thinking.
    let model = format!(
        "--endpoint {} --max-tokens 1 --thinking-tokens 1",
        server.url
    );
    let votes = json!([{"name": "votes", "votes": 2}]);
    let create_spec = |thinking: Value, strategies: &Value| {
        lab.write(
            "spec.json",
            &json!({"model": {"id": "tiny", "thinking": thinking}, "strategies": strategies})
                .to_string(),
        )
    };
    let chat = &list_attempts(
        &lab,
        &format!("{model} --spec {}", create_spec(json!("off"), &votes)),
    )
    .await[0];
    assert_eq!(
        (&chat["sent"]["ignored"], &chat["sent"]["top_k"]),
        (&json!(["top_k"]), &Value::Null),
        "{chat}"
    );
    assert_eq!(
        lab.sql("SELECT DISTINCT setting FROM unsent_settings")
            .await,
        ["top_k"]
    );

    let arguments = format!(
        "{model} --prompt-format plain --spec {}",
        create_spec(Value::Null, &votes)
    );
    let plain = &list_attempts(&lab, &arguments).await[0];
    assert_eq!(plain["sent"]["top_k"], 5, "{plain}");
    // A BOS, a token for each byte, and three for each word boundary, of which one comes first.
    let expected = "SELECT DISTINCT (4 + length(prompt) + 2 * (length(prompt) - length(replace(prompt, ' ', '')))) || '' FROM attempt_details WHERE run_id = 2";
    assert_eq!(
        lab.sql(expected).await,
        [plain["prompt_tokens"].to_string()]
    );

    let eval = format!("eval --benchmark cases {model} --spec");
    let spec = create_spec(json!("off"), &json!(["few-shot"]));
    lab.run(&format!("{eval} {spec}"))
        .await
        .failed_with("truncates prompts");
    assert_eq!(
        lab.sql("SELECT status FROM runs WHERE id = 3").await,
        ["paused"]
    );
    assert_eq!(lab.count("attempts WHERE run_id = 3").await, 0);

    let spec = create_spec(json!("on"), &votes);
    lab.run(&format!("{eval} {spec}"))
        .await
        .failed_with("does not take the thinking setting");
    let spec = create_spec(Value::Null, &json!(["loglik"]));
    lab.run(&format!("{eval} {spec}"))
        .await
        .failed_with("`loglik` needs");
}

#[tokio::test]
async fn transformers_serve_agrees_with_the_engine_and_really_samples() {
    const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
    let Some(transformers) = find_executable("MEDLADDER_TRANSFORMERS") else {
        return;
    };
    let lab = Lab::with_cases(1, 0).await;
    let options = format!("--model {MODEL} --prompt-format plain --max-tokens 6");
    let greedy = lab.write(
        "greedy.json",
        r#"{"strategies": ["zero-shot"], "tries": 1}"#,
    );
    let local = list_attempts(&lab, &format!("{options} --precision f32 --spec {greedy}")).await;

    let mut command = Command::new(transformers);
    command
        .args(["serve", MODEL])
        .env("OMP_NUM_THREADS", "1")
        .env("HF_HUB_DISABLE_TELEMETRY", "1");
    command
        .args("--host 127.0.0.1 --port 0 --device cpu --dtype float32 --log-level info".split(' '));
    let server = RealServer::start(&mut command, "running on ").await;
    let options = format!("{options} --endpoint {}", server.url);
    let served = list_attempts(&lab, &format!("{options} --spec {greedy}")).await;
    for field in ["text", "prompt_tokens"] {
        assert_eq!(served[0][field], local[0][field], "{field}");
    }

    // The model's own configuration is greedy, and the server keeps that unless told to sample.
    let spec = json!({"strategies": [{"name": "votes", "votes": 4}], "tries": 1, "sampling": {"temperature": 2, "top_k": 50, "top_p": 1}});
    let spec = lab.write("votes.json", &spec.to_string());
    let votes = list_attempts(&lab, &format!("{options} --spec {spec}")).await;
    assert!(
        votes.iter().all(|vote| vote["sent"]["top_k"] == 50),
        "{votes:?}"
    );
    assert!(
        HashSet::<_>::from_iter(votes.iter().map(|vote| vote["text"].as_str())).len() > 1,
        "{votes:?}"
    );

    let chat = format!(
        "models add served --model {MODEL} --endpoint {}",
        server.url
    );
    lab.run(&chat).await.ok();
    assert!(
        lab.run("models test served")
            .await
            .ok()
            .contains("answered")
    );
    let loglik = format!("eval --benchmark cases {options} --strategy loglik");
    lab.run(&loglik).await.failed_with("`loglik` needs");
}
