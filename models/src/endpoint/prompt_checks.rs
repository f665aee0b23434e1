//! Finds out from reported token counts whether the model got the prompt that was sent.
//!
//! A count only raises a suspicion, since tokenizers, languages and cache accounting differ.
//! One or two short requests then decide.

use medladder_core::generation::{Decoding, Message, Role, Sampling};
use tokio::sync::{Mutex, OnceCell};

use super::connection::Connection;
use super::response::Completion;
use super::software::Software;
use crate::rendered::Input;
use crate::{ModelError, Rendered};

/// No context is shorter. A lower count that never changes is a placeholder.
const MIN_CONTEXT_TOKENS: u32 = 128;
/// How far below the expected count a reported one raises a suspicion.
const DENSITY_TOLERANCE: f64 = 0.9;
const MIN_PADDING_TOKENS: u32 = 64;
/// One letter, with a BOS and a word boundary of up to three byte tokens.
const MAX_UNWRAPPED_TOKENS: u32 = 6;

#[derive(Default)]
pub struct PromptChecks {
    counts: Mutex<CountHistory>,
    is_unwrapped: OnceCell<()>,
}

/// A prompt's size, and the server's count for it.
#[derive(Clone, Copy, Default)]
struct Measurement {
    tokens: u32,
    bytes: usize,
    words: usize,
}

#[derive(Default)]
struct CountHistory {
    /// The server refuses long prompts, or its counts mean nothing.
    is_disabled: bool,
    has_varied: bool,
    first: Option<Measurement>,
    highest: Measurement,
    /// The lowest tokens per byte of a prompt that proved whole.
    verified_density: Option<f64>,
    /// Prompts up to these sizes are known to fit.
    verified_tokens: u32,
    verified_bytes: usize,
    truncated_tokens: Option<u32>,
    check_count: u32,
}

impl CountHistory {
    fn is_suspicious(&self, measured: Measurement) -> bool {
        let Measurement {
            tokens,
            bytes,
            words,
        } = measured;
        if tokens < MIN_CONTEXT_TOKENS && !self.has_varied {
            return false;
        }
        let first_density = self.first.map_or(0.0, |first| {
            f64::from(first.tokens.saturating_sub(super::TEMPLATE_TOKENS)) / first.bytes as f64
        });
        let expected = (first_density * bytes as f64).max(words as f64);
        let expected = (self.verified_density)
            .map_or(expected, |density| expected.min(density * bytes as f64));
        // Every truncated prompt has the count of the limit, which is usually a round number.
        let is_plateau = tokens == self.highest.tokens && bytes > self.highest.bytes + 16;
        let is_round =
            tokens > self.highest.tokens && ((tokens + 1) % 256 <= 1 || tokens.is_multiple_of(500));
        f64::from(tokens) < DENSITY_TOLERANCE * expected
            || (tokens > self.verified_tokens && (is_plateau || is_round))
    }

    fn record_whole(&mut self, measured: Measurement) {
        self.first.get_or_insert(measured);
        if measured.tokens > self.highest.tokens {
            self.highest = measured;
        }
    }

    fn record_verified(&mut self, measured: Measurement, padded_tokens: u32, has_headroom: bool) {
        let density = f64::from(measured.tokens) / measured.bytes as f64;
        self.verified_density = Some(
            self.verified_density
                .map_or(density, |known| known.min(density)),
        );
        // The padded prompt's count may be the limit itself.
        self.verified_tokens = self
            .verified_tokens
            .max(padded_tokens.max(measured.tokens + 1) - 1);
        let safe_tenths = if has_headroom { 11 } else { 9 };
        self.verified_bytes = self.verified_bytes.max(measured.bytes * safe_tenths / 10);
    }
}

impl PromptChecks {
    pub async fn verify(
        &self,
        connection: &Connection,
        prompt: &Rendered,
        completion: &Completion,
        group: u64,
    ) -> Result<(), ModelError> {
        let Some(tokens) = completion.output.prompt_tokens else {
            return Ok(());
        };
        let counter = TokenCounter {
            connection,
            prompt,
            group,
        };
        // Gateways that turn a completion into a chat give it these ids, as llama.cpp does to any.
        let id = completion.body["id"].as_str().unwrap_or_default();
        if !prompt.is_chat() && (id.starts_with("chatcmpl-") || id.starts_with("gen-")) {
            self.is_unwrapped
                .get_or_try_init(|| counter.verify_unwrapped(tokens))
                .await?;
        }
        self.verify_whole(&counter, tokens).await
    }

