//! The hot loops, written once over [`Lanes`].

use std::f32::consts::LOG2_E;

use super::lanes::{LANES, Lanes};
use super::memory::Element;

/// The columns of a packed operand that lie together. Each step of depth has one word for each.
pub const PANEL: usize = 64;
pub const TILE_ROWS: usize = 6;
/// What softmax and the gate take at a time.
pub const PAIR: usize = 2 * LANES;

/// A product of up to [`TILE_ROWS`] rows and one panel. Linear layers and both products of
/// attention are made of these. Strides and depth count 32-bit words.
pub struct Tile<E> {
    pub rows: *const E,
    pub row_stride: usize,
    pub panel: *const E,
    pub panel_stride: usize,
    pub depth: usize,
    pub sums: *mut f32,
    pub sum_stride: usize,
    /// Add to the sums, in place of overwriting them.
    pub accumulate: bool,
    pub ahead: Ahead,
}

/// Memory to prefetch on the way, so that streaming overlaps with arithmetic.
#[derive(Clone, Copy)]
pub struct Ahead {
    pub address: *const u8,
    /// Bytes for each step of depth. Up to two cache lines are covered.
    pub pace: usize,
}

impl Ahead {
    /// Spreads `values` over `steps` steps.
    pub fn over<E>(values: &[E], steps: usize) -> Self {
        Self {
            address: values.as_ptr().cast(),
            pace: size_of_val(values).div_ceil(steps).min(128),
        }
    }

    /// The part for the next `steps` steps.
    pub fn take(&mut self, steps: usize) -> Self {
        let part = *self;
        self.address = self.address.wrapping_add(steps * self.pace);
        part
    }
}

/// A running softmax in base two: the largest score so far, and the weights' sum relative to it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Softmax {
    pub peak: f32,
    pub total: f32,
}

impl Softmax {
    /// The peak is finite, so that a stretch with every key masked gives zeros and not NaN.
    pub const EMPTY: Self = Self {
        peak: -1e30,
        total: 0.0,
    };
}

/// # Safety
/// The tile's pointers must be valid for `ROWS` rows, and the processor must support `L`.
#[inline(always)]
pub unsafe fn multiply<L: Lanes, E: Element, const ROWS: usize>(tile: &Tile<E>) {
    let (rows, panel) = (tile.rows.cast::<f32>(), tile.panel.cast::<f32>());
    let mut ahead = tile.ahead.address;
    for column in (0..PANEL).step_by(L::TILE_VECTORS * LANES) {
        // Closures would not inherit the caller's instruction set, so these are all plain loops.
        unsafe {
            let mut sums = [[L::splat(0.0); PANEL / LANES]; ROWS];
            let corner = tile.sums.add(column);
            if tile.accumulate {
                for (row, sums) in sums.iter_mut().enumerate() {
                    for (vector, sum) in sums[..L::TILE_VECTORS].iter_mut().enumerate() {
                        *sum = L::load(corner.add(row * tile.sum_stride + vector * LANES));
                    }
                }
            }
            for step in 0..tile.depth {
                L::prefetch(ahead);
                L::prefetch(ahead.wrapping_add(64));
                ahead = ahead.wrapping_add(tile.ahead.pace);
                let mut right = [L::splat(0.0); PANEL / LANES];
                for (vector, right) in right[..L::TILE_VECTORS].iter_mut().enumerate() {
                    *right = L::load(panel.add(step * tile.panel_stride + column + vector * LANES));
                }
                for (row, sums) in sums.iter_mut().enumerate() {
                    let left = L::splat(rows.add(row * tile.row_stride + step).read_unaligned());
                    for (vector, sum) in sums[..L::TILE_VECTORS].iter_mut().enumerate() {
                        *sum = match E::PER_WORD {
                            1 => left.mul_add(right[vector], *sum),
                            _ => sum.add_pair_products(left, right[vector]),
                        };
                    }
                }
            }
            for (row, sums) in sums.iter().enumerate() {
                for (vector, sum) in sums[..L::TILE_VECTORS].iter().enumerate() {
                    sum.store(corner.add(row * tile.sum_stride + vector * LANES));
                }
            }
        }
    }
}

/// Turns one row's next scores into weights, and rescales its output so far to their peak.
///
/// # Safety
/// The processor must support `L`.
#[inline(always)]
pub unsafe fn weigh<L: Lanes, E: Element>(
    scores: &[f32],
    weights: &mut [E],
    softmax: &mut Softmax,
    output: &mut [f32],
) {
    let scores = scores.as_chunks::<PAIR>().0;
    unsafe {
        let mut peaks = [L::splat(softmax.peak); 2];
        for pair in scores {
            peaks[0] = peaks[0].max(L::load(pair.as_ptr()));
            peaks[1] = peaks[1].max(L::load(pair.as_ptr().add(LANES)));
        }
        let peak = peaks[0].max(peaks[1]).largest();
        let mut total = L::splat(0.0);
        for (pair, weights) in scores.iter().zip(weights.as_chunks_mut::<PAIR>().0) {
            let first = L::load(pair.as_ptr()).sub(L::splat(peak)).exp2::<E>();
            let second = L::load(pair.as_ptr().add(LANES))
                .sub(L::splat(peak))
                .exp2::<E>();
            first.store_narrowed(second, weights.as_mut_ptr());
            total = total.add(first.add(second));
        }
        let decay = L::splat(softmax.peak - peak).exp2::<f32>();
        for values in output.as_chunks_mut::<LANES>().0 {
            L::load(values.as_ptr())
                .mul(decay)
                .store(values.as_mut_ptr());
        }
        let earlier = L::splat(softmax.total / LANES as f32);
        let total = earlier.mul_add(decay, total).total();
        *softmax = Softmax { peak, total };
    }
}

/// `silu(gate) * up`, where `sums` holds the gates and then the ups.
///
/// # Safety
/// The processor must support `L`.
#[inline(always)]
pub unsafe fn gate<L: Lanes, E: Element>(sums: &[f32; PANEL], output: &mut [E; PAIR]) {
    unsafe {
        let mut halves = [L::splat(0.0); 2];
        for (index, half) in halves.iter_mut().enumerate() {
            let gate = L::load(sums.as_ptr().add(index * LANES));
            let up = L::load(sums.as_ptr().add(PAIR + index * LANES));
            let decay = gate.mul(L::splat(-LOG2_E)).exp2::<E>();
            *half = gate.mul(up).div(decay.add(L::splat(1.0)));
        }
        halves[0].store_narrowed(halves[1], output.as_mut_ptr());
    }
}

/// Adds `update` to `residual`, and writes the RMS norm of the sum.
#[inline(always)]
pub fn add_norm<E: Element>(
    residual: &mut [f32],
    update: &[f32],
    weight: &[f32],
    epsilon: f32,
    output: &mut [E],
) {
    for (value, update) in residual.iter_mut().zip(update) {
        *value += update;
    }
    let scale = norm_scale(residual, epsilon);
    for ((output, value), weight) in output.iter_mut().zip(&*residual).zip(weight) {
        *output = E::narrow(value * scale * weight);
    }
}

#[inline(always)]
pub fn norm_scale(values: &[f32], epsilon: f32) -> f32 {
    let mut squares = [0.0; LANES];
    let (chunks, rest) = values.as_chunks::<LANES>();
    for chunk in chunks {
        for (square, value) in squares.iter_mut().zip(chunk) {
            *square += value * value;
        }
    }
    let total = squares.iter().sum::<f32>() + rest.iter().map(|value| value * value).sum::<f32>();
    (total / values.len() as f32 + epsilon).sqrt().recip()
}
