//! Reads users' files in a child process, which has a cap on its memory and processor time.
//!
//! A few bytes of Parquet or xlsx can make their readers ask for any amount of either. Failing to get
//! memory aborts a process, and that must not be the server.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use medladder_core::bank::{Bank, Family};
use medladder_core::limits::{READER_MEMORY_BYTES, READER_SECONDS};
use medladder_core::view::banks::{FilePreview, ImportPreview, ImportSettings};
use rlimit::Resource;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::file_name;
use crate::rows::{self, NamedRow};
use crate::{BankError, Examined, Files, examine};

/// The command with which this executable calls [`read_files`].
const COMMAND: &str = "read-files";
const BUFFER: usize = 1 << 16;

#[derive(Serialize, Deserialize)]
enum Order {
    Examine {
        scored: OsString,
        pool: Option<OsString>,
        settings: Box<ImportSettings>,
        wanted: Wanted,
    },
    Rows {
        path: OsString,
        names: Vec<String>,
        limit: usize,
    },
}

/// A bank is as large as its files, so it is handed over only to be stored.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wanted {
    Preview,
    Bank,
}

/// As [`examine`].
pub fn examine_apart(
    files: &Files,
    settings: ImportSettings,
    lender: Option<Bank>,
    wanted: Wanted,
) -> Examined {
    let order = Order::Examine {
        scored: files.scored.clone().into(),
        pool: files.pool.clone().map(OsString::from),
        settings: Box::new(settings),
        wanted,
    };
    let (preview, bank) = ask(&order, lender).unwrap_or_else(|problem| {
        let unread = |path: &Path| FilePreview {
            file_name: file_name(path),
            ..FilePreview::default()
        };
        let preview = ImportPreview {
            scored_file: unread(&files.scored),
            pool_file: files.pool.as_deref().map(unread),
            problems: vec![problem],
            bank: None,
        };
        (preview, None)
    });
    Examined { preview, bank }
}

/// All rows of any table, or its first fault. The header is the row that has most of `names`.
pub fn read_rows(path: &Path, names: &[&str], limit: usize) -> Result<Vec<NamedRow>, BankError> {
    let order = Order::Rows {
        path: path.into(),
        names: names.iter().map(|&name| name.to_owned()).collect(),
        limit,
    };
    let rows = ask(&order, None).and_then(|(rows, _)| rows);
    rows.map_err(BankError::Refused)
}

/// The child's part. Its standard output is a socket for both ways, since a file may come on its input.
pub fn read_files() -> io::Result<()> {
    for (resource, cap) in [
        (Resource::DATA, READER_MEMORY_BYTES),
        (Resource::CPU, READER_SECONDS),
        (Resource::CORE, 0),
    ] {
        let (soft, hard) = resource.get()?;
        resource.set(soft.min(cap), hard)?;
    }
    let parent = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
    match receive(&parent)? {
        (
            Order::Examine {
                scored,
                pool,
                settings,
                wanted,
            },
            lender,
        ) => {
            let files = Files {
                scored: scored.into(),
                pool: pool.map(Into::into),
            };
            let Examined { preview, bank } = examine(&files, &settings, lender);
            send(&parent, &preview, bank.filter(|_| wanted == Wanted::Bank))
        }
        (Order::Rows { path, names, limit }, _) => {
            send(&parent, &rows::read(path.as_ref(), names, limit), None)
        }
    }
}

/// The error is a sentence for the user.
fn ask<T: DeserializeOwned>(
    order: &Order,
    bank: Option<Bank>,
) -> Result<(T, Option<Bank>), String> {
    let failed = |error| format!("The process that reads files failed: {error}.");
    let (ours, theirs) = UnixStream::pair().map_err(failed)?;
    // The link still leads here once an upgrade has replaced the file.
    let child = Command::new("/proc/self/exe")
        .arg(COMMAND)
        // The stacks of idle threads would count as memory.
        .env("TOKIO_WORKER_THREADS", "1")
        .stdout(OwnedFd::from(theirs))
        .stderr(Stdio::piped())
        .spawn()
        .map_err(failed)?;
    // Its errors are read meanwhile, or it could stall on writing them.
    let ending = std::thread::spawn(|| child.wait_with_output());
    let answer = send(&ours, order, bank).and_then(|()| receive(&ours));
    drop(ours);
    let ended = ending
        .join()
        .expect("waiting does not panic")
        .map_err(failed)?;
    answer.map_err(|_| why_it_ended(&ended))
}

fn why_it_ended(Output { status, stderr, .. }: &Output) -> String {
    const ADVICE: &str = "The file may be damaged. If not, leave out columns that you do not need, split it, or save it as CSV.";
    let said = String::from_utf8_lossy(stderr);
    if said.contains("memory allocation of") {
        let cap = READER_MEMORY_BYTES >> 30;
        format!("Reading needs more memory than it may take, which is {cap} GiB at most. {ADVICE}")
    } else if status.signal() == Some(libc::SIGXCPU) {
        format!("Reading takes more than {READER_SECONDS} seconds. {ADVICE}")
    } else {
        let cause = said
            .lines()
            .rfind(|line| !line.is_empty() && !line.starts_with("note:"))
            .unwrap_or("no message");
        format!("The process that reads files crashed ({status}; {cause}). {ADVICE}")
    }
}

/// What precedes a bank's questions: its family, its credit, and how many are scored and in the pool.
type Outline = (Family, Option<String>, usize, usize);

/// One JSON value to a line, so that no side holds a bank's text twice.
fn send(stream: &UnixStream, message: &impl Serialize, bank: Option<Bank>) -> io::Result<()> {
    let mut lines = BufWriter::with_capacity(BUFFER, stream);
    let outline: Option<Outline> = (bank.as_ref()).map(|bank| {
        (
            bank.family,
            bank.credit.clone(),
            bank.scored.len(),
            bank.pool.len(),
        )
    });
    write_line(&mut lines, &(message, outline))?;
    for question in bank
        .into_iter()
        .flat_map(|bank| [bank.scored, bank.pool])
        .flatten()
    {
        write_line(&mut lines, &question)?;
    }
    lines.flush()
}

fn receive<T: DeserializeOwned>(stream: &UnixStream) -> io::Result<(T, Option<Bank>)> {
    let mut lines = BufReader::with_capacity(BUFFER, stream);
    let (message, outline): (T, Option<Outline>) = read_line(&mut lines)?;
    let Some((family, credit, scored, pool)) = outline else {
        return Ok((message, None));
    };
    let mut questions = |count| {
        (0..count)
            .map(|_| read_line(&mut lines))
            .collect::<io::Result<_>>()
    };
    let bank = Bank {
        family,
        credit,
        scored: questions(scored)?,
        pool: questions(pool)?,
    };
    Ok((message, Some(bank)))
}

fn write_line(lines: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *lines, value)?;
    lines.write_all(b"\n")
}

fn read_line<T: DeserializeOwned>(lines: &mut impl BufRead) -> io::Result<T> {
    let mut line = String::new();
    lines.read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}
