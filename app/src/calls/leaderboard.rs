//! What the leaderboard asks of the server.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
#[cfg(feature = "ssr")]
use medladder_core::access::Role;
use medladder_core::leaderboard::{Leaderboard, LeaderboardQuery};
#[cfg(feature = "ssr")]
use medladder_runner::LabError;

use super::Answer;
#[cfg(feature = "ssr")]
use super::with_lab;

#[server(prefix = "/ui", endpoint = "leaderboard", input = Json)]
pub async fn load_leaderboard(
    query: LeaderboardQuery,
) -> Result<Answer<Leaderboard>, ServerFnError> {
    with_lab(Role::Reviewer, |lab| async move {
        match lab.leaderboard(&query).await {
            // A board disappears with its last run. The page says that it shows another.
            Err(LabError::NotFound(_)) if query.board.is_some() => {
                let default_board = LeaderboardQuery {
                    board: None,
                    page: None,
                    ..query
                };
                lab.leaderboard(&default_board).await
            }
            result => result,
        }
    })
    .await
}
