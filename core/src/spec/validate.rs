//! Refuses a specification that cannot work, or whose scores would mislead.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::{Profile, RunSpec, Teacher};
use crate::format::count;
use crate::generation::Sampling;
use crate::limits::{
    BENCHMARK_COUNTS, MAX_EXTRA_BODY_BYTES, MAX_SYSTEM_PROMPT_BYTES, NAME_LENGTHS, REPLY_TOKENS,
    SEED_COUNTS, SHOTS, STRATEGY_COUNTS, TRIES, VOTES,
};
use crate::model::ModelSpec;
use crate::strategy::{ExampleSource, Scoring, Strategy};

/// Why a specification cannot be run, in words for its author.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidSpec(pub String);

fn require(condition: bool, message: impl Into<String>) -> Result<(), InvalidSpec> {
    if condition {
        Ok(())
    } else {
        Err(InvalidSpec(message.into()))
    }
}

fn require_within<T: PartialOrd + std::fmt::Display>(
    what: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), InvalidSpec> {
    let (low, high) = (range.start(), range.end());
    require(
        range.contains(&value),
        format!("{what} must be from {low} to {high}, not {value}."),
    )
}

fn all_distinct(mut items: impl Iterator<Item: Eq + std::hash::Hash>) -> bool {
    let mut seen = HashSet::new();
    items.all(|item| seen.insert(item))
}

impl RunSpec {
    pub fn validate(&self) -> Result<(), InvalidSpec> {
        require(!self.model.id.trim().is_empty(), "Enter a model.")?;
        require(
            !self.benchmarks.is_empty(),
            "Choose at least one benchmark.",
        )?;
        require(!self.strategies.is_empty(), "Choose at least one strategy.")?;
        require_within(
            "The number of benchmarks",
            self.benchmarks.len(),
            BENCHMARK_COUNTS,
        )?;
        require_within(
            "The number of strategies",
            self.strategies.len(),
            STRATEGY_COUNTS,
        )?;
        require(
            all_distinct(self.benchmarks.iter()),
            "A benchmark is listed twice.",
        )?;
        let names = self.strategies.iter().map(|strategy| &strategy.name);
        require(
            all_distinct(names),
            "Two strategies have the same name. Rename one.",
        )?;
        if let Some(name) = &self.name {
            require_within(
                "The length of the run's name",
                name.chars().count(),
                NAME_LENGTHS,
            )?;
        }
        require(self.limit != Some(0), "The sample size must be at least 1.")?;
        require_within("The number of attempts", self.tries, TRIES)?;
        require_within("The reply limit", self.max_tokens, REPLY_TOKENS)?;
        require_within("The thinking limit", self.thinking_tokens, REPLY_TOKENS)?;
        validate_sampling(&self.sampling)?;
        require(
            self.sampling.is_random(),
            "Votes and retries must sample, or each would give the same reply. Use a temperature above 0 and a top-k other than 1.",
        )?;
        if let Teacher::Model(teacher) = &self.teacher {
            require(!teacher.id.trim().is_empty(), "Enter a teacher model.")?;
        }
        require(
            self.profile != Profile::Paper
                || !self.needs_explanations()
                || matches!(self.teacher, Teacher::Model(_)),
            "The paper profile needs a teacher model; the paper's was GPT-4. Choose one, or use the standard profile.",
        )?;
        require(
            !self.needs_neighbours() || !self.embedder.trim().is_empty(),
            "Enter an embedder, which finds the nearest examples.",
        )?;
        self.validate_spending()?;
        self.templates
            .validate(&self.strategies)
            .map_err(|error| InvalidSpec(error.to_string()))?;
        self.strategies.iter().try_for_each(|strategy| {
            validate_strategy(strategy).map_err(|InvalidSpec(why)| {
                InvalidSpec(format!("Strategy {:?}: {why}", strategy.name))
            })
        })
    }

    fn validate_spending(&self) -> Result<(), InvalidSpec> {
        for model in [Some(&self.model), self.teacher_model()]
            .into_iter()
            .flatten()
        {
            validate_model(model)?;
            require(
                self.spending_cap.is_none() || model.endpoint.is_none() || model.prices.is_some(),
                format!(
                    "A spending cap needs the prices of {}. Set its input price and output price, to 0 if it is free.",
                    model.id
                ),
            )?;
        }
        let currencies = Vec::from_iter(self.list_currencies());
        if let [subject, teacher] = currencies[..] {
            require(
                subject == teacher,
                format!(
                    "The model's prices are in {subject} and the teacher's in {teacher}. Use one currency, so that their costs can be added."
                ),
            )?;
        }
        require(
            self.spending_cap.is_none_or(is_amount),
            "The spending cap must be zero or more.",
        )
    }

