//! A language model's tokenizer.

use std::collections::BTreeSet;
use std::path::Path;

use crate::TokenizerError;
use crate::config::{TokenizerConfig, declared_end_ids};
use crate::json::{JsonVocabulary, TokenizerFile};
use crate::literal::{Marker, unmark};
use crate::sentencepiece::SentencePiece;
use crate::template::{ChatTemplate, TemplateVariable};

/// A model that writes any of ChatML's markers has left its turn.
const CHATML_MARKERS: [&str; 3] = ["<|im_start|>", "<|im_end|>", "<|im_sep|>"];

pub trait Vocabulary: Send + Sync {
    /// Reads special tokens as such, except where they are marked as text. Adds none.
    fn encode(&self, marked: &str) -> Result<Vec<u32>, TokenizerError>;
    fn decode(&self, ids: &[u32]) -> String;
    fn id(&self, token: &str) -> Option<u32>;
    fn special_tokens(&self) -> Vec<String>;
}

#[derive(Clone, Copy, Debug)]
pub struct ChatMessage<'a> {
    pub role: &'a str,
    pub content: &'a str,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    pub text: String,
    pub ids: Vec<u32>,
}

pub struct Tokenizer {
    vocabulary: Box<dyn Vocabulary>,
    marker: Marker,
    template: Option<ChatTemplate>,
    /// What goes before plain text: BOS or nothing.
    opening_ids: Vec<u32>,
    stop_ids: Vec<u32>,
    ends_text_with_turn_marker: bool,
}

impl Tokenizer {
    /// Loads `tokenizer.model` where the checkpoint has one, and otherwise `tokenizer.json`.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self, TokenizerError> {
        let folder = folder.as_ref();
        let config = TokenizerConfig::read(folder)?;
        let mut file = TokenizerFile::read(folder)?;
        let model = folder.join("tokenizer.model");
        let (vocabulary, own_bos): (Box<dyn Vocabulary>, _) = if model.exists() {
            let added = file.as_ref().map(TokenizerFile::added_tokens).transpose()?;
            let model = SentencePiece::load(&model, &config, &added.unwrap_or_default())?;
            let bos = model.bos_id;
            (Box::new(model), bos)
        } else {
            let file = file
                .as_mut()
                .ok_or_else(|| TokenizerError::Missing(folder.to_owned()))?;
            (Box::new(JsonVocabulary::load(file, &config)?), None)
        };

        let id_of = |role| vocabulary.id(config.token(role)?);
        let opening_ids = match (config.add_bos_token, file) {
            (Some(false), _) => Vec::new(),
            (None, Some(file)) => file.opening_ids()?,
            _ => id_of("bos_token").or(own_bos).into_iter().collect(),
        };
        let mut stop_ids = BTreeSet::from_iter(declared_end_ids(folder)?);
        stop_ids.extend(id_of("eos_token"));

        let template = config
            .chat_template()
            .map(|source| ChatTemplate::new(source, &config));
        let turn_end = template
            .as_ref()
            .and_then(|template| turn_end(template, &*vocabulary));
        let turn_end_id = turn_end.as_ref().and_then(|token| vocabulary.id(token));
        let ends_text_with_turn_marker = turn_end_id.is_some_and(|id| stop_ids.contains(&id))
            && turn_end.as_deref().is_some_and(is_only_for_turns);
        stop_ids.extend(turn_end_id);
        if turn_end.is_some_and(|token| CHATML_MARKERS.contains(&&*token)) {
            stop_ids.extend(
                CHATML_MARKERS
                    .iter()
                    .filter_map(|token| vocabulary.id(token)),
            );
        }

