//! Every call to a model goes through here, to be counted, timed, priced and kept under the spending cap.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use futures::future::BoxFuture;
use medladder_core::generation::{Decoding, Generation};
use medladder_core::model::Prices;
use medladder_core::prompt::LoglikPrompt;
use medladder_models::{
    Billing, LanguageModel, ModelError, Rendered, RequestUsage, Scores, TokenCounts, with_billing,
};
use medladder_store::{Receipt, SettingsId};

use super::ledger::Ledger;
use super::{Job, Pause};

#[derive(Clone, Copy)]
pub struct Speaker<'a> {
    pub model: &'a dyn LanguageModel,
    pub id: SettingsId,
    pub prices: Option<Prices>,
}

/// One call to a model, which may take several HTTP requests.
struct Call {
    ledger: Arc<Ledger>,
    prices: Option<Prices>,
    state: Mutex<CallState>,
}

#[derive(Default)]
struct CallState {
    /// The maximum cost of the open request.
    reserved: Option<f64>,
    is_sent: bool,
    cost: f64,
    /// Reported, and not part of the reply that the caller stores.
    unstored: TokenCounts,
    /// Why a request was not authorised.
    failure: Option<anyhow::Error>,
}

/// Delays a pause at the spending cap until this call's reply is stored.
pub struct Reservation<'a> {
    ledger: &'a Ledger,
    call: Arc<Call>,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let state = std::mem::take(&mut *self.call.lock_state());
        // A provider may finish and bill a request that was abandoned.
        if let Some(maximum) = state.reserved {
            self.ledger
                .settle(maximum, if state.is_sent { maximum } else { 0.0 });
        }
        self.ledger.end_call(state.unstored);
    }
}

impl Call {
    fn lock_state(&self) -> MutexGuard<'_, CallState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn compute_cost(&self, tokens: TokenCounts) -> Option<f64> {
        Some(
            self.prices?
                .cost(tokens.prompt as f64, tokens.completion as f64),
        )
    }

    /// The reservation is saved before the request is sent, so that a crash cannot lose its cost.
    async fn reserve(&self, maximum: f64) -> Result<()> {
        self.ledger.reserve(maximum).await?;
        self.lock_state().reserved = Some(maximum);
        self.ledger.save().await?;
        self.lock_state().is_sent = true;
        Ok(())
    }

    fn mark_stored(&self, stored: TokenCounts) {
        let unstored = &mut self.lock_state().unstored;
        unstored.prompt = unstored.prompt.saturating_sub(stored.prompt);
        unstored.completion = unstored.completion.saturating_sub(stored.completion);
    }
}

impl Billing for Call {
    fn authorize(&self, maximum: TokenCounts) -> BoxFuture<'_, Result<(), ModelError>> {
        Box::pin(async move {
            let Some(maximum) = self.compute_cost(maximum) else {
                return Ok(());
            };
            self.reserve(maximum).await.map_err(|error| {
                self.lock_state().failure = Some(error);
                ModelError::NotAuthorized
            })
        })
    }

    fn settle(&self, usage: RequestUsage) {
        let mut state = self.lock_state();
        state.unstored.prompt += usage.reported.prompt;
        state.unstored.completion += usage.reported.completion;
        if let Some((maximum, cost)) = state.reserved.take().zip(self.compute_cost(usage.billed)) {
            (state.cost, state.is_sent) = (state.cost + cost, false);
            self.ledger.settle(maximum, cost);
        }
    }
}

fn count_tokens(generation: &Generation) -> TokenCounts {
    TokenCounts {
        prompt: generation.prompt_tokens.unwrap_or(0).into(),
        completion: generation.completion_tokens.unwrap_or(0).into(),
    }
}

impl Job {
    pub(super) async fn generate(
        &self,
        speaker: Speaker<'_>,
        prompt: &Rendered,
        decoding: &Decoding,
        group: u64,
    ) -> Result<(Generation, Receipt, Option<Reservation<'_>>)> {
        let request = async { Ok((speaker.model.generate(prompt, decoding, group).await?, ())) };
        let ((generation, ()), receipt, reservation) =
            self.pay_for(speaker, prompt, decoding, request).await?;
        Ok((generation, receipt, reservation))
    }

    /// For a request that gives more than its generation. The receipt's cost includes its retries.
    pub(super) async fn pay_for<T>(
        &self,
        speaker: Speaker<'_>,
        prompt: &Rendered,
        decoding: &Decoding,
        request: impl Future<Output = Result<(Generation, T), ModelError>>,
    ) -> Result<((Generation, T), Receipt, Option<Reservation<'_>>)> {
        let reservation = self.begin_call(speaker.prices);
        let call = Arc::clone(&reservation.call);
        let billed_request = async {
            // An endpoint bills each of its HTTP requests itself.
            if speaker.model.by_tokens().is_none() {
                return request.await;
            }
            let maximum = TokenCounts {
                prompt: prompt.tokens().into(),
                completion: u64::from(decoding.max_tokens) + u64::from(decoding.thinking_tokens),
            };
            call.authorize(maximum).await?;
            let reply = request.await;
            let reported =
                (reply.as_ref()).map_or_default(|(generation, _)| count_tokens(generation));
            call.settle(RequestUsage {
                reported,
                billed: reported,
            });
            reply
        };
        let (reply, seconds, reservation) = self.run_call(reservation, billed_request).await?;
        let (generation, more) = reply?;
        self.meter.count_tokens(&generation);
        call.mark_stored(count_tokens(&generation));
        let receipt = Receipt {
            run: self.run.id,
            model: speaker.id,
            cost: speaker.prices.map(|_| call.lock_state().cost),
            seconds,
        };
        Ok(((generation, more), receipt, Some(reservation)))
    }

    /// The scores or the model's error, and the seconds that the model was busy.
    pub(super) async fn score(
        &self,
        model: &dyn LanguageModel,
        prompt: &LoglikPrompt,
        group: u64,
    ) -> Result<(Result<Scores, ModelError>, f64, Reservation<'_>)> {
        let reservation = self.begin_call(self.run.spec.model.prices);
        let request = model.score(&prompt.context, &prompt.candidates, group);
        let (scores, seconds, reservation) = self.run_call(reservation, request).await?;
        reservation.call.mark_stored(TokenCounts {
            prompt: scores
                .as_ref()
                .map_or(0, |scores| scores.prompt_tokens.into()),
            completion: 0,
        });
        Ok((scores, seconds, reservation))
    }

    fn begin_call(&self, prices: Option<Prices>) -> Reservation<'_> {
        self.ledger.begin_call();
        Reservation {
            ledger: &self.ledger,
            call: Arc::new(Call {
                ledger: Arc::clone(&self.ledger),
                prices,
                state: Mutex::default(),
            }),
        }
    }

    /// Fails only if a request was not authorised.
    async fn run_call<'a, T>(
        &'a self,
        reservation: Reservation<'a>,
        request: impl Future<Output = T>,
    ) -> Result<(T, f64, Reservation<'a>)> {
        let billed_request = with_billing(reservation.call.clone(), request);
        let (output, seconds) = self.clock.time(billed_request).await;
        let failure = reservation.call.lock_state().failure.take();
        let Some(error) = failure else {
            return Ok((output, seconds, reservation));
        };
        drop(reservation);
        // The pause aborts the other calls, which must first store what was paid for.
        if error.is::<Pause>() {
            self.ledger.wait_for_calls().await;
        }
        Err(error)
    }
}
