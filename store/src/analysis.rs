//! A run's results as the analyses read them.

use std::collections::HashMap;

use futures::future::try_join_all;
use futures::try_join;
use medladder_core::analysis::{Ballot, Case, Input, Trial};
use medladder_core::question::{Choice, Question};
use medladder_core::run::RunId;
use medladder_core::shuffle::Order;
use medladder_core::vote::Outcome;
use serde::de::DeserializeOwned;
use sqlx::types::Json;

use crate::lists::List;
use crate::{Result, Store};

/// One benchmark of a run, and the strategy whose votes are wanted.
#[derive(Clone, Copy, Debug)]
pub struct CaseKey {
    pub run: RunId,
    pub benchmark: u32,
    pub strategy: u32,
}

/// A question's id, context, stem and options.
type Text = (i64, Option<String>, String, Vec<String>);

/// By row, and found by their questions' ids.
struct Cases {
    all: Vec<Case>,
    positions: HashMap<i64, usize>,
}

impl Cases {
    fn of(&mut self, id: i64) -> Option<&mut Case> {
        self.all.get_mut(*self.positions.get(&id)?)
    }

    fn trial(&mut self, id: i64, strategy: u32) -> Option<&mut Option<Trial>> {
        self.of(id)?.trials.get_mut(strategy as usize)
    }
}

impl Store {
    /// By row, with their finished results and without what probes found.
    pub async fn cases(
        &self,
        key: CaseKey,
        strategies: usize,
        inputs: &[Input],
    ) -> Result<Vec<Case>> {
        let tried = match inputs.contains(&Input::OtherStrategies) {
            true => 0..strategies as u32,
            false => key.strategy..key.strategy + 1,
        };
        let trials = (tried.clone()).map(|strategy| self.listed(key, List::Trials(strategy)));
        let (mut cases, texts, trials) = try_join!(
            self.bare_cases(key, strategies),
            self.texts(key, inputs),
            try_join_all(Vec::from_iter(trials)),
        )?;
        for (id, context, stem, options) in texts {
            if let Some(Case { question, .. }) = cases.of(id) {
                (question.context, question.stem, question.options) = (context, stem, options);
            }
        }
        for (strategy, trials) in tried.zip(trials) {
            for (id, answer, prompt_tokens, completion_tokens, loglikelihoods, outcome) in trials {
                if let Some(slot) = cases.trial(id, strategy) {
                    *slot = Some(Trial {
                        answer,
                        is_refused: Outcome::eq(&outcome, &Outcome::Blocked),
                        prompt_tokens,
                        completion_tokens,
                        loglikelihoods,
                        seconds: None,
                    });
                }
            }
        }
        // These are read last, so that a finished result is never seen without its last attempt.
        if inputs.contains(&Input::Seconds) {
            for (id, strategy, seconds) in self.listed(key, List::Seconds).await? {
                if let Some(Some(trial)) = cases.trial(id, strategy) {
                    trial.seconds = seconds;
                }
            }
        }
        if inputs.contains(&Input::Ballots) {
            // What a result without an answer has left of its votes did not count.
            let has_answer = |case: &&mut Case| {
                let trial = case.trials[key.strategy as usize].as_ref();
                trial.is_some_and(|trial| trial.answer.is_some())
            };
            for (id, ballot) in self.ballots(key).await? {
                if let Some(case) = cases.of(id).filter(has_answer) {
                    case.ballots.push(ballot);
                }
            }
        }
        Ok(cases.all)
    }

    async fn listed<T: DeserializeOwned + Send + 'static>(
        &self,
        key: CaseKey,
        list: List,
    ) -> Result<Vec<T>> {
        self.list(key.run, key.benchmark, list).await
    }

    async fn bare_cases(&self, key: CaseKey, strategies: usize) -> Result<Cases> {
        let facts = self.listed(key, List::Facts).await?;
        let mut cases = Cases {
            all: Vec::with_capacity(facts.len()),
            positions: HashMap::with_capacity(facts.len()),
        };
        for (id, row, gold, topic, thinking_order, difficulty, human_percent, tags, option_count) in
            facts
        {
            let question = Question {
                row,
                source_id: None,
                context: None,
                stem: String::new(),
                options: Vec::new(),
                gold,
                explanation: None,
                topic,
                thinking_order,
                difficulty,
                human_percent,
                tags,
            };
            cases.positions.insert(id, cases.all.len());
            cases.all.push(Case {
                option_count,
                ..Case::new(question, strategies)
            });
        }
        Ok(cases)
    }

    /// As much of them as is asked for. They have no digest, which would copy them for every run.
    async fn texts(&self, key: CaseKey, inputs: &[Input]) -> Result<Vec<Text>> {
        let wanted =
            [Input::Texts, Input::Openings, Input::Options].map(|one| inputs.contains(&one));
        if !wanted.contains(&true) {
            return Ok(Vec::new());
        }
        let query = sqlx::query_scalar(
            "SELECT json_group_array(json_array(
                 id, CASE WHEN ?3 THEN context END, CASE WHEN ?3 THEN stem WHEN ?4 THEN substr(stem, 1, 200) ELSE '' END,
                 CASE WHEN ?5 THEN json(options) ELSE json_array() END
             ))
             FROM run_questions JOIN questions ON id = question_id WHERE run_id = ?1 AND benchmark = ?2",
        );
        let query = query.bind(key.run).bind(key.benchmark);
        let query = wanted.into_iter().fold(query, |query, one| query.bind(one));
        let Json(texts) = query.fetch_one(&self.reader).await?;
        Ok(texts)
    }

    /// Each with its question, in the order of the votes.
    async fn ballots(&self, key: CaseKey) -> Result<impl Iterator<Item = (i64, Ballot)>> {
        let (mut votes, mut readings) = try_join!(
            self.listed::<(i64, u32, Order)>(key, List::Votes(key.strategy)),
            self.listed::<(i64, u32, Choice)>(key, List::Readings(key.strategy)),
        )?;
        votes.sort_by_key(|&(id, vote, _)| (id, vote));
        readings.sort_by_key(|&(id, vote, _)| (id, vote));
        Ok(votes.into_iter().map(move |(id, vote, order)| {
            let found = readings.binary_search_by_key(&(id, vote), |&(id, vote, _)| (id, vote));
            let shown = found.ok().map(|position| readings[position].2);
            (id, Ballot { order, shown })
        }))
    }

    /// By row.
    pub async fn pool_stems(&self, bank_id: i64, rows: &[u32]) -> Result<HashMap<u32, String>> {
        let query = sqlx::query_as(
            "SELECT row, stem FROM questions WHERE bank_id = ? AND part = 'pool' AND row IN (SELECT value FROM json_each(?))",
        );
        let stems = query.bind(bank_id).bind(Json(rows)).fetch_all(&self.reader);
        Ok(stems.await?.into_iter().collect())
    }
}
