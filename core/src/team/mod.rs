//! People, their invitations and tokens, and share links. Times are seconds since 1970, UTC.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Deserializer, Serialize};

use crate::access::{PersonId, Role, Subject};

pub const LONGEST_NAME: usize = 60;
pub const SHORTEST_PASSWORD: usize = 10;
pub const INVITATION_DAYS: u32 = 7;
pub const USUAL_SHARE_DAYS: u32 = 30;

/// Without stray spaces. Absent if it is empty, too long or has invisible signs, with which it could pass for another.
pub fn tidy_name(name: &str) -> Option<String> {
    static INVISIBLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\p{Other}").expect("the pattern is valid"));
    let name = crate::format::one_line(name);
    ((1..=LONGEST_NAME).contains(&name.chars().count()) && !INVISIBLE.is_match(&name))
        .then_some(name)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Team {
    pub people: Vec<Account>,
    /// Those that can still be used.
    pub invitations: Vec<Invitation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Account {
    pub id: PersonId,
    pub name: String,
    /// Null for someone who has been deactivated.
    pub role: Option<Role>,
    pub created_at: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Invitation {
    pub id: i64,
    pub role: Role,
    /// Null for the command line.
    pub created_by: Option<String>,
    pub expires_at: i64,
}

/// What opening an invitation's link does.
#[derive(Clone, Debug, PartialEq)]
pub enum Admission {
    Owner,
    Newcomer(Role),
    NewPassword { name: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ApiToken {
    pub id: i64,
    pub name: String,
    pub created_at: i64,
}

/// Only a hash of the token is kept, so it is told this once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct NewToken {
    pub id: i64,
    pub token: String,
}

/// Only a hash of the link's secret is kept, so it is told this once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct NewLink {
    pub id: i64,
    /// To follow the server's address.
    pub path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ShareTerms {
    /// Also shows failure tags, the reasons for flags and rulings, and names.
    pub with_comments: bool,
    /// From now until the link expires; null for never.
    pub days: Option<u32>,
}

impl Default for ShareTerms {
    fn default() -> Self {
        Self {
            with_comments: false,
            days: Some(USUAL_SHARE_DAYS),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ShareRequest {
    pub subject: Subject,
    /// The query string of the view that the link opens on, such as `show=wrong`.
    #[serde(default)]
    pub view: String,
    /// Tells the team whom the link is for. Its visitors do not see it.
    #[serde(default)]
    pub label: String,
    #[serde(default)]
    pub terms: ShareTerms,
}

/// A field that is left out keeps its value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ShareChange {
    pub label: Option<String>,
    pub with_comments: Option<bool>,
    /// From now until the link expires; null for never.
    #[serde(
        deserialize_with = "deserialize_present",
        skip_serializing_if = "Option::is_none"
    )]
    #[schema(value_type = Option<u32>)]
    pub days: Option<Option<u32>>,
}

/// Distinguishes null from an absent field.
fn deserialize_present<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Option<u32>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

impl From<ShareTerms> for ShareChange {
    fn from(terms: ShareTerms) -> Self {
        Self {
            label: None,
            with_comments: Some(terms.with_comments),
            days: Some(terms.days),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Share {
    pub id: i64,
    /// Empty if it has none.
    pub label: String,
    pub subject: Subject,
    pub view: String,
    pub with_comments: bool,
    /// Null for the command line.
    pub created_by: Option<String>,
    pub created_at: i64,
    pub expires_at: Option<i64>,
}

/// What a chat program shows for a share link.
#[derive(Clone, Debug, PartialEq)]
pub struct Teaser {
    pub title: String,
    pub description: String,
}
