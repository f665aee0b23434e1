//! Refuses a run whose typical prompt does not fit a model's context.
//!
//! A few overlong questions are no reason to refuse: they are recorded as too long.

use medladder_core::format::count;
use medladder_core::generation::Prompt;
use medladder_core::prompt::loglik_prompt;
use medladder_core::spec::RunSpec;
use medladder_core::strategy::Scoring;
use medladder_core::template::CompiledTemplates;
use medladder_models::ResolvedModel;

use super::BenchmarkPreview;
use super::estimate::DIRECT_TOKENS;
use crate::cast::Cast;
use crate::fit::Asking;
use crate::teacher::TeacherContext;
use crate::{Lab, LabError, Result};

impl Lab {
    pub(crate) async fn check_context_lengths(&self, spec: &RunSpec, cast: &Cast) -> Result<()> {
        let mut models = [&cast.subject].into_iter().chain(&cast.teacher);
        if models.all(|model| model.identity().context_length.is_none()) {
            return Ok(());
        }
        for name in &spec.benchmarks {
            let benchmark = self.preview_benchmark(spec, cast, name).await?;
            benchmark.check_context_lengths(spec, cast)?;
        }
        Ok(())
    }
}

impl BenchmarkPreview {
    pub(super) fn check_context_lengths(&self, spec: &RunSpec, cast: &Cast) -> Result<()> {
        let templates = CompiledTemplates::new(&spec.templates, &spec.strategies, self.family)?;
        let answer_tokens = DIRECT_TOKENS.min(spec.max_tokens);
        for strategy in &spec.strategies {
            let model = cast.subject.for_strategy(strategy)?;
            let purpose = format!("the strategy {}", strategy.name);
            if strategy.scoring == Scoring::Loglik {
                let prompt = Prompt::Plain(loglik_prompt(self.family, &self.median).context);
                self.require_context(&model, &purpose, model.render(&prompt)?.tokens())?;
                continue;
            }
            let asking = Asking {
                spec,
                model: &model,
                templates: &templates,
                strategy,
                question: &self.median,
            };
            let prompt_tokens = asking.fit(&[], 0)?.votes[0].1.tokens();
            self.require_context(&model, &purpose, prompt_tokens + answer_tokens)?;
            // Another benchmark's examples say little about this one's.
            if !self.uses_sample_bank {
                self.require_one_example(&asking)?;
            }
        }
        if let Some(teacher) = &cast.teacher {
            let context = TeacherContext {
                spec,
                model: teacher,
                templates: &templates,
            };
            let prompt_tokens = context.render_prompt(&self.median)?.tokens();
            self.require_context(teacher, "the teacher", prompt_tokens + answer_tokens)?;
        }
        Ok(())
    }

    fn require_context(&self, model: &ResolvedModel, purpose: &str, tokens: u32) -> Result<()> {
        match model.identity().context_length {
            Some(context_length) if context_length < tokens => Err(LabError::Refused(format!(
                "The context length of {}, {} tokens, is too short: for {purpose}, a typical question of {} needs about {} tokens. Raise the context length, or choose another model.",
                model.identity().id,
                count(context_length),
                self.name,
                count(tokens)
            ))),
            _ => Ok(()),
        }
    }

    /// Without any example, the strategy's score would be a zero-shot score under another name.
    fn require_one_example(&self, asking: &Asking<'_>) -> Result<()> {
        let identity = asking.model.identity();
        let shots = self.select_shots(asking.strategy);
        let shortest = shots.into_iter().min_by_key(|shot| {
            let context = shot.question.context.as_ref();
            shot.question.stem.len() + context.map_or(0, String::len)
        });
        match shortest.zip(identity.context_length) {
            Some((shot, context_length)) if asking.fit(&[shot], 0)?.dropped > 0 => {
                Err(LabError::Refused(format!(
                    "The context length of {}, {} tokens, is too short: beside a typical question of {} and the reply limit of {} tokens, the strategy {} has no room for an example. Raise the context length, or lower the reply limit.",
                    identity.id,
                    count(context_length),
                    self.name,
                    count(asking.spec.max_tokens),
                    asking.strategy.name
                )))
            }
            _ => Ok(()),
        }
    }
}
