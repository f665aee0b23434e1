//! Reliability and coverage, as people read them.

use super::Page;
use super::figure::{Figure, Mark, Point};
use super::look::Look;
use super::scale::Scale;
use super::words::{accuracy, decimal, linked, questions};
use crate::analysis::calibration::{Calibration, ConfidenceBin, calibrations};
use crate::analysis::measure::Measure;
use crate::format::percent;

pub fn present(page: &mut Page<'_>) {
    let found = page.sheet.each(calibrations);
    let sides = found.iter().enumerate();
    let curves = sides.flat_map(|(side, own)| own.iter().map(move |curve| (side, curve)));
    let curves = Vec::from_iter(curves);
    if curves.is_empty() {
        return;
    }
    for &(side, curve) in &curves {
        summarise(page, side, curve);
    }
    let upright = || Scale::Percent("Accuracy");
    let mut reliability = Figure::new(
        "Accuracy against confidence",
        Scale::Percent("Confidence"),
        upright(),
    );
    let answered = Scale::Percent("Questions answered");
    let mut coverage = Figure::new(
        "Accuracy if only the most confident answers are given",
        answered,
        upright(),
    );
    let corner = |at| Point {
        x: at,
        y: at,
        tip: String::new(),
        link: None,
    };
    reliability.add("", Mark::Guide, Look::reference(), [0.0, 1.0].map(corner));
    for (number, &(side, curve)) in curves.iter().enumerate() {
        let name = page.whose(side, curve.source.title());
        let tip = |bin, more| format!("{name}, {}{more}", levels(curve, bin));
        let bins = || curve.bins.iter();
        let within =
            bins().filter_map(|bin| Point::score(bin.confidence, &tip(bin, ""), &bin.within));
        reliability.add(&name, Mark::Line, Look::nth(number), within);
        let above = bins()
            .filter_map(|bin| Point::score(bin.coverage, &tip(bin, " or more"), &bin.at_least));
        coverage.add(&name, Mark::Line, Look::nth(number), above);
    }
    page.chart(reliability);
    page.chart(coverage);
    for &(side, curve) in &curves {
        let header = [
            "Confidence level",
            "Questions",
            "Mean confidence",
            "Accuracy",
            "Questions at this level or above",
            "Their share of all questions",
            "Their accuracy",
        ];
        let rows = curve.bins.iter().map(|bin| {
            spans![
                levels(curve, bin),
                &bin.within.questions,
                percent(bin.confidence),
                accuracy(&bin.within),
                &bin.at_least.questions,
                percent(bin.coverage),
                accuracy(&bin.at_least),
            ]
        });
        page.table(page.whose(side, curve.source.title()), 1, header, rows);
    }
    page.note("The calibration error is the mean gap between confidence and accuracy, weighted by questions. A question without an answer has no confidence, and counts as not answered.");
    if curves
        .iter()
        .any(|(_, curve)| curve.source == Measure::Rating)
    {
        page.note("Self-ratings are converted to probabilities in equal steps, from random guessing at 1 to 100% at 5.");
    }
}

fn levels(curve: &Calibration, bin: &ConfidenceBin) -> String {
    curve.source.span(bin.low, bin.high)
}

fn summarise(page: &mut Page<'_>, side: usize, curve: &Calibration) {
    let Some(top) = curve.bins.last() else {
        return;
    };
    let votes = u32::from(page.sheet.sides[side].knobs().votes);
    let when = match curve.source {
        Measure::Votes if top.low == votes => format!("when all {votes} votes agree"),
        Measure::Votes => format!("with {} of {votes} votes", top.low),
        Measure::Rating => format!("at a rating of {}", top.low),
        _ => format!("at a probability of {}% or more", top.low),
    };
    let (title, error) = (curve.source.title(), decimal(curve.error * 100.0, 1));
    page.say_of(
        side,
        spans![
            format!("{title} has a calibration error of {error} points on "),
            questions(&curve.questions),
            format!(
                ". Answering only {when} gives an accuracy of {} on ",
                accuracy(&top.at_least)
            ),
            linked(
                format!("{} of questions", percent(top.coverage)),
                &top.at_least.questions
            ),
            ".",
        ],
    );
}
