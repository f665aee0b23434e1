//! A run's name, status and progress, and its settings in words.

use leptos::prelude::*;
use medladder_core::run::{Phase, Progress, Status};
use medladder_core::view::RunSummary;

use medladder_core::format::{self, count, counted};

#[component]
pub fn StatusBadge(#[prop(into)] status: Signal<Status>) -> impl IntoView {
    view! {
        <span class=move || {
            format!("status {}", status.get())
        }>{move || status.get().to_string()}</span>
    }
}

/// The current phase while it runs, and otherwise how far it came.
#[component]
pub fn RunProgress(run: Memo<RunSummary>) -> impl IntoView {
    let counts = move || {
        run.with(|run| match run.progress {
            Some(progress) => (progress.total > 0).then_some((progress.done, progress.total)),
            None => Some((run.results_done.into(), run.results_total.max(1).into())),
        })
    };
    let words = move || {
        run.with(|run| match (run.progress, run.status) {
            (Some(progress), _) => describe_phase(progress),
            (None, Status::Queued) if run.results_done == 0 => "Waiting in the queue".to_owned(),
            (None, _) if run.results_total == 0 => "No results yet".to_owned(),
            (None, _) => format!(
                "{} of {}",
                count(run.results_done),
                counted(run.results_total, "result")
            ),
        })
    };
    view! {
        <div class="progress" hidden=move || run.read().status == Status::Finished>
            <progress
                aria-label="Progress"
                max=move || counts().map(|(_, total)| total)
                value=move || counts().map(|(done, _)| done)
            ></progress>
            <span>{words}</span>
            <span class="pace">{move || run.read().progress.map(describe_pace)}</span>
        </div>
    }
}

fn describe_phase(
    Progress {
        phase, done, total, ..
    }: Progress,
) -> String {
    let of = |noun| format!("{phase}: {} of {}", count(done), counted(total, noun));
    match phase {
        _ if total == 0 => phase.to_string(),
        Phase::Downloading => format!(
            "{phase}: {} of {}",
            format::bytes(done),
            format::bytes(total)
        ),
        Phase::Embedding => of("question"),
        Phase::Teaching => of("example"),
        Phase::Evaluating => of("result"),
        Phase::Preparing | Phase::Waiting | Phase::Loading | Phase::Mapping => phase.to_string(),
    }
}

fn describe_pace(progress: Progress) -> String {
    let speed = progress
        .tokens_per_second
        .map(|speed| format!("{} tokens/s", count(speed.round() as u64)));
    let scope = if progress.phase == Phase::Evaluating {
        ""
    } else {
        " in this step"
    };
    let left = progress
        .seconds_left
        .map(|seconds| format!("about {} left{scope}", format::duration(seconds)));
    Vec::from_iter(speed.into_iter().chain(left)).join(" · ")
}
