//! How models mark their thinking. The engine, the endpoint client and the parser all use this table.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Whether, or how much, a model is asked to think before it replies.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ThinkingMode {
    Off,
    On,
    Low,
    Medium,
    High,
}

/// How far a format's markers can be told from ordinary text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum MarkerKind {
    /// Neither marker occurs in an ordinary reply.
    Tags,
    /// Channel names whose special tokens a server removed, so that they run into the text.
    ChannelNames,
    /// The opening marker is a sentence, and the closing marker is a tag.
    SentenceAndTag,
    /// Both markers are headings that an ordinary reply may also have.
    Headings,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ThinkingFormat {
    pub open: &'static str,
    pub close: &'static str,
    /// Marker text that may follow `open`, and is not part of the thinking.
    label: &'static str,
    /// Marker text that may precede `close`, and is not part of the thinking.
    trailer: &'static str,
    kind: MarkerKind,
}

impl ThinkingFormat {
    const fn new(open: &'static str, close: &'static str) -> Self {
        Self {
            open,
            close,
            label: "",
            trailer: "",
            kind: MarkerKind::Tags,
        }
    }

    const fn with_kind(self, kind: MarkerKind) -> Self {
        Self { kind, ..self }
    }

    /// Whether a model that does not think could also start a reply with `open`.
    pub fn has_prose_opening(&self) -> bool {
        matches!(self.kind, MarkerKind::SentenceAndTag | MarkerKind::Headings)
    }

    /// Whether `token` is one of the special tokens that lead from the thinking to the reply.
    pub fn is_closing_token(&self, token: &str) -> bool {
        let is_tag = token.starts_with(['<', '[']) && token.ends_with(['>', ']']);
        is_tag && (self.trailer.contains(token) || self.close.contains(token))
    }

    /// The text after the opening marker, if `text` starts with it.
    fn strip_open<'a>(&self, text: &'a str) -> Option<&'a str> {
        let rest = text.trim_start().strip_prefix(self.open)?;
        let is_marker = match self.kind {
            MarkerKind::ChannelNames => starts_new_word(rest),
            MarkerKind::Headings if !self.open.ends_with(':') => {
                rest.trim_start_matches(' ').starts_with(['\n', '\r'])
            }
            _ => true,
        };
        is_marker.then(|| rest.strip_prefix(self.label).unwrap_or(rest))
    }
}

/// Whether `text` cannot continue a lowercase word, or the sentence that the word starts.
fn starts_new_word(text: &str) -> bool {
    text.starts_with(|next: char| next.is_alphanumeric() && !next.is_lowercase())
}

const HARMONY_FINAL_HEADER: &str = "<|channel|>final<|message|>";

pub const THINKING_FORMATS: [ThinkingFormat; 21] = [
    // DeepSeek, Qwen3, GLM, Kimi K2 and most others.
    ThinkingFormat::new("<think>", "</think>"),
    ThinkingFormat::new("<thinking>", "</thinking>"),
    // Seed-OSS.
    ThinkingFormat::new("<seed:think>", "</seed:think>"),
    // MiniMax M3.
    ThinkingFormat::new("<mm:think>", "</mm:think>"),
    // Hunyuan 3.
    ThinkingFormat::new("<think:opensource>", "</think:opensource>"),
    // K2 Horizon, for each reasoning effort.
    ThinkingFormat::new("<ifm|think>", "</ifm|think>"),
    ThinkingFormat::new("<ifm|think_fast>", "</ifm|think_fast>"),
    ThinkingFormat::new("<ifm|think_faster>", "</ifm|think_faster>"),
    // Kimi before K2, and K3.
    ThinkingFormat::new("◁think▷", "◁/think▷"),
    ThinkingFormat::new("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    // Magistral.
    ThinkingFormat::new("[THINK]", "[/THINK]"),
    // Cohere's Command.
    ThinkingFormat::new("<|START_THINKING|>", "<|END_THINKING|>"),
    // Apertus.
    ThinkingFormat::new("<|inner_prefix|>", "<|inner_suffix|>"),
    // MedGemma 1 and 1.5.
    ThinkingFormat {
        label: "thought",
        ..ThinkingFormat::new("<unused94>", "<unused95>")
    },
    // Gemma 4 and MedGemma 2.
    ThinkingFormat::new("<|channel>thought", "<channel|>"),
    // gpt-oss, with its special tokens and without them.
    ThinkingFormat {
        trailer: "<|end|><|start|>assistant",
        ..ThinkingFormat::new("<|channel|>analysis<|message|>", HARMONY_FINAL_HEADER)
    },
    ThinkingFormat::new("analysis", "assistantfinal").with_kind(MarkerKind::ChannelNames),
    // Apriel.
    ThinkingFormat::new("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]")
        .with_kind(MarkerKind::SentenceAndTag),
    // HuatuoGPT-o1.
    ThinkingFormat::new("## Thinking", "## Final Response").with_kind(MarkerKind::Headings),
    // Granite 3.2.
    ThinkingFormat::new("Here is my thought process:", "Here is my response:")
        .with_kind(MarkerKind::Headings),
    ThinkingFormat::new("Here's my thought process:", "Here's my response:")
        .with_kind(MarkerKind::Headings),
];

/// Special tokens around the reply that follows thinking.
const REPLY_WRAPPERS: [(&str, &str); 4] = [
    ("<|open|>response<|sep|>", "<|close|>response<|sep|>"),
    ("<|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("<|START_TEXT|>", "<|END_TEXT|>"),
    ("", "<|return|>"),
];

/// A model's output, divided at the end of its thinking.
#[derive(Debug, PartialEq, Eq)]
pub struct ThinkingSplit<'a> {
    /// Without its outer markers or surrounding whitespace. `None` if the output shows no thinking.
    pub thinking: Option<&'a str>,
    /// The bytes of the reply. `None` if the output ends inside the thinking.
    pub reply: Option<Range<usize>>,
    /// False where a template opened the thinking, so that at most the closing marker is present.
    pub has_opening_marker: bool,
}

/// The format whose opening marker starts `output`.
pub fn find_opened_format(output: &str) -> Option<&'static ThinkingFormat> {
    (THINKING_FORMATS.iter()).find(|format| format.strip_open(output).is_some())
}

