//! One row as a question, but for what only the whole file can tell.

use std::collections::BTreeMap;

use medladder_core::limits::OPTION_COUNTS;
use medladder_core::question::{Choice, Question};
use medladder_core::view::banks::{ColumnRole, FileSettings, Placeholders};
use serde_json::Value;

use super::Role;
use super::columns::Columns;
use super::shape::{NATIVE_OPTIONS, Shape};
use super::values::{self, is_placeholder, tidy};
use crate::table::Cell;

const DECISIONS: [&str; 3] = ["yes", "no", "maybe"];

pub struct Draft {
    /// Its key is not yet set, and its human percentage is as written.
    pub question: Question,
    /// As written, with the position of each one's column.
    pub keys: Vec<(usize, String)>,
    pub has_percent_sign: bool,
}

impl Draft {
    pub fn text_bytes(&self) -> usize {
        let Question {
            stem,
            options,
            context,
            explanation,
            source_id,
            topic,
            difficulty,
            tags,
            ..
        } = &self.question;
        let optional = [context, explanation, source_id, topic, difficulty]
            .into_iter()
            .flatten();
        let keys = self.keys.iter().map(|(_, key)| key);
        let texts = options
            .iter()
            .chain([stem])
            .chain(optional)
            .chain(keys)
            .map(String::len);
        texts
            .chain(tags.iter().map(|(name, value)| name.len() + value.len()))
            .sum()
    }
}

pub struct RowReader<'a> {
    pub columns: &'a Columns<'a>,
    pub settings: &'a FileSettings,
    pub role: Role,
}

impl RowReader<'_> {
    pub fn draft(&self, mut cells: Vec<Cell>) -> Result<Draft, String> {
        let mut question = Question::new(
            0,
            "",
            Vec::new(),
            Choice::from_letter('A').expect("A is a letter"),
        );
        let mut options = Vec::from_iter(
            self.columns
                .options
                .iter()
                .map(|&at| std::mem::take(&mut cells[at])),
        );
        let (mut keys, mut tags, mut has_percent_sign) = (Vec::new(), BTreeMap::new(), false);
        for (at, (column, cell)) in self.columns.all.iter().zip(cells).enumerate() {
            let in_column = |cause: String| format!("in column `{}`, {cause}", column.name);
            match column.role {
                ColumnRole::Option | ColumnRole::Ignore => {}
                ColumnRole::Question => question.stem = self.shown(cell).map_err(in_column)?,
                ColumnRole::Options => options = listed_options(cell).map_err(in_column)?,
                ColumnRole::Key => keys.push((at, key(cell))),
                ColumnRole::Id => question.source_id = label(cell),
                ColumnRole::Context => {
                    question.context = filled(self.context(cell).map_err(in_column)?)
                }
                ColumnRole::Explanation => {
                    question.explanation = filled(self.kept(cell.into_text()))
                }
                ColumnRole::Topic => question.topic = label(cell),
                ColumnRole::Difficulty => question.difficulty = label(cell).map(values::difficulty),
                ColumnRole::ThinkingOrder => {
                    let order = label(cell).map(|text| values::thinking_order(&text));
                    question.thinking_order = order.transpose().map_err(in_column)?;
                }
                ColumnRole::HumanPercent => {
                    let written = match cell {
                        Cell::Number { exact, .. } => Some(exact),
                        other => label(other),
                    };
                    if let Some(written) = written {
                        let (number, has_sign) = values::percentage(&written).map_err(in_column)?;
                        (question.human_percent, has_percent_sign) = (Some(number), has_sign);
                    }
                }
                ColumnRole::Tag => {
                    tags.extend(label(cell).map(|value| (column.spelling.clone(), value)))
                }
            }
        }
        question.tags = tags.into();
        question.options = self.options(options)?;
        if question.stem.trim().is_empty() && !self.allows_blanks() {
            return Err("the question is blank".to_owned());
        }
        Ok(Draft {
            question,
            keys,
            has_percent_sign,
        })
    }

    /// A blank in a pool changes no key, and is no reason to refuse a published training set.
    fn allows_blanks(&self) -> bool {
        self.role == Role::Pool && self.columns.shape.is_some()
    }

    /// A benchmark's text is kept to the byte, as lm-eval's prompts need.
    fn kept(&self, text: String) -> String {
        if self.columns.shape.is_some() {
            text
        } else {
            tidy(text)
        }
    }

    /// Text that the model will see.
    fn shown(&self, cell: Cell) -> Result<String, String> {
        match cell {
            Cell::Nested(_) => Err("a cell holds a list or an object instead of text".to_owned()),
            Cell::Date(date) => Err(format!(
                "the spreadsheet holds a date or time, {date}, which it may have converted from text such as 1-2 or 1:20; format the cell as text and type it again"
            )),
            Cell::Text(text)
                if self.columns.shape.is_none() && values::is_spreadsheet_error(&text) =>
            {
                Err(format!(
                    "the spreadsheet left the error {text}; format the cell as text and type it again"
                ))
            }
            other => Ok(self.kept(other.into_text())),
        }
    }

    /// A list is a context's paragraphs.
    fn context(&self, cell: Cell) -> Result<String, String> {
        let Some(nested) = cell.nested() else {
            return self.shown(cell);
        };
        let paragraphs = nested.get("contexts").unwrap_or(&nested).as_array();
        match paragraphs.and_then(|list| list.iter().map(Value::as_str).collect::<Option<Vec<_>>>())
        {
            Some(paragraphs) => Ok(self.kept(paragraphs.join("\n"))),
            None => self.shown(cell),
        }
    }

    fn options(&self, cells: Vec<Cell>) -> Result<Vec<String>, String> {
        let shape = self.columns.shape;
        if shape == Some(Shape::PubMedQa) && cells.is_empty() {
            return Ok(DECISIONS.map(String::from).into());
        }
        let mut options = Vec::with_capacity(cells.len());
        for (cell, number) in cells.into_iter().zip(1..) {
            options.push(
                self.shown(cell)
                    .map_err(|cause| format!("in option {number}, {cause}"))?,
            );
        }
        let is_padding = |text: &mut String| {
            text.trim().is_empty()
                || match self.settings.placeholders {
                    Some(meaning) => meaning == Placeholders::Empty && is_placeholder(text),
                    // As its authors' own scripts do.
                    None => shape == Some(Shape::MmluPro) && text == "N/A",
                }
        };
        let fewest = if shape.is_some_and(|shape| shape != Shape::MmluPro) {
            NATIVE_OPTIONS
        } else {
            0
        };
        while options.len() > fewest && options.pop_if(is_padding).is_some() {}
        options.shrink_to_fit();
        if !OPTION_COUNTS.contains(&options.len()) {
            let (fewest, most) = OPTION_COUNTS.into_inner();
            return Err(format!(
                "a question needs {fewest} to {most} options, and this one has {}",
                options.len()
            ));
        }
        let blank = options
            .iter()
            .position(|text| text.trim().is_empty())
            .and_then(Choice::new);
        match blank.filter(|_| !self.allows_blanks()) {
            Some(blank) => Err(format!(
                "option {blank} is blank; fill it in, or move later ones up and check the key"
            )),
            None => Ok(options),
        }
    }
}

