//! A file as a series of records. Its container is told from its content, never from its name.

mod cell;
mod delimited;
mod grid;
mod json;
mod lines;
mod parquet_file;
mod workbook;

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use cell::Cell;
use flate2::read::MultiGzDecoder;
use medladder_core::format::count;
use medladder_core::limits::{MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS};
use medladder_core::view::banks::{FilePreview, FileSettings};

use crate::error::{Fault, Place, lacks_room};

const READ_BUFFER: usize = 1 << 16;
/// Enough to tell a container by.
const HEAD_BYTES: u64 = 4096;

/// One row of a file, as named cells.
pub struct Record {
    pub place: Place,
    pub fields: Vec<(Rc<str>, Cell)>,
}

/// Takes each row, good or bad. An error ends the reading.
type OnRow<'a> = &'a mut dyn FnMut(Result<Record, Fault>) -> Result<(), Fault>;

/// Hands over each row in order, and describes the container in `preview`.
pub fn read(
    path: &Path,
    settings: &FileSettings,
    preview: &mut FilePreview,
    on_row: OnRow,
) -> Result<(), Fault> {
    let mut file = seekable(File::open(path)?)?;
    let is_gzipped = head(&mut file)?.starts_with(&[0x1f, 0x8b]);
    if is_gzipped {
        let cause = |error| {
            if lacks_room(&error) {
                return Fault::from(error);
            }
            Fault::new(format!(
                "this gzip file is incomplete or damaged ({error}); get it again"
            ))
        };
        file = copy(MultiGzDecoder::new(file)).map_err(cause)?;
    }
    check_size(file.metadata()?.len())?;
    let result = read_unpacked(file, settings, preview, on_row);
    if is_gzipped {
        preview.format += ", gzipped";
    }
    result
}

fn read_unpacked(
    mut file: File,
    settings: &FileSettings,
    preview: &mut FilePreview,
    on_row: OnRow,
) -> Result<(), Fault> {
    let head = head(&mut file)?;
    if head.starts_with(b"PK\x03\x04") {
        return workbook::read(file, settings, preview, on_row);
    }
    if settings.sheet.is_some() {
        return Err(Fault::new(
            "a sheet is chosen, but this file is not a workbook",
        ));
    }
    if head.starts_with(b"PAR1") {
        preview.format = "Parquet".to_owned();
        return parquet_file::read(file, on_row);
    }
    if head.starts_with(&[0xd0, 0xcf, 0x11, 0xe0]) {
        return Err(Fault::new(
            "this is an old xls workbook, or one with a password; save it as xlsx without one",
        ));
    }
    if head.contains(&0) {
        return Err(Fault::new(format!(
            "it holds NUL bytes, as UTF-16 does, so {}",
            lines::NOT_UTF8
        )));
    }
    let text = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head);
    let start = (head.len() - text.len()) as u64;
    let from_start = || {
        (&file).seek(std::io::SeekFrom::Start(start))?;
        Ok(BufReader::with_capacity(READ_BUFFER, &file))
    };
    if json::opens(text) {
        json::read(&from_start, preview, on_row)
    } else {
        delimited::read(&from_start, settings, preview, on_row)
    }
}

/// Opens a text file again at its first character.
type FromStart<'a> = &'a dyn Fn() -> Result<BufReader<&'a File>, Fault>;

/// A pipe can be read only once.
fn seekable(file: File) -> std::io::Result<File> {
    if file.metadata()?.is_file() {
        Ok(file)
    } else {
        copy(file)
    }
}

/// Stops one byte past the limit.
fn copy(content: impl Read) -> std::io::Result<File> {
    let mut file = tempfile::tempfile()?;
    std::io::copy(
        &mut BufReader::with_capacity(READ_BUFFER, content.take(MAX_FILE_BYTES + 1)),
        &mut file,
    )?;
    Ok(file)
}

fn head(file: &mut File) -> std::io::Result<Vec<u8>> {
    let mut head = Vec::new();
    file.rewind()?;
    file.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    file.rewind()?;
    Ok(head)
}

pub fn check_size(bytes: u64) -> Result<(), Fault> {
    if bytes > MAX_FILE_BYTES {
        return Err(Fault::new(format!(
            "it holds more than {} GiB once unpacked; leave out columns that you do not need, or split it",
            MAX_FILE_BYTES >> 30
        )));
    }
    Ok(())
}

pub fn check_rows(rows: u64) -> Result<(), Fault> {
    if rows > MAX_ROWS.into() {
        return Err(Fault::new(format!(
            "it has more than {} rows; split it",
            count(MAX_ROWS)
        )));
    }
    Ok(())
}

pub fn too_many_columns() -> String {
    format!("there are more than {MAX_COLUMNS} columns; leave out those that you do not need")
}

/// Some readers of binary formats panic on damaged files.
fn without_panic(kind: &str, read: impl FnOnce() -> Result<(), Fault>) -> Result<(), Fault> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(Fault::new(format!("this {kind} is damaged; get it again"))))
}

/// What a folder holds, in order of name and without hidden entries. Nothing, if it is no folder.
pub fn entries_in(folder: &Path) -> Result<Vec<PathBuf>, Fault> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

/// The lower-case name of a file that is worth a look, without its endings.
pub fn data_file_stem(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_str()?.to_lowercase();
    let (stem, ending) = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?;
    let is_known = ["csv", "tsv", "xlsx", "json", "jsonl", "parquet"].contains(&ending);
    (is_known && !path.is_dir()).then(|| stem.to_owned())
}
