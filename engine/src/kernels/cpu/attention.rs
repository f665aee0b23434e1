//! Attention over shared prefixes.
//!
//! All rows that see a span go through it together, with the query heads of a KV head folded into
//! the rows. Each (row, span) pair gives a partial result, and a row's partials are then merged.

use std::cmp::Reverse;
use std::ops::Range;

use medladder_engine_api::LanguageConfig;
use tch::Tensor;

use super::cache::Cache;
use super::linear::even_parts;
use super::loops::{Ahead, PAIR, PANEL, Softmax, TILE_ROWS, Tile};
use super::memory::{Element, Shared, matrix, values, values_mut};
use super::parallel::{in_pieces, on_each_thread};
use super::routines::Routines;
use crate::step::{Extent, Sight, Step};

/// Keys that a task's rows finish before moving on. A tile's scores for them fit the L1 cache.
const BLOCK: usize = 512;
/// Folded rows in one task.
const TASK_ROWS: usize = 192;

pub struct Plan {
    sights: Vec<Sight>,
    /// The costliest first.
    tasks: Vec<Task>,
    /// For each row, its places in `sights`.
    partials: Vec<Vec<usize>>,
}

/// Done once for each KV head.
struct Task {
    sights: Range<usize>,
    /// All that they see, widened to whole panels.
    slots: Extent,
}

#[repr(align(64))]
struct Scratch<E> {
    scores: [[f32; BLOCK]; TILE_ROWS],
    weights: [[E; BLOCK]; TILE_ROWS],
}

impl Plan {
    pub fn new(config: &LanguageConfig, step: &Step, window: Option<usize>) -> Self {
        let per_task = (TASK_ROWS * config.kv_heads / config.heads).max(1);
        let mut sights = Vec::new();
        let mut tasks = Vec::new();
        for span in step.spans() {
            let first = sights.len();
            sights.extend(step.sights(&span, window));
            let parts = (sights.len() - first).div_ceil(per_task);
            tasks.extend(even_parts(first..sights.len(), parts).map(|part| Task {
                slots: widen(&hull(&sights[part.clone()]), PANEL),
                sights: part,
            }));
        }
        tasks.sort_by_key(|task| Reverse((task.sights.len() + 2) * task.slots.len()));
        let mut partials = vec![Vec::new(); step.tokens.len()];
        for (index, sight) in sights.iter().enumerate() {
            partials[sight.row].push(index);
        }
        Self {
            sights,
            tasks,
            partials,
        }
    }
}

pub struct Attention<'a, E> {
    pub config: &'a LanguageConfig,
    pub routines: &'a Routines<E>,
    pub cache: &'a Cache<E>,
    pub plan: &'a Plan,
}

