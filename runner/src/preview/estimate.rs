//! The estimated tokens, cost and time of a run.

use std::collections::BTreeSet;

use medladder_core::format::count;
use medladder_core::model::Prices;
use medladder_core::spec::RunSpec;
use medladder_core::strategy::ExampleSource;
use medladder_core::template::CompiledTemplates;
use medladder_core::thinking::ThinkingMode;
use medladder_models::ResolvedModel;

use super::history::{History, ReplyKind, RequestProfile};
use super::{BenchmarkPreview, count_question_tokens, find_max_shots};
use crate::cast::Cast;
use crate::fit::Asking;
use crate::teacher::TeacherContext;
use crate::{Lab, Result};

/// Assumed lengths of an explanation, and of an answer alone.
const EXPLAINED_TOKENS: u32 = 200;
pub const DIRECT_TOKENS: u32 = 10;

/// Requests of one profile to one model.
struct Batch<'a> {
    model: &'a ResolvedModel,
    is_teacher: bool,
    profile: RequestProfile,
    request_count: f64,
    /// Per request.
    prompt_tokens: f64,
}

#[derive(Default)]
pub struct Totals {
    pub generations: f64,
    pub prompt_tokens: f64,
    pub completion_tokens: f64,
    pub cost: Option<f64>,
    /// `None` once a batch has no stored throughput.
    pub seconds: Option<f64>,
    notes: BTreeSet<String>,
}

impl Totals {
    pub fn list_notes(&self) -> Vec<String> {
        let basis = "The time is extrapolated from this installation's earlier runs, and excludes downloading and loading.";
        let basis = self.seconds.map(|_| basis.to_owned());
        self.notes.iter().cloned().chain(basis).collect()
    }
}

pub struct Estimator<'a> {
    spec: &'a RunSpec,
    cast: &'a Cast,
    subject_history: History,
    teacher_history: History,
    pub totals: Totals,
}

fn assume_reply_tokens(kind: ReplyKind) -> u32 {
    match kind {
        ReplyKind::Direct => DIRECT_TOKENS,
        ReplyKind::Explained => EXPLAINED_TOKENS,
        ReplyKind::Loglik => 0,
    }
}

/// Applies only until the model has stored replies under the same setting.
fn assume_thinking_tokens(batch: &Batch<'_>, history: &History) -> u32 {
    match batch.profile.thinking {
        _ if batch.profile.kind == ReplyKind::Loglik => 0,
        Some(ThinkingMode::Off) => 0,
        None if !batch.model.thinks_first() && !history.has_thinking(None) => 0,
        Some(ThinkingMode::Low) => 500,
        None | Some(ThinkingMode::On | ThinkingMode::Medium) => 2000,
        Some(ThinkingMode::High) => 4000,
    }
}

impl<'a> Estimator<'a> {
    pub async fn load(lab: &Lab, spec: &'a RunSpec, cast: &'a Cast) -> Result<Self> {
        Ok(Self {
            spec,
            cast,
            subject_history: lab.load_history(&cast.subject).await?,
            teacher_history: match &cast.teacher {
                Some(teacher) => lab.load_history(teacher).await?,
                None => History::default(),
            },
            totals: Totals {
                seconds: Some(0.0),
                ..Totals::default()
            },
        })
    }

    pub fn add_strategy(
        &mut self,
        benchmark: &BenchmarkPreview,
        asking: &Asking<'_>,
    ) -> Result<()> {
        let (model, strategy) = (asking.model, asking.strategy);
        let profile = RequestProfile::for_strategy(self.cast.subject.identity(), strategy);
        let prompt_tokens = if profile.kind == ReplyKind::Loglik {
            benchmark.mean_tokens
        } else {
            let first_tokens = asking.fit(&[], 0)?.votes[0].1.tokens();
            let without_examples = self.scale_to_mean_question(benchmark, first_tokens)?;
            let example = benchmark.mean_tokens + f64::from(assume_reply_tokens(profile.kind));
            let available = model.identity().context_length.map_or(f64::MAX, |context| {
                context.saturating_sub(self.spec.max_tokens).into()
            });
            (without_examples + f64::from(strategy.shots) * example)
                .min(available.max(without_examples))
        };
        self.add_batch(&Batch {
            model,
            is_teacher: false,
            profile,
            request_count: benchmark.question_count as f64 * f64::from(strategy.votes),
            prompt_tokens,
        });
        Ok(())
    }