    /// The same specification under each of the seeds.
    pub fn with_seeds(&self, seeds: &[u32]) -> Result<Vec<Self>, InvalidSpec> {
        require_within(
            "The number of runs, one per seed,",
            seeds.len(),
            SEED_COUNTS,
        )?;
        require(all_distinct(seeds.iter()), "A seed is listed twice.")?;
        Ok(seeds
            .iter()
            .map(|&seed| Self {
                seed,
                ..self.clone()
            })
            .collect())
    }
}

fn is_amount(amount: f64) -> bool {
    amount.is_finite() && amount >= 0.0
}

fn require_size(field: &str, byte_count: usize, limit: usize) -> Result<(), InvalidSpec> {
    require(
        byte_count <= limit,
        format!(
            "The {field} has {} bytes, over the limit of {}.",
            count(byte_count as u64),
            count(limit as u64)
        ),
    )
}

fn validate_system_prompt(text: Option<&str>) -> Result<(), InvalidSpec> {
    let byte_count = text.map_or(0, str::len);
    require_size("system prompt", byte_count, MAX_SYSTEM_PROMPT_BYTES)
}

/// The checks that need neither the model's files nor its server.
pub fn validate_model(model: &ModelSpec) -> Result<(), InvalidSpec> {
    validate_system_prompt(model.system_prompt.as_deref())?;
    if let Some(revision) = &model.revision {
        let length = revision.trim().chars().count();
        require_within("The length of the revision", length, NAME_LENGTHS)?;
    }
    if let Some(body) = &model.extra_body {
        require(
            model.endpoint.is_some(),
            "The extra body applies only to an endpoint. Enter an endpoint, or clear the extra body.",
        )?;
        let json = serde_json::Value::Object(body.clone()).to_string();
        require_size("extra body", json.len(), MAX_EXTRA_BODY_BYTES)?;
    }
    require(
        model
            .prices
            .is_none_or(|prices| is_amount(prices.input) && is_amount(prices.output)),
        "Prices must be zero or more.",
    )
}

/// The names of benchmarks and registered models go into URLs and comma-separated lists.
pub fn validate_name(what: &str, name: &str) -> Result<(), InvalidSpec> {
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|character| character.is_alphanumeric() || "-_.".contains(character));
    require(
        is_plain && name.chars().count() <= 64,
        format!(
            "{name:?} cannot name {what}. Use up to 64 letters, digits, dots, hyphens and underscores, starting with a letter or digit."
        ),
    )
}

fn validate_sampling(sampling: &Sampling) -> Result<(), InvalidSpec> {
    require_within("The temperature", sampling.temperature, 0.0..=2.0)?;
    require(
        sampling.top_p > 0.0 && sampling.top_p <= 1.0,
        "Top-p must be above 0 and at most 1.",
    )
}

