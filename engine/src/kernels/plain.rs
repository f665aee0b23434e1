//! The model's operations in ordinary libtorch calls, one sequence at a time, on any device.
//!
//! The fast kernels are checked against these. They also serve where no fast kernel applies.

use medladder_core::model::Precision;
use medladder_engine_api::LanguageConfig;
use tch::{Device, Kind, Tensor};

use super::fp8::Quantised;
use super::{HeadNorms, Kernels, Role, value_kind};
use crate::step::{Step, slice, slot_count};
use crate::tensor::{indices, moved};
use crate::weights::Matrix;

/// Bounds the attention scores in memory at once.
const MOST_ROWS_PER_RUN: usize = 128;

pub struct Plain {
    config: LanguageConfig,
    precision: Precision,
    kind: Kind,
    device: Device,
}

pub struct Linear {
    pub weight: Weight,
    pub bias: Option<Tensor>,
}

pub enum Weight {
    Dense(Tensor),
    Fp8(Quantised),
}

impl Linear {
    pub fn new(matrix: Matrix, role: Role, precision: Precision, device: Device) -> Self {
        let dense = |tensor: Tensor| moved(&tensor.to_kind(value_kind(precision)), device);
        Self {
            weight: match precision {
                Precision::Fp8 if role != Role::Output => {
                    Weight::Fp8(Quantised::new(&matrix.weight, device))
                }
                _ => Weight::Dense(dense(matrix.weight)),
            },
            bias: matrix.bias.map(dense),
        }
    }

    pub fn output_weight(&self) -> &Tensor {
        match &self.weight {
            Weight::Dense(weight) => weight,
            Weight::Fp8(_) => unreachable!("the output layer is never quantised"),
        }
    }
}

/// Each `[slots, kv_heads, head_dim]`.
pub struct Cache {
    pub keys: Tensor,
    pub values: Tensor,
}

impl Cache {
    pub fn new(config: &LanguageConfig, slots: usize, options: (Kind, Device)) -> Self {
        let shape = [slots, config.kv_heads, config.head_dim].map(|size| size as i64);
        Self {
            keys: Tensor::zeros(shape, options),
            values: Tensor::zeros(shape, options),
        }
    }
}

pub struct Plan {
    rotations: Tensor,
    slots: Tensor,
    pieces: Vec<Piece>,
}

struct Piece {
    first_row: i64,
    keys: Tensor,
    /// `[rows, keys]`, true where the row may not see the key.
    hidden: Tensor,
}

impl Plain {
    pub fn new(config: &LanguageConfig, precision: Precision, device: Device) -> Self {
        Self {
            config: config.clone(),
            precision,
            kind: value_kind(precision),
            device,
        }
    }

    fn norm(&self, input: &Tensor, weight: &Tensor) -> Tensor {
        let mean_square = input.square().mean_dim(-1, true, Kind::Float);
        input * (mean_square + self.config.norm_epsilon).rsqrt() * weight
    }

    fn rotate(&self, heads: &Tensor, norm: Option<&Tensor>, rotations: &Tensor) -> Tensor {
        let heads = heads.to_kind(Kind::Float);
        let heads = match norm {
            Some(weight) => self.norm(&heads, weight),
            None => heads,
        };
        let [first, second] = halves(&heads);
        let [cos, sin] = halves(&rotations.unsqueeze(1));
        let rotated = [&first * &cos - &second * &sin, second * cos + first * sin];
        Tensor::cat(&rotated, -1).to_kind(self.kind)
    }
}

impl Kernels for Plain {
    type Linear = Linear;
    type Cache = Cache;
    type Plan = Plan;

    fn name(&self) -> String {
        "plain libtorch".into()
    }

    fn device(&self) -> Device {
        self.device
    }

    fn linear(&self, matrix: Matrix, role: Role) -> Linear {
        Linear::new(matrix, role, self.precision, self.device)
    }

    fn cache(&self, slots: usize) -> Cache {
        Cache::new(&self.config, slots, (self.kind, self.device))
    }

