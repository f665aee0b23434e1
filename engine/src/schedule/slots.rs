//! Hands out the KV cache's slots in as few extents as it can.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::step::Extent;

pub struct Slots {
    /// The end of each free extent, by its start. No two touch.
    holes: BTreeMap<usize, usize>,
    free: usize,
}

impl Slots {
    pub fn new(capacity: usize) -> Self {
        Self {
            holes: BTreeMap::from([(0, capacity)]),
            free: capacity,
        }
    }

    pub fn free(&self) -> usize {
        self.free
    }

    /// How many slots the `pieces` largest holes have together.
    pub fn free_within(&self, pieces: usize) -> usize {
        let mut sizes: Vec<usize> = self.holes.iter().map(|(start, end)| end - start).collect();
        sizes.sort_unstable_by_key(|&size| Reverse(size));
        sizes.iter().take(pieces).sum()
    }

    /// Uses the smallest hole that is large enough, or else the largest. `count` must be free.
    pub fn take(&mut self, mut count: usize) -> Vec<Extent> {
        self.free -= count;
        let mut taken = Vec::new();
        while count > 0 {
            let holes = self.holes.iter().map(|(&start, &end)| start..end);
            let hole = holes
                .min_by_key(|hole| (hole.len() < count, hole.len().abs_diff(count)))
                .expect("the free count matches the holes");
            let end = hole.end.min(hole.start + count);
            self.holes.remove(&hole.start);
            if end < hole.end {
                self.holes.insert(end, hole.end);
            }
            count -= end - hole.start;
            taken.push(hole.start..end);
        }
        taken
    }

    pub fn give_back(&mut self, extents: Vec<Extent>) {
        for extent in extents {
            self.free += extent.len();
            let start = match self.holes.range(..extent.start).next_back() {
                Some((&start, &end)) if end == extent.start => start,
                _ => extent.start,
            };
            let end = self.holes.remove(&extent.end).unwrap_or(extent.end);
            self.holes.insert(start, end);
        }
    }
}
