//! The shape of a BERT sentence encoder.

use super::{ConfigError, Settings};

#[derive(Clone, Debug, PartialEq)]
pub struct EncoderConfig {
    pub layers: usize,
    pub hidden: usize,
    pub intermediate: usize,
    pub heads: usize,
    pub vocab: usize,
    pub token_types: usize,
    /// The most tokens in one input. A sentence encoder may be trained for fewer.
    pub context_length: usize,
    pub norm_epsilon: f64,
    /// GELU in its tanh approximation.
    pub tanh_gelu: bool,
}

impl EncoderConfig {
    pub fn parse(json: &str) -> Result<Self, ConfigError> {
        let config = Settings::parse(json)?;
        if config.get::<String>("model_type")?.as_deref() != Some("bert") {
            return Err(config.refuse("model_type", "it embeds only with bert encoders"));
        }
        config.refuse_quantised()?;
        config.expect("position_embedding_type", &["absolute"])?;
        config.expect("hidden_act", &["gelu", "gelu_new", "gelu_pytorch_tanh"])?;
        if config.flag("is_decoder")? {
            return Err(config.refuse("is_decoder", "an encoder attends both ways"));
        }
        let hidden = config.size("hidden_size")?;
        let heads = config.size("num_attention_heads")?;
        if !hidden.is_multiple_of(heads) {
            return Err(config.refuse("num_attention_heads", "it must divide hidden_size"));
        }
        let activation = config.get::<String>("hidden_act")?;
        Ok(Self {
            layers: config.size("num_hidden_layers")?,
            hidden,
            intermediate: config.size("intermediate_size")?,
            heads,
            vocab: config.size("vocab_size")?,
            token_types: config.optional_size("type_vocab_size")?.unwrap_or(2),
            context_length: config.size("max_position_embeddings")?,
            norm_epsilon: config.positive("layer_norm_eps")?.unwrap_or(1e-12),
            tanh_gelu: activation.is_some_and(|name| name != "gelu"),
        })
    }
}
