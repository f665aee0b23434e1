//! One value of a record.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Cell {
    #[default]
    Empty,
    Text(String),
    /// A workbook's number as its format shows it, and unrounded. Both keep a % sign.
    Number {
        shown: String,
        exact: String,
    },
    /// In ISO 8601. Spreadsheets make dates of texts such as `1-2`.
    Date(String),
    /// A list or an object.
    Nested(Box<Value>),
}

impl From<Value> for Cell {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Empty,
            Value::String(text) => Self::Text(text),
            Value::Bool(_) | Value::Number(_) => Self::Text(value.to_string()),
            Value::Array(_) | Value::Object(_) => Self::Nested(Box::new(value)),
        }
    }
}

impl Cell {
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Empty => "".into(),
            Self::Text(text) | Self::Date(text) | Self::Number { shown: text, .. } => text.into(),
            Self::Nested(value) => value.to_string().into(),
        }
    }

    pub fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            other => other.text().into_owned(),
        }
    }

    pub fn is_blank(&self) -> bool {
        !matches!(self, Self::Nested(_)) && self.text().trim().is_empty()
    }

    /// A list or an object. A cell of text holds it as JSON, or as Python prints it.
    pub fn nested(&self) -> Option<Cow<'_, Value>> {
        match self {
            Self::Nested(value) => Some(Cow::Borrowed(value)),
            Self::Text(text) if text.trim_start().starts_with(['[', '{']) => {
                let value = serde_json::from_str(text).ok();
                value
                    .or_else(|| serde_json::from_str(&python_as_json(text)?).ok())
                    .map(Cow::Owned)
            }
            _ => None,
        }
    }
}

/// pandas writes a list as `['a', "b's"]`, and an array the same without commas.
fn python_as_json(text: &str) -> Option<String> {
    let mut json = String::new();
    let mut signs = text.chars();
    while let Some(sign) = signs.next() {
        if !matches!(sign, '\'' | '"') {
            json.push(sign);
            continue;
        }
        let mut string = String::new();
        loop {
            string.push(match signs.next()? {
                '\\' => python_escape(&mut signs)?,
                closing if closing == sign => break,
                other => other,
            });
        }
        if json.trim_end().ends_with('"') {
            json.push(',');
        }
        json += &Value::String(string).to_string();
    }
    Some(json)
}

fn python_escape(signs: &mut std::str::Chars) -> Option<char> {
    let digits = match signs.next()? {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        literal @ ('\\' | '\'' | '"') => return Some(literal),
        'x' => 2,
        'u' => 4,
        'U' => 8,
        _ => return None,
    };
    char::from_u32(u32::from_str_radix(&String::from_iter(signs.take(digits)), 16).ok()?)
}
