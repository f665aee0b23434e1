//! The angles of rotary position embeddings, in f32 as transformers computes them.

use std::f64::consts::TAU;

use medladder_engine_api::{LanguageConfig, RopeScaling};
use tch::{Device, Kind, Tensor};

pub struct Rope {
    frequencies: Tensor,
}

impl Rope {
    pub fn new(config: &LanguageConfig, device: Device) -> Self {
        let size = config.head_dim as i64;
        let exponents = Tensor::arange_start_step(0, size, 2, (Kind::Float, Device::Cpu)) / size;
        let plain = Tensor::pow_scalar(config.rope.theta, &exponents).reciprocal();
        let frequencies = match config.rope.scaling {
            RopeScaling::None => plain,
            RopeScaling::Linear { factor } => plain / factor,
            RopeScaling::Llama3 {
                factor,
                low_frequency_factor: low,
                high_frequency_factor: high,
                original_positions,
            } => {
                // Waves that turn often in the trained context stay, and slow ones are stretched.
                let turns = &plain * (original_positions as f64 / TAU);
                let kept = ((turns - low) / (high - low).max(1e-9)).clamp(0.0, 1.0);
                (&plain / factor).lerp_tensor(&plain, &kept)
            }
        };
        Self {
            frequencies: frequencies.to_device(device),
        }
    }

    /// `[rows, head_dim]`: each row's cosines, then its sines.
    pub fn table(&self, positions: &[usize]) -> Tensor {
        let positions: Vec<f32> = positions.iter().map(|&position| position as f32).collect();
        let angles = Tensor::from_slice(&positions)
            .to_device(self.frequencies.device())
            .outer(&self.frequencies);
        Tensor::cat(&[angles.cos(), angles.sin()], 1)
    }
}
