//! Compares fast kernels with the plain ones, operation by operation, on random inputs.
//!
//! The steps come from the real scheduler, so they have shared prefixes, prompts in several
//! chunks, replies in progress and reused slots.

use anyhow::{Result, ensure};
use medladder_core::generation::{Decoding, Sampling};
use medladder_core::model::Precision;
use medladder_core::seed::Seed;
use medladder_engine_api::{Generate, LanguageConfig};
use tch::{Device, Kind, Tensor};

use super::plain::Plain;
use super::{HeadNorms, Kernels, Role, value_kind};
use crate::limits::Limits;
use crate::rope::Rope;
use crate::sampling::sample;
use crate::schedule::Scheduler;
use crate::step::{Outcome, Step};
use crate::weights::{Matrix, Source};

/// How much to check with.
#[derive(Clone, Copy)]
pub struct Trial {
    pub seed: u32,
    pub longest_prefix: usize,
    pub step_tokens: usize,
}

/// Fails with the name of the first operation that disagrees.
pub fn check<K: Kernels>(
    fast: &K,
    config: &LanguageConfig,
    precision: Precision,
    trial: Trial,
) -> Result<()> {
    tch::manual_seed(trial.seed.into());
    let mut layer = Layer::new(fast, config, precision, trial)?;
    let mut scheduler = random_work(config, trial);
    let mut result = Ok(());
    while result.is_ok() && !scheduler.is_idle() {
        scheduler.advance(|step| {
            result = layer.compare(step);
            Outcome {
                tokens: vec![Some(0); step.draws.len()],
                likelihoods: Vec::new(),
            }
        });
    }
    result
}

const OWN_TOKENS: usize = 24;
const REPLY_TOKENS: usize = 4;

fn cache_tokens(trial: Trial) -> usize {
    2 * trial.longest_prefix + 4 * (OWN_TOKENS + REPLY_TOKENS)
}

fn random_work(config: &LanguageConfig, trial: Trial) -> Scheduler {
    let limits = Limits {
        vocab: config.vocab,
        context_length: cache_tokens(trial),
    };
    let mut scheduler = Scheduler::new(limits, cache_tokens(trial), trial.step_tokens);
    let tokens = |seed: Seed, count: usize| {
        (0..count as u64).map(move |index| seed.at(index).below(config.vocab) as u32)
    };
    let long = trial.longest_prefix;
    for (group, longest) in (0u64..).zip([long, 3, long, long / 4]) {
        let seed = Seed::new(trial.seed).at(group);
        let shared = longest - seed.below(longest / 2);
        for member in 0..3 {
            let own = seed.named("own").at(member);
            let prompt = tokens(seed, shared).chain(tokens(own, 1 + own.below(OWN_TOKENS)));
            let request = Generate {
                prompt: prompt.collect(),
                decoding: Decoding {
                    sampling: Sampling::default(),
                    seed: own.for_request(),
                    max_tokens: REPLY_TOKENS as u32,
                    thinking_tokens: 0,
                    stops: Vec::new(),
                },
                stop_ids: Vec::new(),
                starts_in_thinking: false,
            };
            let id = 3 * group + member;
            scheduler.generate(id, request).expect("a valid request");
        }
    }
    scheduler
}

/// One thing in its fast form and in its plain form.
type Both<Fast, Plain> = (Fast, Plain);
type Linears<K> = Both<<K as Kernels>::Linear, super::plain::Linear>;
type Caches<K> = Both<<K as Kernels>::Cache, super::plain::Cache>;

/// A layer with random weights. Both forms of an operation get the same input.
struct Layer<'a, K: Kernels> {
    fast: &'a K,
    plain: Plain,
    config: &'a LanguageConfig,
    precision: Precision,
    rope: Rope,
    norm: Tensor,
    head_norms: Option<HeadNorms>,
    qkv: Linears<K>,
    gate_up: Linears<K>,
    down: Linears<K>,
    output: Linears<K>,
    caches: Vec<(Option<usize>, Caches<K>)>,
}

