//! Numbers, times and settings as people read them, the same on pages, in terminals and in exports.

mod caveats;
mod settings;

pub use caveats::*;
use chrono::{DateTime, Datelike, Timelike};
pub use settings::*;

use crate::currency::Currency;
use crate::generation::Sampling;
use crate::question::Choice;
use crate::stats::Interval;

pub const ABSENT: &str = "–";

pub fn count(number: impl Into<u64>) -> String {
    let mut text = number.into().to_string();
    for position in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(position, ',');
    }
    text
}

/// "1 question", "1,273 questions".
pub fn counted(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!(
        "{} {noun}{}",
        count(number),
        if number == 1 { "" } else { "s" }
    )
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// Never rounds a few to none.
pub fn rate(part: u32, whole: u32) -> String {
    match f64::from(part) / f64::from(whole) {
        _ if whole == 0 => ABSENT.to_owned(),
        _ if part == 0 => "0%".to_owned(),
        share if share < 0.0005 => "<0.1%".to_owned(),
        share => percent(share),
    }
}

pub fn accuracy(share: Option<f64>) -> String {
    share.map_or_else(|| ABSENT.to_owned(), percent)
}

pub fn interval(interval: Interval) -> String {
    format!(
        "{:.1} to {:.1}",
        interval.low * 100.0,
        interval.high * 100.0
    )
}

/// A difference of shares, in percentage points.
pub fn points(difference: f64) -> String {
    let size = format!("{:.1}", difference.abs() * 100.0);
    match size.as_str() {
        "0.0" => size,
        _ if difference < 0.0 => format!("−{size}"),
        _ => format!("+{size}"),
    }
}

pub fn points_interval(interval: Interval) -> String {
    format!("{} to {}", points(interval.low), points(interval.high))
}

/// "B. Ulnar nerve": a letter never stands alone.
pub fn option_text(options: &[String], choice: Choice) -> String {
    format!("{choice}. {}", options[choice.index()])
}

pub fn p_value(p: f64) -> String {
    match p {
        ..0.001 => "p < 0.001".to_owned(),
        ..0.1 => format!("p = {p:.3}"),
        _ => format!("p = {p:.2}"),
    }
}

/// An estimate, to three figures.
pub fn rough(number: u64) -> String {
    let unit = 10_u64.pow(number.max(1).ilog10().saturating_sub(2));
    count((number + unit / 2) / unit * unit)
}

/// "12.50 USD". A positive amount is never rounded to zero.
pub fn money(amount: f64, currency: Option<Currency>) -> String {
    let number = if amount > 0.0 && amount < 0.1 {
        format!("{:.4}", amount.max(0.0001))
    } else {
        format!("{amount:.2}")
    };
    match currency {
        Some(currency) => format!("{number} {currency}"),
        None => number,
    }
}

pub fn bytes(size: u64) -> String {
    match size as f64 {
        size @ ..1e6 => format!("{:.0} kB", (size / 1e3).ceil()),
        size @ ..1e9 => format!("{:.0} MB", size / 1e6),
        size => format!("{:.1} GB", size / 1e9),
    }
}

pub fn duration(seconds: f64) -> String {
    let minutes = (seconds / 60.0).round() as u64;
    match seconds {
        ..100.0 => format!("{:.0} s", seconds.max(1.0)),
        _ if minutes < 60 => format!("{minutes} min"),
        _ => format!("{} h {} min", count(minutes / 60), minutes % 60),
    }
}

pub fn moment(seconds_since_1970: i64) -> String {
    let time = DateTime::from_timestamp(seconds_since_1970, 0).unwrap_or_default();
    format!(
        "{}-{:02}-{:02} {:02}:{:02} UTC",
        time.year(),
        time.month(),
        time.day(),
        time.hour(),
        time.minute()
    )
}

pub fn sampling(sampling: &Sampling) -> String {
    match sampling {
        _ if !sampling.is_random() => "greedy".to_owned(),
        Sampling {
            temperature,
            top_k,
            top_p,
        } => format!("temperature {temperature}, top-k {top_k}, top-p {top_p}"),
    }
}

/// With single spaces between its words, and none around them.
pub fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_people_write_them() {
        assert_eq!(
            [0_u32, 999, 1273, 182_822, 1_000_000].map(count),
            ["0", "999", "1,273", "182,822", "1,000,000"]
        );
        assert_eq!(
            [0, 87, 12_345, 999_999].map(rough),
            ["0", "87", "12,300", "1,000,000"]
        );
        assert_eq!(
            [0.031, -0.031, -0.0001].map(points),
            ["+3.1", "−3.1", "0.0"]
        );
        assert_eq!(
            [3e-59, 0.049, 1.0].map(p_value),
            ["p < 0.001", "p = 0.049", "p = 1.00"]
        );
        assert_eq!(
            [0.2, 99.0, 3599.0, 7500.0].map(duration),
            ["1 s", "99 s", "1 h 0 min", "2 h 5 min"]
        );
        assert_eq!(moment(1_709_210_096), "2024-02-29 12:34 UTC");
    }

    #[test]
    fn a_rate_is_zero_only_when_it_is() {
        assert_eq!(
            [rate(0, 0), rate(0, 9), rate(1, 4183), rate(1, 8)],
            ["–", "0%", "<0.1%", "12.5%"]
        );
    }
}
