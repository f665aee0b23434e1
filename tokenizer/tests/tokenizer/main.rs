mod json;
mod sentencepiece;
mod stops;
mod templates;
mod yi_reference;

use std::path::PathBuf;

use medladder_tokenizer::{ChatMessage, Tokenizer, TokenizerError};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;

const CHATML: &str = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n\
                      {% endfor %}<|im_start|>assistant\n\n";

/// See `fixtures/make.py`.
fn fixture(name: &str) -> PathBuf {
    std::env::var_os("MEDLADDER_TOKENIZER_FIXTURES")
        .map_or_else(|| "tests/fixtures".into(), PathBuf::from)
        .join(name)
}

fn rows<T: DeserializeOwned>(name: &str) -> Vec<T> {
    let text = std::fs::read_to_string(fixture(name)).unwrap();
    let rows: Vec<T> = (text.lines().map(serde_json::from_str))
        .collect::<Result<_, _>>()
        .unwrap();
    assert!(!rows.is_empty());
    rows
}

fn user(content: &str) -> [ChatMessage<'_>; 1] {
    let role = "user";
    [ChatMessage { role, content }]
}

struct Checkpoint(TempDir);

impl Checkpoint {
    fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn sentencepiece(style: &str) -> Self {
        let model = std::fs::read(fixture(&format!("{style}.model"))).unwrap();
        Self::empty().with_bytes("tokenizer.model", model)
    }

    fn yi() -> Self {
        Self::sentencepiece("yi").with_config(json!({
            "add_bos_token": false,
            "legacy": true,
            "bos_token": "<|startoftext|>",
            "eos_token": {"content": "<|endoftext|>"},
            "chat_template": CHATML,
        }))
    }

    fn with_bytes(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    fn with(self, name: &str, content: Value) -> Self {
        self.with_bytes(name, content.to_string())
    }

    fn with_config(self, content: Value) -> Self {
        self.with("tokenizer_config.json", content)
    }

    fn try_load(&self) -> Result<Tokenizer, TokenizerError> {
        Tokenizer::load(self.0.path())
    }

    fn load(&self) -> Tokenizer {
        self.try_load().unwrap()
    }
}
