//! The last phase. It goes question by question, since one question's strategies share most of their prompts.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use futures::future::try_join_all;
use medladder_core::generation::{Decoding, Generation};
use medladder_core::prompt::{landmarks, loglik_prompt, segments};
use medladder_core::question::Question;
use medladder_core::run::Phase;
use medladder_core::sample::question_seed;
use medladder_core::score::Shortfall;
use medladder_core::strategy::{Scoring, Strategy};
use medladder_core::vote::{Attempt, Conclusion, Decision, Vote, read_reply};
use medladder_models::{LanguageModel, ModelError, Rendered, ResolvedModel};
use medladder_store::{PromptId, ResultKey, SettingsId, Source, VotePlan};
use tokio::sync::Mutex;

use super::budget::{Reservation, Speaker};
use super::cut_offs::CutOffWatch;
use super::examples::{self, Examples};
use super::teach::Explainer;
use super::workload::{Workload, open_questions};
use super::{Job, NoRoom, NotANumber, Pause, is_too_long, join_all_results, run_all};
use crate::cast::build_reuse_key;
use crate::fit::{Asking, Fitted};

struct Evaluator {
    job: Arc<Job>,
    explainer: Arc<Explainer>,
    model: Arc<dyn LanguageModel>,
    /// By strategy: the model under that strategy's chat settings, and the id that its replies are stored under.
    configured_models: Vec<(ResolvedModel, SettingsId)>,
    /// By benchmark and strategy, for those whose cut-offs have not been accepted.
    watches: Mutex<HashMap<(u32, u32), CutOffWatch>>,
}

pub async fn evaluate(
    job: &Arc<Job>,
    subject: ResolvedModel,
    explainer: Arc<Explainer>,
    workloads: &[Arc<Workload>],
) -> Result<()> {
    let open = open_questions(workloads);
    if open.is_empty() {
        return Ok(());
    }
    let earlier = || {
        workloads
            .iter()
            .flat_map(|workload| workload.earlier.iter())
            .flat_map(|question| &question.marks)
    };
    job.meter.begin(
        Phase::Evaluating,
        earlier().flatten().count(),
        earlier().count(),
    );
    let mut configured_models = Vec::new();
    for strategy in &job.run.spec.strategies {
        let model = subject.for_strategy(strategy)?;
        let reuse_key = build_reuse_key(&job.run.provenance, model.identity());
        configured_models.push((model, job.lab.store.save_settings(&reuse_key).await?));
    }
    let evaluator = Arc::new(Evaluator {
        job: Arc::clone(job),
        explainer,
        model: job.language_model(&subject).await?,
        configured_models,
        watches: Mutex::new(watches(job, workloads).await?),
    });
    let tasks = open.into_iter().map(|(workload, question)| {
        let evaluator = Arc::clone(&evaluator);
        async move {
            let trials: Vec<_> = workload
                .open_strategies(question)
                .map(|strategy| Trial::new(&evaluator, &workload, question, strategy).run())
                .collect();
            try_join_all(trials).await.map(drop)
        }
    });
    run_all(tasks, evaluator.model.questions_in_flight()).await?;
    job.require_no_failures().await
}

async fn watches(
    job: &Job,
    workloads: &[Arc<Workload>],
) -> Result<HashMap<(u32, u32), CutOffWatch>> {
    let mut watches = HashMap::new();
    for workload in workloads {
        for (strategy, settings) in job.run.spec.strategies.iter().enumerate() {
            let mut watch = CutOffWatch::default();
            let earlier = workload.earlier.iter();
            for mark in earlier.filter_map(|question| question.marks[strategy].as_ref()) {
                watch.observe(
                    mark.decision.outcome,
                    mark.first_tries,
                    lacks_examples(settings, mark.shortfall),
                    0,
                );
            }
            watches.insert((workload.position, strategy as u32), watch);
        }
    }
    for accepted in job.lab.store.accepted_cut_offs(job.run.id).await? {
        watches.remove(&accepted);
    }
    Ok(watches)
}

fn lacks_examples(strategy: &Strategy, shortfall: Shortfall) -> bool {
    strategy.shots > 0 && shortfall.missing + shortfall.dropped >= strategy.shots.into()
}