    fn plan(&self, step: &Step, window: Option<usize>, rotations: &Tensor) -> Plan {
        let mut pieces = Vec::new();
        for run in &step.runs {
            for first_row in run.rows.clone().step_by(MOST_ROWS_PER_RUN) {
                let end_row = run.rows.end.min(first_row + MOST_ROWS_PER_RUN);
                let length = slot_count(&run.keys) - (run.rows.end - end_row);
                let own = step.positions[first_row..end_row].iter().copied();
                let ago = indices(own, self.device).unsqueeze(1) - indices(0..length, self.device);
                let too_old = ago.ge(window.unwrap_or(length) as i64);
                let keys = slice(&run.keys, 0..length).into_iter().flatten();
                pieces.push(Piece {
                    first_row: first_row as i64,
                    keys: indices(keys, self.device),
                    hidden: ago.lt(0).logical_or(&too_old),
                });
            }
        }
        Plan {
            rotations: rotations.shallow_clone(),
            slots: indices(step.slots.iter().copied(), self.device),
            pieces,
        }
    }

    fn add_norm(&self, residual: &mut Tensor, update: Option<&Tensor>, weight: &Tensor) -> Tensor {
        if let Some(update) = update {
            *residual += update;
        }
        self.norm(residual, weight).to_kind(self.kind)
    }

    fn project(&self, input: &Tensor, linear: &Linear) -> Tensor {
        match &linear.weight {
            Weight::Dense(weight) => input.linear(weight, linear.bias.as_ref()),
            Weight::Fp8(weight) => {
                let bias = linear.bias.as_ref().map(|bias| bias.to_kind(Kind::Float));
                let input = Quantised::new(input, self.device).restore();
                input.linear(&weight.restore(), bias).to_kind(self.kind)
            }
        }
    }

    fn gate(&self, input: &Tensor, linear: &Linear) -> Tensor {
        let [gate, up] = halves(&self.project(input, linear).to_kind(Kind::Float));
        (gate.silu() * up).to_kind(self.kind)
    }

    fn attend(
        &self,
        qkv: &Tensor,
        norms: Option<&HeadNorms>,
        cache: &mut Cache,
        plan: &Plan,
    ) -> Tensor {
        let config = &self.config;
        let [heads, kv_heads, size] =
            [config.heads, config.kv_heads, config.head_dim].map(|size| size as i64);
        let parts = qkv
            .view([-1, heads + 2 * kv_heads, size])
            .split_with_sizes([heads, kv_heads, kv_heads], 1);
        let queries = self.rotate(&parts[0], norms.map(|n| &n.query), &plan.rotations);
        let keys = self.rotate(&parts[1], norms.map(|n| &n.key), &plan.rotations);
        let _ = cache.keys.index_copy_(0, &plan.slots, &keys);
        let _ = cache.values.index_copy_(0, &plan.slots, &parts[2]);

        let attend_piece = |piece: &Piece| {
            let rows = piece.hidden.size()[0];
            let read = |pool: &Tensor| pool.index_select(0, &piece.keys).to_kind(Kind::Float);
            let queries = queries
                .narrow(0, piece.first_row, rows)
                .view([rows, kv_heads, -1, size])
                .to_kind(Kind::Float);
            let scores =
                Tensor::einsum("rhgd,khd->hgrk", &[queries, read(&cache.keys)], None::<i64>);
            let weights = (scores / (size as f64).sqrt())
                .masked_fill(&piece.hidden, f64::NEG_INFINITY)
                .softmax(-1, Kind::Float);
            Tensor::einsum(
                "hgrk,khd->rhgd",
                &[weights, read(&cache.values)],
                None::<i64>,
            )
            .reshape([rows, -1])
        };
        let outputs: Vec<Tensor> = plan.pieces.iter().map(attend_piece).collect();
        Tensor::cat(&outputs, 0).to_kind(self.kind)
    }

    fn logits(&self, input: &Tensor, linear: &Linear) -> Tensor {
        let input = input.to_kind(Kind::Float);
        let parts = linear.output_weight().split(4096, 0).into_iter();
        let parts = parts.map(|part| input.matmul(&part.to_kind(Kind::Float).tr()));
        Tensor::cat(&parts.collect::<Vec<_>>(), 1)
    }
}

fn halves(tensor: &Tensor) -> [Tensor; 2] {
    tensor.chunk(2, -1).try_into().expect("the width is even")
}
