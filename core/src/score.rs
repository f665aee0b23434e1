//! From a benchmark's results to its scores.

mod baseline;

use std::collections::{BTreeMap, HashSet};

pub use baseline::{Baseline, is_ladder};
use serde::{Deserialize, Serialize};

use crate::analysis::compare_labels;
use crate::stats::{Interval, PairedCounts, holm, share, wilson};
use crate::strategy::Strategy;
use crate::vote::{Decision, Outcome, ReplyCounts};

/// The MMLU subjects in MultiMedQA.
const MULTIMEDQA_SUBJECTS: [&str; 6] = [
    "anatomy",
    "clinical_knowledge",
    "college_biology",
    "college_medicine",
    "medical_genetics",
    "professional_medicine",
];

/// What scores need to know of one finished question under one strategy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Mark {
    pub decision: Decision,
    pub replies: ReplyCounts,
    pub first_tries: ReplyCounts,
    pub shortfall: Shortfall,
}

/// How a prompt's examples fell short of the strategy's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Shortfall {
    /// Candidates passed over for want of a good explanation.
    pub replaced: u32,
    /// Examples that were never found: the candidates or the pool ran out.
    pub missing: u32,
    /// Examples left out to make room for the reply.
    pub dropped: u32,
}

/// A scored question with its mark under each of the run's strategies, once it has one.
#[derive(Clone, Debug, PartialEq)]
pub struct MarkedQuestion {
    pub id: i64,
    pub row: u32,
    pub topic: Option<String>,
    pub marks: Vec<Option<Mark>>,
}

impl MarkedQuestion {
    pub fn is_right(&self, strategy: usize) -> Option<bool> {
        self.marks[strategy].map(|mark| mark.decision.outcome == Outcome::Right)
    }
}

/// The distinct topics of `questions`, sorted.
pub fn list_topics(questions: &[MarkedQuestion]) -> Vec<String> {
    let topics = questions.iter().flat_map(|question| &question.topic);
    let mut topics = Vec::from_iter(topics.collect::<HashSet<_>>().into_iter().cloned());
    topics.sort_by(|left, right| compare_labels(left, right));
    topics
}

/// One strategy on one benchmark. Accuracies and differences are shares, from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Score {
    pub strategy: String,
    /// Finished questions, answered or not.
    pub total: u32,
    pub correct: u32,
    pub accuracy: Option<f64>,
    /// Wilson's 95% interval.
    pub interval: Option<Interval>,
    /// Questions with no answer: the sum of the next four.
    pub unanswered: u32,
    pub unreadable: u32,
    pub cut_off: u32,
    pub blocked: u32,
    pub too_long: u32,
    pub ties: u32,
    pub replies: ReplyCounts,
    pub first_tries: ReplyCounts,
    /// Summed over the questions.
    pub shortfall: Shortfall,
    /// Against the strategy that its `over` names. Absent for the baseline itself.
    pub gain: Option<Gain>,
}

impl Score {
    pub fn beats_chance(&self, chance: f64) -> bool {
        self.interval
            .is_some_and(|interval| beats_chance(interval, chance))
    }
}

/// Whether an accuracy's whole interval lies above guessing.
pub fn beats_chance(interval: Interval, chance: f64) -> bool {
    interval.low > chance
}

pub fn is_significant(p: f64) -> bool {
    p < 0.05
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Gain {
    pub over: String,
    pub counts: PairedCounts,
    pub difference: f64,
    pub interval: Interval,
    /// The exact McNemar test.
    pub p: f64,
    /// Holm-adjusted over the benchmark's gains.
    pub adjusted_p: f64,
}

/// The last strategy of a ladder against the first. It has no test, so it is not among the gains
/// that Holm's adjustment covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct TotalLift {
    pub from: String,
    pub to: String,
    pub counts: PairedCounts,
    pub difference: f64,
    /// Tango's paired 95% interval.
    pub interval: Interval,
}