        Ok(Self {
            marker: Marker::new(&vocabulary.special_tokens())?,
            vocabulary,
            template,
            opening_ids,
            stop_ids: stop_ids.into_iter().collect(),
            ends_text_with_turn_marker,
        })
    }

    /// Plain text, after a BOS if the checkpoint asks for one. Nothing in it is a special token.
    pub fn encode(&self, text: &str) -> Result<Vec<u32>, TokenizerError> {
        let ids = self.vocabulary.encode(&self.marker.mark(text))?;
        Ok([self.opening_ids.as_slice(), &ids].concat())
    }

    /// A conversation in the model's template, up to the first words of the model's turn.
    /// Only the template puts in special tokens, BOS included.
    pub fn encode_chat(
        &self,
        messages: &[ChatMessage],
        reply_start: &str,
    ) -> Result<Encoded, TokenizerError> {
        self.encode_chat_with_variables(messages, reply_start, &[])
    }

    /// As [`Tokenizer::encode_chat`], with template variables such as `enable_thinking`.
    pub fn encode_chat_with_variables(
        &self,
        messages: &[ChatMessage],
        reply_start: &str,
        variables: &[TemplateVariable],
    ) -> Result<Encoded, TokenizerError> {
        let template = self.template.as_ref().ok_or(TokenizerError::NoTemplate)?;
        let contents: Vec<String> = messages
            .iter()
            .map(|message| self.marker.mark(message.content))
            .collect();
        let marked: Vec<ChatMessage> = messages
            .iter()
            .zip(&contents)
            .map(|(&message, content)| ChatMessage { content, ..message })
            .collect();
        let text = template.render(&marked, variables)? + &self.marker.mark(reply_start);
        Ok(Encoded {
            ids: self.vocabulary.encode(&text)?,
            text: unmark(&text),
        })
    }

    /// The text of a continuation, with its leading space and any special tokens.
    /// An unfinished character becomes U+FFFD, and an id outside the vocabulary nothing.
    pub fn decode(&self, ids: &[u32]) -> String {
        self.vocabulary.decode(ids)
    }

    /// The text of each token. A character that several tokens spell goes to the last of them.
    pub fn pieces(&self, ids: &[u32]) -> Vec<String> {
        /// Ends the wait where the bytes never make a character.
        const MOST_JOINED: usize = 16;
        let mut start = 0;
        let piece = |end: usize| {
            let text = self.decode(&ids[start..end]);
            let may_go_on = end < ids.len() && end - start < MOST_JOINED;
            if may_go_on && text.ends_with(char::REPLACEMENT_CHARACTER) {
                return String::new();
            }
            start = end;
            text
        };
        (1..=ids.len()).map(piece).collect()
    }

    /// The tokens that end a reply, in ascending order.
    pub fn stop_ids(&self) -> &[u32] {
        &self.stop_ids
    }

    pub fn has_chat_template(&self) -> bool {
        self.template.is_some()
    }

    pub fn chat_template_contains(&self, text: &str) -> bool {
        (self.template.as_ref()).is_some_and(|template| template.source.contains(text))
    }

    /// Whether a config names the template's end-of-turn marker as the end of text,
    /// which only a model trained on conversations does.
    pub fn ends_text_with_turn_marker(&self) -> bool {
        self.ends_text_with_turn_marker
    }

    /// The id of a token that is spelled exactly so, such as `</think>`.
    pub fn token_id(&self, token: &str) -> Option<u32> {
        self.vocabulary.id(token)
    }
}

/// The special token with which the template closes a reply.
fn turn_end(template: &ChatTemplate, vocabulary: &dyn Vocabulary) -> Option<String> {
    const REPLY: &str = "0123456789";
    let turns = [("user", "a"), ("assistant", REPLY), ("user", "b")];
    let messages = turns.map(|(role, content)| ChatMessage { role, content });
    let text = template.render(&messages, &[]).ok()?;
    let after_reply = text.split_once(REPLY)?.1.trim_start();
    let special = vocabulary.special_tokens().into_iter();
    special
        .filter(|token| after_reply.starts_with(token))
        .max_by_key(String::len)
}

/// Some templates close a turn with the token that ended documents in pre-training.
fn is_only_for_turns(token: &str) -> bool {
    ["im_end", "eot", "end_of_turn", "<|end|>"]
        .iter()
        .any(|name| token.contains(name))
}
