//! The only module that writes to standard output and standard error, which `clippy.toml` enforces.
//!
//! Names, questions, replies and endpoint errors are untrusted, so all control characters are escaped here.
#![expect(clippy::disallowed_methods)]

use std::io::{self, IsTerminal, Write};

use medladder_core::terminal::escape_line;

/// Keeps the line breaks in `text`.
fn escape_lines(text: &str) -> String {
    Vec::from_iter(text.split('\n').map(escape_line)).join("\n")
}

/// For JSON, and for text whose lines were escaped before they were joined, as by `Table::text`.
pub fn print_text(text: &str) -> io::Result<()> {
    writeln!(
        io::stdout(),
        "{}",
        escape_lines(text.trim_end_matches('\n'))
    )
}

/// Each item takes exactly one line.
pub fn print_lines(lines: impl IntoIterator<Item: AsRef<str>>) -> io::Result<()> {
    lines.into_iter().try_for_each(|line| print_row(&[line]))
}

/// Separates `cells` with tabs. No cell can add a column or a row.
pub fn print_row(cells: &[impl AsRef<str>]) -> io::Result<()> {
    let cells = cells.iter().map(|cell| escape_line(cell.as_ref()));
    writeln!(io::stdout(), "{}", Vec::from_iter(cells).join("\t"))
}

/// Writes one line to standard error.
pub fn print_status(line: &str) {
    _ = writeln!(io::stderr(), "{}", escape_line(line));
}

/// Indents all lines but the first, so that quoted text cannot pass for another message.
pub fn print_error(message: &str) {
    let message = escape_lines(message).replace('\n', "\n  ");
    _ = writeln!(io::stderr(), "error: {message}");
}

/// clap quotes the invalid argument.
pub fn exit_with_usage_error(error: &clap::Error) -> ! {
    if !error.use_stderr() {
        error.exit();
    }
    _ = write!(io::stderr(), "{}", escape_lines(&error.to_string()));
    std::process::exit(error.exit_code())
}

pub fn is_stdout_terminal() -> bool {
    io::stdout().is_terminal()
}

/// Standard output for a file's content: exact in a file or a pipe, and escaped on a terminal.
pub struct FileWriter {
    output: io::BufWriter<io::Stdout>,
    is_terminal: bool,
}

impl FileWriter {
    pub fn new() -> Self {
        Self {
            output: io::BufWriter::new(io::stdout()),
            is_terminal: is_stdout_terminal(),
        }
    }

    pub fn write_chunk(&mut self, chunk: &[u8]) -> io::Result<()> {
        if self.is_terminal {
            let text = escape_lines(&String::from_utf8_lossy(chunk));
            return self.output.write_all(text.as_bytes());
        }
        self.output.write_all(chunk)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.output.flush()
    }
}

/// Standard error for `tracing`, which passes each event in one call. An event takes exactly one line.
pub struct LogWriter;

impl Write for LogWriter {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let line = escape_line(String::from_utf8_lossy(event).trim_end()) + "\n";
        io::stderr().write_all(line.as_bytes())?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
