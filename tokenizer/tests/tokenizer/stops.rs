use serde_json::json;

use crate::Checkpoint;

#[test]
fn yi_stops_on_its_end_token_and_every_turn_marker() {
    let tokenizer = Checkpoint::yi()
        .with("config.json", json!({"eos_token_id": 2}))
        .load();
    assert_eq!(tokenizer.stop_ids(), [2, 6, 7, 8]);
    assert!(!tokenizer.ends_text_with_turn_marker());
}

#[test]
fn a_config_that_ends_text_with_the_turn_marker_is_noticed() {
    let chat = Checkpoint::yi().with("generation_config.json", json!({"eos_token_id": [2, 7]}));
    assert!(chat.load().ends_text_with_turn_marker());
}

#[test]
fn a_template_that_closes_turns_with_the_document_end_proves_no_tuning() {
    let template = "{% for m in messages %}{{ m.content }} </s>{% endfor %}";
    let config = json!({"eos_token": "</s>", "chat_template": template});
    let tokenizer = Checkpoint::sentencepiece("llama")
        .with_config(config)
        .load();
    assert_eq!(tokenizer.stop_ids(), [2]);
    assert!(!tokenizer.ends_text_with_turn_marker());
}

#[test]
fn every_config_adds_its_end_tokens() {
    let tokenizer = Checkpoint::sentencepiece("llama")
        .with("config.json", json!({"eos_token_id": 40}))
        .with("generation_config.json", json!({"eos_token_id": [41, 40]}))
        .with("special_tokens_map.json", json!({"eos_token": "</s>"}))
        .load();
    assert_eq!(tokenizer.stop_ids(), [2, 40, 41]);
}
