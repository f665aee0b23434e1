//! Keeps the books of the KV cache: which slots are free, shared, or one sequence's own.

use super::slots::Slots;
use super::tree::{NodeId, PrefixTree};
use crate::step::{Extent, slice, slot_count};

/// Each extent costs attention a partial result, so old prefixes are evicted to keep them few.
const PREFERRED_PIECES: usize = 2;

pub struct Cache {
    slots: Slots,
    tree: PrefixTree,
}

/// One running sequence's slots.
pub struct Lease {
    node: NodeId,
    /// How many of the first positions belong to the tree.
    shared: usize,
    slots: Vec<Extent>,
}

impl Lease {
    pub fn shared(&self) -> usize {
        self.shared
    }

    pub fn capacity(&self) -> usize {
        slot_count(&self.slots)
    }

    pub fn keys(&self, length: usize) -> Vec<Extent> {
        slice(&self.slots, 0..length)
    }
}

impl Cache {
    pub fn new(capacity: usize) -> Self {
        Self {
            slots: Slots::new(capacity),
            tree: PrefixTree::new(),
        }
    }

    /// Slots that are free or can be freed.
    pub fn available(&self) -> usize {
        self.slots.free() + self.tree.unpinned_tokens()
    }

    pub fn cached_length(&self, tokens: &[u32]) -> usize {
        self.tree.cached_length(tokens)
    }

    /// Slots for `length` positions, starting with what is cached of `prefix`, if that leaves `spare`.
    pub fn lease(&mut self, prefix: &[u32], length: usize, spare: usize) -> Option<Lease> {
        let (node, slots) = self.tree.pin(prefix);
        let shared = slot_count(&slots);
        let mut lease = Lease {
            node,
            shared,
            slots,
        };
        if length - shared + spare > self.available() {
            self.release(lease);
            return None;
        }
        self.grow(&mut lease, length - shared);
        Some(lease)
    }

    /// `count` slots must be available.
    pub fn grow(&mut self, lease: &mut Lease, count: usize) {
        while self.slots.free() < count || self.slots.free_within(PREFERRED_PIECES) < count {
            let Some(freed) = self.tree.evict() else {
                break;
            };
            self.slots.give_back(freed);
        }
        lease.slots.extend(self.slots.take(count));
    }

    /// Offers the lease's first positions, which hold `prefix`, to later sequences.
    pub fn share(&mut self, lease: &mut Lease, prefix: &[u32]) {
        if lease.shared < prefix.len() {
            let slots = slice(&lease.slots, lease.shared..prefix.len());
            lease.node = self.tree.extend(lease.node, &prefix[lease.shared..], slots);
            lease.shared = prefix.len();
        }
    }

    pub fn release(&mut self, lease: Lease) {
        self.tree.unpin(lease.node);
        self.slots
            .give_back(slice(&lease.slots, lease.shared..usize::MAX));
    }
}