/// One question under one strategy.
struct Trial<'a> {
    evaluator: &'a Evaluator,
    job: &'a Job,
    workload: &'a Workload,
    /// Of the question, in the workload.
    position: usize,
    question: &'a Question,
    strategy: &'a Strategy,
    configured_model: &'a ResolvedModel,
    model_id: SettingsId,
    key: ResultKey,
}

impl<'a> Trial<'a> {
    fn new(
        evaluator: &'a Evaluator,
        workload: &'a Workload,
        position: usize,
        strategy: usize,
    ) -> Self {
        let (job, stored) = (&*evaluator.job, &workload.questions[position]);
        let key = ResultKey {
            run: job.run.id,
            benchmark: workload.position,
            question_id: stored.id,
            strategy: strategy as u32,
        };
        Self {
            evaluator,
            job,
            workload,
            position,
            question: &stored.question,
            strategy: &job.run.spec.strategies[strategy],
            configured_model: &evaluator.configured_models[strategy].0,
            model_id: evaluator.configured_models[strategy].1,
            key,
        }
    }

    async fn run(self) -> Result<()> {
        let in_flight = self.evaluator.model.questions_in_flight();
        let result = match self.strategy.scoring {
            Scoring::Generate => self.generate().await,
            Scoring::Loglik => self
                .score()
                .await
                .map(|conclusion| (conclusion, Shortfall::default())),
        };
        let (conclusion, shortfall) = match result {
            Ok(finished) => finished,
            Err(error) => {
                let name = format!(
                    "question #{} of {}",
                    self.question.row, self.workload.bank.name
                );
                return self
                    .job
                    .defer_question(self.key.question_id, name, error, in_flight)
                    .await;
            }
        };
        self.job.failures.record_success();
        self.job.meter.advance(1);
        let mut watches = self.evaluator.watches.lock().await;
        let ResultKey {
            run,
            benchmark,
            strategy,
            ..
        } = self.key;
        let objection = watches.get_mut(&(benchmark, strategy)).and_then(|watch| {
            watch.observe(
                conclusion.decision.outcome,
                conclusion.first_tries,
                lacks_examples(self.strategy, shortfall),
                in_flight as u32,
            )
        });
        if let Some(problem) = objection {
            // Only one objection is shown, so no other may count as accepted.
            watches.clear();
            self.job
                .lab
                .store
                .accept_cut_offs(run, benchmark, strategy)
                .await?;
            let (strategy, benchmark) = (&self.strategy.name, &self.workload.bank.name);
            bail!(Pause(format!(
                "The score of {strategy} on {benchmark} would measure a limit and not the model: {problem}, or resume to go on as it is."
            )));
        }
        Ok(())
    }

    /// Keeps one question's requests on one engine, where their prefixes are.
    fn group(&self) -> u64 {
        self.key.question_id as u64
    }

    async fn score(&self) -> Result<Conclusion> {
        let prompt = loglik_prompt(self.workload.bank.family, self.question);
        let request = (self.job).score(&*self.evaluator.model, &prompt, self.group());
        let (scores, seconds, _reservation) = request.await?;
        let (values, conclusion) = match scores {
            Ok(scores) => {
                let decision =
                    Decision::from_loglikelihoods(&scores.loglikelihoods, self.question.gold)
                        .ok_or(NotANumber)?;
                (
                    Some(scores.loglikelihoods),
                    Conclusion::without_replies(decision, scores.prompt_tokens),
                )
            }
            Err(ModelError::TooLong { .. }) => {
                (None, Conclusion::without_replies(Decision::TOO_LONG, 0))
            }
            Err(error) => {
                let error = error.into();
                if !self.job.failures.should_block(self.key.question_id, &error) {
                    return Err(error);
                }
                (None, Conclusion::without_replies(Decision::BLOCKED, 0))
            }
        };
        let segments = segments(&prompt.context, landmarks(&[], self.question));
        self.job
            .lab
            .store
            .save_loglik(self.key, &segments, values.as_deref(), seconds, &conclusion)
            .await?;
        Ok(conclusion)
    }

