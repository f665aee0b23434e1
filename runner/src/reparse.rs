//! Reads a run's stored replies again with today's parser, without generating.

use medladder_core::question::Question;
use medladder_core::run::{RunId, Status};
use medladder_core::vote::{Attempt, Conclusion, Vote, read_reply};
use medladder_store::{Rereading, ResultKey};

use crate::{Lab, LabError, Result};

impl Lab {
    /// Makes a new run, since the old one's scores may have been published.
    pub async fn reparse(&self, id: RunId) -> Result<RunId> {
        let run = self.run(id).await?;
        if run.status != Status::Finished {
            return Err(LabError::Refused(format!(
                "Run {id} is {}. Only a finished run can be parsed again.",
                run.status
            )));
        }
        let mut rereadings = Vec::new();
        for benchmark in 0..run.spec.benchmarks.len() as u32 {
            for stored in self.store.run_questions(id, benchmark).await? {
                for strategy in 0..run.spec.strategies.len() as u32 {
                    let key = ResultKey {
                        run: id,
                        benchmark,
                        question_id: stored.id,
                        strategy,
                    };
                    let before = self.store.result(key).await?.votes;
                    let votes: Vec<Vote> = before
                        .iter()
                        .map(|vote| reread(vote, &stored.question, run.spec.tries))
                        .collect();
                    if votes != before {
                        let is_complete = !votes.iter().any(|vote| vote.is_open(run.spec.tries));
                        rereadings.push(Rereading {
                            key,
                            conclusion: is_complete
                                .then(|| Conclusion::from_votes(&votes, stored.question.gold)),
                            readings: votes
                                .into_iter()
                                .map(|vote| {
                                    vote.attempts
                                        .into_iter()
                                        .map(|attempt| attempt.reading)
                                        .collect()
                                })
                                .collect(),
                        });
                    }
                }
            }
        }
        let mut provenance = run.provenance;
        provenance.reparsed_from = Some(id);
        provenance.add_version(&self.version);
        let (status, note) = match rereadings
            .iter()
            .filter(|rereading| rereading.conclusion.is_none())
            .count()
        {
            0 => (Status::Finished, None),
            open => (
                Status::Paused,
                Some(format!(
                    "In {open} results, a reply is missing or can no longer be read, and has tries left. Resume to generate only those."
                )),
            ),
        };
        let copy = self
            .store
            .copy_run(id, &provenance, &rereadings, status, note.as_deref())
            .await?;
        copy.ok_or_else(|| LabError::NotFound(format!("Run {id} has been deleted.")))
    }
}

/// Tries after the first readable one would never have been made, so they drop out. So does an outage that was
/// stored as a reply, with the tries after it.
fn reread(vote: &Vote, question: &Question, tries: u8) -> Vote {
    let mut reread = Vote::new(vote.order.clone());
    for attempt in vote
        .attempts
        .iter()
        .take_while(|attempt| !attempt.generation.is_outage())
    {
        if reread.is_open(tries) {
            reread.push(Attempt {
                reading: read_reply(&attempt.generation, question, &vote.order),
                ..attempt.clone()
            });
        }
    }
    reread
}
