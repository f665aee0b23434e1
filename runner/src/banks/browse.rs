//! Listing banks and searching their questions.

use medladder_banks::BuiltIn;
use medladder_core::view::Page;
use medladder_core::view::banks::{BankListing, BankQuery, BankQuestions};

use super::Benchmark;
use crate::{Lab, LabError, Result};

const QUESTIONS_PER_PAGE: u32 = 25;
const MAX_SEARCH_LENGTH: usize = 200;

impl Lab {
    /// The built-in benchmarks, then the imported ones, each with its versions.
    pub async fn bank_listings(&self) -> Result<Vec<BankListing>> {
        let choices = self.benchmarks().await?;
        let stored = self.store.bank_versions().await?;
        let mut listings = Vec::new();
        for choice in choices {
            let versions = stored.iter().filter(|stored| stored.name == choice.name);
            let (family, credit) = match (versions.clone().next(), BuiltIn::named(&choice.name)) {
                (Some(current), _) => (current.family, current.version.credit.clone()),
                (None, Some(built_in)) => (built_in.family, Some(built_in.credit.to_owned())),
                (None, None) => continue,
            };
            listings.push(BankListing {
                versions: versions.map(|stored| stored.version.clone()).collect(),
                name: choice.name,
                title: choice.title,
                family,
                credit,
                scored: choice.scored,
                pool: choice.pool,
                download_bytes: choice.download_bytes,
            });
        }
        Ok(listings)
    }

    pub async fn bank_listing(&self, name: &str) -> Result<BankListing> {
        let mut listings = self.bank_listings().await?.into_iter();
        let listing = listings.find(|listing| listing.name == name);
        listing.ok_or_else(|| LabError::NotFound(format!("There is no benchmark named {name:?}.")))
    }

    /// Downloads a built-in benchmark, and returns once it is stored. One that is here stays as it is.
    pub async fn download_bank(&self, name: &str) -> Result<BankListing> {
        self.bank_listing(name).await?;
        if let Benchmark::ToDownload(built_in) = self.benchmark(name).await? {
            let bank = built_in.fetch(&|_, _| {}).await?;
            self.store.save_bank(name, &bank).await?;
        }
        self.bank_listing(name).await
    }

    /// A page of a bank's questions. A benchmark that is still to be downloaded is refused.
    pub async fn bank_questions(&self, name: &str, query: &BankQuery) -> Result<BankQuestions> {
        if query.search.chars().count() > MAX_SEARCH_LENGTH {
            return Err(LabError::Refused(format!(
                "A search can have up to {MAX_SEARCH_LENGTH} characters."
            )));
        }
        self.bank_listing(name).await?;
        self.bank_here(name).await?;
        let mut versions = self.store.bank_versions().await?.into_iter();
        let shown = versions
            .find(|stored| {
                stored.name == name
                    && query
                        .version
                        .is_none_or(|number| number == stored.version.number)
            })
            .ok_or_else(|| {
                LabError::NotFound(format!("The benchmark {name} has no such version."))
            })?;
        let words = Vec::from_iter(query.search.split_whitespace());
        let topic = query.topic.as_deref().filter(|topic| !topic.is_empty());
        let (ids, topics) = futures::try_join!(
            self.store
                .find_questions(shown.bank_id, query.part, topic, &words),
            self.store.bank_topics(shown.bank_id, query.part),
        )?;
        let page = Page::of(ids, query.page, QUESTIONS_PER_PAGE);
        let questions = self.store.questions(&page.items).await?;
        Ok(BankQuestions {
            bank: self.bank_listing(name).await?,
            version: shown.version.number,
            topics,
            questions: page.with_items(
                questions
                    .into_iter()
                    .map(|stored| stored.question)
                    .collect(),
            ),
        })
    }
}
