//! Other tools, each timed by a Python script that reads a job and prints a [`Timing`].

use std::env;
use std::io::ErrorKind;
use std::process::Stdio;

use anyhow::{Result, ensure};
use medladder_core::generation::Sampling;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::report::Report;
use crate::target::Target;

#[derive(Clone, Copy)]
pub struct Peer {
    pub name: &'static str,
    script: &'static str,
}

pub const LLAMA_CPP: Peer = Peer {
    name: "llama.cpp",
    script: include_str!("../peers/time_llama_cpp.py"),
};
pub const TRANSFORMERS: Peer = Peer {
    name: "transformers",
    script: include_str!("../peers/time_transformers.py"),
};
pub const LM_EVAL: Peer = Peer {
    name: "lm-eval",
    script: include_str!("../peers/time_lm_eval.py"),
};

pub const INSPECT_AI: Peer = Peer {
    name: "Inspect AI",
    script: include_str!("../peers/time_inspect_ai.py"),
};

const NOT_INSTALLED: &str = "not installed; ./run bench install-peers does that";

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Timing {
    Done {
        /// Start-up and loading aside.
        seconds: f64,
        setting: String,
        #[serde(default)]
        scores: Vec<Vec<f64>>,
    },
    Skipped {
        skipped: String,
    },
}

impl Peer {
    pub async fn time(self, target: &Target, work: Value) -> Timing {
        let load = target.first();
        let job = json!({
            "folder": load.folder,
            "random_weights": load.tuning.random_weights,
            "device": load.shards[0].device.to_string(),
            "precision": load.precision,
            "sampling": Sampling::default(),
            "work": work,
        });
        self.time_job(&job).await
    }

    pub async fn time_job(self, job: &Value) -> Timing {
        self.run(job).await.unwrap_or_else(|error| Timing::Skipped {
            skipped: error.to_string(),
        })
    }

    async fn run(self, job: &Value) -> Result<Timing> {
        let python = env::var_os("MEDLADDER_PEERS_PYTHON").unwrap_or_else(|| "python3".into());
        let started = Command::new(python)
            .args(["-c", self.script])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn();
        let is_absent = started
            .as_ref()
            .is_err_and(|e| e.kind() == ErrorKind::NotFound);
        ensure!(!is_absent, NOT_INSTALLED);
        let mut child = started?;
        eprintln!("Timing {}.", self.name);
        let mut stdin = child.stdin.take().expect("piped");
        // A script that has failed already says why on stderr.
        stdin.write_all(job.to_string().as_bytes()).await.ok();
        drop(stdin);

        let output = child.wait_with_output().await?;
        let last_line = |bytes: &[u8]| {
            let text = String::from_utf8_lossy(bytes);
            text.trim().lines().last().unwrap_or_default().to_owned()
        };
        ensure!(
            output.status.success(),
            "it failed: {}",
            last_line(&output.stderr)
        );
        Ok(serde_json::from_str(&last_line(&output.stdout))?)
    }
}

impl Timing {
    pub fn beside(&self, questions: usize, engine_seconds_per_question: f64) -> Report {
        match self {
            Self::Skipped { skipped } => Report::default().with("skipped", skipped),
            Self::Done {
                seconds, setting, ..
            } => {
                let each = seconds / questions as f64;
                Report::default()
                    .with("setting", setting)
                    .with("questions", questions)
                    .with("seconds_per_question", each)
                    .with("times_the_engines", each / engine_seconds_per_question)
            }
        }
    }
}
