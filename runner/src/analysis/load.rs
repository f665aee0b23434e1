//! Gathers a sheet from a run's results and its probes' findings.

use std::collections::HashMap;

use futures::future::try_join_all;
use futures::{TryFutureExt, try_join};
use medladder_core::analysis::{Ask, Case, Input, Sheet, Side, SideName, quotes};
use medladder_core::compare::label_runs;
use medladder_core::probes::{Finding, ProbeKind};
use medladder_core::sample::split_sizes;
use medladder_store::analysis::CaseKey;
use medladder_store::{RunBenchmark, StoredRun};
use strum::VariantArray;

use crate::{Lab, LabError, Result, benchmark_position};

fn named_or_last(run: &StoredRun, name: Option<&str>) -> Result<usize> {
    name.map_or(Ok(run.spec.strategies.len() - 1), |name| {
        crate::strategy_position(run, name)
    })
}

/// `cases` are in the order of their rows.
fn attach<T>(
    cases: &mut [Case],
    kind: ProbeKind,
    findings: impl IntoIterator<Item = Finding<T>>,
    slot: fn(&mut Case) -> &mut Option<T>,
) {
    for Finding {
        row,
        found,
        failure,
    } in findings
    {
        if let Ok(index) = cases.binary_search_by_key(&row, |case| case.question.row) {
            *slot(&mut cases[index]) = found;
            cases[index]
                .failures
                .extend(failure.map(|failure| (kind, failure)));
        }
    }
}

/// Leaves the cases at these positions, in this order.
fn keep(side: &mut Side, positions: impl Iterator<Item = usize> + Clone) {
    if positions.clone().eq(0..side.cases.len()) {
        return;
    }
    let mut cases = Vec::from_iter(side.cases.drain(..).map(Some));
    side.cases = positions
        .filter_map(|position| cases[position].take())
        .collect();
}

impl Lab {
    /// With the bank of each side.
    pub(super) async fn sheet(&self, ask: &Ask, inputs: &[Input]) -> Result<(Sheet, Vec<i64>)> {
        let mut run_labels = None;
        let (sides, banks) = match &ask.sides[..] {
            [(id, strategy)] => {
                let run = self.run(*id).await?;
                let position = benchmark_position(&run, &ask.benchmark)?;
                let mut bound = self.store.run_benchmarks(*id).await?.into_iter();
                let bound = bound
                    .find(|bound| bound.position == position)
                    .ok_or_else(|| {
                        LabError::Refused(format!(
                            "Run {id} is still waiting for {}.",
                            ask.benchmark
                        ))
                    })?;
                let side = self.side(&run, &bound, strategy.as_deref(), inputs).await?;
                (vec![side], vec![bound.bank.id])
            }
            [(a, a_strategy), (b, b_strategy)] => {
                let (a, b) = try_join!(self.run(*a), self.run(*b))?;
                run_labels = label_runs([&a, &b].map(|run| (run.id, &run.spec, &run.provenance)));
                let paired = self.paired([&a, &b], &ask.benchmark).await?;
                let [in_a, in_b] = &paired.benchmarks;
                let mut sides: [Side; 2] = try_join!(
                    self.side(&a, in_a, a_strategy.as_deref(), inputs),
                    self.side(&b, in_b, b_strategy.as_deref(), inputs),
                )?
                .into();
                for (place, side) in sides.iter_mut().enumerate() {
                    keep(side, paired.pairing.pairs.iter().map(|pair| pair[place]));
                }
                (sides.into(), vec![in_a.bank.id, in_b.bank.id])
            }
            _ => return Err(LabError::Refused("Name one run or two.".to_owned())),
        };
        let mut sheet = Sheet::new(ask.benchmark.clone(), sides);
        sheet.run_labels = run_labels;
        Ok((sheet, banks))
    }

