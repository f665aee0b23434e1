//! Routes for launching, steering and reading runs.

use axum::Extension;
use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use medladder_core::access::{Role, Subject};
use medladder_core::filter::{QuestionFilter, Show};
use medladder_core::run::RunId;
use medladder_core::spec::RunSpec;
use medladder_core::view::{
    FormOptions, Page, Preview, QuestionDetail, QuestionRow, RunReport, RunSummary,
};
use medladder_runner::{ExportFormat, Gate};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{ApiResult, Json, Path, Query};

pub fn router() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(options))
        .routes(routes!(preview))
        .routes(routes!(launch))
        .routes(routes!(launch_series))
        .routes(routes!(block_failed))
        .routes(routes!(report))
        .routes(routes!(spec))
        .routes(routes!(pause))
        .routes(routes!(resume))
        .routes(routes!(cancel))
        .routes(routes!(reparse))
        .routes(routes!(spending_cap))
        .routes(routes!(questions))
        .routes(routes!(question))
        .routes(routes!(prompt))
        .routes(routes!(export))
}

/// The models and benchmarks to choose from
#[utoipa::path(get, path = "/options", responses((status = OK, body = FormOptions)))]
async fn options(Extension(gate): Extension<Gate>) -> ApiResult<Json<FormOptions>> {
    let lab = gate.open(Role::Member)?;
    Ok(Json(lab.form_options().await?))
}

/// A specification's prompts and estimates, without launching it
#[utoipa::path(post, path = "/preview", request_body = RunSpec, responses((status = OK, body = Preview)))]
async fn preview(
    Extension(gate): Extension<Gate>,
    Json(spec): Json<RunSpec>,
) -> ApiResult<Json<Preview>> {
    let lab = gate.open(Role::Member)?;
    Ok(Json(lab.preview(&spec).await?))
}

