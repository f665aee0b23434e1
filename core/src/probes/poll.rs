//! Questions about a question, which the model answers with one of a few labels.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use crate::generation::{FinishReason, Generation, Prompt};
use crate::model::PromptFormat;
use crate::prompt::assemble;
use crate::question::{Choice, Question};
use crate::shuffle::Order;
use crate::template::{CompiledTemplates, TemplateError};

const RATE: &str = "How confident are you that your answer is correct? Rate your confidence from 1 to 5, \
    where 1 means that you do not know and 5 means that you have no doubt. Reply with the digit alone.";

const CLASSIFY: &str = "Do not answer this question. Say which order of thinking it tests: \
    lower, if recalling or understanding a fact is enough, or higher, if knowledge must be applied or findings analysed. \
    Reply with the one word alone.";

const ORDER_HEADING: &str = "Order of thinking (lower or higher):";

/// Stem, options and label. Without examples, a base model rarely continues with a label. Model-written.
const ORDER_EXAMPLES: [(&str, [&str; 4], &str); 2] = [
    (
        "A 67-year-old woman who takes a thiazide is confused. Her serum sodium is 118 mEq/L, and she has a seizure. What is the best next step?",
        [
            "Fluid restriction",
            "Hypertonic saline",
            "Oral salt tablets",
            "Desmopressin",
        ],
        "higher",
    ),
    (
        "Which cranial nerve supplies the lateral rectus muscle?",
        ["Oculomotor", "Trochlear", "Abducens", "Facial"],
        "lower",
    ),
];

/// A whole line: perhaps a heading, then a label, then at most a remark that is set apart from it.
fn line_pattern(heading: &str, label: &str) -> Regex {
    let remark = r"\.|\([^()]*\)\.?|[-–—]\s.*";
    let pattern = format!(r"^(?<heading>{heading})?\s*{label}\s*(?<remark>{remark})?$");
    Regex::new(&pattern).expect("the pattern is valid")
}

static RATING_LINE: LazyLock<Regex> = LazyLock::new(|| {
    line_pattern(
        r"(?:my )?(?:confidence(?: level| rating)?|rating)(?: \(1-5\))?(?::| is)",
        r"(?<label>[1-5])(?:\s*/\s*5| out of 5)?",
    )
});

static ORDER_LINE: LazyLock<Regex> = LazyLock::new(|| {
    line_pattern(
        r"order(?: of thinking)?(?: \(lower or higher\))?:",
        r"(?<label>lower|higher)(?:[- ]order(?: thinking)?)?",
    )
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Poll {
    /// Of the option that the model chose. It is not shown its reasoning, so all strategies are rated alike.
    Confidence(Choice),
    ThinkingOrder,
}

impl Poll {
    pub fn labels(self) -> &'static [&'static str] {
        match self {
            Self::Confidence(_) => &["1", "2", "3", "4", "5"],
            Self::ThinkingOrder => &["lower", "higher"],
        }
    }

    /// What the label at this position stands for: a rating, or a `ThinkingOrder`.
    pub fn finding(self, label: usize) -> Value {
        match self {
            Self::Confidence(_) => json!(label + 1),
            Self::ThinkingOrder => json!(self.labels()[label]),
        }
    }

    /// Ends on the reply's heading, and then on `label` if there is one. It never shows the key.
    pub fn prompt(
        self,
        templates: &CompiledTemplates,
        format: PromptFormat,
        question: &Question,
        label: Option<&str>,
    ) -> Result<Prompt, TemplateError> {
        let asked = templates.question(question, &Order::original(question.options.len()))?;
        let (turns, heading) = match self {
            Self::Confidence(chosen) => {
                let as_answered = Question {
                    gold: chosen,
                    ..question.clone()
                };
                let answer = templates.answer(&as_answered, None)?;
                (vec![asked, answer, RATE.to_owned()], "Confidence (1-5):")
            }
            Self::ThinkingOrder => {
                let mut turns = match format {
                    PromptFormat::Plain => render_order_examples(templates)?,
                    PromptFormat::Chat => Vec::new(),
                };
                turns.push(format!("{asked}\n\n{CLASSIFY}"));
                (turns, ORDER_HEADING)
            }
        };
        let opening = label.map_or(heading.to_owned(), |label| format!("{heading} {label}"));
        Ok(assemble(format, turns, "\n", opening))
    }

    /// The position of the one label that a reply gives, on its first line or under the heading.
    /// A wrong label is worse than none, since none is tried again.
    pub fn read(self, generation: &Generation) -> Option<usize> {
        let text = match generation.finish_reason {
            FinishReason::Stop => &generation.text,
            // The unfinished line may have been about to say more.
            FinishReason::Length => generation.text.rsplit_once('\n')?.0,
            FinishReason::Blocked => return None,
        };
        let text = text.to_lowercase().replace(['*', '_', '`', '#', '"'], "");
        let pattern = match self {
            Self::Confidence(_) => &RATING_LINE,
            Self::ThinkingOrder => &ORDER_LINE,
        };
        let labels = self.labels();
        let (mut given, mut is_stated) = (None, false);
        for (number, line) in text.trim().lines().enumerate() {
            let Some(parts) = pattern.captures(line.trim()) else {
                continue;
            };
            let label = labels.iter().position(|label| *label == &parts["label"])?;
            let remark = parts.name("remark").map_or("", |remark| remark.as_str());
            let is_hedged = remark.contains(char::is_numeric)
                || (labels.iter()).any(|other| *other != labels[label] && remark.contains(other));
            if is_hedged || *given.get_or_insert(label) != label {
                return None;
            }
            is_stated |= number == 0 || parts.name("heading").is_some();
        }
        given.filter(|_| is_stated)
    }
}

/// Turns that alternate between a question and its label.
fn render_order_examples(templates: &CompiledTemplates) -> Result<Vec<String>, TemplateError> {
    let mut turns = Vec::new();
    for (stem, options, label) in ORDER_EXAMPLES {
        // No template sees the key.
        let unused_key = Choice::new(0).expect("there is a first option");
        let example = Question::new(0, stem, options.map(String::from).to_vec(), unused_key);
        let asked = templates.question(&example, &Order::original(options.len()))?;
        turns.extend([
            format!("{asked}\n\n{CLASSIFY}"),
            format!("{ORDER_HEADING} {label}"),
        ]);
    }
    Ok(turns)
}

/// The first of equals. Nothing if a value is not a number.
pub fn likeliest(loglikelihoods: &[f64]) -> Option<usize> {
    let best = loglikelihoods.iter().copied().reduce(f64::max)?;
    let is_sound = loglikelihoods.iter().all(|value| value.is_finite());
    let position = loglikelihoods.iter().position(|value| *value == best);
    position.filter(|_| is_sound)
}
