//! What sentence-transformers' files say about an encoder.

use medladder_engine_api::Pooling;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::ModelError;
use crate::checkpoint::Checkpoint;

const MODULES: &str = "modules.json";
const TRANSFORMER: &str = "sentence_bert_config.json";
const MODEL: &str = "config_sentence_transformers.json";
pub const FILES: [&str; 3] = [MODULES, TRANSFORMER, MODEL];

pub struct Settings {
    pub pooling: Pooling,
    pub max_tokens: usize,
    pub lower_case: bool,
}

#[derive(Deserialize)]
struct Module {
    path: String,
    r#type: String,
}

impl Settings {
    pub async fn read(checkpoint: &Checkpoint, positions: usize) -> Result<Self, ModelError> {
        let transformer: Value = checkpoint.json(TRANSFORMER).await?.unwrap_or_default();
        let tokenizer = checkpoint.json("tokenizer_config.json").await?;
        let tokenizer: Value = tokenizer.unwrap_or_default();
        let model: Value = checkpoint.json(MODEL).await?.unwrap_or_default();
        if tokenizer["truncation_side"] == "left" {
            return Err(refuse(checkpoint, "truncation_side left"));
        }
        let prompt = model["default_prompt_name"].as_str();
        if prompt.is_some_and(|name| model["prompts"][name] != "") {
            return Err(refuse(checkpoint, "default_prompt_name"));
        }
        // A tokenizer without a limit has 1e30 here, which is not a `u64`.
        let limit = transformer["max_seq_length"].as_u64();
        let limit = limit.or(tokenizer["model_max_length"].as_u64());
        Ok(Self {
            pooling: read_pooling(checkpoint).await?,
            max_tokens: limit.map_or(positions, |limit| positions.min(limit as usize)),
            lower_case: transformer["do_lower_case"] == true,
        })
    }
}

async fn read_pooling(checkpoint: &Checkpoint) -> Result<Pooling, ModelError> {
    // sentence-transformers gives a bare encoder mean pooling too.
    let Some(modules) = checkpoint.json::<Vec<Module>>(MODULES).await? else {
        return Ok(Pooling::Mean);
    };
    let kinds: Vec<&str> = (modules.iter())
        .filter_map(|module| module.r#type.rsplit('.').next())
        .collect();
    let (["Transformer", "Pooling"] | ["Transformer", "Pooling", "Normalize"]) = kinds[..] else {
        return Err(refuse(
            checkpoint,
            &format!("the modules {}", kinds.join(", ")),
        ));
    };
    if !modules[0].path.is_empty() {
        return Err(refuse(checkpoint, "a Transformer module in a subfolder"));
    }

    let file = format!("{}/config.json", modules[1].path);
    let config: Map<String, Value> = checkpoint.json(&file).await?.unwrap_or_default();
    let modes: Vec<&str> = match config.get("pooling_mode") {
        Some(Value::String(mode)) => vec![mode],
        Some(Value::Array(modes)) => modes.iter().filter_map(Value::as_str).collect(),
        _ => (config.iter().filter(|(_, on)| **on == true))
            .filter_map(|(flag, _)| flag.strip_prefix("pooling_mode_"))
            .collect(),
    };
    match modes[..] {
        ["mean" | "mean_tokens"] => Ok(Pooling::Mean),
        ["cls" | "cls_token"] => Ok(Pooling::Cls),
        _ => Err(refuse(
            checkpoint,
            &format!("the pooling modes {modes:?} in {file}"),
        )),
    }
}

fn refuse(checkpoint: &Checkpoint, setting: &str) -> ModelError {
    ModelError::Invalid(format!(
        "{} uses {setting}, which is not supported. Choose a BERT embedder with mean or CLS pooling.",
        checkpoint.id
    ))
}
