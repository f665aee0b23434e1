use medladder_models::{ModelError, ResolvedEmbedder};
use serde_json::{Value, json};

use crate::folders::Site;
use crate::refusal;

const ID: &str = "team/encoder";

fn modules(kinds: &[&str]) -> Value {
    let module = |(index, kind)| {
        let path = if index == 0 {
            String::new()
        } else {
            format!("{index}_{kind}")
        };
        json!({"path": path, "type": format!("sentence_transformers.models.{kind}")})
    };
    kinds.iter().enumerate().map(module).collect()
}

async fn site_with_encoder() -> Site {
    let site = Site::new().await;
    let config = json!({
        "model_type": "bert", "num_hidden_layers": 1, "hidden_size": 8, "intermediate_size": 8,
        "num_attention_heads": 2, "vocab_size": 1, "max_position_embeddings": 512,
    });
    site.put(ID, "config.json", config);
    let vocabulary = json!({"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"});
    site.put(ID, "tokenizer.json", json!({"model": vocabulary}));
    site.put(ID, "model.safetensors", "12345");
    site.put(
        ID,
        "modules.json",
        modules(&["Transformer", "Pooling", "Normalize"]),
    );
    site.put(ID, "1_Pooling/config.json", json!({"pooling_mode": "cls"}));
    site
}

async fn resolve(site: &Site) -> Result<ResolvedEmbedder, ModelError> {
    ResolvedEmbedder::resolve_in(ID, None, None, &site.environment).await
}

#[tokio::test]
async fn the_length_comes_from_where_sentence_transformers_takes_it() {
    let site = site_with_encoder().await;
    for (file, content, expected) in [
        (
            "tokenizer_config.json",
            json!({"model_max_length": 1e30}),
            512,
        ),
        (
            "tokenizer_config.json",
            json!({"model_max_length": 300}),
            300,
        ),
        (
            "sentence_bert_config.json",
            json!({"max_seq_length": 350}),
            350,
        ),
    ] {
        site.put(ID, file, content);
        let embedder = resolve(&site).await.unwrap();
        assert_eq!(
            (embedder.max_tokens(), embedder.download_bytes()),
            (expected, 5)
        );
        assert_eq!(embedder.devices(), ["cuda:0"]);
    }
}

#[tokio::test]
async fn what_would_give_other_vectors_is_refused_by_name() {
    let two_modes = json!({"pooling_mode_mean_tokens": true, "pooling_mode_max_tokens": true});
    let prompted = json!({"default_prompt_name": "query", "prompts": {"query": "query: "}});
    for (file, content, named) in [
        (
            "modules.json",
            modules(&["Transformer", "Pooling", "Dense"]),
            "Dense",
        ),
        ("1_Pooling/config.json", two_modes, "max_tokens"),
        (
            "1_Pooling/config.json",
            json!({"pooling_mode": "lasttoken"}),
            "lasttoken",
        ),
        (
            "config_sentence_transformers.json",
            prompted,
            "default_prompt_name",
        ),
        ("config.json", json!({"model_type": "mpnet"}), "mpnet"),
    ] {
        let site = site_with_encoder().await;
        site.put(ID, file, content);
        refusal(resolve(&site).await, &[named]);
    }
}