fn filled(text: String) -> Option<String> {
    Some(text).filter(|text| !text.trim().is_empty() && !is_placeholder(text))
}

/// An id, a topic or the like, without the stray spaces that would make two of one.
fn label(cell: Cell) -> Option<String> {
    filled(tidy(cell.into_text()))
}

fn key(cell: Cell) -> String {
    match &cell {
        Cell::Nested(list) if list.as_array().is_some_and(|keys| keys.len() == 1) => {
            key(list[0].clone().into())
        }
        _ => tidy(cell.into_text()),
    }
}

/// The cells of a list, or of an object in the order of its letters.
fn listed_options(cell: Cell) -> Result<Vec<Cell>, String> {
    let value = match cell {
        Cell::Nested(value) => Some(*value),
        other => other.nested().map(|value| value.into_owned()),
    };
    let entries: Vec<(Option<String>, Value)> = match value {
        Some(Value::Object(entries)) => entries.into_iter().map(|(letter, text)| (Some(letter), text)).collect(),
        Some(Value::Array(items)) if items.iter().all(Value::is_object) => items.into_iter().map(labelled_item).collect(),
        Some(Value::Array(items)) => return Ok(items.into_iter().map(Cell::from).collect()),
        _ => return Err(r#"there is no list such as ["Ulna", "Femur"]; write one, or give each option a column"#.to_owned()),
    };
    let mut cells = Vec::new();
    // Where questions differ in their number of options, Parquet fills up with nulls.
    for (letter, text) in entries
        .into_iter()
        .filter(|(letter, text)| letter.is_none() || !text.is_null())
    {
        let choice = letter.and_then(|letter| letter.trim().parse::<Choice>().ok());
        let at = choice
            .ok_or("the options are not keyed by the letters A to J")?
            .index();
        cells.resize(cells.len().max(at + 1), None);
        if cells[at].replace(Cell::from(text)).is_some() {
            return Err("two options have the same letter".to_owned());
        }
    }
    Ok(cells.into_iter().map(Option::unwrap_or_default).collect())
}

/// As in `{"label": "A", "text": "Ulna"}`.
fn labelled_item(item: Value) -> (Option<String>, Value) {
    let one_of = |names: [&str; 2]| names.iter().find_map(|name| item.get(name));
    let letter = one_of(["label", "key"])
        .and_then(Value::as_str)
        .map(String::from);
    (
        letter,
        one_of(["text", "value"]).cloned().unwrap_or_default(),
    )
}