/// Absent unless `strategies` are a ladder of several steps, with a question finished at both ends.
pub fn compute_total_lift(
    strategies: &[Strategy],
    questions: &[MarkedQuestion],
) -> Option<TotalLift> {
    let [first, _, .., last] = strategies else {
        return None;
    };
    let counts = is_ladder(strategies).then(|| paired(questions, 0, strategies.len() - 1))?;
    Some(TotalLift {
        from: first.name.clone(),
        to: last.name.clone(),
        counts,
        difference: counts.difference()?,
        interval: counts.interval()?,
    })
}

pub fn scores(
    strategies: &[String],
    questions: &[MarkedQuestion],
    baseline: Baseline,
) -> Vec<Score> {
    let mut scores: Vec<Score> = (0..strategies.len())
        .map(|strategy| score(strategies, strategy, questions, baseline))
        .collect();
    let mut gains: Vec<&mut Gain> = scores
        .iter_mut()
        .filter_map(|score| score.gain.as_mut())
        .collect();
    let adjusted = holm(&gains.iter().map(|gain| gain.p).collect::<Vec<_>>());
    for (gain, adjusted_p) in gains.iter_mut().zip(adjusted) {
        gain.adjusted_p = adjusted_p;
    }
    scores
}

fn score(
    strategies: &[String],
    strategy: usize,
    questions: &[MarkedQuestion],
    baseline: Baseline,
) -> Score {
    let mut score = Score {
        strategy: strategies[strategy].clone(),
        ..Score::default()
    };
    for mark in questions
        .iter()
        .filter_map(|question| question.marks[strategy])
    {
        score.total += 1;
        match mark.decision.outcome {
            Outcome::Right => score.correct += 1,
            Outcome::Wrong => {}
            Outcome::Unreadable => score.unreadable += 1,
            Outcome::CutOff => score.cut_off += 1,
            Outcome::Blocked => score.blocked += 1,
            Outcome::TooLong => score.too_long += 1,
        }
        score.unanswered += u32::from(!mark.decision.outcome.has_answer());
        score.ties += u32::from(mark.decision.tie);
        score.replies.add(mark.replies);
        score.first_tries.add(mark.first_tries);
        score.shortfall.replaced += mark.shortfall.replaced;
        score.shortfall.missing += mark.shortfall.missing;
        score.shortfall.dropped += mark.shortfall.dropped;
    }
    score.accuracy = share(score.correct, score.total);
    score.interval = wilson(score.correct, score.total);
    score.gain = baseline
        .find_index(strategy)
        .and_then(|before| gain(&strategies[before], paired(questions, before, strategy)));
    score
}

fn paired(questions: &[MarkedQuestion], before: usize, after: usize) -> PairedCounts {
    let mut counts = PairedCounts::default();
    for question in questions {
        match question.is_right(before).zip(question.is_right(after)) {
            Some((true, true)) => counts.both += 1,
            Some((true, false)) => counts.broken += 1,
            Some((false, true)) => counts.fixed += 1,
            Some((false, false)) => counts.neither += 1,
            None => {}
        }
    }
    counts
}

fn gain(over: &str, counts: PairedCounts) -> Option<Gain> {
    let p = counts.mcnemar_p();
    Some(Gain {
        over: over.to_owned(),
        counts,
        difference: counts.difference()?,
        interval: counts.interval()?,
        p,
        adjusted_p: p,
    })
}

/// MMLU's other two headline figures, for one strategy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct SubjectScores {
    pub strategy: String,
    /// How many subjects have a finished question.
    pub subjects: u32,
    /// The unweighted mean of their accuracies.
    pub subject_mean: Option<f64>,
    /// The unweighted mean over MultiMedQA's six subjects, once each has a finished question.
    pub multimedqa: Option<f64>,
}

