//! The settings that most runs leave alone.

use leptos::prelude::*;

use super::draft::{TEMPLATES, Template};
use super::fields::{
    ChoiceField, Form, LongTextField, SamplingFields, Switch, TextField, labelled,
};
use super::model::{ModelChoice, ModelFields};
use super::preview::Outlook;
use super::strategies::Lineup;
use crate::live::part;
use crate::widgets::Fold;

#[component]
pub fn Advanced(form: Form, outlook: Outlook) -> impl IntoView {
    let explanations = labelled(&[
        ("subject", "The model under test"),
        ("teacher", "Another model"),
        ("pool", "The pool's own explanations"),
    ]);
    let has_no_teacher = part(form.text("explanations"), |source| source != "teacher");
    let profiles = labelled(&[("standard", "Standard"), ("paper", "As in the paper")]);
    let splits = labelled(&[("test", "Test"), ("dev", "Development")]);
    let lineup = part(form.list("strategies"), |list| {
        medladder_core::format::count(list.len() as u64) + " chosen"
    });
    let has_endpoint = form.has_any_value(vec!["model.endpoint".to_owned()]);
    let model_summary =
        part(
            form.gist(&["model."], "no overrides"),
            move |changes| match has_endpoint.get() {
                true => format!("On an endpoint · {changes}"),
                false => format!("On this machine · {changes}"),
            },
        );
    let cap_hint = Memo::new(move |_| {
        let currency = outlook
            .last
            .read()
            .as_ref()
            .and_then(|preview| preview.currency);
        let unit = currency.map_or("the currency of the prices".to_owned(), String::from);
        format!("Per run, in {unit}. The run pauses before its cost would exceed this.")
    });
    view! {
        <Fold
            id="model"
            title="Model settings"
            gist=model_summary
        >
            <ModelFields form prefix="model" />
        </Fold>
        <Fold id="strategies" title="Custom strategies and order" gist=lineup>
            <Lineup form />
        </Fold>
        <Fold
            id="teacher"
            title="Teacher and embedder"
            gist=form
                .gist(
                    &["explanations", "teacher", "embedder"],
                    "The model explains its own examples",
                )
        >
            <div class="fields">
                <ChoiceField
                    form
                    key="explanations"
                    options=explanations
                />
                <TextField
                    form
                    key="embedder"
                    hint="The model that finds the most similar examples. It must be a BERT-type sentence encoder."
                />
            </div>
            <div class="knobs" role="group" aria-label="Teacher" hidden=has_no_teacher>
                <ModelChoice
                    form
                    key="teacher"
                    registered_label="Registered teacher"
                    hint="It writes the examples' explanations. It sees only pool questions, without their correct answers."
                />
                <ModelFields form prefix="teacher" />
            </div>
        </Fold>
        <Fold
            id="protocol"
            title="Protocol and sampling"
            gist=form
                .gist(
                    &["split", "profile", "sampling.", "max_tokens", "thinking_tokens", "tries"],
                    "Test split, standard profile",
                )
        >
            <div class="fields">
                <ChoiceField
                    form
                    key="split"
                    options=splits
                    hint="Development scores questions taken from the example pool, so that you can tune prompts without using the test questions."
                />
                <ChoiceField
                    form
                    key="profile"
                    options=profiles
                    hint="Standard generates the most likely reply, and samples only for multiple votes and retries. The paper sampled every reply, and used another model as the teacher."
                />
            </div>
            <div class="fields">
                <SamplingFields form prefix="sampling".to_owned() />
            </div>
            <div class="fields">
                <TextField
                    form
                    key="max_tokens"
                    hint="The most tokens in one reply."
                    mode="numeric"
                />
                <TextField
                    form
                    key="thinking_tokens"
                    hint="The most tokens that a reasoning model may think for."
                    mode="numeric"
                />
                <TextField
                    form
                    key="tries"
                    hint="The most requests for one vote. A reply with no readable answer is retried."
                    mode="numeric"
                />
            </div>
        </Fold>
        <Fold
            id="spending"
            title="Reuse and spending"
            gist=form.gist(&["reuse", "spending_cap"], "Reuses earlier replies, no cap")
        >
            <Switch
                form
                key="reuse".to_owned()
            />
            <TextField
                form
                key="spending_cap"
                placeholder="None"
                hint=cap_hint
                mode="decimal"
            />
        </Fold>
        <Fold id="templates" title="Templates" gist=form.gist(&["template."], "The defaults")>
            <p class="note">
                "These Jinja templates build the prompts. The preview shows the result, and the run stores a copy of them."
            </p>
            {TEMPLATES
                .map(|template| view! { <TemplateField form template /> })
                .into_iter()
                .collect_view()}
        </Fold>
    }
}

#[component]
fn TemplateField(form: Form, template: Template) -> impl IntoView {
    let Template {
        key, title, hint, ..
    } = template;
    let usual = move || form.defaults.read_value().text(key).to_owned();
    let is_usual = part(form.text(key), move |text| *text == usual());
    view! {
        <div class="template">
            <LongTextField form key label=title hint />
            <button
                class="quiet"
                aria-label=format!("Reset: {title}")
                disabled=is_usual
                on:click=move |_| form.set(key, usual())
            >
                "Reset"
            </button>
        </div>
    }
}
