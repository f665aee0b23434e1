//! What a model's earlier requests on this installation measured: reply length and time.

use medladder_core::model::ModelIdentity;
use medladder_core::strategy::{Reasoning, Scoring, Strategy};
use medladder_core::thinking::ThinkingMode;
use medladder_models::ResolvedModel;
use medladder_store::{StoredRun, Throughput};

use crate::{Lab, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReplyKind {
    Direct,
    Explained,
    Loglik,
}

/// The settings that decide how long a request takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RequestProfile {
    pub kind: ReplyKind,
    pub thinking: Option<ThinkingMode>,
    pub shots: u8,
    pub votes: u8,
}

impl RequestProfile {
    pub fn for_strategy(model: &ModelIdentity, strategy: &Strategy) -> Self {
        let kind = match (strategy.scoring, strategy.reasoning) {
            (Scoring::Loglik, _) => ReplyKind::Loglik,
            (_, Reasoning::Direct) => ReplyKind::Direct,
            (_, Reasoning::Explained) => ReplyKind::Explained,
        };
        Self {
            kind,
            thinking: model
                .get_thinking_for(strategy)
                .filter(|_| kind != ReplyKind::Loglik),
            shots: strategy.shots,
            votes: strategy.votes,
        }
    }

    pub fn for_teacher(model: &ModelIdentity) -> Self {
        Self {
            kind: ReplyKind::Explained,
            thinking: model.thinking,
            shots: 0,
            votes: 1,
        }
    }
}

#[derive(Default)]
pub struct History(Vec<(RequestProfile, Throughput)>);

impl History {
    /// The sum of `value` over the sum of `weight`, in the matching measurements that have both.
    fn compute_ratio(
        &self,
        is_match: impl Fn(&RequestProfile) -> bool,
        value: fn(&Throughput) -> Option<f64>,
        weight: fn(&Throughput) -> Option<f64>,
    ) -> Option<f64> {
        let (values, weights) = (self.0.iter())
            .filter(|(profile, _)| is_match(profile))
            .filter_map(|(_, measured)| value(measured).zip(weight(measured)))
            .fold((0.0, 0.0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
        (weights > 0.0).then(|| values / weights)
    }

    /// Over requests of the same profile, or else of the same reply kind and thinking setting.
    fn compute_mean(
        &self,
        profile: RequestProfile,
        value: fn(&Throughput) -> Option<f64>,
    ) -> Option<f64> {
        let count = |measured: &Throughput| Some(measured.request_count.into());
        let is_similar = |other: &RequestProfile| {
            (other.kind, other.thinking) == (profile.kind, profile.thinking)
        };
        self.compute_ratio(|other| *other == profile, value, count)
            .or_else(|| self.compute_ratio(is_similar, value, count))
    }

    /// Per request, thinking included.
    pub fn estimate_completion_tokens(&self, profile: RequestProfile) -> Option<f64> {
        self.compute_mean(profile, |measured| measured.completion_tokens)
    }

    /// Per request. Without similar requests, it scales the model's time per generated token.
    pub fn estimate_seconds(&self, profile: RequestProfile, completion_tokens: f64) -> Option<f64> {
        let seconds = |measured: &Throughput| Some(measured.seconds);
        self.compute_mean(profile, seconds).or_else(|| {
            let per_token =
                self.compute_ratio(|_| true, seconds, |measured| measured.completion_tokens)?;
            (profile.kind != ReplyKind::Loglik).then_some(per_token * completion_tokens)
        })
    }

    /// Whether the model was seen to think under this setting.
    pub fn has_thinking(&self, thinking: Option<ThinkingMode>) -> bool {
        (self.0.iter())
            .any(|(profile, measured)| profile.thinking == thinking && measured.has_thinking)
    }
}

/// `None` if the measured requests went to another model of the run.
fn find_profile(
    run: &StoredRun,
    measured: &Throughput,
    model: &ModelIdentity,
) -> Option<RequestProfile> {
    let (used, profile) = match measured.strategy_index {
        Some(index) => {
            let (subject, strategies) = (&run.provenance.model, &run.spec.strategies);
            let strategy = strategies.get(index as usize)?;
            (subject, RequestProfile::for_strategy(subject, strategy))
        }
        None => {
            let teacher = run.provenance.teacher.as_ref()?;
            (teacher, RequestProfile::for_teacher(teacher))
        }
    };
    let is_same =
        (&used.id, &used.endpoint, used.precision) == (&model.id, &model.endpoint, model.precision);
    is_same.then_some(profile)
}

impl Lab {
    pub(super) async fn load_history(&self, model: &ResolvedModel) -> Result<History> {
        let (identity, device) = (model.identity(), model.device_description());
        let mut history = History::default();
        for run in self.store.find_recent_runs_of_model(identity).await? {
            // A run records only its subject's device.
            let devices = &run.provenance.devices;
            let used_other_device = device.as_ref().is_some_and(|device| {
                run.provenance.model.id == identity.id && devices.iter().any(|used| used != device)
            });
            if used_other_device {
                continue;
            }
            for measured in self.store.get_throughput(run.id).await? {
                let profile = find_profile(&run, &measured, identity);
                history.0.extend(profile.map(|profile| (profile, measured)));
            }
        }
        Ok(history)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_comes_from_the_most_similar_stored_requests() {
        let profile = |kind, shots| RequestProfile {
            kind,
            thinking: None,
            shots,
            votes: 1,
        };
        let measured = |seconds| Throughput {
            strategy_index: Some(0),
            request_count: 10,
            seconds,
            completion_tokens: Some(40.0),
            has_thinking: false,
        };
        let history = History(vec![
            (profile(ReplyKind::Direct, 0), measured(10.0)),
            (profile(ReplyKind::Direct, 5), measured(30.0)),
        ]);
        let estimate = |kind, shots| history.estimate_seconds(profile(kind, shots), 200.0);
        assert_eq!(estimate(ReplyKind::Direct, 5), Some(3.0));
        assert_eq!(estimate(ReplyKind::Direct, 2), Some(2.0));
        assert_eq!(estimate(ReplyKind::Explained, 5), Some(100.0));
        assert_eq!(estimate(ReplyKind::Loglik, 0), None);
        let direct = profile(ReplyKind::Direct, 0);
        assert_eq!(History::default().estimate_seconds(direct, 10.0), None);
    }
}
