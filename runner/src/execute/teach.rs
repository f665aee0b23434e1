//! The second phase: gets an explanation for each example that a prompt needs.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail, ensure};
use futures::future::try_join_all;
use medladder_core::generation::FinishReason;
use medladder_core::prompt::{landmarks, segments};
use medladder_core::run::Phase;
use medladder_core::teaching::assess;
use medladder_models::ResolvedModel;
use medladder_store::{SettingsId, Source, StoredQuestion};

use super::budget::Speaker;
use super::failures::RequestFailure;
use super::workload::{Workload, open_questions};
use super::{Job, NoRoom, Pause, examples, is_too_long, run_all};
use crate::cast::build_reuse_key;
use crate::teacher::TeacherContext;

/// Each asks for several explanations at once, which is enough to fill several GPUs.
const QUESTIONS_IN_FLIGHT: usize = 128;

pub enum Explainer {
    Pool,
    Teacher(Box<Teacher>),
}

pub struct Teacher {
    model: ResolvedModel,
    model_id: SettingsId,
    /// Under which its tries are kept.
    id: SettingsId,
}

pub async fn explain_examples(
    job: &Arc<Job>,
    explainer: &Arc<Explainer>,
    workloads: &[Arc<Workload>],
) -> Result<()> {
    let strategies = &job.run.spec.strategies;
    let list_explained = |workload: &Workload, question: usize| {
        let open = workload.open_strategies(question);
        Vec::from_iter(open.filter(|&strategy| strategies[strategy].needs_explanations()))
    };
    let open = Vec::from_iter(
        open_questions(workloads)
            .into_iter()
            .map(|(workload, question)| {
                let explained = list_explained(&workload, question);
                (workload, question, explained)
            }),
    );
    let shots = open.iter().flat_map(|(_, _, explained)| explained);
    let shot_count = shots
        .map(|&strategy| usize::from(strategies[strategy].shots))
        .sum();
    if shot_count == 0 {
        return Ok(());
    }
    job.meter.begin(Phase::Teaching, 0, shot_count);
    // By workload, then by strategy: the prompts that have no example.
    let counters = (0..workloads.len() * strategies.len()).map(|_| AtomicUsize::new(0));
    let empty_counts = Arc::<[_]>::from_iter(counters);
    let tasks = open.into_iter().map(|(workload, question, explained)| {
        let (job, explainer, empty_counts) = (
            Arc::clone(job),
            Arc::clone(explainer),
            Arc::clone(&empty_counts),
        );
        async move {
            let strategies = &job.run.spec.strategies;
            let choices = Vec::from_iter(explained.iter().map(|&strategy| {
                examples::choose(
                    &job,
                    &explainer,
                    &workload,
                    question,
                    &strategies[strategy],
                    || job.meter.advance(1),
                )
            }));
            for (examples, strategy) in try_join_all(choices).await?.into_iter().zip(explained) {
                job.meter.advance(examples.shortfall.missing as usize);
                let index = workload.position as usize * strategies.len() + strategy;
                empty_counts[index].fetch_add(examples.shots.is_empty().into(), Ordering::Relaxed);
            }
            Ok(())
        }
    });
    run_all(tasks, QUESTIONS_IN_FLIGHT).await?;
    job.require_no_failures().await?;
    for (workload, empty_counts) in workloads.iter().zip(empty_counts.chunks(strategies.len())) {
        for (strategy, empty_count) in strategies.iter().zip(empty_counts) {
            let (empty_count, question_count) = (
                empty_count.load(Ordering::Relaxed),
                workload.questions.len(),
            );
            if 2 * empty_count > question_count {
                bail!(Pause(format!(
                    "{empty_count} of the {question_count} prompts of {} on {} would have no examples, so the score would not measure that strategy. {}",
                    strategy.name,
                    workload.bank.name,
                    explainer.describe_remedy(),
                )));
            }
        }
    }
    Ok(())
}

