//! Fused CPU kernels. They use the rayon pool, and libtorch only for memory.

mod attention;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod cache;
mod lanes;
mod linear;
mod loops;
mod memory;
mod parallel;
mod routines;
mod top;

use medladder_engine_api::LanguageConfig;
use tch::{Device, Tensor};

use super::{HeadNorms, Kernels, Role};
use crate::step::Step;
use crate::tensor::to_vec;
use crate::weights::Matrix;
use attention::Attention;
use cache::Cache;
pub use linear::Linear;
pub use memory::{Bf16, Element};
use memory::{Shared, matrix, values, values_mut};
pub use routines::{Routines, has_fast_bf16};

pub struct Cpu<E> {
    config: LanguageConfig,
    routines: Routines<E>,
}

pub struct Plan {
    rotations: Vec<f32>,
    slots: Vec<usize>,
    attention: attention::Plan,
}

impl<E: Element> Cpu<E> {
    /// The kernels for each instruction set that can run this model here, the fastest first.
    pub fn available(config: &LanguageConfig) -> Vec<Self> {
        let widths = [config.hidden, config.intermediate];
        if !widths.iter().all(|width| width.is_multiple_of(E::PER_WORD)) {
            return Vec::new();
        }
        let with = |routines| Self {
            config: config.clone(),
            routines,
        };
        Routines::available().into_iter().map(with).collect()
    }
}

impl<E: Element> Kernels for Cpu<E> {
    type Linear = Linear<E>;
    type Cache = Cache<E>;
    type Plan = Plan;

    fn name(&self) -> String {
        self.routines.name.into()
    }

    fn device(&self) -> Device {
        Device::Cpu
    }

    fn linear(&self, matrix: Matrix, role: Role) -> Linear<E> {
        Linear::pack(matrix, role)
    }

    fn cache(&self, slots: usize) -> Cache<E> {
        Cache::new(&self.config, slots)
    }

    fn plan(&self, step: &Step, window: Option<usize>, rotations: &Tensor) -> Plan {
        Plan {
            rotations: to_vec(rotations),
            slots: step.slots.clone(),
            attention: attention::Plan::new(&self.config, step, window),
        }
    }

    fn add_norm(&self, residual: &mut Tensor, update: Option<&Tensor>, weight: &Tensor) -> Tensor {
        let (rows, width) = linear::shape(residual);
        let mut normed = matrix::<E>(rows, width);
        let (update, weight) = (update.map(values::<f32>), values(weight));
        let sums = Shared::new(values_mut::<f32>(residual));
        let outputs = Shared::new(values_mut::<E>(&mut normed));
        let epsilon = self.config.norm_epsilon as f32;
        parallel::in_pieces(rows, 16, |rows| {
            for first in rows.map(|row| row * width) {
                let update = update.map_or(&[][..], |update| &update[first..][..width]);
                // SAFETY: each row is in one piece.
                let (sum, output) =
                    unsafe { (sums.part(first, width), outputs.part(first, width)) };
                self.routines.add_norm(sum, update, weight, epsilon, output);
            }
        });
        normed
    }

    fn project(&self, input: &Tensor, linear: &Linear<E>) -> Tensor {
        linear.project(&self.routines, input)
    }

    fn gate(&self, input: &Tensor, linear: &Linear<E>) -> Tensor {
        linear.gate(&self.routines, input)
    }

    fn attend(
        &self,
        qkv: &Tensor,
        norms: Option<&HeadNorms>,
        cache: &mut Cache<E>,
        plan: &Plan,
    ) -> Tensor {
        let queries = cache.store(&self.config, qkv, norms, &plan.rotations, &plan.slots);
        let attention = Attention {
            config: &self.config,
            routines: &self.routines,
            cache,
            plan: &plan.attention,
        };
        attention.run(&queries)
    }

    fn logits(&self, input: &Tensor, linear: &Linear<E>) -> Tensor {
        self.project(input, linear)
    }

    fn top(&self, logits: &Tensor, count: usize) -> (Tensor, Tensor) {
        top::top(logits, count)
    }
}
