//! The scheduler against a model whose output is a hash of everything that it reads from the cache.

use std::collections::{BTreeMap, BTreeSet};

use medladder_core::seed::Seed;
use medladder_engine::limits::Limits;
use medladder_engine::schedule::Scheduler;
use medladder_engine::step::{Outcome, Step};
use medladder_engine_api::{Answer, End, Generate, Generated, Score};

use crate::{assert_says, greedy};

const VOCAB: usize = 1000;

fn scheduler(context_length: usize, cache_tokens: usize, step_tokens: usize) -> Scheduler {
    let limits = Limits {
        vocab: VOCAB,
        context_length,
    };
    Scheduler::new(limits, cache_tokens, step_tokens)
}

fn digest(tokens: &[u32]) -> Seed {
    tokens
        .iter()
        .fold(Seed::new(0), |seed, &token| seed.at(token))
}

fn likelihood(history: &[u32], target: u32) -> f64 {
    -(digest(history).at(target).below(100) as f64)
}

struct Harness {
    scheduler: Scheduler,
    step_tokens: usize,
    /// The position and token in each slot.
    cache: Vec<(usize, u32)>,
    answers: BTreeMap<u64, Answer>,
    most_spans: usize,
}

impl Harness {
    fn new(context_length: usize, cache_tokens: usize, step_tokens: usize) -> Self {
        Self {
            scheduler: scheduler(context_length, cache_tokens, step_tokens),
            step_tokens,
            cache: vec![(usize::MAX, 0); cache_tokens],
            answers: BTreeMap::new(),
            most_spans: 0,
        }
    }

    fn advance(&mut self) {
        let forward = |step: &Step| {
            assert!((1..=self.step_tokens).contains(&step.tokens.len()));
            assert_eq!(BTreeSet::from_iter(&step.slots).len(), step.slots.len());
            for (row, &slot) in step.slots.iter().enumerate() {
                self.cache[slot] = (step.positions[row], step.tokens[row]);
            }
            let spans = step.spans();
            let mut history = |row: usize| -> Vec<u32> {
                let own = spans.iter().filter(|span| span.rows.contains(&row));
                self.most_spans = self.most_spans.max(own.clone().count());
                let sights = own.flat_map(|span| step.sights(span, None));
                let slots = sights
                    .filter(|sight| sight.row == row)
                    .flat_map(|sight| sight.slots);
                let mut seen: Vec<_> = slots.map(|slot| self.cache[slot]).collect();
                seen.sort_unstable();
                assert!(seen.iter().map(|entry| entry.0).eq(0..=step.positions[row]));
                seen.into_iter().map(|entry| entry.1).collect()
            };
            let mut outcome = Outcome::default();
            for draw in &step.draws {
                outcome
                    .tokens
                    .push(Some(digest(&history(draw.row)).below(VOCAB) as u32));
            }
            for query in &step.queries {
                let history = history(query.row);
                let values = query
                    .targets
                    .iter()
                    .map(|&target| likelihood(&history, target));
                outcome.likelihoods.push(values.collect());
            }
            outcome
        };
        for (id, answer) in self.scheduler.advance(forward) {
            assert!(self.answers.insert(id, answer.unwrap()).is_none());
        }
    }

    fn finish(&mut self) {
        while !self.scheduler.is_idle() {
            self.advance();
        }
    }
}

fn expected_reply(request: &Generate, context_length: usize) -> Answer {
    let mut all = request.prompt.clone();
    let end = loop {
        let token = digest(&all).below(VOCAB) as u32;
        if request.stop_ids.contains(&token) {
            break End::StopId;
        }
        all.push(token);
        if all.len() - request.prompt.len() == request.decoding.max_tokens as usize {
            break End::ReplyLimit;
        } else if all.len() == context_length {
            break End::ContextLimit;
        }
    };
    let tokens = all.split_off(request.prompt.len());
    Answer::Generated(Generated { tokens, end })
}

fn expected_scores(request: &Score) -> Answer {
    let score = |tokens: &Vec<u32>| {
        let history = |at: usize| [&request.context[..], &tokens[..at]].concat();
        (0..tokens.len())
            .map(|at| likelihood(&history(at), tokens[at]))
            .sum()
    };
    Answer::Scores(request.continuations.iter().map(score).collect())
}

fn text(seed: Seed, length: usize) -> Vec<u32> {
    (0..length as u64)
        .map(|at| seed.at(at).below(VOCAB) as u32)
        .collect()
}

/// Prompts that branch from each other at several depths, and are often equal or nested.
fn branching_prompt(seed: Seed) -> Vec<u32> {
    let part = |depth: u32| text(Seed::new(depth).at(seed.at(depth).below(2) as u64), 40);
    let mut prompt: Vec<u32> = (0..4).flat_map(part).collect();
    prompt.truncate(1 + seed.named("length").below(200));
    prompt
}

