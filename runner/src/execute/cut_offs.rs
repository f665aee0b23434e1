//! Notices early when a score would measure a limit and not the model.

use medladder_core::vote::{Outcome, ReplyCounts};

/// Fewer results prove little.
const FEWEST_RESULTS: u32 = 10;

/// Readable replies finish first, so the watch lasts until this many more results than can be in flight.
const WATCHED_RESULTS: u32 = 100;

/// Over the first results of one strategy on one benchmark. Direct rungs would hide the explained ones' trouble.
#[derive(Clone, Default)]
pub struct CutOffWatch {
    results: u32,
    first_tries: ReplyCounts,
    too_long: u32,
    without_examples: u32,
}

impl CutOffWatch {
    /// Counts a finished result, and says what is wrong if most of the first ones never got to an answer.
    /// `lacks_examples` says that the strategy has examples, and this prompt had none.
    pub fn observe(
        &mut self,
        outcome: Outcome,
        first_tries: ReplyCounts,
        lacks_examples: bool,
        in_flight: u32,
    ) -> Option<String> {
        self.results += 1;
        self.first_tries.add(first_tries);
        self.too_long += u32::from(outcome == Outcome::TooLong);
        self.without_examples += u32::from(lacks_examples);
        let Self {
            without_examples,
            results,
            too_long,
            first_tries:
                ReplyCounts {
                    total,
                    cut_off,
                    blocked,
                    ..
                },
        } = *self;
        if !(FEWEST_RESULTS..=WATCHED_RESULTS + in_flight).contains(&results) {
            None
        } else if 2 * too_long > results {
            Some(format!(
                "{too_long} of its first {results} prompts did not fit the model's context. Clone the run with a lower reply limit or another model"
            ))
        } else if 2 * without_examples > results {
            Some(format!(
                "{without_examples} of its first {results} prompts had no examples. Clone the run with a longer context, a lower reply limit or a larger pool"
            ))
        } else if 2 * cut_off > total {
            Some(format!(
                "{cut_off} of its first {total} replies were cut off by the length limit before they gave an answer. Clone the run with a higher reply or thinking limit"
            ))
        } else if 2 * blocked > total {
            Some(format!(
                "the provider refused {blocked} of its first {total} prompts. Check the account, and clone the run"
            ))
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number of the result at which the watch first objects.
    fn first_objection(cut_off_of_five: impl Fn(u32) -> u32) -> Option<u32> {
        let mut watch = CutOffWatch::default();
        (1..500).find(|&result| {
            let first_tries = ReplyCounts {
                total: 5,
                cut_off: cut_off_of_five(result),
                ..ReplyCounts::default()
            };
            watch
                .observe(Outcome::Wrong, first_tries, false, 16)
                .is_some()
        })
    }

    #[test]
    fn only_an_early_majority_of_cut_offs_pauses() {
        assert_eq!(first_objection(|_| 3), Some(10));
        assert_eq!(first_objection(|_| 2), None);
        assert_eq!(
            first_objection(|result| if result > 20 { 5 } else { 0 }),
            Some(41)
        );
        assert_eq!(
            first_objection(|result| if result > 60 { 5 } else { 0 }),
            None
        );
    }
}
