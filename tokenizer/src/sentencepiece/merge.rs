//! SentencePiece's byte-pair merging.
//!
//! It ranks a merge by the score of the piece that results, and breaks ties leftwards. A list of
//! ranked pairs, as in `tokenizer.json`, cannot say that, and splits runs of spaces differently.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Splits `text` into pieces and left-over characters. Of two ranks, the lower merges first.
pub fn merge(text: &str, rank: impl Fn(&str) -> Option<u32>) -> Vec<&str> {
    // Both are indexed by the byte at which a symbol starts. An absorbed symbol has no end.
    let mut ends = vec![None; text.len() + 1];
    let mut previous = vec![None; text.len() + 1];
    for (start, character) in text.char_indices() {
        let end = start + character.len_utf8();
        ends[start] = Some(end);
        previous[end] = Some(start);
    }
    let pair_end = |ends: &[Option<usize>], start: usize| ends[ends[start]?];
    let candidate = |ends: &[Option<usize>], start: usize| {
        let end = pair_end(ends, start)?;
        Some(Reverse((rank(&text[start..end])?, start, end)))
    };

    let starts = text.char_indices().map(|(start, _)| start);
    let mut agenda: BinaryHeap<_> = starts.filter_map(|start| candidate(&ends, start)).collect();
    while let Some(Reverse((_, start, end))) = agenda.pop() {
        if pair_end(&ends, start) != Some(end) {
            continue;
        }
        if let Some(absorbed) = ends[start].replace(end) {
            ends[absorbed] = None;
        }
        previous[end] = Some(start);
        let changed = previous[start].into_iter().chain([start]);
        agenda.extend(changed.filter_map(|start| candidate(&ends, start)));
    }
    let symbols = ends.iter().enumerate();
    symbols
        .filter_map(|(start, &end)| Some(&text[start..end?]))
        .collect()
}
