//! Position bias, as people read it.

use super::Page;
use super::figure::{Figure, Mark, Point};
use super::look::Look;
use super::scale::Scale;
use super::words::{link, or_absent, p_cell, questions, score_header, score_row};
use crate::analysis::position::{PositionBias, ShownPosition, position_bias};
use crate::analysis::subset::Tally;
use crate::format::{count, counted, percent, points, points_interval};
use crate::score::is_significant;

pub fn present(page: &mut Page<'_>) {
    let found = page.sheet.each(position_bias);
    for (side, own) in found.iter().enumerate() {
        summarise(page, side, own);
    }
    let mut sides = Vec::from_iter(found.iter().enumerate());
    sides.retain(|(_, own)| own.votes > 0);
    for &(side, own) in &sides {
        let figure = bars(page.whose(side, "Share of votes by shown position"), own);
        page.chart(if sides.len() == 1 {
            figure.sized("middling")
        } else {
            figure
        });
    }
    for &(side, own) in &sides {
        let header = [
            "Position",
            "Votes",
            "Questions where chosen",
            "Share of votes",
            "Share of correct answers",
            "Questions where correct",
            "Excess, points",
            "95% interval",
            "p",
        ];
        let rows = own.positions.iter().map(|shown| {
            spans![
                shown.position.to_string(),
                count(shown.votes),
                &shown.chosen_in,
                percent(shown.chosen_share),
                percent(shown.key_share),
                &shown.key_in,
                points(excess(shown)),
                or_absent(shown.test, |test| points_interval(test.interval)),
                p_cell(shown.adjusted_p),
            ]
        });
        page.table(
            page.whose(side, "Choices by shown position"),
            1,
            header,
            rows,
        );
        if own.swayed_share.is_some() {
            let rows = [
                score_row("Agree", &own.steady),
                score_row("Disagree", &own.swayed),
            ];
            let caption = page.whose(side, "Accuracy by whether shuffled votes agree");
            page.table(caption, 1, score_header("Votes"), rows);
        }
    }
    if !sides.is_empty() {
        page.note("The excess is the share of votes minus the share of correct answers, with every question weighted equally. Each p tests whether that position's excess differs from zero (paired t-test, Bonferroni-adjusted over the positions).");
    }
    if sides
        .iter()
        .any(|(side, _)| !page.sheet.sides[*side].knobs().shuffle)
    {
        page.note("The options were not shuffled, so an excess may reflect the content of the options at that position, and not the position itself.");
    }
    if found.iter().any(|own| own.swayed_share.is_some()) {
        page.note("Votes are sampled at random, so some would disagree even with the options in the same order.");
    }
}

fn excess(shown: &ShownPosition) -> f64 {
    shown.chosen_share - shown.key_share
}

/// The positions with the largest `value`, as far as `format_value` tells them apart.
fn select_maxima(
    positions: &[ShownPosition],
    value: fn(&ShownPosition) -> f64,
    format_value: fn(f64) -> String,
) -> (Vec<&ShownPosition>, String) {
    let maximum = format_value(positions.iter().map(value).fold(f64::MIN, f64::max));
    let maxima = positions
        .iter()
        .filter(|shown| format_value(value(shown)) == maximum);
    (maxima.collect(), maximum)
}

fn join_letters(positions: &[&ShownPosition]) -> String {
    Vec::from_iter(positions.iter().map(|shown| shown.position.to_string())).join(" and ")
}

fn describe_most_chosen(positions: &[ShownPosition]) -> String {
    let (maxima, share) = select_maxima(positions, |shown| shown.chosen_share, percent);
    let letters = join_letters(&maxima);
    match maxima.len() {
        1 => format!("The most chosen position is {letters}, with {share} of the votes."),
        tied if tied == positions.len() => "All positions are chosen equally often.".to_owned(),
        _ => format!("The most chosen positions are {letters}, each with {share} of the votes."),
    }
}

fn describe_largest_excess(positions: &[ShownPosition]) -> String {
    let (maxima, largest) = select_maxima(positions, excess, points);
    if largest == points(0.0) {
        return " Each position is chosen as often as the correct answer is there.".to_owned();
    }
    let p_values = maxima.iter().filter_map(|shown| shown.adjusted_p);
    let verdict = match p_values.reduce(f64::min).map(is_significant) {
        Some(true) => "significant",
        Some(false) => "not significant",
        None => "the test is not defined",
    };
    format!(
        " Compared with how often the correct answer is there, the largest excess is at {}: {largest} points ({verdict}).",
        join_letters(&maxima)
    )
}

fn summarise(page: &mut Page<'_>, side: usize, own: &PositionBias) {
    if own.positions.is_empty() {
        let text = "No reply chose an option, so position bias is not defined.";
        return page.say_of(side, spans![text]);
    }
    let mut sentence = spans![
        describe_most_chosen(&own.positions),
        describe_largest_excess(&own.positions)
    ];
    if let Some(share) = own.swayed_share {
        let shuffled = own.swayed.questions.count + own.steady.questions.count;
        sentence.extend(spans![
            " The answer changes with the order of the options on ",
            questions(&own.swayed.questions),
            format!(" of {} ({}).", count(shuffled), percent(share)),
        ]);
    }
    page.say_of(side, sentence);
}

fn bars(label: String, own: &PositionBias) -> Figure {
    let names = own.positions.iter().map(|shown| shown.position.to_string());
    let mut figure = Figure::new(
        label,
        Scale::Names(names.collect()),
        Scale::Percent("Votes"),
    );
    let mut add = |name: &str, look, read: fn(&ShownPosition) -> (f64, &Tally)| {
        let bars = own.positions.iter().map(|shown| {
            let ((share, tally), position) = (read(shown), shown.position);
            let questions = counted(tally.count, "question");
            Point {
                x: position.index() as f64,
                y: share,
                tip: format!(
                    "{name}: {position}\n{} of votes, in {questions}",
                    percent(share)
                ),
                link: link(tally),
            }
        });
        figure.add(name, Mark::Bars, look, bars);
    };
    add("Chosen", Look::nth(0), |shown| {
        (shown.chosen_share, &shown.chosen_in)
    });
    add("Correct answer", Look::reference(), |shown| {
        (shown.key_share, &shown.key_in)
    });
    figure
}
