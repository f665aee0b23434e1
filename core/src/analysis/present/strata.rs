//! Accuracy by group, as people read it.

use std::cmp::Reverse;

use super::Page;
use super::figure::{Figure, Mark, Point};
use super::look::Look;
use super::scale::Scale;
use super::words::{self, SCORE_HEADER, link, or_absent, p_cell};
use crate::analysis::strata::{Strata, Stratum, StratumTest, strata};
use crate::analysis::{Facet, Grouping, Span};
use crate::format::{ABSENT, count, counted, percent};

const MOST_BARS: usize = 30;
const MOST_ROWS: usize = 100;

pub fn present(page: &mut Page<'_>, grouping: &Grouping) {
    let found = strata(page.sheet, grouping);
    let group_count = found.strata.len();
    if group_count > 0 {
        page.chart(bars(page, &found));
    }
    if group_count > MOST_BARS {
        page.note(format!(
            "The chart shows the {MOST_BARS} largest of {} groups.",
            count(group_count as u64)
        ));
    }
    let rows = select_largest(&found.strata, MOST_ROWS)
        .into_iter()
        .chain([&found.all]);
    let rows = rows.map(|stratum| row(&found, stratum));
    page.table(
        "Results by group",
        found.by.len(),
        header(page, &found),
        rows,
    );
    explain(page, &found);
}

/// The `limit` strata with the most questions, in their original order.
fn select_largest(strata: &[Stratum], limit: usize) -> Vec<&Stratum> {
    let mut indexes = Vec::from_iter(0..strata.len());
    indexes.sort_by_key(|&index| Reverse(strata[index].sides[0].questions.count));
    indexes.truncate(limit);
    indexes.sort_unstable();
    indexes.into_iter().map(|index| &strata[index]).collect()
}

fn has_refusals(found: &Strata) -> bool {
    found.all.refused.iter().any(|refused| refused.count > 0)
}

fn header(page: &Page<'_>, found: &Strata) -> Vec<String> {
    let title = |facet: &Facet| match facet {
        Facet::Order if found.model_labelled > 0 => format!("{} (model-labelled)", facet.title()),
        _ => facet.title(),
    };
    let (mut header, is_pair) = (
        Vec::from_iter(found.by.iter().map(title)),
        page.sheet.is_pair(),
    );
    let labels = &page.labels;
    let for_each_side =
        |title: &'static str| (0..labels.len()).map(move |side| page.whose(side, title));
    if is_pair {
        header.push("Questions".to_owned());
        for side in 0..labels.len() {
            header.extend(["Right", "Accuracy"].map(|title| page.whose(side, title)));
        }
    } else {
        header.extend(SCORE_HEADER.map(String::from));
    }
    if has_refusals(found) {
        header.extend(for_each_side("Refused"));
    }
    if is_partly_rated(found) {
        header.push("Questions with human data".to_owned());
        header.extend(for_each_side("Accuracy on those"));
    }
    if found.all.humans.is_some() {
        header.push("Human accuracy".to_owned());
        header.extend(labels.iter().map(|label| format!("p, {label} vs humans")));
    }
    header.extend(is_pair.then(|| format!("p, {} vs {}", labels[0], labels[1])));
    header
}

/// Whether some questions have a human percentage, and others do not.
fn is_partly_rated(Strata { all, .. }: &Strata) -> bool {
    let rated = all.humans.as_ref().map(|humans| humans.questions.count);
    rated.is_some_and(|rated| rated < all.sides[0].questions.count)
}

