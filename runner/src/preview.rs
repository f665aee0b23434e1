//! What a launch would do: a real prompt per strategy, and an estimate of the work.

mod context;
mod estimate;
mod history;

use anyhow::Context;
use medladder_banks::BuiltIn;
use medladder_core::bank::Family;
use medladder_core::generation::Prompt;
use medladder_core::prompt::{Shot, loglik_prompt};
use medladder_core::question::Question;
use medladder_core::sample::{question_seed, random_draw, split_sizes};
use medladder_core::spec::{RunSpec, Teacher};
use medladder_core::strategy::{ExampleSource, Scoring, Strategy};
use medladder_core::teaching::CANDIDATES_PER_SHOT;
use medladder_core::template::CompiledTemplates;
use medladder_core::view::{FormOptions, Preview, PreviewPrompt};

use self::estimate::Estimator;
use crate::banks::Benchmark;
use crate::cast::Cast;
use crate::fit::Asking;
use crate::teacher::TeacherContext;
use crate::{Lab, Result};

/// Enough to estimate a benchmark's mean length.
const MEASURED_QUESTIONS: usize = 40;

const UNWRITTEN: &str = "[The teacher writes this explanation during the run.]";

/// The sizes of one benchmark, and a few of its questions.
struct BenchmarkPreview {
    name: String,
    family: Family,
    question_count: usize,
    pool_size: usize,
    first: Question,
    /// By length, among the measured questions.
    median: Question,
    /// The start of the first question's random draw, each with its explanation if that is known.
    drawn: Vec<(Question, Option<String>)>,
    mean_tokens: f64,
    download_bytes: u64,
    /// Whether the questions are the sample bank's, because the benchmark is not downloaded yet.
    uses_sample_bank: bool,
}

/// A question's mean length in SmolLM2's tokens, for a benchmark that cannot be measured before its download.
fn usual_tokens(family: Family) -> f64 {
    match family {
        Family::MedQa => 217.0,
        Family::MedMcqa => 53.0,
        Family::PubMedQa => 350.0,
        Family::Mmlu | Family::Generic => 88.0,
    }
}

fn count_question_tokens(cast: &Cast, question: &Question) -> Result<u32> {
    let prompt = Prompt::Plain(loglik_prompt(Family::Generic, question).context);
    Ok(cast.subject.render(&prompt)?.tokens())
}

impl Lab {
    pub async fn form_options(&self) -> Result<FormOptions> {
        Ok(FormOptions {
            default_model: medladder_models::default_model().await,
            models: self.models().await?,
            benchmarks: self.benchmarks().await?,
        })
    }

    /// Fails where a launch would, and downloads no weights or benchmarks.
    pub async fn preview(&self, spec: &RunSpec) -> Result<Preview> {
        let spec = &self.with_registered_models(spec.clone()).await?;
        let cast = Cast::for_launch(spec).await?;
        let mut estimator = Estimator::load(self, spec, &cast).await?;
        let (mut prompts, mut questions) = (Vec::new(), 0);
        let mut download_bytes = cast.download_bytes();
        for name in &spec.benchmarks {
            let benchmark = self.preview_benchmark(spec, &cast, name).await?;
            benchmark.check_context_lengths(spec, &cast)?;
            questions += benchmark.question_count as u64;
            download_bytes += benchmark.download_bytes;
            let templates =
                CompiledTemplates::new(&spec.templates, &spec.strategies, benchmark.family)?;
            for strategy in &spec.strategies {
                let asking = Asking {
                    spec,
                    model: &cast.subject.for_strategy(strategy)?,
                    templates: &templates,
                    strategy,
                    question: &benchmark.first,
                };
                prompts.push(benchmark.render_prompt(&asking)?);
                estimator.add_strategy(&benchmark, &asking)?;
            }
            estimator.add_teaching(&benchmark, &templates)?;
        }
        let totals = estimator.totals;
        Ok(Preview {
            model: cast.subject.identity().clone(),
            device: cast.subject.device_description(),
            prompts,
            questions,
            generations: totals.generations.round() as u64,
            prompt_tokens: totals.prompt_tokens as u64,
            completion_tokens: totals.completion_tokens as u64,
            cost: totals.cost,
            currency: spec.get_currency(),
            seconds: totals.seconds,
            estimate_notes: totals.list_notes(),
            destinations: cast.destinations(),
            download_bytes,
        })
    }

    async fn preview_benchmark(
        &self,
        spec: &RunSpec,
        cast: &Cast,
        name: &str,
    ) -> Result<BenchmarkPreview> {
        match self.get_benchmark_for(spec, name).await? {
            Benchmark::Here(bank) => self.preview_stored_bank(spec, cast, &bank).await,
            Benchmark::ToDownload(built_in) => preview_with_sample_bank(spec, built_in).await,
        }
    }

