//! Named figures, printed as a table or as JSON.

use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value, json};

#[derive(Default, Serialize)]
pub struct Report(Map<String, Value>);

impl Report {
    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.0.insert(name.into(), json!(value));
        self
    }

    pub fn json(&self) -> Value {
        json!(self)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_table(formatter, &self.0, 0)
    }
}

fn write_table(
    out: &mut fmt::Formatter<'_>,
    rows: &Map<String, Value>,
    indent: usize,
) -> fmt::Result {
    for (name, value) in rows {
        let label = format!("{:indent$}{}", "", name.replace('_', " "));
        match value {
            Value::Object(inner) => {
                writeln!(out, "{label}")?;
                write_table(out, inner, indent + 2)?;
            }
            Value::String(text) => writeln!(out, "{label:32}{text}")?,
            Value::Number(number) if number.is_f64() && *value != 0.0 => {
                let number = number.as_f64().unwrap_or_default();
                // Three significant digits, or all the whole ones.
                let decimals = (2.0 - number.abs().log10().floor()).clamp(0.0, 7.0) as usize;
                writeln!(out, "{label:32}{number:.decimals$}")?;
            }
            other => writeln!(out, "{label:32}{other}")?,
        }
    }
    Ok(())
}
