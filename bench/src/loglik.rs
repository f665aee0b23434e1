//! The benchmarks that score.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use medladder_core::model::Precision;
use medladder_engine_api::{Engine, Score};
use medladder_tokenizer::Tokenizer;
use serde::Serialize;
use serde_json::json;

use crate::export;
use crate::peers::{LM_EVAL, Timing};
use crate::report::Report;
use crate::target::{Options, Target};
use crate::workload::{drive, finish};

const IN_FLIGHT: usize = 8;

#[derive(clap::Args)]
pub struct Speed {
    /// From `medladder export RUN --format jsonl`, of a run with the loglik strategy
    export: PathBuf,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub struct Drift {
    #[command(flatten)]
    baseline: Speed,
    /// The precisions to compare with --precision. On a CPU, fp8 is simulated
    #[arg(long, value_delimiter = ',', default_value = "fp8")]
    others: Vec<Precision>,
}

#[derive(Serialize)]
struct Question {
    context: String,
    candidates: Vec<String>,
}

/// For each question, each candidate's log-likelihood.
type Scores = Vec<Vec<f64>>;

impl Speed {
    pub async fn run(self) -> Result<Report> {
        let questions = read_questions(&self.export)?;
        let target = Target::resolve(&self.options).await?;
        let engines = target.start().await?;
        let (scores, seconds) = score(&target, &engines, &questions).await?;
        let each = seconds / questions.len() as f64;
        let report = target
            .describe()
            .with("questions", questions.len())
            .with("seconds_per_question", each);
        let report = finish(engines, seconds, report).await?;

        let timing = LM_EVAL.time(&target, json!({"questions": questions})).await;
        let mut peer = timing.beside(questions.len(), each);
        if let Timing::Done { scores: theirs, .. } = &timing {
            peer = peer.with("against_the_engine", difference(&scores, theirs));
        }
        Ok(report.with("peers", Report::default().with(LM_EVAL.name, peer)))
    }
}

impl Drift {
    pub async fn run(self) -> Result<Report> {
        let questions = read_questions(&self.baseline.export)?;
        let mut target = Target::resolve(&self.baseline.options).await?;
        let mut report = target.describe().with("questions", questions.len());
        let mut all = Vec::new();
        for precision in [target.first().precision].iter().chain(&self.others) {
            for load in &mut target.loads {
                load.precision = *precision;
            }
            let engines = target.start().await?;
            all.push(score(&target, &engines, &questions).await?.0);
            for engine in engines {
                engine.shutdown().await;
            }
        }
        for (precision, scores) in self.others.iter().zip(&all[1..]) {
            report = report.with(&precision.to_string(), difference(&all[0], scores));
        }
        Ok(report)
    }
}

fn read_questions(file: &Path) -> Result<Vec<Question>> {
    let question = |line: export::Line| {
        let candidates = match line.options == ["yes", "no", "maybe"] {
            true => line.options,
            false => ('A'..).take(line.options.len()).map(String::from).collect(),
        };
        Some(Question {
            context: line.loglik_prompt?,
            candidates: candidates.iter().map(|text| format!(" {text}")).collect(),
        })
    };
    let questions: Vec<_> = export::read(file)?
        .into_iter()
        .filter_map(question)
        .collect();
    ensure!(!questions.is_empty(), "the export has no loglik results");
    Ok(questions)
}

/// The seconds include tokenising, as lm-eval's do.
async fn score(
    target: &Target,
    engines: &[Engine],
    questions: &[Question],
) -> Result<(Scores, f64)> {
    let tokenizer = Tokenizer::load(&target.first().folder)?;
    let scores = RefCell::new(vec![Vec::new(); questions.len()]);
    let seconds = drive(
        engines,
        questions,
        IN_FLIGHT,
        async |engine, index, question| {
            let context = tokenizer.encode(&question.context)?;
            let mut continuations = Vec::new();
            for candidate in &question.candidates {
                let whole = tokenizer.encode(&format!("{}{candidate}", question.context))?;
                continuations.push(whole.into_iter().skip(context.len()).collect());
            }
            let own = engine
                .score(Score {
                    context,
                    continuations,
                })
                .await?;
            scores.borrow_mut()[index] = own;
            Ok(())
        },
    )
    .await?;
    Ok((scores.into_inner(), seconds))
}

fn difference(baseline: &Scores, other: &Scores) -> Report {
    let pairs = baseline.iter().flatten().zip(other.iter().flatten());
    let gaps: Vec<f64> = pairs.map(|(a, b)| (a - b).abs()).collect();
    let choice =
        |scores: &[f64]| (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
    let changed = baseline
        .iter()
        .zip(other)
        .filter(|(a, b)| choice(a) != choice(b));
    // A shift that all of a question's candidates share cannot change its answer.
    let lead = |scores: &[f64]| scores[0] - scores[1];
    let leads = baseline.iter().zip(other);
    let leads = leads.map(|(a, b)| (lead(a) - lead(b)).abs());
    Report::default()
        .with(
            "mean_difference",
            gaps.iter().sum::<f64>() / gaps.len() as f64,
        )
        .with(
            "largest_difference",
            gaps.iter().copied().fold(0.0, f64::max),
        )
        .with(
            "mean_change_of_a_minus_b",
            leads.sum::<f64>() / baseline.len() as f64,
        )
        .with("changed_answers", changed.count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_count_both_ways() {
        let report = difference(
            &vec![vec![-1.0, -2.0], vec![-1.0, -2.0]],
            &vec![vec![-1.0, -2.5], vec![-1.0, -0.5]],
        );
        let expected = json!({"mean_difference": 0.5, "largest_difference": 1.5,
            "mean_change_of_a_minus_b": 1.0, "changed_answers": 1});
        assert_eq!(report.json(), expected);
    }
}
