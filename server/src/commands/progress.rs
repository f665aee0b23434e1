//! A run's or a probe's progress on standard error, whichever process executes it.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use medladder_core::run::{Phase, Progress, RunId};
use medladder_runner::Lab;

use crate::terminal::print_status;

const REFRESH: Duration = Duration::from_millis(250);

/// A log file gets a line this often, and at each new phase.
const LOG_EVERY: Duration = Duration::from_secs(30);

pub async fn show(lab: &Lab, id: RunId) -> Infallible {
    show_from(async || lab.progress(id).await.ok()?).await
}

pub async fn show_from(read: impl AsyncFn() -> Option<Progress>) -> Infallible {
    let style = ProgressStyle::with_template("{prefix:22} {bar:28.cyan/dim} {msg}")
        .expect("the template is valid");
    let bar = ProgressBar::new(0)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let mut logged: Option<(Phase, Instant)> = None;
    loop {
        if let Some(progress) = read().await {
            bar.set_prefix(progress.phase.to_string());
            bar.set_length(progress.total.max(1));
            bar.set_position(progress.done);
            bar.set_message(describe(&progress));
            if bar.is_hidden()
                && logged
                    .is_none_or(|(phase, at)| phase != progress.phase || at.elapsed() >= LOG_EVERY)
            {
                print_status(format!("{} {}", progress.phase, describe(&progress)).trim_end());
                logged = Some((progress.phase, Instant::now()));
            }
        }
        tokio::time::sleep(REFRESH).await;
    }
}

fn describe(progress: &Progress) -> String {
    let count = match progress {
        Progress { total: 0, .. } => None,
        Progress {
            phase: Phase::Downloading,
            done,
            total,
            ..
        } => Some(format!("{} of {}", HumanBytes(*done), HumanBytes(*total))),
        Progress { done, total, .. } => Some(format!("{done} of {total}")),
    };
    let speed = progress
        .tokens_per_second
        .map(|speed| format!("{speed:.0} tokens/s"));
    let left = progress.seconds_left.map(|seconds| {
        format!(
            "{} left",
            HumanDuration(Duration::from_secs(seconds as u64))
        )
    });
    Vec::from_iter([count, speed, left].into_iter().flatten()).join(", ")
}
