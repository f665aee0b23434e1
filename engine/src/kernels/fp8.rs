//! FP8 (E4M3) with one scale for each row, for weights and activations alike.

use tch::{Device, Kind, Tensor};

const LARGEST: f64 = 448.0;
/// Keeps a row of zeros from being divided by zero.
const LEAST_PEAK: f64 = 1e-12;
/// Rows quantised at a time, so that a large matrix is never on the device in f32.
const CHUNK_ROWS: i64 = 1024;

pub struct Quantised {
    pub values: Tensor,
    /// `[rows, 1]` in f32. A value times its row's scale gives back the original.
    pub scales: Tensor,
}

impl Quantised {
    pub fn new(matrix: &Tensor, device: Device) -> Self {
        let shape = matrix.size();
        let values = Tensor::empty(&shape, (Kind::Float8e4m3fn, device));
        let scales = Tensor::empty([shape[0], 1], (Kind::Float, device));
        // On a GPU, libtorch would divide by a plain number through its reciprocal, and so round
        // differently from the fused kernel.
        let largest = Tensor::full([1], LARGEST, (Kind::Float, device));
        for first in (0..shape[0]).step_by(CHUNK_ROWS as usize) {
            let rows = |tensor: &Tensor| tensor.slice(0, first, first + CHUNK_ROWS, 1);
            let chunk = rows(matrix).to_device(device).to_kind(Kind::Float);
            let scale = chunk.abs().amax(1, true).clamp_min(LEAST_PEAK) / &largest;
            rows(&values).copy_(&(chunk / &scale).clamp(-LARGEST, LARGEST));
            rows(&scales).copy_(&scale);
        }
        Self { values, scales }
    }

    /// In f32.
    pub fn restore(&self) -> Tensor {
        self.values.to_kind(Kind::Float) * &self.scales
    }
}
