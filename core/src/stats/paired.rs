//! The difference between two strategies on the same questions.

use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, Discrete};

use super::{Interval, Z};

/// The questions that two strategies both answered, by which of them was right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct PairedCounts {
    pub both: u32,
    /// Right only before.
    pub broken: u32,
    /// Right only after.
    pub fixed: u32,
    pub neither: u32,
}

impl PairedCounts {
    pub fn total(&self) -> u32 {
        self.both + self.broken + self.fixed + self.neither
    }

    /// The accuracy after minus the accuracy before, from -1 to 1. `None` without questions.
    pub fn difference(&self) -> Option<f64> {
        let gain = f64::from(self.fixed) - f64::from(self.broken);
        (self.total() > 0).then(|| gain / f64::from(self.total()))
    }

    /// Tango's score interval for the difference (Statistics in Medicine 1998, 17:891).
    ///
    /// It stays within -1 to 1, and has a width even when no question changed. The exact test is
    /// the more cautious of the two: the interval can just exclude zero while p is above 0.05.
    pub fn interval(&self) -> Option<Interval> {
        let estimate = self.difference()?;
        Some(Interval {
            low: self.limit_towards(estimate, -1.0),
            high: self.limit_towards(estimate, 1.0),
        })
    }

    /// Bisects for the difference at which the score test starts to reject.
    fn limit_towards(&self, mut accepted: f64, mut rejected: f64) -> f64 {
        for _ in 0..f64::MANTISSA_DIGITS {
            let middle = (accepted + rejected) / 2.0;
            if self.rejects(middle) {
                rejected = middle;
            } else {
                accepted = middle;
            }
        }
        accepted
    }

    fn rejects(&self, difference: f64) -> bool {
        let [fixed, broken, total] = [self.fixed, self.broken, self.total()].map(f64::from);
        // The likeliest share of broken questions, given the difference, solves a quadratic.
        let linear = (2.0 * total - fixed + broken) * difference - fixed - broken;
        let constant = -broken * difference * (1.0 - difference);
        let root = (linear * linear - 8.0 * total * constant).max(0.0).sqrt();
        let broken_share = (root - linear) / (4.0 * total);
        let variance = total * (2.0 * broken_share + difference * (1.0 - difference));
        (fixed - broken - total * difference).powi(2) > Z * Z * variance
    }

    /// McNemar's exact two-sided p-value. It is 0 only below the range of an `f64`.
    pub fn mcnemar_p(&self) -> f64 {
        if self.broken.abs_diff(self.fixed) <= 1 {
            return 1.0;
        }
        let changed = u64::from(self.broken) + u64::from(self.fixed);
        let tosses = Binomial::new(0.5, changed).expect("a half is a probability");
        // statrs's own CDF stops after 140 iterations, converged or not.
        let tail: f64 = (0..=self.broken.min(self.fixed))
            .rev()
            .map(|count| tosses.pmf(count.into()))
            .take_while(|&mass| mass > 0.0)
            .sum();
        // An empty sum is a negative zero.
        (2.0 * tail.abs()).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::tests::assert_near;

    fn counts(both: u32, broken: u32, fixed: u32, neither: u32) -> PairedCounts {
        PairedCounts {
            both,
            broken,
            fixed,
            neither,
        }
    }

    #[test]
    fn mcnemar_agrees_with_scipy() {
        for (broken, fixed, p) in [
            (84, 440, 3.162_046_673_728_74e-59),
            (12, 2, 0.012_939_453_125),
            (0, 5, 0.0625),
            (0, 1000, 1.866_527_237_006_437_8e-301),
            (95_000, 105_000, 9.004_540_267_177_414e-111),
            (99_000, 101_000, 7.824_328_515_381_007e-6),
            (99_900, 100_100, 0.656_336_101_831_127_6),
            (99_999, 100_001, 0.998_215_878_114_003_7),
            (1, 2, 1.0),
            (0, 0, 1.0),
            (0, 200_000, 0.0),
        ] {
            assert_near(counts(9, broken, fixed, 9).mcnemar_p(), p, p * 1e-8);
        }
    }

    /// The limits come from SciPy, maximising the likelihood numerically.
    #[test]
    fn interval_inverts_the_score_test() {
        for (counts, low, high) in [
            (counts(1, 7, 1, 12), -0.517_232_3, -0.026_003),
            (counts(59, 16, 6, 80), -0.124_023_4, -0.005_433_4),
            (counts(600, 84, 440, 149), 0.247_808_9, 0.311_291_7),
            (counts(10, 0, 0, 20), -0.113_513_4, 0.113_513_4),
            (counts(0, 0, 5, 0), 0.131_035_1, 1.0),
        ] {
            let interval = counts.interval().unwrap();
            assert_near(interval.low, low, 1e-6);
            assert_near(interval.high, high, 1e-6);
        }
    }

    #[test]
    fn interval_surrounds_the_difference_and_mirrors() {
        for (same, broken, fixed) in (1..216).map(|code| (code / 36, code / 6 % 6, code % 6)) {
            let forward = counts(same, broken, fixed, 0);
            let Interval { low, high } = forward.interval().unwrap();
            assert!(-1.0 <= low && low < high && high <= 1.0, "{forward:?}");
            assert!((low..=high).contains(&forward.difference().unwrap()));
            let backward = counts(same, fixed, broken, 0).interval().unwrap();
            assert_near(backward.high, -low, 1e-9);
        }
    }

    #[test]
    fn difference_is_after_minus_before() {
        assert_eq!(counts(4, 1, 3, 0).difference(), Some(0.25));
        assert_eq!(PairedCounts::default().difference(), None);
        assert_eq!(PairedCounts::default().interval(), None);
    }
}
