//! Seeds as a tree of hashes, so that no draw depends on what was drawn before it.
//!
//! XXH3's output is fixed by its specification, which keeps runs repeatable across versions.

use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seed(u64);

impl Seed {
    pub fn new(value: u32) -> Self {
        Self(value.into())
    }

    /// The seed for one named purpose.
    pub fn named(self, purpose: &str) -> Self {
        Self(xxh3_64_with_seed(purpose.as_bytes(), self.0))
    }

    /// The seed for one item of many.
    pub fn at(self, item: impl Into<u128>) -> Self {
        Self(xxh3_64_with_seed(&item.into().to_le_bytes(), self.0))
    }

    /// A uniform draw from `0..count`.
    pub fn below(self, count: usize) -> usize {
        ((u128::from(self.0) * count as u128) >> 64) as usize
    }

    /// 31 bits, which every OpenAI-compatible server takes as a seed.
    pub fn for_request(self) -> u32 {
        (self.0 >> 33) as u32
    }
}