    async fn preview_stored_bank(
        &self,
        spec: &RunSpec,
        cast: &Cast,
        bank: &medladder_store::BankInfo,
    ) -> Result<BenchmarkPreview> {
        let selection = self.select(spec, bank).await?;
        let spread: Vec<i64> = selection
            .questions
            .iter()
            .copied()
            .step_by(selection.questions.len().div_ceil(MEASURED_QUESTIONS))
            .collect();
        let measured = self.store.questions(&spread).await?;
        let mut lengths = (measured.iter())
            .map(|stored| {
                Ok((
                    count_question_tokens(cast, &stored.question)?,
                    &stored.question,
                ))
            })
            .collect::<Result<Vec<_>>>()?;
        lengths.sort_by_key(|(tokens, _)| *tokens);
        let tokens: f64 = lengths.iter().map(|(tokens, _)| f64::from(*tokens)).sum();
        let first = measured
            .first()
            .context("The benchmark has no questions")?
            .question
            .clone();
        let draw = random_draw(selection.pool.len(), question_seed(spec.seed, &first));
        let ids: Vec<i64> = draw
            .take(CANDIDATES_PER_SHOT * find_max_shots(spec, |_| true))
            .map(|position| selection.pool[position])
            .collect();
        let templates = CompiledTemplates::new(&spec.templates, &spec.strategies, bank.family)
            .map_err(anyhow::Error::from)?;
        let teacher = match cast
            .teacher
            .as_ref()
            .filter(|teacher| spec.reuse && !teacher.identity().is_unversioned())
        {
            Some(model) => (self.store.find_settings(model.identity()).await?).map(|model_id| {
                (
                    TeacherContext {
                        spec,
                        model,
                        templates: &templates,
                    },
                    model_id,
                )
            }),
            None => None,
        };
        let mut drawn = Vec::new();
        for stored in self.store.questions(&ids).await? {
            let explanation = match teacher {
                Some((teacher, model_id)) => teacher
                    .find_stored_explanation(&self.store, model_id, &stored.question)
                    .await?
                    .unwrap_or_else(|| Some(UNWRITTEN.to_owned())),
                None => explanation_before_teaching(spec, &stored.question),
            };
            drawn.push((stored.question, explanation));
        }
        drawn.retain(|(example, _)| !example.overlap_key().overlaps(first.overlap_key()));
        Ok(BenchmarkPreview {
            name: bank.name.clone(),
            family: bank.family,
            question_count: selection.questions.len(),
            pool_size: selection.pool.len(),
            first,
            median: lengths[(lengths.len() - 1) / 2].1.clone(),
            drawn,
            mean_tokens: tokens / measured.len() as f64,
            download_bytes: 0,
            uses_sample_bank: false,
        })
    }
}

fn find_max_shots(spec: &RunSpec, counts: impl Fn(&Strategy) -> bool) -> usize {
    spec.strategies
        .iter()
        .filter(|strategy| counts(strategy))
        .map(|strategy| strategy.shots.into())
        .max()
        .unwrap_or(0)
}

fn explanation_before_teaching(spec: &RunSpec, example: &Question) -> Option<String> {
    if spec.teacher == Teacher::Pool {
        example.explanation.clone()
    } else {
        Some(UNWRITTEN.to_owned())
    }
}

/// The sample bank's questions, in the prompts and at the size of a benchmark that is not here yet.
async fn preview_with_sample_bank(spec: &RunSpec, built_in: &BuiltIn) -> Result<BenchmarkPreview> {
    let mut sample = BuiltIn::named("sample")
        .context("The sample bank is missing")?
        .fetch(&|_, _| {})
        .await?;
    let (questions, pool) =
        split_sizes(built_in.scored as usize, built_in.pool as usize, spec.split);
    let drawn = sample
        .pool
        .into_iter()
        .map(|example| (explanation_before_teaching(spec, &example), example));
    Ok(BenchmarkPreview {
        name: built_in.name.to_owned(),
        family: Family::Generic,
        question_count: spec
            .limit
            .map_or(questions, |limit| questions.min(limit as usize)),
        pool_size: pool,
        median: sample.scored[0].clone(),
        first: sample.scored.swap_remove(0),
        drawn: drawn
            .map(|(explanation, example)| (example, explanation))
            .collect(),
        mean_tokens: usual_tokens(built_in.family),
        download_bytes: built_in.download_bytes,
        uses_sample_bank: true,
    })
}

impl BenchmarkPreview {
    /// In prompt order.
    fn select_shots(&self, strategy: &Strategy) -> Vec<Shot<'_>> {
        let explained = strategy.needs_explanations();
        let usable = self
            .drawn
            .iter()
            .filter(|(_, explanation)| !explained || explanation.is_some());
        let shots = usable.map(|(question, explanation)| Shot {
            question,
            explanation: explanation.as_deref().filter(|_| explained),
        });
        let mut shots: Vec<_> = shots.take(strategy.shots.into()).collect();
        shots.reverse();
        shots
    }

    fn render_prompt(&self, asking: &Asking<'_>) -> Result<PreviewPrompt> {
        let (strategy, identity) = (asking.strategy, asking.model.identity());
        let shots = self.select_shots(strategy);
        let (prompt, dropped) = match strategy.scoring {
            Scoring::Loglik => (
                asking.model.render(&Prompt::Plain(
                    loglik_prompt(self.family, &self.first).context,
                ))?,
                0,
            ),
            Scoring::Generate => {
                let mut fitted = asking.fit(&shots, 0)?;
                (fitted.votes.swap_remove(0).1, fitted.dropped)
            }
        };
        let caveats = [
            (
                self.uses_sample_bank,
                "This benchmark is downloaded at launch, so the preview shows questions from the sample bank.",
            ),
            (
                strategy.examples == ExampleSource::Nearest,
                "The nearest examples are found during the run, so the preview shows random ones.",
            ),
            (
                shots.iter().any(|shot| shot.explanation == Some(UNWRITTEN)),
                "An example that the teacher cannot explain will be replaced.",
            ),
            (
                dropped > 0,
                "Some examples were left out, because the context is too short for all of them and the reply.",
            ),
            (
                strategy.scoring == Scoring::Loglik
                    && (identity.thinking.is_some() || identity.system_prompt.is_some()),
                "Log-likelihood scoring uses neither the thinking setting nor the system prompt.",
            ),
        ];
        Ok(PreviewPrompt {
            benchmark: self.name.clone(),
            strategy: strategy.name.clone(),
            text: prompt.text().to_owned(),
            tokens: prompt.tokens(),
            caveats: caveats
                .into_iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, caveat)| caveat.to_owned())
                .collect(),
        })
    }
}
