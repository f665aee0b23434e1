//! A run's progress, speed and time left.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use medladder_core::generation::Generation;
use medladder_core::run::{Phase, Progress};

/// Rates over a shorter time are mostly noise.
const MIN_SECONDS: f64 = 1.0;

#[derive(Default)]
pub struct Meter(Mutex<Gauges>);

struct Gauges {
    work: Gauge,
    /// Waiting, downloading or loading in the middle of a phase.
    interlude: Option<Gauge>,
}

impl Default for Gauges {
    fn default() -> Self {
        Self {
            work: Gauge::new(Phase::Preparing, 0, 0),
            interlude: None,
        }
    }
}

struct Gauge {
    phase: Phase,
    done: u64,
    total: u64,
    since: Instant,
    /// Work from before `since` says nothing about the speed.
    done_before: u64,
    tokens: u64,
}

impl Gauge {
    fn new(phase: Phase, done: u64, total: u64) -> Self {
        Self {
            phase,
            done,
            total,
            since: Instant::now(),
            done_before: done,
            tokens: 0,
        }
    }

    fn read(&self, seconds: f64) -> Progress {
        let rate =
            |count: u64| (count > 0 && seconds >= MIN_SECONDS).then(|| count as f64 / seconds);
        let left = self.total.saturating_sub(self.done) as f64;
        Progress {
            phase: self.phase,
            done: self.done,
            total: self.total,
            tokens_per_second: rate(self.tokens),
            seconds_left: rate(self.done.saturating_sub(self.done_before)).map(|rate| left / rate),
        }
    }
}

impl Meter {
    fn gauges(&self) -> MutexGuard<'_, Gauges> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin(&self, phase: Phase, done: usize, total: usize) {
        self.gauges().work = Gauge::new(phase, done as u64, total as u64);
    }

    pub fn advance(&self, count: usize) {
        self.gauges().work.done += count as u64;
    }

    pub fn count_tokens(&self, generation: &Generation) {
        self.gauges().work.tokens += u64::from(generation.completion_tokens.unwrap_or(0));
    }

    pub fn interlude(&self, phase: Phase, done: u64, total: u64) {
        match &mut self.gauges().interlude {
            Some(gauge) if gauge.phase == phase => (gauge.done, gauge.total) = (done, total),
            other => *other = Some(Gauge::new(phase, done, total)),
        }
    }

    pub fn end_interlude(&self) {
        let mut gauges = self.gauges();
        let Gauge {
            phase, done, total, ..
        } = gauges.work;
        *gauges = Gauges {
            work: Gauge::new(phase, done, total),
            interlude: None,
        };
    }

    pub fn read(&self) -> Progress {
        let gauges = self.gauges();
        let gauge = gauges.interlude.as_ref().unwrap_or(&gauges.work);
        gauge.read(gauge.since.elapsed().as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resumed_run_is_timed_on_its_new_work_alone() {
        let resumed = Gauge::new(Phase::Evaluating, 80, 100);
        assert_eq!(resumed.read(10.0).seconds_left, None);
        let progress = Gauge {
            done: 85,
            tokens: 300,
            ..resumed
        }
        .read(10.0);
        assert_eq!(
            (progress.seconds_left, progress.tokens_per_second),
            (Some(30.0), Some(30.0))
        );
    }
}
