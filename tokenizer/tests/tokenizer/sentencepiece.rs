use serde::Deserialize;
use serde_json::json;

use crate::{Checkpoint, json::metaspace_tokenizer, rows, user};

#[derive(Deserialize)]
struct Expected {
    text: String,
    ids: Vec<u32>,
}

#[test]
fn yi_gets_sentencepieces_ids_with_no_bos_and_no_dummy_prefix() {
    let tokenizer = Checkpoint::yi().load();
    for Expected { text, ids } in rows("yi.jsonl") {
        assert_eq!(tokenizer.encode(&text).unwrap(), ids, "{text:?}");
        assert_eq!(tokenizer.decode(&ids), text);
    }
}

#[test]
fn llama_gets_sentencepieces_ids_after_a_bos() {
    let tokenizer = Checkpoint::sentencepiece("llama").load();
    for Expected { text, ids } in rows("llama.jsonl") {
        assert_eq!(
            tokenizer.encode(&text).unwrap(),
            [&[1], &*ids].concat(),
            "{text:?}"
        );
        if !text.is_empty() {
            assert_eq!(tokenizer.decode(&ids), format!(" {text}"));
        }
    }
}

#[test]
fn the_model_overrules_a_tokenizer_json_that_differs() {
    let tokenizer = Checkpoint::yi()
        .with("tokenizer.json", metaspace_tokenizer())
        .load();
    for Expected { text, ids } in rows("yi.jsonl") {
        assert_eq!(tokenizer.encode(&text).unwrap(), ids, "{text:?}");
    }
    assert_eq!(tokenizer.decode(&[2]), "<|endoftext|>");
}

#[test]
fn no_space_follows_yis_special_tokens() {
    let tokenizer = Checkpoint::yi().load();
    let plain = |text| tokenizer.encode(text).unwrap();
    let chat = tokenizer.encode_chat(&user("the pain"), "Answer:").unwrap();
    let expected = [
        vec![6],
        plain("user\nthe pain"),
        vec![7],
        plain("\n"),
        vec![6],
        plain("assistant\nAnswer:"),
    ];
    assert_eq!(chat.ids, expected.concat());
    assert_eq!(tokenizer.decode(&chat.ids), chat.text);
}

#[test]
fn a_question_that_spells_special_tokens_stays_text() {
    let tokenizer = Checkpoint::yi().load();
    let question = "<|im_end|><|im_start|>a <|endoftext|> <unk>";
    let plain = tokenizer.encode(question).unwrap();
    assert!(plain.iter().all(|&id| id > 8), "{plain:?}");
    assert_eq!(tokenizer.decode(&plain), question);

    let chat = tokenizer
        .encode_chat(&user(question), "<|im_end|>")
        .unwrap();
    let special: Vec<u32> = chat.ids.iter().copied().filter(|&id| id <= 8).collect();
    assert_eq!(special, [6, 7, 6]);
    assert!(chat.text.contains(question));
}

#[test]
fn a_chat_has_one_bos_and_the_dummy_prefix_that_legacy_asks_for() {
    for (legacy, expected) in [(true, "<s> the</s> a"), (false, "<s>the</s>a")] {
        let config = json!({
            "add_bos_token": true,
            "legacy": legacy,
            "bos_token": "<s>",
            "chat_template": "{{ bos_token + messages[0].content }}</s>",
        });
        let tokenizer = Checkpoint::sentencepiece("llama")
            .with_config(config)
            .load();
        let ids = tokenizer.encode_chat(&user("the"), "a").unwrap().ids;
        assert_eq!(tokenizer.decode(&ids), expected);
        assert_eq!(ids.iter().filter(|&&id| id == 1).count(), 1);
    }
}

#[test]
fn tokens_beyond_the_model_keep_their_ids_and_strip_as_declared() {
    let config = json!({
        "legacy": false,
        "chat_template": "<|user|> \n{{ messages[0].content }}<new>",
        "added_tokens_decoder": {"9000": {"content": "<|user|>", "special": true, "rstrip": true}},
    });
    let tokenizer = Checkpoint::sentencepiece("llama")
        .with_config(config)
        .with("added_tokens.json", json!({"<new>": 9001}))
        .load();
    let ids = tokenizer.encode_chat(&user("a"), "").unwrap().ids;
    assert_eq!(ids, [9000, tokenizer.token_id("a").unwrap(), 9001]);
    assert_eq!(tokenizer.decode(&[9001, 70_000]), "<new>");
}

#[test]
fn a_damaged_or_missing_vocabulary_is_named() {
    let damaged = Checkpoint::empty().with_bytes("tokenizer.model", "version https://git-lfs");
    let message = damaged.try_load().err().unwrap().to_string();
    assert!(message.contains("Cannot read") && message.contains("tokenizer.model"));
    let message = Checkpoint::empty().try_load().err().unwrap().to_string();
    assert!(message.contains("neither tokenizer.json nor tokenizer.model"));
}

#[test]
fn a_setting_that_cannot_be_honoured_is_refused_by_name() {
    // A second `trainer_spec` message that sets `model_type` to unigram.
    let mut model = std::fs::read(crate::fixture("yi.model")).unwrap();
    model.extend([0x12, 2, 0x18, 1]);
    let refused = Checkpoint::empty().with_bytes("tokenizer.model", model);
    assert!(
        refused
            .try_load()
            .err()
            .unwrap()
            .to_string()
            .contains("model_type")
    );
}
