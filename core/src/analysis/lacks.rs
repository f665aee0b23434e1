//! Which column or step an analysis still needs.

use serde::Serialize;

use super::facet::Facet;
use super::sheet::{Sheet, Side};
use super::{Analysis, Grouping, map, memorisation, strata, suspects};
use crate::format::{count, counted};
use crate::probes::{Failure, ProbeKind};
use crate::run::{RunId, Status};
use crate::strategy::{Scoring, Strategy};

/// The probe that feeds an analysis, and the sides that can do with it.
pub fn probed<'a>(
    sheet: &'a Sheet,
    grouping: &Grouping,
    analysis: Analysis,
) -> Vec<(ProbeKind, &'a Side)> {
    let each = |kind, sides: &'a [Side]| Vec::from_iter(sides.iter().map(|side| (kind, side)));
    match analysis {
        Analysis::Strata if grouping.facets().any(|facet| *facet == Facet::Order) => {
            let (kind, all) = (ProbeKind::ThinkingOrder, sheet.all(0));
            let has_gaps =
                (all.iter()).any(|seen| seen.fact(|case| case.question.thinking_order).is_none());
            Vec::from_iter(has_gaps.then(|| (kind, sheet.labeller())))
        }
        Analysis::Confidence | Analysis::Calibration => each(ProbeKind::Confidence, sheet.runs()),
        Analysis::Map => {
            let side = map::mapped_side(sheet).unwrap_or(0);
            vec![(ProbeKind::Map, &sheet.sides[side])]
        }
        Analysis::Memorisation => each(ProbeKind::Memorisation, sheet.runs()),
        Analysis::Leakage => {
            let mut sides = each(ProbeKind::Leakage, sheet.runs());
            sides.retain(|(_, side)| side.has_pool);
            sides
        }
        _ => Vec::new(),
    }
}

/// The words on the button that queues it.
pub fn step_name(kind: ProbeKind) -> &'static str {
    match kind {
        ProbeKind::Confidence => "Ask for self-ratings",
        ProbeKind::ThinkingOrder => "Let the model label the order",
        ProbeKind::Memorisation => "Test for memorisation",
        ProbeKind::Map => "Make the map",
        ProbeKind::Leakage => "Search the pool",
    }
}

fn step(kind: ProbeKind, side: &Side) -> Option<String> {
    let (run, name) = (side.name.run, step_name(kind));
    let subject = match kind {
        ProbeKind::Confidence => "Self-ratings need",
        ProbeKind::ThinkingOrder => "The order of thinking needs a thinking-order column, or else",
        ProbeKind::Memorisation => "The memorisation test needs",
        ProbeKind::Map => "The map needs",
        ProbeKind::Leakage => "Finding near-copies needs",
    };
    match side.probe(kind) {
        None if side.status == Status::Finished => {
            Some(format!("{subject} the step “{name}” on run {run}."))
        }
        None => Some(format!(
            "{subject} the step “{name}”, once run {run} has finished."
        )),
        Some(probe) if probe.status == Status::Finished => None,
        Some(probe) => Some(format!(
            "The step “{name}” on run {run} has done {} of {}, so these results may be incomplete.",
            count(probe.done),
            count(probe.total)
        )),
    }
}

/// Questions that a probe has tried, and has no finding for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct FailureCount {
    pub run: RunId,
    pub probe: ProbeKind,
    pub failure: Failure,
    pub questions: u32,
}

pub fn failures(sheet: &Sheet, probe: ProbeKind, side: &Side) -> Vec<FailureCount> {
    let mut counts: Vec<FailureCount> = Vec::new();
    let all = (sheet.finished.iter()).flat_map(|&index| &side.cases[index].failures);
    for &(_, failure) in all.filter(|(kind, _)| *kind == probe) {
        match counts.iter_mut().find(|known| known.failure == failure) {
            Some(known) => known.questions += 1,
            None => counts.push(FailureCount {
                run: side.name.run,
                probe,
                failure,
                questions: 1,
            }),
        }
    }
    counts
}

fn failed(found: FailureCount) -> String {
    let why = match found.failure {
        Failure::Unreadable => "no reply could be read",
        Failure::Blocked => "the provider refused the prompt",
        Failure::TooLong => "the text is too long for the model",
        Failure::TooShort => "the text is too short to split",
    };
    format!(
        "The step “{}” on run {} has no result for {}: {why}.",
        step_name(found.probe),
        found.run,
        counted(found.questions, "question")
    )
}

