//! The benchmarks that generate.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use medladder_engine_api::ceilings;
use medladder_tokenizer::Tokenizer;
use serde_json::json;

use crate::peers::{LLAMA_CPP, TRANSFORMERS};
use crate::report::Report;
use crate::target::{Options, Target, fetch};
use crate::workload::{
    DIRECT_TOKENS, EXPLAINED_TOKENS, Prompt, Question, SHARED_TOKENS, answer, drive, finish,
    reference_question,
};
use crate::{export, floor};

const MEDQA_QUESTIONS: f64 = 1273.0;

#[derive(clap::Args)]
pub struct Reference {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    pace: Pace,
    /// [default: 24 on a CPU, 200 for each engine on GPUs]
    #[arg(long)]
    questions: Option<NonZeroU32>,
    /// Time only the engine
    #[arg(long)]
    no_peers: bool,
}

#[derive(clap::Args)]
pub struct Replay {
    /// From `medladder export RUN --format jsonl`
    export: PathBuf,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    pace: Pace,
    /// The hub name or folder whose tokenizer to use [default: the model's]
    #[arg(long)]
    tokenizer: Option<String>,
    /// The strategies whose replies have 5 tokens. All others have 200
    #[arg(long, value_delimiter = ',', default_value = "zero-shot,few-shot")]
    direct: Vec<String>,
}

#[derive(clap::Args)]
struct Pace {
    /// Questions submitted to an engine at a time [default: 8 on a CPU, 128 on a GPU]
    #[arg(long)]
    in_flight: Option<NonZeroUsize>,
}

impl Reference {
    pub async fn run(self) -> Result<Report> {
        let target = Target::resolve(&self.options).await?;
        let engines = target.loads.len() as u32;
        let default = if target.is_on_cpu() {
            24
        } else {
            200 * engines
        };
        let questions: Vec<Question> = (0..self.questions.map_or(default, NonZeroU32::get))
            .map(|index| reference_question(index, target.config.vocab))
            .collect();
        let ceilings = ceilings(target.first()).await?;
        let floor =
            floor::seconds(&target.config, target.first().precision, ceilings) / f64::from(engines);
        let (each, report) = self.pace.time(&target, &questions).await?;
        let report = report
            .with("share_of_floor", floor / each)
            .with("floor_seconds_per_question", floor)
            .with("measured_gflops", ceilings.operations_per_second / 1e9)
            .with(
                "measured_gigabytes_per_second",
                ceilings.bytes_per_second / 1e9,
            );
        if self.no_peers {
            return Ok(report);
        }

        // They take one question at a time, so a few show their steady rate.
        let mut peers = Report::default();
        for (peer, count) in [(LLAMA_CPP, 3), (TRANSFORMERS, 1)] {
            let questions = &questions[..count.min(questions.len())];
            let work = json!({"questions": questions, "shared_tokens": SHARED_TOKENS});
            let timing = peer.time(&target, work).await;
            peers = peers.with(peer.name, timing.beside(questions.len(), each));
        }
        Ok(report.with("peers", peers))
    }
}

impl Replay {
    pub async fn run(self) -> Result<Report> {
        let lines = export::read(&self.export)?;
        let target = Target::resolve(&self.options).await?;
        let tokenizer = Tokenizer::load(match &self.tokenizer {
            Some(name) => fetch(name, false).await?,
            None => target.first().folder.clone(),
        })?;
        let mut questions: BTreeMap<_, Question> = BTreeMap::new();
        for line in &lines {
            let is_direct = self.direct.contains(&line.strategy);
            for text in line.prompts() {
                let question = questions.entry((&line.benchmark, line.row)).or_default();
                question.push(Prompt {
                    tokens: tokenizer.encode(text)?,
                    reply_tokens: if is_direct {
                        DIRECT_TOKENS
                    } else {
                        EXPLAINED_TOKENS
                    },
                });
            }
        }
        ensure!(!questions.is_empty(), "the export has no generated replies");
        let questions: Vec<Question> = questions.into_values().collect();
        let (each, report) = self.pace.time(&target, &questions).await?;
        Ok(report.with("minutes_for_1273_questions", each * MEDQA_QUESTIONS / 60.0))
    }
}

impl Pace {
    /// Seconds per question, from the first request to the last reply, and the other figures.
    async fn time(&self, target: &Target, questions: &[Question]) -> Result<(f64, Report)> {
        let has_tokenizer = Tokenizer::load(&target.first().folder).is_ok();
        let default = if target.is_on_cpu() { 8 } else { 128 };
        let in_flight = self.in_flight.map_or(default, NonZeroUsize::get);
        let engines = target.start().await?;
        eprintln!("Timing the engine on {} questions.", questions.len());
        let seconds = drive(
            &engines,
            questions,
            in_flight,
            async |engine, index, question| answer(engine, index, question, has_tokenizer).await,
        )
        .await?;
        let each = seconds / questions.len() as f64;
        let report = target
            .describe()
            .with("questions", questions.len())
            .with("seconds_per_question", each);
        Ok((each, finish(engines, seconds, report).await?))
    }
}
