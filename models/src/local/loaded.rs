//! Running engines, spoken to in text.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::join_all;
use medladder_core::generation::{Decoding, FinishReason, Generation};
use medladder_engine_api::{Device, End, Engine, Generate, Generated, Score};
use medladder_tokenizer::Tokenizer;

use super::groups::Groups;
use crate::clock::while_busy;
use crate::rendered::count;
use crate::{LanguageModel, ModelError, Rendered, Scores, TokenModel, reply};

/// About what a question's examples and votes take in the KV cache.
const TOKENS_PER_QUESTION: usize = 3500;
/// More would not raise a CPU's speed, and only delay the first results.
const MOST_QUESTIONS_ON_A_CPU: usize = 8;
const MOST_QUESTIONS_ON_A_GPU: usize = 128;

pub struct LoadedModel {
    engines: Vec<Engine>,
    groups: Groups,
    pub(super) tokenizer: Arc<Tokenizer>,
    context_length: usize,
    most_questions_per_engine: usize,
}

impl LoadedModel {
    pub fn new(
        engines: Vec<Engine>,
        tokenizer: Arc<Tokenizer>,
        context_length: usize,
        device: Device,
    ) -> Self {
        let held = engines.iter().map(|engine| engine.ready().context_length);
        Self {
            context_length: held.fold(context_length, usize::min),
            groups: Groups::new(engines.len()),
            engines,
            tokenizer,
            most_questions_per_engine: match device {
                Device::Cpu => MOST_QUESTIONS_ON_A_CPU,
                Device::Cuda(_) => MOST_QUESTIONS_ON_A_GPU,
            },
        }
    }

    /// The positions left after a prompt, of which there must be at least one.
    pub(super) fn room_after(&self, tokens: usize) -> Result<u32, ModelError> {
        match self.context_length.saturating_sub(tokens) {
            0 => Err(ModelError::TooLong(format!(
                "it has {tokens} tokens, and prompt and reply share {} positions",
                self.context_length
            ))),
            room => Ok(count(room)),
        }
    }

    pub(super) async fn generate_ids(
        &self,
        request: Generate,
        group: u64,
    ) -> Result<Generated, ModelError> {
        let seat = self.groups.seat(group);
        Ok(while_busy(self.engines[seat.engine].generate(request)).await?)
    }

    pub(super) async fn score_ids(&self, request: Score, group: u64) -> Result<Scores, ModelError> {
        let prompt_tokens = count(request.context.len());
        let seat = self.groups.seat(group);
        Ok(Scores {
            loglikelihoods: while_busy(self.engines[seat.engine].score(request)).await?,
            prompt_tokens,
        })
    }

    /// All that the model wrote, thinking and stop text included.
    pub(super) fn written(&self, prompt: &Rendered, generated: &Generated) -> Generation {
        Generation {
            sent: None,
            text: self.tokenizer.decode(&generated.tokens),
            thinking: None,
            finish_reason: match generated.end {
                End::StopId | End::StopString => FinishReason::Stop,
                End::ReplyLimit | End::ThinkingLimit | End::ContextLimit => FinishReason::Length,
            },
            prompt_tokens: Some(prompt.tokens()),
            completion_tokens: Some(count(generated.tokens.len())),
        }
    }

    /// As lm-eval's `_encode_pair`: each candidate is what tokenising it with the context adds.
    fn encode_pairs(&self, context: &str, candidates: &[String]) -> Result<Score, ModelError> {
        let context_ids = self.tokenizer.encode(context.trim_end())?;
        let mut continuations = Vec::new();
        for candidate in candidates {
            let whole = self.tokenizer.encode(&format!("{context}{candidate}"))?;
            if context_ids.is_empty() || whole.len() <= context_ids.len() {
                return Err(ModelError::Invalid(format!(
                    "Cannot score {candidate:?}: it and its context each need a token of their own."
                )));
            }
            self.room_after(whole.len() - 1)?;
            continuations.push(whole[context_ids.len()..].to_vec());
        }
        Ok(Score {
            context: context_ids,
            continuations,
        })
    }
}

pub(super) fn ids_of(prompt: &Rendered) -> Result<&[u32], ModelError> {
    let foreign = || ModelError::Invalid("The prompt was rendered for an endpoint.".into());
    prompt.ids().ok_or_else(foreign)
}

#[async_trait]
impl LanguageModel for LoadedModel {
    async fn generate(
        &self,
        prompt: &Rendered,
        decoding: &Decoding,
        group: u64,
    ) -> Result<Generation, ModelError> {
        let ids = ids_of(prompt)?;
        let room = self.room_after(ids.len())?;
        let max_tokens = decoding.max_tokens.min(room);
        let starts_in_thinking = reply::ends_in_thinking(prompt.text());
        let request = Generate {
            prompt: ids.to_vec(),
            decoding: Decoding {
                max_tokens,
                // Thinking may take the reply's positions too: without its end there is no reply.
                // A budget of zero would have the engine read thinking as the reply.
                thinking_tokens: decoding.thinking_tokens.clamp(1, room),
                ..decoding.clone()
            },
            stop_ids: self.tokenizer.stop_ids().to_vec(),
            starts_in_thinking,
        };
        let mut generated = self.generate_ids(request, group).await?;
        // The engine knows only the checkpoint's context length, and the run's may be shorter.
        if generated.tokens.len() > room as usize {
            generated.tokens.truncate(room as usize);
            generated.end = End::ContextLimit;
        }
        let written = self.written(prompt, &generated);
        Ok(reply::finish(written, starts_in_thinking, &decoding.stops))
    }

    async fn score(
        &self,
        context: &str,
        candidates: &[String],
        group: u64,
    ) -> Result<Scores, ModelError> {
        self.score_ids(self.encode_pairs(context, candidates)?, group)
            .await
    }

    fn by_tokens(&self) -> Option<&dyn TokenModel> {
        Some(self)
    }

    /// Twice what the caches hold, so that work is waiting whenever a question ends.
    fn questions_in_flight(&self) -> usize {
        let held = |engine: &Engine| engine.ready().cache_tokens / TOKENS_PER_QUESTION;
        let wanted = |engine| (2 * held(engine)).clamp(2, self.most_questions_per_engine);
        self.engines.iter().map(wanted).sum()
    }

    async fn shut_down(&self) {
        join_all(self.engines.iter().map(Engine::shutdown)).await;
    }
}
