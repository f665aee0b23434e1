//! What each rung costs and gains, as people read it.

use super::Page;
use super::figure::{Figure, Mark, Point};
use super::look::Look;
use super::scale::Scale;
use super::words::{accuracy, link, or_absent, score_header, score_row};
use crate::analysis::rungs::{Purchase, Purchases, purchases};
use crate::analysis::subset::{Accuracy, Tally};
use crate::analysis::{Link, Span};
use crate::format::{ABSENT, count, counted, describe_baseline};
use crate::score::Baseline;

pub fn present(page: &mut Page<'_>) {
    let found = page.sheet.each(purchases);
    let runs = &found[..page.sheet.runs().len()];
    let tokens = |rung: &Purchase| Some(rung.prompt_tokens? + rung.completion_tokens?);
    against(
        page,
        runs,
        ("Accuracy against tokens", "Tokens per question"),
        tokens,
    );
    against(
        page,
        runs,
        ("Accuracy against time", "Seconds per question"),
        |rung| rung.seconds,
    );
    for (side, own) in runs.iter().enumerate() {
        flips(page, side, &own.strategies);
    }
    votes(page, &found);
    for (side, own) in runs.iter().enumerate() {
        let header = [
            "Strategy",
            "Right",
            "Accuracy",
            "Fixed",
            "Broken",
            "Prompt tokens",
            "Reply tokens",
            "Seconds",
        ];
        let questions = counted(own.strategies[0].score.questions.count, "question");
        let caption = format!("Each strategy, on the {questions} that all have finished");
        page.table(
            page.label_with_run(side, &caption),
            1,
            header,
            own.strategies.iter().map(row),
        );
    }
    for (side, own) in found
        .iter()
        .enumerate()
        .filter(|(_, own)| !own.votes.is_empty())
    {
        let rows = (1_u32..)
            .zip(&own.votes)
            .map(|(votes, score)| score_row(count(votes), score));
        let caption = format!(
            "Accuracy of {} by number of votes",
            page.sheet.sides[side].name.strategy
        );
        page.table(
            page.label_with_run(side, &caption),
            1,
            score_header("Votes"),
            rows,
        );
    }
    page.note("Tokens and seconds are means per question, including retries and excluding the teacher. Concurrent requests share the elapsed time equally. For a local model, time spent in the queue counts too, which overstates the time of fast strategies.");
    let mut rungs = runs.iter().flat_map(|own| &own.strategies);
    if rungs.any(|rung| (1..rung.score.questions.count).contains(&rung.timed)) {
        page.note("Some questions have no recorded time, and are left out of the seconds.");
    }
}

/// Lists the questions of `tally` under the strategy of `rung`, which need not be the analysed one.
fn link_to_strategy(rung: &Purchase, tally: &Tally) -> Option<Link> {
    (tally.count > 0)
        .then(|| Link::StrategyQuestions(tally.side, rung.strategy.clone(), tally.among.clone()))
}

fn row(rung: &Purchase) -> Vec<Span> {
    let format_count = |tally: &Tally| Span {
        link: link_to_strategy(rung, tally),
        ..tally.into()
    };
    let flipped = |tally: &Option<Tally>| tally.as_ref().map_or(ABSENT.into(), format_count);
    let whole = |tokens: f64| count(tokens.round() as u64);
    spans![
        &*rung.strategy,
        format_count(&rung.score.right),
        accuracy(&rung.score),
        flipped(&rung.fixed),
        flipped(&rung.broken),
        or_absent(rung.prompt_tokens, whole),
        or_absent(rung.completion_tokens, whole),
        or_absent(rung.seconds, seconds),
    ]
}

fn seconds(seconds: f64) -> String {
    match seconds {
        ..0.001 => "<0.001".to_owned(),
        ..1.0 => format!("{seconds:.3}"),
        _ => format!("{seconds:.1}"),
    }
}

/// All points have the same questions, so each `link` is to those that were right.
fn point(x: f64, name: &str, score: &Accuracy, link: Option<Link>) -> Option<Point> {
    Some(Point {
        link,
        ..Point::score(x, name, score)?
    })
}

fn against(
    page: &mut Page<'_>,
    runs: &[Purchases],
    (label, unit): (&str, &'static str),
    cost: fn(&Purchase) -> Option<f64>,
) {
    let mut figure = Figure::new(label, Scale::Amount(unit), Scale::Percent("Accuracy"));
    let sides = runs.iter().enumerate();
    let rungs = sides.flat_map(|(side, own)| own.strategies.iter().map(move |rung| (side, rung)));
    let mut has_points = false;
    for (number, (side, rung)) in rungs.enumerate() {
        let name = page.label_with_run(side, &rung.strategy);
        let link = link_to_strategy(rung, &rung.score.right);
        let dot = cost(rung).and_then(|cost| point(cost, &name, &rung.score, link));
        has_points |= dot.is_some();
        figure.add(name, Mark::Dots(12.0), Look::nth(number), dot);
    }
    if has_points {
        page.chart(figure);
    }
}

fn flips(page: &mut Page<'_>, side: usize, rungs: &[Purchase]) {
    let later = &rungs[1..];
    if later.is_empty() {
        return;
    }
    let names = Scale::Names(later.iter().map(|rung| rung.strategy.clone()).collect());
    let strategies = &page.sheet.sides[side].strategies;
    let baseline = describe_baseline(Baseline::choose_default(strategies).find_name(strategies));
    let label = page.label_with_run(
        side,
        &format!("Questions fixed and broken, against {baseline}"),
    );
    let mut figure = Figure::new(label, names, Scale::Amount("Questions"));
    for (name, is_fixed) in [("Fixed", true), ("Broken", false)] {
        let bars = later.iter().enumerate().filter_map(|(position, rung)| {
            let tally = if is_fixed { &rung.fixed } else { &rung.broken };
            let tally = tally.as_ref()?;
            Some(Point {
                link: link_to_strategy(rung, tally),
                ..Point::count(position, &format!("{name} by {}", rung.strategy), tally)
            })
        });
        figure.add(name, Mark::Bars, Look::outcome(is_fixed), bars);
    }
    page.chart(figure);
}

fn votes(page: &mut Page<'_>, found: &[Purchases]) {
    let most = found.iter().map(|own| own.votes.len()).max().unwrap_or(0);
    if most == 0 {
        return;
    }
    let names = Scale::Names(
        (1..=most as u32)
            .map(|votes| counted(votes, "vote"))
            .collect(),
    );
    let mut figure = Figure::new("Accuracy against votes", names, Scale::Percent("Accuracy"));
    for (side, own) in found.iter().enumerate() {
        let points = (0_u32..).zip(&own.votes).filter_map(|(x, score)| {
            point(
                x.into(),
                &page.whose(side, &counted(x + 1, "vote")),
                score,
                link(&score.right),
            )
        });
        figure.add(page.name(side), Mark::Line, Look::nth(side), points);
    }
    page.chart(figure);
}
