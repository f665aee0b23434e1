//! What only all questions of a file together can show.

use std::collections::HashSet;

use medladder_core::parse::read_answer;
use medladder_core::question::Question;
use medladder_core::view::banks::{
    ColumnRole, FileSettings, OpenAnswer, OpenQuestion, PercentScale, Placeholders,
};

use super::columns::Column;
use super::keys::split_label;
use super::values::{is_placeholder, looks_like_mangled_date};
use crate::error::Place;

const CONTEXTS_TO_JUDGE: usize = 200;

/// `NA` may be an unused cell, or noradrenaline.
pub fn placeholders(
    questions: &[Question],
    places: &[Place],
    settings: &FileSettings,
) -> Option<OpenQuestion> {
    let last = |(question, place): (&Question, &Place)| {
        Some((
            question
                .options
                .last()
                .filter(|text| is_placeholder(text))?
                .clone(),
            *place,
        ))
    };
    let (text, place) = questions
        .iter()
        .zip(places)
        .find_map(last)
        .filter(|_| settings.placeholders.is_none())?;
    let answer = |&meaning: &Placeholders| OpenAnswer {
        label: meaning.label().to_owned(),
        settings: FileSettings {
            placeholders: Some(meaning),
            ..settings.clone()
        },
    };
    Some(OpenQuestion {
        text: format!("The last option in {place} is {text:?}. What does that stand for?"),
        answers: Placeholders::ALL.iter().map(answer).collect(),
    })
}

/// Labels in the text would stay with their options when those are shuffled. Only a file that has
/// them throughout is meant so: `A. baumannii` and `B. cereus` may well be one question's options.
pub fn remove_option_labels(questions: &mut [Question]) -> Option<String> {
    let is_labelled = |(at, text): (usize, &String)| {
        split_label(text).is_some_and(|(choice, _)| choice.index() == at)
    };
    if !questions
        .iter()
        .all(|question| question.options.iter().enumerate().all(is_labelled))
    {
        return None;
    }
    for text in questions
        .iter_mut()
        .flat_map(|question| &mut question.options)
    {
        *text = split_label(text)?.1.to_owned();
    }
    Some("Every option starts with its letter, which is removed from its text.".to_owned())
}

/// Puts the human percentages on a scale of 100. `signed` tells which had a % sign.
pub fn scale_percentages(
    questions: &mut [Question],
    signed: &[bool],
    places: &[Place],
    settings: &FileSettings,
) -> Result<Option<String>, OpenQuestion> {
    let first = |is_wanted: &dyn Fn(f64, bool) -> bool| {
        (0..questions.len()).find_map(|at| {
            Some((
                places[at],
                questions[at]
                    .human_percent
                    .filter(|&number| is_wanted(number, signed[at]))?,
            ))
        })
    };
    let small = first(&|number, is_signed| !is_signed && number > 0.0 && number <= 1.0);
    let large = first(&|number, is_signed| is_signed || number > 1.0);
    let scale = match (settings.percent_scale, small, large) {
        (Some(chosen), _, _) => chosen,
        (None, None, _) => PercentScale::Percent,
        (None, Some(_), None) => PercentScale::Fraction,
        (None, Some((place, small)), Some((other_place, large))) => {
            let answer = |(scale, percent)| OpenAnswer {
                label: format!("{}%", rounded(percent)),
                settings: FileSettings {
                    percent_scale: Some(scale),
                    ..settings.clone()
                },
            };
            return Err(OpenQuestion {
                text: format!(
                    "The human percentage is {large}% in {other_place}. What does {small} in {place} mean?"
                ),
                answers: [
                    (PercentScale::Fraction, small * 100.0),
                    (PercentScale::Percent, small),
                ]
                .map(answer)
                .into(),
            });
        }
    };
    for (question, &is_signed) in questions.iter_mut().zip(signed) {
        let is_fraction = |number| scale == PercentScale::Fraction && !is_signed && number <= 1.0;
        question.human_percent = question.human_percent.map(|number| {
            rounded(if is_fraction(number) {
                number * 100.0
            } else {
                number
            })
        });
    }
    let note = "Human percentages up to 1 are read as fractions, so 0.85 is 85%.";
    Ok((scale == PercentScale::Fraction).then(|| note.to_owned()))
}

/// So that 0.853 and 85.3 are the same number.
fn rounded(percent: f64) -> f64 {
    (percent * 1e6).round() / 1e6
}

/// A column that is named like a context may hold the reasons for the key.
pub fn revealing_context(
    questions: &[Question],
    column: &Column,
    settings: &FileSettings,
) -> Option<OpenQuestion> {
    let reveals = |question: &Question| {
        let context = question.context.as_ref()?;
        let words = |text: &str| {
            format!(
                " {} ",
                Vec::from_iter(
                    text.to_lowercase()
                        .split(|sign: char| !sign.is_alphanumeric())
                        .filter(|word| !word.is_empty())
                )
                .join(" ")
            )
        };
        let all_words = words(context);
        let mentioned = (0..question.options.len())
            .filter(|&at| all_words.contains(&words(&question.options[at])));
        Some(
            mentioned.eq([question.gold.index()])
                || read_answer(context, &question.options)
                    .is_some_and(|read| read.choice == question.gold),
        )
    };
    let verdicts = Vec::from_iter(questions.iter().filter_map(reveals).take(CONTEXTS_TO_JUDGE));
    let revealing = verdicts.iter().filter(|&&reveals| reveals).count();
    let answer = |(role, label): (ColumnRole, &str)| {
        let mut settings = settings.clone();
        settings.columns.insert(column.name.to_string(), role);
        OpenAnswer {
            label: label.to_owned(),
            settings,
        }
    };
    (column.chosen.is_none() && 2 * revealing > verdicts.len()).then(|| OpenQuestion {
        text: format!(
            "Column `{}` names the right option and no other in {revealing} of its first {} rows. Should the model see it?",
            column.name,
            verdicts.len()
        ),
        answers: [(ColumnRole::Context, "Yes, it is the question's context"), (ColumnRole::Explanation, "No, it explains the answer")].map(answer).into(),
    })
}

/// Notes on questions that can be scored, but deserve a look.
pub fn oddities(questions: &[Question], places: &[Place]) -> Vec<String> {
    let note = |what: &str, is_odd: &mut dyn FnMut(&Question) -> bool| {
        let mut odd = questions
            .iter()
            .zip(places)
            .filter(|(question, _)| is_odd(question));
        let (_, first) = odd.next()?;
        Some(format!(
            "Questions {what}: {}, the first in {first}.",
            1 + odd.count()
        ))
    };
    let mut ids = HashSet::new();
    let notes = [
        note("whose right option is there twice", &mut |question| {
            let right = &question.options[question.gold.index()];
            question
                .options
                .iter()
                .filter(|option| *option == right)
                .count()
                > 1
        }),
        note(
            "with an option such as 02-Jan, which a spreadsheet may have converted from 1-2",
            &mut |question| {
                question
                    .options
                    .iter()
                    .any(|option| looks_like_mangled_date(option))
            },
        ),
        note("with the id of an earlier one", &mut |question| {
            question.source_id.clone().is_some_and(|id| !ids.insert(id))
        }),
    ];
    notes.into_iter().flatten().collect()
}
