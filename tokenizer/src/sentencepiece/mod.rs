//! A SentencePiece `tokenizer.model`, with the tokens that the checkpoint adds to it.

mod merge;
mod proto;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use aho_corasick::{AhoCorasick, MatchKind};
use prost::Message;

use crate::TokenizerError;
use crate::config::{AddedToken, TokenizerConfig};
use crate::literal::unmark;
use crate::tokenizer::Vocabulary;
use proto::Kind;

const SPACE: &str = "\u{2581}";

pub struct SentencePiece {
    /// The pieces that merging can reach, with their id and rank.
    mergeable: HashMap<String, (u32, u32)>,
    byte_ids: Vec<u32>,
    bytes_by_id: HashMap<u32, Vec<u8>>,
    /// Special tokens and the checkpoint's additions. They divide a text into segments.
    added: WholeTokens,
    /// The model's other user-defined pieces, which are never split or merged.
    user_defined: WholeTokens,
    dummy_prefix: bool,
    dummy_prefix_after_added: bool,
    pub bos_id: Option<u32>,
}

impl SentencePiece {
    pub fn load(
        path: &Path,
        config: &TokenizerConfig,
        json_additions: &[AddedToken],
    ) -> Result<Self, TokenizerError> {
        let file = std::fs::read(path).map_err(|error| TokenizerError::unreadable(path, error))?;
        let model = proto::Model::decode(file.as_slice())
            .map_err(|error| TokenizerError::unreadable(path, error))?;
        if let Some(setting) = model.unsupported_setting() {
            let setting = format!("a SentencePiece model with {setting}");
            return Err(TokenizerError::Unsupported(setting));
        }
        let pieces = || (0u32..).zip(&model.pieces);
        let ids: HashMap<&str, u32> = pieces().map(|(id, piece)| (&*piece.text, id)).collect();

        let byte_ids = (0..=u8::MAX)
            .map(|byte| ids.get(&*format!("<0x{byte:02X}>")).copied())
            .collect::<Option<Vec<u32>>>()
            .ok_or_else(|| TokenizerError::unreadable(path, "some byte pieces are missing"))?;
        let added = added_tokens(&model, &ids, config, json_additions);
        let user_defined = pieces()
            .filter(|(_, piece)| piece.kind() == Kind::UserDefined)
            .filter(|(_, piece)| !added.contains_key(&piece.text))
            .map(|(id, piece)| whole_token(id, &piece.text));

        let bytes_by_id = pieces()
            .map(|(id, piece)| (id, piece.text.replace(SPACE, " ").into_bytes()))
            .chain(
                byte_ids
                    .iter()
                    .zip(0..=u8::MAX)
                    .map(|(&id, byte)| (id, vec![byte])),
            )
            .chain(
                added
                    .values()
                    .map(|token| (token.id, token.content.clone().into())),
            )
            .collect();
        Ok(Self {
            mergeable: ranked_pieces(&model),
            byte_ids,
            bytes_by_id,
            user_defined: WholeTokens::new(user_defined.collect())?,
            added: WholeTokens::new(added.into_values().collect())?,
            dummy_prefix: model.normalizer.add_dummy_prefix(),
            // Checkpoints without the setting are older than the choice.
            dummy_prefix_after_added: config.legacy.unwrap_or(true),
            bos_id: model.trainer.bos_id().try_into().ok(),
        })
    }

    fn encode_segment(&self, marked: &str, opens_text: bool, ids: &mut Vec<u32>) {
        if marked.is_empty() {
            return;
        }
        let mut text = unmark(marked).replace(' ', SPACE);
        if self.dummy_prefix && (opens_text || self.dummy_prefix_after_added) {
            text.insert_str(0, SPACE);
        }
        for (run, token) in self.user_defined.split(&text) {
            for symbol in merge::merge(run, |piece| Some(self.mergeable.get(piece)?.1)) {
                match self.mergeable.get(symbol) {
                    Some(&(id, _)) => ids.push(id),
                    None => ids.extend(symbol.bytes().map(|b| self.byte_ids[usize::from(b)])),
                }
            }
            ids.extend(token);
        }
    }
}

