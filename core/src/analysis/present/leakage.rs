//! Near-copies in the pool, as people read them.

use super::Page;
use super::figure::{Figure, Mark, Point};
use super::look::Look;
use super::scale::Scale;
use super::words::{
    accuracy, decimal, question, questions, score_header, score_row, shortened, verdict,
};
use crate::analysis::leakage::{ClosePair, Leakage, leakage};
use crate::analysis::subset::Accuracy;
use crate::probes::NEAR;

fn groups(own: &Leakage) -> [(&'static str, &Accuracy); 3] {
    [
        ("All questions", &own.all),
        ("Without a near-copy", &own.clean),
        ("With a near-copy", &own.leaked),
    ]
}

pub fn present(page: &mut Page<'_>) {
    let mut sides = Vec::from_iter(page.sheet.each(leakage).into_iter().enumerate());
    sides.retain(|(_, own)| own.leaked.questions.count + own.clean.questions.count > 0);
    let Some((_, first)) = sides.first() else {
        return;
    };
    let names = Scale::Names(groups(first).map(|(name, _)| name.to_owned()).into());
    let label = "Accuracy with and without near-copies";
    let mut figure = Figure::new(label, names, Scale::Percent("Accuracy"))
        .turned()
        .sized("low");
    for (side, own) in &sides {
        let sentence = match own.leaked.questions.count {
            0 => spans!["No question has a near-copy in the pool."],
            _ => spans![
                "The pool has a near-copy of ",
                questions(&own.leaked.questions),
                format!(
                    ". Accuracy is {} on those and {} on the others; {}.",
                    accuracy(&own.leaked),
                    accuracy(&own.clean),
                    verdict(
                        "the chi-squared test of that difference",
                        own.test.map(|test| test.p)
                    ),
                ),
            ],
        };
        page.say_of(*side, sentence);
        let bars = (0_u32..).zip(groups(own)).filter_map(|(x, (name, score))| {
            Point::score(x.into(), &page.whose(*side, name), score)
        });
        figure.add(page.name(*side), Mark::Bars, Look::nth(*side), bars);
    }
    page.chart(figure);
    for (side, own) in &sides {
        let kinds = own
            .kinds
            .iter()
            .map(|kind| (kind.kinship.title(), &kind.score));
        let rows = groups(own).map(|(name, score)| score_row(name, score));
        page.table(
            page.whose(*side, "Results by group"),
            1,
            score_header("Group"),
            rows,
        );
        let rows = kinds.map(|(name, score)| score_row(name, score));
        page.table(
            page.whose(*side, "Results by the closest match in the pool"),
            1,
            score_header("Closest match"),
            rows,
        );
        if !own.closest.is_empty() && *side < page.sheet.runs().len() {
            closest(page, *side, &own.closest);
        }
    }
    page.note(format!(
        "Two stems count as similar if the cosine similarity of their embeddings is at least {NEAR}. A near-copy is an exact copy, or a similar stem with the same correct answer. An exact copy is never shown as an example, but a model may have been trained on the pool."
    ));
}

fn closest(page: &mut Page<'_>, side: usize, pairs: &[ClosePair]) {
    let own = &page.sheet.sides[side];
    let rows = pairs.iter().map(|ClosePair { row, kinship, pool }| {
        let case = own.cases.iter().find(|case| case.question.row == *row);
        let copy = own
            .pool_stems
            .get(&pool.pool_row)
            .map_or("", String::as_str);
        spans![
            question(side, *row, case.map_or("", |case| &case.question.stem)),
            format!("#{} {}", pool.pool_row, shortened(copy, 110)),
            kinship.title(),
            decimal(pool.similarity.into(), 3),
        ]
    });
    let header = ["Question", "In the pool", "Kind", "Similarity"];
    page.table(
        page.label_with_run(side, "The closest pairs"),
        3,
        header,
        rows,
    );
}
