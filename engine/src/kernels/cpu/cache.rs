//! One layer's keys and values, laid out as the panels that attention multiplies by.

use std::f32::consts::LOG2_E;

use medladder_engine_api::LanguageConfig;
use tch::Tensor;

use super::loops::{PANEL, norm_scale};
use super::memory::{Element, Pages, Shared, matrix, values, values_mut};
use super::parallel::in_pieces;
use crate::kernels::HeadNorms;
use crate::step::Extent;

pub struct Cache<E> {
    /// `[kv head][panel of slots][word of head][slot][element of word]`
    keys: Pages<E>,
    /// `[kv head][word of slots][padded head][element of word]`
    values: Pages<E>,
    slots: usize,
    pub head_dim: usize,
    /// The head's size, padded to whole panels.
    pub value_dim: usize,
}

impl<E: Element> Cache<E> {
    pub fn new(config: &LanguageConfig, slots: usize) -> Self {
        let slots = slots.next_multiple_of(PANEL);
        let value_dim = config.head_dim.next_multiple_of(PANEL);
        Self {
            keys: Pages::new(config.kv_heads * slots * config.head_dim),
            values: Pages::new(config.kv_heads * slots * value_dim),
            slots,
            head_dim: config.head_dim,
            value_dim,
        }
    }

    /// `slots` must be whole panels.
    pub fn keys(&self, head: usize, slots: &Extent) -> &[E] {
        let first = (head * self.slots + slots.start) * self.head_dim;
        &self.keys.values()[first..][..slots.len() * self.head_dim]
    }

    /// `slots` must be whole words.
    pub fn values(&self, head: usize, slots: &Extent) -> &[E] {
        let first = (head * self.slots + slots.start) * self.value_dim;
        &self.values.values()[first..][..slots.len() * self.value_dim]
    }

    /// Rotates and stores each row's keys and values. Returns its queries, rotated and scaled so
    /// that their scores are powers of two.
    pub fn store(
        &mut self,
        config: &LanguageConfig,
        qkv: &Tensor,
        norms: Option<&HeadNorms>,
        rotations: &[f32],
        slots: &[usize],
    ) -> Tensor {
        let (size, value_dim, capacity) = (self.head_dim, self.value_dim, self.slots);
        let qkv: &[f32] = values(qkv);
        let query_norm = norms.map(|norms| values::<f32>(&norms.query));
        let key_norm = norms.map(|norms| values::<f32>(&norms.key));
        let query_scale = LOG2_E / (size as f32).sqrt();
        let mut queries = matrix::<E>(slots.len(), config.heads * size);
        let all_queries = Shared::new(values_mut::<E>(&mut queries));
        let all_keys = Shared::new(self.keys.values_mut());
        let all_values = Shared::new(self.values.values_mut());

        in_pieces(slots.len(), 8, |rows| {
            let mut normed = vec![0.0; size];
            let mut key = vec![E::narrow(0.0); size];
            for row in rows {
                let rotation = &rotations[row * size..][..size];
                let mut rotate = |head: &[f32], norm: Option<&[f32]>, scale: f32, to: &mut [E]| {
                    let Some(weight) = norm else {
                        return rotate(head, rotation, scale, to);
                    };
                    for ((normed, value), weight) in normed.iter_mut().zip(head).zip(weight) {
                        *normed = value * weight;
                    }
                    let scale = scale * norm_scale(head, config.norm_epsilon as f32);
                    rotate(&normed, rotation, scale, to);
                };
                let head = |index: usize| &qkv[row * config.qkv_width() + index * size..][..size];
                for index in 0..config.heads {
                    // SAFETY: each row is in one piece.
                    let to = unsafe { all_queries.part((row * config.heads + index) * size, size) };
                    rotate(head(index), query_norm, query_scale, to);
                }

                let slot = slots[row];
                assert!(slot < capacity);
                for index in 0..config.kv_heads {
                    rotate(head(config.heads + index), key_norm, 1.0, &mut key);
                    let first = (index * capacity + slot - slot % PANEL) * size;
                    let panel = all_keys.pointer(first..first + PANEL * size).cast::<u32>();
                    for word in 0..size / E::PER_WORD {
                        // SAFETY: inside the panel and the key. No two rows have the same slot.
                        unsafe {
                            let bits = key.as_ptr().cast::<u32>().add(word).read_unaligned();
                            panel.add(word * PANEL + slot % PANEL).write(bits);
                        }
                    }
                    let element = slot % E::PER_WORD;
                    let first = (index * capacity + slot - element) * value_dim;
                    let words = all_values.pointer(first..first + E::PER_WORD * value_dim);
                    let value = head(config.heads + config.kv_heads + index);
                    for (word, &value) in value.iter().enumerate() {
                        // SAFETY: as above.
                        unsafe {
                            words
                                .add(word * E::PER_WORD + element)
                                .write(E::narrow(value))
                        };
                    }
                }
            }
        });
        queries
    }
}

fn rotate<E: Element>(head: &[f32], rotation: &[f32], scale: f32, to: &mut [E]) {
    let half = head.len() / 2;
    let (first, second) = (&head[..half], &head[half..][..half]);
    let (cos, sin) = (&rotation[..half], &rotation[half..][..half]);
    let (to_first, to_second) = to[..2 * half].split_at_mut(half);
    for at in 0..half {
        to_first[at] = E::narrow((first[at] * cos[at] - second[at] * sin[at]) * scale);
        to_second[at] = E::narrow((second[at] * cos[at] + first[at] * sin[at]) * scale);
    }
}
