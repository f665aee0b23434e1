//! A run's questions: the list, and one in full.

use serde::{Deserialize, Serialize};

use crate::generation::Generation;
use crate::parse::Reading;
use crate::question::{Choice, Question};
use crate::review::{ReplyPlace, has_reply};
use crate::score::Shortfall;
use crate::strategy::Strategy;
use crate::teaching::Verdict;
use crate::thinking::ThinkingMode;
use crate::vote::{Decision, Vote};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct QuestionRow {
    pub row: u32,
    pub stem: String,
    pub topic: Option<String>,
    pub options: Vec<String>,
    pub gold: Choice,
    /// One per strategy, in the run's order; absent until finished.
    pub decisions: Vec<Option<Decision>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct QuestionDetail {
    pub run_name: Option<String>,
    pub model: String,
    /// The model's setting, which a strategy's own replaces.
    pub thinking: Option<ThinkingMode>,
    /// The model's system prompt, which a strategy's own replaces.
    pub system_prompt: Option<String>,
    /// Whether the run may still add to this question.
    pub run_is_active: bool,
    pub question: Question,
    /// Its options name other options, so no vote shuffles them.
    pub cannot_shuffle: bool,
    /// One per strategy, in the run's order.
    pub rungs: Vec<Rung>,
    /// The rows before and after it in the filtered list.
    pub previous: Option<u32>,
    pub next: Option<u32>,
    /// Its place in the filtered list, from 1, if the filter admits it.
    pub position: Option<u32>,
    pub matching: u32,
}

impl QuestionDetail {
    pub fn has_reply(&self, reply: &ReplyPlace) -> bool {
        self.rungs.iter().any(|rung| {
            rung.strategy.name == reply.strategy
                && has_reply(&rung.votes, rung.decision, reply.vote)
        })
    }

    pub fn has_prompt(&self, id: i64) -> bool {
        self.rungs.iter().any(|rung| {
            let mut attempts = rung.votes.iter().flat_map(|vote| &vote.attempts);
            let mut tries = rung
                .examples
                .iter()
                .flat_map(|example| &example.teacher_tries);
            attempts.any(|attempt| attempt.prompt_id == id)
                || tries.any(|attempt| attempt.prompt_id == id)
                || rung
                    .loglik
                    .as_ref()
                    .is_some_and(|loglik| loglik.prompt_id == id)
        })
    }
}

/// One question under one strategy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Rung {
    pub strategy: Strategy,
    /// Absent until finished.
    pub decision: Option<Decision>,
    /// In prompt order.
    pub examples: Vec<Example>,
    pub shortfall: Shortfall,
    pub votes: Vec<Vote>,
    pub loglik: Option<Loglik>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Example {
    pub question: Question,
    /// The cosine with the scored stem, for nearest examples.
    pub similarity: Option<f32>,
    /// As the prompt shows it.
    pub explanation: Option<String>,
    /// Empty unless a teacher wrote the explanation.
    pub teacher_tries: Vec<TeacherTry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct TeacherTry {
    pub prompt_id: i64,
    pub generation: Generation,
    pub reading: Option<Reading>,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Loglik {
    pub prompt_id: i64,
    /// Natural logarithms, one per option.
    pub values: Vec<f64>,
}
