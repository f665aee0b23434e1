//! Whether a teacher's explanation may be shown with an example.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::generation::{FinishReason, Generation};
use crate::parse::{Flaw, Reading, explanation_in};
use crate::question::Question;
use crate::seed::Seed;
use crate::shuffle::Order;
use crate::vote::read_reply;

/// Tries per example, after which the next candidate takes its place.
pub const TEACHER_TRIES: u8 = 3;

/// Candidates per wanted example, after which a prompt goes on with fewer.
pub const CANDIDATES_PER_SHOT: usize = 4;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Accepted,
    WrongAnswer,
    NoAnswer,
    NoExplanation,
    Incomplete,
    Loops,
    Blocked,
}

pub struct Assessment {
    pub verdict: Verdict,
    pub reading: Option<Reading>,
    /// The bytes of the reply that explain, if it is accepted.
    pub explanation: Option<Range<usize>>,
}

/// Independent of any run, so that later runs can reuse the try.
pub fn teacher_seed(example: &Question, attempt: u8) -> u32 {
    Seed::new(0)
        .named("teacher")
        .at(example.fingerprint())
        .at(attempt)
        .for_request()
}

/// A guess passes three tries more often than not, so a right answer alone is not enough.
pub fn assess(reply: &Generation, example: &Question) -> Assessment {
    let reading = read_reply(reply, example, &Order::original(example.options.len()));
    let explanation = match (reply.finish_reason, &reading) {
        (FinishReason::Blocked, _) => Err(Verdict::Blocked),
        (FinishReason::Length, _) => Err(Verdict::Incomplete),
        (_, None) => Err(Verdict::NoAnswer),
        (_, Some(reading)) if reading.choice != example.gold => Err(Verdict::WrongAnswer),
        (_, Some(reading)) => {
            explanation_in(&reply.text, reading, example).map_err(|flaw| match flaw {
                Flaw::Missing => Verdict::NoExplanation,
                Flaw::Incomplete => Verdict::Incomplete,
                Flaw::Loops => Verdict::Loops,
            })
        }
    };
    Assessment {
        verdict: explanation.clone().err().unwrap_or(Verdict::Accepted),
        reading,
        explanation: explanation.ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::question::tests::question;

    fn assess_reply(text: &str, finish_reason: FinishReason) -> (Verdict, Option<&str>) {
        let reply = Generation {
            text: text.into(),
            thinking: None,
            finish_reason,
            prompt_tokens: None,
            completion_tokens: None,
            sent: None,
        };
        let assessment = assess(
            &reply,
            &question("Which organ makes bile?", &["Spleen", "Liver"], 'B'),
        );
        (
            assessment.verdict,
            assessment.explanation.map(|span| &text[span]),
        )
    }

    #[test]
    fn only_a_finished_explanation_with_the_right_answer_is_accepted() {
        let reasons = "Hepatocytes make bile and secrete it into the canaliculi.";
        let right = format!("### Explanation:\n{reasons}\n\n### Answer:\nB. Liver");
        assert_eq!(
            assess_reply(&right, FinishReason::Stop),
            (Verdict::Accepted, Some(reasons))
        );
        assert_eq!(
            assess_reply(&right, FinishReason::Length),
            (Verdict::Incomplete, None)
        );
        assert_eq!(
            assess_reply(&right.replace("B. Liver", "A. Spleen"), FinishReason::Stop),
            (Verdict::WrongAnswer, None)
        );
        assert_eq!(
            assess_reply("Answer: B. Liver", FinishReason::Stop),
            (Verdict::NoExplanation, None)
        );
        assert_eq!(
            assess_reply("It is hard to say.", FinishReason::Stop),
            (Verdict::NoAnswer, None)
        );
    }
}
