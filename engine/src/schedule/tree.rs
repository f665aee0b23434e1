//! A radix tree of the prompts whose keys and values are in the cache.

use std::collections::{BTreeSet, HashMap};

use crate::step::{Extent, slice};

pub type NodeId = u64;

const ROOT: NodeId = 0;

#[derive(Default)]
struct Node {
    parent: NodeId,
    /// By their first token.
    children: HashMap<u32, NodeId>,
    tokens: Vec<u32>,
    slots: Vec<Extent>,
    /// Running sequences that pass through this node.
    pins: usize,
    last_used: u64,
}

pub struct PrefixTree {
    nodes: HashMap<NodeId, Node>,
    /// Leaves without pins, the longest unused first.
    evictable: BTreeSet<(u64, NodeId)>,
    unpinned_tokens: usize,
    /// Gives out both ids and times.
    clock: u64,
}

impl PrefixTree {
    pub fn new() -> Self {
        Self {
            nodes: HashMap::from([(ROOT, Node::default())]),
            evictable: BTreeSet::new(),
            unpinned_tokens: 0,
            clock: ROOT,
        }
    }

    /// The slots that eviction could free.
    pub fn unpinned_tokens(&self) -> usize {
        self.unpinned_tokens
    }

    pub fn cached_length(&self, tokens: &[u32]) -> usize {
        self.path(tokens).iter().map(|(_, length)| length).sum()
    }

    /// Pins the longest cached prefix of `tokens`, and returns its last node and its slots.
    pub fn pin(&mut self, tokens: &[u32]) -> (NodeId, Vec<Extent>) {
        let mut last = ROOT;
        let mut slots = Vec::new();
        for (id, length) in self.path(tokens) {
            last = self.split(id, length);
            let node = self.nodes.get_mut(&last).expect("on the path");
            if node.pins == 0 {
                self.unpinned_tokens -= node.tokens.len();
                self.evictable.remove(&(node.last_used, last));
            }
            node.pins += 1;
            slots.extend(node.slots.iter().cloned());
        }
        (last, slots)
    }

    /// Takes over `slots`, and lengthens a pinned path by `tokens`. No child may begin like them.
    pub fn extend(&mut self, parent: NodeId, tokens: &[u32], slots: Vec<Extent>) -> NodeId {
        let id = self.tick();
        let taken = self.node(parent).children.insert(tokens[0], id);
        assert!(taken.is_none(), "a prefix was computed twice");
        let node = Node {
            parent,
            tokens: tokens.to_vec(),
            slots,
            pins: 1,
            ..Node::default()
        };
        self.nodes.insert(id, node);
        id
    }

    pub fn unpin(&mut self, mut id: NodeId) {
        let now = self.tick();
        while id != ROOT {
            let node = self.nodes.get_mut(&id).expect("pinned nodes stay");
            node.pins -= 1;
            node.last_used = now;
            if node.pins == 0 {
                self.unpinned_tokens += node.tokens.len();
            }
            let parent = node.parent;
            self.offer_for_eviction(id);
            id = parent;
        }
    }

    /// Forgets the leaf that has been unused longest, and returns its slots.
    pub fn evict(&mut self) -> Option<Vec<Extent>> {
        let (_, id) = self.evictable.pop_first()?;
        let node = self.nodes.remove(&id).expect("evictable nodes exist");
        self.unpinned_tokens -= node.tokens.len();
        self.node(node.parent).children.remove(&node.tokens[0]);
        self.offer_for_eviction(node.parent);
        Some(node.slots)
    }

    /// The nodes that `tokens` run through, and how many tokens of each they match.
    fn path(&self, mut tokens: &[u32]) -> Vec<(NodeId, usize)> {
        let mut path = Vec::new();
        let mut node = &self.nodes[&ROOT];
        while let Some(&id) = tokens.first().and_then(|first| node.children.get(first)) {
            node = &self.nodes[&id];
            let pairs = node.tokens.iter().zip(tokens);
            let length = pairs.take_while(|(cached, new)| cached == new).count();
            path.push((id, length));
            if length < node.tokens.len() {
                break;
            }
            tokens = &tokens[length..];
        }
        path
    }

    /// The node that ends after the first `length` tokens of `id`. `id` keeps its own end.
    fn split(&mut self, id: NodeId, length: usize) -> NodeId {
        let head_id = self.tick();
        let tail = self.node(id);
        if length == tail.tokens.len() {
            return id;
        }
        let head = Node {
            parent: std::mem::replace(&mut tail.parent, head_id),
            children: HashMap::from([(tail.tokens[length], id)]),
            tokens: tail.tokens.drain(..length).collect(),
            slots: slice(&tail.slots, 0..length),
            pins: tail.pins,
            last_used: tail.last_used,
        };
        tail.slots = slice(&tail.slots, length..usize::MAX);
        self.node(head.parent)
            .children
            .insert(head.tokens[0], head_id);
        self.nodes.insert(head_id, head);
        head_id
    }

    fn offer_for_eviction(&mut self, id: NodeId) {
        let node = &self.nodes[&id];
        if id != ROOT && node.pins == 0 && node.children.is_empty() {
            self.evictable.insert((node.last_used, id));
        }
    }

    fn node(&mut self, id: NodeId) -> &mut Node {
        self.nodes.get_mut(&id).expect("ids name live nodes")
    }

    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }
}
