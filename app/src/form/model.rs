//! A model's settings. Only those that apply are shown, and any that hold a value.

use leptos::prelude::*;
use medladder_core::model::{ModelSpec, Precision, PromptFormat};
use medladder_core::thinking::ThinkingMode;
use strum::VariantArray;

use super::draft::{has_cleared_settings, write_model};
use super::fields::{ChoiceField, Form, LongTextField, TextField, list_variants, reveal};
use crate::live::part;
use crate::widgets::Select;

const ENDPOINT_FIELDS: [&str; 8] = [
    "endpoint",
    "replicas",
    "key_variable",
    "concurrency",
    "timeout_seconds",
    "input_price",
    "output_price",
    "extra_body",
];

/// Chooses a registered model, or takes another model's name. `key` is `model` or `teacher`.
#[component]
pub fn ModelChoice(
    form: Form,
    key: &'static str,
    registered_label: &'static str,
    hint: &'static str,
) -> impl IntoView {
    let id = format!("registered-{key}");
    let models = form.registered.get_value();
    let has_none = models.is_empty();
    let names = models.into_iter().map(|model| {
        let label = format!("{} ({})", model.name, model.spec.id);
        (model.name, label)
    });
    let other = (String::new(), "None: enter a model below".to_owned());
    let options = Vec::from_iter(names.chain([other]));
    let chosen = part(form.inherited, move |fields| fields.text(key).to_owned());
    let choose = move |name: String| {
        write_model(&mut form.draft.write(), key, &ModelSpec::named(&name));
        if name.is_empty() {
            reveal(key);
        }
    };
    let notice = Memo::new(move |_| {
        let start = form.start.read();
        has_cleared_settings(&start, &form.draft.read(), key).then(|| {
            format!(
                "The cloned run's settings for {}, such as its endpoint, API key and prices, were cleared.",
                start.text(key)
            )
        })
    });
    view! {
        <div class="model-choice">
            <div class="field" hidden=has_none>
                <label for=id.clone()>{registered_label}</label>
                <Select id=id.clone() options value=chosen on_choice=choose />
            </div>
            <TextField form key suggestions="registered" hint />
            <p class="note" role="status">
                {notice}
            </p>
        </div>
    }
    .into_any()
}

#[component]
pub fn ModelFields(form: Form, prefix: &'static str) -> impl IntoView {
    let key = move |field: &str| format!("{prefix}.{field}");
    let has_endpoint = form.has_any_value(vec![key("endpoint")]);
    let has_endpoint_setting = form.has_any_value(Vec::from(ENDPOINT_FIELDS.map(key)));
    let has_precision = form.has_any_value(vec![key("precision")]);
    let by_location = move |endpoint: &'static str, local: &'static str| {
        Signal::derive(move || if has_endpoint.get() { endpoint } else { local }.to_owned())
    };
    view! {
        <TextField
            form
            key=key("endpoint")
            placeholder="None: the model runs on this machine"
            hint="The base URL of an OpenAI-compatible server, such as http://host:8000/v1. Questions are sent to it."
        />
        <TextField
            form
            key=key("revision")
            placeholder=by_location("None", "main")
            hint=by_location(
                "Your label for the weights being served, such as 2027-01. Change it whenever they change. Replies are reused, and separately launched runs are pooled as one model, only under the same revision.",
                "A branch, tag or commit on Hugging Face.",
            )
        />
        <div class="knobs" hidden=move || !has_endpoint_setting.get()>
            <EndpointFields form prefix />
        </div>
        <div class="fields">
            <ChoiceField
                form
                key=key("format")
                options=list_variants(Some("Automatic"), PromptFormat::VARIANTS)
                hint="Plain for base models, chat for instruction-tuned ones."
            />
            <TextField
                form
                key=key("context_length")
                placeholder=by_location("Unknown", "The model's own")
                hint="The most tokens in a prompt and its reply together."
                mode="numeric"
            />
            <ChoiceField
                form
                key=key("thinking")
                options=list_variants(Some("Model's default"), ThinkingMode::VARIANTS)
                hint="Whether, or how much, a reasoning model thinks before it replies."
            />
        </div>
        <LongTextField
            form
            key=key("system_prompt")
            hint="Optional. The first message of every prompt, in the chat format only."
        />
        <div class="fields">
            <div hidden=move || has_endpoint.get() && !has_precision.get()>
                <ChoiceField
                    form
                    key=key("precision")
                    options=list_variants(Some("Automatic"), Precision::VARIANTS)
                />
            </div>
            <TextField
                form
                key=key("device")
                placeholder="Automatic"
                hint=by_location("For the embedder only: cpu, cuda or cuda:0.", "cpu, cuda or cuda:0,1.")
            />
        </div>
    }
    .into_any()
}

#[component]
fn EndpointFields(form: Form, prefix: &'static str) -> impl IntoView {
    let key = move |field: &str| format!("{prefix}.{field}");
    let has_own_price = Memo::new(move |_| {
        let draft = form.draft.read();
        ["input_price", "output_price"]
            .iter()
            .any(|field| !draft.text(&key(field)).is_empty())
    });
    let price_hint = Memo::new(move |_| {
        let fields = if has_own_price.get() {
            form.draft.get()
        } else {
            form.inherited.get()
        };
        match fields.text(&key("currency")) {
            "" => "Per million tokens.".to_owned(),
            currency => format!("{currency} per million tokens."),
        }
    });
    view! {
        <TextField
            form
            key=key("replicas")
            placeholder="None"
            hint="Other servers with the same model, separated by commas. Requests are spread over all of them."
        />
        <TextField
            form
            key=key("key_variable")
            placeholder="None"
            hint="The name of the environment variable that holds the key on MedLadder's server. It must end in API_KEY. Do not enter the key itself."
        />
        <div class="fields">
            <TextField form key=key("concurrency") placeholder="32" hint="Per URL." mode="numeric" />
            <TextField
                form
                key=key("timeout_seconds")
                placeholder="900"
                hint="Seconds to wait for one reply."
                mode="numeric"
            />
        </div>
        <div class="fields">
            <TextField form key=key("input_price") placeholder="None" hint=price_hint mode="decimal" />
            <TextField form key=key("output_price") placeholder="None" hint=price_hint mode="decimal" />
            <div hidden=move || !has_own_price.get()>
                <TextField form key=key("currency") hint="A code such as USD or EUR." />
            </div>
        </div>
        <LongTextField
            form
            key=key("extra_body")
            hint=r#"Optional. A JSON object whose fields are added to every request, such as {"min_p": 0.05}."#
        />
    }
    .into_any()
}
