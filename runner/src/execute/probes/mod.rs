//! Executes a probe: fills the results that were opened when it was queued.

mod leakage;
mod map;
mod memorisation;
mod poll;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use medladder_core::probes::{Failure, ProbeKind, ProbeSummary};
use medladder_core::question::Question;
use medladder_core::run::Phase;
use medladder_core::template::CompiledTemplates;
use medladder_models::{LanguageModel, ResolvedEmbedder, ResolvedModel};
use medladder_store::probes::{OpenItem, ProbeItem, ProbeKey};
use medladder_store::{BankInfo, RunBenchmark, SettingsId, StoredQuestion};
use tokio::sync::Mutex;

use super::budget::Speaker;
use super::failures::RequestFailure;
use super::{Job, ModelChanged, is_too_long, run_all};
use crate::cast::pinned;

/// What a probe has left to do on one benchmark.
struct Remainder {
    /// In the spec's list of benchmarks.
    position: u32,
    bank: BankInfo,
    /// All that the run scored, by row.
    questions: Vec<StoredQuestion>,
    open: Vec<Open>,
}

#[derive(Clone, Copy)]
struct Open {
    item: ProbeItem,
    /// Of its question, in the remainder.
    position: usize,
    /// As in `OpenItem`.
    first_attempt: u32,
    next_attempt: u32,
}

/// The run's model, loaded.
struct Examiner {
    job: Arc<Job>,
    subject: ResolvedModel,
    model: Arc<dyn LanguageModel>,
    model_id: SettingsId,
    /// Whether any question of this probe has had a reply.
    has_replies: AtomicBool,
    /// The items whose requests failed while the probe went on.
    deferred: Mutex<Vec<(ProbeItem, anyhow::Error)>>,
}

pub async fn work(job: Arc<Job>, probe: ProbeSummary) -> Result<()> {
    let key = ProbeKey {
        run: probe.run,
        kind: probe.kind,
    };
    let remainders = remainders(&job, key).await?;
    if remainders.is_empty() {
        return Ok(());
    }
    match probe.kind {
        ProbeKind::Map => map::draw(&job, &embedder(&job, &probe).await?, &remainders).await,
        ProbeKind::Leakage => {
            leakage::search(&job, &embedder(&job, &probe).await?, &remainders).await
        }
        ProbeKind::Confidence | ProbeKind::ThinkingOrder | ProbeKind::Memorisation => {
            let (done, total) = (probe.done as usize, probe.total as usize);
            job.meter.begin(Phase::Evaluating, done, total);
            Examiner::load(job, probe.done > 0)
                .await?
                .ask_all(remainders)
                .await
        }
    }
}

async fn remainders(job: &Job, key: ProbeKey) -> Result<Vec<Remainder>> {
    let store = &job.lab.store;
    let mut remainders = Vec::new();
    for RunBenchmark { position, bank, .. } in store.run_benchmarks(key.run).await? {
        let items = store.open_probe_items(key, position).await?;
        if items.is_empty() {
            continue;
        }
        let questions = store.run_questions(key.run, position).await?;
        let positions: HashMap<i64, usize> =
            questions.iter().map(|stored| stored.id).zip(0..).collect();
        let open = items.into_iter().map(
            |OpenItem {
                 item,
                 first_attempt,
                 next_attempt,
             }| Open {
                item,
                position: positions[&item.question_id],
                first_attempt,
                next_attempt,
            },
        );
        remainders.push(Remainder {
            position,
            bank,
            open: open.collect(),
            questions,
        });
    }
    Ok(remainders)
}

async fn embedder(job: &Job, probe: &ProbeSummary) -> Result<ResolvedEmbedder> {
    let identity = (probe.embedder.as_ref()).context("The probe has no record of its embedder")?;
    let device = job.run.spec.model.device.as_deref();
    let embedder =
        ResolvedEmbedder::resolve(&identity.id, Some(&identity.revision), device).await?;
    ensure!(embedder.identity() == *identity, ModelChanged);
    Ok(embedder)
}

impl Examiner {
    async fn load(job: Arc<Job>, has_replies: bool) -> Result<Self> {
        let identity = &job.run.provenance.model;
        let subject = ResolvedModel::resolve(&pinned(&job.run.spec.model, Some(identity))).await?;
        ensure!(subject.identity() == identity, ModelChanged);
        Ok(Self {
            model: job.language_model(&subject).await?,
            model_id: job.lab.store.save_settings(identity).await?,
            has_replies: has_replies.into(),
            deferred: Mutex::default(),
            subject,
            job,
        })
    }

    async fn ask_all(self, remainders: Vec<Remainder>) -> Result<()> {
        let examiner = Arc::new(self);
        let spec = &examiner.job.run.spec;
        let mut asks = Vec::new();
        for remainder in remainders {
            let templates = CompiledTemplates::new(&spec.templates, &[], remainder.bank.family)?;
            let shared = Arc::new((remainder.questions, templates));
            asks.extend((remainder.open.into_iter()).map(|open| (Arc::clone(&shared), open)));
        }
        let tasks = asks.into_iter().map(|(shared, open)| {
            let examiner = Arc::clone(&examiner);
            async move {
                let (questions, templates) = &*shared;
                let question = &questions[open.position].question;
                examiner.ask(templates, question, open).await
            }
        });
        run_all(tasks, examiner.model.questions_in_flight()).await?;
        examiner.conclude_deferred().await
    }

    /// A rejected question is recorded as blocked, and can be asked again. An unanswered one pauses the probe.
    async fn conclude_deferred(&self) -> Result<()> {
        let has_replies = self.has_replies.load(Ordering::Relaxed);
        let mut result = Ok(());
        for (item, error) in std::mem::take(&mut *self.deferred.lock().await) {
            if has_replies && RequestFailure::classify(&error) == Some(RequestFailure::Rejected) {
                self.give_up(item, Failure::Blocked).await?;
            } else {
                result = Err(error);
            }
        }
        result
    }

    async fn ask(
        &self,
        templates: &CompiledTemplates,
        question: &Question,
        open: Open,
    ) -> Result<()> {
        let asked = match open.item.probe.kind {
            ProbeKind::Memorisation => self.test_memory(question, open).await,
            _ => self.poll(templates, question, open).await,
        };
        match asked {
            Err(error) if is_too_long(&error) => self.give_up(open.item, Failure::TooLong).await?,
            Err(error) => {
                let in_flight = self.model.questions_in_flight();
                let is_own_failure = RequestFailure::classify(&error).is_some_and(|failure| {
                    !self
                        .job
                        .failures
                        .record_failure(open.item.question_id, failure, in_flight)
                });
                if !is_own_failure {
                    return Err(error);
                }
                self.deferred.lock().await.push((open.item, error));
                return Ok(());
            }
            Ok(()) => {
                self.has_replies.store(true, Ordering::Relaxed);
                self.job.failures.record_success();
            }
        }
        self.job.meter.advance(1);
        Ok(())
    }

    async fn give_up(&self, item: ProbeItem, failure: Failure) -> Result<()> {
        let verdicts = [(item, Err(failure))];
        Ok(self.job.lab.store.save_verdicts(&verdicts).await?)
    }

    fn speaker(&self) -> Speaker<'_> {
        Speaker {
            model: &*self.model,
            id: self.model_id,
            prices: self.job.run.spec.model.prices,
        }
    }
}

/// Keeps one question's requests on one engine, where their prefixes are.
fn group(item: ProbeItem) -> u64 {
    item.question_id as u64
}
