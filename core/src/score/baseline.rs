//! Which strategy each strategy of a run is compared with.

use crate::strategy::{ExampleSource, Reasoning, Strategy};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    /// Each strategy is compared with the one before it.
    Previous,
    /// Every other strategy is compared with the one at this index.
    Strategy(usize),
}

impl Baseline {
    /// The value of a `baseline` parameter that selects [`Self::Previous`].
    pub const PREVIOUS_NAME: &str = "previous";

    /// The previous strategy in a ladder, and otherwise the first: neighbours in a list of
    /// variants have no special relation.
    pub fn choose_default(strategies: &[Strategy]) -> Self {
        match is_ladder(strategies) {
            true => Self::Previous,
            false => Self::Strategy(0),
        }
    }

    /// The index of the strategy that the one at `strategy_index` is compared with.
    pub fn find_index(self, strategy_index: usize) -> Option<usize> {
        match self {
            Self::Previous => strategy_index.checked_sub(1),
            Self::Strategy(index) => (index != strategy_index).then_some(index),
        }
    }

    /// The name of the common baseline, if there is one.
    pub fn find_name(self, strategies: &[Strategy]) -> Option<&str> {
        match self {
            Self::Previous => None,
            Self::Strategy(index) => Some(&strategies[index].name),
        }
    }
}

fn list_techniques(strategy: &Strategy) -> [bool; 5] {
    [
        strategy.examples != ExampleSource::None,
        strategy.examples == ExampleSource::Nearest,
        strategy.reasoning == Reasoning::Explained,
        strategy.votes > 1,
        strategy.shuffle,
    ]
}

/// Whether each strategy keeps the prompting techniques of the one before it, and adds another.
pub fn is_ladder(strategies: &[Strategy]) -> bool {
    strategies.array_windows().all(|pair: &[Strategy; 2]| {
        let [before, after] = pair.each_ref().map(list_techniques);
        before != after && before.into_iter().zip(after).all(|(had, has)| has || !had)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_ladder_is_compared_step_by_step() {
        for (names, expected) in [
            (
                "zero-shot few-shot cot knn-cot ensemble",
                Baseline::Previous,
            ),
            ("zero-shot cot self-consistency", Baseline::Previous),
            ("zero-shot zero-shot zero-shot", Baseline::Strategy(0)),
            ("zero-shot cot few-shot", Baseline::Strategy(0)),
            ("cot knn-cot self-consistency", Baseline::Strategy(0)),
        ] {
            let strategies = names.split(' ').map(|name| Strategy::preset(name).unwrap());
            let baseline = Baseline::choose_default(&Vec::from_iter(strategies));
            assert_eq!(baseline, expected, "{names}");
        }
    }
}
