//! The solved examples in a prompt, and how they got their explanations.

use leptos::prelude::*;
use medladder_core::run::RunId;
use medladder_core::score::Shortfall;
use medladder_core::strategy::ExampleSource;
use medladder_core::view::{Example, TeacherTry};

use super::reply::{Prompt, Reply, usage};
use super::rungs::Case;
use super::wording;
use crate::widgets::{Fold, Mark, option_text};
use medladder_core::format::counted;

#[component]
pub fn Examples(case: Case) -> impl IntoView {
    let Shortfall {
        replaced,
        missing,
        dropped,
    } = case.rung.shortfall;
    let shortfalls = [
        (
            replaced,
            "candidate example",
            "skipped because the teacher model gave no usable explanation",
        ),
        (
            missing,
            "example",
            "missing because no candidates were left",
        ),
        (
            dropped,
            "example",
            "removed to fit the model's context window",
        ),
    ];
    let shortfall = |(number, noun, why): (u32, &str, &str)| {
        (number > 0)
            .then(|| view! { <p class="note">{format!("{} {why}.", counted(number, noun))}</p> })
    };
    let source = case.rung.strategy.examples;
    let examples = (1..)
        .zip(case.rung.examples)
        .map(|(number, found)| example(case.run, number, found));
    (source != ExampleSource::None).then(|| {
        view! {
            <section class="card examples" aria-labelledby="examples-title">
                <div class="card-head">
                    <h2 id="examples-title">"Examples"</h2>
                    <span class="note">
                        {if source == ExampleSource::Nearest {
                            "In prompt order, the most similar last"
                        } else {
                            "In prompt order, drawn at random"
                        }}
                    </span>
                </div>
                {shortfalls.map(shortfall).into_iter().collect_view()}
                <ol>{examples.collect_view()}</ol>
            </section>
        }
    })
}

fn example(run: RunId, number: usize, example: Example) -> AnyView {
    let Example {
        question,
        similarity,
        explanation,
        teacher_tries,
    } = example;
    let teacher_try = |(
        attempt,
        TeacherTry {
            prompt_id,
            generation,
            reading,
            verdict,
        },
    ): (usize, TeacherTry)| {
        let id = format!("teacher-{number}-{attempt}");
        view! {
            <article class="attempt">
                <h4>{format!("Teacher's attempt {attempt} ")}{Mark::of_verdict(verdict).view()}</h4>
                <Reply id=id.clone() generation=generation.clone() reading=reading.clone() />
                {reading
                    .map(|reading| {
                        view! {
                            <p class="read-as">
                                {format!(
                                    "Read as {}",
                                    option_text(&question.options, reading.choice),
                                )}
                            </p>
                        }
                    })}
                <p class="note">{usage(&generation)}</p>
                <Prompt id run prompt=prompt_id />
            </article>
        }
    };
    let title = match teacher_tries.len() as u64 {
        0 => "Full example".to_owned(),
        tries => format!(
            "Full example, with {} by the teacher model",
            counted(tries, "attempt")
        ),
    };
    let tries = (1..).zip(teacher_tries).map(teacher_try).collect_view();
    let whole = wording(question.clone());
    let full_explanation = explanation
        .clone()
        .map(|text| view! { <p class="prose explanation">{text}</p> });
    let similarity = similarity.map(|cosine| {
        view! {
            <span class="similarity">
                <progress value=cosine aria-hidden="true"></progress>
                {format!("similarity {cosine:.2}")}
            </span>
        }
    });
    view! {
        <li class="example">
            <h3>
                {format!("Example {number} ")}
                <span class="note">{format!("pool #{}", question.row)}</span>{similarity}
            </h3>
            <div class="in-brief">
                <p class="clamped">{question.stem.clone()}</p>
                <p class="read-as">{option_text(&question.options, question.gold)}</p>
                {explanation.map(|text| view! { <p class="clamped explanation">{text}</p> })}
            </div>
            <Fold id=format!("example-{number}") title>
                {whole}
                {full_explanation}
                {tries}
            </Fold>
        </li>
    }
    .into_any()
}
