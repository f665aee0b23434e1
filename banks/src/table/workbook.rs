//! Excel's xlsx. A cell is read as Excel shows it.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Seek, Write};

use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx};
use medladder_core::limits::MAX_COLUMNS;
use medladder_core::view::banks::{FilePreview, FileSettings, OpenAnswer, OpenQuestion};
use memchr::memmem;

use super::grid::{self, Row};
use super::{Cell, OnRow, READ_BUFFER, check_rows, check_size, too_many_columns, without_panic};
use crate::error::{Fault, Place};

type Workbook = Xlsx<BufReader<File>>;

pub fn read(
    file: File,
    settings: &FileSettings,
    preview: &mut FilePreview,
    on_row: OnRow,
) -> Result<(), Fault> {
    preview.format = "Excel workbook".to_owned();
    // A workbook holds all its text in memory. With the rows on disk, it is gone before the questions come.
    let mut spool = tempfile::tempfile()?;
    without_panic("workbook", || spool_sheet(file, settings, preview, &spool))?;
    spool.rewind()?;
    let rows = BufReader::with_capacity(READ_BUFFER, spool)
        .lines()
        .map(|line| {
            let (number, cells) = serde_json::from_str(&line?).map_err(std::io::Error::from)?;
            Ok(Row {
                place: Place::Row(number),
                cells,
            })
        });
    grid::read(rows, grid::ShortRows::Padded, settings, preview, on_row)
}

fn spool_sheet(
    file: File,
    settings: &FileSettings,
    preview: &mut FilePreview,
    spool: &File,
) -> Result<(), Fault> {
    let [has_merges, is_raised, is_lowered] =
        scan(&file, ["mergeCell ", "\"superscript\"", "\"subscript\""])?;
    if is_raised || is_lowered {
        let note = "Superscript and subscript formatting is lost, so 10 with a superscript 3 becomes 103. Write 10³ or 10^3.";
        preview.notes.push(note.to_owned());
    }
    let mut workbook = Xlsx::new(BufReader::new(file)).map_err(unreadable)?;
    let Some(sheet) = choose_sheet(&mut workbook, settings, preview)? else {
        return Ok(());
    };
    let mut merges = Vec::new();
    if has_merges {
        merges = workbook
            .merge_cells_by_sheet_name(&sheet)
            .map_err(unreadable)?;
    }
    let mut merges = Merges::new(merges);
    let mut spool = BufWriter::with_capacity(READ_BUFFER, spool);
    let (mut bytes, mut rows) = (0, 0);
    each_row(&mut workbook, &sheet, &mut |mut row| {
        // A title and the header are no questions.
        rows += 1;
        check_rows(u64::saturating_sub(rows, grid::ROWS_TO_FIND_HEADER as u64))?;
        if let Ok(cells) = &mut row.cells {
            merges.fill(row.place.number() - 1, cells);
        }
        let line =
            serde_json::to_vec(&(row.place.number(), row.cells)).map_err(std::io::Error::from)?;
        bytes += line.len() as u64;
        check_size(bytes)?;
        spool.write_all(&line)?;
        spool.write_all(b"\n")?;
        Ok(true)
    })?;
    preview.sheet = Some(sheet);
    Ok(spool.flush()?)
}

/// Checks the unpacked size, which an archive's own index may understate, and tells which marks occur.
fn scan<const N: usize>(file: &File, marks: [&str; N]) -> Result<[bool; N], Fault> {
    const OVERLAP: usize = 16;
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(unreadable)?;
    let (mut found, mut bytes) = ([false; N], 0);
    let mut window = vec![0; READ_BUFFER];
    for at in 0..archive.len() {
        let mut entry = archive.by_index(at).map_err(unreadable)?;
        while let length @ 1.. = entry.read(&mut window[OVERLAP..]).map_err(unreadable)? {
            bytes += length as u64;
            check_size(bytes)?;
            for (found, mark) in found.iter_mut().zip(marks) {
                *found |= memmem::find(&window[..OVERLAP + length], mark.as_bytes()).is_some();
            }
            window.copy_within(length..OVERLAP + length, 0);
        }
    }
    Ok(found)
}

/// The chosen sheet, or the only visible one that looks like questions. Otherwise it asks.
fn choose_sheet(
    workbook: &mut Workbook,
    settings: &FileSettings,
    preview: &mut FilePreview,
) -> Result<Option<String>, Fault> {
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    preview.sheets = sheets.iter().map(|sheet| sheet.name.clone()).collect();
    if let Some(chosen) = &settings.sheet {
        let known = preview
            .sheets
            .iter()
            .find(|name| name.trim().to_lowercase() == chosen.trim().to_lowercase());
        let cause = format!("there is no sheet {chosen:?}, only {:?}", preview.sheets);
        return known.cloned().map(Some).ok_or(Fault::new(cause));
    }
    let mut candidates = Vec::new();
    for sheet in sheets
        .into_iter()
        .filter(|sheet| sheet.visible == SheetVisible::Visible)
    {
        let mut rows = Vec::new();
        each_row(workbook, &sheet.name, &mut |row| {
            rows.push(row);
            Ok(rows.len() < grid::ROWS_TO_FIND_HEADER)
        })?;
        let (known_names, table_rows, _) = grid::likeness(&rows, settings);
        candidates.push((
            sheet.name,
            (known_names.is_some(), table_rows > 0, !rows.is_empty()),
        ));
    }
    let best = candidates.iter().map(|&(_, likeness)| likeness).max();
    candidates.retain(|&(_, likeness)| Some(likeness) == best && likeness.2);
    if candidates.len() > 1 {
        let answer = |(name, _): (String, _)| OpenAnswer {
            label: format!("The sheet {name:?}"),
            settings: FileSettings {
                sheet: Some(name),
                ..settings.clone()
            },
        };
        preview.open_questions.push(OpenQuestion {
            text: "Which sheet holds the questions?".to_owned(),
            answers: candidates.into_iter().map(answer).collect(),
        });
        return Ok(None);
    }
    let sheet = candidates.pop().map(|(name, _)| name);
    if let (Some(sheet), 2..) = (&sheet, preview.sheets.len()) {
        preview
            .notes
            .push(format!("Only the sheet {sheet:?} is read."));
    }
    Ok(sheet)
}

