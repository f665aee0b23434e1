//! Questions as token ids, and the driving of engines through them.

use std::cell::RefCell;
use std::time::Instant;

use anyhow::{Result, ensure};
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};
use medladder_core::generation::{Decoding, Sampling};
use medladder_core::seed::Seed;
use medladder_engine_api::{End, Engine, Generate};
use serde::Serialize;

use crate::report::Report;

pub const VOTES: u32 = 5;
pub const SHARED_TOKENS: usize = 2300;
pub const OWN_TOKENS: usize = 50;
pub const EXPLAINED_TOKENS: u32 = 200;
pub const DIRECT_TOKENS: u32 = 5;

/// Never written, but looked for after every token as a real stop string is.
const STOP: &str = "\n\n### A question that no model asks:";

#[derive(Clone, Serialize)]
pub struct Prompt {
    pub tokens: Vec<u32>,
    pub reply_tokens: u32,
}

/// Its prompts are submitted together.
pub type Question = Vec<Prompt>;

/// Random tokens, so that questions share nothing with each other.
pub fn reference_question(index: u32, vocab: usize) -> Question {
    let draw =
        |seed: Seed, count: usize| (0..count as u64).map(move |at| seed.at(at).below(vocab) as u32);
    let seed = Seed::new(index);
    let vote = |vote| Prompt {
        tokens: draw(seed, SHARED_TOKENS)
            .chain(draw(seed.named("vote").at(vote), OWN_TOKENS))
            .collect(),
        reply_tokens: EXPLAINED_TOKENS,
    };
    (0..VOTES).map(vote).collect()
}

/// Keeps `in_flight` items submitted to each engine until all are done. Returns the seconds taken.
pub async fn drive<T>(
    engines: &[Engine],
    items: &[T],
    in_flight: usize,
    run: impl AsyncFn(&Engine, usize, &T) -> Result<()>,
) -> Result<f64> {
    let left = RefCell::new(items.iter().enumerate());
    let start = Instant::now();
    try_join_all(engines.iter().map(|engine| {
        stream::iter(std::iter::from_fn(|| left.borrow_mut().next()))
            .map(|(index, item)| run(engine, index, item))
            .buffer_unordered(in_flight)
            .try_collect::<()>()
    }))
    .await?;
    Ok(start.elapsed().as_secs_f64())
}

pub async fn answer(engine: &Engine, index: usize, question: &Question, stops: bool) -> Result<()> {
    let replies = question.iter().zip(0u32..).map(|(prompt, vote)| {
        engine.generate(Generate {
            prompt: prompt.tokens.clone(),
            decoding: Decoding {
                sampling: Sampling::default(),
                seed: Seed::new(vote).at(index as u64).for_request(),
                max_tokens: prompt.reply_tokens,
                thinking_tokens: 0,
                stops: stops.then(|| STOP.into()).into_iter().collect(),
            },
            stop_ids: Vec::new(),
            starts_in_thinking: false,
        })
    });
    for reply in try_join_all(replies).await? {
        let end = reply.end;
        ensure!(
            end == End::ReplyLimit,
            "a reply ended early ({end:?}), which would flatter the time"
        );
    }
    Ok(())
}

/// Adds what the engines counted, and stops them.
pub async fn finish(engines: Vec<Engine>, seconds: f64, report: Report) -> Result<Report> {
    let stats = try_join_all(engines.iter().map(Engine::stats)).await?;
    let total =
        |count: fn(&medladder_engine_api::Stats) -> u64| stats.iter().map(count).sum::<u64>();
    let computed = total(|stats| stats.computed_tokens);
    let busy: f64 = stats.iter().map(|stats| stats.busy_seconds).sum();
    for engine in &engines {
        engine.shutdown().await;
    }
    Ok(report
        .with("tokens_per_second", computed as f64 / seconds)
        .with(
            "generated_tokens_per_second",
            total(|s| s.generated_tokens) as f64 / seconds,
        )
        .with("device_busy_share", busy / seconds / engines.len() as f64)
        .with("computed_tokens", computed)
        .with("reused_tokens", total(|stats| stats.reused_tokens))
        .with("forward_passes", total(|stats| stats.steps))
        .with("preemptions", total(|stats| stats.preemptions))
        .with("kernels", &engines[0].ready().kernels)
        .with("cache_tokens", engines[0].ready().cache_tokens))
}
