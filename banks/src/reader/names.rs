//! What a column's name says about its role.

use medladder_core::view::banks::{ColumnRole, FileSettings};

/// Names without their spaces and punctuation. Where a role takes one column, the earlier name wins.
#[rustfmt::skip]
const NAMES: &[(ColumnRole, &[&str])] = &[
    (ColumnRole::Question, &[
        "question", "stem", "questiontext", "questionstem", "itemstem", "itemtext", "leadin",
        "questions", "prompt", "query", "input", "text", "item",
    ]),
    (ColumnRole::Options, &[
        "options", "choices", "answeroptions", "answerchoices", "alternatives", "answers",
    ]),
    (ColumnRole::Key, &[
        "answer", "key", "answerkey", "correct", "correctanswer", "correctoption", "correctchoice",
        "correctletter", "correctindex", "correctidx", "correctresponse", "rightanswer", "answeridx",
        "answerindex", "answerletter", "answernumber", "answertext", "ans", "cop", "gold",
        "goldanswer", "goldlabel", "groundtruth", "label", "target", "solution",
    ]),
    (ColumnRole::Id, &["id", "questionid", "itemid", "qid", "uid", "uuid", "questionnumber", "questionno", "itemnumber"]),
    (ColumnRole::Context, &[
        "context", "vignette", "clinicalvignette", "casevignette", "passage", "scenario",
        "clinicalscenario", "case", "casetext", "clinicalcase", "abstract",
    ]),
    (ColumnRole::Explanation, &[
        "explanation", "rationale", "answerexplanation", "explanations", "exp", "reasoning",
        "justification", "longanswer", "feedback",
    ]),
    (ColumnRole::Topic, &[
        "topic", "subject", "subjectname", "category", "specialty", "speciality", "discipline",
        "topicname", "domain",
    ]),
    (ColumnRole::ThinkingOrder, &[
        "orderofthinking", "thinkingorder", "cognitivelevel", "bloom", "bloomlevel", "bloomslevel",
    ]),
    (ColumnRole::Difficulty, &["difficulty", "difficultylevel"]),
    (ColumnRole::HumanPercent, &[
        "humanpercentcorrect", "humanpercent", "humanpercentage", "humanpct", "humanpctcorrect",
        "humancorrect", "humancorrectpercent", "humanaccuracy", "percentcorrect", "percentagecorrect",
        "pctcorrect", "correctpercent", "pvalue",
    ]),
];

/// These yield to a clearer name, where two clear ones would clash.
const VAGUE_STEMS: &[&str] = &["questions", "prompt", "query", "input", "text", "item"];
const OPTION_WORDS: [&str; 10] = [
    "answeroption",
    "answerchoice",
    "option",
    "choice",
    "alternative",
    "answer",
    "ending",
    "opt",
    "ans",
    "op",
];

/// `Subject Name` is `subject_name`, and `Correct (%)` is `correct_percent`.
pub fn spelling(name: &str) -> String {
    let lower = super::values::tidy(name.to_owned()).to_lowercase();
    let spaced = lower.replace('%', " percent ");
    let words = spaced
        .split(|sign: char| !sign.is_alphanumeric())
        .filter(|word| !word.is_empty());
    match Vec::from_iter(words).join("_") {
        none if none.is_empty() => lower,
        joined => joined,
    }
}

pub fn chosen_role(settings: &FileSettings, name: &str) -> Option<ColumnRole> {
    let mut chosen = settings.columns.iter();
    chosen
        .find(|(chosen, _)| spelling(chosen) == name)
        .map(|(_, &role)| role)
}

/// The role of a spelling, and its rank among that role's names.
pub fn recognised_role(name: &str) -> Option<(ColumnRole, usize)> {
    let joined = name.trim_end_matches("_optional").replace('_', "");
    let listed = NAMES
        .iter()
        .find_map(|&(role, names)| Some((role, names.iter().position(|&known| known == joined)?)));
    listed.or_else(|| {
        option_label(name)
            .filter(|_| joined.parse::<u32>().is_err())
            .map(|_| (ColumnRole::Option, 0))
    })
}

pub fn is_vague_stem(name: &str) -> bool {
    VAGUE_STEMS.contains(&name)
}

/// Whether a name that is not known, such as `revised_key`, speaks of the right answer.
pub fn hints_at_key(name: &str) -> bool {
    ["answer", "key", "correct", "gold"]
        .iter()
        .any(|word| name.contains(word))
}

/// What an option's column is labelled with: its number, or its letter with A as 1.
pub fn option_label(name: &str) -> Option<u32> {
    let joined = name
        .trim_end_matches("_optional")
        .trim_end_matches("_text")
        .replace('_', "");
    let labels = OPTION_WORDS
        .iter()
        .chain(&[""])
        .filter_map(|word| joined.strip_prefix(word));
    labels.into_iter().find_map(|label| match label.as_bytes() {
        // Past J too, so that an eleventh option is refused and not lost.
        [letter @ b'a'..=b'l'] => Some(u32::from(letter - b'a') + 1),
        _ => label.parse().ok().filter(|&number| number <= 20),
    })
}
