//! Numbers as cells and phrases. What is not defined says so.

use crate::analysis::blocks::{Link, Span};
use crate::analysis::subset::{Accuracy, Tally};
use crate::format::{self, ABSENT, count, counted, percent};
use crate::stats::SampleSummary;

pub const UNDEFINED: &str = "not defined";
/// The columns of [`score_cells`].
pub const SCORE_HEADER: [&str; 5] = ["Questions", "Right", "Wrong", "Accuracy", "95% interval"];

impl From<String> for Span {
    fn from(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}

impl From<&str> for Span {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&Tally> for Span {
    fn from(tally: &Tally) -> Self {
        linked(count(tally.count), tally)
    }
}

pub fn link(tally: &Tally) -> Option<Link> {
    (tally.count > 0).then(|| Link::Questions(tally.side, tally.among.clone()))
}

pub fn linked(text: impl Into<String>, tally: &Tally) -> Span {
    Span {
        text: text.into(),
        link: link(tally),
        marked: false,
    }
}

/// "12 questions", which leads to them.
pub fn questions(tally: &Tally) -> Span {
    linked(counted(tally.count, "question"), tally)
}

/// "#12", with the start of its text, which leads to it.
pub fn question(side: usize, row: u32, text: &str) -> Span {
    Span {
        text: format!("#{row} {}", shortened(text, 110))
            .trim_end()
            .to_owned(),
        link: Some(Link::Question(side, row)),
        marked: false,
    }
}

/// On one line.
pub fn shortened(text: &str, characters: usize) -> String {
    let line = crate::format::one_line(text);
    match line.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line,
    }
}

pub fn defined<T>(value: Option<T>, word: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| UNDEFINED.to_owned(), word)
}

pub fn or_absent<T>(value: Option<T>, word: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| ABSENT.to_owned(), word)
}

/// For a column that is headed p.
pub fn p_cell(p: Option<f64>) -> String {
    defined(p, |p| match p {
        ..0.001 => "<0.001".to_owned(),
        ..0.01 => format!("{p:.4}"),
        ..0.1 => format!("{p:.3}"),
        ..=0.99 => format!("{p:.2}"),
        _ => ">0.99".to_owned(),
    })
}

/// "the t-test gives p = 0.030". `test` should name what it compares.
pub fn verdict(test: &str, p: Option<f64>) -> String {
    match p {
        Some(p) => format!("{test} gives {}", format::p_value(p)),
        None => format!("{test} is {UNDEFINED}"),
    }
}

/// With a true minus sign, and none before a zero.
pub fn decimal(value: f64, places: usize) -> String {
    let size = format!("{:.places$}", value.abs());
    if value < 0.0 && size.contains(|digit| ('1'..='9').contains(&digit)) {
        format!("−{size}")
    } else {
        size
    }
}

/// "3.2 (SD 1.1)".
pub fn spread(summary: Option<SampleSummary>, places: usize) -> String {
    defined(
        summary,
        |SampleSummary {
             mean, deviation, ..
         }| {
            let deviation = defined(deviation, |deviation| decimal(deviation, places));
            format!("{} (SD {deviation})", decimal(mean, places))
        },
    )
}

pub fn accuracy(score: &Accuracy) -> String {
    defined(score.accuracy, percent)
}

/// "3 of 4 right, 75.0%".
pub fn score_words(score: &Accuracy) -> String {
    let (right, total) = score.counts();
    format!(
        "{} of {} right, {}",
        count(right),
        count(total),
        accuracy(score)
    )
}

pub fn score_cells(score: &Accuracy) -> Vec<Span> {
    spans![
        &score.questions,
        &score.right,
        &score.wrong,
        accuracy(score),
        or_absent(score.interval, format::interval),
    ]
}

pub fn score_header(first: &str) -> impl Iterator<Item = &str> {
    [first].into_iter().chain(SCORE_HEADER)
}

pub fn score_row(name: impl Into<Span>, score: &Accuracy) -> Vec<Span> {
    [vec![name.into()], score_cells(score)].concat()
}
