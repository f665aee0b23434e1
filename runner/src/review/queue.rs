//! Each person's next question to review.

use medladder_core::filter::QuestionFilter;
use medladder_core::review::{QueueTurn, ReplyPlace, ReviewQueue, ReviewedSet, Tagging, rows_of};
use medladder_core::run::RunId;
use medladder_core::score::{Baseline, MarkedQuestion};
use medladder_core::view::Rung;
use medladder_core::vote::Vote;

use crate::{Lab, Result, benchmark_position};

/// The highest strategy that has finished the question, and under which the filter admits it.
fn strategy_to_review(
    question: &MarkedQuestion,
    filter: &QuestionFilter,
    strategies: &[String],
    baseline: Baseline,
) -> Option<usize> {
    (0..strategies.len()).rfind(|&index| {
        let narrowed = QuestionFilter {
            strategy: Some(strategies[index].clone()),
            show: filter.show,
            ..QuestionFilter::default()
        };
        question.marks[index].is_some()
            && (filter.strategy.is_none() || filter.strategy == narrowed.strategy)
            && narrowed.admits(question, strategies, baseline)
    })
}

fn reply_to_review(rung: &Rung) -> ReplyPlace {
    let answer = rung.decision.and_then(|decision| decision.answer);
    let vote = Vote::deciding(&rung.votes, answer);
    ReplyPlace {
        strategy: rung.strategy.name.clone(),
        vote: vote.unwrap_or(0) as u32,
    }
}

impl Lab {
    /// With a `row`, the turn is that question's, even if it is reviewed or outside the filter.
    pub async fn review_queue(
        &self,
        id: RunId,
        benchmark: &str,
        filter: &QuestionFilter,
        row: Option<u32>,
    ) -> Result<ReviewQueue> {
        let run = self.run(id).await?;
        let position = benchmark_position(&run, benchmark)?;
        let strategies = run.spec.strategy_names();
        let baseline = crate::resolve_baseline(&run, filter.baseline.as_deref())?;
        let all = self
            .store
            .marked_questions(id, position, strategies.len())
            .await?;
        let mut reviews = self
            .store
            .reviews(id, benchmark, None, self.own_id())
            .await?;
        reviews.retain(|review| review.is_under(filter.strategy.as_deref()));
        // What this person reviews stays in their queue, or it could show no progress.
        let wants_unreviewed = filter.among == Some(ReviewedSet::Unreviewed.to_string());
        let widened = QuestionFilter {
            among: filter.among.clone().filter(|_| !wants_unreviewed),
            ..filter.clone()
        };
        let mut admitted = self.admitted(&run, position, &all, &widened).await?;
        if wants_unreviewed {
            let (any, own) = (
                rows_of(&reviews, |_| true),
                rows_of(&reviews, |review| review.is_own),
            );
            admitted.retain(|question| own.contains(&question.row) || !any.contains(&question.row));
        }
        let queued = Vec::from_iter(admitted.iter().filter_map(|question| {
            Some((
                question.row,
                strategy_to_review(question, filter, &strategies, baseline)?,
            ))
        }));
        let strategy_of = |row: u32| {
            let found = queued.binary_search_by_key(&row, |&(row, _)| row);
            found.ok().map(|at| queued[at].1)
        };

        reviews.retain(|review| strategy_of(review.row).is_some());
        let done = rows_of(&reviews, |review| review.is_own);
        let rows = Vec::from_iter(queued.iter().map(|&(row, _)| row));
        let waiting = Vec::from_iter(rows.iter().copied().filter(|row| !done.contains(row)));

        let mut turn = None;
        if let Some(row) = row.or(waiting.first().copied()) {
            let detail = self
                .question(id, benchmark, row, &QuestionFilter::default())
                .await?;
            let named = |name: &String| filter.strategy.as_ref() == Some(name);
            let strategy = strategy_of(row).or(strategies.iter().position(named));
            let (before, after) = waiting.split_at(waiting.partition_point(|&other| other <= row));
            turn = Some(QueueTurn {
                reply: reply_to_review(&detail.rungs[strategy.unwrap_or(strategies.len() - 1)]),
                previous: rows.iter().copied().rfind(|&other| other < row),
                next: after
                    .iter()
                    .chain(before)
                    .copied()
                    .find(|&other| other != row),
                detail,
            });
        }
        Ok(ReviewQueue {
            run: id,
            benchmark: benchmark.to_owned(),
            total: rows.len() as u32,
            reviewed: done.len() as u32,
            tagging: Tagging::of(&reviews),
            turn,
        })
    }
}
