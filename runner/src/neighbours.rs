//! Exact nearest neighbours by cosine, for vectors of unit length.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

/// A tile of similarities this large stays in the cache while it is scanned.
const QUERIES_PER_TILE: usize = 256;
const POOL_PER_TILE: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// In the pool.
    pub position: usize,
    pub similarity: f32,
}

/// For each query its `count` nearest rows of `pool`, nearest first, and the earlier of equals.
pub fn nearest(
    queries: ArrayView2<'_, f32>,
    pool: ArrayView2<'_, f32>,
    count: usize,
    is_allowed: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<Vec<Neighbour>> {
    let mut found = vec![Vec::new(); queries.nrows()];
    found
        .par_chunks_mut(QUERIES_PER_TILE)
        .enumerate()
        .for_each(|(tile, found)| {
            let first_query = tile * QUERIES_PER_TILE;
            let queries = queries.slice(s![first_query..first_query + found.len(), ..]);
            let mut buffer = Array2::zeros((found.len(), POOL_PER_TILE));
            for (tile, pool) in pool.axis_chunks_iter(Axis(0), POOL_PER_TILE).enumerate() {
                let mut similarities = buffer.slice_mut(s![.., ..pool.nrows()]);
                general_mat_mul(1.0, &queries, &pool.t(), 0.0, &mut similarities);
                for (query, (row, best)) in
                    (first_query..).zip(similarities.rows().into_iter().zip(found.iter_mut()))
                {
                    let row = row
                        .to_slice()
                        .expect("a row of a row-major array is contiguous");
                    keep_best(best, count, row, tile * POOL_PER_TILE, |position| {
                        is_allowed(query, position)
                    });
                }
            }
        });
    found
}

fn keep_best(
    best: &mut Vec<Neighbour>,
    count: usize,
    similarities: &[f32],
    first: usize,
    is_allowed: impl Fn(usize) -> bool,
) {
    let bar = |best: &[Neighbour]| {
        best.last()
            .filter(|_| best.len() == count)
            .map_or(f32::NEG_INFINITY, |last| last.similarity)
    };
    let mut to_beat = bar(best);
    for (position, &similarity) in (first..).zip(similarities) {
        if similarity > to_beat && is_allowed(position) {
            best.insert(
                best.partition_point(|kept| kept.similarity >= similarity),
                Neighbour {
                    position,
                    similarity,
                },
            );
            best.truncate(count);
            to_beat = bar(best);
        }
    }
}

#[cfg(test)]
mod tests {
    use medladder_core::seed::Seed;

    use super::*;

    #[test]
    fn tiles_give_what_a_full_sort_gives() {
        // Small whole numbers make every product exact, and many of them equal.
        let matrix = |rows, seed| {
            Array2::from_shape_fn((rows, 6), |(row, column)| {
                Seed::new(seed).at(row as u32).at(column as u32).below(5) as f32 - 2.0
            })
        };
        let (queries, pool) = (
            matrix(QUERIES_PER_TILE + 3, 1),
            matrix(2 * POOL_PER_TILE + 5, 2),
        );
        let is_allowed = |query: usize, position: usize| !(query + position).is_multiple_of(7);
        let found = nearest(queries.view(), pool.view(), 20, is_allowed);
        for (query, similarities) in queries.dot(&pool.t()).rows().into_iter().enumerate() {
            let all = similarities
                .iter()
                .enumerate()
                .map(|(position, &similarity)| Neighbour {
                    position,
                    similarity,
                });
            let mut expected: Vec<_> = all
                .filter(|neighbour| is_allowed(query, neighbour.position))
                .collect();
            expected.sort_by(|a, b| b.similarity.partial_cmp(&a.similarity).unwrap());
            assert_eq!(found[query], expected[..20]);
        }
    }
}
