//! One score of the leaderboard: its bar, and where it comes from.

use leptos::prelude::*;
use medladder_core::format::{chance_warning, counted, interval, percent};
use medladder_core::leaderboard::{Measurement, Ranking, RunScore, ScoreOrigin, Standing};
use medladder_core::stats::Interval;

use crate::address::{Query, run_path};
use crate::widgets::describe_strategy;

pub fn standing(standing: &Standing, ranking: &Ranking, benchmark: &str) -> AnyView {
    let (rank, range, source) = match &standing.origin {
        ScoreOrigin::Measured(measured) => (
            Some(measured.rank),
            Some(measured.interval),
            measurement(measured, ranking.board.questions, benchmark),
        ),
        ScoreOrigin::Published {
            citation,
            url,
            protocol,
        } => {
            let source = view! {
                <p class="note">
                    <a href=url.clone() rel="external noreferrer">
                        {citation.clone()}
                    </a>
                    {format!(". {protocol}")}
                </p>
            };
            (None, None, source.into_any())
        }
    };
    let warning = range.and_then(|range| chance_warning(range, ranking.chance));
    let (class, tag) = match (rank, warning) {
        (None, _) => ("standing from-paper", Some("published")),
        (_, Some(_)) => ("standing at-chance", warning),
        _ => ("standing", None),
    };
    view! {
        <li class=class>
            <span class="standing-rank">{rank}</span>
            <div class="standing-name">
                <h2>{standing.model.clone()}</h2>
                <span>{standing.strategy.clone()}</span>
                {tag.map(|tag| view! { <span class="tag">{tag}</span> })}
            </div>
            {bar(standing.accuracy, range, ranking.chance)}
            <div class="standing-score">
                <strong class="figure">{percent(standing.accuracy)}</strong>
                <span class="note">{range.map(interval)}</span>
            </div>
            <div class="standing-source">{source}</div>
        </li>
    }
    .into_any()
}

/// The figures beside it say the same. It needs no script, so it shows at once.
fn bar(accuracy: f64, range: Option<Interval>, chance: f64) -> AnyView {
    let line = |class: &'static str, (x1, x2): (f64, f64), (y1, y2): (u8, u8)| {
        view! { <line class=class x1=percent(x1) x2=percent(x2) y1=y1 y2=y2 /> }
    };
    let whisker = range.map(|Interval { low, high }| {
        vec![
            line("whisker", (low, high), (16, 16)),
            line("whisker", (low, low), (11, 21)),
            line("whisker", (high, high), (11, 21)),
        ]
    });
    view! {
        <svg class="standing-bar" aria-hidden="true">
            <rect y="6" height="20" rx="2" width=percent(accuracy) />
            {line("chance", (chance, chance), (0, 32))}
            {whisker}
        </svg>
    }
    .into_any()
}

fn measurement(measured: &Measurement, questions: u32, benchmark: &str) -> AnyView {
    let protocol = &measured.protocol;
    let facts = [
        Some(describe_strategy(&protocol.strategy)),
        protocol
            .teacher
            .as_ref()
            .map(|teacher| format!("teacher {teacher}")),
        Some(
            protocol
                .precision
                .map_or("precision unknown".to_owned(), |precision| {
                    precision.to_string()
                }),
        ),
        Some(format!("{} profile", protocol.profile)),
        Some(counted(questions, "question")),
        Some(match measured.unreadable {
            0.0 => "none unanswered".to_owned(),
            ..0.0005 => "<0.1% unanswered".to_owned(),
            share => format!("{} unanswered", percent(share)),
        }),
    ];
    let facts = Vec::from_iter(facts.into_iter().flatten().chain(protocol.details.clone()));
    let query = Query::default().with("benchmark", benchmark);
    let link = |RunScore {
                    id,
                    name,
                    seed,
                    accuracy,
                    ..
                }: &RunScore| {
        let name = name
            .as_ref()
            .map(|name| format!(" {name}"))
            .unwrap_or_default();
        let score = match measured.runs.len() {
            1 => String::new(),
            _ => format!(": {}", percent(*accuracy)),
        };
        view! {
            <a href=format!(
                "{}{query}",
                run_path(*id),
            )>{format!("#{id}{name}, seed {seed}{score}")}</a>
        }
    };
    let notes = measured.notes.join(" ");
    view! {
        <p class="note">{facts.join(" · ")}</p>
        {(!notes.is_empty()).then(|| view! { <p class="note standing-notes">{notes}</p> })}
        <p class="note standing-runs">{measured.runs.iter().map(link).collect_view()}</p>
    }
    .into_any()
}
