//! What to compare, and what is meant where a request leaves it open.

use std::str::FromStr;

use crate::run::RunId;

/// Written `RUN` or `RUN:STRATEGY`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Side {
    pub run: RunId,
    pub strategy: Option<String>,
}

impl FromStr for Side {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (run, strategy) = text
            .split_once(':')
            .map_or((text, None), |(run, strategy)| (run, Some(strategy)));
        let run = run.parse().map_err(
            |_| "Write a run's number, such as 12, or a number and a strategy, such as 12:cot.",
        )?;
        Ok(Self {
            run,
            strategy: strategy.map(str::to_owned),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub sides: [Side; 2],
    /// Its name in either run.
    pub benchmark: Option<String>,
}

/// How the strategies came to be paired. Its `Display` is for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Basis {
    #[strum(to_string = "The strategies are those named.")]
    Named,
    #[strum(to_string = "Each strategy is paired with the one of the same name.")]
    SameName,
    #[strum(to_string = "Where no strategy was named, the run's last one is used.")]
    Last,
    #[strum(to_string = "The run's last strategy is paired with its first.")]
    First,
}

/// Positions in the two runs' lists of strategies: at least one pair. `named` are positions too.
pub fn choose_strategies(
    names: [&[String]; 2],
    named: [Option<usize>; 2],
    is_one_run: bool,
) -> (Vec<[usize; 2]>, Basis) {
    let last = names.map(|names| names.len() - 1);
    let namesake = |side: usize, position: usize| {
        let name = &names[side][position];
        names[1 - side].iter().position(|other| other == name)
    };
    let partner = |side: usize, position: usize| match namesake(side, position) {
        Some(other) if !is_one_run => (other, Basis::SameName),
        Some(_) if position == last[side] => (0, Basis::First),
        _ => (last[1 - side], Basis::Last),
    };
    match named {
        [Some(a), Some(b)] => (vec![[a, b]], Basis::Named),
        [Some(a), None] => {
            let (b, basis) = partner(0, a);
            (vec![[a, b]], basis)
        }
        [None, Some(b)] => {
            let (a, basis) = partner(1, b);
            (vec![[a, b]], basis)
        }
        [None, None] => {
            let alike = Vec::from_iter((0..=last[0]).filter_map(|a| Some([a, namesake(0, a)?])));
            match alike.is_empty() {
                true => (vec![last], Basis::Last),
                false => (alike, Basis::SameName),
            }
        }
    }
}
