//! Question length, as people read it.

use super::Page;
use super::figure::{Figure, Mark, Point};
use super::look::Look;
use super::scale::Scale;
use super::words::{self, decimal, defined, or_absent, questions, spread, verdict};
use crate::analysis::length::{LengthBin, Lengths, lengths};
use crate::analysis::measure::Measure;
use crate::analysis::{Link, Span};
use crate::format::{counted, p_value, percent};
use crate::stats::Correlation;

pub fn present(page: &mut Page<'_>) {
    let found = lengths(page.sheet);
    let has_humans = found.with_humans.count > 0;
    for (side, contrast) in found.sides.iter().enumerate() {
        page.say_of(side, spans![format!(
            "The mean number of words is {} where the answer is right and {} where it is wrong; {}.",
            spread(contrast.right, 1),
            spread(contrast.wrong, 1),
            verdict("the Mann-Whitney test of that difference", contrast.test.map(|test| test.p)),
        )]);
    }
    if has_humans {
        let word = |correlation| {
            defined(correlation, |Correlation { coefficient, p }| {
                format!("{} ({})", decimal(coefficient, 2), p_value(p))
            })
        };
        let (pearson, spearman) = (word(found.pearson), word(found.spearman));
        page.say(spans![
            "Human accuracy against length, on ",
            questions(&found.with_humans),
            format!(": the linear correlation (Pearson's r) is {pearson}, and the rank correlation (Spearman's ρ) is {spearman}."),
        ]);
    }
    let figure = bars(page, &found);
    page.chart(if has_humans {
        figure
    } else {
        figure.sized("middling")
    });
    if has_humans {
        page.chart(humans(page));
    }
    let mut header = vec!["Length".to_owned(), "Questions".to_owned()];
    for side in 0..found.sides.len() {
        header.extend(["Right", "Wrong", "Accuracy"].map(|title| page.whose(side, title)));
    }
    header.extend(has_humans.then(|| "Human accuracy".to_owned()));
    let row = |bin: &LengthBin| {
        let mut cells = spans![name(bin), &bin.sides[0].questions];
        for score in &bin.sides {
            cells.extend(spans![&score.right, &score.wrong, words::accuracy(score)]);
        }
        cells.extend(has_humans.then(|| Span::from(or_absent(bin.humans, percent))));
        cells
    };
    page.table("Accuracy by length", 1, header, found.bins.iter().map(row));
    page.note("Length counts the words of the context and the stem.");
}

fn name(bin: &LengthBin) -> String {
    Measure::Words.span(bin.fewest_words, bin.most_words)
}

fn bars(page: &Page<'_>, found: &Lengths) -> Figure {
    let short = |bin: &LengthBin| match (bin.fewest_words, bin.most_words) {
        (fewest, most) if fewest == most => most.to_string(),
        (fewest, most) => format!("{fewest}–{most}"),
    };
    let names = Scale::Names(found.bins.iter().map(short).collect());
    let mut figure = Figure::new(
        "Accuracy by number of words",
        names,
        Scale::Percent("Accuracy"),
    );
    for side in 0..found.sides.len() {
        let bars = (0_u32..).zip(&found.bins).filter_map(|(x, bin)| {
            Point::score(x.into(), &page.whose(side, &name(bin)), &bin.sides[side])
        });
        figure.add(page.name(side), Mark::Bars, Look::nth(side), bars);
    }
    figure
}

fn humans(page: &Page<'_>) -> Figure {
    let all = page.sheet.all(0);
    let dots = all.iter().filter_map(|seen| {
        let (words, share) = (Measure::Words.level(seen)?, seen.human_percent()? / 100.0);
        Some(Point {
            x: words.into(),
            y: share,
            tip: format!(
                "#{}\n{}, {}",
                seen.row(),
                counted(words, "word"),
                percent(share)
            ),
            link: Some(Link::Question(0, seen.row())),
        })
    });
    let scales = (Scale::Amount("Words"), Scale::Percent("Human accuracy"));
    let mut figure = Figure::new("Human accuracy against length", scales.0, scales.1);
    figure.add("", Mark::Dots(6.0), Look::reference(), dots);
    figure
}
