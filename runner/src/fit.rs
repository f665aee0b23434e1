//! Makes prompts fit a model's context by leaving out whole examples, never by cutting text.

use medladder_core::generation::Prompt;
use medladder_core::prompt::{Shot, question_prompts};
use medladder_core::question::Question;
use medladder_core::sample::question_seed;
use medladder_core::shuffle::{Order, shuffled_orders};
use medladder_core::spec::RunSpec;
use medladder_core::strategy::Strategy;
use medladder_core::template::CompiledTemplates;
use medladder_models::{Rendered, ResolvedModel};

/// One question under one strategy, as it is put to one model.
pub struct Asking<'a> {
    pub spec: &'a RunSpec,
    pub model: &'a ResolvedModel,
    pub templates: &'a CompiledTemplates,
    pub strategy: &'a Strategy,
    pub question: &'a Question,
}

pub struct Fitted {
    /// How many of the first shots, the farthest, were left out.
    pub dropped: usize,
    /// One per vote. They all have the same examples.
    pub votes: Vec<(Order, Rendered)>,
    /// Below the run's limit only when no example is left to drop, and zero if the question alone does not fit.
    pub max_tokens: u32,
}

/// How many tokens a reply may have after this prompt, up to `wanted`.
pub fn room_for_reply(model: &ResolvedModel, prompt: &Rendered, wanted: u32) -> u32 {
    model.identity().context_length.map_or(wanted, |context| {
        context.saturating_sub(prompt.tokens()).min(wanted)
    })
}

impl Asking<'_> {
    /// Leaves out at least `dropped` shots.
    pub fn fit(&self, shots: &[Shot<'_>], mut dropped: usize) -> anyhow::Result<Fitted> {
        let Self {
            spec,
            model,
            templates,
            strategy,
            question,
        } = *self;
        let orders = if strategy.shuffle {
            shuffled_orders(
                &question.options,
                strategy.votes.into(),
                question_seed(spec.seed, question).named("orders"),
            )
        } else {
            vec![Order::original(question.options.len()); strategy.votes.into()]
        };
        loop {
            let prompts = question_prompts(
                templates,
                model.identity().format,
                strategy,
                &shots[dropped..],
                question,
                &orders,
            )?;
            let rendered = prompts
                .iter()
                .map(|prompt: &Prompt| model.render(prompt))
                .collect::<Result<Vec<_>, _>>()?;
            let max_tokens = rendered.iter().fold(spec.max_tokens, |room, prompt| {
                room_for_reply(model, prompt, room)
            });
            if max_tokens == spec.max_tokens || dropped == shots.len() {
                return Ok(Fitted {
                    dropped,
                    votes: orders.into_iter().zip(rendered).collect(),
                    max_tokens,
                });
            }
            dropped += 1;
        }
    }
}
