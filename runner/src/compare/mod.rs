//! Two runs or rungs on the questions that they share.

mod pairing;
mod questions;

use futures::try_join;
use medladder_core::access::{Role, Subject};
use medladder_core::compare::{
    Basis, Cell, Comparison, ComparisonDetail, Comparisons, Contender, Entrant, Request, Side,
    WithFlips, adjust, choose_strategies, compare, pairs_in,
};
use medladder_core::format::describe_strategy;
use medladder_core::run::{Provenance, RunId};
use medladder_store::StoredRun;
pub(crate) use pairing::Paired;

use crate::{Gate, Lab, LabError, Result};

impl Gate {
    /// A share link's request that names no benchmark gets the link's.
    pub fn open_comparison(&self, request: &mut Request) -> Result<Lab> {
        let shared = self
            .viewer()
            .visit()
            .and_then(|visit| visit.subject.benchmark());
        request.benchmark = request.benchmark.take().or(shared.map(str::to_owned));
        match request.benchmark.clone() {
            Some(benchmark) => self.open(Subject::Comparison {
                runs: request.sides.each_ref().map(|side| side.run),
                benchmark,
            }),
            None => self.open(Role::Reviewer),
        }
    }
}

/// The two runs of a request.
struct Rivals {
    runs: [StoredRun; 2],
    unscreened: [Provenance; 2],
    unsent_settings: [Vec<String>; 2],
    /// Whether a side's device or version differs, although some of its replies are older.
    has_mixed_origin: [bool; 2],
    /// The positions of the strategies that the request names.
    named: [Option<usize>; 2],
}

impl Rivals {
    fn is_one_run(&self) -> bool {
        self.runs[0].id == self.runs[1].id
    }

    fn strategies(&self, named: [Option<usize>; 2]) -> (Vec<[usize; 2]>, Basis) {
        let [a, b] = self.runs.each_ref().map(|run| run.spec.strategy_names());
        choose_strategies([&a, &b], named, self.is_one_run())
    }

    fn entrants<'a>(&'a self, paired: &'a Paired, strategies: [usize; 2]) -> [Entrant<'a>; 2] {
        [0, 1].map(|side| {
            let (run, bound) = (&self.runs[side], &paired.benchmarks[side]);
            Entrant {
                run: run.id,
                status: run.status,
                spec: &run.spec,
                provenance: &run.provenance,
                unscreened: &self.unscreened[side],
                unsent_settings: &self.unsent_settings[side],
                benchmark: &run.spec.benchmarks[bound.position as usize],
                family: bound.bank.family,
                data_hash: &bound.bank.data_hash,
                questions: &paired.questions[side],
                strategy: strategies[side],
            }
        })
    }

    /// Those of these pairs of strategies that have finished a shared question, adjusted together.
    fn compared(
        &self,
        name: &str,
        paired: &Paired,
        strategies: &[[usize; 2]],
    ) -> Vec<([usize; 2], Comparison)> {
        let one = |&pair: &[usize; 2]| {
            let mut comparison = compare(name, self.entrants(paired, pair), &paired.pairing)?;
            for (run, _) in self
                .runs
                .iter()
                .zip(self.has_mixed_origin)
                .filter(|side| side.1)
            {
                comparison.caveats.push(format!(
                    "Run {} reused replies of earlier runs, which may come from another device or version.", run.id
                ));
            }
            Some((pair, comparison))
        };
        let (pairs, mut comparisons): (Vec<_>, Vec<_>) = strategies.iter().filter_map(one).unzip();
        adjust(&mut comparisons);
        pairs.into_iter().zip(comparisons).collect()
    }

    fn nothing_finished(&self) -> LabError {
        let [a, b] = &self.runs;
        LabError::Refused(format!(
            "No shared question is finished on both sides yet: run {} is {}, and run {} is {}.",
            a.id, a.status, b.id, b.status
        ))
    }

    /// What a request left open, and so could have meant, but no comparison covers.
    fn uncompared(&self, request: &Request, comparisons: &[WithFlips]) -> Option<String> {
        let mut missed = Vec::new();
        for (side, run) in self.runs.iter().enumerate() {
            let sides = comparisons
                .iter()
                .map(|one| [&one.comparison.a, &one.comparison.b][side]);
            let (mut benchmarks, mut strategies) =
                (run.spec.benchmarks.clone(), run.spec.strategy_names());
            benchmarks.retain(|name| {
                request.benchmark.is_none() && sides.clone().all(|side| side.benchmark != *name)
            });
            strategies.retain(|name| {
                self.named == [None, None] && sides.clone().all(|side| side.score.strategy != *name)
            });
            let names = [benchmarks, strategies].concat();
            if !names.is_empty() {
                missed.push(format!("{} of run {}", names.join(", "), run.id));
            }
        }
        (!missed.is_empty()).then(|| format!("Not compared: {}.", missed.join("; ")))
    }
}

/// One comparison, and what it was made from.
pub(crate) struct Chosen {
    pub comparison: Comparison,
    like_with_like: Vec<Comparison>,
    rivals: Rivals,
    paired: Paired,
    pair: [usize; 2],
}

fn named_strategy(run: &StoredRun, side: &Side) -> Result<Option<usize>> {
    side.strategy
        .as_deref()
        .map(|name| crate::strategy_position(run, name))
        .transpose()
}

