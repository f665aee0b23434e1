//! What a run is asked to do. The form and the command line both build one of these.

mod validate;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
pub use validate::{InvalidSpec, validate_model, validate_name};

use crate::currency::Currency;
use crate::generation::Sampling;
use crate::model::{DEFAULT_EMBEDDER, ModelSpec, PromptFormat};
use crate::strategy::{ExampleSource, Strategy};
use crate::template::Templates;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Split {
    #[default]
    Test,
    /// Questions held out of the pool, for tuning prompts.
    Dev,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Profile {
    /// A single vote's first try is greedy, so that sampling does not flatter the ensemble.
    #[default]
    Standard,
    /// Samples throughout and needs a named teacher, as in the paper.
    Paper,
}

/// Where the examples' explanations come from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
#[allow(clippy::large_enum_variant, reason = "a specification has one")]
pub enum Teacher {
    /// The model under test.
    #[default]
    Subject,
    Model(ModelSpec),
    /// The explanations that came with the pool.
    Pool,
}

impl Teacher {
    /// What the command line calls `Pool`, in the place of a model's name.
    pub const POOL_NAME: &str = "pool";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RunSpec {
    pub name: Option<String>,
    pub model: ModelSpec,
    pub benchmarks: Vec<String>,
    /// By benchmark name, the content hash of the version to use. Others use their newest version.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub benchmark_versions: BTreeMap<String, String>,
    pub split: Split,
    /// Each is compared with the one before it. A preset's name, or `ladder`, may stand for its knobs.
    #[serde(deserialize_with = "crate::strategy::names_or_knobs")]
    #[schema(value_type = Vec<crate::strategy::NameOrKnobs>)]
    pub strategies: Vec<Strategy>,
    /// The size of a seeded sample of each benchmark.
    pub limit: Option<u32>,
    pub seed: u32,
    pub profile: Profile,
    pub teacher: Teacher,
    pub embedder: String,
    /// A branch, tag or commit of the embedder on the hub.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub embedder_revision: Option<String>,
    /// For votes and retries.
    pub sampling: Sampling,
    pub max_tokens: u32,
    pub thinking_tokens: u32,
    /// Tries for a readable reply, the first included.
    pub tries: u8,
    pub templates: Templates,
    /// Whether replies and explanations that earlier runs generated from the very same request are used again.
    pub reuse: bool,
    /// The run pauses rather than spend more than this, at its models' prices.
    pub spending_cap: Option<f64>,
}

impl Default for RunSpec {
    fn default() -> Self {
        Self {
            name: None,
            model: ModelSpec::default(),
            benchmarks: Vec::new(),
            benchmark_versions: BTreeMap::new(),
            split: Split::Test,
            strategies: Vec::new(),
            limit: None,
            seed: 0,
            profile: Profile::Standard,
            teacher: Teacher::Subject,
            embedder: DEFAULT_EMBEDDER.to_owned(),
            embedder_revision: None,
            sampling: Sampling::default(),
            max_tokens: 500,
            thinking_tokens: 8192,
            tries: 5,
            templates: Templates::default(),
            reuse: true,
            spending_cap: None,
        }
    }
}

impl RunSpec {
    /// The model that explains examples, if any does.
    pub fn teacher_model(&self) -> Option<&ModelSpec> {
        match &self.teacher {
            Teacher::Subject if self.needs_explanations() => Some(&self.model),
            Teacher::Model(teacher) if self.needs_explanations() => Some(teacher),
            _ => None,
        }
    }

    /// The currency of the run's cost and spending cap.
    pub fn get_currency(&self) -> Option<Currency> {
        self.list_currencies().next()
    }

    fn list_currencies(&self) -> impl Iterator<Item = Currency> {
        let models = [&self.model].into_iter().chain(self.teacher_model());
        models.filter_map(|model| model.prices?.currency)
    }

    pub fn strategy_names(&self) -> Vec<String> {
        self.strategies
            .iter()
            .map(|strategy| strategy.name.clone())
            .collect()
    }

    pub fn needs_examples(&self) -> bool {
        self.strategies
            .iter()
            .any(|strategy| strategy.examples != ExampleSource::None)
    }

    pub fn needs_explanations(&self) -> bool {
        self.strategies.iter().any(Strategy::needs_explanations)
    }

    pub fn needs_neighbours(&self) -> bool {
        self.strategies
            .iter()
            .any(|strategy| strategy.examples == ExampleSource::Nearest)
    }

    /// Whether a teacher in this format sees worked examples. A base model does not follow a bare instruction.
    pub fn shows_worked_examples(&self, teacher_format: PromptFormat) -> bool {
        teacher_format == PromptFormat::Plain && self.profile == Profile::Standard
    }

    /// The sampling of a vote's 0-based try.
    pub fn sampling_for(&self, strategy: &Strategy, attempt: u8) -> Sampling {
        match strategy.sampling {
            Some(own) if attempt == 0 || own.is_random() => own,
            _ if strategy.votes > 1 => self.sampling,
            _ => self.lone_sampling(attempt),
        }
    }

    /// The sampling of a 0-based try at a reply that stands alone: a single vote, or a teacher's.
    pub fn lone_sampling(&self, attempt: u8) -> Sampling {
        if attempt == 0 && self.profile == Profile::Standard {
            Sampling::GREEDY
        } else {
            self.sampling
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::strategy::PRESETS;

    pub fn spec() -> RunSpec {
        RunSpec {
            model: ModelSpec::named("some/model"),
            benchmarks: vec!["medqa".into()],
            strategies: Strategy::presets(&PRESETS.map(|(name, _)| name)).unwrap(),
            ..RunSpec::default()
        }
    }

    #[test]
    fn only_a_single_votes_first_try_is_greedy() {
        let mut spec = spec();
        let (cot, ensemble) = (spec.strategies[2].clone(), spec.strategies[4].clone());
        assert_eq!(spec.sampling_for(&cot, 0), Sampling::GREEDY);
        assert_eq!(spec.sampling_for(&cot, 1), Sampling::default());
        assert_eq!(spec.sampling_for(&ensemble, 0), Sampling::default());
        spec.profile = Profile::Paper;
        assert_eq!(spec.sampling_for(&cot, 0), Sampling::default());
    }

    #[test]
    fn a_greedy_strategy_still_samples_its_retries() {
        let greedy = Strategy {
            sampling: Some(Sampling::GREEDY),
            ..Strategy::preset("ensemble").unwrap()
        };
        assert_eq!(spec().sampling_for(&greedy, 0), Sampling::GREEDY);
        assert_eq!(spec().sampling_for(&greedy, 1), Sampling::default());
    }
}
