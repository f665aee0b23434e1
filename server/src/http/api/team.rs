//! Routes for people, invitations, tokens and share links.

use axum::Extension;
use axum::http::StatusCode;
use medladder_core::access::{Person, PersonId, Role};
use medladder_core::team::{
    ApiToken, NewLink, NewToken, Share, ShareChange, ShareRequest, ShareTerms, Team,
};
use medladder_runner::Gate;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{ApiResult, Json, Path};

pub fn router() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(me))
        .routes(routes!(team))
        .routes(routes!(set_role, deactivate))
        .routes(routes!(invite))
        .routes(routes!(withdraw_invitation))
        .routes(routes!(tokens, create_token))
        .routes(routes!(revoke_token))
        .routes(routes!(shares, share))
        .routes(routes!(change_share, patch_share, revoke_share))
}

/// Whose token this is
#[utoipa::path(get, path = "/me", responses((status = OK, body = Person)))]
async fn me(Extension(gate): Extension<Gate>) -> ApiResult<Json<Person>> {
    Ok(Json(gate.open(Role::Reviewer)?.me()?.clone()))
}

/// The accounts and the open invitations
#[utoipa::path(get, path = "/people", responses((status = OK, body = Team)))]
async fn team(Extension(gate): Extension<Gate>) -> ApiResult<Json<Team>> {
    Ok(Json(gate.open(Role::Admin)?.team().await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RoleChoice {
    role: Role,
}

/// Change a person's role, and reactivate them if need be
#[utoipa::path(put, path = "/people/{id}", params(("id" = i64, Path)), request_body = RoleChoice, responses((status = NO_CONTENT)))]
async fn set_role(
    Extension(gate): Extension<Gate>,
    Path(id): Path<PersonId>,
    Json(choice): Json<RoleChoice>,
) -> ApiResult<StatusCode> {
    gate.open(Role::Admin)?
        .set_role(id, Some(choice.role))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Deactivate a person, and revoke their tokens, invitations and share links; their comments stay
#[utoipa::path(delete, path = "/people/{id}", params(("id" = i64, Path)), responses((status = NO_CONTENT)))]
async fn deactivate(
    Extension(gate): Extension<Gate>,
    Path(id): Path<PersonId>,
) -> ApiResult<StatusCode> {
    gate.open(Role::Admin)?.set_role(id, None).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Make a link with which one person can join
#[utoipa::path(post, path = "/invitations", request_body = RoleChoice, responses((status = CREATED, body = NewLink)))]
async fn invite(
    Extension(gate): Extension<Gate>,
    Json(choice): Json<RoleChoice>,
) -> ApiResult<(StatusCode, Json<NewLink>)> {
    let link = gate.open(Role::Admin)?.invite(choice.role).await?;
    Ok((StatusCode::CREATED, Json(link)))
}

/// Withdraw an invitation
#[utoipa::path(delete, path = "/invitations/{id}", params(("id" = i64, Path)), responses((status = NO_CONTENT)))]
async fn withdraw_invitation(
    Extension(gate): Extension<Gate>,
    Path(id): Path<i64>,
) -> ApiResult<StatusCode> {
    gate.open(Role::Admin)?.withdraw_invitation(id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Your API tokens
#[utoipa::path(get, path = "/tokens", responses((status = OK, body = Vec<ApiToken>)))]
async fn tokens(Extension(gate): Extension<Gate>) -> ApiResult<Json<Vec<ApiToken>>> {
    Ok(Json(gate.open(Role::Reviewer)?.tokens().await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TokenName {
    name: String,
}

/// Make an API token that acts as you
#[utoipa::path(post, path = "/tokens", request_body = TokenName, responses((status = CREATED, body = NewToken)))]
async fn create_token(
    Extension(gate): Extension<Gate>,
    Json(token): Json<TokenName>,
) -> ApiResult<(StatusCode, Json<NewToken>)> {
    let token = gate.open(Role::Reviewer)?.create_token(&token.name).await?;
    Ok((StatusCode::CREATED, Json(token)))
}

/// Revoke one of your API tokens
#[utoipa::path(delete, path = "/tokens/{id}", params(("id" = i64, Path)), responses((status = NO_CONTENT)))]
async fn revoke_token(
    Extension(gate): Extension<Gate>,
    Path(id): Path<i64>,
) -> ApiResult<StatusCode> {
    gate.open(Role::Reviewer)?.revoke_token(id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The share links that still work
#[utoipa::path(get, path = "/shares", responses((status = OK, body = Vec<Share>)))]
async fn shares(Extension(gate): Extension<Gate>) -> ApiResult<Json<Vec<Share>>> {
    Ok(Json(gate.open(Role::Member)?.shares().await?))
}

/// Make a read-only link to a run, a question or a comparison
#[utoipa::path(post, path = "/shares", request_body = ShareRequest, responses((status = CREATED, body = NewLink)))]
async fn share(
    Extension(gate): Extension<Gate>,
    Json(request): Json<ShareRequest>,
) -> ApiResult<(StatusCode, Json<NewLink>)> {
    let link = gate.open(Role::Member)?.share(&request).await?;
    Ok((StatusCode::CREATED, Json(link)))
}

/// Replace the terms of a link of yours
#[utoipa::path(put, path = "/shares/{id}", params(("id" = i64, Path)), request_body = ShareTerms, responses((status = NO_CONTENT)))]
async fn change_share(
    Extension(gate): Extension<Gate>,
    Path(id): Path<i64>,
    Json(terms): Json<ShareTerms>,
) -> ApiResult<StatusCode> {
    gate.open(Role::Member)?
        .change_share(id, terms.into())
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Change the label or the terms of a link of yours; fields that are left out keep their values
#[utoipa::path(patch, path = "/shares/{id}", params(("id" = i64, Path)), request_body = ShareChange, responses((status = NO_CONTENT)))]
async fn patch_share(
    Extension(gate): Extension<Gate>,
    Path(id): Path<i64>,
    Json(change): Json<ShareChange>,
) -> ApiResult<StatusCode> {
    gate.open(Role::Member)?.change_share(id, change).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Revoke a share link
#[utoipa::path(delete, path = "/shares/{id}", params(("id" = i64, Path)), responses((status = NO_CONTENT)))]
async fn revoke_share(
    Extension(gate): Extension<Gate>,
    Path(id): Path<i64>,
) -> ApiResult<StatusCode> {
    gate.open(Role::Member)?.revoke_share(id).await?;
    Ok(StatusCode::NO_CONTENT)
}
