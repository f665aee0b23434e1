//! The largest values of each row, found without copying the row.

use std::cmp::Ordering;

use tch::Tensor;

use super::linear::shape;
use super::memory::{Shared, matrix, values, values_mut};
use super::parallel::in_pieces;

const CHUNK: usize = 64;

pub fn top(logits: &Tensor, count: usize) -> (Tensor, Tensor) {
    let (rows, width) = shape(logits);
    let logits: &[f32] = values(logits);
    let (mut largest, mut ids) = (matrix::<f32>(rows, count), matrix::<i64>(rows, count));
    let all_largest = Shared::new(values_mut::<f32>(&mut largest));
    let all_ids = Shared::new(values_mut::<i64>(&mut ids));
    in_pieces(rows, 1, |rows| {
        for row in rows {
            // SAFETY: each row is in one piece.
            let largest = unsafe { all_largest.part(row * count, count) };
            let ids = unsafe { all_ids.part(row * count, count) };
            for (rank, (value, id)) in select(&logits[row * width..][..width], count).enumerate() {
                (largest[rank], ids[rank]) = (value, id.into());
            }
        }
    });
    (largest, ids)
}

/// Skips every chunk that lies wholly below the last of the best so far.
fn select(row: &[f32], count: usize) -> impl Iterator<Item = (f32, u32)> {
    let order = |a: &(f32, u32), b: &(f32, u32)| -> Ordering {
        let by_value = || b.0.total_cmp(&a.0);
        (b.0.is_nan().cmp(&a.0.is_nan()).then_with(by_value)).then(a.1.cmp(&b.1))
    };
    let mut best = Vec::new();
    let mut floor = f32::NEG_INFINITY;
    for (index, chunk) in row.chunks(CHUNK).enumerate() {
        if chunk.iter().fold(true, |all, &value| all & (value < floor)) {
            continue;
        }
        let entries = chunk.iter().copied().zip((index * CHUNK) as u32..);
        best.extend(entries.filter(|&(value, _)| value >= floor || value.is_nan()));
        if best.len() >= 2 * count {
            floor = best.select_nth_unstable_by(count - 1, order).1.0;
            best.truncate(count);
        }
    }
    best.sort_unstable_by(order);
    best.into_iter().take(count)
}
