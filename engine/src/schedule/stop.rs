//! Decides, token by token, when a reply is over.

use std::sync::Arc;

use medladder_core::thinking::{
    ThinkingFormat, find_format_opened_by_prompt, find_opened_format, find_reopened_format,
    is_opening_marker_prefix, list_closing_formats,
};
use medladder_engine_api::{End, Generate};

/// More than the longest opening marker and the whitespace after it.
const PROMPT_TAIL_BYTES: usize = 64;

/// Turns tokens into text.
pub type Decoder = Arc<dyn Fn(&[u32]) -> String + Send + Sync>;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// The text since `reply_start` could still become an opening marker.
    Undecided,
    /// With the format that the output opened, or `None` if the prompt opened the thinking.
    Thinking(Option<&'static ThinkingFormat>),
    Reply,
}

pub struct StopRule {
    stop_ids: Vec<u32>,
    stops: Vec<String>,
    max_tokens: usize,
    thinking_tokens: usize,
    prompt_format: Option<&'static ThinkingFormat>,
    phase: Phase,
    /// The index of the first generated token after the latest thinking block.
    reply_start: usize,
    decode: Decoder,
}

impl StopRule {
    pub fn needs_text(request: &Generate) -> bool {
        !request.decoding.stops.is_empty() || request.decoding.thinking_tokens > 0
    }

    pub fn new(request: &Generate, decode: Decoder) -> Self {
        let decoding = &request.decoding;
        let mut rule = Self {
            stop_ids: request.stop_ids.clone(),
            stops: decoding.stops.clone(),
            max_tokens: decoding.max_tokens as usize,
            thinking_tokens: decoding.thinking_tokens as usize,
            prompt_format: None,
            phase: match (decoding.thinking_tokens, request.starts_in_thinking) {
                (0, _) => Phase::Reply,
                (_, true) => Phase::Thinking(None),
                (_, false) => Phase::Undecided,
            },
            reply_start: 0,
            decode,
        };
        if request.starts_in_thinking {
            let prompt_tail = rule.decode_tail(&request.prompt, PROMPT_TAIL_BYTES);
            rule.prompt_format = find_format_opened_by_prompt(&prompt_tail);
        }
        rule
    }

    /// The most tokens that can be generated in all, unless the model has yet to start thinking.
    pub fn limit(&self) -> usize {
        match self.phase {
            Phase::Thinking(_) => self.thinking_tokens + self.max_tokens,
            Phase::Undecided | Phase::Reply => self.reply_start + self.max_tokens,
        }
    }

    /// Takes everything generated, once after each new token.
    pub fn check(&mut self, generated: &[u32]) -> Option<End> {
        let token = *generated.last()?;
        if self.stop_ids.contains(&token) && !self.is_closing_token(token) {
            return Some(End::StopId);
        }
        let reply = &generated[self.reply_start..];
        let has_stop = match self.phase {
            Phase::Thinking(opened) => return self.check_thinking(generated, opened),
            Phase::Undecided => {
                let text = (self.decode)(reply);
                self.phase = self.classify_opening(&text);
                if let Phase::Thinking(opened) = self.phase {
                    return self.check_thinking(generated, opened);
                }
                self.phase == Phase::Reply && self.reply_has_stop(&text)
            }
            // The whole reply is decoded only to confirm a match in its tail.
            Phase::Reply => self.tail_has_stop(reply) && self.reply_has_stop(&(self.decode)(reply)),
        };
        (has_stop.then_some(End::StopString))
            .or((reply.len() >= self.max_tokens).then_some(End::ReplyLimit))
    }

    /// gpt-oss ends its thinking with `<|end|>`, which also ends a turn in its template.
    fn is_closing_token(&self, token: u32) -> bool {
        let Phase::Thinking(opened) = self.phase else {
            return false;
        };
        (opened.or(self.prompt_format))
            .is_some_and(|format| format.is_closing_token(&(self.decode)(&[token])))
    }

    fn classify_opening(&self, text: &str) -> Phase {
        let opened = match self.reply_start {
            0 => find_opened_format(text),
            _ => find_reopened_format(text),
        };
        match opened {
            Some(_) => Phase::Thinking(opened),
            None if is_opening_marker_prefix(text) => Phase::Undecided,
            None => Phase::Reply,
        }
    }

    fn check_thinking(
        &mut self,
        generated: &[u32],
        opened: Option<&'static ThinkingFormat>,
    ) -> Option<End> {
        let markers = || list_closing_formats(opened).map(|format| format.close);
        let longest = markers().map(str::len).max().unwrap_or_default();
        let tail = self.decode_tail(&generated[self.reply_start..], longest);
        if generated.len() <= self.thinking_tokens && markers().any(|marker| tail.contains(marker))
        {
            (self.phase, self.reply_start) = (Phase::Undecided, generated.len());
            return None;
        }
        (generated.len() >= self.thinking_tokens).then_some(End::ThinkingLimit)
    }

    fn tail_has_stop(&self, reply: &[u32]) -> bool {
        let longest = self.stops.iter().map(String::len).max();
        longest.is_some_and(|byte_count| self.contains_stop(&self.decode_tail(reply, byte_count)))
    }

    /// The whitespace after thinking is a separator, so no stop string starts in it.
    fn reply_has_stop(&self, reply: &str) -> bool {
        self.contains_stop(match self.reply_start {
            0 => reply,
            _ => reply.trim_start(),
        })
    }

    fn contains_stop(&self, text: &str) -> bool {
        self.stops.iter().any(|stop| text.contains(stop))
    }

    /// Enough text to hold any `byte_count` bytes that end in the last token. A token has at least
    /// one byte, and four more tokens cover a character that is cut at the start.
    fn decode_tail(&self, tokens: &[u32], byte_count: usize) -> String {
        (self.decode)(&tokens[tokens.len().saturating_sub(byte_count + 4)..])
    }
}
