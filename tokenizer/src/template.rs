//! Chat templates, rendered as transformers renders them.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Kwargs;
use minijinja::{Environment, Error, ErrorKind, Value, context};

use crate::config::TokenizerConfig;
use crate::{ChatMessage, TokenizerError};

const NAME: &str = "chat_template";
const LONGEST_SOURCE: usize = 1 << 16;
/// Ends a template that loops for ever. A long conversation takes a few thousand.
const FUEL: u64 = 5_000_000;

/// Templates that print today's date get this one, so that a prompt is the same on any day.
/// It is the date to which Llama 3's templates fall back.
const DATE_FIELDS: [(&str, &str); 14] = [
    ("%Y", "2024"),
    ("%y", "24"),
    ("%m", "07"),
    ("%b", "Jul"),
    ("%B", "July"),
    ("%d", "26"),
    ("%-d", "26"),
    ("%e", "26"),
    ("%a", "Fri"),
    ("%A", "Friday"),
    ("%F", "2024-07-26"),
    ("%H", "00"),
    ("%M", "00"),
    ("%S", "00"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemplateValue {
    Boolean(bool),
    Integer(i64),
    Text(&'static str),
}

/// A name and a value, like a keyword argument of transformers' `apply_chat_template`.
pub type TemplateVariable = (&'static str, TemplateValue);

pub struct ChatTemplate {
    pub source: String,
    /// A template that does not compile only matters to whoever renders it.
    environment: Result<Environment<'static>, Error>,
}

impl ChatTemplate {
    pub fn new(source: &str, config: &TokenizerConfig) -> Self {
        Self {
            source: source.to_owned(),
            environment: compile_safely(source, config),
        }
    }

    /// The conversation, followed by the opening of the model's turn.
    pub fn render(
        &self,
        messages: &[ChatMessage],
        variables: &[TemplateVariable],
    ) -> Result<String, TokenizerError> {
        let failed = |error: &Error| TokenizerError::Template(error.to_string());
        let messages: Value = messages
            .iter()
            .map(|message| context! { role => message.role, content => message.content })
            .collect();
        let mut context = Vec::from([
            ("messages", messages),
            ("add_generation_prompt", Value::from(true)),
            ("tools", Value::from(())),
            ("documents", Value::from(())),
        ]);
        context.extend(variables.iter().map(|&(name, value)| match value {
            TemplateValue::Boolean(value) => (name, Value::from(value)),
            TemplateValue::Integer(value) => (name, Value::from(value)),
            TemplateValue::Text(value) => (name, Value::from(value)),
        }));
        let environment = self.environment.as_ref().map_err(failed)?;
        environment
            .get_template(NAME)
            .and_then(|template| template.render(Value::from_pairs(context)))
            .map_err(|error| failed(&error))
    }
}

/// minijinja recurses once for each operator of a chain, and a template comes from whoever published the model.
fn compile_safely(source: &str, config: &TokenizerConfig) -> Result<Environment<'static>, Error> {
    if source.len() > LONGEST_SOURCE {
        return Err(Error::new(
            ErrorKind::InvalidOperation,
            format!("it is longer than {LONGEST_SOURCE} bytes"),
        ));
    }
    std::thread::scope(|scope| {
        let compiler = std::thread::Builder::new().stack_size(LONGEST_SOURCE * 4096);
        let compiler = compiler
            .spawn_scoped(scope, || compile(source, config))
            .expect("a thread can be started");
        compiler
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn compile(source: &str, config: &TokenizerConfig) -> Result<Environment<'static>, Error> {
    let mut environment = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    environment.set_syntax(syntax.trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_fuel(Some(FUEL));
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    environment.add_function("raise_exception", |message: String| -> Result<(), Error> {
        Err(Error::new(ErrorKind::InvalidOperation, message))
    });
    environment.add_function("strftime_now", |format: String| {
        let fill = |text: String, (field, value)| text.replace(field, value);
        DATE_FIELDS.into_iter().fold(format, fill)
    });
    // minijinja iterates over `none`, and Python does not.
    environment.add_test("iterable", |value: Value| {
        !value.is_none() && value.try_iter().is_ok()
    });
    environment.add_filter("tojson", python_json);
    for (role, token) in config.tokens_by_role() {
        environment.add_global(role.to_owned(), token.to_owned());
    }
    environment.add_template_owned(NAME, without_generation_tags(source))?;
    Ok(environment)
}

/// `{% generation %}` marks the assistant's text for training and prints nothing itself.
fn without_generation_tags(source: &str) -> String {
    let mut source = source.to_owned();
    for (tag, replacement) in [("generation", "with"), ("endgeneration", "endwith")] {
        for opening in ["{% ", "{%- "] {
            source = source.replace(
                &format!("{opening}{tag} "),
                &format!("{opening}{replacement} "),
            );
        }
    }
    source
}

/// Python's `json.dumps`: a space after each separator, and no escapes for HTML.
fn python_json(value: Value, options: Kwargs) -> Result<String, Error> {
    let indent = options.get::<Option<usize>>("indent")?;
    let two_spaces = serde_json::to_string_pretty(&value)
        .map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))?;
    let mut json = String::new();
    for line in two_spaces.lines() {
        let content = line.trim_start_matches(' ');
        match indent {
            Some(indent) if !json.is_empty() => {
                json.push('\n');
                json.push_str(&" ".repeat((line.len() - content.len()) / 2 * indent));
            }
            None if json.ends_with(',') => json.push(' '),
            _ => {}
        }
        json.push_str(content);
    }
    Ok(json)
}
