//! Comparisons for a terminal.

use medladder_core::compare::{Comparison, Comparisons, Setting, WithFlips};
use medladder_core::format::{accuracy, count, counted, p_value, points, points_interval};
use medladder_core::terminal::escape_line;

use crate::Table;

/// In characters. Longer values get a line each.
const VALUE_LENGTH: usize = 70;

/// A table for each benchmark, then what was paired.
pub fn comparisons_text(all: &Comparisons) -> String {
    let comparisons = Vec::from_iter(
        all.comparisons
            .iter()
            .map(|WithFlips { comparison, .. }| comparison),
    );
    let benchmarks = comparisons.chunk_by(|one, next| one.benchmark == next.benchmark);
    let mut parts = Vec::from_iter(benchmarks.map(|group| table(group).text() + &settings(group)));
    parts.push(Vec::from_iter(all.notes.iter().map(|note| escape_line(note))).join("\n") + "\n");
    parts.join("\n")
}

fn label(comparison: &Comparison) -> String {
    match (&comparison.a.score.strategy, &comparison.b.score.strategy) {
        (a, b) if a == b => a.clone(),
        (a, b) => format!("{a} → {b}"),
    }
}

/// Each line once: bare if all the comparisons have it, or else after the names of those that do.
fn merged(group: &[&Comparison], lines: fn(&Comparison) -> Vec<String>) -> Vec<String> {
    let mut holders: Vec<(String, Vec<String>)> = Vec::new();
    for comparison in group {
        for line in lines(comparison) {
            match holders.iter_mut().find(|(known, _)| *known == line) {
                Some((_, labels)) => labels.push(label(comparison)),
                None => holders.push((line, vec![label(comparison)])),
            }
        }
    }
    let worded = |(line, labels): (String, Vec<String>)| match labels.len() == group.len() {
        true => line,
        false => format!("[{}] {line}", escape_line(&labels.join(", "))),
    };
    holders.into_iter().map(worded).collect()
}

/// Several rows each compare one strategy in two runs, so they all have the same labels.
fn list_labels<'a>(group: &[&'a Comparison]) -> [&'a str; 2] {
    [&group[0].a.label, &group[0].b.label]
}

fn table(group: &[&Comparison]) -> Table<String> {
    let row = |comparison: &&Comparison| {
        let counts = comparison.counts;
        vec![
            label(comparison),
            count(comparison.shared),
            accuracy(comparison.a.score.accuracy),
            accuracy(comparison.b.score.accuracy),
            points(comparison.difference),
            points_interval(comparison.interval),
            p_value(comparison.adjusted_p),
            count(counts.both),
            count(counts.broken),
            count(counts.fixed),
            count(counts.neither),
        ]
    };
    let test = match group.len() {
        1 => "an exact McNemar test",
        _ => "exact McNemar tests, Holm-adjusted over the rows",
    };
    let [label_a, label_b] = list_labels(group);
    let mut notes = vec![format!(
        "Differences are in percentage points, with {test}. The last four columns count the questions answered correctly."
    )];
    notes.extend(merged(group, |comparison| comparison.caveats.clone()));
    let [a, b] = [&group[0].a, &group[0].b].map(|side| {
        format!(
            "run {} ({}, {})",
            side.run,
            side.model,
            counted(side.questions, "question")
        )
    });
    Table {
        caption: format!("On {}, {b} against the baseline, {a}.", group[0].benchmark),
        header: [
            "Strategy",
            "Shared",
            label_a,
            label_b,
            "Difference",
            "95% interval",
            "Test",
            "Both",
            &format!("Only {label_a}"),
            &format!("Only {label_b}"),
            "Neither",
        ]
        .map(str::to_owned)
        .into(),
        rows: group.iter().map(row).collect(),
        notes,
    }
}

fn settings(group: &[&Comparison]) -> String {
    let lines = merged(group, |comparison| {
        comparison.settings.iter().map(setting).collect()
    });
    let [a, b] = list_labels(group);
    match lines.is_empty() {
        true => "No setting differs.\n".to_owned(),
        false => format!(
            "Settings that differ, {a} → {b}:\n  {}\n",
            lines.join("\n  ")
        ),
    }
}

fn setting(Setting { name, a, b }: &Setting) -> String {
    let is_long = |value: &str| value.chars().count() > VALUE_LENGTH;
    let [a, b] = [a, b].map(|value| escape_line(value));
    match is_long(&a) || is_long(&b) {
        true => format!("{name}:\n    from: {a}\n    to:   {b}"),
        false => format!("{name}: {a} → {b}"),
    }
}