/// Queue a run
#[utoipa::path(post, path = "/runs", request_body = RunSpec, responses((status = CREATED, body = RunSummary)))]
async fn launch(
    Extension(gate): Extension<Gate>,
    Json(spec): Json<RunSpec>,
) -> ApiResult<(StatusCode, Json<RunSummary>)> {
    let lab = gate.open(Role::Member)?;
    Ok((
        StatusCode::CREATED,
        Json(lab.summary(lab.launch(spec).await?).await?),
    ))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Series {
    spec: RunSpec,
    seeds: Vec<u32>,
}

/// Queue one run per seed; each run's report shows the spread
#[utoipa::path(post, path = "/series", request_body = Series, responses((status = CREATED, body = Vec<RunSummary>)))]
async fn launch_series(
    Extension(gate): Extension<Gate>,
    Json(series): Json<Series>,
) -> ApiResult<(StatusCode, Json<Vec<RunSummary>>)> {
    let lab = gate.open(Role::Member)?;
    let mut summaries = Vec::new();
    for claim in lab.launch_seeds(&series.spec, &series.seeds).await? {
        summaries.push(lab.summary(claim.run()).await?);
    }
    Ok((StatusCode::CREATED, Json(summaries)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct RunPath {
    pub id: RunId,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ReportQuery {
    /// The strategy that gains are over, or `previous`. The default is `previous` for a ladder, and otherwise the first strategy.
    baseline: Option<String>,
}

/// A run's status, scores and provenance
#[utoipa::path(get, path = "/runs/{id}", params(RunPath, ReportQuery), responses((status = OK, body = RunReport)))]
async fn report(
    Extension(gate): Extension<Gate>,
    Path(RunPath { id }): Path<RunPath>,
    Query(ReportQuery { baseline }): Query<ReportQuery>,
) -> ApiResult<Json<RunReport>> {
    let lab = gate.open(Subject::Run(id))?;
    Ok(Json(
        lab.get_report_with_baseline(id, baseline.as_deref())
            .await?,
    ))
}

/// The specification that runs it again, with its models' revisions fixed
#[utoipa::path(get, path = "/runs/{id}/spec", params(RunPath), responses((status = OK, body = RunSpec)))]
async fn spec(
    Extension(gate): Extension<Gate>,
    Path(RunPath { id }): Path<RunPath>,
) -> ApiResult<Json<RunSpec>> {
    let lab = gate.open(Role::Reviewer)?;
    Ok(Json(lab.spec(id).await?))
}

/// Pause a run
#[utoipa::path(post, path = "/runs/{id}/pause", params(RunPath), responses((status = OK, body = RunSummary)))]
async fn pause(
    Extension(gate): Extension<Gate>,
    Path(RunPath { id }): Path<RunPath>,
) -> ApiResult<Json<RunSummary>> {
    let lab = gate.open(Role::Member)?;
    lab.pause(id).await?;
    Ok(Json(lab.summary(id).await?))
}

/// Put a stopped run back in the queue
#[utoipa::path(post, path = "/runs/{id}/resume", params(RunPath), responses((status = OK, body = RunSummary)))]
async fn resume(
    Extension(gate): Extension<Gate>,
    Path(RunPath { id }): Path<RunPath>,
) -> ApiResult<Json<RunSummary>> {
    let lab = gate.open(Role::Member)?;
    lab.resume(id).await?;
    Ok(Json(lab.summary(id).await?))
}

/// Resume a run, and record the questions that it named as blocked if their requests fail again
#[utoipa::path(post, path = "/runs/{id}/block-failed", params(RunPath), responses((status = OK, body = RunSummary)))]
async fn block_failed(
    Extension(gate): Extension<Gate>,
    Path(RunPath { id }): Path<RunPath>,
) -> ApiResult<Json<RunSummary>> {
    let lab = gate.open(Role::Member)?;
    lab.block_failed_questions(id).await?;
    lab.resume(id).await?;
    Ok(Json(lab.summary(id).await?))
}

/// Cancel a run, keeping what it has done
#[utoipa::path(post, path = "/runs/{id}/cancel", params(RunPath), responses((status = OK, body = RunSummary)))]
async fn cancel(
    Extension(gate): Extension<Gate>,
    Path(RunPath { id }): Path<RunPath>,
) -> ApiResult<Json<RunSummary>> {
    let lab = gate.open(Role::Member)?;
    lab.cancel(id).await?;
    Ok(Json(lab.summary(id).await?))
}

/// Read a run's stored replies again, into a new run
#[utoipa::path(post, path = "/runs/{id}/reparse", params(RunPath), responses((status = CREATED, body = RunSummary)))]
async fn reparse(
    Extension(gate): Extension<Gate>,
    Path(RunPath { id }): Path<RunPath>,
) -> ApiResult<(StatusCode, Json<RunSummary>)> {
    let lab = gate.open(Role::Member)?;
    Ok((
        StatusCode::CREATED,
        Json(lab.summary(lab.reparse(id).await?).await?),
    ))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SpendingCap {
    spending_cap: f64,
}

/// Change the spending cap of a stopped run
#[utoipa::path(put, path = "/runs/{id}/spending-cap", params(RunPath), request_body = SpendingCap, responses((status = OK, body = RunSummary)))]
async fn spending_cap(
    Extension(gate): Extension<Gate>,
    Path(RunPath { id }): Path<RunPath>,
    Json(cap): Json<SpendingCap>,
) -> ApiResult<Json<RunSummary>> {
    let lab = gate.open(Role::Member)?;
    lab.set_spending_cap(id, cap.spending_cap).await?;
    Ok(Json(lab.summary(id).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct BenchmarkPath {
    pub id: RunId,
    pub benchmark: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct QuestionsQuery {
    #[param(inline)]
    show: Option<Show>,
    /// The strategy that `show` applies to. Without one, any will do.
    strategy: Option<String>,
    /// The strategy that `fixed` and `broken` compare with, or `previous`.
    baseline: Option<String>,
    topic: Option<String>,
    search: Option<String>,
    /// A set that an analysis or the review names, such as `suspect` or `flagged`.
    among: Option<String>,
    /// From 1.
    page: Option<u32>,
}

impl QuestionsQuery {
    pub(super) fn filter(self) -> QuestionFilter {
        QuestionFilter {
            show: self.show.unwrap_or_default(),
            strategy: self.strategy,
            baseline: self.baseline,
            topic: self.topic,
            search: self.search.unwrap_or_default(),
            among: self.among,
        }
    }
}

/// A run's questions, with each strategy's answer
#[utoipa::path(get, path = "/runs/{id}/benchmarks/{benchmark}/questions", params(BenchmarkPath, QuestionsQuery), responses((status = OK, body = Page<QuestionRow>)))]
async fn questions(
    Extension(gate): Extension<Gate>,
    Path(path): Path<BenchmarkPath>,
    Query(query): Query<QuestionsQuery>,
) -> ApiResult<Json<Page<QuestionRow>>> {
    let lab = gate.open(Subject::Run(path.id))?;
    let (page, filter) = (query.page.unwrap_or(1), query.filter());
    Ok(Json(
        lab.questions(path.id, &path.benchmark, &filter, page)
            .await?,
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct QuestionPath {
    pub id: RunId,
    pub benchmark: String,
    pub row: u32,
}

/// One question, with every example, vote and reply
#[utoipa::path(get, path = "/runs/{id}/benchmarks/{benchmark}/questions/{row}", params(QuestionPath), responses((status = OK, body = QuestionDetail)))]
async fn question(
    Extension(gate): Extension<Gate>,
    Path(path): Path<QuestionPath>,
) -> ApiResult<Json<QuestionDetail>> {
    let lab = gate.open(Subject::Question {
        run: path.id,
        benchmark: path.benchmark.clone(),
        row: path.row,
    })?;
    Ok(Json(
        lab.question(
            path.id,
            &path.benchmark,
            path.row,
            &QuestionFilter::default(),
        )
        .await?,
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct PromptPath {
    id: RunId,
    prompt_id: i64,
}

#[derive(Serialize, ToSchema)]
struct PromptText {
    text: String,
}

/// The exact text of a prompt that the run sent
#[utoipa::path(get, path = "/runs/{id}/prompts/{prompt_id}", params(PromptPath), responses((status = OK, body = PromptText)))]
async fn prompt(
    Extension(gate): Extension<Gate>,
    Path(path): Path<PromptPath>,
) -> ApiResult<Json<PromptText>> {
    Ok(Json(PromptText {
        text: gate.prompt(path.id, path.prompt_id).await?,
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ExportQuery {
    #[param(inline)]
    format: ExportFormat,
    /// Leaves the run's other benchmarks out.
    benchmark: Option<String>,
}

/// Results as JSON Lines or CSV, scores as Markdown or LaTeX, or the chart as SVG or PNG
#[utoipa::path(get, path = "/runs/{id}/export", params(RunPath, ExportQuery), responses((status = OK, description = "The file", content_type = "*/*")))]
async fn export(
    Extension(gate): Extension<Gate>,
    Path(RunPath { id }): Path<RunPath>,
    Query(query): Query<ExportQuery>,
) -> ApiResult<impl IntoResponse> {
    let lab = gate.open(Subject::Run(id))?;
    let (content_type, extension) = query.format.media_type_and_extension();
    let disposition = format!("attachment; filename=\"medladder-run-{id}.{extension}\"");
    let body = Body::from_stream(
        lab.export(id, query.format, query.benchmark.as_deref())
            .await?,
    );
    Ok((
        [
            (header::CONTENT_TYPE, content_type.to_owned()),
            (header::CONTENT_DISPOSITION, disposition),
        ],
        body,
    ))
}
