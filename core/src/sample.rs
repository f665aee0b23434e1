//! Which questions a run scores, and which may serve as their examples.

use std::collections::HashSet;

use crate::question::Question;
use crate::seed::Seed;
use crate::spec::Split;

/// A development split is a quarter of the pool, up to this many questions.
const MAX_DEV_QUESTIONS: usize = 1000;

/// How many questions a split has, and how many remain in the pool.
pub fn split_sizes(scored: usize, pool: usize, split: Split) -> (usize, usize) {
    match split {
        Split::Test => (scored, pool),
        Split::Dev => {
            let held_out = (pool / 4).min(MAX_DEV_QUESTIONS);
            (held_out, pool - held_out)
        }
    }
}

/// Stands for a stored question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub id: i64,
    pub row: u32,
}

/// The ids of a run's questions and of its pool, both by row.
pub struct Selection {
    pub questions: Vec<i64>,
    pub pool: Vec<i64>,
}

/// A sample is the start of one seeded order, so a larger sample contains a smaller one.
/// The development split is the same for every seed.
pub fn select(
    mut scored: Vec<Entry>,
    mut pool: Vec<Entry>,
    split: Split,
    limit: Option<u32>,
    seed: u32,
) -> Selection {
    let shuffle =
        |entries: &mut [Entry], seed: Seed| entries.sort_by_cached_key(|entry| seed.at(entry.row));
    if split == Split::Dev {
        let (_, remaining) = split_sizes(scored.len(), pool.len(), split);
        shuffle(&mut pool, Seed::new(0).named("development split"));
        scored = pool.split_off(remaining);
    }
    if let Some(limit) = limit {
        shuffle(&mut scored, Seed::new(seed).named("sample"));
        scored.truncate(limit as usize);
    }
    let ids_by_row = |mut entries: Vec<Entry>| {
        entries.sort_by_key(|entry| entry.row);
        entries.iter().map(|entry| entry.id).collect()
    };
    Selection {
        questions: ids_by_row(scored),
        pool: ids_by_row(pool),
    }
}

/// The root of all that is random about one question. Strategies share it, and so share draws.
pub fn question_seed(run_seed: u32, question: &Question) -> Seed {
    Seed::new(run_seed).at(question.fingerprint())
}

/// Every position in the pool once, in the question's seeded order. Only what is taken is drawn.
pub fn random_draw(pool_size: usize, question_seed: Seed) -> impl Iterator<Item = usize> {
    let seed = question_seed.named("examples");
    let mut drawn = HashSet::new();
    (0_u64..)
        .map(move |draw| seed.at(draw).below(pool_size))
        .filter(move |&position| drawn.insert(position))
        .take(pool_size)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(split: Split, limit: Option<u32>, seed: u32) -> (HashSet<i64>, HashSet<i64>) {
        let entries = |count| {
            Vec::from_iter((0..count).map(|row| Entry {
                id: row.into(),
                row,
            }))
        };
        let Selection { questions, pool } = select(entries(200), entries(100), split, limit, seed);
        (HashSet::from_iter(questions), HashSet::from_iter(pool))
    }

    #[test]
    fn samples_nest_and_follow_the_seed() {
        let (small, _) = rows(Split::Test, Some(10), 7);
        assert_eq!(small.len(), 10);
        assert!(small.is_subset(&rows(Split::Test, Some(50), 7).0));
        assert_ne!(small, rows(Split::Test, Some(10), 8).0);
        assert_eq!(rows(Split::Test, Some(999), 7).0.len(), 200);
    }

    #[test]
    fn the_whole_development_split_leaves_the_pool() {
        let (held_out, pool) = rows(Split::Dev, None, 1);
        assert_eq!((held_out.len(), pool.len()), (25, 75));
        assert!(held_out.is_disjoint(&pool));
        assert_eq!(rows(Split::Dev, Some(3), 2).1, pool);
    }

    #[test]
    fn a_draw_visits_the_whole_pool_once() {
        let mut drawn: Vec<usize> = random_draw(30, Seed::new(5)).collect();
        assert!(!drawn.is_sorted());
        drawn.sort_unstable();
        assert_eq!(drawn, Vec::from_iter(0..30));
        assert_eq!(random_draw(0, Seed::new(5)).count(), 0);
    }
}
