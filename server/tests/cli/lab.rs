//! A temporary data folder, and the commands that tests run on it.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};
use tempfile::TempDir;
use tokio::process::{Child, Command};

use crate::scripted::Endpoint;

/// The pool's cases are numbered from here.
pub const POOL: u32 = 1000;

/// A question in MedQA's format, whose key is the option that starts with "Right".
pub fn case(number: u32) -> Value {
    let mut options = ["Right remedy", "First decoy", "Second decoy", "Third decoy"];
    options.rotate_right(number as usize % 4);
    question(
        &format!("Case {number}: which is best?"),
        &options,
        number as usize % 4,
    )
}

pub fn question(stem: &str, options: &[&str], gold: usize) -> Value {
    let letter = |position: usize| char::from(b'A' + position as u8).to_string();
    let lettered: serde_json::Map<_, _> = options
        .iter()
        .enumerate()
        .map(|(position, text)| (letter(position), json!(text)))
        .collect();
    json!({"question": stem, "options": lettered, "answer": options[gold], "answer_idx": letter(gold)})
}

pub struct Lab {
    folder: TempDir,
}

pub struct Ended {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

pub async fn run(command: &mut Command) -> Ended {
    Ended::of(command.spawn().unwrap()).await
}

impl Ended {
    pub async fn of(child: Child) -> Self {
        let output = child.wait_with_output().await.unwrap();
        Self {
            succeeded: output.status.success(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.succeeded, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    #[track_caller]
    pub fn failed_with(self, expected: &str) -> String {
        assert!(
            !self.succeeded && self.stderr.contains(expected),
            "{}",
            self.stderr
        );
        self.stdout
    }
}

impl Lab {
    pub fn new() -> Self {
        Self {
            folder: TempDir::new().unwrap(),
        }
    }

    /// With the benchmark `cases`.
    pub async fn with_cases(scored: u32, pool: u32) -> Self {
        let lab = Self::new();
        lab.import((0..scored).map(case), (POOL..POOL + pool).map(case))
            .await;
        lab
    }

    pub async fn from_dump(dump: &str) -> Self {
        let lab = Self::new();
        std::fs::create_dir(lab.data()).unwrap();
        std::fs::write(lab.data().join("medladder.sqlite"), "").unwrap();
        lab.sql(dump).await;
        lab
    }

    pub fn write(&self, name: &str, text: &str) -> String {
        let path = self.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path.to_str().unwrap().to_owned()
    }

    pub async fn import(
        &self,
        scored: impl IntoIterator<Item = Value>,
        pool: impl IntoIterator<Item = Value>,
    ) {
        let lines = |questions: Vec<Value>| {
            String::from_iter(questions.iter().map(|question| format!("{question}\n")))
        };
        let (scored, pool) = (lines(Vec::from_iter(scored)), lines(Vec::from_iter(pool)));
        let with_pool = if pool.is_empty() {
            String::new()
        } else {
            format!("--pool {}", self.write("pool.jsonl", &pool))
        };
        self.run(&format!(
            "import cases --test {} {with_pool}",
            self.write("test.jsonl", &scored)
        ))
        .await
        .ok();
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// Arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_medladder"));
        command
            .arg("--data")
            .arg(self.data())
            .args(arguments.split_whitespace());
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        command
    }

    pub fn start(&self, arguments: &str) -> Child {
        self.command(arguments).spawn().unwrap()
    }

    pub async fn run(&self, arguments: &str) -> Ended {
        Ended::of(self.start(arguments)).await
    }

    /// With a declared revision, so that later runs reuse its replies.
    pub fn start_eval(&self, endpoint: &Endpoint, options: &str) -> Child {
        self.start(&format!(
            "eval --json --model scripted --revision v1 --endpoint {} --benchmark cases {options}",
            endpoint.url
        ))
    }

    pub async fn eval(&self, endpoint: &Endpoint, options: &str) -> Ended {
        Ended::of(self.start_eval(endpoint, options)).await
    }

    /// The lines of a run's export.
    pub async fn export(&self, run: impl std::fmt::Display) -> Vec<Value> {
        let lines = self.run(&format!("export {run} --format jsonl")).await.ok();
        lines
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Evaluates, and returns the export.
    pub async fn results(&self, endpoint: &Endpoint, options: &str) -> Vec<Value> {
        self.export(&self.eval(endpoint, options).await.json()["id"])
            .await
    }

    /// The first column of each row, which must be text.
    pub async fn sql(&self, query: &str) -> Vec<String> {
        let mut database =
            SqliteConnection::connect(self.data().join("medladder.sqlite").to_str().unwrap())
                .await
                .unwrap();
        sqlx::query_scalar(AssertSqlSafe(query))
            .fetch_all(&mut database)
            .await
            .unwrap()
    }

    pub async fn count(&self, rows: &str) -> usize {
        self.sql(&format!("SELECT count(*) || '' FROM {rows}"))
            .await[0]
            .parse()
            .unwrap()
    }

    pub async fn wait_for_count(&self, rows: &str, expected: usize) {
        for _ in 0..3000 {
            if self.count(rows).await == expected {
                return;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        panic!("{rows} has {} rows, not {expected}", self.count(rows).await);
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn numbers(value: &Value) -> Vec<u32> {
    serde_json::from_value(value.clone()).unwrap()
}

/// The folder of real benchmarks and reference values, if it is here.
pub fn shared() -> Option<String> {
    let folder = std::env::var("MEDLADDER_SHARED").ok();
    if folder.is_none() {
        eprintln!("skipped: MEDLADDER_SHARED is not set");
    }
    folder
}
