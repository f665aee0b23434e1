//! The model and the questions.

use leptos::prelude::*;
use medladder_core::view::{BenchmarkChoice, RegisteredModel};

use super::fields::{Form, Pick, TextField};
use super::model::ModelChoice;
use super::preview::Outlook;
use crate::live::part;
use medladder_core::format::{bytes, count, counted};

/// On a CPU, more questions than this deserve a warning.
const MANY_QUESTIONS: u64 = 100;
const SUGGESTED_SAMPLE: u32 = 20;

#[component]
pub fn Model(form: Form) -> impl IntoView {
    let suggestion =
        |model: RegisteredModel| view! { <option value=model.name>{model.spec.id}</option> };
    view! {
        <div class="fields lead">
            <ModelChoice
                form
                key="model"
                registered_label="Registered model"
                hint="A registered name, a Hugging Face name, or a folder on the server. For a model on another server, also enter its endpoint under Model settings."
            />
            <TextField form key="name" placeholder="Optional" />
            <datalist id="registered">
                {form.registered.get_value().into_iter().map(suggestion).collect_view()}
            </datalist>
        </div>
    }
}

#[component]
pub fn Benchmarks(form: Form, choices: Vec<BenchmarkChoice>, outlook: Outlook) -> impl IntoView {
    let offered = StoredValue::new(Vec::from_iter(
        choices.iter().map(|choice| choice.name.clone()),
    ));
    let pick = move |item: String, title: String, about: String| view! { <Pick form key="benchmarks" item usual_order=offered.get_value() title about /> };
    let known = choices.into_iter().map(|choice| {
        let download = if choice.download_bytes > 0 {
            format!(" · {} download", bytes(choice.download_bytes))
        } else {
            String::new()
        };
        pick(
            choice.name,
            choice.title,
            format!(
                "{} · {}{download}",
                counted(choice.scored, "question"),
                counted(choice.pool, "example")
            ),
        )
    });
    let unknown = part(form.list("benchmarks"), move |names| {
        Vec::from_iter(
            names
                .iter()
                .filter(|name| !offered.read_value().contains(name))
                .cloned(),
        )
    });

    let limit = form.text("limit");
    let slow = Memo::new(move |_| {
        let preview = outlook.last.read();
        let is_on_cpu = |device: &String| device.to_lowercase().starts_with("cpu");
        let questions = preview
            .as_ref()
            .filter(|preview| preview.device.as_ref().is_some_and(is_on_cpu))?
            .questions;
        (questions > MANY_QUESTIONS && limit.read().trim().is_empty()).then_some(questions)
    });
    view! {
        <fieldset>
            <legend>
                <h2>"Benchmarks"</h2>
            </legend>
            <div class="picks">
                {known.collect_view()}
                <For
                    each=move || unknown.get()
                    key=Clone::clone
                    children=move |name| pick(name.clone(), name, "Not on this server".to_owned())
                />
            </div>
            <div class="fields">
                <TextField
                    form
                    key="limit"
                    placeholder="All questions"
                    hint="Questions per benchmark, drawn at random."
                    mode="numeric"
                />
                <TextField
                    form
                    key="seed"
                    hint="The same seed gives the same sample, examples and option order."
                    mode="numeric"
                />
                <TextField
                    form
                    key="repeats"
                    hint="Each extra run uses the next seed, to show how much the score varies."
                    mode="numeric"
                />
            </div>
            <div role="status">
                <p class="notice with-action" hidden=move || slow.read().is_none()>
                    <span>
                        {move || {
                            slow.get()
                                .map(|questions| {
                                    format!(
                                        "All {} questions would take a long time on this CPU. Start with a sample.",
                                        count(questions),
                                    )
                                })
                        }}
                    </span>
                    <button on:click=move |_| {
                        form.set("limit", SUGGESTED_SAMPLE)
                    }>{format!("Sample {SUGGESTED_SAMPLE}")}</button>
                </p>
            </div>
        </fieldset>
    }
}