fn validate_strategy(strategy: &Strategy) -> Result<(), InvalidSpec> {
    require_within(
        "The length of its name",
        strategy.name.trim().chars().count(),
        NAME_LENGTHS,
    )?;
    // A published "cot" score must mean the preset.
    require(
        Strategy::preset(&strategy.name).is_none_or(|preset| preset == *strategy),
        "Its settings differ from the built-in strategy of that name. Give it a name of its own.",
    )?;
    if strategy.scoring == Scoring::Loglik {
        let plain = Strategy {
            name: strategy.name.clone(),
            scoring: Scoring::Loglik,
            ..Strategy::default()
        };
        return require(
            *strategy == plain,
            "Log-likelihood scoring uses lm-eval's prompts and generates nothing, so it takes no examples, votes, sampling, instruction, thinking or system prompt.",
        );
    }
    if strategy.examples == ExampleSource::None {
        require(
            strategy.shots == 0,
            "It has a number of examples but no source for them.",
        )?;
    } else {
        require_within("The number of examples", strategy.shots, SHOTS)?;
    }
    validate_system_prompt(strategy.system_prompt.as_deref())?;
    require_within("The number of votes", strategy.votes, VOTES)?;
    let Some(sampling) = &strategy.sampling else {
        return Ok(());
    };
    validate_sampling(sampling)?;
    require(
        strategy.votes == 1 || strategy.shuffle || sampling.is_random(),
        "Its votes would all be the same. Shuffle the options, or use a temperature above 0.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{ExtraBody, Prices};
    use crate::spec::tests::spec;
    use crate::thinking::ThinkingMode;

    #[track_caller]
    fn check_refused(change: impl FnOnce(&mut RunSpec), expected: &str) {
        let mut spec = spec();
        spec.validate().unwrap();
        change(&mut spec);
        let message = spec.validate().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }

    #[test]
    fn chat_settings_are_limited_and_never_apply_to_loglik() {
        let overlong = "x".repeat(MAX_SYSTEM_PROMPT_BYTES + 1);
        let custom = |preset| Strategy {
            name: "custom".into(),
            ..Strategy::preset(preset).unwrap()
        };
        check_refused(
            |spec| spec.model.system_prompt = Some(overlong.clone()),
            "system prompt has 32,769 bytes, over the limit of 32,768",
        );
        let with_system_prompt = |preset, text: &str| Strategy {
            system_prompt: Some(text.to_owned()),
            ..custom(preset)
        };
        check_refused(
            |spec| spec.strategies.push(with_system_prompt("cot", &overlong)),
            "\"custom\": The system prompt has",
        );
        check_refused(
            |spec| spec.strategies.push(with_system_prompt("loglik", "Hello")),
            "generates nothing",
        );
        let thinking = Strategy {
            thinking: Some(ThinkingMode::On),
            ..custom("loglik")
        };
        check_refused(|spec| spec.strategies.push(thinking), "generates nothing");
        let body = ExtraBody::from_iter([("a".to_owned(), overlong.clone().into())]);
        check_refused(
            |spec| spec.model.extra_body = Some(ExtraBody::new()),
            "applies only to an endpoint",
        );
        check_refused(
            |spec| {
                spec.model.endpoint = Some("http://localhost/v1".into());
                spec.model.extra_body = Some(body);
            },
            "over the limit of 16,384",
        );
        check_refused(
            |spec| spec.model.revision = Some(overlong.clone()),
            "length of the revision",
        );
    }

    #[test]
    fn zero_counts_are_refused_under_the_forms_names() {
        check_refused(|spec| spec.tries = 0, "attempts must be from 1 to 10");
        let message = spec().with_seeds(&[]).unwrap_err().to_string();
        assert!(message.contains("number of runs"), "{message}");
    }

    #[test]
    fn costs_in_two_currencies_are_never_added() {
        let priced = |currency: &str| ModelSpec {
            prices: Some(Prices {
                input: 1.0,
                output: 1.0,
                currency: currency.parse().ok(),
            }),
            ..ModelSpec::named("priced")
        };
        check_refused(
            |spec| (spec.model, spec.teacher) = (priced("USD"), Teacher::Model(priced("EUR"))),
            "in USD and the teacher's in EUR",
        );
    }

    #[test]
    fn settings_that_would_mislead_are_refused() {
        check_refused(|spec| spec.strategies[1].shots = 3, "name of its own");
        check_refused(|spec| spec.strategies[1].name = "cot".into(), "same name");
        check_refused(|spec| spec.sampling.temperature = 0.0, "must sample");
        check_refused(|spec| spec.sampling.temperature = f64::NAN, "temperature");
        check_refused(|spec| spec.profile = Profile::Paper, "needs a teacher");
        check_refused(|spec| spec.limit = Some(0), "at least 1");
        check_refused(
            |spec| spec.templates.question = "{{ gold }}".into(),
            "question template",
        );
        let capped_without_prices = |spec: &mut RunSpec| {
            (spec.model.endpoint, spec.spending_cap) =
                (Some("http://localhost/v1".into()), Some(1.0))
        };
        check_refused(capped_without_prices, "needs the prices");
        let same_votes = Strategy {
            name: "same".into(),
            votes: 3,
            sampling: Some(Sampling::GREEDY),
            ..Strategy::default()
        };
        check_refused(|spec| spec.strategies.push(same_votes), "all be the same");
    }
}
