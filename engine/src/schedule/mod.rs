//! Chooses what each forward pass computes. It handles queues and slot numbers, never tensors.
//!
//! Every step takes one token from each generating sequence, and is filled up with prompt tokens.
//! A sequence is admitted only when the step has room left. So all earlier prompts are complete
//! by then, and it finds in the tree whatever it has in common with them.

mod cache;
mod sequence;
mod slots;
mod stop;
mod tree;

use std::collections::{HashMap, VecDeque};

use medladder_engine_api::{Answer, Generate, Score, Stats};

use crate::limits::Limits;
use crate::step::{Outcome, Step};
use cache::{Cache, Lease};
use sequence::{Job, Sequence};
pub use stop::Decoder;

/// Slots that a reply is given at a time.
const GROWTH: usize = 256;
/// Slots that admission leaves for each reply that may outgrow its lease.
const SPARE_PER_REPLY: usize = 32;
/// How far down the queue to look for a sequence that is mostly cached.
const LOOKAHEAD: usize = 256;
const NOT_FINITE: &str = "the model's logits are not finite, so its weights may be damaged";

pub type Finished = (u64, Result<Answer, String>);

pub struct Scheduler {
    limits: Limits,
    /// Or why there is none.
    decoder: Result<Decoder, String>,
    step_tokens: usize,
    cache: Cache,
    waiting: VecDeque<Sequence>,
    /// The oldest first.
    running: Vec<Running>,
    /// The results so far of each scoring request.
    scores: HashMap<u64, Vec<Option<f64>>>,
    pub stats: Stats,
}

struct Running {
    sequence: Sequence,
    lease: Lease,
    computed: usize,
    /// How many of the current step's queries are this sequence's.
    queries: usize,
}

impl Scheduler {
    /// The cache must hold one whole context, so that the oldest sequence can always finish.
    pub fn new(limits: Limits, cache_tokens: usize, step_tokens: usize) -> Self {
        assert!(cache_tokens >= limits.context_length && step_tokens > 0);
        Self {
            limits,
            decoder: Err("none was loaded".into()),
            step_tokens,
            cache: Cache::new(cache_tokens),
            waiting: VecDeque::new(),
            running: Vec::new(),
            scores: HashMap::new(),
            stats: Stats::default(),
        }
    }

    /// Stop strings and thinking need one.
    pub fn with_decoder(self, decoder: Result<Decoder, String>) -> Self {
        Self { decoder, ..self }
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.running.is_empty()
    }

    pub fn generate(&mut self, id: u64, request: Generate) -> Result<(), String> {
        let sequence = Sequence::generating(id, request, &self.limits, &self.decoder)?;
        self.waiting.push_back(sequence);
        Ok(())
    }

    pub fn score(&mut self, id: u64, request: Score) -> Result<(), String> {
        let count = request.continuations.len();
        let sequences = Sequence::scoring(id, request, &self.limits)?;
        self.waiting.extend(sequences);
        self.scores.insert(id, vec![None; count]);
        Ok(())
    }

    pub fn cancel(&mut self, id: u64) {
        self.scores.remove(&id);
        self.waiting.retain(|sequence| sequence.request != id);
        for running in self.running.extract_if(.., |r| r.sequence.request == id) {
            self.cache.release(running.lease);
        }
    }

    /// Plans one step, has `forward` compute it, and returns the requests that it finished.
    /// The scheduler must not be idle.
    pub fn advance(&mut self, forward: impl FnOnce(&Step) -> Outcome) -> Vec<Finished> {
        self.grow_leases();
        let mut step = Step::default();
        let mut index = 0;
        while step.tokens.len() < self.step_tokens && (index < self.running.len() || self.admit()) {
            self.add_rows(index, &mut step);
            index += 1;
        }
        assert_eq!(index, self.running.len(), "a running sequence was left out");
        self.stats.steps += 1;
        self.stats.computed_tokens += step.tokens.len() as u64;
        self.record(forward(&step))
    }

