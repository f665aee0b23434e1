//! A run's specification, from `eval`'s options and to a file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use medladder_core::model::ModelSpec;
use medladder_core::run::RunId;
use medladder_core::spec::{Profile, RunSpec, Split, Teacher};
use medladder_core::strategy::Strategy;
use medladder_runner::Lab;

use super::models::ModelOptions;
use crate::terminal::print_text;

#[derive(clap::Args)]
pub struct SpecOptions {
    /// sample, medqa, medmcqa, pubmedqa, mmlu-medical, mmlu-pro-health, or an imported name
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        required_unless_present = "spec"
    )]
    benchmark: Vec<String>,
    /// ladder, zero-shot, few-shot, cot, knn-cot, ensemble, self-consistency or loglik
    #[arg(
        long,
        value_name = "PRESET",
        value_delimiter = ',',
        required_unless_present = "spec"
    )]
    strategy: Vec<String>,
    /// Score a seeded random sample of each benchmark
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// Decides the sample, the examples, the option orders and the sampling [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// A name for the run
    #[arg(long)]
    name: Option<String>,
    /// A JSON file that can set every knob and template; other options override it
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,

    /// Generate everything anew, even what an earlier run got for the same request
    #[arg(long)]
    no_reuse: bool,
    /// Pause rather than spend more than this on a run
    #[arg(long, value_name = "AMOUNT")]
    spending_cap: Option<f64>,

    /// test, or dev to score questions held out of the pool [default: test]
    #[arg(long, help_heading = "Method")]
    split: Option<Split>,
    /// standard, or paper to sample throughout [default: standard]
    #[arg(long, help_heading = "Method")]
    profile: Option<Profile>,
    /// The model that explains examples, or `pool` for the pool's own explanations [default: the model under test]
    #[arg(long, value_name = "MODEL", help_heading = "Method")]
    teacher: Option<String>,
    /// The teacher's OpenAI-compatible server
    #[arg(
        long,
        value_name = "URL",
        requires = "teacher",
        help_heading = "Method"
    )]
    teacher_endpoint: Option<String>,
    /// The teacher's revision, as --revision is the model's
    #[arg(
        long,
        value_name = "REVISION",
        requires = "teacher",
        help_heading = "Method"
    )]
    teacher_revision: Option<String>,
    /// A BERT-type sentence encoder for nearest examples [default: sentence-transformers/all-MiniLM-L6-v2]
    #[arg(long, value_name = "ID_OR_FOLDER", help_heading = "Method")]
    embedder: Option<String>,
    /// The limit for a reply [default: 500]
    #[arg(long, value_name = "N", help_heading = "Method")]
    max_tokens: Option<u32>,
    /// The limit for a reasoning model's thinking [default: 8192]
    #[arg(long, value_name = "N", help_heading = "Method")]
    thinking_tokens: Option<u32>,

    #[command(flatten)]
    model: ModelOptions,
}

fn read(path: &Path) -> Result<RunSpec> {
    let text = std::fs::read_to_string(path)?;
    Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?)
}

impl SpecOptions {
    pub fn into_spec(self) -> Result<RunSpec> {
        let base = match &self.spec {
            Some(path) => read(path)
                .with_context(|| format!("Cannot read the specification {}", path.display()))?,
            None => RunSpec::default(),
        };
        let teacher = match self.teacher {
            None => base.teacher,
            Some(pool) if pool == Teacher::POOL_NAME => {
                ensure!(
                    self.teacher_endpoint.is_none() && self.teacher_revision.is_none(),
                    "--teacher pool takes no endpoint and no revision."
                );
                Teacher::Pool
            }
            Some(id) => Teacher::Model(ModelSpec {
                endpoint: self.teacher_endpoint,
                revision: self.teacher_revision,
                ..ModelSpec::named(id)
            }),
        };
        Ok(RunSpec {
            name: self.name.or(base.name),
            model: self.model.over(base.model),
            reuse: base.reuse && !self.no_reuse,
            spending_cap: self.spending_cap.or(base.spending_cap),
            benchmarks: if self.benchmark.is_empty() {
                base.benchmarks
            } else {
                self.benchmark
                    .iter()
                    .map(|name| name.trim().to_owned())
                    .collect()
            },
            strategies: if self.strategy.is_empty() {
                base.strategies
            } else {
                Strategy::presets(&self.strategy)?
            },
            split: self.split.unwrap_or(base.split),
            limit: self.limit.or(base.limit),
            seed: self.seed.unwrap_or(base.seed),
            profile: self.profile.unwrap_or(base.profile),
            teacher,
            embedder_revision: (base.embedder_revision.clone()).filter(|_| {
                self.embedder
                    .as_ref()
                    .is_none_or(|embedder| *embedder == base.embedder)
            }),
            embedder: self.embedder.unwrap_or(base.embedder),
            max_tokens: self.max_tokens.unwrap_or(base.max_tokens),
            thinking_tokens: self.thinking_tokens.unwrap_or(base.thinking_tokens),
            ..base
        })
    }
}

#[derive(clap::Args)]
pub struct Spec {
    run: RunId,
}

pub async fn spec(lab: &Lab, Spec { run }: Spec) -> Result<()> {
    Ok(print_text(&serde_json::to_string_pretty(
        &lab.spec(run).await?,
    )?)?)
}
