//! Many people browse while the server executes a run.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures::future::join_all;
use medladder_core::run::RunId;
use medladder_core::seed::Seed;
use serde_json::{Value, json};

use super::fill::BENCHMARK;
use super::model;
use super::server::Server;
use super::sheet::{Figure, Sheet, Target};
use super::visit::Visit;

const PEOPLE: u32 = 50;
/// These load the page of the run that is writing, with a second's pause, as that page refreshes itself.
const WATCHERS: u32 = 10;
/// The others' pause between pages, in milliseconds.
const THINKING: std::ops::Range<usize> = 1000..3000;
const DURATION: Duration = Duration::from_secs(15);
/// With an endpoint's 32 open requests, about 100 replies a second.
const REPLY_TIME: Duration = Duration::from_millis(300);

/// Each is as likely as the next.
const PAGES: &[&str] = &[
    "/",
    "/leaderboard",
    "/runs/{id}",
    "/runs/{id}/questions?show=wrong&strategy=ensemble",
    "/runs/{id}/questions?q={word}",
    "/runs/{id}/questions/{row}",
    "/runs/{id}/questions/{row}?show=wrong",
    "/runs/{id}/analyses?analysis=calibration",
    "/runs/{id}/review/queue?show=wrong&strategy=ensemble",
    "/compare?a={id}&b={other}",
    "/share/{secret}/runs/{id}",
];

/// Returns the run, which it has cancelled.
pub async fn browse(server: &Server, visits: &[Visit], sheet: &mut Sheet) -> Result<RunId> {
    let votes = json!({"name": "votes", "reasoning": "explained", "votes": 5, "shuffle": true});
    let spec = json!({
        "model": {"id": "writer", "endpoint": model::serve(REPLY_TIME).await?},
        "benchmarks": [BENCHMARK],
        "strategies": ["zero-shot", "few-shot", votes],
    });
    let run = server.post("/runs", spec).await?["id"]
        .as_i64()
        .context("The run has no id")?;
    let replies_before = first_replies(server, run).await?;
    let start = Instant::now();
    let people = (0..PEOPLE).map(|number| person(server, visits, run, number, start));
    let (times, errors): (Vec<_>, Vec<_>) = join_all(people)
        .await
        .into_iter()
        .flatten()
        .partition(Result::is_ok);
    let (report, seconds) = (
        server.get(&format!("/runs/{run}")).await?,
        start.elapsed().as_secs_f64(),
    );
    server
        .post(&format!("/runs/{run}/cancel"), json!(null))
        .await?;
    ensure!(
        report["summary"]["status"] == "running",
        "The run stopped writing: {}",
        report["summary"]
    );
    let replies = replies(&report) - replies_before;
    let (pages, failures) = (times.len() as f64, errors.len() as f64);
    errors
        .into_iter()
        .filter_map(Result::err)
        .take(5)
        .for_each(|error| eprintln!("  {error:#}"));
    let times: Vec<f64> = times.into_iter().flatten().collect();
    ensure!(!times.is_empty(), "No page loaded");
    let rows = [
        (
            format!("{PEOPLE} people browsing while a run writes"),
            Target::Under(250.0),
            Figure::times(times, None),
        ),
        (
            "… their errors".to_owned(),
            Target::Under(1.0),
            Figure::Single(failures),
        ),
        (
            "… their pages a second".to_owned(),
            Target::None,
            Figure::Single(pages / seconds),
        ),
        (
            "… the run's replies a second".to_owned(),
            Target::None,
            Figure::Single(replies / seconds),
        ),
    ];
    for (what, target, figure) in rows {
        sheet.record(&what, target, Ok(figure));
    }
    Ok(run)
}

fn replies(report: &Value) -> f64 {
    report["usage"]["generations"].as_f64().unwrap_or_default()
}

/// Waits until the run writes.
async fn first_replies(server: &Server, run: RunId) -> Result<f64> {
    loop {
        tokio::time::sleep(REPLY_TIME).await;
        let report = server.get(&format!("/runs/{run}")).await?;
        ensure!(
            report["summary"]["note"].is_null(),
            "The run stopped: {}",
            report["summary"]["note"]
        );
        if replies(&report) > 0.0 {
            return Ok(replies(&report));
        }
    }
}

async fn person(
    server: &Server,
    visits: &[Visit],
    live: RunId,
    number: u32,
    start: Instant,
) -> Vec<Result<f64>> {
    let seed = Seed::new(number).named("person");
    let pause =
        |milliseconds: usize| tokio::time::sleep(Duration::from_millis(milliseconds as u64));
    pause(seed.below(THINKING.end)).await;
    let mut times = Vec::new();
    while start.elapsed() < DURATION {
        let seed = seed.at(times.len() as u64);
        if number < WATCHERS {
            times.push(server.time(&format!("/runs/{live}")).await);
            pause(1000).await;
        } else {
            let visit = &visits[seed.named("run").below(visits.len())];
            let page = PAGES[seed.named("page").below(PAGES.len())];
            times.push(server.time(&visit.address(page, seed)).await);
            pause(THINKING.start + seed.named("pause").below(THINKING.len())).await;
        }
    }
    times
}
