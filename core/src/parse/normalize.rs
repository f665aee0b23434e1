//! Replaces full-width letters and CJK punctuation with ASCII, and maps byte offsets between the two.

use std::borrow::Cow;
use std::ops::Range;

use crate::languages::to_half_width;

pub struct NormalizedText<'a> {
    pub text: Cow<'a, str>,
    source_offset: usize,
    /// In ascending order.
    replacements: Vec<Replacement>,
}

struct Replacement {
    original: Range<usize>,
    normalized: Range<usize>,
}

impl<'a> NormalizedText<'a> {
    /// Normalizes `source[range]`. Original offsets refer to all of `source`.
    pub fn new(source: &'a str, range: Range<usize>) -> Self {
        let source_offset = range.start;
        let original = &source[range];
        let mut text = String::new();
        let mut replacements = Vec::new();
        let mut copied_end = 0;
        let mut buffer = [0; 4];
        for (index, character) in original.char_indices() {
            if character.is_ascii() && character != '\'' {
                continue;
            }
            let (mut start, end) = (index, index + character.len_utf8());
            let (before, after) = (&original[..start], &original[end..]);
            let is_in_number =
                before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric);
            let replacement = match character {
                '\'' | '’' if is_italian_copula(before, after) => {
                    start -= 1;
                    "è"
                }
                '。' | '｡' => ". ",
                '．' if !is_in_number => ". ",
                '，' if !is_in_number => ", ",
                '：' if !is_in_number => ": ",
                '、' | '､' => ", ",
                '；' => "; ",
                '？' => "? ",
                '！' => "! ",
                '（' => " (",
                '【' | '〔' | '［' => " [",
                '】' | '〕' => "]",
                '「' | '」' | '『' | '』' => "\"",
                '\u{3000}' | '\u{202f}' | '\u{a0}' => " ",
                '！'..='～' => to_half_width(character).encode_utf8(&mut buffer),
                _ => continue,
            };
            text.push_str(&original[copied_end..start]);
            replacements.push(Replacement {
                original: start..end,
                normalized: text.len()..text.len() + replacement.len(),
            });
            text.push_str(replacement);
            copied_end = end;
        }
        let text = if replacements.is_empty() {
            Cow::Borrowed(original)
        } else {
            Cow::Owned(text + &original[copied_end..])
        };
        Self {
            text,
            source_offset,
            replacements,
        }
    }

    pub fn to_original(&self, range: Range<usize>) -> Range<usize> {
        let range = self.map_range(range, |it| (&it.normalized, &it.original));
        range.start + self.source_offset..range.end + self.source_offset
    }

    pub fn to_normalized(&self, range: Range<usize>) -> Range<usize> {
        let [start, end] = [range.start, range.end].map(|it| it.saturating_sub(self.source_offset));
        self.map_range(start..end, |it| (&it.original, &it.normalized))
    }

    /// A range that covers part of a replacement is widened to all of it.
    fn map_range(
        &self,
        range: Range<usize>,
        get_sides: fn(&Replacement) -> (&Range<usize>, &Range<usize>),
    ) -> Range<usize> {
        let map_offset = |offset: usize, is_end: bool| {
            let count = (self.replacements).partition_point(|it| get_sides(it).0.start < offset);
            match self.replacements[..count].last().map(get_sides) {
                None => offset,
                Some((source, target)) if offset >= source.end => target.end + offset - source.end,
                Some((_, target)) if is_end => target.end,
                Some((_, target)) => target.start,
            }
        };
        map_offset(range.start, false)..map_offset(range.end, true)
    }
}

/// Whether an apostrophe between `before` and `after` is that of `e'`, which is typed for `è`.
fn is_italian_copula(before: &str, after: &str) -> bool {
    let is_word = |prefix: &str| prefix.is_empty() || prefix.ends_with([' ', '\n']);
    let starts_clause = |prefix: &str| {
        is_word(prefix) && (prefix.is_empty() || prefix.trim_end().ends_with(['.', ':']))
    };
    after.starts_with(' ')
        && (before.strip_suffix('e').is_some_and(is_word)
            || before.strip_suffix('E').is_some_and(starts_clause))
}