impl Explainer {
    pub async fn new(job: &Job, teacher: Option<ResolvedModel>) -> Result<Self> {
        let Some(model) = teacher else {
            return Ok(Self::Pool);
        };
        let id = job
            .run
            .teacher
            .context("The run has no record of its teacher")?;
        let model_id = job
            .lab
            .store
            .save_settings(&build_reuse_key(&job.run.provenance, model.identity()))
            .await?;
        Ok(Self::Teacher(Box::new(Teacher {
            model,
            model_id,
            id,
        })))
    }

    fn describe_remedy(&self) -> &'static str {
        match self {
            Self::Pool => {
                "The pool has too few explanations. Clone the run with a model as the teacher."
            }
            Self::Teacher(_) => {
                "The teacher gave too few usable explanations. If its provider refused the prompts, check the account and resume. Otherwise clone the run with another teacher, prompt format or reply limit."
            }
        }
    }

    /// A pool question's explanation, if a good one can be had. It is sought once, however many ask.
    pub async fn explain<'a>(
        &self,
        job: &Job,
        workload: &'a Workload,
        position: usize,
    ) -> Result<Option<&'a str>> {
        let example = &workload.pool[position];
        let explanation = match self {
            Self::Pool => &example.question.explanation,
            Self::Teacher(teacher) => {
                workload.explanations[position]
                    .get_or_try_init(|| teacher.explain(job, workload, example))
                    .await?
            }
        };
        Ok(explanation
            .as_deref()
            .filter(|text| !text.trim().is_empty()))
    }
}

impl Teacher {
    async fn explain(
        &self,
        job: &Job,
        workload: &Workload,
        example: &StoredQuestion,
    ) -> Result<Option<String>> {
        let store = &job.lab.store;
        store.use_lesson(job.run.id, example.id).await?;
        loop {
            let lesson = store.lesson(self.id, example.id).await?;
            let Some(attempt) = lesson.get_next_attempt() else {
                return Ok(lesson.explanation);
            };
            let index = lesson.tries.len() as u32;
            match self
                .make_attempt(job, workload, example, attempt, index)
                .await
            {
                // The next execution asks again, since the refusal may have been lifted by then.
                Ok(FinishReason::Blocked) => return Ok(None),
                Ok(_) => job.failures.record_success(),
                Err(error) if is_too_long(&error) => return Ok(None),
                Err(error) if RequestFailure::classify(&error).is_none() => return Err(error),
                Err(error) => {
                    let name = format!(
                        "pool question #{} of {}",
                        example.question.row, workload.bank.name
                    );
                    let in_flight = job.language_model(&self.model).await?.questions_in_flight();
                    job.defer_question(example.id, name, error, in_flight)
                        .await?;
                    return Ok(None);
                }
            }
        }
    }

    /// `attempt` decides the seed and the sampling. `index` also counts the blocked attempts.
    async fn make_attempt(
        &self,
        job: &Job,
        workload: &Workload,
        example: &StoredQuestion,
        attempt: u8,
        index: u32,
    ) -> Result<FinishReason> {
        let (spec, store, question) = (&job.run.spec, &job.lab.store, &example.question);
        let context = TeacherContext {
            spec,
            model: &self.model,
            templates: &workload.templates,
        };
        let request = context.build_request(question, attempt)?;
        ensure!(request.decoding.max_tokens > 0, NoRoom);
        let stored = match spec.reuse {
            true => request.find_stored_reply(store, self.model_id).await?,
            false => None,
        };
        let (source, generation, _reservation) = match stored {
            Some((source, generation)) => (source, generation, None),
            None => {
                let model = job.language_model(&self.model).await?;
                let speaker = Speaker {
                    model: &*model,
                    id: self.model_id,
                    prices: spec.teacher_model().and_then(|teacher| teacher.prices),
                };
                let (generation, receipt, reservation) = job
                    .generate_or_block(speaker, &request.prompt, &request.decoding, example.id)
                    .await?;
                (Source::New(receipt), generation, reservation)
            }
        };
        let segments = segments(request.prompt.text(), landmarks(&[], question));
        let assessment = assess(&generation, question);
        let key = (self.id, example.id, index);
        store
            .save_teacher_try(
                key,
                source,
                &segments,
                &request.decoding,
                &generation,
                &assessment,
            )
            .await?;
        Ok(generation.finish_reason)
    }
}
