mod client;
mod config;
mod placement;

use medladder_engine_api::{ConfigError, LanguageConfig};
use serde_json::{Value, json};

/// Yi-34B's config as transformers 4 wrote it, with `changes`. A change to `"absent"` removes a key.
fn yi_with(changes: Value) -> Result<LanguageConfig, ConfigError> {
    let mut config = json!({
        "architectures": ["LlamaForCausalLM"], "model_type": "llama", "torch_dtype": "bfloat16",
        "num_hidden_layers": 60, "hidden_size": 7168, "intermediate_size": 20480,
        "num_attention_heads": 56, "num_key_value_heads": 8, "vocab_size": 64000,
        "max_position_embeddings": 4096, "rope_theta": 5e6, "rope_scaling": null,
        "rms_norm_eps": 1e-5, "hidden_act": "silu", "eos_token_id": 2,
    });
    let settings = config.as_object_mut().unwrap();
    settings.extend(changes.as_object().unwrap().clone());
    settings.retain(|_, value| value != "absent");
    LanguageConfig::parse(&config.to_string())
}

#[track_caller]
fn assert_says(message: impl ToString, phrases: &[&str]) {
    let message = message.to_string();
    for phrase in phrases {
        assert!(message.contains(phrase), "{message:?} lacks {phrase:?}");
    }
}
