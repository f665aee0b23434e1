//! Accuracy by group, beside human test-takers.

use serde::Serialize;

use super::Grouping;
use super::facet::Facet;
use super::set::Condition;
use super::sheet::Sheet;
use super::subset::{Accuracy, Subset, Tally};
use crate::run::RunId;
use crate::stats::{bonferroni, mean, yates};

#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Strata {
    #[schema(value_type = Vec<String>)]
    pub by: Vec<Facet>,
    /// Those with a question. Their number is Bonferroni's factor.
    pub strata: Vec<Stratum>,
    /// Its tests are not adjusted.
    pub all: Stratum,
    /// Questions in no stratum, for want of a label.
    pub unlabelled: u32,
    /// Questions whose order of thinking is model-labelled.
    pub model_labelled: u32,
    /// The run whose model labelled them.
    pub labelled_by: Option<RunId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Stratum {
    /// One for each of `by`.
    pub labels: Vec<String>,
    pub sides: Vec<Accuracy>,
    /// For each side, the questions that the provider refused. They are among its wrong ones.
    pub refused: Vec<Tally>,
    pub humans: Option<Humans>,
    /// Between two sides.
    pub between: Option<StratumTest>,
}

/// On the questions that have a human percentage.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Humans {
    pub questions: Tally,
    /// The mean percentage, as a share.
    pub accuracy: f64,
    /// The whole number nearest to that share of the questions.
    pub right: u32,
    /// Each side on those questions, and its test against them.
    pub sides: Vec<Accuracy>,
    pub tests: Vec<Option<StratumTest>>,
}

/// Chi-squared, with Yates's correction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct StratumTest {
    pub statistic: f64,
    pub p: f64,
    pub adjusted_p: f64,
}

pub fn facets(sheet: &Sheet, grouping: &Grouping) -> Vec<Facet> {
    let by = grouping.by.clone().unwrap_or_else(|| {
        let mut usual = [Facet::Topic, Facet::Difficulty].into_iter();
        usual
            .find(|facet| facet.occurs(sheet))
            .unwrap_or(Facet::Topic)
    });
    let crossed = grouping.crossed.clone().filter(|crossed| *crossed != by);
    [by].into_iter().chain(crossed).collect()
}

pub fn strata(sheet: &Sheet, grouping: &Grouping) -> Strata {
    let by = facets(sheet, grouping);
    let wholes = Vec::from_iter((0..sheet.sides.len()).map(|side| sheet.all(side)));
    // The sides share their labels, so they split alike.
    let parts = Vec::from_iter(wholes.iter().map(|all| cross(all, &by)));
    let count = parts[0].len();
    let one = |index: usize| {
        let sides = Vec::from_iter(parts.iter().map(|side| &side[index].1));
        stratum(parts[0][index].0.clone(), &sides, count)
    };
    let labelled = || parts[0].iter().flat_map(|(_, part)| part.iter());
    let model_labelled = labelled().filter(|seen| {
        by.contains(&Facet::Order) && seen.fact(|case| case.question.thinking_order).is_none()
    });
    let model_labelled = model_labelled.count() as u32;
    Strata {
        strata: (0..count).map(one).collect(),
        all: stratum(Vec::new(), &Vec::from_iter(&wholes), 1),
        unlabelled: sheet.questions() - labelled().count() as u32,
        model_labelled,
        labelled_by: (model_labelled > 0).then(|| sheet.labeller().name.run),
        by,
    }
}

fn cross<'a>(subset: &Subset<'a>, facets: &[Facet]) -> Vec<(Vec<String>, Subset<'a>)> {
    let Some((first, rest)) = facets.split_first() else {
        return vec![(Vec::new(), subset.clone())];
    };
    let mut parts = Vec::new();
    for (label, part) in subset.split(first) {
        for (mut labels, part) in cross(&part, rest) {
            labels.insert(0, label.to_owned());
            parts.push((labels, part));
        }
    }
    parts
}

fn stratum(labels: Vec<String>, sides: &[&Subset<'_>], family: usize) -> Stratum {
    let test = |first, second| {
        yates(first, second).map(|test| StratumTest {
            statistic: test.statistic,
            p: test.p,
            adjusted_p: bonferroni(test.p, family),
        })
    };
    let rated = Vec::from_iter(sides.iter().map(|side| side.narrow(Condition::WithHumans)));
    let humans = mean(&rated[0].values(|seen| seen.human_percent())).map(|percent| {
        let total = rated[0].count();
        let right = (f64::from(total) * percent / 100.0).round() as u32;
        let sides = Vec::from_iter(rated.iter().map(Subset::accuracy));
        let against = |side: &Accuracy| test(side.counts(), (right, total));
        Humans {
            questions: rated[0].tally(),
            accuracy: percent / 100.0,
            right,
            tests: sides.iter().map(against).collect(),
            sides,
        }
    });
    let refused = sides.iter().map(|side| side.count_refused()).collect();
    let sides = Vec::from_iter(sides.iter().map(|side| side.accuracy()));
    Stratum {
        labels,
        refused,
        humans,
        between: sides
            .get(1)
            .and_then(|b| test(sides[0].counts(), b.counts())),
        sides,
    }
}
