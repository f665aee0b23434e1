//! Which questions of a run a list shows.

use serde::{Deserialize, Serialize};

use crate::score::{Baseline, MarkedQuestion};
use crate::vote::Outcome;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Show {
    #[default]
    All,
    Right,
    /// All that is not right, as the score counts it.
    Wrong,
    /// Right, where the baseline was not.
    Fixed,
    /// Not right, where the baseline was.
    Broken,
    /// The votes disagreed.
    Split,
    /// No answer, for whatever reason.
    Unreadable,
    /// The provider refused the prompt.
    Refused,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
pub struct QuestionFilter {
    pub show: Show,
    /// The strategy that `show` applies to. Without one, any will do.
    pub strategy: Option<String>,
    /// The strategy that `fixed` and `broken` compare with, or `previous`. Without one, the run's default.
    pub baseline: Option<String>,
    pub topic: Option<String>,
    /// Words that must all occur in the question's context, stem or options. `#17` also matches row 17.
    pub search: String,
    /// A set of questions that an analysis or the review names, such as `suspect` or `flagged`.
    pub among: Option<String>,
}

impl QuestionFilter {
    /// Applies all but `search` and `among`, which need more than marks.
    pub fn admits(
        &self,
        question: &MarkedQuestion,
        strategies: &[String],
        baseline: Baseline,
    ) -> bool {
        let shows = |strategy: usize| {
            let decision = question.marks[strategy].map(|mark| mark.decision);
            let before = baseline
                .find_index(strategy)
                .and_then(|before| question.is_right(before));
            match self.show {
                Show::All => true,
                Show::Right => question.is_right(strategy) == Some(true),
                Show::Wrong => question.is_right(strategy) == Some(false),
                Show::Fixed => (before, question.is_right(strategy)) == (Some(false), Some(true)),
                Show::Broken => (before, question.is_right(strategy)) == (Some(true), Some(false)),
                Show::Split => decision.is_some_and(|decision| decision.split),
                Show::Unreadable => decision.is_some_and(|decision| !decision.outcome.has_answer()),
                Show::Refused => {
                    decision.is_some_and(|decision| decision.outcome == Outcome::Blocked)
                }
            }
        };
        let mut chosen = (0..strategies.len()).filter(|&index| {
            self.strategy
                .as_ref()
                .is_none_or(|name| *name == strategies[index])
        });
        (self.topic.is_none() || self.topic == question.topic) && chosen.any(shows)
    }
}

/// Whether each word of a search occurs in the text, in any case.
pub fn matches_search(search: &str, text: &str) -> bool {
    let text = text.to_lowercase();
    search
        .to_lowercase()
        .split_whitespace()
        .all(|word| text.contains(word))
}

/// The row that a search word such as `#17` refers to.
pub fn parse_row_reference(word: &str) -> Option<u32> {
    word.strip_prefix('#')?.parse().ok()
}

/// Like [`matches_search`], but a word also matches if it refers to `row`.
pub fn matches_question_search(search: &str, row: u32, text: &str) -> bool {
    let words = search.split_whitespace();
    let other_words = words.filter(|word| parse_row_reference(word) != Some(row));
    matches_search(&Vec::from_iter(other_words).join(" "), text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::tests::{marked, names};

    fn admitted(show: Show, strategy: Option<&str>) -> Vec<&'static str> {
        let filter = QuestionFilter {
            show,
            strategy: strategy.map(String::from),
            ..QuestionFilter::default()
        };
        ["++", "?+", "+s", "-."]
            .into_iter()
            .filter(|marks| filter.admits(&marked("", marks), &names(2), Baseline::Previous))
            .collect()
    }

    #[test]
    fn each_filter_picks_its_questions() {
        assert_eq!(admitted(Show::Wrong, None), ["?+", "+s", "-."]);
        assert_eq!(admitted(Show::Wrong, Some("s1")), ["+s"]);
        assert_eq!(admitted(Show::Fixed, Some("s1")), ["?+"]);
        assert_eq!(admitted(Show::Broken, None), ["+s"]);
        assert_eq!(admitted(Show::Split, None), ["+s"]);
        assert_eq!(admitted(Show::Unreadable, Some("s0")), ["?+"]);
    }

    #[test]
    fn a_row_reference_matches_its_row_and_its_literal_text() {
        assert!(matches_question_search("#17 tooth", 17, "A tooth"));
        assert!(matches_question_search("#17", 3, "Tooth #17"));
        assert!(!matches_question_search("#17", 170, "Aged 17"));
        assert!(!matches_question_search("#17 liver", 17, "A tooth"));
    }

    #[test]
    fn a_search_is_plain_words_in_any_case() {
        assert!(matches_search(
            "MÉNIÈRE 5%",
            "About 5% have Ménière disease"
        ));
        assert!(!matches_search("m_nière", "Ménière"));
    }
}
