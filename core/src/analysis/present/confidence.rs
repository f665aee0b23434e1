//! Self-ratings, as people read them.

use super::Page;
use super::figure::{Figure, Mark, Point};
use super::look::Look;
use super::scale::Scale;
use super::words::{score_header, score_row, spread, verdict};
use crate::analysis::confidence::{SelfRatings, self_ratings};
use crate::analysis::subset::Accuracy;

const RATINGS: [&str; 5] = ["1, does not know", "2", "3", "4", "5, no doubt"];

pub fn present(page: &mut Page<'_>) {
    let mut sides = Vec::from_iter(page.sheet.each(self_ratings).into_iter().enumerate());
    sides.retain(|(_, found)| found.unrated.questions.count < page.sheet.questions());
    for (side, SelfRatings { contrast, .. }) in &sides {
        page.say_of(
            *side,
            spans![format!(
                "The mean rating is {} on right answers and {} on wrong ones; {}.",
                spread(contrast.right, 2),
                spread(contrast.wrong, 2),
                verdict(
                    "the Mann-Whitney test of that difference",
                    contrast.test.map(|test| test.p)
                ),
            )],
        );
    }
    for (side, found) in &sides {
        let label = page.whose(*side, "Questions by self-rating");
        let figure = stacked(label, RATINGS.map(String::from).into(), &found.ratings);
        page.chart(if sides.len() == 1 {
            figure.sized("middling")
        } else {
            figure
        });
    }
    for (side, found) in &sides {
        let unrated = Some(("No answer, or no rating", &found.unrated));
        let rows = (RATINGS.into_iter().zip(&found.ratings))
            .chain(unrated.filter(|(_, score)| score.questions.count > 0))
            .map(|(name, score)| score_row(name, score));
        let caption = page.whose(*side, "Accuracy by self-rating");
        page.table(caption, 1, score_header("Rating"), rows);
    }
}

/// Bars that count the questions of each bin, split into right and wrong.
pub fn stacked(label: String, names: Vec<String>, bins: &[Accuracy]) -> Figure {
    let mut figure = Figure::new(
        label,
        Scale::Names(names.clone()),
        Scale::Amount("Questions"),
    );
    for (outcome, is_right) in [("Right", true), ("Wrong", false)] {
        let bars = bins.iter().enumerate().filter_map(|(position, bin)| {
            let tally = if is_right { &bin.right } else { &bin.wrong };
            let name = format!("{}: {}", names[position], outcome.to_lowercase());
            (tally.count > 0).then(|| Point::count(position, &name, tally))
        });
        figure.add(outcome, Mark::StackedBars, Look::outcome(is_right), bars);
    }
    figure
}
