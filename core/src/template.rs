//! The Jinja templates that prompts are made from. No template sees a scored question's key.

use minijinja::{Environment, ErrorKind, UndefinedBehavior, Value, context};
use serde::{Deserialize, Serialize};

use crate::bank::Family;
use crate::limits::{
    MAX_TEMPLATE_BYTES, MAX_TEMPLATE_OUTPUT_BYTES, TEMPLATE_FUEL, TEMPLATE_REPEATS,
};
use crate::model::PromptFormat;
use crate::question::{Choice, Question};
use crate::shuffle::Order;
use crate::strategy::{Reasoning, Strategy};

/// How models start an invented next question, whatever the templates.
const NEXT_QUESTION: [&str; 2] = ["\nQuestion:", "\n### Question:"];

/// A chat model ends its own turn, and may restate the question in it, so it has no stop strings.
pub fn list_default_stops(format: PromptFormat) -> Vec<String> {
    match format {
        PromptFormat::Plain => NEXT_QUESTION.map(String::from).to_vec(),
        PromptFormat::Chat => Vec::new(),
    }
}

/// minijinja recurses once for each operator of a chain such as `1 + 1 + …`, without a limit.
const COMPILER_STACK_BYTES: usize = MAX_TEMPLATE_BYTES * 4096;

/// Private-use characters, which stand in for values so that a template's own text can be found.
const PROBE: char = '\u{e000}';

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Templates {
    /// Opens a direct prompt. Sees `benchmark`: medqa, medmcqa, pubmedqa, mmlu or generic.
    pub direct_instruction: String,
    /// Opens an explained prompt. Sees `benchmark`.
    pub explained_instruction: String,
    /// An example or the scored question. Sees `benchmark`, `context`, `stem` and `options`, each with `letter` and `text`.
    pub question: String,
    /// An example's answer. Sees `letter` and `text`. What precedes the first value also opens the model's reply.
    pub direct_answer: String,
    /// Like `direct_answer`, with `explanation` too.
    pub explained_answer: String,
    /// Asks the teacher to explain an example. Sees what `question` sees, and `worked_examples`: true for a base model.
    pub teacher: String,
    /// Opens the teacher's reply.
    pub teacher_heading: String,
}

