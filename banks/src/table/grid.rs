//! Rows of cells as records: which row is the header, and what stands above it.

use std::rc::Rc;

use medladder_core::view::banks::{ColumnRole, FilePreview, FileSettings};

use super::{Cell, OnRow, Record};
use crate::error::{Fault, Place};
use crate::reader::names::{chosen_role, recognised_role, spelling};

pub const ROWS_TO_FIND_HEADER: usize = 50;
/// A question, a list of options and a key.
const FEWEST_COLUMNS: usize = 3;

pub struct Row {
    pub place: Place,
    /// Or why they cannot be told apart.
    pub cells: Result<Vec<Cell>, String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ShortRows {
    /// In CSV, a missing cell moves the others to the wrong columns.
    Refused,
    Padded,
}

impl Row {
    pub fn is_blank(&self) -> bool {
        self.cells.is_ok() && self.filled().is_empty()
    }

    /// The cells up to the last one that holds anything.
    fn filled(&self) -> &[Cell] {
        let cells = self.cells.as_deref().unwrap_or_default();
        &cells[..cells
            .iter()
            .rposition(|cell| !cell.is_blank())
            .map_or(0, |last| last + 1)]
    }

    /// How many cells are known column names, if one of them is the question's.
    fn known_names(&self, settings: &FileSettings) -> Option<usize> {
        let role = |cell: &Cell| {
            let name = spelling(&cell.text());
            let chosen = chosen_role(settings, &name).filter(|_| name.parse::<u32>().is_err());
            chosen.or_else(|| Some(recognised_role(&name)?.0))
        };
        let roles = Vec::from_iter(self.filled().iter().filter_map(role));
        (roles.len() > 1 && roles.contains(&ColumnRole::Question)).then_some(roles.len())
    }

    fn ends_with_key(&self) -> bool {
        let is_key = |cell: &Cell| matches!(cell.text().trim().as_bytes(), [sign] if sign.is_ascii_alphanumeric());
        self.filled().last().is_some_and(is_key)
    }
}

/// How much the first rows of a file look like a table of questions: the known names in its header,
/// how many rows share one width, and that width.
pub fn likeness(rows: &[Row], settings: &FileSettings) -> (Option<usize>, usize, usize) {
    let (sharing, width) = commonest(
        rows.iter()
            .map(|row| row.cells.as_ref().map_or(0, Vec::len)),
    );
    (
        rows.iter()
            .filter_map(|row| row.known_names(settings))
            .max(),
        sharing,
        width,
    )
}

/// How often the commonest width of a possible table occurs, and that width.
fn commonest(widths: impl Iterator<Item = usize> + Clone) -> (usize, usize) {
    let counted = |width| {
        (
            widths.clone().filter(|&other| other == width).count(),
            width,
        )
    };
    widths
        .clone()
        .filter(|&width| width >= FEWEST_COLUMNS)
        .map(counted)
        .max()
        .unwrap_or_default()
}

/// The position of the table's first row, and whether that is a header.
fn start(rows: &[Row], settings: &FileSettings) -> Result<(usize, bool), Fault> {
    if let Some(chosen @ 1..) = settings.header_row {
        let at = rows.iter().position(|row| row.place.number() == chosen);
        let cause = format!(
            "the header row is set to {chosen}, but none of the first {ROWS_TO_FIND_HEADER} rows starts there"
        );
        return Ok((at.ok_or(Fault::new(cause))?, true));
    }
    let named = rows
        .iter()
        .enumerate()
        .rev()
        .filter_map(|(at, row)| Some((at, row.known_names(settings)?)));
    if let (Some((at, _)), None) = (named.max_by_key(|&(_, names)| names), settings.header_row) {
        return Ok((at, true));
    }
    // A title fills far fewer cells than a row of the table, even than a faulty one.
    let (_, width) = commonest(rows.iter().map(|row| row.filled().len()));
    let filled = |row: &Row| row.filled().iter().filter(|cell| !cell.is_blank()).count();
    let at = rows
        .iter()
        .position(|row| row.cells.is_err() || 2 * filled(row) > width)
        .unwrap_or(0);
    let keyed = rows[at..].iter().filter(|row| row.ends_with_key()).count();
    let is_question = rows[at].ends_with_key() && 2 * keyed > rows.len() - at;
    Ok((at, settings.header_row.is_none() && !is_question))
}

/// `rows` has no blank ones.
pub fn read(
    mut rows: impl Iterator<Item = Result<Row, Fault>>,
    short_rows: ShortRows,
    settings: &FileSettings,
    preview: &mut FilePreview,
    on_row: OnRow,
) -> Result<(), Fault> {
    let first: Vec<Row> = rows
        .by_ref()
        .take(ROWS_TO_FIND_HEADER)
        .collect::<Result<_, _>>()?;
    if first.is_empty() {
        return Ok(());
    }
    let (at, has_header) = start(&first, settings)?;
    let top = &first[at];
    if let Err(cause) = &top.cells {
        return Err(Fault::at(top.place, cause));
    }
    preview.header_row = Some(if has_header { top.place.number() } else { 0 });
    if at > 0 {
        preview.notes.push(format!(
            "The text above {} is skipped as a title.",
            top.place
        ));
    }
    let name = |(cell, number): (&Cell, u32)| match cell.text().trim() {
        _ if !has_header => number.to_string().into(),
        "" => format!("Unnamed: {}", number - 1).into(),
        name => name.into(),
    };
    let columns: Vec<Rc<str>> = top.filled().iter().zip(1..).map(name).collect();
    for row in first
        .into_iter()
        .skip(at + usize::from(has_header))
        .map(Ok)
        .chain(rows)
    {
        on_row(record(row?, &columns, short_rows))?;
    }
    Ok(())
}

fn record(row: Row, columns: &[Rc<str>], short_rows: ShortRows) -> Result<Record, Fault> {
    let (place, filled) = (row.place, row.filled().len());
    let mut cells = row.cells.map_err(|cause| Fault::at(place, cause))?;
    let width = columns.len();
    if filled > width || (cells.len() < width && short_rows == ShortRows::Refused) {
        let count = if filled > width { filled } else { cells.len() };
        let cause = format!(
            "this row has {count} cells and the first has {width}; check its quotes and delimiters, and that each column has a name"
        );
        return Err(Fault::at(place, cause));
    }
    cells.resize(width, Cell::Empty);
    Ok(Record {
        place,
        fields: columns.iter().cloned().zip(cells).collect(),
    })
}
