//! Against a real llama.cpp server, with a tiny model that writes nothing but option letters.

use serde_json::json;
use tokio::process::Command;

use crate::lab::{Lab, list};
use crate::real_servers::{RealServer, TINY_GGUF, find_executable};

#[tokio::test]
async fn llama_cpp_takes_every_setting_and_its_context_limit_costs_examples() {
    let Some(executable) = find_executable("MEDLADDER_LLAMA_SERVER") else {
        return;
    };
    let mut command = Command::new(executable);
    let options =
        "--host 127.0.0.1 --port 0 --ctx-size 768 --parallel 1 --threads 1 --chat-template chatml";
    command
        .args(["--model", TINY_GGUF])
        .args(options.split(' '));
    let server = RealServer::start(&mut command, "server is listening on ").await;
    let url = &server.url;
    let lab = Lab::with_cases(3, 8).await;
    lab.run(&format!(
        "models add tiny --model tiny.gguf --endpoint {url}"
    ))
    .await
    .ok();
    assert!(lab.run("models test tiny").await.ok().contains("answered"));
    // The model never ends a reply, so in a chat only the setting rules out thinking.
    for (format, thinking) in [("chat", Some("off")), ("plain", None)] {
        let strategies = json!(["few-shot", {"name": "votes", "votes": 3, "shuffle": true}]);
        let spec = json!({"model": {"id": "tiny", "thinking": thinking}, "strategies": strategies});
        let spec = lab.write("spec.json", &spec.to_string());
        let eval = format!(
            "eval --json --benchmark cases --spec {spec} --max-tokens 1 --prompt-format {format}"
        );
        let results = lab.export(&lab.run(&eval).await.json()["id"]).await;
        assert_eq!(results.len(), 6);
        for result in &results {
            assert!(result["answer"].is_string(), "{result}");
            let attempt = &list(&result["votes"])[0]["attempts"][0];
            assert!(
                attempt["completion_tokens"] == 1
                    && attempt["prompt_tokens"].as_u64() < Some(768)
                    && attempt["sent"]["seed"] == attempt["seed"],
                "{attempt}"
            );
            if result["strategy"] == "few-shot" {
                assert!(
                    (1..5).contains(&result["dropped_examples"].as_u64().unwrap()),
                    "{result}"
                );
            } else {
                assert_eq!(attempt["sent"]["top_k"], 5);
            }
        }
    }
    let loglik = "eval --model tiny --benchmark cases --strategy loglik";
    lab.run(loglik).await.failed_with("`loglik` needs");
}
