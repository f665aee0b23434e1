//! What the pages for accounts and share links ask of the server.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use medladder_core::access::{PersonId, Role, Subject};
use medladder_core::team::{ApiToken, NewLink, NewToken, Share, ShareChange, ShareRequest, Team};
use medladder_core::view::Page;

use super::Answer;
#[cfg(feature = "ssr")]
use super::with_lab;

#[server(prefix = "/ui", endpoint = "team", input = Json)]
pub async fn load_team() -> Result<Answer<Team>, ServerFnError> {
    with_lab(Role::Admin, |lab| async move { lab.team().await }).await
}

#[server(prefix = "/ui", endpoint = "invite", input = Json)]
pub async fn invite(role: Role) -> Result<Answer<NewLink>, ServerFnError> {
    with_lab(Role::Admin, |lab| async move { lab.invite(role).await }).await
}

#[server(prefix = "/ui", endpoint = "withdraw-invitation", input = Json)]
pub async fn withdraw_invitation(id: i64) -> Result<Answer<()>, ServerFnError> {
    with_lab(Role::Admin, |lab| async move {
        lab.withdraw_invitation(id).await
    })
    .await
}

#[server(prefix = "/ui", endpoint = "set-role", input = Json)]
pub async fn set_role(id: PersonId, role: Option<Role>) -> Result<Answer<()>, ServerFnError> {
    with_lab(
        Role::Admin,
        |lab| async move { lab.set_role(id, role).await },
    )
    .await
}

#[server(prefix = "/ui", endpoint = "change-password", input = Json)]
pub async fn change_password(current: String, new: String) -> Result<Answer<()>, ServerFnError> {
    with_lab(Role::Reviewer, |lab| async move {
        lab.change_password(&current, &new).await
    })
    .await
}

#[server(prefix = "/ui", endpoint = "tokens", input = Json)]
pub async fn list_tokens() -> Result<Answer<Vec<ApiToken>>, ServerFnError> {
    with_lab(Role::Reviewer, |lab| async move { lab.tokens().await }).await
}

#[server(prefix = "/ui", endpoint = "create-token", input = Json)]
pub async fn create_token(name: String) -> Result<Answer<NewToken>, ServerFnError> {
    with_lab(Role::Reviewer, |lab| async move {
        lab.create_token(&name).await
    })
    .await
}

#[server(prefix = "/ui", endpoint = "revoke-token", input = Json)]
pub async fn revoke_token(id: i64) -> Result<Answer<()>, ServerFnError> {
    with_lab(
        Role::Reviewer,
        |lab| async move { lab.revoke_token(id).await },
    )
    .await
}

#[server(prefix = "/ui", endpoint = "shares", input = Json)]
pub async fn list_shares(page: u32) -> Result<Answer<Page<Share>>, ServerFnError> {
    with_lab(Role::Member, |lab| async move {
        Ok(Page::of(lab.shares().await?, page, 50))
    })
    .await
}

#[server(prefix = "/ui", endpoint = "subject-shares", input = Json)]
pub async fn list_subject_shares(subject: Subject) -> Result<Answer<Vec<Share>>, ServerFnError> {
    with_lab(Role::Member, |lab| async move {
        let mut shares = lab.shares().await?;
        shares.retain(|share| share.subject.is_equivalent_to(&subject));
        Ok(shares)
    })
    .await
}

#[server(prefix = "/ui", endpoint = "share", input = Json)]
pub async fn create_share(request: ShareRequest) -> Result<Answer<NewLink>, ServerFnError> {
    with_lab(Role::Member, |lab| async move { lab.share(&request).await }).await
}

#[server(prefix = "/ui", endpoint = "change-share", input = Json)]
pub async fn change_share(id: i64, change: ShareChange) -> Result<Answer<()>, ServerFnError> {
    with_lab(Role::Member, |lab| async move {
        lab.change_share(id, change).await
    })
    .await
}

#[server(prefix = "/ui", endpoint = "revoke-share", input = Json)]
pub async fn revoke_share(id: i64) -> Result<Answer<()>, ServerFnError> {
    with_lab(
        Role::Member,
        |lab| async move { lab.revoke_share(id).await },
    )
    .await
}
