//! From the fields' texts to a specification.

use std::collections::BTreeMap;
use std::num::IntErrorKind;
use std::ops::RangeInclusive;
use std::str::FromStr;

use medladder_core::generation::Sampling;
use medladder_core::limits::{
    CONCURRENCIES, REPLY_TOKENS, SEED_COUNTS, SHOTS, TIMEOUT_SECONDS, TRIES, VOTES,
};
use medladder_core::model::{ExtraBody, ModelSpec, Prices};
use medladder_core::spec::{RunSpec, Teacher};
use medladder_core::strategy::{ExampleSource, Scoring, Strategy};
use medladder_core::template::Templates;

use super::{TEMPLATES, get_label};
use crate::address::Query;

/// A field whose text is not a valid value.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldError {
    pub key: String,
    /// The field's label, with the teacher or strategy that it belongs to.
    pub field_name: String,
    pub message: String,
}

/// The server checks whether the values work together.
pub fn read(draft: &Query) -> Result<RunSpec, Vec<FieldError>> {
    let mut reader = Reader {
        draft,
        errors: Vec::new(),
    };
    let spec = reader.read_spec();
    if reader.errors.is_empty() {
        Ok(spec)
    } else {
        Err(reader.errors)
    }
}

struct Reader<'a> {
    draft: &'a Query,
    errors: Vec<FieldError>,
}

const DECIMAL: &str = "a number such as 0.8, with a decimal point";
const CHOICE: &str = "one of the choices";
const NON_NEGATIVE: RangeInclusive<u32> = 0..=u32::MAX;
const POSITIVE: RangeInclusive<u32> = 1..=u32::MAX;
const RUN_COUNTS: RangeInclusive<u32> = *SEED_COUNTS.start() as u32..=*SEED_COUNTS.end() as u32;

