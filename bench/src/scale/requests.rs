//! Every page and every route that reads, each on runs that the server has not just seen.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use medladder_core::seed::Seed;
use sqlx::Connection;

use super::fill::{connect, touch_runs};
use super::server::Server;
use super::sheet::{Figure, Target};
use super::visit::Visit;
use crate::executable::cpu_milliseconds;

const ROUNDS: usize = 4;
/// A slow request gets no further round after this.
const PATIENCE: Duration = Duration::from_millis(700);

const PAGE: Target = Target::FlatAndUnder(50.0);
/// It shows more for more runs.
const LIST: Target = Target::Under(50.0);
const SEARCH: Target = Target::FlatAndUnder(200.0);
const SEARCH_LIST: Target = Target::Under(200.0);

pub const REQUESTS: &[(&str, Target)] = &[
    ("/", LIST),
    ("/?tag=visited", PAGE),
    ("/?q=model+ensemble", SEARCH_LIST),
    ("/leaderboard", LIST),
    ("/leaderboard?strategy=*", LIST),
    ("/new", PAGE),
    ("/new?from={id}", PAGE),
    ("/runs/{id}", PAGE),
    ("/runs/{id}/questions", PAGE),
    ("/runs/{id}/analyses", PAGE),
    ("/runs/{id}/review", PAGE),
    ("/runs/{id}/provenance", PAGE),
    (
        "/runs/{id}/questions?show=broken&strategy=ensemble&page=2",
        PAGE,
    ),
    ("/runs/{id}/questions?q={word}", SEARCH),
    ("/runs/{id}/analyses?analysis=confidence", PAGE),
    ("/runs/{id}/analyses?analysis=length", PAGE),
    ("/runs/{id}/analyses?analysis=map", PAGE),
    ("/runs/{id}/analyses?analysis=memorisation", PAGE),
    ("/runs/{id}/analyses?analysis=calibration", PAGE),
    ("/runs/{id}/analyses?analysis=position", PAGE),
    ("/runs/{id}/analyses?analysis=rungs", PAGE),
    ("/runs/{id}/analyses?analysis=leakage", PAGE),
    ("/runs/{id}/analyses?analysis=suspects", PAGE),
    ("/runs/{id}/questions?among=suspect", PAGE),
    ("/runs/{id}/questions?among=flagged", PAGE),
    ("/runs/{id}/review/queue?show=wrong&strategy=ensemble", PAGE),
    ("/runs/{id}/questions/{row}", PAGE),
    ("/runs/{id}/questions/{row}?q={word}", SEARCH),
    ("/compare", LIST),
    ("/compare?a={id}&b={other}", PAGE),
    ("/compare?a={id}&b={other}&analysis=calibration", PAGE),
    ("/flags", PAGE),
    (
        "/share/{secret}/compare?a={id}&b={other}&benchmark={benchmark}",
        PAGE,
    ),
    ("/share/{secret}/runs/{id}", PAGE),
    ("/share/{secret}/runs/{id}/questions/{row}", PAGE),
    ("/benchmarks", PAGE),
    ("/benchmarks/{name}", PAGE),
    ("/benchmarks/{name}?part=pool&q={word}", SEARCH),
    ("/import", PAGE),
    ("/models", PAGE),
    ("/people", PAGE),
    ("/account", PAGE),
    ("/links", PAGE),
    ("/api/v1/options", PAGE),
    ("/api/v1/runs", LIST),
    ("/api/v1/runs?search=model+ensemble", SEARCH_LIST),
    ("/api/v1/leaderboard", LIST),
    ("/api/v1/runs/{id}", PAGE),
    ("/api/v1/runs/{id}/spec", PAGE),
    ("/api/v1/runs/{id}/benchmarks/{benchmark}/questions", PAGE),
    (
        "/api/v1/runs/{id}/benchmarks/{benchmark}/questions?search={word}",
        SEARCH,
    ),
    (
        "/api/v1/runs/{id}/benchmarks/{benchmark}/questions/{row}",
        PAGE,
    ),
    ("/api/v1/runs/{id}/prompts/{prompt_id}", PAGE),
    ("/api/v1/runs/{id}/export?format=markdown", PAGE),
    ("/api/v1/runs/{id}/comments", PAGE),
    (
        "/api/v1/runs/{id}/benchmarks/{benchmark}/questions/{row}/notes",
        PAGE,
    ),
    ("/api/v1/runs/{id}/benchmarks/{benchmark}/review", PAGE),
    (
        "/api/v1/runs/{id}/benchmarks/{benchmark}/review-queue?show=wrong",
        PAGE,
    ),
    (
        "/api/v1/runs/{id}/benchmarks/{benchmark}/analyses?analysis=calibration",
        PAGE,
    ),
    // All ten at once, which no page asks for.
    (
        "/api/v1/runs/{id}/benchmarks/{benchmark}/analyses",
        Target::None,
    ),
    ("/api/v1/runs/{id}/probes", PAGE),
    ("/api/v1/runs/{id}/probes/{kind}", PAGE),
    (
        "/api/v1/runs/{id}/probes/{kind}/benchmarks/{benchmark}",
        PAGE,
    ),
    (
        "/api/v1/runs/{id}/probes/{kind}/benchmarks/{benchmark}/questions/{row}",
        PAGE,
    ),
    ("/api/v1/compare?a={id}&b={other}", PAGE),
    ("/api/v1/compare/questions?a={id}&b={other}", PAGE),
    ("/api/v1/flags", PAGE),
    ("/api/v1/banks", PAGE),
    ("/api/v1/banks/{name}", PAGE),
    ("/api/v1/banks/{name}/questions", PAGE),
    (
        "/api/v1/banks/{name}/questions?part=pool&search={word}",
        SEARCH,
    ),
    ("/api/v1/models", PAGE),
    ("/api/v1/me", PAGE),
    ("/api/v1/people", PAGE),
    ("/api/v1/tokens", PAGE),
    ("/api/v1/shares", PAGE),
    ("/api/v1/openapi.json", PAGE),
    ("/health", PAGE),
];

pub async fn time(server: &Server, data: &Path, visits: &[Visit], pattern: &str) -> Result<Figure> {
    server
        .time(&visits[0].address(pattern, Seed::new(0)))
        .await?;
    let (start, cpu_before) = (Instant::now(), cpu_milliseconds(server.process)?);
    let (mut times, mut database) = (Vec::new(), connect(data).await?);
    while times.len() < ROUNDS * visits.len() && start.elapsed() < PATIENCE {
        for visit in visits {
            touch_runs(&mut database).await?;
            let seed = Seed::new(times.len() as u32).named(pattern);
            times.push(server.time(&visit.address(pattern, seed)).await?);
        }
    }
    let cpu = (cpu_milliseconds(server.process)? - cpu_before) / times.len() as f64;
    database.close().await?;
    Ok(Figure::times(times, Some(cpu)))
}

/// The API's reading routes that are missing from `REQUESTS`.
pub async fn untimed(server: &Server) -> Result<Vec<String>> {
    let description = server.get("/openapi.json").await?;
    let is_timed = |path: &str| {
        REQUESTS
            .iter()
            .any(|(pattern, _)| pattern.split('?').next() == Some(path))
    };
    let paths = description["paths"].as_object().into_iter().flatten();
    Ok(paths
        .filter(|(path, methods)| methods.get("get").is_some() && !is_timed(path))
        .map(|(path, _)| path.clone())
        .collect())
}
