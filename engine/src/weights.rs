//! Where a model's weights come from: a checkpoint, or a random draw.

use anyhow::Result;
use tch::{Device, Kind, Tensor};

use crate::checkpoint::Checkpoint;

pub enum Source {
    Checkpoint(Checkpoint),
    /// Scaled so that activations stay near 1, as in a trained model.
    Random,
}

pub struct Matrix {
    /// `[outputs, inputs]`, on any device.
    pub weight: Tensor,
    pub bias: Option<Tensor>,
}

impl Source {
    pub fn has(&self, name: &str) -> bool {
        matches!(self, Self::Checkpoint(checkpoint) if checkpoint.has(name))
    }

    /// A norm's weights, in f32 on `device`.
    pub fn vector(&mut self, name: &str, size: usize, device: Device) -> Result<Tensor> {
        let weight = match self {
            Self::Checkpoint(checkpoint) => checkpoint.take(name, &[size])?,
            Self::Random => Tensor::rand([size as i64], (Kind::Float, Device::Cpu)) + 0.5,
        };
        Ok(weight.to_kind(Kind::Float).to_device(device))
    }

    /// The modules' matrices, one below the other. Random ones are drawn on `device`.
    pub fn matrix(
        &mut self,
        modules: &[(String, usize)],
        inputs: usize,
        has_bias: bool,
        device: Device,
    ) -> Result<Matrix> {
        let Self::Checkpoint(checkpoint) = self else {
            let outputs = modules.iter().map(|(_, outputs)| *outputs as i64).sum();
            let draw = |shape: &[i64], deviation: f64| {
                Tensor::empty(shape, (Kind::BFloat16, device)).normal_(0.0, deviation)
            };
            return Ok(Matrix {
                weight: draw(&[outputs, inputs as i64], (inputs as f64).powf(-0.5)),
                bias: has_bias.then(|| draw(&[outputs], 0.5)),
            });
        };
        let mut join = |part: &str, trailing: &[usize]| -> Result<Tensor> {
            let mut tensors = Vec::new();
            for (module, outputs) in modules {
                let shape = [&[*outputs], trailing].concat();
                tensors.push(checkpoint.take(&format!("{module}.{part}"), &shape)?);
            }
            Ok(match tensors.len() {
                1 => tensors.remove(0),
                _ => Tensor::f_cat(&tensors, 0)?,
            })
        };
        Ok(Matrix {
            weight: join("weight", &[inputs])?,
            bias: has_bias.then(|| join("bias", &[])).transpose()?,
        })
    }
}
