//! Shares groups of requests among engines, each group staying where its prefixes are cached.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub struct Groups(Mutex<State>);

struct State {
    /// Kept after a group's requests end, since its retries come later.
    homes: HashMap<u64, usize>,
    requests: Vec<usize>,
}

/// A request's place on an engine, given up on drop.
pub struct Seat<'a> {
    groups: &'a Groups,
    pub engine: usize,
}

impl Groups {
    pub fn new(engines: usize) -> Self {
        Self(Mutex::new(State {
            homes: HashMap::new(),
            requests: vec![0; engines],
        }))
    }

    /// A new group goes to the engine with the fewest requests.
    pub fn seat(&self, group: u64) -> Seat<'_> {
        let State { homes, requests } = &mut *self.state();
        let least_busy = (0..requests.len()).min_by_key(|&engine| requests[engine]);
        let engine = *homes.entry(group).or_insert(least_busy.unwrap_or(0));
        requests[engine] += 1;
        Seat {
            groups: self,
            engine,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        self.groups.state().requests[self.engine] -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_stays_on_its_engine_and_new_ones_go_to_the_least_busy() {
        let groups = Groups::new(2);
        let first = [groups.seat(10), groups.seat(10), groups.seat(10)];
        let second = [groups.seat(20), groups.seat(30)];
        assert_eq!(first.each_ref().map(|seat| seat.engine), [0, 0, 0]);
        assert_eq!(second.each_ref().map(|seat| seat.engine), [1, 1]);

        drop(first);
        assert_eq!(groups.seat(40).engine, 0);
        drop(second);
        assert_eq!(groups.seat(20).engine, 1);
    }
}
