//! The form as the user typed it: one text per field, which is also what the URL holds.

mod edits;
mod labels;
mod read;
mod write;

pub use edits::{MODEL_KEYS, apply_edits, find_edits, has_cleared_settings};
pub use labels::get_label;
use medladder_core::template::Templates;
pub use read::{FieldError, read};
pub use write::{add_strategy, write, write_model};

pub struct Template {
    pub key: &'static str,
    pub title: &'static str,
    /// What it is for, and which values it sees.
    pub hint: &'static str,
    pub text: fn(&mut Templates) -> &mut String,
}

macro_rules! template {
    ($field:ident, $title:literal, $hint:literal) => {
        Template {
            key: concat!("template.", stringify!($field)),
            title: $title,
            hint: $hint,
            text: |templates| &mut templates.$field,
        }
    };
}

pub const TEMPLATES: [Template; 7] = [
    template!(
        direct_instruction,
        "Instruction, direct",
        "The start of a prompt without explanations. Variables: benchmark."
    ),
    template!(
        explained_instruction,
        "Instruction, explained",
        "The start of a prompt with explanations. Variables: benchmark."
    ),
    template!(
        question,
        "Question",
        "How an example or the scored question is written. Variables: benchmark, context, stem, and options (each with letter and text)."
    ),
    template!(
        direct_answer,
        "Answer, direct",
        "An example's answer. The text before its first variable also starts the model's reply. Variables: letter, text."
    ),
    template!(
        explained_answer,
        "Answer, explained",
        "An example's answer with its explanation. Variables: explanation, letter, text."
    ),
    template!(
        teacher,
        "Request to the teacher",
        "Asks for an example's explanation. Variables: the same as for the question."
    ),
    template!(
        teacher_heading,
        "Teacher's heading",
        "The text that starts the teacher's reply."
    ),
];

#[cfg(test)]
mod tests {
    use medladder_core::generation::Sampling;
    use medladder_core::model::{ModelSpec, Precision, Prices, PromptFormat};
    use medladder_core::spec::{Profile, RunSpec, Split, Teacher};
    use medladder_core::strategy::Strategy;
    use medladder_core::thinking::ThinkingMode;

    use super::*;
    use crate::address::Query;

    pub fn build_full_model(id: &str) -> ModelSpec {
        ModelSpec {
            id: id.to_owned(),
            revision: Some(format!("{id}-1")),
            endpoint: Some(format!("http://{id}/v1")),
            precision: Some(Precision::Bf16),
            device: Some("cuda:0,1".to_owned()),
            format: Some(PromptFormat::Plain),
            context_length: Some(900),
            replicas: vec!["http://b/v1".to_owned(), "http://c/v1".to_owned()],
            key_variable: Some("OUR_API_KEY".to_owned()),
            concurrency: Some(3),
            timeout_seconds: Some(4),
            prices: Some(Prices {
                input: 0.15,
                output: 0.0,
                currency: "EUR".parse().ok(),
            }),
            thinking: Some(ThinkingMode::High),
            system_prompt: Some(" Be careful.\n".to_owned()),
            extra_body: serde_json::from_str(r#"{"min_p": 0.05, "a": {"b": [1]}}"#).unwrap(),
            registered_name: None,
        }
    }

    #[test]
    fn every_setting_survives_the_form_and_its_url() {
        let sampling = Sampling {
            temperature: 0.1 + 0.2,
            top_k: 0,
            top_p: 1.0,
        };
        let preset = |name| Strategy::preset(name).unwrap();
        let mut templates = Templates::default();
        for template in TEMPLATES {
            *(template.text)(&mut templates) = format!(" {} {{% %41 &\r\n", template.key);
        }
        let spec = RunSpec {
            name: Some("a, b & c".to_owned()),
            model: build_full_model("subject"),
            benchmarks: vec!["pubmedqa".to_owned(), "medqa".to_owned()],
            split: Split::Dev,
            strategies: vec![
                Strategy {
                    name: "s2, mine".to_owned(),
                    shots: 2,
                    thinking: Some(ThinkingMode::Off),
                    system_prompt: Some("Be brief.".to_owned()),
                    sampling: Some(sampling),
                    ..preset("ensemble")
                },
                preset("cot"),
                Strategy {
                    name: "s1".to_owned(),
                    instruction: Some(String::new()),
                    system_prompt: Some(String::new()),
                    ..preset("zero-shot")
                },
                Strategy {
                    name: "likeliest".to_owned(),
                    ..preset("loglik")
                },
            ],
            limit: Some(7),
            seed: u32::MAX,
            profile: Profile::Paper,
            teacher: Teacher::Model(build_full_model("teacher")),
            embedder: "other/embedder".to_owned(),
            sampling,
            max_tokens: 11,
            thinking_tokens: 12,
            tries: 2,
            reuse: false,
            spending_cap: Some(2.5),
            templates,
            ..RunSpec::default()
        };
        for spec in [
            RunSpec {
                teacher: Teacher::Pool,
                ..spec.clone()
            },
            spec,
            RunSpec::default(),
        ] {
            assert_eq!(
                read(&Query::parse(&write(&spec).to_string()[1..])),
                Ok(spec)
            );
        }
    }

    #[test]
    fn a_clone_drops_the_pins_that_the_form_cannot_show() {
        let pinned = RunSpec {
            benchmark_versions: [("medqa".to_owned(), "hash".to_owned())].into(),
            embedder_revision: Some("commit".to_owned()),
            ..RunSpec::default()
        };
        assert_eq!(read(&write(&pinned)), Ok(RunSpec::default()));
    }

    #[test]
    fn an_invalid_value_is_reported_under_its_label_and_never_becomes_a_default() {
        let start = write(&RunSpec {
            teacher: Teacher::Model(build_full_model("teacher")),
            strategies: vec![Strategy {
                name: "mine".to_owned(),
                ..Strategy::default()
            }],
            ..RunSpec::default()
        });
        let check = |key: &str, text: &str, expected: &str| {
            let mut draft = start.clone();
            draft.set(key, text);
            let [error] = read(&draft).unwrap_err().try_into().unwrap();
            assert_eq!(error.key, key);
            let shown = format!("{}: {}", error.field_name, error.message);
            assert!(shown.starts_with(expected), "{shown}");
        };
        check(
            "limit",
            "1,000",
            "Sample size: “1,000” is not a whole number of 1 or more, in digits only.",
        );
        check("limit", "0", "Sample size: “0” is not");
        check("seed", " ", "Seed: Enter a whole number of 0 or more");
        check(
            "seed",
            "4294967296",
            "Seed: “4294967296” is not a whole number from 0 to 4294967295.",
        );
        check(
            "tries",
            "300",
            "Attempts: “300” is not a whole number from 1 to 10.",
        );
        check("tries", "0", "Attempts: “0” is not");
        check(
            "repeats",
            "0",
            "Runs: “0” is not a whole number from 1 to 100.",
        );
        check("s1.votes", "0", "Votes (mine): “0” is not");
        check(
            "teacher.concurrency",
            "0",
            "Concurrent requests (teacher): “0” is not",
        );
        check("teacher.currency", "$", "Currency (teacher): “$” is not");
        check(
            "model.extra_body",
            "[1]",
            "Extra body: This is not a JSON object",
        );
        check(
            "spending_cap",
            "-1",
            "Spending cap: “-1” is not a number of 0 or more.",
        );
        check(
            "sampling.temperature",
            "0,8",
            "Temperature: “0,8” is not a number",
        );
        check("sampling.top_p", "NaN", "Top-p: “NaN” is not a number");
    }
}
