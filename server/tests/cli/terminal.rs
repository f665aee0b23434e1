//! Control characters in names, files and endpoint errors never reach the terminal.

use axum::http::StatusCode;
use medladder_core::terminal::is_control_character;
use serde_json::{Value, json};

use crate::lab::{Ended, Lab, question, run};
use crate::scripted::{Endpoint, Reply};

const CONTROLS: &str = "a\u{1b}[2J\u{9b}31m\u{202e}\r\nFORGED\tb";

#[track_caller]
fn assert_escaped(output: &Ended) {
    for line in output.stdout.split('\n').chain(output.stderr.split('\n')) {
        let has_control = line.replace('\t', "").contains(is_control_character);
        assert!(!has_control, "{line:?}");
        assert!(!line.starts_with("FORGED"), "{line:?}");
    }
}

async fn run_eval(lab: &Lab, endpoint: &Endpoint, log_format: &str) -> Ended {
    let spec = json!({
        "name": CONTROLS, "model": {"id": CONTROLS, "endpoint": endpoint.url},
        "benchmarks": ["cases"], "strategies": ["zero-shot", {"name": CONTROLS}],
    });
    let file = lab.write("spec.json", &spec.to_string());
    run(lab
        .command(&format!("eval --spec {file}"))
        .env("MEDLADDER_LOG", "medladder=info")
        .env("MEDLADDER_LOG_FORMAT", log_format))
    .await
}

#[tokio::test]
async fn commands_escape_control_characters_in_names_and_files() {
    let lab = Lab::new();
    let bank = question(&format!("Case 0: {CONTROLS}"), &["Right", CONTROLS], 0);
    let file = lab.write("bank.jsonl", &bank.to_string());
    lab.import([bank], []).await;
    let endpoint = Endpoint::start(|_| Reply::text("Answer: B")).await;
    let evaluated = run_eval(&lab, &endpoint, "text").await;
    assert_escaped(&evaluated);
    evaluated.ok();
    let add = format!("models add ours --endpoint {} --model", endpoint.url);
    run(lab.command(&add).arg(CONTROLS)).await.ok();

    for command in [
        "runs list",
        "runs list --json",
        "models list",
        "spec 1",
        "resume 1",
        "analyse 1",
        "analyse 1 --json",
        "compare 1 1",
        "export 1 --format markdown",
        &format!("import other --dry-run --test {file}"),
    ] {
        let output = lab.run(command).await;
        assert_escaped(&output);
        assert!(output.ok().contains("FORGED"), "{command}");
    }
    for (command, column_count) in [("runs list", 6), ("models list", 3)] {
        let table = lab.run(command).await.ok();
        let column_counts = Vec::from_iter(table.lines().map(|row| row.split('\t').count()));
        assert_eq!(column_counts, [column_count], "{table}");
    }
    assert_eq!(lab.run("spec 1").await.json()["name"], CONTROLS);
    assert_eq!(
        lab.run("runs list --json").await.json()[0]["model"],
        CONTROLS
    );
}

#[tokio::test]
async fn errors_and_logs_escape_control_characters() {
    let lab = Lab::with_cases(1, 0).await;
    let endpoint = Endpoint::start(|_| Reply::Error(StatusCode::NOT_FOUND, CONTROLS)).await;
    for log_format in ["text", "json"] {
        let failed = run_eval(&lab, &endpoint, log_format).await;
        assert_escaped(&failed);
        let event = failed.stderr.lines().find(|line| line.contains("stopped"));
        assert!(event.unwrap().contains("FORGED"));
        if log_format == "json" {
            serde_json::from_str::<Value>(event.unwrap()).unwrap();
        }
        failed.failed_with("error: Run");
    }
    let missing_file = run(lab.command("import other --test").arg(CONTROLS)).await;
    assert_escaped(&missing_file);
    missing_file.failed_with("FORGED");
    let invalid_argument = run(lab.command("spec").arg("\u{202e}1")).await;
    assert_escaped(&invalid_argument);
    invalid_argument.failed_with(r"\u202e1");
}
