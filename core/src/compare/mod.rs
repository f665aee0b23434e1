//! Two runs or rungs, A and B, on the questions that they share. Differences are B minus A.

mod choice;
mod labels;
mod pairing;
mod response;
mod settings;
mod view;

pub use choice::{Basis, Request, Side, choose_strategies};
pub use labels::{label_runs, label_sides};
pub use pairing::{Pairing, is_reordered, pair};
pub use response::{Ballot, Likelihood, Response, around_reading};
pub use view::*;

use crate::bank::Family;
use crate::format::{count, counted, describe_refusals, shortfall};
use crate::run::{Provenance, RunId, Status};
use crate::score::{Baseline, MarkedQuestion, Score, scores};
use crate::spec::{RunSpec, Split};
use crate::stats::holm;
use crate::strategy::Strategy;

/// One strategy of one run on one benchmark.
#[derive(Clone, Copy)]
pub struct Entrant<'a> {
    pub run: RunId,
    pub status: Status,
    pub spec: &'a RunSpec,
    pub provenance: &'a Provenance,
    /// Decides what differs where a share link hides the values. It is never shown.
    pub unscreened: &'a Provenance,
    /// Sampling settings that the endpoint did not accept.
    pub unsent_settings: &'a [String],
    pub benchmark: &'a str,
    pub family: Family,
    pub data_hash: &'a str,
    pub questions: &'a [MarkedQuestion],
    /// A position in the spec's list.
    pub strategy: usize,
}

impl Entrant<'_> {
    fn knobs(&self) -> &Strategy {
        &self.spec.strategies[self.strategy]
    }

    fn scored(&self, label: String, score: Score) -> ScoredSide {
        ScoredSide {
            label,
            run: self.run,
            model: self.spec.model.id.clone(),
            benchmark: self.benchmark.to_owned(),
            questions: self.questions.len() as u32,
            score,
        }
    }
}

/// The pairs in a cell of the four-way table. An unfinished pair is in none.
pub fn pairs_in(cell: Cell, [a, b]: [Entrant<'_>; 2], pairing: &Pairing) -> Vec<[usize; 2]> {
    let is_in_cell = |&[in_a, in_b]: &[usize; 2]| {
        let a = a.questions[in_a].is_right(a.strategy);
        let b = b.questions[in_b].is_right(b.strategy);
        a.zip(b).is_some_and(|(a, b)| cell.holds(a, b))
    };
    pairing.pairs.iter().copied().filter(is_in_cell).collect()
}

/// `None` until both sides have finished a question that they share.
pub fn compare(benchmark: &str, sides: [Entrant<'_>; 2], pairing: &Pairing) -> Option<Comparison> {
    let [a, b] = sides;
    // As a ladder of two rungs, so that a comparison and a run's page cannot disagree.
    let as_two_rungs = |&[in_a, in_b]: &[usize; 2]| {
        let marks = [
            a.questions[in_a].marks[a.strategy]?,
            b.questions[in_b].marks[b.strategy]?,
        ];
        Some(MarkedQuestion {
            marks: marks.map(Some).to_vec(),
            topic: None,
            ..a.questions[in_a]
        })
    };
    let finished = Vec::from_iter(pairing.pairs.iter().filter_map(as_two_rungs));
    let mut scores = scores(
        &sides.map(|side| side.knobs().name.clone()),
        &finished,
        Baseline::Previous,
    );
    let (mut score_b, score_a) = (scores.pop()?, scores.pop()?);
    let gain = score_b.gain.take()?;
    let unpaired = |side: Entrant| (side.questions.len() - pairing.pairs.len()) as u32;
    let left_out = LeftOut {
        only_a: unpaired(a) - pairing.rekeyed,
        only_b: unpaired(b) - pairing.rekeyed,
        rekeyed: pairing.rekeyed,
        unfinished: (pairing.pairs.len() - finished.len()) as u32,
    };
    let labels = label_sides(
        label_runs(sides.map(|side| (side.run, side.spec, side.provenance))),
        [&score_a.strategy, &score_b.strategy],
    );
    let mut caveats = caveats(sides, &labels, pairing, left_out);
    for (side, score) in [(a, &score_a), (b, &score_b)] {
        caveats
            .extend(shortfall(score).map(|shortfall| format!("In run {}, {shortfall}", side.run)));
    }
    caveats.extend(describe_refusals(labels.iter().zip([&score_a, &score_b])));
    let [label_a, label_b] = labels;
    Some(Comparison {
        benchmark: benchmark.to_owned(),
        a: a.scored(label_a, score_a),
        b: b.scored(label_b, score_b),
        shared: finished.len() as u32,
        left_out,
        counts: gain.counts,
        difference: gain.difference,
        interval: gain.interval,
        p: gain.p,
        adjusted_p: gain.p,
        settings: settings::differences(sides),
        caveats,
    })
}

/// Holm's adjustment, over comparisons that are read together.
pub fn adjust(comparisons: &mut [Comparison]) {
    let adjusted = holm(&Vec::from_iter(comparisons.iter().map(|one| one.p)));
    for (comparison, adjusted_p) in comparisons.iter_mut().zip(adjusted) {
        comparison.adjusted_p = adjusted_p;
    }
}

fn caveats(
    [a, b]: [Entrant<'_>; 2],
    labels: &[String; 2],
    pairing: &Pairing,
    left_out: LeftOut,
) -> Vec<String> {
    let reasons = [
        (left_out.only_a, &*format!("only in run {}", a.run)),
        (left_out.only_b, &*format!("only in run {}", b.run)),
        (left_out.rekeyed, "whose key differs"),
        (left_out.unfinished, "not finished on both sides"),
    ];
    let reasons = reasons.into_iter().filter(|(questions, _)| *questions > 0);
    let reasons =
        reasons.map(|(questions, why)| format!("{} {why}", counted(questions, "question")));
    let reasons = Vec::from_iter(reasons).join(", ");
    let mut caveats = Vec::new();
    if (a.run, a.benchmark, a.strategy) == (b.run, b.benchmark, b.strategy) {
        caveats
            .push("Both sides are the same results. Choose two different strategies.".to_owned());
    }
    if a.benchmark != b.benchmark {
        caveats.push(format!(
            "{} ran on {}, and {} on {}. Their questions were paired by content.",
            labels[0], a.benchmark, labels[1], b.benchmark
        ));
    }
    if !reasons.is_empty() {
        caveats.push(format!(
            "Left out: {reasons}. Both accuracies cover only the remaining questions."
        ));
    }
    if pairing.reordered > 0 {
        caveats.push(format!(
            "Run {} has the options in another order in {} of the shared questions.",
            b.run,
            count(pairing.reordered)
        ));
    }
    for side in [a, b].into_iter().take(if a.run == b.run { 1 } else { 2 }) {
        let run = side.run;
        if side.status != Status::Finished {
            caveats.push(format!("Run {run} is {}, not finished.", side.status));
        }
        if side.spec.split == Split::Dev {
            caveats.push(format!(
                "Run {run} used the development split, which is for tuning."
            ));
        }
    }
    caveats
}