impl Vocabulary for SentencePiece {
    fn encode(&self, marked: &str) -> Result<Vec<u32>, TokenizerError> {
        let mut ids = Vec::new();
        for (segment, token) in self.added.split(marked) {
            self.encode_segment(segment, ids.is_empty(), &mut ids);
            ids.extend(token);
        }
        Ok(ids)
    }

    fn decode(&self, ids: &[u32]) -> String {
        let pieces = ids.iter().filter_map(|id| self.bytes_by_id.get(id));
        String::from_utf8_lossy(&pieces.flatten().copied().collect::<Vec<u8>>()).into_owned()
    }

    fn id(&self, token: &str) -> Option<u32> {
        let mut whole = self.added.tokens.iter().chain(&self.user_defined.tokens);
        let found = whole.find(|candidate| candidate.content == token);
        found
            .map(|found| found.id)
            .or_else(|| Some(self.mergeable.get(token)?.0))
    }

    fn special_tokens(&self) -> Vec<String> {
        let special = self.added.tokens.iter().filter(|token| token.special);
        special.map(|token| token.content.clone()).collect()
    }
}

fn whole_token(id: u32, text: &str) -> AddedToken {
    AddedToken {
        id,
        content: text.to_owned(),
        ..AddedToken::default()
    }
}

/// Pieces of equal score share a rank.
fn ranked_pieces(model: &proto::Model) -> HashMap<String, (u32, u32)> {
    let mut scores: Vec<f32> = model.pieces.iter().map(|piece| piece.score).collect();
    scores.sort_by(|a, b| b.total_cmp(a));
    (0u32..)
        .zip(&model.pieces)
        .filter(|(_, piece)| piece.kind() == Kind::Normal)
        .map(|(id, piece)| {
            let rank = scores.partition_point(|&score| score > piece.score) as u32;
            (piece.text.clone(), (id, rank))
        })
        .collect()
}

/// The model's id for a text overrules the other files', and `tokenizer.json` can only append.
fn added_tokens(
    model: &proto::Model,
    ids: &HashMap<&str, u32>,
    config: &TokenizerConfig,
    json_additions: &[AddedToken],
) -> BTreeMap<String, AddedToken> {
    let named_special: HashSet<&str> = config.special_tokens().collect();
    let reserved = (0u32..).zip(&model.pieces).filter(|(_, piece)| {
        // Yi's turn markers are user-defined pieces that its configs do not always list.
        let is_marker = piece.text.starts_with("<|") && piece.text.ends_with("|>");
        named_special.contains(&*piece.text)
            || matches!(piece.kind(), Kind::Control | Kind::Unknown)
            || (piece.kind() == Kind::UserDefined && is_marker)
    });
    let reserved = reserved.map(|(id, piece)| AddedToken {
        special: true,
        ..whole_token(id, &piece.text)
    });
    let appended = json_additions
        .iter()
        .filter(|token| token.id as usize >= model.pieces.len());

    let mut added = BTreeMap::<String, AddedToken>::new();
    for mut token in reserved
        .chain(appended.cloned())
        .chain(config.added_tokens())
    {
        let text = token.content.as_str();
        token.id = ids.get(text).copied().unwrap_or(token.id);
        token.special |=
            named_special.contains(text) || added.get(text).is_some_and(|known| known.special);
        if !text.is_empty() {
            added.insert(token.content.clone(), token);
        }
    }
    added
}

struct WholeTokens {
    tokens: Vec<AddedToken>,
    finder: AhoCorasick,
}

impl WholeTokens {
    fn new(tokens: Vec<AddedToken>) -> Result<Self, TokenizerError> {
        let finder = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(tokens.iter().map(|token| &token.content))
            .map_err(|error| TokenizerError::Unsupported(error.to_string()))?;
        Ok(Self { tokens, finder })
    }

    /// Each stretch of other text, with the id of the token that follows it.
    fn split<'a>(&self, mut text: &'a str) -> Vec<(&'a str, Option<u32>)> {
        let mut parts = Vec::new();
        while let Some(found) = self.finder.find(text) {
            let token = &self.tokens[found.pattern()];
            let (before, after) = (&text[..found.start()], &text[found.end()..]);
            let before = if token.lstrip {
                before.trim_end()
            } else {
                before
            };
            parts.push((before, Some(token.id)));
            text = if token.rstrip {
                after.trim_start()
            } else {
                after
            };
        }
        parts.push((text, None));
        parts
    }
}