fn row(found: &Strata, stratum: &Stratum) -> Vec<Span> {
    let p = |test: &Option<StratumTest>| Span::from(p_cell(test.map(|test| test.adjusted_p)));
    let label = |column: usize| match stratum.labels.get(column) {
        Some(label) => label.as_str(),
        None if column == 0 => "All questions",
        None => "",
    };
    let mut cells = Vec::from_iter((0..found.by.len()).map(label).map(Span::from));
    match &stratum.sides[..] {
        [a, b] => cells.extend(spans![
            &a.questions,
            &a.right,
            words::accuracy(a),
            &b.right,
            words::accuracy(b),
        ]),
        sides => cells.extend(words::score_cells(&sides[0])),
    }
    if has_refusals(found) {
        cells.extend(stratum.refused.iter().map(Span::from));
    }
    let humans = stratum.humans.as_ref();
    if is_partly_rated(found) {
        cells.push(humans.map_or("0".into(), |humans| Span::from(&humans.questions)));
        for side in 0..stratum.sides.len() {
            cells.push(or_absent(humans, |humans| words::accuracy(&humans.sides[side])).into());
        }
    }
    if found.all.humans.is_some() {
        cells.push(or_absent(humans, |humans| percent(humans.accuracy)).into());
        for side in 0..stratum.sides.len() {
            cells.push(humans.map_or(ABSENT.into(), |humans| p(&humans.tests[side])));
        }
    }
    if stratum.sides.len() > 1 {
        // The comparison's paired test already covers the difference on all questions.
        let is_whole = stratum.sides[0].questions.count == found.all.sides[0].questions.count;
        cells.push(if is_whole {
            ABSENT.into()
        } else {
            p(&stratum.between)
        });
    }
    cells
}

fn bars(page: &Page<'_>, found: &Strata) -> Figure {
    let strata = select_largest(&found.strata, MOST_BARS);
    let names = Vec::from_iter(strata.iter().map(|stratum| stratum.labels.join(", ")));
    let series = page.sheet.sides.len() + usize::from(found.all.humans.is_some());
    let size = match names.len() * (series + 1) {
        ..=10 => "low",
        11..=24 => "middling",
        25..=48 => "high",
        _ => "towering",
    };
    let scales = (Scale::Names(names.clone()), Scale::Percent("Accuracy"));
    let mut figure = Figure::new("Accuracy by group", scales.0, scales.1)
        .turned()
        .sized(size);
    let places = || (0_u32..).map(f64::from).zip(names.iter().zip(&strata));
    for side in 0..page.sheet.sides.len() {
        let bars = places().filter_map(|(x, (name, stratum))| {
            let sides = stratum
                .humans
                .as_ref()
                .map_or(&stratum.sides, |humans| &humans.sides);
            Point::score(x, &page.whose(side, name), &sides[side])
        });
        figure.add(page.name(side), Mark::Bars, Look::nth(side), bars);
    }
    if found.all.humans.is_some() {
        let bars = places().filter_map(|(x, (name, stratum))| {
            let humans = stratum.humans.as_ref()?;
            let questions = counted(humans.questions.count, "question");
            Some(Point {
                x,
                y: humans.accuracy,
                tip: format!(
                    "Humans: {name}\n{} on {questions}",
                    percent(humans.accuracy)
                ),
                link: link(&humans.questions),
            })
        });
        figure.add("Human test-takers", Mark::Bars, Look::reference(), bars);
    }
    figure
}

fn explain(page: &mut Page<'_>, found: &Strata) {
    let groups = found.strata.len() as u32;
    if page.sheet.is_pair() || found.all.humans.is_some() {
        page.note(format!(
            "Each p tests whether two accuracies differ within that row (chi-squared with Yates's correction). For a group, it is Bonferroni-adjusted over the {}. It is not defined if all answers are right, or all are wrong.",
            counted(groups, "group")
        ));
    }
    if page.sheet.is_pair() {
        page.note("The overall difference between the two sides has no p here: the comparison tests it with the paired McNemar test.");
    }
    if found.strata.len() > MOST_ROWS {
        page.note(format!(
            "The table shows the {MOST_ROWS} largest of {} groups. The API has them all.",
            count(groups)
        ));
    }
    if is_partly_rated(found) {
        page.note("Only some questions have human accuracy data. The tests against humans, and the model's bars next to the humans' bars, use only those questions.");
    }
    if let Some(run) = found.labelled_by {
        let questions = counted(found.model_labelled, "question");
        page.note(format!(
            "The order of thinking is model-labelled for {questions}, by the model of run {run}."
        ));
    }
    if found.unlabelled > 0 && groups > 0 {
        let questions = counted(found.unlabelled, "question");
        page.note(format!(
            "Not in any group, because the label is missing: {questions}."
        ));
    }
}
