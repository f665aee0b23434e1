mod embedders;
mod endpoint_billing;
mod endpoint_faults;
mod endpoint_loglik;
mod endpoint_prompts;
mod endpoint_providers;
mod endpoint_requests;
mod endpoint_settings;
mod endpoint_thinking;
mod folders;
mod local_chat_settings;
mod local_thinking;
mod reference;
mod resolving;
mod scripted;

use medladder_core::generation::{Decoding, Message, Prompt, Role, Sampling};
use medladder_models::ModelError;

fn chat(question: &str) -> Prompt {
    Prompt::Chat {
        messages: vec![Message {
            role: Role::User,
            content: question.into(),
        }],
        reply_start: "Answer:".into(),
    }
}

fn decoding() -> Decoding {
    Decoding {
        sampling: Sampling::default(),
        seed: 7,
        max_tokens: 50,
        thinking_tokens: 1000,
        stops: vec!["\nQuestion:".into()],
    }
}

/// The error, whose message must hold each of the phrases.
#[track_caller]
fn refusal<T>(result: Result<T, ModelError>, phrases: &[&str]) -> ModelError {
    let error = result.err().expect("it should have been refused");
    for phrase in phrases {
        assert!(
            error.to_string().contains(phrase),
            "{phrase:?} is not in: {error}"
        );
    }
    error
}