    async fn verify_whole(
        &self,
        counter: &TokenCounter<'_>,
        tokens: u32,
    ) -> Result<(), ModelError> {
        let text = counter.prompt.text();
        let measured = Measurement {
            tokens,
            bytes: text.len().max(1),
            words: text.split_whitespace().count(),
        };
        let truncation = ModelError::PromptTruncated {
            reported_tokens: tokens,
            prompt_bytes: measured.bytes,
        };
        let mut history = self.counts.lock().await;
        if history.truncated_tokens == Some(tokens) {
            return Err(truncation);
        }
        history.has_varied |= history.first.is_some_and(|first| first.tokens != tokens);
        let is_suspicious = match counter.connection.software() {
            // It drops whole messages, which may lower the count by a few percent only.
            Some(Software::Ollama) => {
                counter.prompt.is_chat() && measured.bytes > history.verified_bytes
            }
            _ => history.is_suspicious(measured),
        };
        if is_suspicious && !history.is_disabled {
            // Padding raises the count unless the prompt is cut. The number defeats prefix caches.
            history.check_count += 1;
            let padding_tokens = MIN_PADDING_TOKENS.max(tokens / 4).min(text.len() as u32);
            let padding = format!(
                "{}{}",
                history.check_count,
                " x".repeat(padding_tokens as usize)
            );
            let padded = counter.prompt.prepend_to_first_turn(&padding);
            match counter.count_tokens(&padded).await? {
                Some(padded_tokens)
                    if padded_tokens == tokens
                        || (padded_tokens.max(tokens) as usize) < measured.words / 2 =>
                {
                    if counter
                        .count_minimal_prompt()
                        .await?
                        .is_some_and(|minimal| minimal < tokens)
                    {
                        history.truncated_tokens = Some(tokens);
                        return Err(truncation);
                    }
                    history.is_disabled = true;
                }
                Some(padded_tokens) => {
                    let has_headroom = padded_tokens.saturating_sub(tokens) >= padding_tokens;
                    history.record_verified(measured, padded_tokens, has_headroom);
                }
                None => history.is_disabled = true,
            }
        }
        history.record_whole(measured);
        Ok(())
    }
}

/// Has the server count variants of `prompt`.
struct TokenCounter<'a> {
    connection: &'a Connection,
    prompt: &'a Rendered,
    group: u64,
}

impl TokenCounter<'_> {
    /// `None` if the server refuses the variant, or reports no count.
    async fn count_tokens(&self, variant: &Rendered) -> Result<Option<u32>, ModelError> {
        let decoding = Decoding {
            sampling: Sampling::GREEDY,
            seed: 0,
            max_tokens: 16,
            thinking_tokens: 0,
            stops: Vec::new(),
        };
        match self
            .connection
            .complete(variant, &decoding, self.group, || None)
            .await
        {
            Ok(reply) => Ok(reply.completion.output.prompt_tokens),
            Err(ModelError::TooLong(_) | ModelError::RequestRejected(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    async fn count_minimal_prompt(&self) -> Result<Option<u32>, ModelError> {
        let text = "a".to_owned();
        let input = match self.prompt.is_chat() {
            true => Input::Messages(vec![Message {
                role: Role::User,
                content: text.clone(),
            }]),
            false => Input::Text,
        };
        self.count_tokens(&Rendered {
            text,
            tokens: 1,
            input,
            ..self.prompt.clone()
        })
        .await
    }

    async fn verify_unwrapped(&self, prompt_tokens: u32) -> Result<(), ModelError> {
        match self.count_minimal_prompt().await? {
            Some(minimal) if minimal > MAX_UNWRAPPED_TOKENS && minimal != prompt_tokens => {
                Err(ModelError::Invalid(format!(
                    "The endpoint wraps plain prompts in a chat template: it counted {minimal} tokens in a prompt of one letter. Use --prompt-format chat, or a server that continues raw text."
                )))
            }
            _ => Ok(()),
        }
    }
}