    /// Gives each sequence a slot for its newest token. When none is left, the youngest sequence
    /// returns to the queue. It keeps its tokens, so its reply is not affected.
    fn grow_leases(&mut self) {
        let mut index = 0;
        while let Some(running) = self.running.get_mut(index) {
            let capacity = running.lease.capacity();
            if capacity >= running.sequence.tokens.len() {
                index += 1;
            } else if self.cache.available() > 0 {
                let wanted = running.sequence.final_length(self.limits.context_length) - capacity;
                let fair_share = (self.cache.available() / 4).clamp(1, GROWTH);
                self.cache.grow(&mut running.lease, wanted.min(fair_share));
            } else {
                let mut youngest = self.running.pop().expect("one is at the index");
                self.cache.release(youngest.lease);
                for continuation in youngest.sequence.continuations() {
                    continuation.likelihood = 0.0;
                }
                self.waiting.push_front(youngest.sequence);
                self.stats.preemptions += 1;
            }
        }
    }

    /// Starts one waiting sequence, if the cache has room. One that is mostly cached goes first:
    /// it is cheap now, and can attend to the prefix together with the others that share it.
    fn admit(&mut self) -> bool {
        let is_mostly_cached = |sequence: &Sequence| {
            2 * self.cache.cached_length(sequence.prefix()) > sequence.tokens.len()
        };
        let mut nearby = self.waiting.iter().take(LOOKAHEAD);
        let index = nearby.position(is_mostly_cached).unwrap_or(0);
        let Some(sequence) = self.waiting.get(index) else {
            return false;
        };
        let context_length = self.limits.context_length;
        let length = (sequence.tokens.len() + GROWTH).min(sequence.final_length(context_length));
        let may_grow = |r: &&Running| r.lease.capacity() < r.sequence.final_length(context_length);
        let spare = SPARE_PER_REPLY * self.running.iter().filter(may_grow).count();
        let Some(lease) = self.cache.lease(sequence.prefix(), length, spare) else {
            return false;
        };
        self.stats.reused_tokens += lease.shared() as u64;
        self.running.push(Running {
            sequence: self.waiting.remove(index).expect("just read"),
            computed: lease.shared(),
            lease,
            queries: 0,
        });
        true
    }

    fn add_rows(&mut self, index: usize, step: &mut Step) {
        let running = &mut self.running[index];
        let sequence = &running.sequence;
        let room = self.step_tokens - step.tokens.len();
        let positions = running.computed..sequence.tokens.len().min(running.computed + room);
        running.computed = positions.end;
        step.push_run(
            &sequence.tokens[positions.clone()],
            running.lease.keys(positions.end),
        );
        let earlier_queries = step.queries.len();
        sequence.ask(positions, step);
        running.queries = step.queries.len() - earlier_queries;
        // Each layer stores all of a step's keys before it attends, so this step may use them too.
        if running.computed >= sequence.prefix().len() {
            self.cache.share(&mut running.lease, sequence.prefix());
        }
    }

    fn record(&mut self, outcome: Outcome) -> Vec<Finished> {
        let mut tokens = outcome.tokens.into_iter();
        let mut likelihoods = outcome.likelihoods.into_iter();
        let mut finished = Vec::new();
        for mut running in std::mem::take(&mut self.running) {
            let sequence = &mut running.sequence;
            for values in likelihoods.by_ref().take(running.queries) {
                for (continuation, value) in sequence.continuations().iter_mut().zip(values) {
                    continuation.likelihood += value;
                }
            }
            if running.computed < sequence.tokens.len() {
                self.running.push(running);
                continue;
            }
            let answer = match sequence.job {
                Job::Score(_) => self.record_scores(sequence),
                Job::Generate { .. } => match tokens.next().expect("one token for each draw") {
                    None => Some(Err(NOT_FINITE.into())),
                    Some(token) => {
                        self.stats.generated_tokens += 1;
                        let Some(reply) = sequence.push(token, self.limits.context_length) else {
                            self.running.push(running);
                            continue;
                        };
                        Some(Ok(Answer::Generated(reply)))
                    }
                },
            };
            finished.extend(answer.map(|answer| (sequence.request, answer)));
            self.cache.release(running.lease);
        }
        finished
    }

    /// The request's answer, once this was the last of its sequences.
    fn record_scores(&mut self, sequence: &mut Sequence) -> Option<Result<Answer, String>> {
        let scores = self.scores.get_mut(&sequence.request)?;
        for continuation in sequence.continuations() {
            scores[continuation.index] = Some(continuation.likelihood);
        }
        let scores: Vec<f64> = scores.iter().copied().collect::<Option<_>>()?;
        self.scores.remove(&sequence.request);
        Some(match scores.iter().all(|score| score.is_finite()) {
            true => Ok(Answer::Scores(scores)),
            false => Err(NOT_FINITE.into()),
        })
    }
}
