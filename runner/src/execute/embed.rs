//! Embeds what has no embedding yet. As a run's first phase, it also finds each question's neighbours.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use medladder_core::question::Question;
use medladder_core::run::Phase;
use medladder_core::strategy::ExampleSource;
use medladder_core::teaching::CANDIDATES_PER_SHOT;
use medladder_core::view::LongStems;
use medladder_models::{Embedder, ResolvedEmbedder};
use medladder_store::{SettingsId, StoredEmbedding, StoredQuestion};
use ndarray::{Array2, ArrayView1, Axis};
use serde_json::json;

use super::Job;
use super::workload::Workload;
use crate::neighbours::nearest;

const TEXTS_PER_BATCH: usize = 128;

/// While one batch is stored and the next tokenised, another keeps the device busy.
const BATCHES_IN_FLIGHT: usize = 3;

/// What of a question is embedded.
#[derive(Clone, Copy)]
pub enum Text {
    Stem,
    AnswerAndStem,
}

impl Text {
    fn of(self, question: &Question) -> String {
        match self {
            Self::Stem => question.stem.clone(),
            // The answer goes first, since a long text loses its end.
            Self::AnswerAndStem => {
                let answer = &question.options[question.gold.index()];
                format!("{answer}\n{}", question.stem)
            }
        }
    }
}

/// The questions of one bank that are wanted.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub bank_id: i64,
    pub scored: &'a [StoredQuestion],
    pub pool: &'a [StoredQuestion],
}

impl<'a> Wanted<'a> {
    fn of(workload: &'a Workload) -> Self {
        Self {
            bank_id: workload.bank.id,
            scored: &workload.questions,
            pool: &workload.pool,
        }
    }

    fn all(self) -> impl Iterator<Item = &'a StoredQuestion> {
        self.scored.iter().chain(self.pool)
    }
}

/// One embedder's stored embeddings of one kind of text.
pub struct Embeddings<'a> {
    job: &'a Job,
    embedder: &'a ResolvedEmbedder,
    text: Text,
    pub id: SettingsId,
}

pub async fn find_neighbours(
    job: &Job,
    embedder: &ResolvedEmbedder,
    workloads: &mut [Workload],
) -> Result<()> {
    let embeddings = Embeddings::new(job, embedder, Text::Stem).await?;
    let wanted = Vec::from_iter(workloads.iter().map(Wanted::of));
    embeddings.complete(&wanted).await?;
    let nearest_strategies = job
        .run
        .spec
        .strategies
        .iter()
        .filter(|strategy| strategy.examples == ExampleSource::Nearest);
    let count = CANDIDATES_PER_SHOT
        * nearest_strategies
            .map(|strategy| usize::from(strategy.shots))
            .max()
            .unwrap_or(0);
    for workload in workloads {
        let (vectors, long) = embeddings.load(Wanted::of(workload)).await?;
        job.lab
            .store
            .save_long_stems(job.run.id, workload.position, long)
            .await?;
        let list_keys = |questions: &[StoredQuestion]| {
            Vec::from_iter(questions.iter().map(|stored| stored.question.overlap_key()))
        };
        let (scored, pooled) = (list_keys(&workload.questions), list_keys(&workload.pool));
        workload.neighbours = tokio::task::spawn_blocking(move || {
            let (questions, pool) = vectors.view().split_at(Axis(0), scored.len());
            nearest(questions, pool, count, |question, candidate| {
                !scored[question].overlaps(pooled[candidate])
            })
        })
        .await?;
    }
    Ok(())
}

impl<'a> Embeddings<'a> {
    pub async fn new(job: &'a Job, embedder: &'a ResolvedEmbedder, text: Text) -> Result<Self> {
        let (store, identity) = (&job.lab.store, embedder.identity());
        let id = match text {
            Text::Stem => store.save_settings(&identity).await?,
            Text::AnswerAndStem => {
                let settings = json!({"embedder": identity, "text": "answer and stem"});
                store.save_settings(&settings).await?
            }
        };
        Ok(Self {
            job,
            embedder,
            text,
            id,
        })
    }

    /// Loads the embedder only if something is missing.
    pub async fn complete(&self, wanted: &[Wanted<'_>]) -> Result<()> {
        let store = &self.job.lab.store;
        let mut missing = Vec::new();
        for wanted in wanted {
            let embedded: HashSet<i64> =
                HashSet::from_iter(store.embedded_questions(self.id, wanted.bank_id).await?);
            missing.extend(wanted.all().filter(|stored| !embedded.contains(&stored.id)));
        }
        if missing.is_empty() {
            return Ok(());
        }
        self.job.meter.begin(Phase::Embedding, 0, missing.len());
        let (embedder, _devices) = self.job.embedder(self.embedder).await?;
        let batches: Vec<_> = missing
            .chunks(TEXTS_PER_BATCH)
            .map(|batch| self.embed_batch(&embedder, batch))
            .collect();
        let embedded = stream::iter(batches)
            .buffer_unordered(BATCHES_IN_FLIGHT)
            .try_collect()
            .await;
        embedder.shut_down().await;
        embedded
    }

    async fn embed_batch(&self, embedder: &Embedder, batch: &[&StoredQuestion]) -> Result<()> {
        let texts = Vec::from_iter(batch.iter().map(|stored| self.text.of(&stored.question)));
        let embeddings = batch.iter().zip(embedder.embed(&texts).await?);
        let embeddings: Vec<_> = embeddings
            .map(|(stored, embedding)| StoredEmbedding {
                question_id: stored.id,
                vector: embedding.vector,
                truncated: embedding.truncated,
            })
            .collect();
        let Job { lab, meter, .. } = self.job;
        lab.store.save_embeddings(self.id, &embeddings).await?;
        meter.advance(batch.len());
        Ok(())
    }

    /// A row for each scored question, then for each of the pool; and how many texts were too long.
    pub async fn load(&self, wanted: Wanted<'_>) -> Result<(Array2<f32>, LongStems)> {
        let rows: HashMap<i64, usize> = wanted.all().map(|stored| stored.id).zip(0..).collect();
        let mut vectors = Array2::zeros((0, 0));
        let mut long = LongStems { scored: 0, pool: 0 };
        let take = |embedding: StoredEmbedding| {
            let Some(&row) = rows.get(&embedding.question_id) else {
                return;
            };
            if vectors.is_empty() {
                vectors = Array2::zeros((rows.len(), embedding.vector.len()));
            }
            vectors
                .row_mut(row)
                .assign(&ArrayView1::from(&embedding.vector));
            *if row < wanted.scored.len() {
                &mut long.scored
            } else {
                &mut long.pool
            } += u32::from(embedding.truncated);
        };
        let store = &self.job.lab.store;
        store.read_embeddings(self.id, wanted.bank_id, take).await?;
        Ok((vectors, long))
    }
}
