//! Puts instruction, examples and question together.

use crate::bank::Family;
use crate::generation::{Message, Prompt, Role};
use crate::model::PromptFormat;
use crate::question::{Choice, Question};
use crate::shuffle::Order;
use crate::strategy::Strategy;
use crate::template::{CompiledTemplates, TemplateError};

/// A solved question, shown before the scored one.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    pub question: &'a Question,
    pub explanation: Option<&'a str>,
}

/// The prompts of one strategy for one question, one per order. `shots` are in prompt order.
pub fn question_prompts(
    templates: &CompiledTemplates,
    format: PromptFormat,
    strategy: &Strategy,
    shots: &[Shot<'_>],
    question: &Question,
    orders: &[Order],
) -> Result<Vec<Prompt>, TemplateError> {
    let instruction = templates.instruction(strategy)?;
    let heading = templates.reply_heading(strategy.reasoning)?;
    let mut solved = Vec::new();
    for Shot {
        question,
        explanation,
    } in shots
    {
        // An explanation may name letters, so its example is never shuffled.
        solved.push(templates.question(question, &Order::original(question.options.len()))?);
        solved.push(templates.answer(question, *explanation)?);
    }
    let prompt = |order| {
        let mut turns = solved.clone();
        turns.push(templates.question(question, order)?);
        if !instruction.is_empty() {
            // Not a system message, which some chat templates refuse.
            turns[0] = format!("{instruction}\n\n{}", turns[0]);
        }
        Ok(assemble(format, turns, "\n", heading.clone()))
    };
    orders.iter().map(prompt).collect()
}

/// Asks the teacher about an example, without its key.
pub fn teacher_prompt(
    templates: &CompiledTemplates,
    format: PromptFormat,
    worked_examples: bool,
    example: &Question,
) -> Result<Prompt, TemplateError> {
    Ok(assemble(
        format,
        vec![templates.teacher(example, worked_examples)?],
        "\n\n",
        templates.teacher_heading()?,
    ))
}

/// `turns` alternate between question and answer, and end on a question.
pub(crate) fn assemble(
    format: PromptFormat,
    mut turns: Vec<String>,
    before_answer: &str,
    heading: String,
) -> Prompt {
    match format {
        PromptFormat::Plain => {
            turns.push(heading);
            let exchanges: Vec<String> = turns
                .chunks(2)
                .map(|exchange| exchange.join(before_answer))
                .collect();
            Prompt::Plain(exchanges.join("\n\n"))
        }
        PromptFormat::Chat => {
            let roles = [Role::User, Role::Assistant].into_iter().cycle();
            let messages = roles
                .zip(turns)
                .map(|(role, content)| Message { role, content })
                .collect();
            Prompt::Chat {
                messages,
                reply_start: heading,
            }
        }
    }
}

/// A context and the continuation that stands for each option.
pub struct LoglikPrompt {
    pub context: String,
    pub candidates: Vec<String>,
}

/// lm-eval's prompt for the benchmark, to the byte, so that scores compare with leaderboards.
pub fn loglik_prompt(family: Family, question: &Question) -> LoglikPrompt {
    let Question { stem, options, .. } = question;
    let letters = Choice::first(options.len());
    let listed: String = letters
        .clone()
        .zip(options)
        .map(|(letter, text)| format!("{letter}. {text}\n"))
        .collect();
    let context = question.context.as_deref();
    let body = match family {
        Family::MedQa | Family::Generic => {
            let lead_in = context
                .map(|context| format!("Context: {context}\n"))
                .unwrap_or_default();
            format!("{lead_in}Question: {stem}\n{listed}")
        }
        Family::MedMcqa => format!("Question: {stem}\nChoices:\n{listed}"),
        Family::PubMedQa => format!(
            "Abstract: {}\nQuestion: {stem}\n",
            context.unwrap_or_default()
        ),
        Family::Mmlu => {
            let subject = question
                .topic
                .as_deref()
                .unwrap_or("medicine")
                .replace('_', " ");
            format!(
                "The following are multiple choice questions (with answers) about {subject}.\n\n{}\n{listed}",
                stem.trim()
            )
        }
    };
    let candidates = match family {
        Family::PubMedQa => options.iter().map(|text| format!(" {text}")).collect(),
        _ => letters.map(|letter| format!(" {letter}")).collect(),
    };
    LoglikPrompt {
        context: body + "Answer:",
        candidates,
    }
}

/// Cuts a prompt around each landmark, in order, so that text which many prompts repeat is stored once.
/// The pieces always join up to the prompt.
pub fn segments<'a, 'b>(
    prompt: &'a str,
    landmarks: impl IntoIterator<Item = &'b str>,
) -> Vec<&'a str> {
    let mut pieces = Vec::new();
    let mut rest = prompt;
    for landmark in landmarks.into_iter().map(str::trim) {
        if let Some(start) = rest.find(landmark) {
            let end = start + landmark.len();
            pieces.extend([&rest[..start], &rest[start..end]]);
            rest = &rest[end..];
        }
    }
    pieces.push(rest);
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// The long texts that a prompt with these shots shares with other prompts.
pub fn landmarks<'a>(
    shots: &'a [Shot<'a>],
    question: &'a Question,
) -> impl Iterator<Item = &'a str> {
    let unsolved = Shot {
        question,
        explanation: None,
    };
    let texts = |shot: Shot<'a>| {
        [
            shot.question.context.as_deref(),
            Some(&shot.question.stem),
            shot.explanation,
        ]
    };
    shots
        .iter()
        .copied()
        .chain([unsolved])
        .flat_map(texts)
        .flatten()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::question::tests::question;
    use crate::seed::Seed;
    use crate::shuffle::shuffled_orders;
    use crate::template::Templates;

    fn cot_prompt(format: PromptFormat) -> Prompt {
        let templates = Templates {
            explained_instruction: "Think.".into(),
            ..Templates::default()
        };
        let templates = CompiledTemplates::new(&templates, &[], Family::MedQa).unwrap();
        let example = question("Largest artery?", &["Aorta", "Radial"], 'A');
        let shot = Shot {
            question: &example,
            explanation: Some("It leaves the heart."),
        };
        let scored = Question {
            explanation: Some("SECRET".into()),
            ..question("{{ 1 < 2 }}?", &["Ulna", "Femur"], 'B')
        };
        let mut orders = shuffled_orders(&scored.options, 2, Seed::new(0));
        orders.retain(|order| *order != Order::original(2));
        question_prompts(
            &templates,
            format,
            &Strategy::preset("cot").unwrap(),
            &[shot],
            &scored,
            &orders,
        )
        .unwrap()
        .remove(0)
    }

    #[test]
    fn a_plain_prompt_ends_on_the_heading() {
        let expected = "Think.\n\nQuestion: Largest artery?\nA. Aorta\nB. Radial\nExplanation: It leaves the heart.\nAnswer: A. Aorta\n\n\
                        Question: {{ 1 < 2 }}?\nA. Femur\nB. Ulna\nExplanation:";
        assert_eq!(
            cot_prompt(PromptFormat::Plain),
            Prompt::Plain(expected.into())
        );
    }

    #[test]
    fn chat_examples_are_earlier_turns() {
        let Prompt::Chat {
            messages,
            reply_start,
        } = cot_prompt(PromptFormat::Chat)
        else {
            panic!("not a chat")
        };
        let roles: Vec<_> = messages.iter().map(|message| message.role).collect();
        assert_eq!(roles, [Role::User, Role::Assistant, Role::User]);
        assert_eq!(
            messages[1].content,
            "Explanation: It leaves the heart.\nAnswer: A. Aorta"
        );
        assert_eq!(reply_start, "Explanation:");
    }

    #[test]
    fn loglik_prompts_are_lm_evals() {
        let mut asked = Question {
            topic: Some("college_medicine".into()),
            ..question("Why? ", &["yes", "no"], 'A')
        };
        let context = |family, asked: &Question| loglik_prompt(family, asked).context;
        assert_eq!(
            context(Family::MedQa, &asked),
            "Question: Why? \nA. yes\nB. no\nAnswer:"
        );
        assert_eq!(
            context(Family::MedMcqa, &asked),
            "Question: Why? \nChoices:\nA. yes\nB. no\nAnswer:"
        );
        assert_eq!(
            context(Family::Mmlu, &asked),
            "The following are multiple choice questions (with answers) about college medicine.\n\nWhy?\nA. yes\nB. no\nAnswer:"
        );
        assert_eq!(loglik_prompt(Family::Mmlu, &asked).candidates, [" A", " B"]);
        asked.context = Some("One.\nTwo.".into());
        assert_eq!(
            context(Family::PubMedQa, &asked),
            "Abstract: One.\nTwo.\nQuestion: Why? \nAnswer:"
        );
        assert_eq!(
            loglik_prompt(Family::PubMedQa, &asked).candidates,
            [" yes", " no"]
        );
    }

    #[test]
    fn segments_join_up_whatever_the_landmarks() {
        let prompt = "Q: één\nA. x\nQ: twee";
        assert_eq!(
            segments(prompt, ["één ", "absent", "", "twee", "één"]),
            ["Q: ", "één", "\nA. x\nQ: ", "twee"]
        );
    }
}
