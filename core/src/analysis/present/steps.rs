//! The state of the probes that feed an analysis.

use crate::analysis::blocks::Step;
use crate::analysis::lacks::step_name;
use crate::analysis::memorisation::beginning_percent;
use crate::analysis::sheet::Side;
use crate::format::{count, counted, duration};
use crate::probes::{ProbeKind, ProbeSummary};
use crate::run::Status;

fn effort(kind: ProbeKind) -> &'static str {
    match kind {
        ProbeKind::Confidence => {
            "Asks the model to rate its confidence in each answer. The scores do not change."
        }
        ProbeKind::ThinkingOrder => {
            "Asks the model whether each unlabelled question needs recall (lower order) or reasoning (higher order)."
        }
        ProbeKind::Memorisation => "Has the model continue each question from its beginning.",
        ProbeKind::Map => "Embeds each question with its answer, on this machine.",
        ProbeKind::Leakage => "Embeds the questions and the whole pool, on this machine.",
    }
}

fn state(probe: &ProbeSummary) -> String {
    let done = format!("{} of {} done", count(probe.done), count(probe.total));
    let parts = [
        probe.progress.map(|progress| progress.phase.to_string()),
        (probe.total > 0).then_some(done),
        (probe.failed > 0)
            .then(|| format!("{} without a result", counted(probe.failed, "question"))),
        (probe.progress.and_then(|progress| progress.seconds_left))
            .map(|seconds| format!("about {} left", duration(seconds))),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}

/// Nothing until the run has finished, and nothing for a probe that has no more to offer.
pub fn step(kind: ProbeKind, side: &Side) -> Option<Step> {
    let probe = side.probe(kind);
    let status = probe.map(|probe| probe.status);
    let is_adjustable = kind == ProbeKind::Memorisation && !status.is_some_and(Status::is_active);
    let unfinished = probe.filter(|probe| probe.status != Status::Finished);
    let retry_label = probe
        .filter(|probe| probe.status == Status::Finished && probe.retryable > 0)
        .map(|probe| format!("Ask {} again", counted(probe.retryable, "question")));
    let is_open = probe.is_none() || unfinished.is_some() || is_adjustable || retry_label.is_some();
    (side.status == Status::Finished && is_open).then(|| Step {
        run: side.name.run,
        kind,
        name: step_name(kind).to_owned(),
        status,
        words: probe.map_or_else(|| effort(kind).to_owned(), state),
        progress: unfinished.map(|probe| match probe.progress {
            Some(progress) => (progress.done, progress.total),
            None => (probe.done.into(), probe.total.into()),
        }),
        retry_label,
        note: probe.and_then(|probe| probe.note.clone()),
        beginning_percent: is_adjustable.then(|| beginning_percent(side)),
        spending_cap: unfinished
            .filter(|probe| probe.status.can_resume())
            .and_then(|probe| probe.settings.spending_cap),
        currency: side.currency,
    })
}
