//! The Llama architecture, defined once for every device and precision.

use std::ops::Range;

use anyhow::Result;
use medladder_core::model::Precision;
use medladder_engine_api::LanguageConfig;
use tch::{Kind, Tensor};

use crate::kernels::{HeadNorms, Kernels, Role, value_kind};
use crate::rope::Rope;
use crate::sampling::{likelihoods, sample};
use crate::step::{Outcome, Step};
use crate::tensor::{indices, moved};
use crate::weights::{Matrix, Source};

/// Rows whose logits are in memory at once.
const LOGIT_ROWS: usize = 256;

/// A model, whatever its kernels.
pub trait Forward: Send {
    fn kernels(&self) -> String;

    /// Replaces the KV cache with an empty one.
    fn allocate_cache(&mut self, slots: usize);

    fn forward(&mut self, step: &Step) -> Outcome;
}

pub struct Model<K: Kernels> {
    embeddings: Tensor,
    stages: Vec<Stage<K>>,
    final_norm: Tensor,
    output: K::Linear,
}

/// The layers on one device.
struct Stage<K: Kernels> {
    kernels: K,
    rope: Rope,
    layers: Vec<Layer<K>>,
    caches: Vec<K::Cache>,
}

struct Layer<K: Kernels> {
    window: Option<usize>,
    attention_norm: Tensor,
    qkv: K::Linear,
    head_norms: Option<HeadNorms>,
    attention_output: K::Linear,
    mlp_norm: Tensor,
    gate_up: K::Linear,
    down: K::Linear,
}

/// The residual stream, and an update that the next norm adds to it on its way.
struct Stream {
    residual: Tensor,
    update: Option<Tensor>,
}

impl<K: Kernels> Model<K> {
    /// `shards` must cover the layers in order.
    pub fn load(
        config: &LanguageConfig,
        precision: Precision,
        shards: Vec<(K, Range<usize>)>,
        mut source: Source,
    ) -> Result<Self> {
        let mut stages = Vec::new();
        for (kernels, layers) in shards {
            let layers = layers.map(|index| Layer::load(config, index, &kernels, &mut source));
            stages.push(Stage {
                layers: layers.collect::<Result<_>>()?,
                rope: Rope::new(config, kernels.device()),
                caches: Vec::new(),
                kernels,
            });
        }
        let first = stages[0].kernels.device();
        let last = &stages[stages.len() - 1].kernels;
        let is_tied = config.tied_embeddings && !source.has("lm_head.weight");
        let mut table = |module: &str, device| {
            let modules = [(module.into(), config.vocab)];
            source.matrix(&modules, config.hidden, false, device)
        };
        let embeddings = table("model.embed_tokens", first)?.weight;
        let embeddings = embeddings.to_kind(value_kind(precision)).to_device(first);
        let output = match is_tied {
            true => Matrix {
                weight: embeddings.shallow_clone(),
                bias: None,
            },
            false => table("lm_head", last.device())?,
        };
        let output = last.linear(output, Role::Output);
        let final_norm = source.vector("model.norm.weight", config.hidden, last.device())?;
        if let Source::Checkpoint(checkpoint) = source {
            checkpoint.finish(|name| name.ends_with("rotary_emb.inv_freq"))?;
        }
        Ok(Self {
            embeddings,
            stages,
            final_norm,
            output,
        })
    }

    /// Stores the step's keys and values, and returns the final hidden states of the `wanted` rows.
    pub fn hidden_states(&mut self, step: &Step, wanted: &[usize]) -> Option<Tensor> {
        let ids = step.tokens.iter().map(|&token| token as usize);
        let ids = indices(ids, self.embeddings.device());
        let mut stream = Stream {
            residual: self.embeddings.index_select(0, &ids).to_kind(Kind::Float),
            update: None,
        };
        let (last, earlier) = self.stages.split_last_mut().expect("there is a stage");
        for stage in earlier {
            stream = stage.run(stream, step, None)?;
        }
        let mut stream = last.run(stream, step, Some(wanted))?;
        Some(stream.norm(&last.kernels, &self.final_norm))
    }

    pub fn logits(&self, hidden_states: &Tensor) -> Tensor {
        self.last_kernels().logits(hidden_states, &self.output)
    }

    fn last_kernels(&self) -> &K {
        &self.stages[self.stages.len() - 1].kernels
    }
}

impl<K: Kernels> Forward for Model<K> {
    fn kernels(&self) -> String {
        self.last_kernels().name()
    }

    fn allocate_cache(&mut self, slots: usize) {
        for stage in &mut self.stages {
            stage.caches.clear();
            let caches = stage.layers.iter().map(|_| stage.kernels.cache(slots));
            stage.caches.extend(caches);
        }
    }

