//! Finds the published figures for a bank, by the content of its scored questions.

use std::collections::BTreeMap;

use medladder_core::published::{OfficialTestSet, Published, list_figures};
use tokio::sync::Mutex;

use crate::{Lab, Result};

/// By the bank's data hash. Only banks with the size of an official test set get an entry.
static RECOGNISED: Mutex<BTreeMap<String, Option<OfficialTestSet>>> =
    Mutex::const_new(BTreeMap::new());

impl Lab {
    /// Empty unless the bank's scored questions are an official test set.
    pub(crate) async fn list_published_figures(
        &self,
        bank_id: i64,
        data_hash: &str,
        scored_count: u32,
    ) -> Result<Vec<Published>> {
        if !OfficialTestSet::any_has_size(scored_count) {
            return Ok(Vec::new());
        }
        let mut recognised = RECOGNISED.lock().await;
        if !recognised.contains_key(data_hash) {
            let (scored, _) = self.store.bank_entries(bank_id).await?;
            let ids = Vec::from_iter(scored.iter().map(|entry| entry.id));
            let questions = self.store.questions(&ids).await?;
            let test_set =
                OfficialTestSet::recognise(questions.iter().map(|stored| &stored.question));
            recognised.insert(data_hash.to_owned(), test_set);
        }
        Ok(recognised[data_hash].map(list_figures).unwrap_or_default())
    }
}
