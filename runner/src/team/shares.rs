//! Read-only links for people without an account.

use medladder_core::access::{Role, Subject};
use medladder_core::filter::QuestionFilter;
use medladder_core::team::{self, LONGEST_NAME, NewLink, Share, ShareChange, ShareRequest};

use super::{found, secret};
use crate::{Lab, LabError, Result, benchmark_position};

const LONGEST_VIEW: usize = 4000;
const MOST_DAYS: u32 = 3650;

fn validate_days(days: Option<u32>) -> Result<()> {
    match days {
        Some(days) if !(1..=MOST_DAYS).contains(&days) => Err(LabError::Refused(format!(
            "`days` is {days}. It must be from 1 to {MOST_DAYS}, or null for a link that never expires."
        ))),
        _ => Ok(()),
    }
}

fn normalize_label(label: &str) -> Result<String> {
    if label.trim().is_empty() {
        return Ok(String::new());
    }
    team::tidy_name(label).ok_or_else(|| {
        LabError::Refused(format!(
            "A label can have up to {LONGEST_NAME} characters, and no control characters."
        ))
    })
}

impl Lab {
    pub async fn share(&self, request: &ShareRequest) -> Result<NewLink> {
        validate_days(request.terms.days)?;
        let request = &ShareRequest {
            label: normalize_label(&request.label)?,
            ..request.clone()
        };
        if request.view.len() > LONGEST_VIEW {
            return Err(LabError::Refused(format!(
                "A shared view has at most {LONGEST_VIEW} characters."
            )));
        }
        match &request.subject {
            Subject::Run(run) => drop(self.run(*run).await?),
            Subject::Question {
                run,
                benchmark,
                row,
            } => {
                self.question(*run, benchmark, *row, &QuestionFilter::default())
                    .await?;
            }
            Subject::Comparison {
                runs: [first, second],
                benchmark,
            } => {
                benchmark_position(&self.run(*first).await?, benchmark)?;
                self.run(*second).await?;
            }
        }
        let secret = secret::new()?;
        let saved = self
            .store
            .save_share(secret::hash(&secret), request, self.own_id());
        Ok(NewLink {
            id: saved.await?,
            path: format!("/share/{secret}"),
        })
    }

    /// Those that still work.
    pub async fn shares(&self) -> Result<Vec<Share>> {
        Ok(self.store.shares().await?)
    }

    /// Absent if it has expired or been revoked.
    pub async fn find_share(&self, link_secret: &str) -> Result<Option<Share>> {
        Ok(self.store.share(secret::hash(link_secret)).await?)
    }

    /// For the link's maker, who knows where it went, or an admin.
    pub async fn change_share(&self, id: i64, mut change: ShareChange) -> Result<()> {
        validate_days(change.days.flatten())?;
        change.label = change.label.as_deref().map(normalize_label).transpose()?;
        let only_by = self.own_id().filter(|_| !self.viewer().may(Role::Admin));
        found(
            self.store.change_share(id, &change, only_by).await?,
            "active link of yours with the id",
            id,
        )
    }

    pub async fn revoke_share(&self, id: i64) -> Result<()> {
        found(self.store.delete_share(id).await?, "share link", id)
    }
}
