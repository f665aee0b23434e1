//! Log-likelihoods from a server that echoes a prompt with the log-probability of each token.

use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;
use serde_json::Value;

use super::connection::Connection;
use super::request::Request;
use crate::rendered::count;
use crate::{ModelError, Scores};

#[derive(Default)]
pub struct EchoScorer {
    /// From then on, a 400 concerns one question and not the server's abilities.
    has_succeeded: AtomicBool,
}

#[derive(Deserialize)]
struct Choice {
    index: usize,
    logprobs: EchoedTokens,
}

#[derive(Deserialize)]
struct EchoedTokens {
    tokens: Vec<String>,
    token_logprobs: Vec<Option<f64>>,
}

impl EchoScorer {
    /// As lm-eval's `_encode_pair`: each candidate is the tokens that it adds to the trimmed context.
    pub async fn score(
        &self,
        connection: &Connection,
        context: &str,
        candidates: &[String],
        group: u64,
    ) -> Result<Scores, ModelError> {
        let continued = candidates
            .iter()
            .map(|candidate| format!("{context}{candidate}"));
        let texts: Vec<String> = [context.trim_end().to_owned()]
            .into_iter()
            .chain(continued)
            .collect();
        let build_request = || Request::for_echo(&connection.identity, &texts);
        let body = match connection
            .transport
            .send(group, build_request)
            .await?
            .outcome
        {
            Ok(completion) => completion.body,
            Err(refusal) => {
                return Err(match refusal.into_error() {
                    ModelError::EndpointRefused { reason, .. }
                    | ModelError::RequestRejected(reason)
                        if !self.has_succeeded.load(Ordering::Relaxed) =>
                    {
                        describe_unsupported(&reason)
                    }
                    error => error,
                });
            }
        };
        let unsupported = || describe_unsupported("its response has none for the prompt's tokens");
        let prompts = parse_prompts(&body, texts.len()).ok_or_else(unsupported)?;
        self.has_succeeded.store(true, Ordering::Relaxed);

        let context_tokens = &prompts[0].tokens;
        let mut loglikelihoods = Vec::new();
        for (prompt, candidate) in prompts[1..].iter().zip(candidates) {
            // A server that truncates prompts fails this too.
            if prompt.tokens.len() == context_tokens.len()
                || !prompt.tokens.starts_with(context_tokens)
            {
                return Err(ModelError::Invalid(format!(
                    "Cannot score {candidate:?}: the endpoint's tokens for it do not follow those of its context. Check that the server does not truncate prompts."
                )));
            }
            let values = prompt.token_logprobs[context_tokens.len()..]
                .iter()
                .copied();
            loglikelihoods.push(values.sum::<Option<f64>>().ok_or_else(unsupported)?);
        }
        Ok(Scores {
            loglikelihoods,
            prompt_tokens: count(context_tokens.len()),
        })
    }
}

/// The tokens of each prompt, in the request's order and without the one generated token.
fn parse_prompts(body: &Value, prompt_count: usize) -> Option<Vec<EchoedTokens>> {
    let mut choices = Vec::<Choice>::deserialize(&body["choices"]).ok()?;
    choices.sort_by_key(|choice| choice.index);
    if !choices
        .iter()
        .map(|choice| choice.index)
        .eq(0..prompt_count)
    {
        return None;
    }
    let strip_generated = |Choice { mut logprobs, .. }| {
        logprobs.tokens.pop();
        logprobs.token_logprobs.pop();
        let is_valid =
            !logprobs.tokens.is_empty() && logprobs.tokens.len() == logprobs.token_logprobs.len();
        is_valid.then_some(logprobs)
    };
    let prompts: Vec<_> = choices
        .into_iter()
        .map(strip_generated)
        .collect::<Option<_>>()?;
    // Otherwise some choice had no generated token, and its last prompt token was taken for one.
    let generated = body["usage"]["completion_tokens"].as_u64();
    generated
        .is_none_or(|generated| generated == prompt_count as u64)
        .then_some(prompts)
}

fn describe_unsupported(reason: &str) -> ModelError {
    ModelError::Invalid(format!(
        "`loglik` needs prompt log-probabilities from /completions with `echo`, and this endpoint gives none ({reason}). Leave that strategy out, or use vLLM, SGLang or a local model."
    ))
}