    async fn generate(&self) -> Result<(Conclusion, Shortfall)> {
        let Self {
            evaluator,
            job,
            workload,
            question,
            strategy,
            ..
        } = *self;
        let examples = examples::choose(
            job,
            &evaluator.explainer,
            workload,
            self.position,
            strategy,
            || (),
        )
        .await?;
        let asking = Asking {
            spec: &job.run.spec,
            model: self.configured_model,
            templates: &workload.templates,
            strategy,
            question,
        };
        // An earlier start may have learnt from an endpoint how many examples fit, and its attempts answered that prompt.
        let was_started = !job.run.provenance.versions.is_empty();
        let mut dropped = if was_started {
            (job.lab.store.result(self.key).await?.shortfall.dropped as usize)
                .min(examples.shots.len())
        } else {
            0
        };
        let conclusion = loop {
            let fitted = asking.fit(&examples.shots, dropped)?;
            dropped = fitted.dropped;
            match self.cast_votes(&examples, &fitted).await {
                Ok(votes) => break Conclusion::from_votes(&votes, question.gold),
                Err(error) if !is_too_long(&error) => return Err(error),
                Err(_) if fitted.dropped == examples.shots.len() => {
                    break Conclusion::without_replies(Decision::TOO_LONG, 0);
                }
                Err(_) => dropped += 1,
            }
        };
        job.lab.store.finish_result(self.key, &conclusion).await?;
        Ok((
            conclusion,
            Shortfall {
                dropped: dropped as u32,
                ..examples.shortfall
            },
        ))
    }

    async fn cast_votes(&self, examples: &Examples<'_>, fitted: &Fitted) -> Result<Vec<Vote>> {
        let shots = &examples.shots[fitted.dropped..];
        let plans: Vec<_> = fitted
            .votes
            .iter()
            .map(|(order, prompt)| VotePlan {
                order,
                prompt: segments(prompt.text(), landmarks(shots, self.question)),
            })
            .collect();
        let shortfall = Shortfall {
            dropped: fitted.dropped as u32,
            ..examples.shortfall
        };
        let begun = self
            .job
            .lab
            .store
            .begin_result(
                self.key,
                &examples.references[fitted.dropped..],
                shortfall,
                &plans,
            )
            .await?;
        ensure!(fitted.max_tokens > 0, NoRoom);
        let votes = (0..).zip(begun).zip(&fitted.votes);
        let votes: Vec<_> = votes
            .map(|((number, (prompt_id, vote)), (_, prompt))| {
                self.cast_vote(number, vote, prompt_id, prompt, fitted.max_tokens)
            })
            .collect();
        join_all_results(votes).await
    }

    async fn cast_vote(
        &self,
        number: u8,
        mut vote: Vote,
        prompt_id: PromptId,
        prompt: &Rendered,
        max_tokens: u32,
    ) -> Result<Vote> {
        let spec = &self.job.run.spec;
        let seed = question_seed(spec.seed, self.question)
            .named("replies")
            .at(number);
        while vote.is_open(spec.tries) {
            let position = vote.attempts.len() as u8;
            let decoding = Decoding {
                sampling: spec.sampling_for(self.strategy, position),
                seed: seed.at(position).for_request(),
                max_tokens,
                thinking_tokens: spec.thinking_tokens,
                stops: self.workload.stops(self.question).to_vec(),
            };
            let (source, generation, _reservation) =
                self.reply(prompt_id, prompt, &decoding).await?;
            let reading = read_reply(&generation, self.question, &vote.order);
            let reused_from = match source {
                Source::Stored { run, .. } => Some(run),
                Source::New(_) => None,
            };
            let attempt = Attempt {
                prompt_id,
                decoding,
                generation,
                reading,
                reused_from,
            };
            self.job
                .lab
                .store
                .save_attempt(self.key, (number, position), source, &attempt)
                .await?;
            vote.push(attempt);
        }
        Ok(vote)
    }

    /// Each vote and try has a seed of its own, so reuse never makes one of two.
    async fn reply(
        &self,
        prompt_id: PromptId,
        prompt: &Rendered,
        decoding: &Decoding,
    ) -> Result<(Source, Generation, Option<Reservation<'a>>)> {
        let Self { job, evaluator, .. } = *self;
        if job.run.spec.reuse
            && let Some((source, generation)) = job
                .lab
                .store
                .reusable(Some(job.run.id), self.model_id, prompt_id, decoding)
                .await?
        {
            return Ok((source, generation, None));
        }
        let speaker = Speaker {
            model: &*evaluator.model,
            id: self.model_id,
            prices: job.run.spec.model.prices,
        };
        let (generation, receipt, reservation) = job
            .generate_or_block(speaker, prompt, decoding, self.key.question_id)
            .await?;
        Ok((Source::New(receipt), generation, reservation))
    }
}
