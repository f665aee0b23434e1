//! How a checkpoint expects to be prompted.

use medladder_core::model::PromptFormat;
use medladder_tokenizer::Tokenizer;

const TUNED_WORDS: [&str; 8] = ["instruct", "chat", "it", "sft", "dpo", "orpo", "rlhf", "r1"];

/// A template alone proves nothing: base checkpoints such as Qwen2.5's and Yi-34B ship one too.
pub fn default_format(id: &str, tokenizer: &Tokenizer) -> PromptFormat {
    let name = id.rsplit('/').next().unwrap_or(id).to_lowercase();
    let named = |wanted: &str| {
        let mut words = name.split(|character: char| !character.is_alphanumeric());
        words.any(|word| word == wanted)
    };
    let is_tuned = TUNED_WORDS.into_iter().any(named)
        || (tokenizer.ends_text_with_turn_marker() && !named("base"));
    if is_tuned && tokenizer.has_chat_template() {
        PromptFormat::Chat
    } else {
        PromptFormat::Plain
    }
}
