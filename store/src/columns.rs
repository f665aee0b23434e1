//! Between columns and the method's types.

use std::ops::Range;
use std::str::FromStr;

use medladder_core::parse::Reading;
use medladder_core::question::Choice;
use serde::de::DeserializeOwned;
use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::types::Json;
use sqlx::{Row, Sqlite};

pub type SqlQuery<'q> = Query<'q, Sqlite, SqliteArguments>;

pub trait Columns {
    fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T>;
    fn optional_json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<Option<T>>;
    /// A letter, or the name of an enum's variant.
    fn parsed<T: FromStr>(&self, column: &str) -> sqlx::Result<T>;
    fn optional_parsed<T: FromStr>(&self, column: &str) -> sqlx::Result<Option<T>>;
    fn span(&self, start: &str, end: &str) -> sqlx::Result<Option<Range<usize>>>;
    fn reading(&self) -> sqlx::Result<Option<Reading>>;
}

fn parse<T: FromStr>(column: &str, text: &str) -> sqlx::Result<T> {
    text.parse()
        .map_err(|_| sqlx::Error::Decode(format!("{text:?} is no valid {column}").into()))
}

impl Columns for SqliteRow {
    fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T> {
        Ok(self.try_get::<Json<T>, _>(column)?.0)
    }

    fn optional_json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<Option<T>> {
        Ok(self
            .try_get::<Option<Json<T>>, _>(column)?
            .map(|json| json.0))
    }

    fn parsed<T: FromStr>(&self, column: &str) -> sqlx::Result<T> {
        parse(column, self.try_get(column)?)
    }

    fn optional_parsed<T: FromStr>(&self, column: &str) -> sqlx::Result<Option<T>> {
        self.try_get::<Option<&str>, _>(column)?
            .map(|text| parse(column, text))
            .transpose()
    }

    fn span(&self, start: &str, end: &str) -> sqlx::Result<Option<Range<usize>>> {
        let (start, end): (Option<u32>, Option<u32>) = (self.try_get(start)?, self.try_get(end)?);
        Ok(start
            .zip(end)
            .map(|(start, end)| start as usize..end as usize))
    }

    fn reading(&self) -> sqlx::Result<Option<Reading>> {
        let choice: Option<Choice> = self.optional_parsed("shown_answer")?;
        Ok(choice
            .zip(self.span("span_start", "span_end")?)
            .map(|(choice, span)| Reading { choice, span }))
    }
}

pub trait Bindings: Sized {
    /// Binds a start and an end.
    fn bind_span(self, span: Option<&Range<usize>>) -> Self;
    /// Binds `shown_answer`, `span_start` and `span_end`.
    fn bind_reading(self, reading: Option<&Reading>) -> Self;
}

impl Bindings for SqlQuery<'_> {
    fn bind_span(self, span: Option<&Range<usize>>) -> Self {
        self.bind(span.map(|span| span.start as i64))
            .bind(span.map(|span| span.end as i64))
    }

    fn bind_reading(self, reading: Option<&Reading>) -> Self {
        self.bind(reading.map(|reading| reading.choice.to_string()))
            .bind_span(reading.map(|reading| &reading.span))
    }
}
