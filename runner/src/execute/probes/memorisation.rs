//! Has the model continue the beginning of a question, as raw text.

use anyhow::{Result, ensure};
use medladder_core::generation::{Decoding, FinishReason, Generation, Prompt};
use medladder_core::probes::passage::{compare_words, passage, raw_decoding, split};
use medladder_core::probes::{Continuation, Failure, ProbeReply};
use medladder_core::question::Question;
use medladder_models::{ModelError, Rendered, TokenModel, estimate_tokens};
use medladder_store::probes::Asked;
use serde_json::json;

use super::{Examiner, Open, group};
use crate::execute::NoRoom;
use crate::fit::room_for_reply;

/// For short texts, where the estimate of tokens is roughest.
const SPARE_TOKENS: u32 = 8;

impl Examiner {
    pub(super) async fn test_memory(&self, question: &Question, open: Open) -> Result<()> {
        let passage = passage(question);
        match (split(&passage, open.item.variant), self.model.by_tokens()) {
            (None, _) => self.give_up(open.item, Failure::TooShort).await,
            (Some(parts), Some(model)) => self.continue_tokens(model, parts, open).await,
            (Some(parts), None) => self.continue_words(parts, open).await,
        }
    }

    async fn continue_tokens(
        &self,
        model: &dyn TokenModel,
        (beginning, rest): (&str, &str),
        open: Open,
    ) -> Result<()> {
        let Some(recital) = model.recital(beginning, rest)? else {
            return self.give_up(open.item, Failure::TooShort).await;
        };
        let (prompt, decoding) = (&recital.beginning, &recital.decoding);
        let request = model.recite(&recital, group(open.item));
        let (reply, receipt, _reservation) = (self.job)
            .pay_for(self.speaker(), prompt, decoding, request)
            .await?;
        self.save(open, prompt, decoding, reply, receipt.cost).await
    }

    async fn continue_words(&self, (beginning, rest): (&str, &str), open: Open) -> Result<()> {
        let prompt = self.subject.render(&Prompt::Plain(beginning.to_owned()))?;
        let estimate = estimate_tokens(rest);
        // Numbers and drug names take more tokens than prose, and a reply that is cut short would score low.
        let generous = 2 * estimate + SPARE_TOKENS;
        let decoding = raw_decoding(room_for_reply(&self.subject, &prompt, generous));
        ensure!(decoding.max_tokens >= estimate, NoRoom);
        let request = (self.job).generate(self.speaker(), &prompt, &decoding, group(open.item));
        let (generation, receipt, _reservation) = request.await.map_err(explain_refusal)?;
        ensure!(
            (generation.sent.iter()).all(|sent| sent.get("temperature").is_some()),
            "The memorisation test needs temperature 0, and this endpoint does not accept a temperature."
        );
        let continuation = compare_words(beginning, rest, &generation.text);
        self.save(
            open,
            &prompt,
            &decoding,
            (generation, continuation),
            receipt.cost,
        )
        .await
    }

    async fn save(
        &self,
        open: Open,
        prompt: &Rendered,
        decoding: &Decoding,
        (generation, continuation): (Generation, Continuation),
        cost: Option<f64>,
    ) -> Result<()> {
        let verdict = match generation.finish_reason {
            FinishReason::Blocked => Err(Failure::Blocked),
            FinishReason::Stop | FinishReason::Length => Ok(json!(continuation.recall())),
        };
        let asked = Asked {
            attempt: open.next_attempt,
            prompt: vec![prompt.text()],
            reply: ProbeReply::Written {
                decoding: decoding.clone(),
                generation,
            },
            cost,
            continuation: verdict.is_ok().then_some(continuation),
        };
        let store = &self.job.lab.store;
        Ok(store
            .save_probe_reply(open.item, &asked, Some(&verdict))
            .await?)
    }
}

fn explain_refusal(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(ModelError::EndpointRefused { reason, .. } | ModelError::RequestRejected(reason)) => {
            let message = format!(
                "The endpoint refused to continue raw text at /completions ({reason}). A chat template would hide memorisation, so the test cannot use the chat route."
            );
            error.context(message)
        }
        _ => error,
    }
}
