//! Parquet, uncompressed or with Snappy, zstd or gzip.

use std::fs::File;

use parquet::errors::ParquetError;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use serde_json::Value;

use super::{Cell, OnRow, Record, check_rows, check_size, without_panic};
use crate::error::{Fault, Place};

pub fn read(file: File, on_row: OnRow) -> Result<(), Fault> {
    without_panic("Parquet file", || read_rows(file, on_row))
}

fn read_rows(file: File, on_row: OnRow) -> Result<(), Fault> {
    let reader = SerializedFileReader::new(file).map_err(unreadable)?;
    let total = |count: fn(&RowGroupMetaData) -> i64| {
        let groups = reader.metadata().row_groups().iter();
        groups
            .map(|group| count(group).unsigned_abs())
            .fold(0, u64::saturating_add)
    };
    check_size(total(RowGroupMetaData::total_byte_size))?;
    check_rows(total(RowGroupMetaData::num_rows))?;
    let features = hub_features(&reader).unwrap_or_default();
    for (row, number) in reader.get_row_iter(None).map_err(unreadable)?.zip(1..) {
        let place = Place::Record(number);
        let columns = row.map_err(unreadable)?.into_columns().into_iter();
        let fields = columns.map(|(name, field)| {
            let cell = class_name(&field, &features[&name])
                .map_or_else(|| value(field).map(Cell::from), |name| Some(name.into()));
            Some((name.into(), cell?))
        });
        let fields = fields.collect::<Option<_>>().ok_or_else(|| {
            Fault::at(
                place,
                "a column holds bytes that are not UTF-8 text; leave it out",
            )
        });
        on_row(fields.map(|fields| Record { place, fields }))?;
    }
    Ok(())
}

/// The crate's own conversion writes bytes as Base64, and widens 0.1 to 0.10000000149.
fn value(field: Field) -> Option<Value> {
    Some(match field {
        Field::Str(text) => text.into(),
        Field::Bytes(bytes) => bytes.as_utf8().ok()?.into(),
        Field::Float(number) if !number.is_nan() => number.to_string().into(),
        Field::Double(number) if !number.is_nan() => number.to_string().into(),
        Field::ListInternal(list) => list
            .elements()
            .iter()
            .cloned()
            .map(value)
            .collect::<Option<_>>()?,
        Field::Group(row) => {
            let entries = row
                .into_columns()
                .into_iter()
                .map(|(name, field)| Some((name, value(field)?)));
            Value::Object(entries.collect::<Option<_>>()?)
        }
        other => other.to_json_value(),
    })
}

/// The column descriptions that the hub's `datasets` library leaves in a file.
fn hub_features(reader: &impl FileReader) -> Option<Value> {
    let pairs = reader.metadata().file_metadata().key_value_metadata()?;
    let pair = pairs.iter().find(|pair| pair.key == "huggingface")?;
    let description: Value = serde_json::from_str(pair.value.as_ref()?).ok()?;
    description.pointer("/info/features").cloned()
}

/// A class label's name in place of its number, which leaves no doubt where counting starts.
fn class_name(field: &Field, feature: &Value) -> Option<Value> {
    let names = feature.get("names")?;
    names.get(field.to_json_value().as_u64()? as usize).cloned()
}

fn unreadable(error: ParquetError) -> Fault {
    Fault::new(format!(
        "this Parquet file is incomplete, damaged, or compressed other than with Snappy, zstd or gzip ({error})"
    ))
}
