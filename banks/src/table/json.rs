//! JSON Lines, or a JSON document: an array of records, an object that wraps one, records under
//! their ids, or columns as pandas writes them.

use std::fmt;
use std::io::BufRead;
use std::rc::Rc;

use medladder_core::view::banks::{ColumnRole, FilePreview};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::lines::{Lines, NOT_UTF8};
use super::{Cell, FromStart, OnRow, Record};
use crate::error::{Fault, Place};
use crate::reader::names::{recognised_role, spelling};

/// A bracket alone could open a question in a CSV file.
pub fn opens(head: &[u8]) -> bool {
    // JSON under a comment or a code fence is refused, but as JSON.
    let is_remark = |line: &&[u8]| matches!(line.trim_ascii(), [] | [b'#' | b'/' | b'`', ..]);
    let lines = head.split(|&sign| sign == b'\n').skip_while(is_remark);
    let mut signs = lines.flatten().filter(|sign| !sign.is_ascii_whitespace());
    matches!(
        (signs.next(), signs.next()),
        (Some(b'{'), _) | (Some(b'['), Some(b'{' | b']'))
    )
}

pub fn read(from_start: FromStart, preview: &mut FilePreview, on_row: OnRow) -> Result<(), Fault> {
    if starts_with_a_record(Lines::new(from_start()?)) {
        preview.format = "JSON Lines".to_owned();
        return read_lines(Lines::new(from_start()?), on_row);
    }
    preview.format = "JSON".to_owned();
    let mut document = Document {
        on_row,
        records: 0,
        stopped_by: None,
    };
    let mut json = serde_json::Deserializer::from_reader(from_start()?);
    while json.end().is_err() {
        if let Err(error) = json.deserialize_any(&mut document) {
            let place = Place::Line(error.line() as u32);
            return Err(document.stopped_by.unwrap_or_else(|| broken(&error, place)));
        }
    }
    Ok(())
}

/// Whether the first line is one whole record, or at least the second is.
fn starts_with_a_record(mut lines: Lines<impl BufRead>) -> bool {
    let mut seen = 0;
    while let (Ok(Some(line)), ..2) = (lines.next(), seen) {
        let text = line.text.trim();
        if seen == 0 && text.starts_with('[') {
            return false;
        }
        let object = serde_json::from_str::<Map<String, Value>>(text);
        if object.is_ok_and(|object| !is_collection(&object)) {
            return true;
        }
        seen += usize::from(!text.is_empty());
    }
    false
}

fn read_lines(mut lines: Lines<impl BufRead>, on_row: OnRow) -> Result<(), Fault> {
    while let Some(line) = lines.next()? {
        // Files that were joined bring their byte-order marks along.
        let (place, text) = (line.place, line.text.trim_start_matches('\u{feff}'));
        if !text.trim().is_empty() {
            let fields = serde_json::from_str(text).map_err(|error| broken(&error, place));
            on_row(fields.map(|Fields(fields)| Record { place, fields }))?;
        }
    }
    Ok(())
}

fn broken(error: &serde_json::Error, place: Place) -> Fault {
    let message = error.to_string();
    match message
        .rsplit_once(" at line ")
        .map_or(&*message, |(cause, _)| cause)
    {
        "invalid unicode code point" => Fault::at(place, NOT_UTF8),
        cause => Fault::at(
            place,
            format!(
                "the JSON is broken at character {} ({cause})",
                error.column()
            ),
        ),
    }
}

/// An object's entries. A map would keep only the last of two with one name.
struct Fields(Vec<(Rc<str>, Cell)>);

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object for each question")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = entries.next_entry::<Rc<str>, Value>()? {
            self.0.push((name, value.into()));
        }
        Ok(self)
    }
}

struct Document<'a> {
    on_row: OnRow<'a>,
    records: u32,
    stopped_by: Option<Fault>,
}

impl Document<'_> {
    fn hand_over<E: de::Error>(&mut self, Fields(fields): Fields) -> Result<(), E> {
        self.records += 1;
        let place = Place::Record(self.records);
        (self.on_row)(Ok(Record { place, fields })).map_err(|fault| self.stop(fault))
    }

    fn stop<E: de::Error>(&mut self, fault: Fault) -> E {
        E::custom(&self.stopped_by.insert(fault).cause)
    }
}

impl<'de> Visitor<'de> for &mut Document<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut records: A) -> Result<(), A::Error> {
        while let Some(fields) = records.next_element()? {
            self.hand_over(fields)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<(), A::Error> {
        let object = Map::deserialize(MapAccessDeserializer::new(entries))?;
        for record in records_in(object).map_err(|fault| self.stop(fault))? {
            self.hand_over(Fields::deserialize(record).map_err(de::Error::custom)?)?;
        }
        Ok(())
    }
}

fn stem_of(object: &Map<String, Value>) -> Option<&Value> {
    let names_stem = |name: &str| {
        matches!(
            recognised_role(&spelling(name)),
            Some((ColumnRole::Question, _))
        )
    };
    object
        .iter()
        .find(|(name, _)| names_stem(name))
        .map(|(_, stem)| stem)
}

fn lists_records(value: &Value) -> bool {
    value
        .get(0)
        .and_then(Value::as_object)
        .is_some_and(|first| first.len() > 2)
}

/// Whether an object holds records, and is not one itself.
fn is_collection(object: &Map<String, Value>) -> bool {
    let is_nested = |value: &Value| value.is_object() || value.is_array();
    stem_of(object).is_none_or(is_nested)
        && !object.is_empty()
        && (object.values().all(is_nested) || object.values().any(lists_records))
}

fn records_in(object: Map<String, Value>) -> Result<Vec<Value>, Fault> {
    if !is_collection(&object) {
        return Ok(vec![object.into()]);
    }
    let lists = Vec::from_iter(
        object
            .iter()
            .filter(|(_, value)| lists_records(value))
            .map(|(name, _)| name.clone()),
    );
    match &lists[..] {
        [] if stem_of(&object).is_some() => transposed(object),
        [] => Ok(object.into_iter().map(with_id).collect()),
        [name] => Ok(serde_json::from_value(Value::from(object)[name].take()).unwrap_or_default()),
        _ => Err(Fault::new(format!(
            "it holds several lists, {lists:?}; put each in a file of its own"
        ))),
    }
}

fn with_id((id, mut record): (String, Value)) -> Value {
    if let Some(fields) = record.as_object_mut() {
        fields.entry("id").or_insert(id.into());
    }
    record
}

/// Records from columns that are lists, or objects keyed by row.
fn transposed(columns: Map<String, Value>) -> Result<Vec<Value>, Fault> {
    let mut records = Map::new();
    for (name, column) in columns {
        let cells: Vec<(String, Value)> = match column {
            Value::Object(cells) => cells.into_iter().collect(),
            Value::Array(cells) => (0..).map(|row: u32| row.to_string()).zip(cells).collect(),
            _ => Vec::new(),
        };
        if !records.is_empty() && cells.len() != records.len() {
            return Err(Fault::new(format!(
                "column `{name}` has {} values, and the first has {}",
                cells.len(),
                records.len()
            )));
        }
        for (row, cell) in cells {
            records.entry(row).or_insert(Value::Null)[&name] = cell;
        }
    }
    Ok(records.into_values().collect())
}
