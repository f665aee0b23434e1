//! The operations that the model is made of, in a plain form and in fast forms for each device.

pub mod check;
pub mod cpu;
pub mod cuda;
pub mod fp8;
pub mod plain;

use medladder_core::model::Precision;
use tch::{Device, Kind, Tensor};

use crate::step::Step;
use crate::weights::Matrix;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// For [`Kernels::project`].
    Projection,
    /// For [`Kernels::gate`]: the gate's rows, then as many for what it multiplies.
    Gated,
    /// For [`Kernels::logits`]. Never quantised.
    Output,
}

/// The f32 weights that normalise each query head and each key head.
pub struct HeadNorms {
    pub query: Tensor,
    pub key: Tensor,
}

/// All tensors are contiguous `[rows, width]`. The residual stream is f32; the other types are
/// the implementation's own, since it only ever gets back what it returned.
pub trait Kernels: Send {
    type Linear: Send;
    /// One layer's keys and values.
    type Cache: Send;
    /// What all layers with one window need to know about a step.
    type Plan;

    fn name(&self) -> String;

    fn device(&self) -> Device;

    fn linear(&self, matrix: Matrix, role: Role) -> Self::Linear;

    fn cache(&self, slots: usize) -> Self::Cache;

    /// `rotations` is the step's [`crate::rope::Rope::table`].
    fn plan(&self, step: &Step, window: Option<usize>, rotations: &Tensor) -> Self::Plan;

    /// Adds `update` to `residual`, and returns the RMS norm of the sum.
    fn add_norm(&self, residual: &mut Tensor, update: Option<&Tensor>, weight: &Tensor) -> Tensor;

    fn project(&self, input: &Tensor, linear: &Self::Linear) -> Tensor;

    /// `silu(gate(input)) * up(input)`.
    fn gate(&self, input: &Tensor, linear: &Self::Linear) -> Tensor;

    /// Rotates the queries and keys, stores all rows' keys and values, and then attends.
    fn attend(
        &self,
        qkv: &Tensor,
        norms: Option<&HeadNorms>,
        cache: &mut Self::Cache,
        plan: &Self::Plan,
    ) -> Tensor;

    /// Always f32.
    fn logits(&self, input: &Tensor, linear: &Self::Linear) -> Tensor;

    /// Each row's largest values in descending order, NaN first, and their indices.
    fn top(&self, logits: &Tensor, count: usize) -> (Tensor, Tensor) {
        logits.topk(count as i64, 1, true, true)
    }
}

/// The type of activations, of the cache and of weights that are not quantised.
pub fn value_kind(precision: Precision) -> Kind {
    match precision {
        Precision::F32 => Kind::Float,
        Precision::Bf16 | Precision::Fp8 => Kind::BFloat16,
    }
}
