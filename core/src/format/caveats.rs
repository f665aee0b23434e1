//! What must be said beside a score.

use super::{count, counted, percent, points, points_interval, rate};
use crate::score::{Score, TotalLift, beats_chance};
use crate::spec::Split;
use crate::stats::Interval;
use crate::view::BenchmarkReport;

/// For a score that does not beat guessing.
pub fn chance_warning(interval: Interval, chance: f64) -> Option<&'static str> {
    match interval {
        _ if beats_chance(interval, chance) => None,
        Interval { high, .. } if high < chance => Some("below chance"),
        _ => Some("could be chance"),
    }
}

/// For a strategy whose prompts had fewer examples than it requests.
pub fn shortfall(score: &Score) -> Option<String> {
    let (missing, dropped) = (score.shortfall.missing, score.shortfall.dropped);
    (missing + dropped > 0).then(|| {
        format!(
            "{} had fewer examples than requested: {} not found or not explained, {} dropped to fit the context.",
            score.strategy,
            count(missing),
            count(dropped)
        )
    })
}

/// The share of questions without an answer, named by its cause if there is only one.
pub fn describe_unanswered(score: &Score) -> String {
    let share = rate(score.unanswered, score.total);
    let causes = [
        (score.unreadable, "unreadable"),
        (score.cut_off, "cut off"),
        (score.blocked, "refused"),
        (score.too_long, "too long"),
    ];
    let mut causes = causes.into_iter().filter(|(questions, _)| *questions > 0);
    match (causes.next(), causes.next()) {
        (Some((_, cause)), None) => format!("{share} {cause}"),
        _ if score.blocked == 0 => format!("{share} unanswered"),
        _ => format!(
            "{share} unanswered ({} refused)",
            rate(score.blocked, score.total)
        ),
    }
}

/// For scores in which the provider refused prompts. Each comes with the name to show for it.
pub fn describe_refusals<'a>(
    scores: impl IntoIterator<Item = (&'a String, &'a Score)>,
) -> Option<String> {
    let refused = scores.into_iter().filter(|(_, score)| score.blocked > 0);
    let counts = refused.map(|(name, score)| format!("{} for {name}", count(score.blocked)));
    let counts = Vec::from_iter(counts).join(", ");
    (!counts.is_empty())
        .then(|| format!("Questions that the provider refused count as wrong: {counts}."))
}

/// What the gains are relative to, given a report's `baseline`.
pub fn describe_baseline(baseline: Option<&str>) -> &str {
    baseline.unwrap_or("the previous strategy")
}

pub fn describe_total_lift(lift: &TotalLift) -> String {
    format!(
        "Total lift from {} to {}: {} points (paired 95% interval {}).",
        lift.from,
        lift.to,
        points(lift.difference),
        points_interval(lift.interval)
    )
}

/// All that keeps these scores from being quoted as the benchmark's: a few words, then the reason.
pub fn caveats(benchmark: &BenchmarkReport, split: Split) -> Vec<(&'static str, String)> {
    let BenchmarkReport {
        scores,
        questions,
        split_size,
        chance,
        ..
    } = benchmark;
    let mut caveats = Vec::new();
    if scores.iter().any(|score| score.total > 0)
        && !scores.iter().any(|score| score.beats_chance(*chance))
    {
        let why = format!(
            "Random guessing would score {}, and no strategy's 95% interval lies entirely above that.",
            percent(*chance)
        );
        caveats.push(("Not significantly above chance.", why));
    }
    let done = scores
        .iter()
        .map(|score| score.total)
        .min()
        .unwrap_or_default();
    if done < *questions {
        let why = format!(
            "{} of {} finished under every strategy, so the scores can still change.",
            count(done),
            counted(*questions, "question")
        );
        caveats.push(("Partial results.", why));
    }
    if questions < split_size {
        caveats.push((
            "A sample.",
            format!(
                "{} of {}, drawn at random with the run's seed.",
                count(*questions),
                counted(*split_size, "question")
            ),
        ));
    }
    let short = Vec::from_iter(scores.iter().filter_map(shortfall));
    if !short.is_empty() {
        caveats.push(("Fewer examples.", short.join(" ")));
    }
    let refusals = describe_refusals(scores.iter().map(|score| (&score.strategy, score)));
    caveats.extend(refusals.map(|refusals| ("Refusals.", refusals)));
    if split == Split::Dev {
        caveats.push((
            "Development split.",
            "These questions come from the example pool. They are for tuning, not for reporting."
                .to_owned(),
        ));
    }
    caveats
}
