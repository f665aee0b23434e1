//! Decides from a model's replies whether it thinks, and whether a truncated reply may be scored.
//!
//! A truncated chat reply without markers may be thinking that the server's template opened, or whose
//! markers the server removed. It is requested again with the thinking budget and special tokens kept.
//! Only a complete reply shows what it was: by a marker, or by an answer that differs from its beginning's.

use medladder_core::generation::{FinishReason, Generation};
use medladder_core::parse::{read_answer, read_cut_off_answer};
use medladder_core::thinking::{
    ThinkingMode, find_format_opened_by_prompt, find_opened_format, split_thinking,
};

use super::connection::Reply;
use super::request::ThinkingAllowance;
use crate::{ModelError, Rendered};

/// After this many truncated replies proved not to be thinking, others are not requested again.
const REQUIRED_CONFIRMATIONS: u32 = 8;

/// What the replies under one thinking mode and system prompt have shown.
#[derive(Default)]
pub struct ThinkingEvidence {
    /// The model thinks, so every request has the thinking budget.
    pub has_thought: bool,
    /// The server reports thinking apart from the reply.
    is_separated: bool,
    /// A reply ended without thinking, so the template does not open any.
    has_ended_without_thinking: bool,
    confirmations: u32,
}

/// One generation's state across its requests.
pub struct ThinkingAttempt {
    is_requested: bool,
    is_off: bool,
    is_chat: bool,
    is_opened_by_prompt: bool,
    budget: u32,
    needs_allowance: bool,
    /// The unmarked reply that is being requested again.
    truncated: Option<Generation>,
}

pub enum Verdict {
    /// Request it again, now with the thinking budget.
    Retry,
    /// `starts_in_thinking` is true if `output.text` has no opening marker but begins as thinking.
    Accept {
        output: Generation,
        starts_in_thinking: bool,
    },
}

impl ThinkingAttempt {
    pub fn new(prompt: &Rendered, budget: u32) -> Self {
        let is_chat = prompt.is_chat();
        let is_opened_by_prompt = !is_chat && find_format_opened_by_prompt(prompt.text()).is_some();
        Self {
            is_requested: is_thinking_requested(prompt),
            is_off: is_chat && prompt.thinking == Some(ThinkingMode::Off),
            is_chat,
            is_opened_by_prompt,
            budget,
            needs_allowance: is_opened_by_prompt,
            truncated: None,
        }
    }

    pub fn get_allowance(&self, evidence: &ThinkingEvidence) -> Option<ThinkingAllowance> {
        let is_needed = self.needs_allowance || self.is_requested || evidence.has_thought;
        is_needed.then_some(ThinkingAllowance {
            tokens: self.budget,
            keeps_special_tokens: self.is_chat && !evidence.is_separated,
        })
    }

    pub fn judge(
        &mut self,
        reply: Reply,
        evidence: &mut ThinkingEvidence,
    ) -> Result<Verdict, ModelError> {
        let mut output = reply.completion.output;
        let is_truncated = output.finish_reason == FinishReason::Length;
        let (has_field, has_text) = (output.thinking.is_some(), !output.text.trim().is_empty());
        if output.finish_reason == FinishReason::Blocked {
            return Ok(accept(output, false));
        }
        let is_at_limit = output.completion_tokens.map(u64::from) >= Some(reply.token_limit);
        if has_field && !has_text && !reply.had_stop_strings {
            // A reasoning parser that sees no closing marker puts the whole reply in its field.
            if !is_truncated && !is_at_limit {
                evidence.has_thought |= self.is_requested;
                output.text = output.thinking.take().unwrap_or_default();
                return Ok(accept(output, false));
            }
            output.finish_reason = FinishReason::Length;
        }

        let is_separated = has_field || reply.completion.has_reasoning_tokens;
        let starts_in_thinking = self.is_opened_by_prompt && !has_field;
        let split = split_thinking(&output.text, starts_in_thinking);
        // An ordinary reply may start with a heading such as "## Thinking", and never close it.
        let is_prose = split.reply.is_none()
            && (!is_truncated || self.is_off)
            && find_opened_format(&output.text).is_some_and(|format| format.has_prose_opening());
        let has_markers = split.thinking.is_some() && !is_prose;
        let has_marked_thinking =
            has_markers && (split.reply.is_none() || split.thinking != Some(""));
        let can_retry = !reply.had_allowance && self.budget > 0;
        if has_marked_thinking || is_separated {
            // Without text, the field may hold a reply that the parser misplaced.
            if self.is_off && (has_text || !has_field) {
                return Err(ModelError::Invalid(
                    "The model thinks although thinking is off, so it or its server ignores that setting. Start a run with another thinking setting, or with none.".into(),
                ));
            }
            evidence.has_thought = true;
            evidence.is_separated |= is_separated;
            let hit_limit = output.finish_reason == FinishReason::Length;
            if reply.had_stop_strings || (hit_limit && can_retry) {
                return Ok(Verdict::Retry);
            }
            return Ok(accept(output, starts_in_thinking));
        }
        if !self.is_chat {
            return Ok(accept(output, starts_in_thinking));
        }
        // What remains of Gemma's opening marker where a server always removes special tokens.
        evidence.has_thought |= !self.is_off && output.text.starts_with("thought\n");
        if !is_truncated {
            evidence.has_ended_without_thinking = true;
            return Ok(accept(self.choose_reply(output, evidence), false));
        }
        let is_ruled_out =
            has_text && !evidence.has_thought && evidence.confirmations >= REQUIRED_CONFIRMATIONS;
        // After an empty pair of markers, the text is the reply.
        if has_markers || is_ruled_out {
            return Ok(accept(self.truncated.take().unwrap_or(output), false));
        }
        if can_retry {
            (self.needs_allowance, self.truncated) = (true, Some(output));
            return Ok(Verdict::Retry);
        }
        // It never ends. An ordinary model does that when it loops, but its other replies end.
        let is_ordinary =
            self.is_off || (evidence.has_ended_without_thinking && !self.is_requested);
        if is_ordinary && !evidence.has_thought {
            evidence.confirmations += 1;
            return Ok(accept(self.truncated.take().unwrap_or(output), false));
        }
        Ok(accept(output, true))
    }

    /// The truncated reply if `complete` shows that it was no thinking, so that `max_tokens` holds.
    fn choose_reply(
        &mut self,
        complete: Generation,
        evidence: &mut ThinkingEvidence,
    ) -> Generation {
        let Some(truncated) = self.truncated.take() else {
            return complete;
        };
        evidence.has_thought |=
            truncated.text.is_empty() || revises_answer(&complete.text, truncated.text.len());
        if evidence.has_thought {
            return complete;
        }
        evidence.confirmations += 1;
        truncated
    }
}

pub fn is_thinking_requested(prompt: &Rendered) -> bool {
    prompt.is_chat()
        && prompt
            .thinking
            .is_some_and(|mode| mode != ThinkingMode::Off)
}

fn accept(output: Generation, starts_in_thinking: bool) -> Verdict {
    Verdict::Accept {
        output,
        starts_in_thinking,
    }
}

/// Whether the first `prefix_length` bytes of `text` name another option letter than the whole does.
fn revises_answer(text: &str, prefix_length: usize) -> bool {
    let options: Vec<String> = (0..10).map(|index| format!("placeholder{index}")).collect();
    let first = read_cut_off_answer(&text[..text.floor_char_boundary(prefix_length)], &options);
    let last = read_answer(text, &options);
    first
        .zip(last)
        .is_some_and(|(first, last)| first.choice != last.choice)
}
