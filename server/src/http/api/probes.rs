//! Routes for queueing, steering and reading a run's probes.

use axum::Extension;
use axum::extract::rejection::JsonRejection;
use medladder_core::access::{Role, Subject};
use medladder_core::probes::{Exchange, Findings, ProbeKind, ProbeSettings, ProbeSummary};
use medladder_core::run::RunId;
use medladder_runner::Gate;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::runs::RunPath;
use super::{ApiResult, Json, Path};

pub fn router() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(probes))
        .routes(routes!(probe, queue_probe))
        .routes(routes!(retry_probe))
        .routes(routes!(pause_probe))
        .routes(routes!(cancel_probe))
        .routes(routes!(probe_findings))
        .routes(routes!(probe_exchanges))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct ProbePath {
    id: RunId,
    kind: ProbeKind,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct FindingsPath {
    id: RunId,
    kind: ProbeKind,
    benchmark: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct ExchangesPath {
    id: RunId,
    kind: ProbeKind,
    benchmark: String,
    row: u32,
}

/// The probes that were added to a run
#[utoipa::path(get, path = "/runs/{id}/probes", params(RunPath), responses((status = OK, body = Vec<ProbeSummary>)))]
async fn probes(
    Extension(gate): Extension<Gate>,
    Path(RunPath { id }): Path<RunPath>,
) -> ApiResult<Json<Vec<ProbeSummary>>> {
    Ok(Json(gate.open(Subject::Run(id))?.probes(id).await?))
}

/// A probe's status and usage
#[utoipa::path(get, path = "/runs/{id}/probes/{kind}", params(ProbePath), responses((status = OK, body = ProbeSummary)))]
async fn probe(
    Extension(gate): Extension<Gate>,
    Path(ProbePath { id, kind }): Path<ProbePath>,
) -> ApiResult<Json<ProbeSummary>> {
    Ok(Json(gate.open(Subject::Run(id))?.probe(id, kind).await?))
}

/// Queue a probe on a finished run, or resume a stopped one
#[utoipa::path(post, path = "/runs/{id}/probes/{kind}", params(ProbePath), request_body = Option<ProbeSettings>, responses((status = OK, body = ProbeSummary)))]
async fn queue_probe(
    Extension(gate): Extension<Gate>,
    Path(ProbePath { id, kind }): Path<ProbePath>,
    settings: Result<Option<axum::Json<ProbeSettings>>, JsonRejection>,
) -> ApiResult<Json<ProbeSummary>> {
    let lab = gate.open(Role::Member)?;
    lab.queue_probe(id, kind, settings?.unwrap_or_default().0)
        .await?;
    Ok(Json(lab.probe(id, kind).await?))
}

/// Ask a stopped probe's unreadable and blocked questions again
#[utoipa::path(post, path = "/runs/{id}/probes/{kind}/retry-failed", params(ProbePath), responses((status = OK, body = ProbeSummary)))]
async fn retry_probe(
    Extension(gate): Extension<Gate>,
    Path(ProbePath { id, kind }): Path<ProbePath>,
) -> ApiResult<Json<ProbeSummary>> {
    let lab = gate.open(Role::Member)?;
    lab.retry_probe(id, kind).await?;
    Ok(Json(lab.probe(id, kind).await?))
}

/// Pause a probe
#[utoipa::path(post, path = "/runs/{id}/probes/{kind}/pause", params(ProbePath), responses((status = OK, body = ProbeSummary)))]
async fn pause_probe(
    Extension(gate): Extension<Gate>,
    Path(ProbePath { id, kind }): Path<ProbePath>,
) -> ApiResult<Json<ProbeSummary>> {
    let lab = gate.open(Role::Member)?;
    lab.pause_probe(id, kind).await?;
    Ok(Json(lab.probe(id, kind).await?))
}

/// Cancel a probe, keeping what it has found
#[utoipa::path(post, path = "/runs/{id}/probes/{kind}/cancel", params(ProbePath), responses((status = OK, body = ProbeSummary)))]
async fn cancel_probe(
    Extension(gate): Extension<Gate>,
    Path(ProbePath { id, kind }): Path<ProbePath>,
) -> ApiResult<Json<ProbeSummary>> {
    let lab = gate.open(Role::Member)?;
    lab.cancel_probe(id, kind).await?;
    Ok(Json(lab.probe(id, kind).await?))
}

/// What a probe has found about each question so far
#[utoipa::path(get, path = "/runs/{id}/probes/{kind}/benchmarks/{benchmark}", params(FindingsPath), responses((status = OK, body = Findings)))]
async fn probe_findings(
    Extension(gate): Extension<Gate>,
    Path(FindingsPath {
        id,
        kind,
        benchmark,
    }): Path<FindingsPath>,
) -> ApiResult<Json<Findings>> {
    let lab = gate.open(Subject::Run(id))?;
    Ok(Json(lab.probe_findings(id, kind, &benchmark).await?))
}

/// A probe's prompts and replies about one question
#[utoipa::path(get, path = "/runs/{id}/probes/{kind}/benchmarks/{benchmark}/questions/{row}", params(ExchangesPath), responses((status = OK, body = Vec<Exchange>)))]
async fn probe_exchanges(
    Extension(gate): Extension<Gate>,
    Path(ExchangesPath {
        id,
        kind,
        benchmark,
        row,
    }): Path<ExchangesPath>,
) -> ApiResult<Json<Vec<Exchange>>> {
    let lab = gate.open(Subject::Run(id))?;
    Ok(Json(lab.probe_exchanges(id, kind, &benchmark, row).await?))
}
