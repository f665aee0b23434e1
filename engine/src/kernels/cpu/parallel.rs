//! Spreads numbered tasks over the thread pool.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// Tasks that have not been started. Each number is handed out once.
pub struct Tasks {
    next: AtomicUsize,
    count: usize,
}

impl Tasks {
    pub fn claim(&self) -> Option<usize> {
        Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&task| task < self.count)
    }
}

/// Runs `worker` on each thread. One that the system holds up leaves its share to the others.
pub fn on_each_thread(count: usize, worker: impl Fn(&Tasks) + Sync) {
    let tasks = Tasks {
        next: AtomicUsize::new(0),
        count,
    };
    let threads = rayon::current_num_threads().min(count);
    (0..threads).into_par_iter().for_each(|_| worker(&tasks));
}

/// Cuts `0..count` into a few even pieces for each thread, none shorter than `least` if it can.
pub fn in_pieces(count: usize, least: usize, work: impl Fn(Range<usize>) + Sync) {
    let pieces = (count / least).clamp(1, 2 * rayon::current_num_threads());
    on_each_thread(pieces, |tasks| {
        while let Some(piece) = tasks.claim() {
            work(count * piece / pieces..count * (piece + 1) / pieces);
        }
    });
}
