//! What a model was sent and what it wrote, exactly.

use leptos::prelude::*;
use leptos::task::spawn_local;
use medladder_core::compare::around_reading;
use medladder_core::generation::{FinishReason, Generation};
use medladder_core::parse::Reading;
use medladder_core::run::RunId;

use crate::calls::{Answer, ask, load_prompt};
use crate::widgets::{Fold, Verbatim, is_open};
use medladder_core::format::{count, counted};

fn highlighted([before, span, after]: [&str; 3]) -> AnyView {
    // The server would render an empty text as a space.
    let text = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    view! {
        {text(before)}
        {text(span).map(|span| view! { <mark>{span}</mark> })}
        {text(after)}
    }
    .into_any()
}

pub fn usage(generation: &Generation) -> String {
    let ending = match generation.finish_reason {
        FinishReason::Stop => "finished normally",
        FinishReason::Length => "stopped at the length limit",
        FinishReason::Blocked => "refused by the provider",
    };
    match generation.prompt_tokens.zip(generation.completion_tokens) {
        Some((prompt, reply)) => format!(
            "{} in the prompt, {} in the reply · {ending}",
            counted(prompt, "token"),
            count(reply)
        ),
        None => ending.to_owned(),
    }
}

#[component]
pub fn Reply(id: String, generation: Generation, reading: Option<Reading>) -> impl IntoView {
    let Generation {
        text,
        thinking,
        sent,
        ..
    } = generation;
    let sent = sent.map(|sent| {
        view! {
            <Fold id=format!("sent-{id}") title="Request settings">
                <Verbatim text=format!("{sent:#}") />
            </Fold>
        }
    });
    let reply = match text.trim().is_empty() {
        true => view! { <p class="verbatim note">"The reply is empty."</p> }.into_any(),
        false => view! { <div class="verbatim reply">{highlighted(around_reading(&text, reading.as_ref()))}</div> }.into_any(),
    };
    view! {
        {thinking
            .map(|text| {
                view! {
                    <Fold id=format!("thinking-{id}") title="Thinking">
                        <Verbatim text />
                    </Fold>
                }
            })}
        {reply}
        {sent}
    }
}

/// Fetched when it is first opened.
#[component]
pub fn Prompt(id: String, run: RunId, prompt: i64) -> impl IntoView {
    let id = format!("prompt-{id}");
    let open = is_open(id.clone());
    let text = RwSignal::new(None::<Answer<String>>);
    Effect::new(move || {
        if open.get() && !matches!(*text.read_untracked(), Some(Ok(_))) {
            spawn_local(async move { _ = text.try_set(Some(ask(load_prompt(run, prompt)).await)) });
        }
    });
    let body = move || match text.get() {
        None => view! { <p class="loading">"Loading the prompt…"</p> }.into_any(),
        Some(Ok(text)) => view! { <Verbatim text /> }.into_any(),
        Some(Err(failure)) => {
            let advice = format!("{failure} Close and reopen this section to try again.");
            view! { <p class="notice bad">{advice}</p> }.into_any()
        }
    };
    view! {
        <Fold id title="Exact prompt">
            {body}
        </Fold>
    }
}

#[cfg(test)]
mod tests {
    use medladder_core::question::Choice;

    use super::*;

    #[test]
    fn a_span_counts_bytes() {
        let reading = Reading {
            choice: Choice::from_letter('B').unwrap(),
            span: 9..21,
        };
        assert_eq!(
            around_reading("Réponse:B. Ménière.", Some(&reading)),
            ["Réponse:", "B. Ménière", "."]
        );
    }
}
