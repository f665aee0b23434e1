//! An endpoint as a `LanguageModel`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use medladder_core::generation::{Decoding, FinishReason, Generation, Role};
use medladder_core::model::ModelIdentity;

use super::connection::Connection;
use super::loglik::EchoScorer;
use super::prompt_checks::PromptChecks;
use super::thinking::{ThinkingAttempt, ThinkingEvidence, Verdict, is_thinking_requested};
use super::transport::Settings;
use crate::rendered::Input;
use crate::{LanguageModel, ModelError, Rendered, Scores, reply};

/// A model that chooses when to think may skip an easy question, but not this.
const HARD_TASK: &str =
    "First work out how many primes lie between 1000 and 1100, and then answer what follows.";

pub struct Client {
    connection: Connection,
    prompt_checks: PromptChecks,
    scorer: EchoScorer,
    /// By thinking mode and system prompt, since either can switch thinking on.
    profiles: Mutex<HashMap<ProfileKey, Arc<Profile>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct ProfileKey {
    is_chat: bool,
    mode: Option<String>,
    system_prompt: Option<String>,
}

#[derive(Default)]
struct Profile {
    evidence: Mutex<ThinkingEvidence>,
    /// Held while `HARD_TASK` is asked.
    verification: tokio::sync::Mutex<()>,
}

impl Profile {
    fn lock_evidence(&self) -> MutexGuard<'_, ThinkingEvidence> {
        self.evidence.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Client {
    pub fn new(settings: Settings, identity: ModelIdentity) -> Result<Self, ModelError> {
        Ok(Self {
            connection: Connection::new(settings, identity)?,
            prompt_checks: PromptChecks::default(),
            scorer: EchoScorer::default(),
            profiles: Mutex::default(),
        })
    }

    fn get_profile(&self, prompt: &Rendered) -> Arc<Profile> {
        let first_turn = match &prompt.input {
            Input::Messages(turns) => turns.first(),
            Input::Text | Input::Ids(_) => None,
        };
        let system_turn = first_turn.filter(|turn| turn.role == Role::System);
        let key = ProfileKey {
            is_chat: prompt.is_chat(),
            mode: prompt.thinking.map(|mode| mode.to_string()),
            system_prompt: system_turn.map(|turn| turn.content.clone()),
        };
        let mut profiles = self.profiles.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(profiles.entry(key).or_default())
    }

    fn start_attempt(&self, prompt: &Rendered, decoding: &Decoding) -> ThinkingAttempt {
        let context_length = self.connection.identity.context_length.unwrap_or(u32::MAX);
        let remaining =
            context_length.saturating_sub(prompt.tokens().saturating_add(decoding.max_tokens));
        ThinkingAttempt::new(prompt, decoding.thinking_tokens.min(remaining))
    }

    async fn request_generation(
        &self,
        profile: &Profile,
        prompt: &Rendered,
        decoding: &Decoding,
        group: u64,
    ) -> Result<Generation, ModelError> {
        let mut attempt = self.start_attempt(prompt, decoding);
        loop {
            let get_allowance = || attempt.get_allowance(&profile.lock_evidence());
            let reply = self
                .connection
                .complete(prompt, decoding, group, get_allowance)
                .await?;
            self.prompt_checks
                .verify(&self.connection, prompt, &reply.completion, group)
                .await?;
            let verdict = attempt.judge(reply, &mut profile.lock_evidence())?;
            if let Verdict::Accept {
                output,
                starts_in_thinking,
            } = verdict
            {
                return Ok(reply::finish(output, starts_in_thinking, &decoding.stops));
            }
        }
    }

    /// Refuses a thinking setting under which the model has never thought, and does not on a hard task.
    async fn verify_thinking(
        &self,
        profile: &Profile,
        prompt: &Rendered,
        decoding: &Decoding,
        group: u64,
    ) -> Result<(), ModelError> {
        let has_thought = || profile.lock_evidence().has_thought;
        let _exclusive = profile.verification.lock().await;
        if !has_thought() {
            let task = prompt.prepend_to_last_turn(HARD_TASK);
            self.request_generation(profile, &task, decoding, group)
                .await?;
        }
        match prompt.thinking {
            Some(mode) if !has_thought() => Err(ModelError::Invalid(format!(
                "The model shows no thinking although thinking is set to {mode}, so it or its server ignores that setting. Start a run without it, or switch thinking on as the model documents, with --system-prompt or --extra-body."
            ))),
            _ => Ok(()),
        }
    }
}

#[async_trait]
impl LanguageModel for Client {
    async fn generate(
        &self,
        prompt: &Rendered,
        decoding: &Decoding,
        group: u64,
    ) -> Result<Generation, ModelError> {
        let profile = self.get_profile(prompt);
        let generation = self
            .request_generation(&profile, prompt, decoding, group)
            .await?;
        let is_scorable =
            generation.finish_reason != FinishReason::Blocked && !generation.text.is_empty();
        if is_scorable && is_thinking_requested(prompt) {
            self.verify_thinking(&profile, prompt, decoding, group)
                .await?;
        }
        Ok(generation)
    }

    async fn score(
        &self,
        context: &str,
        candidates: &[String],
        group: u64,
    ) -> Result<Scores, ModelError> {
        self.scorer
            .score(&self.connection, context, candidates, group)
            .await
    }

    fn questions_in_flight(&self) -> usize {
        2 * self.connection.transport.slots()
    }

    async fn shut_down(&self) {}
}