    pub fn add_teaching(
        &mut self,
        benchmark: &BenchmarkPreview,
        templates: &CompiledTemplates,
    ) -> Result<()> {
        let Some(teacher) = &self.cast.teacher else {
            return Ok(());
        };
        let shots = |source| {
            find_max_shots(self.spec, |strategy| {
                strategy.needs_explanations() && strategy.examples == source
            })
        };
        let shots = shots(ExampleSource::Random) + shots(ExampleSource::Nearest);
        let draws = (benchmark.question_count * shots) as f64;
        let pool_size = benchmark.pool_size as f64;
        let context = TeacherContext {
            spec: self.spec,
            model: teacher,
            templates,
        };
        let first_tokens = context.render_prompt(&benchmark.first)?.tokens();
        self.add_batch(&Batch {
            model: teacher,
            is_teacher: true,
            profile: RequestProfile::for_teacher(teacher.identity()),
            // Each pool question is explained once, however often it is drawn.
            request_count: pool_size * (1.0 - (-draws / pool_size).exp()),
            prompt_tokens: self.scale_to_mean_question(benchmark, first_tokens)?,
        });
        Ok(())
    }

    /// A prompt's tokens with a question of mean length instead of the first.
    fn scale_to_mean_question(&self, benchmark: &BenchmarkPreview, tokens: u32) -> Result<f64> {
        let first_tokens = count_question_tokens(self.cast, &benchmark.first)?;
        Ok(f64::from(tokens) - f64::from(first_tokens) + benchmark.mean_tokens)
    }

    fn add_batch(&mut self, batch: &Batch<'_>) {
        let (spec, totals) = (self.spec, &mut self.totals);
        let (history, prices): (_, Option<Prices>) = match batch.is_teacher {
            true => (
                &self.teacher_history,
                spec.teacher_model().and_then(|teacher| teacher.prices),
            ),
            false => (&self.subject_history, spec.model.prices),
        };
        let identity = batch.model.identity();
        let measured = history.estimate_completion_tokens(batch.profile);
        let completion_tokens = measured.unwrap_or_else(|| {
            let thinking = assume_thinking_tokens(batch, history).min(spec.thinking_tokens);
            if thinking > 0 {
                totals.notes.insert(format!(
                    "Assumes {} thinking tokens per reply of {}; the thinking limit allows {}.",
                    count(thinking),
                    identity.id,
                    count(spec.thinking_tokens)
                ));
            }
            (assume_reply_tokens(batch.profile.kind).min(spec.max_tokens) + thinking).into()
        });
        let requests = batch.request_count;
        if batch.profile.kind != ReplyKind::Loglik {
            totals.generations += requests;
        }
        totals.prompt_tokens += requests * batch.prompt_tokens;
        totals.completion_tokens += requests * completion_tokens;
        if let Some(prices) = prices {
            *totals.cost.get_or_insert_default() +=
                requests * prices.cost(batch.prompt_tokens, completion_tokens);
        } else if identity.endpoint.is_some() {
            let note = format!("{} has no prices, so its cost is not counted.", identity.id);
            totals.notes.insert(note);
        }
        let seconds = history.estimate_seconds(batch.profile, completion_tokens);
        if seconds.is_none() {
            totals.notes.insert(format!(
                "No time estimate: this installation has not yet timed such requests to {}.",
                identity.id
            ));
        }
        totals.seconds = (totals.seconds.zip(seconds)).map(|(sum, each)| sum + requests * each);
    }
}
