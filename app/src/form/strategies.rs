//! Choosing, ordering and making strategies.

use leptos::prelude::*;
use medladder_core::strategy::{ExampleSource, PRESETS, Reasoning, Scoring, Strategy};
use medladder_core::thinking::ThinkingMode;
use strum::VariantArray;

use super::draft::add_strategy;
use super::fields::{
    ChoiceField, Form, LongTextField, Pick, SamplingFields, Switch, TextField, labelled,
    list_variants,
};
use crate::live::part;

fn is_custom(listed: &str) -> bool {
    Strategy::preset(listed).is_none()
}

fn name_of(form: Form, listed: &str) -> Signal<String> {
    if is_custom(listed) {
        form.text(format!("{listed}.name")).into()
    } else {
        listed.to_owned().into()
    }
}

fn remove(form: Form, listed: &str) {
    form.edit_list("strategies", |list| list.retain(|other| other != listed));
    form.draft.write().0.retain(|key, _| {
        key.split_once('.')
            .is_none_or(|(prefix, _)| prefix != listed)
    });
}

#[component]
pub fn Presets(form: Form) -> impl IntoView {
    let usual_order = Vec::from(PRESETS.map(|(name, _)| name.to_owned()));
    let pick = |(name, about): (&'static str, &'static str)| {
        view! {
            <Pick
                form
                key="strategies"
                item=name.to_owned()
                usual_order=usual_order.clone()
                title=name
                about
            />
        }
    };
    let custom = part(form.list("strategies"), move |list| {
        let draft = form.draft.read();
        Vec::from_iter(
            list.iter()
                .filter(|listed| is_custom(listed))
                .map(|listed| draft.text(&format!("{listed}.name"))),
        )
        .join(", ")
    });
    view! {
        <fieldset>
            <legend>
                <h2>"Strategies"</h2>
            </legend>
            <p class="note">
                "The first five are the OpenMedLM paper's ladder: each adds one prompting technique to the one before it."
            </p>
            <div class="picks">{PRESETS.map(pick).into_iter().collect_view()}</div>
            <p class="note" hidden=move || custom.read().is_empty()>
                "Custom strategies, set under Advanced: "
                <strong>{custom}</strong>
            </p>
        </fieldset>
    }
}

/// The run's strategies in their order, with the settings of those that are not presets.
#[component]
pub fn Lineup(form: Form) -> impl IntoView {
    let list = form.list("strategies");
    let base = RwSignal::new("ensemble".to_owned());
    let add = move |_| {
        let preset = Strategy::preset(&base.read()).unwrap_or_default();
        let mut draft = form.draft.write();
        let is_taken = |name: &String| {
            draft
                .0
                .iter()
                .any(|(key, value)| key.ends_with(".name") && value == name)
        };
        let name = (2..)
            .map(|number| format!("{}-{number}", preset.name))
            .find(|name| !is_taken(name))
            .unwrap_or_default();
        add_strategy(&mut draft, &Strategy { name, ..preset });
    };
    let entry = move |listed: String| {
        let name = name_of(form, &listed);
        let own = StoredValue::new(listed.clone());
        let mover = move |label: &'static str, by: isize| {
            let places = part(list, move |list| {
                let from = list.iter().position(|other| *other == *own.read_value())?;
                Some((
                    from,
                    from.checked_add_signed(by).filter(|to| *to < list.len())?,
                ))
            });
            let swap = move |_| {
                if let Some((from, to)) = places.get() {
                    form.edit_list("strategies", |list| list.swap(from, to));
                }
            };
            view! {
                <button
                    class="quiet"
                    aria-label=move || format!("{label}: {}", name.get())
                    disabled=move || places.read().is_none()
                    on:click=swap
                >
                    {label}
                </button>
            }
        };
        view! {
            <li>
                <div class="lineup-head">
                    <strong>{name}</strong>
                    {mover("Up", -1)}
                    {mover("Down", 1)}
                    <button
                        class="quiet"
                        aria-label=move || format!("Remove: {}", name.get())
                        on:click=move |_| remove(form, &own.get_value())
                    >
                        "Remove"
                    </button>
                </div>
                {is_custom(&listed).then(|| view! { <StrategyFields form prefix=listed /> })}
            </li>
        }
    };
    view! {
        <ol class="lineup">
            <For each=move || list.get() key=Clone::clone children=entry />
        </ol>
        <div class="actions">
            <label for="base">"Start from"</label>
            <crate::widgets::Select
                id="base"
                options=list_variants(None, &PRESETS.map(|(name, _)| name))
                value=base
                on_choice=move |name| base.set(name)
            />
            <button on:click=add>"Add a custom strategy"</button>
        </div>
    }
}

#[component]
fn StrategyFields(form: Form, prefix: String) -> impl IntoView {
    let key = |field: &str| format!("{prefix}.{field}");
    let is = |field: &str, value: String| part(form.text(key(field)), move |text| *text == value);
    let has_own_system_prompt = is("own_system_prompt", true.to_string());
    let scorings = labelled(&[
        ("generate", "Read a generated reply"),
        ("loglik", "Take the most likely option"),
    ]);
    view! {
        <div class="knobs" role="group" aria-label=name_of(form, &prefix)>
            <div class="fields">
                <TextField
                    form
                    key=key("name")
                    hint="It must differ from the built-in strategies' names."
                />
                <ChoiceField form key=key("scoring") options=scorings />
            </div>
            <div hidden=is("scoring", Scoring::Loglik.to_string())>
                <div class="fields">
                    <ChoiceField
                        form
                        key=key("examples")
                        options=list_variants(None, ExampleSource::VARIANTS)
                    />
                    <div hidden=is("examples", ExampleSource::None.to_string())>
                        <TextField form key=key("shots") mode="numeric" />
                    </div>
                    <ChoiceField
                        form
                        key=key("reasoning")
                        options=list_variants(None, Reasoning::VARIANTS)
                    />
                    <TextField form key=key("votes") mode="numeric" />
                    <ChoiceField
                        form
                        key=key("thinking")
                        options=list_variants(Some("Model's setting"), ThinkingMode::VARIANTS)
                    />
                </div>
                <Switch form key=key("shuffle") />
                <Switch form key=key("own_sampling") />
                <div class="fields" hidden=is("own_sampling", false.to_string())>
                    <SamplingFields form prefix=prefix.clone() />
                </div>
                <Switch form key=key("own_instruction") />
                <div hidden=is("own_instruction", false.to_string())>
                    <LongTextField
                        form
                        key=key("instruction")
                        hint="A Jinja template. Variables: benchmark."
                    />
                </div>
                <Switch form key=key("own_system_prompt") />
                <div hidden=move || !has_own_system_prompt.get()>
                    <LongTextField
                        form
                        key=key("system_prompt")
                        hint="Replaces the model's system prompt. Leave it empty to send none."
                    />
                </div>
            </div>
        </div>
    }
}