impl<'a, K: Kernels> Layer<'a, K> {
    fn new(
        fast: &'a K,
        config: &'a LanguageConfig,
        precision: Precision,
        trial: Trial,
    ) -> Result<Self> {
        let device = fast.device();
        let plain = Plain::new(config, precision, device);
        let linears = |outputs, inputs, has_bias, role| -> Result<Linears<K>> {
            let matrix =
                Source::Random.matrix(&[(String::new(), outputs)], inputs, has_bias, device)?;
            let copy = Matrix {
                weight: matrix.weight.shallow_clone(),
                bias: matrix.bias.as_ref().map(Tensor::shallow_clone),
            };
            Ok((fast.linear(matrix, role), plain.linear(copy, role)))
        };
        let norm = |size| Source::Random.vector("", size, device);
        let (hidden, inner) = (config.hidden, config.intermediate);
        // Real windows are longer than these prompts, and would never cut anything.
        let short_window = config
            .windows
            .iter()
            .flatten()
            .min()
            .map(|&window| window.min(37));
        let windows = [None].into_iter().chain(short_window.map(Some));
        let slots = cache_tokens(trial);
        Ok(Self {
            rope: Rope::new(config, device),
            norm: norm(hidden)?,
            head_norms: match config.head_norms {
                true => Some(HeadNorms {
                    query: norm(config.head_dim)?,
                    key: norm(config.head_dim)?,
                }),
                false => None,
            },
            qkv: linears(
                config.qkv_width(),
                hidden,
                config.qkv_bias,
                Role::Projection,
            )?,
            gate_up: linears(2 * inner, hidden, config.mlp_bias, Role::Gated)?,
            down: linears(hidden, inner, config.mlp_bias, Role::Projection)?,
            output: linears(config.vocab, hidden, false, Role::Output)?,
            caches: windows
                .map(|window| (window, (fast.cache(slots), plain.cache(slots))))
                .collect(),
            fast,
            plain,
            config,
            precision,
        })
    }

    fn compare(&mut self, step: &Step) -> Result<()> {
        let (fast, plain, precision) = (self.fast, &self.plain, self.precision);
        let agree = |name, fast: &Tensor, plain: &Tensor| agree(name, fast, plain, precision);
        let shape = [step.tokens.len() as i64, self.config.hidden as i64];
        let mut residual = Tensor::randn(shape, (Kind::Float, fast.device())) * 3.0;
        let mut plain_residual = residual.copy();

        let normed = fast.add_norm(&mut residual, None, &self.norm);
        agree(
            "the norm",
            &normed,
            &plain.add_norm(&mut plain_residual, None, &self.norm),
        )?;
        let qkv = fast.project(&normed, &self.qkv.0);
        agree("a projection", &qkv, &plain.project(&normed, &self.qkv.1))?;

        let rotations = self.rope.table(&step.positions);
        let norms = self.head_norms.as_ref();
        let plain_qkv = qkv.to_kind(value_kind(precision));
        for (window, caches) in &mut self.caches {
            let plans = (
                fast.plan(step, *window, &rotations),
                plain.plan(step, *window, &rotations),
            );
            agree(
                "attention",
                &fast.attend(&qkv, norms, &mut caches.0, &plans.0),
                &plain.attend(&plain_qkv, norms, &mut caches.1, &plans.1),
            )?;
        }

        let gated = fast.gate(&normed, &self.gate_up.0);
        agree("the gate", &gated, &plain.gate(&normed, &self.gate_up.1))?;
        let update = fast.project(&gated, &self.down.0);
        agree(
            "a projection",
            &update,
            &plain.project(&gated, &self.down.1),
        )?;
        let normed = fast.add_norm(&mut residual, Some(&update), &self.norm);
        let plain_normed = plain.add_norm(&mut plain_residual, Some(&update), &self.norm);
        agree("the norm", &normed, &plain_normed)?;
        agree("the residual", &residual, &plain_residual)?;

        if !step.draws.is_empty() {
            let rows = normed.narrow(0, 0, step.draws.len() as i64);
            let logits = fast.logits(&rows, &self.output.0);
            ensure!(logits.kind() == Kind::Float, "the logits are not f32");
            agree("the logits", &logits, &plain.logits(&rows, &self.output.1))?;
            // Equal logits may be ranked either way, so the choices are compared by their logits.
            let on_cpu = logits.to_device(Device::Cpu);
            let values = |tokens: Vec<Option<u32>>| -> Vec<Option<f64>> {
                let value = |row, token: u32| on_cpu.double_value(&[row, token.into()]);
                (0..)
                    .zip(tokens)
                    .map(|(row, token)| Some(value(row, token?)))
                    .collect()
            };
            let chosen = sample(&logits, &step.draws, |logits, count| {
                fast.top(logits, count)
            });
            let expected = sample(&on_cpu, &step.draws, |logits, count| {
                plain.top(logits, count)
            });
            ensure!(values(chosen) == values(expected), "sampling differs");
        }
        Ok(())
    }
}

/// Judges by the worst row, so that one wrong sequence cannot hide among the others.
fn agree(name: &str, fast: &Tensor, plain: &Tensor, precision: Precision) -> Result<()> {
    let tolerance = match precision {
        Precision::F32 => 1e-4,
        Precision::Bf16 | Precision::Fp8 => 0.03,
    };
    ensure!(fast.size() == plain.size(), "{name} has the wrong shape");
    let (fast, plain) = (fast.to_kind(Kind::Float), plain.to_kind(Kind::Float));
    let length = |rows: &Tensor| rows.norm_scalaropt_dim(2, 1, false);
    let error = (length(&(fast - &plain)) / length(&plain))
        .max()
        .double_value(&[]);
    ensure!(
        error <= tolerance,
        "{name} has a relative error of {error:.2e}, where {tolerance:.0e} is allowed"
    );
    Ok(())
}
