//! Chooses a question's examples.

use anyhow::Result;
use futures::future::try_join_all;
use medladder_core::prompt::Shot;
use medladder_core::sample::{question_seed, random_draw};
use medladder_core::score::Shortfall;
use medladder_core::strategy::{ExampleSource, Strategy};
use medladder_core::teaching::CANDIDATES_PER_SHOT;
use medladder_store::ExampleRef;

use super::Job;
use super::teach::Explainer;
use super::workload::Workload;

/// In prompt order: the best candidate last, next to the question.
#[derive(Default)]
pub struct Examples<'a> {
    pub shots: Vec<Shot<'a>>,
    pub references: Vec<ExampleRef>,
    pub shortfall: Shortfall,
}

/// Positions in the pool, best first, with their similarity if that chose them.
fn candidates(
    job: &Job,
    workload: &Workload,
    question: usize,
    strategy: &Strategy,
) -> Vec<(usize, Option<f32>)> {
    let count = CANDIDATES_PER_SHOT * usize::from(strategy.shots);
    match strategy.examples {
        ExampleSource::None => Vec::new(),
        ExampleSource::Nearest => workload.neighbours[question]
            .iter()
            .take(count)
            .map(|neighbour| (neighbour.position, Some(neighbour.similarity)))
            .collect(),
        ExampleSource::Random => {
            let scored = &workload.questions[question].question;
            let key = scored.overlap_key();
            let draw = random_draw(
                workload.pool.len(),
                question_seed(job.run.spec.seed, scored),
            );
            draw.filter(|&position| !workload.pool[position].question.overlap_key().overlaps(key))
                .take(count)
                .map(|position| (position, None))
                .collect()
        }
    }
}

/// A candidate that gets no good explanation gives its place to the next. None is explained unless it is needed.
pub async fn choose<'a>(
    job: &Job,
    explainer: &Explainer,
    workload: &'a Workload,
    question: usize,
    strategy: &Strategy,
    on_explained: impl Fn(),
) -> Result<Examples<'a>> {
    let shot_count = usize::from(strategy.shots);
    let mut candidates = candidates(job, workload, question, strategy).into_iter();
    let mut examples = Examples::default();
    while examples.shots.len() < shot_count && candidates.len() > 0 {
        let round: Vec<_> = candidates
            .by_ref()
            .take(shot_count - examples.shots.len())
            .collect();
        let explanations = if strategy.needs_explanations() {
            let on_explained = &on_explained;
            try_join_all(round.iter().map(|&(position, _)| async move {
                let explanation = explainer.explain(job, workload, position).await?;
                anyhow::Ok(explanation.inspect(|_| on_explained()))
            }))
            .await?
        } else {
            vec![None; round.len()]
        };
        for ((position, similarity), explanation) in round.into_iter().zip(explanations) {
            if strategy.needs_explanations() && explanation.is_none() {
                examples.shortfall.replaced += 1;
                continue;
            }
            let stored = &workload.pool[position];
            examples.shots.insert(
                0,
                Shot {
                    question: &stored.question,
                    explanation,
                },
            );
            examples.references.insert(
                0,
                ExampleRef {
                    question_id: stored.id,
                    row: stored.question.row,
                    similarity,
                },
            );
        }
    }
    examples.shortfall.missing = (shot_count - examples.shots.len()) as u32;
    Ok(examples)
}
