//! Checks requests and turns them into sequences, the scheduler's units of work.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use medladder_core::generation::Sampling;
use medladder_core::seed::Seed;
use medladder_engine_api::{End, Generate, Generated, Score};

use super::stop::{Decoder, StopRule};
use crate::limits::Limits;
use crate::step::{Draw, Query, Step};

pub struct Sequence {
    pub request: u64,
    /// The prompt, then what has been generated or is to be scored.
    pub tokens: Vec<u32>,
    prompt_length: usize,
    pub job: Job,
}

pub enum Job {
    Generate {
        sampling: Sampling,
        seed: Seed,
        stop: StopRule,
    },
    /// Continuations that differ only in their last token, and so need the same rows.
    Score(Vec<Continuation>),
}

pub struct Continuation {
    pub index: usize,
    tokens: Vec<u32>,
    pub likelihood: f64,
}

impl Sequence {
    pub fn generating(
        id: u64,
        request: Generate,
        limits: &Limits,
        decoder: &Result<Decoder, String>,
    ) -> Result<Self, String> {
        let decoding = &request.decoding;
        let sampling = decoding.sampling;
        if sampling.temperature < 0.0 || !(0.0..=1.0).contains(&sampling.top_p) {
            return Err("temperature must not be negative, and top_p must be from 0 to 1".into());
        }
        if decoding.max_tokens == 0 {
            return Err("max_tokens must be at least 1".into());
        }
        if decoding.stops.iter().any(String::is_empty) {
            return Err("a stop string is empty".into());
        }
        limits.check("the prompt", &request.prompt, 1)?;
        let decoder = match decoder {
            Ok(decoder) => decoder.clone(),
            Err(why) if StopRule::needs_text(&request) => {
                return Err(format!("stop strings and thinking need a tokenizer: {why}"));
            }
            Err(_) => Arc::new(|_: &[u32]| String::new()),
        };
        Ok(Self {
            request: id,
            prompt_length: request.prompt.len(),
            job: Job::Generate {
                sampling,
                seed: Seed::new(decoding.seed),
                stop: StopRule::new(&request, decoder),
            },
            tokens: request.prompt,
        })
    }

    pub fn scoring(id: u64, request: Score, limits: &Limits) -> Result<Vec<Self>, String> {
        if request.continuations.is_empty() {
            return Err("there is no continuation to score".into());
        }
        let mut groups: BTreeMap<Vec<u32>, Vec<Continuation>> = BTreeMap::new();
        for (index, tokens) in request.continuations.into_iter().enumerate() {
            limits.check("a continuation", &tokens, 0)?;
            let inputs = &tokens[..tokens.len() - 1];
            limits.check("the context", &request.context, inputs.len())?;
            groups
                .entry(inputs.to_vec())
                .or_default()
                .push(Continuation {
                    index,
                    tokens,
                    likelihood: 0.0,
                });
        }
        let sequences = groups.into_iter().map(|(inputs, continuations)| Self {
            request: id,
            tokens: [&request.context[..], &inputs].concat(),
            prompt_length: request.context.len(),
            job: Job::Score(continuations),
        });
        Ok(sequences.collect())
    }

    /// The part that other sequences may share. The last prompt token is always computed anew,
    /// since the cache does not keep its logits.
    pub fn prefix(&self) -> &[u32] {
        &self.tokens[..self.prompt_length - 1]
    }

    /// The most slots that it is known to need. The last token generated needs none.
    pub fn final_length(&self, context_length: usize) -> usize {
        match &self.job {
            Job::Generate { stop, .. } => {
                (self.prompt_length + stop.limit()).min(context_length) - 1
            }
            Job::Score(_) => self.tokens.len(),
        }
    }

    /// Adds the draw or the queries for `positions`, which are the last rows of `step`.
    pub fn ask(&self, positions: Range<usize>, step: &mut Step) {
        let row = |position| step.tokens.len() - (positions.end - position);
        match &self.job {
            Job::Generate { sampling, seed, .. } if positions.end == self.tokens.len() => {
                const STEPS: usize = 1 << 53;
                let index = (self.tokens.len() - self.prompt_length) as u64;
                step.draws.push(Draw {
                    row: row(positions.end - 1),
                    sampling: *sampling,
                    uniform: seed.at(index).below(STEPS) as f64 / STEPS as f64,
                });
            }
            Job::Generate { .. } => {}
            Job::Score(continuations) => {
                let first = self.prompt_length - 1;
                for position in positions.start.max(first)..positions.end {
                    let targets = continuations.iter().map(|c| c.tokens[position - first]);
                    step.queries.push(Query {
                        row: row(position),
                        targets: targets.collect(),
                    });
                }
            }
        }
    }

    /// Appends a drawn token, and returns the reply if that ends it.
    pub fn push(&mut self, token: u32, context_length: usize) -> Option<Generated> {
        let Job::Generate { stop, .. } = &mut self.job else {
            unreachable!("only generation draws tokens");
        };
        self.tokens.push(token);
        let generated = &self.tokens[self.prompt_length..];
        let is_full = self.tokens.len() >= context_length;
        let end = stop
            .check(generated)
            .or(is_full.then_some(End::ContextLimit))?;
        let tokens = generated[..generated.len() - usize::from(end == End::StopId)].to_vec();
        Some(Generated { tokens, end })
    }

    pub fn continuations(&mut self) -> &mut [Continuation] {
        match &mut self.job {
            Job::Score(continuations) => continuations,
            Job::Generate { .. } => &mut [],
        }
    }
}
