//! The title and the line that a chat program shows for a share link.

use medladder_core::access::Subject;
use medladder_core::compare::{Request, Side};
use medladder_core::filter::QuestionFilter;
use medladder_core::format::{accuracy, count, counted, p_value, percent, points};
use medladder_core::run::{RunId, Status};
use medladder_core::spec::Split;
use medladder_core::team::Teaser;
use medladder_core::view::{Headline, RunSummary};
use medladder_core::vote::Outcome;

use crate::{Lab, Result};

fn title(run: &RunSummary) -> &str {
    run.name.as_deref().unwrap_or(&run.model)
}

/// A score never travels without what makes it less than a full run's.
fn caveats(runs: &[&RunSummary]) -> String {
    let any = |holds: fn(&&RunSummary) -> bool| runs.iter().any(holds);
    let caveats = [
        (any(|run| run.limit.is_some()), ", a sample"),
        (any(|run| run.split == Split::Dev), ", dev split"),
        (any(|run| run.status != Status::Finished), ", unfinished"),
    ];
    let caveats = caveats.into_iter().filter(|(holds, _)| *holds);
    caveats.map(|(_, words)| words).collect()
}

fn headline(run: &RunSummary, headline: &Headline) -> String {
    format!(
        "{} on {} with {} ({} of {}{})",
        percent(f64::from(headline.correct) / f64::from(headline.total)),
        headline.benchmark,
        headline.strategy,
        count(headline.correct),
        count(headline.total),
        caveats(&[run]),
    )
}

impl Lab {
    /// `shown` are the sides that a comparison's address names.
    pub async fn teaser(&self, subject: &Subject, shown: Option<[Side; 2]>) -> Result<Teaser> {
        match subject {
            Subject::Run(run) => self.run_teaser(*run).await,
            Subject::Question {
                run,
                benchmark,
                row,
            } => {
                let detail = self
                    .question(*run, benchmark, *row, &QuestionFilter::default())
                    .await?;
                let decisions = detail.rungs.iter().filter_map(|rung| rung.decision);
                let right = decisions
                    .clone()
                    .filter(|decision| decision.outcome == Outcome::Right);
                Ok(Teaser {
                    title: format!(
                        "Question {row} of {benchmark}, answered by {}",
                        detail.model
                    ),
                    description: format!(
                        "Right under {} of {} strategies",
                        right.count(),
                        decisions.count()
                    ),
                })
            }
            Subject::Comparison { runs, benchmark } => {
                let sides = shown.unwrap_or(runs.map(|run| Side {
                    run,
                    strategy: None,
                }));
                self.comparison_teaser(sides, benchmark).await
            }
        }
    }

    async fn comparison_teaser(&self, sides: [Side; 2], benchmark: &str) -> Result<Teaser> {
        let runs = sides.each_ref().map(|side| side.run);
        let benchmark = benchmark.to_owned();
        self.require(Subject::Comparison {
            runs,
            benchmark: benchmark.clone(),
        })?;
        let request = Request {
            sides,
            benchmark: Some(benchmark),
        };
        let comparison = self.chosen(&request).await?.comparison;
        let [a, b] = [self.summary(runs[0]).await?, self.summary(runs[1]).await?];
        let (of_a, of_b) = (&comparison.a.score, &comparison.b.score);
        Ok(Teaser {
            title: format!(
                "{} ({}) against {} ({})",
                title(&a),
                of_a.strategy,
                title(&b),
                of_b.strategy
            ),
            description: format!(
                "{} against {} on {} of {}{}: {} points, {}",
                accuracy(of_a.accuracy),
                accuracy(of_b.accuracy),
                counted(comparison.shared, "shared question"),
                comparison.benchmark,
                caveats(&[&a, &b]),
                points(comparison.difference),
                p_value(comparison.adjusted_p)
            ),
        })
    }

    async fn run_teaser(&self, id: RunId) -> Result<Teaser> {
        let run = self.summary(id).await?;
        let scores = Vec::from_iter(run.headlines.iter().map(|one| headline(&run, one)));
        Ok(Teaser {
            title: title(&run).to_owned(),
            description: if scores.is_empty() {
                "No scores yet".to_owned()
            } else {
                scores.join("; ")
            },
        })
    }
}
