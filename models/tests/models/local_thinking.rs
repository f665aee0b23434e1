//! Thinking from a chat prompt to a generation, through the real engine.

use medladder_core::generation::{Decoding, FinishReason, Generation, Sampling};
use medladder_core::model::{ModelSpec, PromptFormat};
use medladder_models::ResolvedModel;
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::{chat, decoding};

const HIDDEN_SIZE: usize = 32;
const VOCABULARY_SIZE: usize = 512;
/// Above the ids of the SentencePiece fixture.
const FIRST_SCRIPT_ID: usize = 480;
const EOS_ID: usize = 2;
/// Has a wrong first guess and a stop string, and more tokens than a reply may have.
const THINKING: [&str; 8] = [
    "Answer: A?",
    "\nQuestion:",
    " t1",
    " t2",
    " t3",
    " t4",
    " t5",
    " t6",
];
const REPLY_TOKENS: u32 = 6;

/// A Llama whose layers add nothing, and whose embeddings and output layer form a bigram chain:
/// after any other token it writes the `script`, whose entries are special tokens, and then EOS.
fn write_checkpoint(script: &[&str], template: &str) -> TempDir {
    let directory = TempDir::new().unwrap();
    let write =
        |name: &str, content: &[u8]| std::fs::write(directory.path().join(name), content).unwrap();
    let config = json!({
        "architectures": ["LlamaForCausalLM"], "model_type": "llama", "torch_dtype": "float32",
        "num_hidden_layers": 1, "hidden_size": HIDDEN_SIZE, "intermediate_size": HIDDEN_SIZE,
        "num_attention_heads": 2, "num_key_value_heads": 2, "vocab_size": VOCABULARY_SIZE,
        "max_position_embeddings": 256, "eos_token_id": EOS_ID, "tie_word_embeddings": false,
    });
    write("config.json", config.to_string().as_bytes());
    let added_tokens = (FIRST_SCRIPT_ID..).zip(script);
    let added_tokens =
        added_tokens.map(|(id, text)| (id.to_string(), json!({"content": text, "special": true})));
    let config = json!({
        "add_bos_token": false, "chat_template": template,
        "added_tokens_decoder": Map::from_iter(added_tokens),
    });
    write("tokenizer_config.json", config.to_string().as_bytes());
    write(
        "tokenizer.model",
        include_bytes!("../../../tokenizer/tests/fixtures/yi.model"),
    );
    write("model.safetensors", &serialize_weights(script.len()));
    directory
}

