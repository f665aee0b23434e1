use medladder_core::model::Precision;
use medladder_engine_api::{EncoderConfig, LanguageConfig, RopeScaling, StoredType};
use serde_json::json;

use crate::{assert_says, yi_with};

#[test]
fn yi_has_its_known_sizes_under_either_name() {
    let yi = yi_with(json!({})).unwrap();
    let weights = 60 * yi.layer_bytes(Precision::Bf16) + 2 * yi.table_bytes(Precision::Bf16);
    assert_eq!(weights / 100_000_000, 687);
    assert_eq!(60 * yi.cache_bytes_per_token(Precision::Fp8), 240 << 10);
    assert_eq!(
        (yi.head_dim, yi.rope.theta, &yi.eos_ids[..]),
        (128, 5e6, &[2][..])
    );
    let early =
        json!({"architectures": ["YiForCausalLM"], "model_type": "Yi", "rope_theta": "absent"});
    assert_eq!(yi_with(early).unwrap(), yi);
}

#[test]
fn transformers_4_and_5_spellings_mean_the_same() {
    let mut scaling = json!({
        "rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0,
        "original_max_position_embeddings": 8192,
    });
    let four = yi_with(json!({"rope_scaling": scaling, "torch_dtype": "float16"})).unwrap();
    scaling["rope_theta"] = json!(5e6);
    let five = json!({
        "rope_parameters": scaling, "dtype": "float16",
        "rope_theta": "absent", "rope_scaling": "absent", "torch_dtype": "absent",
    });
    assert_eq!(yi_with(five).unwrap(), four);
    assert_eq!(four.stored, StoredType::F16);
    assert!(matches!(
        four.rope.scaling,
        RopeScaling::Llama3 {
            original_positions: 8192,
            ..
        }
    ));

    let oldest = yi_with(json!({"rope_scaling": {"type": "linear", "factor": 2}})).unwrap();
    assert_eq!(oldest.rope.scaling, RopeScaling::Linear { factor: 2.0 });
}

#[test]
fn a_window_applies_only_where_transformers_applies_it() {
    let windows = |model_type: &str, mut changes: serde_json::Value| {
        changes["model_type"] = json!(model_type);
        changes["num_hidden_layers"] = json!(2);
        yi_with(changes).unwrap().windows
    };
    assert_eq!(windows("llama", json!({"sliding_window": 9})), [None; 2]);
    assert_eq!(windows("mistral", json!({})), [Some(4096); 2]);
    assert_eq!(
        windows("mistral", json!({"sliding_window": null})),
        [None; 2]
    );
    let mut qwen = json!({"sliding_window": 9, "max_window_layers": 1});
    assert_eq!(windows("qwen2", qwen.clone()), [None; 2]);
    qwen["use_sliding_window"] = json!(true);
    assert_eq!(windows("qwen2", qwen), [None, Some(9)]);
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    let refused = [
        ("architectures", json!(["MixtralForCausalLM"])),
        ("architectures", json!(["LlamaForSequenceClassification"])),
        ("model_type", json!("gemma2")),
        ("quantization_config", json!({"quant_method": "awq"})),
        ("rope_scaling", json!({"rope_type": "yarn", "factor": 4.0})),
        (
            "rope_parameters",
            json!({"full_attention": {"rope_theta": 1e4}}),
        ),
        ("partial_rotary_factor", json!(0.5)),
        ("hidden_act", json!("gelu")),
        ("torch_dtype", json!("int8")),
        ("num_key_value_heads", json!(5)),
        ("num_attention_heads", json!(0)),
        ("head_dim", json!(7)),
        ("hidden_size", json!("large")),
        ("vocab_size", json!("absent")),
        ("num_hidden_layers", json!(1_000_000)),
        ("layer_types", json!(vec!["linear_attention"; 60])),
        ("is_causal", json!(false)),
    ];
    for (name, value) in refused {
        assert_says(
            yi_with(json!({name: value})).unwrap_err(),
            &[&format!("`{name}`")],
        );
    }
    assert_says(
        LanguageConfig::parse("[]").unwrap_err(),
        &["not a JSON object"],
    );
}

#[test]
fn only_plain_bert_encoders_are_accepted() {
    let bert = json!({
        "model_type": "bert", "num_hidden_layers": 6, "hidden_size": 384, "vocab_size": 30522,
        "intermediate_size": 1536, "num_attention_heads": 12, "max_position_embeddings": 512,
    });
    assert!(!EncoderConfig::parse(&bert.to_string()).unwrap().tanh_gelu);
    for (name, value) in [
        ("model_type", json!("mpnet")),
        ("position_embedding_type", json!("relative_key")),
        ("hidden_act", json!("relu")),
        ("is_decoder", json!(true)),
    ] {
        let mut config = bert.clone();
        config[name] = value;
        assert_says(
            EncoderConfig::parse(&config.to_string()).unwrap_err(),
            &[name],
        );
    }
}
