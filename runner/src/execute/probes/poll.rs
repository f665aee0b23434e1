//! Asks the model for its confidence in an answer, or for a question's order of thinking.

use anyhow::{Context, Result, ensure};
use medladder_core::generation::{Decoding, FinishReason, Sampling};
use medladder_core::probes::poll::{Poll, likeliest};
use medladder_core::probes::{Failure, ProbeKind, ProbeReply};
use medladder_core::prompt::{landmarks, segments};
use medladder_core::question::{Choice, Question};
use medladder_core::sample::question_seed;
use medladder_core::template::{CompiledTemplates, list_default_stops};
use medladder_models::Rendered;
use medladder_store::probes::Asked;

use super::{Examiner, Open, group};
use crate::execute::{NoRoom, NotANumber};
use crate::fit::room_for_reply;

/// Room for a sentence or two before the label.
const REPLY_TOKENS: u32 = 64;

impl Examiner {
    pub(super) async fn poll(
        &self,
        templates: &CompiledTemplates,
        question: &Question,
        open: Open,
    ) -> Result<()> {
        let poll = match open.item.probe.kind {
            ProbeKind::Confidence => Poll::Confidence(
                Choice::new(open.item.variant.into()).context("The rated answer is no option")?,
            ),
            _ => Poll::ThinkingOrder,
        };
        let render = |label: Option<&str>| -> Result<Rendered> {
            let prompt = poll.prompt(templates, self.subject.identity().format, question, label)?;
            Ok(self.subject.render(&prompt)?)
        };
        let prompt = render(None)?;
        // A model that thinks first cannot be made to start with its label.
        let Some(model) = (self.model.by_tokens()).filter(|_| !self.subject.thinks_first()) else {
            return self.ask_until_read(poll, &prompt, question, open).await;
        };
        let mut completed = Vec::new();
        for label in poll.labels() {
            completed.push(render(Some(label))?);
        }
        let scores = model.score_endings(&completed, group(open.item)).await?;
        let label = likeliest(&scores.loglikelihoods).ok_or(NotANumber)?;
        let asked = Asked {
            attempt: open.next_attempt,
            prompt: segments(prompt.text(), landmarks(&[], question)),
            reply: ProbeReply::Weighed {
                labels: poll.labels().iter().map(ToString::to_string).collect(),
                loglikelihoods: scores.loglikelihoods,
                prompt_tokens: scores.prompt_tokens,
            },
            cost: None,
            continuation: None,
        };
        let (store, verdict) = (&self.job.lab.store, Ok(poll.finding(label)));
        Ok(store
            .save_probe_reply(open.item, &asked, Some(&verdict))
            .await?)
    }

    /// The first try is greedy. A retry samples, or it would repeat itself.
    async fn ask_until_read(
        &self,
        poll: Poll,
        prompt: &Rendered,
        question: &Question,
        Open {
            item,
            first_attempt,
            next_attempt,
            ..
        }: Open,
    ) -> Result<()> {
        let (spec, store) = (&self.job.run.spec, &self.job.lab.store);
        let max_tokens = room_for_reply(&self.subject, prompt, REPLY_TOKENS);
        ensure!(max_tokens > 0, NoRoom);
        let seed = question_seed(spec.seed, question)
            .named(&item.probe.kind.to_string())
            .at(item.variant);
        let attempt_limit = first_attempt + u32::from(spec.tries);
        for attempt in next_attempt..attempt_limit {
            let decoding = Decoding {
                sampling: if attempt == first_attempt {
                    Sampling::GREEDY
                } else {
                    spec.sampling
                },
                seed: seed.at(attempt).for_request(),
                max_tokens,
                thinking_tokens: spec.thinking_tokens,
                stops: list_default_stops(self.subject.identity().format),
            };
            let (generation, receipt, _reservation) = (self.job)
                .generate(self.speaker(), prompt, &decoding, group(item))
                .await?;
            let verdict = match (poll.read(&generation), generation.finish_reason) {
                (Some(label), _) => Some(Ok(poll.finding(label))),
                (None, FinishReason::Blocked) => Some(Err(Failure::Blocked)),
                (None, _) => (attempt + 1 == attempt_limit).then_some(Err(Failure::Unreadable)),
            };
            let asked = Asked {
                attempt,
                prompt: segments(prompt.text(), landmarks(&[], question)),
                reply: ProbeReply::Written {
                    decoding,
                    generation,
                },
                cost: receipt.cost,
                continuation: None,
            };
            store
                .save_probe_reply(item, &asked, verdict.as_ref())
                .await?;
            if verdict.is_some() {
                break;
            }
        }
        Ok(())
    }
}
