//! Naming, tagging, archiving and deleting runs.

use std::collections::BTreeSet;
use std::time::Duration;

use medladder_core::labels::{LabelChange, LabelsInUse, tag_key};
use medladder_core::run::RunId;
use medladder_core::spec::validate_name;

use crate::{Claim, Lab, LabError, Result};

const MAX_TAGS: usize = 20;

/// The owner of a run that has just been stopped needs a moment to notice.
const CLAIM_TRIES: u32 = 20;
const CLAIM_PAUSE: Duration = Duration::from_millis(100);

impl Lab {
    pub async fn labels_in_use(&self) -> Result<LabelsInUse> {
        Ok(self.store.labels_in_use().await?)
    }

    pub async fn label(&self, id: RunId, change: LabelChange) -> Result<()> {
        let mut spec = self.run(id).await?.spec;
        let one_line = |name: String| medladder_core::format::one_line(&name);
        let keys = |tags: &[String]| Vec::from_iter(tags.iter().map(|tag| tag_key(tag)));
        let change = LabelChange {
            name: change.name.map(one_line),
            add_tags: keys(&change.add_tags),
            remove_tags: keys(&change.remove_tags),
            archived: change.archived,
        };
        if change.name.as_ref().is_some_and(|name| !name.is_empty()) {
            spec.name.clone_from(&change.name);
            spec.validate()?;
        }
        let mut tags = BTreeSet::from_iter(self.store.run_tags(id).await?);
        tags.retain(|tag| !change.remove_tags.contains(tag));
        for tag in &change.add_tags {
            validate_name("a tag", tag)?;
            tags.insert(tag.clone());
            if tags.len() > MAX_TAGS {
                return Err(LabError::Refused(format!(
                    "A run can have up to {MAX_TAGS} tags. Remove one first."
                )));
            }
        }
        Ok(self.store.label_run(id, &change).await?)
    }

    /// `confirmation` must be the run's number. What other runs reuse of it stays theirs.
    pub async fn delete_run(&self, id: RunId, confirmation: &str) -> Result<()> {
        let is_under_way = || {
            LabError::Refused(format!(
                "Run {id} is queued or running. Pause or cancel it before deleting it."
            ))
        };
        if self.run(id).await?.status.is_active() {
            return Err(is_under_way());
        }
        if confirmation.trim() != id.to_string() {
            return Err(LabError::Refused(format!(
                "Deleting cannot be undone. Confirm it with the run's number, {id}."
            )));
        }
        let _claim = self.claim_stopped(id).await?;
        if self.store.delete_run(id).await? {
            tracing::info!(run = id, "deleted");
            return Ok(());
        }
        // Someone has deleted or resumed it meanwhile.
        self.run(id).await?;
        Err(is_under_way())
    }

    async fn claim_stopped(&self, id: RunId) -> Result<Claim> {
        for _ in 0..CLAIM_TRIES {
            if let Some(claim) = self.try_claim(id)? {
                return Ok(claim);
            }
            tokio::time::sleep(CLAIM_PAUSE).await;
        }
        Err(LabError::Refused(format!(
            "A process is still working on run {id}. Pause its probes, if it has any, and try again."
        )))
    }
}