impl Reader<'_> {
    fn add_error(&mut self, key: &str, message: String) {
        let label = get_label(key);
        let field_name = match key.split_once('.') {
            None | Some(("model" | "sampling", _)) => label.to_owned(),
            Some(("teacher", _)) => format!("{label} (teacher)"),
            Some((strategy, _)) => {
                format!("{label} ({})", self.draft.text(&format!("{strategy}.name")))
            }
        };
        self.errors.push(FieldError {
            key: key.to_owned(),
            field_name,
            message,
        });
    }

    fn add_unexpected(&mut self, key: &str, expected: &str) {
        let message = match self.draft.text(key).trim() {
            "" => format!("Enter {expected}."),
            text => format!("“{text}” is not {expected}."),
        };
        self.add_error(key, message);
    }

    fn read_required<T: FromStr + Default>(&mut self, key: &str, expected: &str) -> T {
        if self.read_text(key).is_none() {
            self.add_unexpected(key, expected);
        }
        self.read_optional(key, expected).unwrap_or_default()
    }

    fn read_optional<T: FromStr>(&mut self, key: &str, expected: &str) -> Option<T> {
        let value = self.read_text(key)?.parse().ok();
        if value.is_none() {
            self.add_unexpected(key, expected);
        }
        value
    }

    fn read_integer<T>(&mut self, key: &str, range: RangeInclusive<T>) -> T
    where
        T: FromStr + Copy + PartialOrd + Into<u32>,
    {
        let value = self.draft.text(key).trim().parse().ok();
        value
            .filter(|value| range.contains(value))
            .unwrap_or_else(|| {
                let (low, high): (u32, u32) = ((*range.start()).into(), (*range.end()).into());
                let is_overflow = self
                    .draft
                    .text(key)
                    .trim()
                    .parse::<u32>()
                    .is_err_and(|error| *error.kind() == IntErrorKind::PosOverflow);
                let expected = match high {
                    u32::MAX if !is_overflow => {
                        format!("a whole number of {low} or more, in digits only")
                    }
                    _ => format!("a whole number from {low} to {high}"),
                };
                self.add_unexpected(key, &expected);
                *range.start()
            })
    }

    fn read_optional_integer(&mut self, key: &str, range: RangeInclusive<u32>) -> Option<u32> {
        self.read_text(key).map(|_| self.read_integer(key, range))
    }

    /// JSON cannot carry "inf" or "NaN", which Rust would accept.
    fn read_decimal(&mut self, key: &str) -> f64 {
        let value: f64 = self.read_required(key, DECIMAL);
        if !value.is_finite() {
            self.add_unexpected(key, DECIMAL);
        } else if value < 0.0 {
            self.add_unexpected(key, "a number of 0 or more");
        }
        value
    }

    fn read_extra_body(&mut self, key: &str) -> Option<ExtraBody> {
        let parsed = serde_json::from_str(&self.read_text(key)?);
        if let Err(error) = &parsed {
            let message = format!(
                r#"This is not a JSON object such as {{"min_p": 0.05}}. Check line {}, column {}."#,
                error.line(),
                error.column().max(1)
            );
            self.add_error(key, message);
        }
        parsed.ok()
    }

    fn read_text(&self, key: &str) -> Option<String> {
        Some(self.draft.text(key).trim().to_owned()).filter(|text| !text.is_empty())
    }

    fn read_spec(&mut self) -> RunSpec {
        let mut templates = Templates::default();
        for template in TEMPLATES {
            self.draft
                .text(template.key)
                .clone_into((template.text)(&mut templates));
        }
        // Not part of a specification, but as easily mistyped.
        self.read_integer("repeats", RUN_COUNTS);
        let teacher = match self.draft.text("explanations") {
            "subject" => Teacher::Subject,
            "pool" => Teacher::Pool,
            "teacher" => Teacher::Model(self.read_model("teacher")),
            _ => {
                self.add_unexpected("explanations", CHOICE);
                Teacher::default()
            }
        };
        RunSpec {
            name: self.read_text("name"),
            model: self.read_model("model"),
            benchmarks: self.draft.list("benchmarks"),
            split: self.read_required("split", CHOICE),
            strategies: self
                .draft
                .list("strategies")
                .iter()
                .map(|listed| self.read_strategy(listed))
                .collect(),
            limit: self.read_optional_integer("limit", POSITIVE),
            seed: self.read_integer("seed", NON_NEGATIVE),
            profile: self.read_required("profile", CHOICE),
            teacher,
            embedder: self.read_text("embedder").unwrap_or_default(),
            sampling: self.read_sampling("sampling"),
            max_tokens: self.read_integer("max_tokens", REPLY_TOKENS),
            thinking_tokens: self.read_integer("thinking_tokens", REPLY_TOKENS),
            tries: self.read_integer("tries", TRIES),
            reuse: self.read_required("reuse", CHOICE),
            spending_cap: self
                .read_text("spending_cap")
                .map(|_| self.read_decimal("spending_cap")),
            templates,
            benchmark_versions: BTreeMap::new(),
            embedder_revision: None,
        }
    }

    fn read_model(&mut self, prefix: &str) -> ModelSpec {
        let key = |field| format!("{prefix}.{field}");
        ModelSpec {
            id: self.read_text(prefix).unwrap_or_default(),
            revision: self.read_text(&key("revision")),
            endpoint: self.read_text(&key("endpoint")),
            precision: self.read_optional(&key("precision"), CHOICE),
            device: self.read_text(&key("device")),
            format: self.read_optional(&key("format"), CHOICE),
            context_length: self.read_optional_integer(&key("context_length"), POSITIVE),
            replicas: self
                .draft
                .text(&key("replicas"))
                .split([',', ' ', '\n', '\r'])
                .filter(|url| !url.is_empty())
                .map(str::to_owned)
                .collect(),
            key_variable: self.read_text(&key("key_variable")),
            concurrency: self.read_optional_integer(&key("concurrency"), CONCURRENCIES),
            timeout_seconds: self.read_optional_integer(&key("timeout_seconds"), TIMEOUT_SECONDS),
            // One price requires the other.
            prices: self
                .read_text(&key("input_price"))
                .or(self.read_text(&key("output_price")))
                .map(|_| Prices {
                    input: self.read_decimal(&key("input_price")),
                    output: self.read_decimal(&key("output_price")),
                    currency: self
                        .read_optional(&key("currency"), "a three-letter code such as USD"),
                }),
            thinking: self.read_optional(&key("thinking"), CHOICE),
            system_prompt: (self.read_text(&key("system_prompt")))
                .map(|_| self.draft.text(&key("system_prompt")).to_owned()),
            extra_body: self.read_extra_body(&key("extra_body")),
            registered_name: None,
        }
    }

    fn read_sampling(&mut self, prefix: &str) -> Sampling {
        Sampling {
            temperature: self.read_decimal(&format!("{prefix}.temperature")),
            top_k: self.read_integer(&format!("{prefix}.top_k"), NON_NEGATIVE),
            top_p: self.read_decimal(&format!("{prefix}.top_p")),
        }
    }

    /// Fields that the form hides are not read.
    fn read_strategy(&mut self, listed: &str) -> Strategy {
        if let Some(preset) = Strategy::preset(listed) {
            return preset;
        }
        let key = |field| format!("{listed}.{field}");
        let (name, scoring) = (
            self.read_text(&key("name")).unwrap_or_default(),
            self.read_required(&key("scoring"), CHOICE),
        );
        if scoring == Scoring::Loglik {
            return Strategy {
                name,
                scoring,
                ..Strategy::default()
            };
        }
        let examples = self.read_required(&key("examples"), CHOICE);
        Strategy {
            name,
            scoring,
            examples,
            shots: if examples == ExampleSource::None {
                0
            } else {
                self.read_integer(&key("shots"), SHOTS)
            },
            reasoning: self.read_required(&key("reasoning"), CHOICE),
            votes: self.read_integer(&key("votes"), VOTES),
            shuffle: self.read_required(&key("shuffle"), CHOICE),
            sampling: self
                .read_required::<bool>(&key("own_sampling"), CHOICE)
                .then(|| self.read_sampling(listed)),
            instruction: self
                .read_required::<bool>(&key("own_instruction"), CHOICE)
                .then(|| self.draft.text(&key("instruction")).to_owned()),
            thinking: self.read_optional(&key("thinking"), CHOICE),
            system_prompt: (self.read_optional(&key("own_system_prompt"), CHOICE) == Some(true))
                .then(|| self.draft.text(&key("system_prompt")).to_owned()),
        }
    }
}
