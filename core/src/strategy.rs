//! A strategy is a setting of independent knobs; the paper's rungs are presets.

use serde::{Deserialize, Serialize};

use crate::generation::Sampling;
use crate::thinking::ThinkingMode;

/// The paper's five rungs, lowest first. The name `ladder` stands for all of them.
pub const LADDER: [&str; 5] = ["zero-shot", "few-shot", "cot", "knn-cot", "ensemble"];

/// Every preset, with what it does.
pub const PRESETS: [(&str, &str); 7] = [
    (
        "zero-shot",
        "The instruction, the question and its options.",
    ),
    (
        "few-shot",
        "Five random solved examples come before the question.",
    ),
    (
        "cot",
        "Chain of thought: each example also explains its answer.",
    ),
    (
        "knn-cot",
        "Like cot, with the five most similar questions as the examples.",
    ),
    (
        "ensemble",
        "The majority of five knn-cot answers, each with shuffled options.",
    ),
    (
        "self-consistency",
        "The majority of five sampled cot answers, without shuffling.",
    ),
    (
        "loglik",
        "No reply is generated: takes the most likely letter, as lm-eval does.",
    ),
];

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
pub enum Scoring {
    /// Generate a reply and read the answer from it.
    #[default]
    Generate,
    /// Take the likeliest option. No other knob applies.
    Loglik,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ExampleSource {
    #[default]
    None,
    Random,
    Nearest,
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
pub enum Reasoning {
    #[default]
    Direct,
    Explained,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Strategy {
    pub name: String,
    pub scoring: Scoring,
    pub examples: ExampleSource,
    /// How many examples; zero exactly when there are none.
    pub shots: u8,
    pub reasoning: Reasoning,
    pub votes: u8,
    pub shuffle: bool,
    /// Replaces the run's sampling, on first tries too.
    pub sampling: Option<Sampling>,
    /// Replaces the run's instruction template.
    pub instruction: Option<String>,
    /// Replaces the model's thinking setting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinking: Option<ThinkingMode>,
    /// Replaces the model's system prompt. An empty one removes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_prompt: Option<String>,
}

impl Default for Strategy {
    fn default() -> Self {
        Self {
            name: String::new(),
            scoring: Scoring::Generate,
            examples: ExampleSource::None,
            shots: 0,
            reasoning: Reasoning::Direct,
            votes: 1,
            shuffle: false,
            sampling: None,
            instruction: None,
            thinking: None,
            system_prompt: None,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("There is no strategy named {0:?}. Choose from ladder, {names}.", names = PRESETS.map(|(name, _)| name).join(", "))]
pub struct UnknownPreset(String);

impl Strategy {
    pub fn preset(name: &str) -> Option<Self> {
        let mut strategy = match name {
            "zero-shot" => Self::default(),
            "few-shot" => Self {
                examples: ExampleSource::Random,
                shots: 5,
                ..Self::default()
            },
            "cot" => Self {
                reasoning: Reasoning::Explained,
                ..Self::preset("few-shot")?
            },
            "knn-cot" => Self {
                examples: ExampleSource::Nearest,
                ..Self::preset("cot")?
            },
            "ensemble" => Self {
                votes: 5,
                shuffle: true,
                ..Self::preset("knn-cot")?
            },
            "self-consistency" => Self {
                votes: 5,
                ..Self::preset("cot")?
            },
            "loglik" => Self {
                scoring: Scoring::Loglik,
                ..Self::default()
            },
            _ => return None,
        };
        name.clone_into(&mut strategy.name);
        Some(strategy)
    }

    /// The named presets, each once, with `ladder` spelled out.
    pub fn presets<S: AsRef<str>>(names: &[S]) -> Result<Vec<Self>, UnknownPreset> {
        let mut strategies = Vec::new();
        for name in names {
            let name = name.as_ref().trim().to_lowercase();
            let single = [name.as_str()];
            for name in if name == "ladder" {
                &LADDER[..]
            } else {
                &single
            } {
                let strategy = Self::preset(name).ok_or_else(|| UnknownPreset(name.to_string()))?;
                if !strategies.contains(&strategy) {
                    strategies.push(strategy);
                }
            }
        }
        Ok(strategies)
    }

    /// Whether its examples need explanations.
    pub fn needs_explanations(&self) -> bool {
        self.reasoning == Reasoning::Explained && self.examples != ExampleSource::None
    }
}

/// How a specification's file may list a strategy.
#[derive(utoipa::ToSchema, Serialize)]
#[serde(untagged)]
pub enum NameOrKnobs {
    Name(String),
    Knobs(Strategy),
}

/// Not an untagged enum's own `Deserialize`, which would hide the name of a mistyped knob.
pub(crate) fn names_or_knobs<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Strategy>, D::Error> {
    use serde::de::Error;
    let mut strategies = Vec::new();
    for listed in Vec::<serde_json::Value>::deserialize(deserializer)? {
        match listed.as_str() {
            Some(name) => strategies.extend(Strategy::presets(&[name]).map_err(Error::custom)?),
            None => strategies.push(serde_json::from_value(listed).map_err(Error::custom)?),
        }
    }
    Ok(strategies)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ladder_expands_in_order_without_repeats() {
        let strategies = Strategy::presets(&["ladder", " COT", "loglik"]).unwrap();
        let names: Vec<_> = strategies
            .iter()
            .map(|strategy| strategy.name.as_str())
            .collect();
        assert_eq!(
            names,
            [
                "zero-shot",
                "few-shot",
                "cot",
                "knn-cot",
                "ensemble",
                "loglik"
            ]
        );
    }

    #[test]
    fn a_file_may_mix_names_and_knobs() {
        let read = |listed| names_or_knobs(serde_json::json!(["ladder", listed]));
        assert_eq!(
            read(serde_json::json!({"name": "mine", "votes": 3})).unwrap()[5].votes,
            3
        );
        assert!(
            read(serde_json::json!({"vots": 3}))
                .unwrap_err()
                .to_string()
                .contains("`vots`")
        );
    }

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        let message = Strategy::presets(&["knn"]).unwrap_err().to_string();
        assert!(
            message.contains("\"knn\"") && message.contains("self-consistency"),
            "{message}"
        );
    }
}
