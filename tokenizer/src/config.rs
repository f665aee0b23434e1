//! The settings that lie beside a checkpoint's vocabulary.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::TokenizerError;

pub fn read_optional(path: &Path) -> Result<Option<String>, TokenizerError> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(TokenizerError::unreadable(path, error)),
    }
}

pub fn read_optional_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, TokenizerError> {
    read_optional(path)?
        .map(|text| serde_json::from_str(&text))
        .transpose()
        .map_err(|error| TokenizerError::unreadable(path, error))
}

/// A token that is matched whole, before the rest of the text is split.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct AddedToken {
    pub id: u32,
    pub content: String,
    pub special: bool,
    pub lstrip: bool,
    pub rstrip: bool,
}

#[derive(Deserialize)]
struct NamedTemplate {
    name: String,
    template: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Templates {
    One(String),
    Named(Vec<NamedTemplate>),
}

/// `tokenizer_config.json`, with the files that complete it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TokenizerConfig {
    pub add_bos_token: Option<bool>,
    /// Whether SentencePiece's dummy prefix is repeated after each added token.
    pub legacy: Option<bool>,
    pub tokenizer_class: Option<String>,
    added_tokens_decoder: BTreeMap<String, AddedToken>,
    chat_template: Option<Templates>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl TokenizerConfig {
    pub fn read(folder: &Path) -> Result<Self, TokenizerError> {
        let mut config: Self =
            read_optional_json(&folder.join("tokenizer_config.json"))?.unwrap_or_default();
        if let Some(template) = read_optional(&folder.join("chat_template.jinja"))? {
            config.chat_template = Some(Templates::One(template));
        }
        let roles: Option<Map<String, Value>> =
            read_optional_json(&folder.join("special_tokens_map.json"))?;
        for (role, token) in roles.unwrap_or_default() {
            config.rest.entry(role).or_insert(token);
        }
        let added: Option<BTreeMap<String, u32>> =
            read_optional_json(&folder.join("added_tokens.json"))?;
        for (content, id) in added.unwrap_or_default() {
            let token = AddedToken {
                content,
                ..AddedToken::default()
            };
            config
                .added_tokens_decoder
                .entry(id.to_string())
                .or_insert(token);
        }
        Ok(config)
    }

    pub fn chat_template(&self) -> Option<&str> {
        match self.chat_template.as_ref()? {
            Templates::One(template) => Some(template),
            Templates::Named(templates) => templates
                .iter()
                .find(|named| named.name == "default")
                .map(|named| named.template.as_str()),
        }
    }

    /// The text of a token with a role, such as `eos_token`.
    pub fn token(&self, role: &str) -> Option<&str> {
        token_text(self.rest.get(role)?)
    }

    pub fn tokens_by_role(&self) -> impl Iterator<Item = (&str, &str)> {
        self.rest
            .iter()
            .filter(|(role, _)| role.ends_with("_token"))
            .filter_map(|(role, token)| Some((role.as_str(), token_text(token)?)))
    }

    pub fn added_tokens(&self) -> impl Iterator<Item = AddedToken> {
        self.added_tokens_decoder.iter().filter_map(|(id, token)| {
            Some(AddedToken {
                id: id.parse().ok()?,
                ..token.clone()
            })
        })
    }

    /// The text of every token that these files call special.
    pub fn special_tokens(&self) -> impl Iterator<Item = &str> {
        let listed = ["additional_special_tokens", "extra_special_tokens"]
            .into_iter()
            .filter_map(|list| self.rest.get(list)?.as_array())
            .flatten()
            .filter_map(token_text);
        let added = self.added_tokens_decoder.values();
        self.tokens_by_role()
            .map(|(_, text)| text)
            .chain(listed)
            .chain(
                added
                    .filter(|token| token.special)
                    .map(|token| &*token.content),
            )
            .filter(|text| !text.is_empty())
    }
}

fn token_text(token: &Value) -> Option<&str> {
    token.get("content").unwrap_or(token).as_str()
}

/// The end tokens that `config.json` and `generation_config.json` name.
pub fn declared_end_ids(folder: &Path) -> Result<Vec<u32>, TokenizerError> {
    let mut ids = Vec::new();
    for file in ["config.json", "generation_config.json"] {
        let config: Value = read_optional_json(&folder.join(file))?.unwrap_or_default();
        let one_or_many = &config["eos_token_id"];
        let listed = one_or_many
            .as_array()
            .map_or(std::slice::from_ref(one_or_many), Vec::as_slice);
        ids.extend(listed.iter().filter_map(|id| u32::deserialize(id).ok()));
    }
    Ok(ids)
}
