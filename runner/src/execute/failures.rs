//! Distinguishes a question whose requests fail from an endpoint that fails, so that one question cannot stop a run.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, bail};
use medladder_core::format::counted;
use medladder_core::generation::{Decoding, Generation};
use medladder_models::{ModelError, Rendered};
use medladder_store::Receipt;

use super::budget::{Reservation, Speaker};
use super::{Job, Pause};

/// Rejections arrive sooner than replies, so a few in a row say nothing about the endpoint.
const MIN_REJECTION_LIMIT: usize = 16;
const MIN_OUTAGE_LIMIT: usize = 2;
const MAX_NAMED_QUESTIONS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestFailure {
    /// The endpoint answered with an error about the request.
    Rejected,
    /// Every retry failed.
    Unanswered,
}

impl RequestFailure {
    /// `None` for an error that would stop any other question too.
    pub fn classify(error: &anyhow::Error) -> Option<Self> {
        match error.downcast_ref()? {
            ModelError::RequestRejected(_) => Some(Self::Rejected),
            ModelError::EndpointDown(_) => Some(Self::Unanswered),
            _ => None,
        }
    }

    /// The number of questions that fail in a row when the endpoint itself fails.
    fn get_limit(self, questions_in_flight: usize) -> usize {
        match self {
            Self::Rejected => questions_in_flight.max(MIN_REJECTION_LIMIT),
            // Half of them wait for a connection slot, and have not been sent yet.
            Self::Unanswered => (questions_in_flight / 2).max(MIN_OUTAGE_LIMIT),
        }
    }
}

pub struct FailureMonitor {
    /// By question id, for those that failed in an earlier execution: whether to record it as blocked.
    earlier: HashMap<i64, bool>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By question id: its name and its error message.
    deferred: BTreeMap<i64, (String, String)>,
    /// The ids that have failed since the last success, without the earlier ones.
    consecutive: HashSet<i64>,
}

impl FailureMonitor {
    pub fn new(earlier: HashMap<i64, bool>) -> Self {
        Self {
            earlier,
            state: Mutex::default(),
        }
    }

    fn lock_state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn record_success(&self) {
        self.lock_state().consecutive.clear();
    }

    /// Returns whether so many questions have failed in a row that the endpoint itself is failing.
    pub fn record_failure(
        &self,
        question_id: i64,
        failure: RequestFailure,
        questions_in_flight: usize,
    ) -> bool {
        let mut state = self.lock_state();
        if !self.earlier.contains_key(&question_id) {
            state.consecutive.insert(question_id);
        }
        state.consecutive.len() >= failure.get_limit(questions_in_flight)
    }

    /// Whether a user decided that this error is to be recorded as a blocked reply.
    pub fn should_block(&self, question_id: i64, error: &anyhow::Error) -> bool {
        self.earlier.get(&question_id) == Some(&true) && RequestFailure::classify(error).is_some()
    }
}

impl Job {
    /// As `generate`, but a failure that a user accepted gives a blocked reply.
    pub(super) async fn generate_or_block(
        &self,
        speaker: Speaker<'_>,
        prompt: &Rendered,
        decoding: &Decoding,
        question_id: i64,
    ) -> Result<(Generation, Receipt, Option<Reservation<'_>>)> {
        // The group keeps one question's requests on one engine, where their prefixes are.
        match self
            .generate(speaker, prompt, decoding, question_id as u64)
            .await
        {
            Err(error) if self.failures.should_block(question_id, &error) => {
                let receipt = Receipt {
                    run: self.run.id,
                    model: speaker.id,
                    cost: None,
                    seconds: 0.0,
                };
                Ok((Generation::blocked(), receipt, None))
            }
            result => result,
        }
    }

    /// Leaves a question unfinished until `require_no_failures`. Returns `error` if it concerns more than that question.
    pub(super) async fn defer_question(
        &self,
        question_id: i64,
        name: String,
        error: anyhow::Error,
        questions_in_flight: usize,
    ) -> Result<()> {
        let Some(failure) = RequestFailure::classify(&error) else {
            return Err(error);
        };
        // Stored at once, so that a resumed run gets past a long series of rejected questions.
        if failure == RequestFailure::Rejected {
            self.lab
                .store
                .save_failed_questions(self.run.id, &[question_id])
                .await?;
        }
        if self
            .failures
            .record_failure(question_id, failure, questions_in_flight)
        {
            return Err(error);
        }
        self.failures
            .lock_state()
            .deferred
            .insert(question_id, (name, error.to_string()));
        Ok(())
    }

    /// Ends a phase. Pauses the run and names the deferred questions, if there are any.
    pub(super) async fn require_no_failures(&self) -> Result<()> {
        let deferred = std::mem::take(&mut self.failures.lock_state().deferred);
        let Some((first_name, message)) = deferred.values().next() else {
            return Ok(());
        };
        let question_ids = Vec::from_iter(deferred.keys().copied());
        self.lab
            .store
            .save_failed_questions(self.run.id, &question_ids)
            .await?;
        let names = deferred.values().map(|(name, _)| name.as_str());
        let mut names = Vec::from_iter(names.take(MAX_NAMED_QUESTIONS)).join(", ");
        if deferred.len() > MAX_NAMED_QUESTIONS {
            names += &format!(" and {} more", deferred.len() - MAX_NAMED_QUESTIONS);
        }
        bail!(Pause(format!(
            "The requests for {} failed: {names}. For {first_name}: {message} Resuming retries them. They can also be recorded as blocked: a scored question then counts as wrong, and an example is replaced.",
            counted(deferred.len() as u64, "question"),
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first id from 0 at which the monitor blames the endpoint.
    fn find_limit(
        monitor: &FailureMonitor,
        failure: RequestFailure,
        succeeds: impl Fn(i64) -> bool,
    ) -> Option<i64> {
        (0..500).find(|&id| {
            if succeeds(id) {
                monitor.record_success();
                return false;
            }
            monitor.record_failure(id, failure, 64)
        })
    }

    #[test]
    fn only_a_series_of_new_failures_blames_the_endpoint() {
        let create_monitor = || FailureMonitor::new(HashMap::new());
        assert_eq!(
            find_limit(&create_monitor(), RequestFailure::Rejected, |_| false),
            Some(63)
        );
        assert_eq!(
            find_limit(&create_monitor(), RequestFailure::Unanswered, |_| false),
            Some(31)
        );
        assert_eq!(
            find_limit(&create_monitor(), RequestFailure::Rejected, |id| id % 50
                == 0),
            None
        );
        let resumed = FailureMonitor::new((0..100).map(|id| (id, false)).collect());
        assert_eq!(
            find_limit(&resumed, RequestFailure::Rejected, |_| false),
            Some(163)
        );
    }
}