pub fn subject_scores(strategies: &[String], questions: &[MarkedQuestion]) -> Vec<SubjectScores> {
    let mean = |shares: Vec<f64>| crate::stats::mean(&shares);
    let for_strategy = |(strategy, name): (usize, &String)| {
        let mut counts: BTreeMap<&str, (u32, u32)> = BTreeMap::new();
        for (subject, right) in questions
            .iter()
            .filter_map(|question| question.topic.as_deref().zip(question.is_right(strategy)))
        {
            let (correct, total) = counts.entry(subject).or_default();
            *correct += u32::from(right);
            *total += 1;
        }
        let accuracy = |subject: &str| {
            counts
                .get(subject)
                .and_then(|&(correct, total)| share(correct, total))
        };
        SubjectScores {
            strategy: name.clone(),
            subjects: counts.len() as u32,
            subject_mean: mean(counts.keys().copied().filter_map(accuracy).collect()),
            multimedqa: MULTIMEDQA_SUBJECTS
                .into_iter()
                .map(accuracy)
                .collect::<Option<_>>()
                .and_then(mean),
        }
    };
    strategies.iter().enumerate().map(for_strategy).collect()
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// One character per strategy: `+` right, `-` wrong, `s` wrong on a split vote, `?` unreadable, `!` refused, `.` unfinished.
    pub fn marked(topic: &str, marks: &str) -> MarkedQuestion {
        let mark = |symbol| {
            let outcome = match symbol {
                '+' => Outcome::Right,
                '-' | 's' => Outcome::Wrong,
                '?' => Outcome::Unreadable,
                '!' => Outcome::Blocked,
                _ => return None,
            };
            let decision = Decision {
                outcome,
                answer: None,
                tie: false,
                split: symbol == 's',
            };
            Some(Mark {
                decision,
                replies: ReplyCounts::default(),
                first_tries: ReplyCounts::default(),
                shortfall: Shortfall::default(),
            })
        };
        MarkedQuestion {
            id: 0,
            row: 0,
            topic: Some(topic.to_owned()),

            marks: marks.chars().map(mark).collect(),
        }
    }

    pub fn names(count: usize) -> Vec<String> {
        (0..count).map(|index| format!("s{index}")).collect()
    }

    #[test]
    fn unreadable_results_stay_in_the_denominator_and_unfinished_ones_do_not() {
        let questions = ["++", "?+", "-.", "+?"].map(|marks| marked("", marks));
        let scores = scores(&names(2), &questions, Baseline::Previous);
        assert_eq!(
            (
                scores[0].correct,
                scores[0].total,
                scores[0].unanswered,
                scores[0].accuracy
            ),
            (2, 4, 1, Some(0.5))
        );
        assert_eq!((scores[1].correct, scores[1].total), (2, 3));
        assert_eq!(scores[0].gain, None);
        assert_eq!(
            scores[1].gain.as_ref().unwrap().counts,
            PairedCounts {
                both: 1,
                broken: 1,
                fixed: 1,
                neither: 0
            }
        );
    }

    #[test]
    fn gains_are_adjusted_across_the_ladder() {
        let questions = vec![marked("", "-++"); 6];
        let gain = scores(&names(3), &questions, Baseline::Previous)
            .remove(1)
            .gain
            .unwrap();
        assert!(
            (gain.p - 1.0 / 32.0).abs() < 1e-12 && (gain.adjusted_p - 1.0 / 16.0).abs() < 1e-12,
            "{gain:?}"
        );
    }

    #[test]
    fn every_other_strategy_is_compared_with_a_chosen_baseline() {
        let questions = vec![marked("", "+-+-"); 6];
        let scores = scores(&names(4), &questions, Baseline::Strategy(1));
        let gains = scores.iter().map(|score| {
            let gain = score.gain.as_ref()?;
            Some((
                &*gain.over,
                gain.difference,
                (gain.adjusted_p * 32.0).round(),
            ))
        });
        assert_eq!(
            Vec::from_iter(gains),
            [
                Some(("s1", 1.0, 3.0)),
                None,
                Some(("s1", 1.0, 3.0)),
                Some(("s1", 0.0, 32.0))
            ]
        );
    }

    #[test]
    fn subject_means_weigh_subjects_equally() {
        let mut questions = vec![marked("virology", "+"); 8];
        questions.extend(
            MULTIMEDQA_SUBJECTS[1..]
                .iter()
                .map(|subject| marked(subject, "-")),
        );
        assert_eq!(subject_scores(&names(1), &questions)[0].multimedqa, None);
        questions.extend([marked("anatomy", "+"), marked("anatomy", "-")]);
        let scores = subject_scores(&names(1), &questions).remove(0);
        assert_eq!(
            (scores.subjects, scores.subject_mean, scores.multimedqa),
            (7, Some(1.5 / 7.0), Some(0.5 / 6.0))
        );
    }
}