impl Default for Templates {
    fn default() -> Self {
        let text = |file: &str| file.trim_end().to_owned();
        Self {
            direct_instruction: text(include_str!("../templates/direct_instruction.jinja")),
            explained_instruction: text(include_str!("../templates/explained_instruction.jinja")),
            question: text(include_str!("../templates/question.jinja")),
            direct_answer: "Answer: {{ letter }}. {{ text }}".to_owned(),
            explained_answer: "Explanation: {{ explanation }}\nAnswer: {{ letter }}. {{ text }}"
                .to_owned(),
            teacher: text(include_str!("../templates/teacher.jinja")),
            teacher_heading: "### Explanation:".to_owned(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("The {template} template {problem}.")]
pub struct TemplateError {
    template: String,
    problem: String,
}

impl TemplateError {
    fn new(template: &str, problem: impl Into<String>) -> Self {
        Self {
            template: template.replace('_', " "),
            problem: problem.into(),
        }
    }
}

impl Templates {
    /// Refuses templates that fail, or that leave out something that a prompt must show.
    pub fn validate(&self, strategies: &[Strategy]) -> Result<(), TemplateError> {
        let compiled = CompiledTemplates::new(self, strategies, Family::Generic)?;
        let probe = probe_question(true);
        let order = Order::original(probe.options.len());
        let context = probe.context.as_deref().unwrap_or_default();
        let shown = [
            ("stem", probe.stem.as_str()),
            ("context", context),
            ("options", &probe.options[0]),
            ("options", &probe.options[1]),
        ];
        for (template, text) in [
            ("question", compiled.question(&probe, &order)?),
            ("teacher", compiled.teacher(&probe, false)?),
            ("teacher", compiled.teacher(&probe, true)?),
        ] {
            if let Some((value, _)) = shown.iter().find(|(_, value)| !text.contains(value)) {
                return Err(TemplateError::new(template, format!("must show `{value}`")));
            }
            // The parser reads letters as positions, so a template may not reorder the options.
            if text.find(&probe.options[0]) > text.find(&probe.options[1]) {
                return Err(TemplateError::new(
                    template,
                    "must keep `options` in their order",
                ));
            }
        }
        compiled.answer(&probe, None)?;
        let explanation = format!("{PROBE}explanation");
        if !compiled
            .answer(&probe, Some(&explanation))?
            .contains(&explanation)
        {
            return Err(TemplateError::new(
                "explained_answer",
                "must show `explanation`",
            ));
        }
        compiled.teacher_heading()?;
        strategies
            .iter()
            .try_for_each(|strategy| compiled.instruction(strategy).map(drop))
    }
}

fn probe_question(with_context: bool) -> Question {
    let options = vec![format!("{PROBE}first"), format!("{PROBE}second")];
    let gold = Choice::new(0).expect("there is a first option");
    Question {
        context: with_context.then(|| format!("{PROBE}context")),
        ..Question::new(0, format!("{PROBE}stem"), options, gold)
    }
}

/// What comes before the first probed value.
fn opening(rendered: &str) -> &str {
    rendered
        .split_once(PROBE)
        .map_or("", |(opening, _)| opening.trim_end())
}

/// A run's templates, compiled for one benchmark.
pub struct CompiledTemplates {
    environment: Environment<'static>,
}

impl CompiledTemplates {
    pub fn new(
        templates: &Templates,
        strategies: &[Strategy],
        family: Family,
    ) -> Result<Self, TemplateError> {
        std::thread::scope(|scope| {
            let compiler = std::thread::Builder::new()
                .stack_size(COMPILER_STACK_BYTES)
                .spawn_scoped(scope, || Self::compile(templates, strategies, family))
                .expect("a thread can be started");
            compiler
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn compile(
        templates: &Templates,
        strategies: &[Strategy],
        family: Family,
    ) -> Result<Self, TemplateError> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| minijinja::AutoEscape::None);
        environment.set_fuel(Some(TEMPLATE_FUEL));
        environment.add_global("benchmark", family.to_string());
        let shared = [
            ("direct_instruction", &templates.direct_instruction),
            ("explained_instruction", &templates.explained_instruction),
            ("question", &templates.question),
            ("direct_answer", &templates.direct_answer),
            ("explained_answer", &templates.explained_answer),
            ("teacher", &templates.teacher),
            ("teacher_heading", &templates.teacher_heading),
        ];
        let own = strategies.iter().filter_map(|strategy| {
            Some((instruction_name(strategy), strategy.instruction.as_ref()?))
        });
        for (name, source) in shared
            .map(|(name, source)| (name.to_owned(), source))
            .into_iter()
            .chain(own)
        {
            if source.len() > MAX_TEMPLATE_BYTES {
                return Err(TemplateError::new(
                    &name,
                    format!("is longer than {MAX_TEMPLATE_BYTES} bytes"),
                ));
            }
            // Browsers and Windows editors save line breaks as CRLF, which would change the tokens.
            environment
                .add_template_owned(name.clone(), source.replace("\r\n", "\n"))
                .map_err(|error| TemplateError::new(&name, format!("cannot be read: {error}")))?;
        }
        Ok(Self { environment })
    }

    fn render(&self, name: &str, values: Value) -> Result<String, TemplateError> {
        let most = MAX_TEMPLATE_OUTPUT_BYTES + TEMPLATE_REPEATS * text_bytes(&values);
        let text = self
            .environment
            .get_template(name)
            .and_then(|template| template.render(values));
        let problem = match text {
            Ok(text) if text.len() <= most => return Ok(text.trim().to_owned()),
            Ok(text) => format!("writes {} bytes, where {most} are allowed", text.len()),
            Err(error) if error.kind() == ErrorKind::OutOfFuel => {
                "does too much work, and ran out of fuel. Shorten its loops".to_owned()
            }
            Err(error) => format!("failed: {error}"),
        };
        Err(TemplateError::new(name, problem))
    }

    fn render_question(
        &self,
        name: &str,
        question: &Question,
        order: &Order,
        worked_examples: bool,
    ) -> Result<String, TemplateError> {
        let options: Vec<Value> = Choice::first(question.options.len())
            .zip(order.arrange(&question.options))
            .map(|(choice, text)| context! { letter => choice.to_string(), text => text.trim() })
            .collect();
        let context = question.context.as_deref().unwrap_or_default().trim();
        self.render(
            name,
            context! { context, stem => question.stem.trim(), options, worked_examples },
        )
    }

    pub fn instruction(&self, strategy: &Strategy) -> Result<String, TemplateError> {
        self.render(&instruction_name(strategy), context! {})
    }

    pub fn question(&self, question: &Question, order: &Order) -> Result<String, TemplateError> {
        self.render_question("question", question, order, false)
    }

    pub fn teacher(
        &self,
        question: &Question,
        worked_examples: bool,
    ) -> Result<String, TemplateError> {
        self.render_question(
            "teacher",
            question,
            &Order::original(question.options.len()),
            worked_examples,
        )
    }

    pub fn teacher_heading(&self) -> Result<String, TemplateError> {
        self.render("teacher_heading", context! {})
    }

    /// An example's answer, explained if it has an explanation.
    pub fn answer(
        &self,
        example: &Question,
        explanation: Option<&str>,
    ) -> Result<String, TemplateError> {
        let (letter, text) = (
            example.gold.to_string(),
            example.options[example.gold.index()].trim(),
        );
        match explanation {
            Some(explanation) => self.render(
                "explained_answer",
                context! { letter, text, explanation => explanation.trim() },
            ),
            None => self.render("direct_answer", context! { letter, text }),
        }
    }

    /// The heading that the examples' answers open with, and so should the reply.
    pub fn reply_heading(&self, reasoning: Reasoning) -> Result<String, TemplateError> {
        let name = match reasoning {
            Reasoning::Direct => "direct_answer",
            Reasoning::Explained => "explained_answer",
        };
        let probe = PROBE.to_string();
        let values = context! { letter => probe.as_str(), text => probe.as_str(), explanation => probe.as_str() };
        Ok(opening(&self.render(name, values)?).to_owned())
    }

    /// How an invented next question would start: with the line that opens a real one.
    /// There are four at most, which is all that OpenAI accepts.
    pub fn stops(
        &self,
        format: PromptFormat,
        with_context: bool,
    ) -> Result<Vec<String>, TemplateError> {
        let mut stops = list_default_stops(format);
        if format == PromptFormat::Chat {
            return Ok(stops);
        }
        for probe in [probe_question(false), probe_question(with_context)] {
            let rendered = self.question(&probe, &Order::original(probe.options.len()))?;
            let stop = opening(&rendered)
                .lines()
                .next()
                .map(|line| format!("\n{}", line.trim_end()));
            // An opening without a word, such as "**", would also start ordinary lines.
            stops.extend(
                stop.filter(|stop| stop.contains(char::is_alphabetic) && !stops.contains(stop)),
            );
        }
        Ok(stops)
    }
}

/// Of all the strings in a template's values.
fn text_bytes(value: &Value) -> usize {
    if let Some(text) = value.as_str() {
        return text.len();
    }
    let entries = value.as_object().and_then(|object| object.try_iter_pairs());
    entries
        .into_iter()
        .flatten()
        .map(|(_, inner)| text_bytes(&inner))
        .sum()
}

fn instruction_name(strategy: &Strategy) -> String {
    match (&strategy.instruction, strategy.reasoning) {
        (Some(_), _) => format!("{:?} strategy's instruction", strategy.name),
        (None, Reasoning::Direct) => "direct_instruction".to_owned(),
        (None, Reasoning::Explained) => "explained_instruction".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check_refused(question: &str, expected: &str) {
        let templates = Templates {
            question: question.to_owned(),
            ..Templates::default()
        };
        let message = templates.validate(&[]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }

    #[test]
    fn broken_or_incomplete_templates_are_refused() {
        check_refused("{% if %}", "cannot be read");
        check_refused("{{ stme }}", "undefined");
        check_refused("{{ context }}{{ stem }}", "must show `options`");
        check_refused(
            "{{ context }}{{ stem }}{% for o in options|reverse %}{{ o.text }}{% endfor %}",
            "their order",
        );
        check_refused(
            "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
            "fuel",
        );
    }

    #[test]
    fn headings_and_stops_follow_edited_templates() {
        let templates = Templates {
            question: "{% if context %}Fall: {{ context }}\r\n{% endif %}Frage: {{ stem }}"
                .to_owned(),
            explained_answer: "Begründung: {{ explanation }} Antwort: {{ letter }}".to_owned(),
            ..Templates::default()
        };
        let compiled = CompiledTemplates::new(&templates, &[], Family::Generic).unwrap();
        assert_eq!(
            compiled.reply_heading(Reasoning::Explained).unwrap(),
            "Begründung:"
        );
        assert_eq!(
            compiled.stops(PromptFormat::Plain, true).unwrap(),
            ["\nQuestion:", "\n### Question:", "\nFrage:", "\nFall:"]
        );
    }
}