/// Whether more text could still turn `output` into an opening marker.
pub fn is_opening_marker_prefix(output: &str) -> bool {
    // A character that several tokens spell decodes as U+FFFD until its last token.
    let output = (output.trim_start()).trim_end_matches([' ', char::REPLACEMENT_CHARACTER]);
    (THINKING_FORMATS.iter()).any(|format| format.open.starts_with(output))
}

/// The format whose opening marker ends `prompt`, so that the model's output starts inside thinking.
pub fn find_format_opened_by_prompt(prompt: &str) -> Option<&'static ThinkingFormat> {
    let prompt = prompt.trim_end();
    THINKING_FORMATS.iter().find(|format| {
        let unlabelled = prompt.strip_suffix(format.label).unwrap_or(prompt);
        matches!(format.kind, MarkerKind::Tags | MarkerKind::SentenceAndTag)
            && unlabelled.ends_with(format.open)
    })
}

/// Whether `prompt` ends in a closing marker, as it does where a template turns thinking off.
pub fn is_thinking_closed_by_prompt(prompt: &str) -> bool {
    list_closing_formats(None).any(|format| prompt.trim_end().ends_with(format.close))
}

/// The formats whose closing marker ends thinking that the output `opened`. If it opened none, a
/// template may have, so any closing marker counts that an ordinary reply cannot contain.
pub fn list_closing_formats(
    opened: Option<&ThinkingFormat>,
) -> impl Iterator<Item = &'static ThinkingFormat> {
    THINKING_FORMATS.iter().filter(move |format| match opened {
        Some(opened) => opened.open == format.open,
        None => format.kind != MarkerKind::Headings,
    })
}

/// `starts_in_thinking` says that the prompt, or the server's template, opened the thinking.
pub fn split_thinking(output: &str, starts_in_thinking: bool) -> ThinkingSplit<'_> {
    let to_index = |suffix: &str| output.len() - suffix.len();
    let opened = find_opened_format(output);
    let inside = opened.and_then(|format| format.strip_open(output));
    let inside = inside.unwrap_or(output);
    let (thinking, reply) = if let Some(reply) = strip_final_header(output) {
        (None, Some(unwrap_reply(output, to_index(reply))))
    } else if let Some((after_thinking, reply)) = find_thinking_end(inside, opened) {
        let thinking = &inside[..inside.len() - after_thinking.len()];
        let reply = reply.map(|reply| unwrap_reply(output, to_index(reply)));
        (Some(thinking), reply)
    } else if starts_in_thinking || opened.is_some() {
        (Some(inside), None)
    } else {
        (None, Some(0..output.len()))
    };
    ThinkingSplit {
        thinking: thinking.map(str::trim),
        reply,
        has_opening_marker: opened.is_some(),
    }
}

/// The reply of gpt-oss where it skips the analysis channel.
fn strip_final_header(output: &str) -> Option<&str> {
    let output = output.trim_start();
    let without_special_tokens = output.strip_prefix("final");
    (output.strip_prefix(HARMONY_FINAL_HEADER))
        .or(without_special_tokens.filter(|reply| starts_new_word(reply)))
}

/// Two suffixes of `text`: from the end of its thinking, and from the start of its reply.
/// `None` if it has no closing marker. There is no reply if a later thinking block stays open.
fn find_thinking_end<'a>(
    mut text: &'a str,
    mut opened: Option<&'static ThinkingFormat>,
) -> Option<(&'a str, Option<&'a str>)> {
    let mut end = None;
    while let Some((index, format)) = list_closing_formats(opened)
        .filter_map(|format| Some((text.find(format.close)?, format)))
        .min_by_key(|(index, _)| *index)
    {
        let thinking = text[..index].trim_end();
        let thinking = thinking.strip_suffix(format.trailer).unwrap_or(thinking);
        let rest = &text[index + format.close.len()..];
        opened = find_reopened_format(rest);
        match opened.and_then(|format| format.strip_open(rest)) {
            Some(next_block) => (text, end) = (next_block, Some(("", None))),
            None => return Some((&text[thinking.len()..], Some(rest))),
        }
    }
    end
}

/// The format of another thinking block that directly follows a closing marker.
pub fn find_reopened_format(after_close: &str) -> Option<&'static ThinkingFormat> {
    find_opened_format(after_close).filter(|format| format.kind == MarkerKind::Tags)
}

fn unwrap_reply(output: &str, start: usize) -> Range<usize> {
    let unwrapped = REPLY_WRAPPERS.iter().find_map(|(open, close)| {
        let reply = match *open {
            "" => &output[start..],
            open => output[start..].trim_start().strip_prefix(open)?,
        };
        let start = output.len() - reply.len();
        Some(start..start + reply.find(close).unwrap_or(reply.len()))
    });
    unwrapped.unwrap_or(start..output.len())
}

#[cfg(test)]
mod tests;
