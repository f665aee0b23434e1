//! Yi's published `tokenizer.model`, against `fixtures/make_yi_reference.py`.

use std::path::Path;

use serde::Deserialize;

use crate::{Checkpoint, rows, user};

#[derive(Deserialize)]
struct Expected {
    text: String,
    ids: Vec<u32>,
    decoded: String,
    /// With `text` as the user's message.
    chat_ids: Option<Vec<u32>>,
}

#[test]
fn ids_and_decoded_text_equal_sentencepiece_and_transformers() {
    let Some(shared) = std::env::var_os("MEDLADDER_SHARED") else {
        return println!("skipped: MEDLADDER_SHARED is not set");
    };
    let model = std::fs::read(Path::new(&shared).join("reference/yi_tokenizer.model")).unwrap();
    let tokenizer = Checkpoint::yi().with_bytes("tokenizer.model", model).load();
    assert_eq!(tokenizer.stop_ids(), [2, 6, 7, 8]);
    for expected in rows::<Expected>("yi_reference.jsonl") {
        let text = &expected.text;
        assert_eq!(tokenizer.encode(text).unwrap(), expected.ids, "{text:?}");
        assert_eq!(tokenizer.decode(&expected.ids), expected.decoded);
        if let Some(chat_ids) = expected.chat_ids {
            let chat = tokenizer.encode_chat(&user(text), "").unwrap();
            assert_eq!(chat.ids, chat_ids, "{text:?}");
        }
    }
}
