//! Reads the prompts out of `medladder export RUN --format jsonl`.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

/// One question under one strategy.
#[derive(Deserialize)]
pub struct Line {
    pub benchmark: String,
    pub row: u32,
    pub strategy: String,
    pub options: Vec<String>,
    votes: Vec<Vote>,
    pub loglik_prompt: Option<String>,
}

#[derive(Deserialize)]
struct Vote {
    attempts: Vec<Attempt>,
}

#[derive(Deserialize)]
struct Attempt {
    prompt: String,
}

impl Line {
    /// Each vote's first try. Retries say more about the model that was run than about the engine.
    pub fn prompts(&self) -> impl Iterator<Item = &str> {
        let tries = self.votes.iter().filter_map(|vote| vote.attempts.first());
        tries.map(|attempt| attempt.prompt.as_str())
    }
}

pub fn read(file: &Path) -> Result<Vec<Line>> {
    let context = || format!("cannot read {} as a run's JSONL export", file.display());
    let text = std::fs::read_to_string(file).with_context(context)?;
    let lines = serde_json::Deserializer::from_str(&text).into_iter();
    lines.collect::<Result<_, _>>().with_context(context)
}
