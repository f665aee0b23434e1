//! BERT sentence encoders, in f32.
//!
//! A batch's tokens lie end to end without padding, and inputs of equal length attend together.

use std::path::Path;

use anyhow::Result;
use medladder_engine_api::{Embed, EncoderConfig, Pooling};
use rayon::prelude::*;
use tch::{Device, Kind, Tensor};

use crate::checkpoint::{Checkpoint, read_config};
use crate::kernels::Role;
use crate::kernels::cpu::{self, Routines};
use crate::limits::Limits;
use crate::tensor::{indices, to_vec};
use crate::weights::{Matrix, Source};

/// On a CPU, a batch's activations stay in one core's cache.
const CPU_BATCH_TOKENS: usize = 256;
const GPU_BATCH_TOKENS: usize = 16384;

pub struct Encoder {
    pub config: EncoderConfig,
    words: Tensor,
    /// With the first token type's embedding added.
    positions: Tensor,
    norm: Norm,
    layers: Vec<Layer>,
}

// SAFETY: the tensors are only read after loading, which libtorch allows from any thread.
unsafe impl Sync for Encoder {}

struct Layer {
    qkv: Dense,
    attention_output: Dense,
    attention_norm: Norm,
    up: Dense,
    down: Dense,
    output_norm: Norm,
}

enum Dense {
    Cpu(cpu::Linear<f32>, Routines<f32>),
    Gpu(Matrix),
}

struct Norm {
    weight: Tensor,
    bias: Tensor,
    epsilon: f64,
}

impl Encoder {
    pub fn load(folder: &Path, device: Device) -> Result<Self> {
        let config = EncoderConfig::parse(&read_config(folder)?)?;
        let checkpoint = Checkpoint::open(folder)?;
        // A checkpoint with a task's head keeps the encoder under this name.
        let is_nested = checkpoint.has("bert.embeddings.word_embeddings.weight");
        let mut loader = Loader {
            source: Source::Checkpoint(checkpoint),
            prefix: if is_nested { "bert." } else { "" },
            config: &config,
            device,
        };
        let token_types = loader.table("token_type", config.token_types)?;
        Ok(Self {
            words: loader.table("word", config.vocab)?,
            positions: loader.table("position", config.context_length)? + token_types.get(0),
            norm: loader.norm("embeddings")?,
            layers: (0..config.layers)
                .map(|index| loader.layer(index))
                .collect::<Result<_>>()?,
            config,
        })
    }

    pub fn embed(&self, request: &Embed) -> Result<Vec<Vec<f32>>, String> {
        let limits = Limits {
            vocab: self.config.vocab,
            context_length: self.config.context_length,
        };
        for input in &request.inputs {
            limits.check("an input", input, 0)?;
        }
        let mut order: Vec<usize> = (0..request.inputs.len()).collect();
        order.sort_by_key(|&index| request.inputs[index].len());
        let is_cpu = self.words.device() == Device::Cpu;
        let batch_tokens = if is_cpu {
            CPU_BATCH_TOKENS
        } else {
            GPU_BATCH_TOKENS
        };
        let mut batches: Vec<Vec<&[u32]>> = Vec::new();
        let mut tokens = batch_tokens;
        for &index in &order {
            if tokens >= batch_tokens {
                batches.push(Vec::new());
                tokens = 0;
            }
            tokens += request.inputs[index].len();
            batches
                .last_mut()
                .expect("just made")
                .push(&request.inputs[index]);
        }

        let embed = |batch: &Vec<&[u32]>| self.embed_batch(batch, request.pooling);
        let values: Vec<f32> = match is_cpu {
            true => batches.par_iter().flat_map_iter(embed).collect(),
            false => batches.iter().flat_map(embed).collect(),
        };
        if !values.iter().all(|value| value.is_finite()) {
            return Err("the encoder's output is not finite, so its weights may be damaged".into());
        }
        let mut vectors = vec![Vec::new(); order.len()];
        for (index, vector) in order.into_iter().zip(values.chunks(self.config.hidden)) {
            vectors[index] = vector.to_vec();
        }
        Ok(vectors)
    }

