//! Keeps text that spells a special token, such as `<|im_end|>`, from becoming that token.
//!
//! A mark is put inside each such spelling. The vocabularies look for special tokens first and
//! drop the marks afterwards, so the spelling is split like any other text.

use aho_corasick::AhoCorasick;

use crate::TokenizerError;

/// Noncharacters, which Unicode sets aside for a program's internal use.
pub const MARK: &str = "\u{FDD0}\u{FDEF}";

pub struct Marker(AhoCorasick);

impl Marker {
    pub fn new(special_tokens: &[String]) -> Result<Self, TokenizerError> {
        AhoCorasick::new(special_tokens)
            .map(Self)
            .map_err(|error| TokenizerError::Unsupported(error.to_string()))
    }

    pub fn mark(&self, text: &str) -> String {
        let mut cuts: Vec<usize> = self
            .0
            .find_overlapping_iter(text)
            .map(|spelling| text.ceil_char_boundary(spelling.start() + 1))
            .collect();
        cuts.sort_unstable();
        cuts.dedup();
        let mut marked = String::with_capacity(text.len());
        let mut copied = 0;
        for cut in cuts {
            marked.push_str(&text[copied..cut]);
            marked.push_str(MARK);
            copied = cut;
        }
        marked + &text[copied..]
    }
}

pub fn unmark(text: &str) -> String {
    text.replace(MARK, "")
}