impl Lab {
    /// Every comparison that the request means.
    pub async fn compare(&self, request: &Request) -> Result<Comparisons> {
        let rivals = self.rivals(request).await?;
        let (strategies, basis) = rivals.strategies(rivals.named);
        let (runs, benchmark) = (rivals.runs.each_ref(), request.benchmark.as_deref());
        let mut comparisons = Vec::new();
        for (name, paired) in self.all_paired(runs, benchmark, usize::MAX).await? {
            for (pair, comparison) in rivals.compared(&name, &paired, &strategies) {
                let rows = |cell| {
                    let pairs = pairs_in(cell, rivals.entrants(&paired, pair), &paired.pairing);
                    let rows =
                        |at: [usize; 2]| [0, 1].map(|side| paired.questions[side][at[side]].row);
                    pairs.into_iter().map(rows).collect()
                };
                comparisons.push(WithFlips {
                    comparison,
                    fixed_rows: rows(Cell::Fixed),
                    broken_rows: rows(Cell::Broken),
                });
            }
        }
        if comparisons.is_empty() {
            return Err(rivals.nothing_finished());
        }
        let mut notes = vec![basis.to_string()];
        notes.extend(rivals.uncompared(request, &comparisons));
        Ok(Comparisons { comparisons, notes })
    }

    /// What the request leaves open becomes the first shared benchmark and the last shared
    /// strategy; within one run, the first and the last.
    pub(crate) async fn chosen(&self, request: &Request) -> Result<Chosen> {
        let rivals = self.rivals(request).await?;
        let named = match rivals.named {
            [None, None] if rivals.is_one_run() => [Some(0), None],
            named => named,
        };
        let (runs, benchmark) = (rivals.runs.each_ref(), request.benchmark.as_deref());
        let (name, paired) = self.all_paired(runs, benchmark, 1).await?.swap_remove(0);
        let (strategies, _) = rivals.strategies(named);
        let last = rivals
            .compared(&name, &paired, &strategies[strategies.len() - 1..])
            .pop();
        let (pair, mut comparison) = last.ok_or_else(|| rivals.nothing_finished())?;
        let like_with_like = match rivals.strategies([None, None]) {
            (alike, _) if alike.len() > 1 && !rivals.is_one_run() => {
                rivals.compared(&name, &paired, &alike)
            }
            _ => Vec::new(),
        };
        // A difference that is also a row of that table must not have a second p-value.
        if let Some((_, row)) = like_with_like.iter().find(|(other, _)| *other == pair) {
            comparison.adjusted_p = row.adjusted_p;
        }
        Ok(Chosen {
            comparison,
            like_with_like: like_with_like.into_iter().map(|(_, row)| row).collect(),
            rivals,
            paired,
            pair,
        })
    }

    /// The chosen comparison, with a page of a cell's questions.
    pub async fn comparison(
        &self,
        request: &Request,
        cell: Cell,
        page: u32,
    ) -> Result<ComparisonDetail> {
        let Chosen {
            comparison,
            like_with_like,
            rivals,
            paired,
            pair,
        } = self.chosen(request).await?;
        let entrants = rivals.entrants(&paired, pair);
        Ok(ComparisonDetail {
            comparison,
            like_with_like: like_with_like.into_iter().map(Into::into).collect(),
            questions: self.paired_questions(&paired, entrants, cell, page).await?,
        })
    }

    pub async fn contender(&self, id: RunId) -> Result<Contender> {
        let run = self.run(id).await?;
        let strategies = run.spec.strategies.iter();
        Ok(Contender {
            run: id,
            strategies: strategies
                .map(|knobs| (knobs.name.clone(), describe_strategy(knobs)))
                .collect(),
            name: run.spec.name,
            model: run.spec.model.id,
            status: run.status,
            benchmarks: match self.viewer().may(Subject::Run(id)) {
                true => run.spec.benchmarks,
                false => Vec::new(),
            },
        })
    }

    async fn rivals(&self, Request { sides: [a, b], .. }: &Request) -> Result<Rivals> {
        let runs = [self.run(a.run).await?, self.run(b.run).await?];
        let named = [named_strategy(&runs[0], a)?, named_strategy(&runs[1], b)?];
        let unsent_settings = if a.run == b.run {
            Default::default()
        } else {
            try_join!(self.unsent_by(&runs[0]), self.unsent_by(&runs[1]))?.into()
        };
        let unscreened = [
            self.unscreened_provenance(&runs[0]).await?,
            self.unscreened_provenance(&runs[1]).await?,
        ];
        let [first, second] = unscreened.each_ref().map(|of| (&of.devices, &of.versions));
        let mut has_mixed_origin = [false; 2];
        if first != second {
            for (side, run) in runs.iter().enumerate() {
                has_mixed_origin[side] = self.store.usage(run.id).await?.reused > 0;
            }
        }
        Ok(Rivals {
            unscreened,
            has_mixed_origin,
            runs,
            unsent_settings,
            named,
        })
    }

    pub(crate) async fn unsent_by(&self, run: &StoredRun) -> Result<Vec<String>> {
        match run.spec.model.endpoint {
            Some(_) => Ok(self.store.unsent_settings(run.id).await?),
            None => Ok(Vec::new()),
        }
    }
}