#[test]
fn any_mix_of_requests_cancellations_and_cache_sizes_gives_the_one_at_a_time_results() {
    const CONTEXT: usize = 500;
    let mut preemptions = 0;
    for trial in (0..24).map(Seed::new) {
        let cache_tokens = CONTEXT + trial.named("cache").below(4) * 400;
        let mut harness = Harness::new(CONTEXT, cache_tokens, 1 + trial.named("step").below(90));
        let mut expected = BTreeMap::new();
        for id in 0..30 {
            let seed = trial.at(id);
            let pick = |name, count| seed.named(name).below(count);
            if pick("kind", 3) == 0 {
                let continuation = |at: u32| text(seed.at(at / 2), 1 + seed.at(at).below(20));
                let request = Score {
                    context: branching_prompt(seed),
                    continuations: (0..4).map(continuation).collect(),
                };
                expected.insert(id, expected_scores(&request));
                harness.scheduler.score(id, request).unwrap();
            } else {
                let mut request = greedy(&branching_prompt(seed), [3, 40, 450][pick("limit", 3)]);
                request.stop_ids = vec![7, id as u32];
                expected.insert(id, expected_reply(&request, CONTEXT));
                harness.scheduler.generate(id, request).unwrap();
            }
            for _ in 0..pick("wait", 6) {
                if !harness.scheduler.is_idle() {
                    harness.advance();
                }
            }
            let cancelled = id.saturating_sub(pick("which", 8) as u64);
            if pick("cancel", 5) == 0 && !harness.answers.contains_key(&cancelled) {
                harness.scheduler.cancel(cancelled);
                expected.remove(&cancelled);
            }
        }
        harness.finish();
        assert_eq!(harness.answers, expected);
        preemptions += harness.scheduler.stats.preemptions;

        // A request that needs every slot shows that none has leaked.
        if cache_tokens == CONTEXT {
            let request = Score {
                context: text(trial, CONTEXT),
                continuations: vec![vec![1]],
            };
            harness.scheduler.score(99, request).unwrap();
            harness.finish();
        }
    }
    assert!(preemptions > 0, "no trial filled the cache");
}

fn vote(question: u32, vote: u32) -> Generate {
    let seed = Seed::new(question);
    let mut own = text(seed.named("own").at(vote), 5);
    own[0] = vote;
    greedy(&[vec![question], text(seed, 229), own].concat(), 20)
}

#[test]
fn a_prefix_is_computed_once_however_the_requests_interleave() {
    let mut harness = Harness::new(410, 5000, 26);
    for (id, (index, question)) in (0..).zip((0..5).flat_map(|v| (0..40).map(move |q| (v, q)))) {
        harness
            .scheduler
            .generate(id, vote(question, index))
            .unwrap();
    }
    harness.finish();
    let stats = harness.scheduler.stats;
    assert_eq!(stats.computed_tokens, 40 * (230 + 5 * (5 + 19)));
    assert!(
        stats.steps < stats.computed_tokens / 26 + 25,
        "steps were not kept full"
    );
    assert!(harness.most_spans <= 6, "{} spans", harness.most_spans);
}

#[test]
fn a_finished_prompt_is_kept_until_its_room_is_needed() {
    let mut harness = Harness::new(410, 600, 64);
    let mut reused = |id, question| {
        let before = harness.scheduler.stats.reused_tokens;
        harness.scheduler.generate(id, vote(question, 0)).unwrap();
        harness.finish();
        harness.scheduler.stats.reused_tokens - before
    };
    let order = [1, 2, 1, 3, 1, 2];
    let found: Vec<u64> = (0..)
        .zip(order)
        .map(|(id, question)| reused(id, question))
        .collect();
    assert_eq!(found, [0, 0, 234, 0, 234, 0]);
}

#[test]
fn single_token_continuations_take_one_pass() {
    let mut harness = Harness::new(410, 600, 64);
    let request = Score {
        context: text(Seed::new(1), 50),
        continuations: (0..4).map(|token| vec![token]).collect(),
    };
    harness.scheduler.score(0, request).unwrap();
    harness.finish();
    let stats = harness.scheduler.stats;
    assert_eq!((stats.steps, stats.computed_tokens), (1, 50));
}

#[test]
fn bad_requests_are_refused_with_the_reason() {
    let mut scheduler = scheduler(10, 10, 4);
    let mut refusal = |change: fn(&mut Generate)| {
        let mut request = greedy(&[1, 2], 3);
        change(&mut request);
        scheduler.generate(0, request).unwrap_err()
    };
    assert_says(refusal(|r| r.prompt.clear()), "no tokens");
    assert_says(refusal(|r| r.prompt = vec![1; 10]), "needs 11 positions");
    assert_says(refusal(|r| r.prompt[1] = 1000), "token id 1000");
    assert_says(refusal(|r| r.decoding.max_tokens = 0), "max_tokens");
    assert_says(refusal(|r| r.decoding.sampling.top_p = 1.5), "top_p");
    assert_says(refusal(|r| r.decoding.stops = vec![String::new()]), "empty");
    assert_says(
        refusal(|r| r.decoding.stops = vec!["x".into()]),
        "need a tokenizer",
    );

    let mut refusal = |context: &[u32], continuations| {
        let context = context.to_vec();
        scheduler
            .score(
                0,
                Score {
                    context,
                    continuations,
                },
            )
            .unwrap_err()
    };
    assert_says(refusal(&[1], vec![]), "no continuation");
    assert_says(refusal(&[1], vec![vec![1], vec![]]), "no tokens");
    assert_says(refusal(&[], vec![vec![1]]), "no tokens");
    assert_says(refusal(&[1; 9], vec![vec![1; 3]]), "needs 11 positions");
    assert!(scheduler.is_idle());
}