    async fn side(
        &self,
        run: &StoredRun,
        bound: &RunBenchmark,
        strategy: Option<&str>,
        inputs: &[Input],
    ) -> Result<Side> {
        let (spec, strategy) = (&run.spec, named_or_last(run, strategy)?);
        let key = CaseKey {
            run: run.id,
            benchmark: bound.position,
            strategy: strategy as u32,
        };
        let wanted = ProbeKind::VARIANTS
            .iter()
            .filter(|&&kind| inputs.contains(&Input::Probe(kind)));
        let probes = Vec::from_iter(wanted.map(|&kind| self.probe_summaries(run.id, Some(kind))));
        // Before the findings, so that a probe that says "finished" has them all.
        let (probes, cases) = try_join!(
            try_join_all(probes),
            self.store
                .cases(key, spec.strategies.len(), inputs)
                .err_into(),
        )?;
        let (_, pool) = split_sizes(
            bound.bank.scored as usize,
            bound.bank.pool as usize,
            spec.split,
        );
        let mut side = Side {
            name: SideName {
                run: run.id,
                model: spec.model.id.clone(),
                benchmark: spec.benchmarks[bound.position as usize].clone(),
                strategy: spec.strategies[strategy].name.clone(),
            },
            status: run.status,
            has_pool: pool > 0,
            currency: spec.get_currency(),
            strategies: spec.strategies.clone(),
            strategy,
            cases,
            probes: probes.concat(),
            continuations: HashMap::new(),
            pool_stems: HashMap::new(),
        };
        for kind in Vec::from_iter(side.probes.iter().map(|probe| probe.kind)) {
            self.add_findings(&mut side, key, kind).await?;
        }
        Ok(side)
    }

    async fn add_findings(&self, side: &mut Side, key: CaseKey, kind: ProbeKind) -> Result<()> {
        let (run, benchmark, cases) = (side.name.run, &side.name.benchmark, &mut side.cases);
        match kind {
            ProbeKind::Confidence => {
                let ratings = self
                    .store
                    .ratings(run, key.benchmark, key.strategy..key.strategy + 1)
                    .await?;
                let ratings = ratings.into_iter().map(|rating| Finding {
                    row: rating.row,
                    found: rating.rating,
                    failure: rating.failure,
                });
                attach(cases, kind, ratings, |case| &mut case.rating);
            }
            ProbeKind::ThinkingOrder => {
                let orders = self.labelled_orders(run, benchmark).await?;
                attach(cases, kind, orders, |case| &mut case.labelled_order);
            }
            ProbeKind::Memorisation => {
                let recalls = self.recalls(run, benchmark).await?;
                attach(cases, kind, recalls, |case| &mut case.recall);
            }
            ProbeKind::Map => {
                let places = self.places(run, benchmark).await?;
                attach(cases, kind, places, |case| &mut case.place);
            }
            ProbeKind::Leakage => {
                let matches = self.pool_matches(run, benchmark).await?;
                attach(cases, kind, matches, |case| &mut case.pool_match);
            }
        }
        Ok(())
    }

    pub(super) async fn add_quotes(
        &self,
        sheet: &mut Sheet,
        banks: &[i64],
        dot: Option<u32>,
    ) -> Result<()> {
        let wanted = quotes(sheet, dot);
        for (place, (wanted, side)) in wanted.into_iter().zip(&mut sheet.sides).enumerate() {
            let SideName { run, benchmark, .. } = &side.name;
            let continuations =
                (wanted.continued.iter()).map(|&row| self.continuation(*run, benchmark, row));
            let continuations = try_join_all(Vec::from_iter(continuations)).await?;
            for (row, found) in wanted.continued.into_iter().zip(continuations) {
                side.continuations.extend(found.map(|found| (row, found)));
            }
            // A share link is to the results, and the pool may be private.
            if !wanted.pool_rows.is_empty() && self.viewer().visit().is_none() {
                side.pool_stems = self
                    .store
                    .pool_stems(banks[place], &wanted.pool_rows)
                    .await?;
            }
        }
        Ok(())
    }
}
