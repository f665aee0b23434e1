//! What a launch would do, kept in step with the form.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use medladder_core::view::{Preview, PreviewPrompt};

use super::fields::Form;
use crate::address::Address;
use crate::calls::{Failure, ask, preview_run};
use crate::live::{IDLE, part};
use crate::timer::Latest;
use crate::widgets::{Select, Verbatim, describe_model, facts};
use medladder_core::format::{bytes, count, counted, duration, money, rough};

const TYPING_PAUSE: Duration = Duration::from_millis(400);

#[derive(Clone, Copy)]
pub struct Outlook {
    /// Dimmed while a newer one is on its way, and absent while the form cannot be run.
    pub last: RwSignal<Option<Preview>>,
    pub failure: RwSignal<Option<Failure>>,
    pub is_updating: RwSignal<bool>,
}

impl Outlook {
    pub fn follow(form: Form) -> Self {
        let outlook = Self {
            last: RwSignal::new(None),
            failure: RwSignal::new(None),
            is_updating: RwSignal::new(true),
        };
        let (latest, retry) = (Latest::new(), Trigger::new());
        Effect::new(move |before: Option<()>| {
            retry.track();
            let spec = form.spec.get();
            outlook.is_updating.set(spec.is_ok());
            let Ok(spec) = spec else {
                latest.turn();
                outlook.last.set(None);
                return outlook.failure.set(None);
            };
            latest.after(
                before.map_or(Duration::ZERO, |()| TYPING_PAUSE),
                move |turn| {
                    spawn_local(async move {
                        let answer = ask(preview_run(spec)).await;
                        if !turn.is_current() {
                            return;
                        }
                        if answer == Err(Failure::Unreachable) {
                            latest.after(IDLE, move |_| retry.notify());
                        }
                        outlook.is_updating.set(false);
                        outlook.failure.set(answer.as_ref().err().cloned());
                        outlook.last.set(answer.ok());
                    });
                },
            );
        });
        outlook
    }
}

#[component]
pub fn Estimates(form: Form, outlook: Outlook) -> impl IntoView {
    let repeats = form.repeats();
    let estimates = move || {
        match &*outlook.last.read() {
        Some(preview) => Some(estimates(preview, repeats.get())),
        None => outlook.is_updating.get().then(|| {
            view! {
                <p class="loading">
                    "Preparing the preview. The first time, this downloads a local model's tokenizer."
                </p>
            }
            .into_any()
        }),
    }
    };
    view! {
        <div class="estimates" aria-busy=move || outlook.is_updating.get().to_string()>
            {estimates}
        </div>
    }
}

fn estimates(preview: &Preview, runs: u8) -> AnyView {
    let mut figures = vec![
        ("Questions", count(preview.questions)),
        ("Replies", format!("≈ {}", rough(preview.generations))),
        (
            "Prompt tokens",
            format!("≈ {}", rough(preview.prompt_tokens)),
        ),
        (
            "Generated tokens",
            format!("≈ {}", rough(preview.completion_tokens)),
        ),
        (
            "Download",
            if preview.download_bytes == 0 {
                "None".to_owned()
            } else {
                bytes(preview.download_bytes)
            },
        ),
    ];
    let approximately = |figure: String| format!("≈ {figure}");
    let time = preview.seconds.map(duration).map(approximately);
    figures.push(("Time", time.unwrap_or_else(|| "Unknown".to_owned())));
    let cost = preview.cost.map(|cost| money(cost, preview.currency));
    figures.extend(cost.map(|cost| ("Cost", approximately(cost))));
    let per_run = if runs > 1 { " are per run. They" } else { "" };
    let device = preview
        .device
        .as_ref()
        .map(|device| format!(", on {device}"))
        .unwrap_or_default();
    view! {
        {facts("figures", figures)}
        <p class="note">
            {format!(
                "{}: {}{device}. Estimates{per_run} include the teacher, and assume that no reply is retried or reused. {}",
                preview.model.id,
                describe_model(&preview.model),
preview.estimate_notes.join(" "),
            )}
        </p>
    }
    .into_any()
}

#[component]
pub fn Prompts(outlook: Outlook) -> impl IntoView {
    let address = Address::current();
    let name = |prompt: &PreviewPrompt| format!("{} on {}", prompt.strategy, prompt.benchmark);
    let prompts = Memo::new(move |_| {
        outlook
            .last
            .read()
            .as_ref()
            .map(|preview| preview.prompts.clone())
            .unwrap_or_default()
    });
    let chosen = part(prompts, move |prompts| {
        prompts
            .iter()
            .find(|prompt| name(prompt) == address.query.read().text("preview"))
            .or(prompts.first())
            .cloned()
    });
    let options = part(prompts, move |prompts| {
        Vec::from_iter(prompts.iter().map(|prompt| (name(prompt), name(prompt))))
    });
    let prompt = |PreviewPrompt { text, caveats, .. }| {
        view! {
            {caveats
                .into_iter()
                .map(|caveat| view! { <p class="note">{caveat}</p> })
                .collect_view()}
            <Verbatim text />
        }
    };
    view! {
        <div
            class="prompts"
            hidden=move || chosen.read().is_none()
            aria-busy=move || outlook.is_updating.get().to_string()
        >
            <div class="actions">
                <label for="preview">"Prompt"</label>
                <Select
                    id="preview"
                    options
                    value=part(chosen, move |chosen| chosen.as_ref().map(name).unwrap_or_default())
                    on_choice=move |name| address.replace(|query| query.with("preview", name))
                />
                <span class="note">
                    {move || chosen.read().as_ref().map(|prompt| counted(prompt.tokens, "token"))}
                </span>
            </div>
            {move || chosen.get().map(prompt)}
        </div>
    }
}
