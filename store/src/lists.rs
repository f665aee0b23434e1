//! The queries that read a whole benchmark of a run.
//!
//! Each gives one JSON array, which crosses from SQLite's thread far faster than rows do.

use medladder_core::probes::ProbeKind;
use medladder_core::run::RunId;
use sha2::{Digest, Sha256};

use crate::columns::SqlQuery;

/// A number is the position of a strategy.
#[derive(Clone, Copy, Debug)]
pub enum List {
    /// Each question's id, row and topic, by row.
    Rows,
    /// Each question without its text, by row.
    Facts,
    Marks,
    /// A result has a time only if all its replies have.
    Seconds,
    Trials(u32),
    Votes(u32),
    /// Apart from the votes, since two scans are faster than a look-up for each vote.
    Readings(u32),
    Ratings(u32),
    /// By row.
    Findings(ProbeKind),
}

impl List {
    pub fn all(strategies: u32) -> impl Iterator<Item = Self> {
        use ProbeKind::{Leakage, Map, Memorisation, ThinkingOrder};
        let of_strategy = [Self::Trials, Self::Votes, Self::Readings, Self::Ratings];
        [Self::Rows, Self::Facts, Self::Marks, Self::Seconds]
            .into_iter()
            .chain((0..strategies).flat_map(move |strategy| of_strategy.map(|list| list(strategy))))
            .chain([ThinkingOrder, Memorisation, Map, Leakage].map(Self::Findings))
    }

    /// It changes with the query's text.
    pub fn name(self) -> String {
        hex::encode(&Sha256::digest(format!("{self:?} {}", self.sql()))[..8])
    }

    pub fn query(self, run: RunId, benchmark: u32) -> SqlQuery<'static> {
        let query = sqlx::query(self.sql()).bind(run).bind(benchmark);
        match self {
            Self::Rows | Self::Facts | Self::Marks | Self::Seconds => query,
            Self::Trials(strategy)
            | Self::Votes(strategy)
            | Self::Readings(strategy)
            | Self::Ratings(strategy) => query.bind(strategy),
            Self::Findings(kind) => query.bind(kind.to_string()),
        }
    }

    fn sql(self) -> &'static str {
        match self {
            Self::Rows => {
                "SELECT json_group_array(json_array(id, row, topic) ORDER BY row)
                 FROM run_questions JOIN questions ON id = question_id WHERE run_id = ?1 AND benchmark = ?2"
            }
            Self::Facts => {
                "SELECT json_group_array(json_array(
                     id, row, gold, topic, thinking_order, difficulty, human_percent, json(tags), json_array_length(options)
                 ) ORDER BY row)
                 FROM run_questions JOIN questions ON id = question_id WHERE run_id = ?1 AND benchmark = ?2"
            }
            Self::Marks => {
                "SELECT json_group_array(json_array(question_id, strategy, outcome, answer, tie, split, replies, first_tries,
                     CASE WHEN unreadable_replies | cut_off_replies | blocked_replies | replaced_examples | missing_examples | dropped_examples
                     THEN json_array(
                         json_array(unreadable_replies, cut_off_replies, blocked_replies),
                         json_array(unreadable_first_tries, cut_off_first_tries, blocked_first_tries),
                         json_array(replaced_examples, missing_examples, dropped_examples)
                     ) END))
                 FROM results WHERE run_id = ?1 AND benchmark = ?2 AND outcome IS NOT NULL"
            }
            Self::Seconds => {
                "SELECT json_group_array(json_array(question_id, strategy, coalesce(loglik_seconds, (
                     SELECT CASE WHEN count(seconds) = count(*) THEN sum(seconds) END
                     FROM attempts JOIN generations ON generations.id = generation_id
                     WHERE (attempts.run_id, attempts.benchmark, attempts.question_id, attempts.strategy)
                         = (results.run_id, results.benchmark, results.question_id, results.strategy)
                 ))))
                 FROM results WHERE run_id = ?1 AND benchmark = ?2 AND outcome IS NOT NULL"
            }
            Self::Trials(_) => {
                "SELECT json_group_array(json_array(question_id, answer, prompt_tokens, completion_tokens, json(loglikelihoods), outcome))
                 FROM results WHERE run_id = ?1 AND benchmark = ?2 AND strategy = ?3 AND outcome IS NOT NULL"
            }
            Self::Votes(_) => {
                "SELECT '[' || coalesce(group_concat(format('[%d,%d,%s]', question_id, vote, option_order)), '') || ']'
                 FROM votes WHERE run_id = ?1 AND benchmark = ?2 AND strategy = ?3"
            }
            // A vote ends with the first attempt that is read.
            Self::Readings(_) => {
                "SELECT json_group_array(json_array(question_id, vote, shown_answer))
                 FROM attempts WHERE run_id = ?1 AND benchmark = ?2 AND strategy = ?3 AND shown_answer IS NOT NULL"
            }
            Self::Ratings(_) => {
                "SELECT json_group_array(json_array(row, strategy, json(finding), failure))
                 FROM results CROSS JOIN probe_results USING (run_id, benchmark, question_id) CROSS JOIN questions ON id = question_id
                 WHERE (run_id, benchmark, strategy, kind) = (?1, ?2, ?3, 'confidence')
                    AND variant = unicode(answer) - unicode('A') AND coalesce(finding, failure) IS NOT NULL"
            }
            Self::Findings(_) => {
                "SELECT json_group_array(json_array(row, json(finding), failure) ORDER BY row)
                 FROM current_probe_results JOIN questions ON id = question_id
                 WHERE (run_id, benchmark, kind) = (?1, ?2, ?3) AND coalesce(finding, failure) IS NOT NULL"
            }
        }
    }
}