impl<E: Element> Attention<'_, E> {
    pub fn run(&self, queries: &Tensor) -> Tensor {
        let (config, plan) = (self.config, self.plan);
        let (group, value_dim) = (self.group(), self.cache.value_dim);
        let queries: &[E] = values(queries);
        // Both are `[kv head][sight][head of the group]`.
        let count = config.heads * plan.sights.len();
        let mut outputs = matrix::<f32>(count, value_dim);
        let mut softmaxes = vec![Softmax::EMPTY; count];

        let all_outputs = Shared::new(values_mut::<f32>(&mut outputs));
        let all_softmaxes = Shared::new(&mut softmaxes);
        let task_at = |index: usize| {
            (
                &plan.tasks[index / config.kv_heads],
                index % config.kv_heads,
            )
        };
        on_each_thread(plan.tasks.len() * config.kv_heads, |tasks| {
            let mut scratch = Scratch {
                scores: [[0.0; BLOCK]; TILE_ROWS],
                weights: [[E::narrow(0.0); BLOCK]; TILE_ROWS],
            };
            let mut folded = Vec::new();
            // Claiming one task early lets its first keys be prefetched.
            let mut next = tasks.claim().map(task_at);
            while let Some((task, head)) = next {
                next = tasks.claim().map(task_at);
                folded.clear();
                for sight in &plan.sights[task.sights.clone()] {
                    let first = (sight.row * config.heads + head * group) * config.head_dim;
                    folded.extend_from_slice(&queries[first..][..group * config.head_dim]);
                }
                let first = (head * plan.sights.len() + task.sights.start) * group;
                let rows = task.sights.len() * group;
                // SAFETY: each sight is in one task.
                let mut state = unsafe {
                    State {
                        queries: &folded,
                        outputs: all_outputs.part(first * value_dim, rows * value_dim),
                        softmaxes: all_softmaxes.part(first, rows),
                        scratch: &mut scratch,
                    }
                };
                self.run_task((task, head), next, &mut state);
            }
        });
        self.merge(values(&outputs), &softmaxes)
    }

    fn group(&self) -> usize {
        self.config.heads / self.config.kv_heads
    }

    fn run_task(
        &self,
        (task, head): (&Task, usize),
        next: Option<(&Task, usize)>,
        state: &mut State<E>,
    ) {
        let block_at = |task: &Task, first: usize| first..task.slots.end.min(first + BLOCK);
        let sights = &self.plan.sights[task.sights.clone()];
        let rows = state.softmaxes.len();
        let tiles = rows.div_ceil(TILE_ROWS);
        state.outputs.fill(0.0);
        for first in task.slots.clone().step_by(BLOCK) {
            let block = block_at(task, first);
            let (next_head, next_block) = match next {
                _ if block.end < task.slots.end => (head, block_at(task, block.end)),
                Some((task, head)) => (head, block_at(task, task.slots.start)),
                None => (head, block.clone()),
            };
            let steps = |dim: usize| tiles * block.len() * dim / (PANEL * E::PER_WORD);
            let cache = self.cache;
            let mut ahead = [
                Ahead::over(cache.keys(next_head, &next_block), steps(cache.head_dim)),
                Ahead::over(cache.values(next_head, &next_block), steps(cache.value_dim)),
            ];
            for rows in even_parts(0..rows, tiles) {
                self.run_tile(head, sights, rows, &block, &mut ahead, state);
            }
        }
    }

    /// Takes a few folded rows through one block of keys.
    fn run_tile(
        &self,
        head: usize,
        sights: &[Sight],
        rows: Range<usize>,
        block: &Extent,
        [keys_ahead, values_ahead]: &mut [Ahead; 2],
        state: &mut State<E>,
    ) {
        let (group, size, value_dim) = (self.group(), self.cache.head_dim, self.cache.value_dim);
        let seen = hull(&sights[rows.start / group..rows.end.div_ceil(group)]);
        let seen = seen.start.max(block.start)..seen.end.min(block.end);
        if seen.is_empty() {
            return;
        }
        let Scratch { scores, weights } = &mut *state.scratch;

        let depth = size / E::PER_WORD;
        for first in widen(&seen, PANEL).step_by(PANEL) {
            let tile = Tile {
                rows: state.queries[rows.start * size..rows.end * size].as_ptr(),
                row_stride: depth,
                panel: self.cache.keys(head, &(first..first + PANEL)).as_ptr(),
                panel_stride: PANEL,
                depth,
                sums: scores.as_flattened_mut()[first - block.start..].as_mut_ptr(),
                sum_stride: BLOCK,
                accumulate: false,
                ahead: keys_ahead.take(depth),
            };
            // SAFETY: the panel lies inside the block, whose scores the scratch holds.
            unsafe { self.routines.multiply(rows.len(), &tile) };
        }

        let seen = widen(&seen, PAIR);
        let columns = seen.start - block.start..seen.end - block.start;
        for (index, row) in rows.clone().enumerate() {
            let own = &sights[row / group].slots;
            let column = |slot: usize| slot.clamp(seen.start, seen.end) - seen.start;
            let scores = &mut scores[index][columns.clone()];
            scores[..column(own.start)].fill(f32::NEG_INFINITY);
            scores[column(own.end)..].fill(f32::NEG_INFINITY);
            self.routines.weigh(
                scores,
                &mut weights[index][columns.clone()],
                &mut state.softmaxes[row],
                &mut state.outputs[row * value_dim..][..value_dim],
            );
        }

        let depth = seen.len() / E::PER_WORD;
        let outputs = &mut state.outputs[rows.start * value_dim..rows.end * value_dim];
        for column in (0..value_dim).step_by(PANEL) {
            let tile = Tile {
                rows: weights.as_flattened()[columns.start..].as_ptr(),
                row_stride: BLOCK / E::PER_WORD,
                panel: self.cache.values(head, &seen)[column * E::PER_WORD..].as_ptr(),
                panel_stride: value_dim,
                depth,
                sums: outputs[column..].as_mut_ptr(),
                sum_stride: value_dim,
                accumulate: true,
                ahead: values_ahead.take(depth),
            };
            // SAFETY: the values and the outputs are `value_dim` wide, a whole number of panels.
            unsafe { self.routines.multiply(rows.len(), &tile) };
        }
    }

    fn merge(&self, outputs: &[f32], softmaxes: &[Softmax]) -> Tensor {
        let (config, plan) = (self.config, self.plan);
        let (group, size, value_dim) = (self.group(), config.head_dim, self.cache.value_dim);
        let mut merged = matrix::<E>(plan.partials.len(), config.heads * size);
        let shared = Shared::new(values_mut::<E>(&mut merged));
        in_pieces(plan.partials.len(), 8, |rows| {
            let mut sum = vec![0.0; size];
            for row in rows {
                for head in 0..config.heads {
                    let base = head / group * plan.sights.len() * group + head % group;
                    let places = plan.partials[row].iter().map(|sight| base + sight * group);
                    let peaks = places.clone().map(|place| softmaxes[place].peak);
                    let peak = peaks.fold(f32::NEG_INFINITY, f32::max);
                    let mut total = 0.0;
                    sum.fill(0.0);
                    for place in places {
                        let weight = (softmaxes[place].peak - peak).exp2();
                        total += weight * softmaxes[place].total;
                        for (sum, value) in sum.iter_mut().zip(&outputs[place * value_dim..]) {
                            *sum += weight * value;
                        }
                    }
                    // SAFETY: each row is in one piece.
                    let target = unsafe { shared.part((row * config.heads + head) * size, size) };
                    let scale = total.recip();
                    for (target, sum) in target.iter_mut().zip(&sum) {
                        *target = E::narrow(sum * scale);
                    }
                }
            }
        });
        merged
    }
}

/// One task's folded rows.
struct State<'a, E> {
    queries: &'a [E],
    /// Weighted values, not yet divided by the softmax's total.
    outputs: &'a mut [f32],
    softmaxes: &'a mut [Softmax],
    scratch: &'a mut Scratch<E>,
}

fn hull(sights: &[Sight]) -> Extent {
    let extents = sights.iter().map(|sight| sight.slots.clone());
    let hull = extents.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
    hull.expect("a task has a sight")
}

fn widen(slots: &Extent, unit: usize) -> Extent {
    slots.start - slots.start % unit..slots.end.next_multiple_of(unit)
}
