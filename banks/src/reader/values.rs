//! What a cell's text means.

use medladder_core::question::ThinkingOrder;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::error::shortened;

/// What programs and people write for a missing value.
const PLACEHOLDERS: [&str; 11] = [
    "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "null", "NULL", "\\N", "-",
];
const SPREADSHEET_ERRORS: [&str; 7] = [
    "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!",
];
const MONTHS: [&str; 12] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
];

/// Without stray spaces around it, and with one spelling of line ends, spaces and accents.
pub fn tidy(mut text: String) -> String {
    let trimmed = text.trim_matches(|sign: char| {
        sign.is_whitespace() || matches!(sign, '\0' | '\u{feff}' | '\u{200b}')
    });
    if trimmed.len() < text.len() {
        text = trimmed.to_owned();
    }
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    if !text.is_ascii() {
        text = text.replace(['\u{a0}', '\u{202f}'], " ");
    }
    if text.is_ascii() || is_nfc(&text) {
        text
    } else {
        text.nfc().collect()
    }
}

pub fn is_placeholder(text: &str) -> bool {
    PLACEHOLDERS.contains(&text.trim())
}

pub fn is_spreadsheet_error(text: &str) -> bool {
    SPREADSHEET_ERRORS.contains(&text.trim())
}

/// As in `02-Jan`, which a spreadsheet saves for `1-2`.
pub fn looks_like_mangled_date(text: &str) -> bool {
    let is_pair = |number: &str, month| MONTHS.contains(&month) && number.parse::<u8>().is_ok();
    text.split_once('-')
        .is_some_and(|(left, right)| is_pair(left, right) || is_pair(right, left))
}

/// Also `2.0` and `2,00`, as spreadsheets and data frames write 2.
pub fn whole_number(text: &str) -> Option<i64> {
    let (whole, decimals) = text.split_once(['.', ',']).unwrap_or((text, ""));
    whole
        .parse()
        .ok()
        .filter(|_| decimals.bytes().all(|digit| digit == b'0'))
}

fn decimal(text: &str) -> Option<f64> {
    text.replace(',', ".")
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

/// Words stay as they are, and a number gets one spelling.
pub fn difficulty(text: String) -> String {
    decimal(&text).map_or(text, |number| number.to_string())
}

/// The number, and whether a % sign says what it is out of.
pub fn percentage(text: &str) -> Result<(f64, bool), String> {
    let number =
        decimal(text.trim_matches('%').trim()).filter(|number| (0.0..=100.0).contains(number));
    let cause = || format!("{:?} is not a percentage from 0 to 100", shortened(text));
    Ok((number.ok_or_else(cause)?, text.contains('%')))
}

/// Also reads the levels of Bloom's taxonomy, of which the first two are of lower order.
pub fn thinking_order(text: &str) -> Result<ThinkingOrder, String> {
    let lower = text.to_lowercase();
    let words = lower.split(|sign: char| !sign.is_alphanumeric());
    match Vec::from_iter(words.filter(|word| !["", "order", "thinking"].contains(word)))[..] {
        [
            "lower" | "low" | "lots" | "recall" | "remember" | "remembering" | "knowledge"
            | "understand" | "understanding" | "comprehension",
        ] => Ok(ThinkingOrder::Lower),
        [
            "higher" | "high" | "hots" | "apply" | "applying" | "application" | "analyse"
            | "analyze" | "analysing" | "analyzing" | "analysis" | "evaluate" | "evaluating"
            | "evaluation" | "create" | "creating" | "synthesis",
        ] => Ok(ThinkingOrder::Higher),
        _ => Err(format!(
            "{:?} is not a thinking order; write lower or higher, or keep the column as a tag",
            shortened(text)
        )),
    }
}