    /// The inputs come in order of length.
    fn embed_batch(&self, inputs: &[&[u32]], pooling: Pooling) -> Vec<f32> {
        let device = self.words.device();
        let ids = inputs
            .iter()
            .flat_map(|input| input.iter().map(|&id| id as usize));
        let positions = inputs.iter().flat_map(|input| 0..input.len());
        let embedded = self.words.index_select(0, &indices(ids, device))
            + self.positions.index_select(0, &indices(positions, device));
        let groups: Vec<[i64; 2]> = inputs
            .chunk_by(|a, b| a.len() == b.len())
            .map(|group| [group.len() as i64, group[0].len() as i64])
            .collect();
        // Applies a function to each group's `[inputs, length, width]`, and joins the results.
        let by_group = |rows: &Tensor, function: &dyn Fn(Tensor) -> Tensor| {
            let sizes: Vec<i64> = groups
                .iter()
                .map(|[count, length]| count * length)
                .collect();
            let parts = rows.split_with_sizes(sizes, 0).into_iter().zip(&groups);
            let parts =
                parts.map(|(part, &[count, length])| function(part.view([count, length, -1])));
            Tensor::cat(&parts.collect::<Vec<_>>(), 0)
        };

        let approximation = if self.config.tanh_gelu {
            "tanh"
        } else {
            "none"
        };
        let mut hidden = self.norm.apply(&embedded);
        for layer in &self.layers {
            let attended = by_group(&layer.qkv.apply(&hidden), &|qkv| self.attend(&qkv));
            let sum = layer.attention_output.apply(&attended).g_add_(&hidden);
            hidden = layer.attention_norm.apply(&sum);
            let inner = layer.up.apply(&hidden).gelu_(approximation);
            hidden = layer
                .output_norm
                .apply(&layer.down.apply(&inner).g_add_(&hidden));
        }
        let pooled = by_group(&hidden, &|states| match pooling {
            Pooling::Mean => states.mean_dim(1, false, Kind::Float),
            Pooling::Cls => states.select(1, 0),
        });
        to_vec(&(&pooled / pooled.norm_scalaropt_dim(2, 1, true).clamp_min(1e-12)))
    }

    fn attend(&self, qkv: &Tensor) -> Tensor {
        let size = (self.config.hidden / self.config.heads) as i64;
        let parts = qkv.unflatten(2, [-1, size]).transpose(1, 2).chunk(3, 1);
        let (queries, keys, values) = (&parts[0], &parts[1], &parts[2]);
        let mask: Option<Tensor> = None;
        Tensor::scaled_dot_product_attention(queries, keys, values, mask, 0.0, false, None, false)
            .transpose(1, 2)
            .reshape([-1, self.config.hidden as i64])
    }
}

impl Dense {
    fn apply(&self, input: &Tensor) -> Tensor {
        match self {
            Self::Cpu(linear, routines) => linear.project(routines, input),
            Self::Gpu(matrix) => input.linear(&matrix.weight, matrix.bias.as_ref()),
        }
    }
}

impl Norm {
    fn apply(&self, input: &Tensor) -> Tensor {
        let (weight, bias) = (Some(&self.weight), Some(&self.bias));
        input.layer_norm(self.weight.size(), weight, bias, self.epsilon, false)
    }
}

struct Loader<'a> {
    source: Source,
    prefix: &'a str,
    config: &'a EncoderConfig,
    device: Device,
}

impl Loader<'_> {
    fn layer(&mut self, index: usize) -> Result<Layer> {
        let (hidden, inner) = (self.config.hidden, self.config.intermediate);
        let name = |module: &str| format!("encoder.layer.{index}.{module}");
        let qkv = ["query", "key", "value"].map(|part| name(&format!("attention.self.{part}")));
        Ok(Layer {
            qkv: self.dense(&qkv, hidden, hidden)?,
            attention_output: self.dense(&[name("attention.output.dense")], hidden, hidden)?,
            attention_norm: self.norm(&name("attention.output"))?,
            up: self.dense(&[name("intermediate.dense")], inner, hidden)?,
            down: self.dense(&[name("output.dense")], hidden, inner)?,
            output_norm: self.norm(&name("output"))?,
        })
    }

    fn table(&mut self, name: &str, rows: usize) -> Result<Tensor> {
        let module = format!("{}embeddings.{name}_embeddings", self.prefix);
        let table =
            self.source
                .matrix(&[(module, rows)], self.config.hidden, false, self.device)?;
        Ok(table.weight.to_kind(Kind::Float).to_device(self.device))
    }

    fn dense(&mut self, modules: &[String], outputs: usize, inputs: usize) -> Result<Dense> {
        let named = |module| (format!("{}{module}", self.prefix), outputs);
        let modules: Vec<_> = modules.iter().map(named).collect();
        let matrix = self.source.matrix(&modules, inputs, true, self.device)?;
        let place = |tensor: Tensor| tensor.to_kind(Kind::Float).to_device(self.device);
        Ok(match self.device {
            Device::Cpu => Dense::Cpu(
                cpu::Linear::pack(matrix, Role::Projection),
                Routines::available()[0],
            ),
            _ => Dense::Gpu(Matrix {
                weight: place(matrix.weight),
                bias: matrix.bias.map(place),
            }),
        })
    }

    fn norm(&mut self, parent: &str) -> Result<Norm> {
        let name = |part| format!("{}{parent}.LayerNorm.{part}", self.prefix);
        // Checkpoints that were converted from TensorFlow keep its names.
        let [weight, bias] = match self.source.has(&name("gamma")) {
            true => ["gamma", "beta"].map(name),
            false => ["weight", "bias"].map(name),
        };
        Ok(Norm {
            weight: self
                .source
                .vector(&weight, self.config.hidden, self.device)?,
            bias: self.source.vector(&bias, self.config.hidden, self.device)?,
            epsilon: self.config.norm_epsilon,
        })
    }
}