    fn forward(&mut self, step: &Step) -> Outcome {
        let drawn = step.draws.iter().map(|draw| draw.row);
        let wanted: Vec<usize> = drawn.chain(step.queries.iter().map(|q| q.row)).collect();
        let mut outcome = Outcome::default();
        let Some(hidden) = self.hidden_states(step, &wanted) else {
            return outcome;
        };
        let mut first_row = 0;
        let mut next_logits = |rows: usize| {
            first_row += rows;
            self.logits(&hidden.narrow(0, (first_row - rows) as i64, rows as i64))
        };
        for draws in step.draws.chunks(LOGIT_ROWS) {
            let top = |logits: &Tensor, count| self.last_kernels().top(logits, count);
            let tokens = sample(&next_logits(draws.len()), draws, top);
            outcome.tokens.extend(tokens);
        }
        for queries in step.queries.chunks(LOGIT_ROWS) {
            let values = likelihoods(&next_logits(queries.len()), queries);
            outcome.likelihoods.extend(values);
        }
        outcome
    }
}

impl<K: Kernels> Stage<K> {
    /// With `wanted`, the last layer finishes only those rows, and returns nothing if there are none.
    fn run(&mut self, stream: Stream, step: &Step, wanted: Option<&[usize]>) -> Option<Stream> {
        let kernels = &self.kernels;
        let device = kernels.device();
        let mut stream = Stream {
            residual: moved(&stream.residual, device),
            update: stream.update.map(|update| moved(&update, device)),
        };
        // Uploads wait for the device, so they all come before the first layer.
        let wanted = wanted.map(|rows| indices(rows.iter().copied(), device));
        let rotations = self.rope.table(&step.positions);
        let mut plans = std::collections::BTreeMap::new();
        for layer in &self.layers {
            let plan = || kernels.plan(step, layer.window, &rotations);
            plans.entry(layer.window).or_insert_with(plan);
        }

        for (index, (layer, cache)) in self.layers.iter().zip(&mut self.caches).enumerate() {
            let qkv = kernels.project(&stream.norm(kernels, &layer.attention_norm), &layer.qkv);
            let plan = &plans[&layer.window];
            let mut attended = kernels.attend(&qkv, layer.head_norms.as_ref(), cache, plan);
            if let Some(rows) = wanted.as_ref().filter(|_| index + 1 == self.layers.len()) {
                if rows.numel() == 0 {
                    return None;
                }
                attended = attended.index_select(0, rows);
                stream.residual = stream.residual.index_select(0, rows);
            }
            stream.update = Some(kernels.project(&attended, &layer.attention_output));
            let gated = kernels.gate(&stream.norm(kernels, &layer.mlp_norm), &layer.gate_up);
            stream.update = Some(kernels.project(&gated, &layer.down));
        }
        Some(stream)
    }
}

impl Stream {
    fn norm(&mut self, kernels: &impl Kernels, weight: &Tensor) -> Tensor {
        kernels.add_norm(&mut self.residual, self.update.take().as_ref(), weight)
    }
}

impl<K: Kernels> Layer<K> {
    fn load(
        config: &LanguageConfig,
        index: usize,
        kernels: &K,
        source: &mut Source,
    ) -> Result<Self> {
        let device = kernels.device();
        let name = |module: &str| format!("model.layers.{index}.{module}");
        // Yi's first checkpoints have their own names for the two norms.
        let [attention_norm, mlp_norm] = match source.has(&name("ln1.weight")) {
            true => ["ln1", "ln2"],
            false => ["input_layernorm", "post_attention_layernorm"],
        };
        let mut norm =
            |module: &str, size| source.vector(&(name(module) + ".weight"), size, device);
        let attention_norm = norm(attention_norm, config.hidden)?;
        let mlp_norm = norm(mlp_norm, config.hidden)?;
        let head_norms = match config.head_norms {
            true => Some(HeadNorms {
                query: norm("self_attn.q_norm", config.head_dim)?,
                key: norm("self_attn.k_norm", config.head_dim)?,
            }),
            false => None,
        };

        let mut linear = |modules: &[(&str, usize)], inputs, has_bias, role| -> Result<K::Linear> {
            let modules: Vec<_> = modules.iter().map(|&(m, size)| (name(m), size)).collect();
            Ok(kernels.linear(source.matrix(&modules, inputs, has_bias, device)?, role))
        };
        let (hidden, inner) = (config.hidden, config.intermediate);
        let [queries, keys] = [config.heads, config.kv_heads].map(|heads| heads * config.head_dim);
        let qkv = [
            ("self_attn.q_proj", queries),
            ("self_attn.k_proj", keys),
            ("self_attn.v_proj", keys),
        ];
        let output = [("self_attn.o_proj", hidden)];
        let gate_up = [("mlp.gate_proj", inner), ("mlp.up_proj", inner)];
        let down = [("mlp.down_proj", hidden)];
        Ok(Self {
            window: config.windows[index],
            attention_norm,
            qkv: linear(&qkv, hidden, config.qkv_bias, Role::Projection)?,
            head_norms,
            attention_output: linear(&output, queries, config.output_bias, Role::Projection)?,
            mlp_norm,
            gate_up: linear(&gate_up, hidden, config.mlp_bias, Role::Gated)?,
            down: linear(&down, inner, config.mlp_bias, Role::Projection)?,
        })
    }
}