fn serialize_weights(script_length: usize) -> Vec<u8> {
    let script_ids = FIRST_SCRIPT_ID..FIRST_SCRIPT_ID + script_length;
    let mut embeddings = vec![0f32; VOCABULARY_SIZE * HIDDEN_SIZE];
    for id in 0..VOCABULARY_SIZE {
        let state = if script_ids.contains(&id) {
            id - FIRST_SCRIPT_ID + 1
        } else {
            0
        };
        embeddings[id * HIDDEN_SIZE + state] = 1.0;
    }
    let mut output_layer = vec![0f32; embeddings.len()];
    for (state, next_id) in script_ids.chain([EOS_ID]).enumerate() {
        output_layer[next_id * HIDDEN_SIZE + state] = 1.0;
    }
    let mut tensors = vec![
        ("model.embed_tokens".to_owned(), embeddings),
        ("lm_head".to_owned(), output_layer),
    ];
    for norm in [
        "norm",
        "layers.0.input_layernorm",
        "layers.0.post_attention_layernorm",
    ] {
        tensors.push((format!("model.{norm}"), vec![1.0; HIDDEN_SIZE]));
    }
    let attention = ["q", "k", "v", "o"].map(|name| format!("self_attn.{name}"));
    let mlp = ["gate", "up", "down"].map(|name| format!("mlp.{name}"));
    for name in attention.iter().chain(&mlp) {
        tensors.push((
            format!("model.layers.0.{name}_proj"),
            vec![0.0; HIDDEN_SIZE * HIDDEN_SIZE],
        ));
    }

    let (mut header, mut data) = (Map::new(), Vec::new());
    for (name, values) in tensors {
        let shape = match values.len() / HIDDEN_SIZE {
            1 => json!([HIDDEN_SIZE]),
            row_count => json!([row_count, HIDDEN_SIZE]),
        };
        let start = data.len();
        data.extend(values.into_iter().flat_map(f32::to_le_bytes));
        let entry = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
        header.insert(format!("{name}.weight"), entry);
    }
    let mut header = Value::from(header).to_string().into_bytes();
    header.resize(header.len().next_multiple_of(8), b' ');
    [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat()
}

/// `free_positions` is what the context has left after the prompt.
async fn generate(checkpoint: &TempDir, thinking_tokens: u32, free_positions: u32) -> Generation {
    let mut spec = ModelSpec {
        format: Some(PromptFormat::Chat),
        device: Some("cpu".into()),
        ..ModelSpec::named(checkpoint.path().to_str().unwrap())
    };
    let resolved = ResolvedModel::resolve(&spec).await.unwrap();
    let prompt = resolved.render(&chat("Which?")).unwrap();
    spec.context_length = Some(prompt.tokens() + free_positions);
    let resolved = ResolvedModel::resolve(&spec).await.unwrap();
    let model = resolved.load(&|_| {}).await.unwrap();
    let decoding = Decoding {
        sampling: Sampling::GREEDY,
        max_tokens: REPLY_TOKENS,
        thinking_tokens,
        ..decoding()
    };
    let generation = model.generate(&prompt, &decoding, 0).await.unwrap();
    model.shut_down().await;
    generation
}

#[track_caller]
fn assert_complete(generation: Generation) {
    assert_eq!(
        (
            generation.thinking,
            &*generation.text,
            generation.finish_reason
        ),
        (Some(THINKING.concat()), "Answer: B", FinishReason::Stop)
    );
}

#[track_caller]
fn assert_no_reply(generation: Generation) {
    assert_eq!(
        (&*generation.text, generation.finish_reason),
        ("", FinishReason::Length)
    );
    assert!(generation.thinking.unwrap().starts_with(THINKING[0]));
}

#[tokio::test]
async fn special_token_markers_separate_thinking_and_truncated_thinking_is_no_reply() {
    let formats: [(&[&str], &[&str]); 4] = [
        (&["<unused94>", "thought\n"], &["<unused95>"]),
        (&["<|channel>", "thought\n"], &["<channel|>"]),
        (&["[THINK]"], &["[/THINK]"]),
        // The template makes `<|end|>` a stop id. A bigram chain cannot repeat a token.
        (
            &["<|channel|>", "analysis<|message|>"],
            &[
                "<|end|>",
                "<|start|>",
                "assistant<|channel|>final<|message|>",
            ],
        ),
    ];
    let template = "{% for m in messages %}{{ m.content }}<|end|>{% endfor %}>";
    for (open, close) in formats {
        let checkpoint =
            write_checkpoint(&[open, &THINKING, close, &["Answer: B"]].concat(), template);
        assert_complete(generate(&checkpoint, 100, 100).await);
        assert_no_reply(generate(&checkpoint, 5, 100).await);
    }
}

fn write_checkpoint_with_opening_template() -> TempDir {
    let script = [&THINKING[..], &["<channel|>", "Answer: B"]].concat();
    write_checkpoint(&script, "{{ messages[0].content }}<|channel>thought")
}

#[tokio::test]
async fn the_template_may_open_the_thinking() {
    let checkpoint = write_checkpoint_with_opening_template();
    assert_complete(generate(&checkpoint, 100, 100).await);
    assert_no_reply(generate(&checkpoint, 5, 100).await);
}

#[tokio::test]
async fn thinking_may_use_all_of_a_nearly_full_context_and_is_never_the_reply() {
    let checkpoint = write_checkpoint_with_opening_template();
    assert_complete(generate(&checkpoint, 100, 11).await);
    for free_positions in [1, REPLY_TOKENS, 9] {
        let generation = generate(&checkpoint, 100, free_positions).await;
        assert_no_reply(generation);
    }
}