fn column(facet: &Facet) -> Option<String> {
    let needed = match facet {
        Facet::Topic => "a topic column",
        Facet::Difficulty => "a difficulty or a human-percent column",
        Facet::Quartile => "a human-percent column",
        Facet::Tag(name) => &format!("a column named {name}"),
        // Its step says so.
        Facet::Order => return None,
    };
    Some(format!("This grouping needs {needed} in the benchmark."))
}

/// Unless the side's own strategy passes the test, says so, and names one of the run's that does.
fn knob(side: &Side, subject: &str, kind: &str, test: fn(&Strategy) -> bool) -> Option<String> {
    let Side { name, .. } = side;
    (!test(side.knobs())).then(|| match side.strategies.iter().rfind(|other| test(other)) {
        Some(other) => format!(
            "{subject} needs {kind}: {}, not {}.",
            other.name, name.strategy
        ),
        None => format!("{subject} needs {kind}, and run {} has none.", name.run),
    })
}

fn of_side(side: &Side, analysis: Analysis) -> Vec<Option<String>> {
    let several = |subject| {
        knob(side, subject, "a strategy with several votes", |knobs| {
            knobs.votes > 1
        })
    };
    let trials = || side.cases.iter().flat_map(|case| &case.trials).flatten();
    let run = side.name.run;
    match analysis {
        Analysis::Calibration => vec![
            several("Vote share"),
            knob(side, "Option probability", "a log-likelihood strategy", |knobs| {
                knobs.scoring == Scoring::Loglik
            }),
        ],
        Analysis::Position => vec![knob(
            side,
            "The effect of shuffling",
            "a strategy with several shuffled votes",
            |knobs| knobs.votes > 1 && knobs.shuffle,
        )],
        Analysis::Rungs => vec![
            several("Accuracy against votes"),
            trials().all(|trial| trial.prompt_tokens == 0).then(|| {
                format!("Accuracy against tokens needs an endpoint that reports its usage, and that of run {run} did not.")
            }),
            trials().all(|trial| trial.seconds.is_none()).then(|| {
                format!("Accuracy against time needs timed replies, and those of run {run} are from before times were recorded. Run it again, without reuse.")
            }),
        ],
        Analysis::Leakage => vec![(!side.has_pool).then(|| {
            format!("Leakage needs an example pool, and the benchmark of run {run} has none.")
        })],
        _ => Vec::new(),
    }
}

fn of_sheet(sheet: &Sheet, grouping: &Grouping, analysis: Analysis) -> Vec<Option<String>> {
    let humans = || {
        (!Facet::Quartile.occurs(sheet)).then(|| {
            "Comparing with human test-takers needs a human-percent column in the benchmark."
                .to_owned()
        })
    };
    match analysis {
        Analysis::Strata => {
            let facets = strata::facets(sheet, grouping);
            let missing = facets.iter().filter(|facet| !facet.occurs(sheet));
            missing.map(column).chain([humans()]).collect()
        }
        Analysis::Length => vec![humans()],
        Analysis::Memorisation => {
            let tested = Vec::from_iter(sheet.runs().iter().filter_map(memorisation::protocol));
            vec![matches!(tested[..], [a, b] if a != b).then(|| {
                "The paired test needs both runs split at the same point, and both on the engine or both on endpoints.".to_owned()
            })]
        }
        Analysis::Suspects => vec![(!suspects::can_agree(sheet)).then(|| {
            "This analysis needs at least two strategies, or a comparison with another run."
                .to_owned()
        })],
        _ => Vec::new(),
    }
}

pub fn lacks(sheet: &Sheet, grouping: &Grouping, analysis: Analysis) -> Vec<String> {
    if sheet.questions() == 0 {
        return vec!["This analysis will appear when the first questions are finished.".to_owned()];
    }
    let steps = probed(sheet, grouping, analysis).into_iter();
    let sides = sheet.sides.iter().flat_map(|side| of_side(side, analysis));
    let all = (of_sheet(sheet, grouping, analysis).into_iter())
        .chain(sides)
        .chain(steps.flat_map(|(kind, side)| {
            let failed = failures(sheet, kind, side)
                .into_iter()
                .map(failed)
                .map(Some);
            [step(kind, side)].into_iter().chain(failed)
        }));
    let mut lacks = Vec::new();
    for lack in all.flatten() {
        if !lacks.contains(&lack) {
            lacks.push(lack);
        }
    }
    lacks
}