/// Hands over the rows that hold anything, for as long as `on_row` says true.
fn each_row(
    workbook: &mut Workbook,
    sheet: &str,
    on_row: &mut dyn FnMut(Row) -> Result<bool, Fault>,
) -> Result<(), Fault> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let mut current: Option<Row> = None;
    while let Some((raw, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
        let format = cells
            .styles()
            .get(style)
            .and_then(|style| style.number_format.as_ref());
        let cell = cell(
            raw.get_value(),
            format.map_or("General", |format| &format.format_code),
        );
        if cell.is_blank() {
            continue;
        }
        let (place, column) = (
            Place::Row(raw.get_position().0.saturating_add(1)),
            raw.get_position().1 as usize,
        );
        if let Some(finished) = current.take_if(|row| row.place != place)
            && !on_row(finished)?
        {
            return Ok(());
        }
        let row = current.get_or_insert_with(|| Row {
            place,
            cells: Ok(Vec::new()),
        });
        match &mut row.cells {
            Ok(cells) if column < MAX_COLUMNS => put(cells, column, cell),
            too_wide => *too_wide = Err(too_many_columns()),
        }
    }
    current.map(on_row).transpose()?;
    Ok(())
}

fn put(cells: &mut Vec<Cell>, column: usize, cell: Cell) {
    cells.resize(cells.len().max(column + 1), Cell::Empty);
    cells[column] = cell;
}

fn cell(value: &DataRef, format: &str) -> Cell {
    match value {
        DataRef::Empty => Cell::Empty,
        DataRef::String(text) => Cell::Text(text.clone()),
        DataRef::SharedString(text) => Cell::Text((*text).to_owned()),
        DataRef::Bool(truth) => Cell::Text(truth.to_string().to_uppercase()),
        DataRef::Error(error) => Cell::Text(error.to_string()),
        DataRef::Int(whole) => number(*whole as f64, format),
        DataRef::Float(value) => number(*value, format),
        DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => Cell::Date(text.clone()),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let clock = format!("{hour:02}:{minute:02}:{second:02}");
            Cell::Date(match (time.as_f64() < 1.0, time.as_f64().fract() == 0.0) {
                (true, _) => clock,
                (false, true) => format!("{year}-{month:02}-{day:02}"),
                (false, false) => format!("{year}-{month:02}-{day:02} {clock}"),
            })
        }
    }
}

fn number(value: f64, format: &str) -> Cell {
    // Excel keeps 15 digits, which hides that 0.1 + 0.2 is not 0.3.
    let plain = |value: f64| format!("{value:.14e}").parse().unwrap_or(value).to_string();
    if format.eq_ignore_ascii_case("General") || format == "@" {
        return Cell::Text(plain(value));
    }
    let Ok(format) = ssfmt::NumberFormat::parse(format) else {
        return Cell::Text(plain(value));
    };
    Cell::Number {
        shown: format
            .format(value, &ssfmt::FormatOptions::default())
            .trim()
            .to_owned(),
        exact: if format.is_percentage() {
            plain(value * 100.0) + "%"
        } else {
            plain(value)
        },
    }
}

/// Cells that are merged downwards, as a topic or a case often is, stand for each of their rows.
struct Merges {
    /// The topmost last.
    ahead: Vec<Dimensions>,
    /// For each column, a merged cell and its last row.
    open: Vec<Option<(Cell, u32)>>,
}

impl Merges {
    fn new(mut ahead: Vec<Dimensions>) -> Self {
        ahead.retain(|merge| (merge.start.1 as usize) < MAX_COLUMNS);
        ahead.sort_by_key(|merge| std::cmp::Reverse(merge.start));
        Self {
            ahead,
            open: vec![None; MAX_COLUMNS],
        }
    }

    fn fill(&mut self, row: u32, cells: &mut Vec<Cell>) {
        while let Some(merge) = self.ahead.pop_if(|merge| merge.start.0 <= row) {
            let column = merge.start.1 as usize;
            self.open[column] = cells.get(column).map(|cell| (cell.clone(), merge.end.0));
        }
        for (column, open) in self.open.iter().enumerate() {
            if let Some((cell, _)) = open.as_ref().filter(|(_, last)| row <= *last) {
                put(cells, column, cell.clone());
            }
        }
    }
}

fn unreadable(error: impl Display) -> Fault {
    Fault::new(format!(
        "this is a damaged workbook, or another kind of zip archive ({error}); unpack it, or save it as xlsx"
    ))
}
