//! Linear layers on weights that were packed into panels while loading.

use std::ops::Range;

use rayon::prelude::*;
use tch::{Kind, Tensor};

use super::loops::{Ahead, PAIR, PANEL, TILE_ROWS, Tile};
use super::memory::{Element, Pages, Shared, matrix, values, values_mut};
use super::parallel::in_pieces;
use super::routines::Routines;
use crate::kernels::Role;
use crate::tensor::to_vec;
use crate::weights::Matrix;

/// Rows that meet every panel before the next rows do, so that they stay in the L2 cache.
const BLOCK_BYTES: usize = 512 << 10;

pub struct Linear<E> {
    /// `[panel][word of input][column][element of word]`, padded with columns of zeros.
    panels: Pages<E>,
    /// In the order of the packed columns.
    bias: Option<Vec<[f32; PANEL]>>,
    inputs: usize,
    outputs: usize,
}

#[repr(align(64))]
struct Sums([[f32; PANEL]; TILE_ROWS]);

impl<E: Element> Linear<E> {
    /// A gated panel holds half a panel of gates and then their ups, so that one tile has both.
    pub fn pack(matrix: Matrix, role: Role) -> Self {
        let weight = matrix.weight.to_kind(E::KIND).contiguous();
        let (rows, inputs) = shape(&weight);
        let parts = if role == Role::Gated { 2 } else { 1 };
        let (outputs, per_panel) = (rows / parts, PANEL / parts);
        let source_row = |panel: usize, column: usize| {
            let output = panel * per_panel + column % per_panel;
            (output < outputs).then_some(column / per_panel * outputs + output)
        };

        let count = outputs.div_ceil(per_panel);
        let weight: &[E] = values(&weight);
        let mut panels = Pages::new(count * PANEL * inputs);
        let chunks = panels.values_mut().par_chunks_mut(PANEL * inputs);
        chunks.enumerate().for_each(|(panel, packed)| {
            for column in 0..PANEL {
                let Some(row) = source_row(panel, column) else {
                    continue;
                };
                let words = weight[row * inputs..][..inputs].chunks_exact(E::PER_WORD);
                for (step, word) in words.enumerate() {
                    packed[(step * PANEL + column) * E::PER_WORD..][..E::PER_WORD]
                        .copy_from_slice(word);
                }
            }
        });
        let bias = matrix.bias.map(|bias| {
            let bias: Vec<f32> = to_vec(&bias.to_kind(Kind::Float));
            let entry = |panel, column| source_row(panel, column).map_or(0.0, |row| bias[row]);
            (0..count)
                .map(|panel| std::array::from_fn(|column| entry(panel, column)))
                .collect()
        });
        Self {
            panels,
            bias,
            inputs,
            outputs,
        }
    }

    /// In f32.
    pub fn project(&self, routines: &Routines<E>, input: &Tensor) -> Tensor {
        let mut output = matrix::<f32>(shape(input).0, self.outputs);
        let shared = Shared::new(values_mut::<f32>(&mut output));
        self.for_each_tile(routines, input, |sums, row, panel| {
            let width = PANEL.min(self.outputs - panel * PANEL);
            // SAFETY: each row of each panel is finished once.
            let target = unsafe { shared.part(row * self.outputs + panel * PANEL, width) };
            match <&mut [f32; PANEL]>::try_from(&mut *target) {
                Ok(whole) => *whole = *sums,
                Err(_) => target.copy_from_slice(&sums[..width]),
            }
        });
        output
    }

    pub fn gate(&self, routines: &Routines<E>, input: &Tensor) -> Tensor {
        let mut output = matrix::<E>(shape(input).0, self.outputs);
        let shared = Shared::new(values_mut::<E>(&mut output));
        self.for_each_tile(routines, input, |sums, row, panel| {
            let width = PAIR.min(self.outputs - panel * PAIR);
            // SAFETY: each row of each panel is finished once.
            let target = unsafe { shared.part(row * self.outputs + panel * PAIR, width) };
            match (&mut *target).try_into() {
                Ok(whole) => routines.gate(sums, whole),
                Err(_) => {
                    let mut whole = [E::narrow(0.0); PAIR];
                    routines.gate(sums, &mut whole);
                    target.copy_from_slice(&whole[..width]);
                }
            }
        });
        output
    }

    /// Calls `finish` with the sums of each row and panel.
    fn for_each_tile(
        &self,
        routines: &Routines<E>,
        input: &Tensor,
        finish: impl Fn(&[f32; PANEL], usize, usize) + Sync,
    ) {
        let (rows, width) = shape(input);
        assert_eq!(width, self.inputs);
        let input: &[E] = values(input);
        let panel_length = PANEL * self.inputs;
        let panels = self.panels.values();
        let depth = self.inputs / E::PER_WORD;

        let blocks = size_of_val(input)
            .div_ceil(BLOCK_BYTES)
            .min(rows.div_ceil(128));
        for block in even_parts(0..rows, blocks) {
            let tiles: Vec<_> =
                even_parts(block.clone(), block.len().div_ceil(TILE_ROWS)).collect();
            in_pieces(panels.len() / panel_length * tiles.len(), 1, |piece| {
                let mut sums = Sums([[0.0; PANEL]; TILE_ROWS]);
                for panel in piece.start / tiles.len()..piece.end.div_ceil(tiles.len()) {
                    let first = panel * tiles.len();
                    let own = piece.start.saturating_sub(first)..tiles.len().min(piece.end - first);
                    let (current, later) = panels[panel * panel_length..].split_at(panel_length);
                    let next = later.get(..panel_length).unwrap_or(current);
                    let mut ahead = Ahead::over(next, own.len() * depth);
                    for rows in &tiles[own] {
                        if let Some(bias) = &self.bias {
                            sums.0.fill(bias[panel]);
                        }
                        let tile = Tile {
                            rows: input[rows.start * width..rows.end * width].as_ptr(),
                            row_stride: depth,
                            panel: current.as_ptr(),
                            panel_stride: PANEL,
                            depth,
                            sums: sums.0.as_mut_ptr().cast(),
                            sum_stride: PANEL,
                            accumulate: self.bias.is_some(),
                            ahead: ahead.take(depth),
                        };
                        // SAFETY: the pointers come from slices of just these sizes.
                        unsafe { routines.multiply(rows.len(), &tile) };
                        for (row, sums) in rows.clone().zip(&sums.0) {
                            finish(sums, row, panel);
                        }
                    }
                }
            });
        }
    }
}

pub fn shape(tensor: &Tensor) -> (usize, usize) {
    let (rows, width) = tensor.size2().expect("a matrix");
    (rows as usize, width as usize)
}

pub fn even_parts(whole: Range<usize>, parts: usize) -> impl Iterator<Item = Range<usize>> {
    let cut = move |part: usize| whole.start + whole.len() * part / parts;
    (0..parts).map(move |part| cut(part)..cut(part + 1))
}
