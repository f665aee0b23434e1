//! One forward pass, described in plain numbers: the scheduler writes it and the kernels read it.

use std::ops::Range;

use medladder_core::generation::Sampling;

/// Consecutive slots of the KV cache.
pub type Extent = Range<usize>;

#[derive(Debug, Default)]
pub struct Step {
    /// The token, position and cache slot of each row.
    pub tokens: Vec<u32>,
    pub positions: Vec<usize>,
    pub slots: Vec<usize>,
    pub runs: Vec<Run>,
    pub draws: Vec<Draw>,
    pub queries: Vec<Query>,
}

/// Consecutive rows of one sequence.
#[derive(Debug)]
pub struct Run {
    pub rows: Range<usize>,
    /// The slots of every position from zero to the last row's.
    pub keys: Vec<Extent>,
}

/// Asks for the token after a row.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    pub row: usize,
    pub sampling: Sampling,
    /// In `[0, 1)`. The only randomness in the draw.
    pub uniform: f64,
}

/// Asks for the log-likelihood of some tokens after a row.
#[derive(Clone, Debug)]
pub struct Query {
    pub row: usize,
    pub targets: Vec<u32>,
}

/// The answers to a step's draws and queries, in their order.
#[derive(Debug, Default)]
pub struct Outcome {
    /// `None` where the logits were not finite.
    pub tokens: Vec<Option<u32>>,
    pub likelihoods: Vec<Vec<f64>>,
}

/// Slots that hold consecutive positions, with all the rows whose sequences include them.
#[derive(Debug, PartialEq)]
pub struct Span {
    pub slots: Extent,
    pub first_position: usize,
    pub rows: Vec<usize>,
}

/// The slots of a span that one row attends to.
#[derive(Clone, Debug, PartialEq)]
pub struct Sight {
    pub row: usize,
    pub slots: Extent,
}

impl Step {
    /// Adds `tokens` as the last positions of the sequence that lies in `keys`.
    pub fn push_run(&mut self, tokens: &[u32], keys: Vec<Extent>) {
        let end = slot_count(&keys);
        let positions = end - tokens.len()..end;
        let first_row = self.tokens.len();
        self.tokens.extend(tokens);
        self.slots
            .extend(slice(&keys, positions.clone()).into_iter().flatten());
        self.positions.extend(positions);
        let rows = first_row..self.tokens.len();
        self.runs.push(Run { rows, keys });
    }

    /// Cuts the runs' keys wherever their readers change, so that each slot is in one span.
    pub fn spans(&self) -> Vec<Span> {
        let extents = self.runs.iter().flat_map(|run| &run.keys);
        let mut cuts: Vec<usize> = extents.flat_map(|keys| [keys.start, keys.end]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let mut spans: Vec<Span> = cuts
            .windows(2)
            .map(|pair| Span {
                slots: pair[0]..pair[1],
                first_position: 0,
                rows: Vec::new(),
            })
            .collect();
        for run in &self.runs {
            let mut position = 0;
            for keys in &run.keys {
                let [first, end] =
                    [keys.start, keys.end].map(|slot| cuts.partition_point(|&cut| cut < slot));
                for span in &mut spans[first..end] {
                    span.first_position = position;
                    span.rows.extend(run.rows.clone());
                    position += span.slots.len();
                }
            }
        }
        spans.retain(|span| !span.rows.is_empty());
        spans
    }

    /// What each row sees of a span: nothing after itself, and nothing before its window.
    pub fn sights(&self, span: &Span, window: Option<usize>) -> Vec<Sight> {
        let slot = |position: usize| {
            let offset = position.saturating_sub(span.first_position);
            span.slots.start + offset.min(span.slots.len())
        };
        span.rows
            .iter()
            .map(|&row| {
                let end = self.positions[row] + 1;
                let start = window.map_or(0, |window| end.saturating_sub(window));
                let slots = slot(start)..slot(end);
                Sight { row, slots }
            })
            .filter(|sight| !sight.slots.is_empty())
            .collect()
    }
}

pub fn slot_count(extents: &[Extent]) -> usize {
    extents.iter().map(Extent::len).sum()
}

/// The slots at `positions` of a sequence that lies in `extents`, in as few extents as can be.
pub fn slice(extents: &[Extent], positions: Range<usize>) -> Vec<Extent> {
    let mut sliced: Vec<Extent> = Vec::new();
    let mut first = 0;
    for extent in extents {
        let slot =
            |position: usize| extent.start + position.saturating_sub(first).min(extent.len());
        let part = slot(positions.start)..slot(positions.end);
        first += extent.len();
        match sliced.last_mut() {
            _ if part.is_empty() => {}
            Some(last) if last.end == part.start => last.end = part.end,
            _ => sliced.push(part),
        }
    }
    sliced
}
