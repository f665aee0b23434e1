//! The fields of SentencePiece's `ModelProto` that bear on encoding.

use prost::{Enumeration, Message};

#[derive(Message)]
pub struct Model {
    #[prost(message, repeated, tag = "1")]
    pub pieces: Vec<Piece>,
    #[prost(message, required, tag = "2")]
    pub trainer: Trainer,
    #[prost(message, required, tag = "3")]
    pub normalizer: Normalizer,
}

#[derive(Message)]
pub struct Piece {
    #[prost(string, tag = "1")]
    pub text: String,
    #[prost(float, tag = "2")]
    pub score: f32,
    #[prost(enumeration = "Kind", optional, tag = "3")]
    pub kind: Option<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Enumeration)]
pub enum Kind {
    Normal = 1,
    Unknown = 2,
    Control = 3,
    UserDefined = 4,
    Unused = 5,
    Byte = 6,
}

#[derive(Clone, Copy, Debug, PartialEq, Enumeration)]
pub enum Algorithm {
    Unigram = 1,
    Bpe = 2,
    Word = 3,
    Char = 4,
}

#[derive(Message)]
pub struct Trainer {
    #[prost(enumeration = "Algorithm", optional, tag = "3")]
    pub algorithm: Option<i32>,
    #[prost(bool, tag = "24")]
    pub whitespace_as_suffix: bool,
    #[prost(bool, tag = "35")]
    pub byte_fallback: bool,
    #[prost(int32, optional, tag = "41", default = "1")]
    pub bos_id: Option<i32>,
}

#[derive(Message)]
pub struct Normalizer {
    #[prost(bytes = "vec", tag = "2")]
    pub character_map: Vec<u8>,
    #[prost(bool, optional, tag = "3", default = "true")]
    pub add_dummy_prefix: Option<bool>,
    #[prost(bool, optional, tag = "4", default = "true")]
    pub remove_extra_whitespaces: Option<bool>,
    #[prost(bool, optional, tag = "5", default = "true")]
    pub escape_whitespaces: Option<bool>,
}

impl Model {
    /// Names the first setting that differs from the lossless BPE of Llama, Mistral and Yi.
    pub fn unsupported_setting(&self) -> Option<&'static str> {
        let Self {
            trainer,
            normalizer,
            pieces,
        } = self;
        let has_unused = pieces.iter().any(|piece| piece.kind() == Kind::Unused);
        [
            (
                trainer.algorithm() != Algorithm::Bpe,
                "a model_type other than BPE",
            ),
            (!trainer.byte_fallback, "no byte_fallback"),
            (trainer.whitespace_as_suffix, "treat_whitespace_as_suffix"),
            (!normalizer.character_map.is_empty(), "a normalization rule"),
            (
                normalizer.remove_extra_whitespaces(),
                "remove_extra_whitespaces",
            ),
            (!normalizer.escape_whitespaces(), "no escape_whitespaces"),
            (has_unused, "unused pieces"),
        ]
        .into_iter()
        .find_map(|(differs, name)| differs.then_some(name))
    }
}
