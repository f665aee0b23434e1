//! The registered models, and the form that adds or changes one.

mod connection_test;
mod editor;

use std::time::Duration;

use leptos::prelude::*;
use leptos_meta::Title;
use medladder_core::access::Role;
use medladder_core::format::counted;
use medladder_core::model::ModelSpec;
use medladder_core::view::RegisteredModel;

use self::connection_test::ConnectionTest;
use self::editor::Editor;
use crate::address::Query;
use crate::calls::ask;
use crate::calls::models::{list_models, remove_model};
use crate::errand::Errand;
use crate::live::{Loading, PageData, Reload, live};
use crate::viewer::may;
use crate::widgets::ConfirmButton;

impl PageData for Vec<RegisteredModel> {
    type Key = ();

    fn load((): ()) -> Loading<Self> {
        Box::pin(ask(list_models()))
    }

    fn stale_after(&self) -> Option<Duration> {
        None
    }
}

#[component]
pub fn ModelsPage() -> impl IntoView {
    view! {
        <Title text="Models" />
        {live(Memo::new(|_| ()), |models| view! { <Models models /> }.into_any())}
    }
}

#[component]
fn Models(models: Memo<Vec<RegisteredModel>>) -> impl IntoView {
    let editor = Editor::new();
    view! {
        <div class="page-head">
            <div>
                <h1>"Models"</h1>
                <p class="byline">
                    "Save a model's settings under a short name, then choose it in any run as the model under test or as the teacher."
                </p>
            </div>
        </div>
        <div class="launchpad">
            <div>
                <ul class="card entries" hidden=move || models.read().is_empty()>
                    {move || {
                        models
                            .get()
                            .into_iter()
                            .map(|model| view! { <Model model editor /> })
                            .collect_view()
                    }}
                </ul>
                <div class="card empty" hidden=move || !models.read().is_empty()>
                    <p>
                        "No model is registered yet. An admin can add an endpoint, a folder or a Hugging Face name."
                    </p>
                </div>
            </div>
            {may(Role::Admin).then(|| editor.render())}
        </div>
    }
}

fn describe_settings(spec: &ModelSpec) -> String {
    let more = (!spec.replicas.is_empty())
        .then(|| format!("and {}", counted(spec.replicas.len() as u64, "more URL")));
    let known = [
        Some(spec.id.clone()),
        Some(
            spec.endpoint
                .as_ref()
                .map_or("on this machine".to_owned(), |url| format!("at {url}")),
        ),
        more,
        (spec.revision.as_ref()).map(|revision| format!("revision {revision}")),
        spec.thinking.map(|mode| format!("thinking {mode}")),
        (spec.system_prompt.as_ref()).map(|_| "system prompt".to_owned()),
        spec.extra_body.as_ref().map(|_| "extra body".to_owned()),
        spec.precision.map(|precision| precision.to_string()),
        spec.key_variable
            .as_ref()
            .map(|variable| format!("API key in {variable}")),
        spec.prices.map(|prices| {
            // Unlike `money`, this does not round.
            let currency = prices
                .currency
                .map_or(String::new(), |code| format!(" {code}"));
            format!(
                "{}{currency} input and {}{currency} output per million tokens",
                prices.input, prices.output
            )
        }),
    ];
    Vec::from_iter(known.into_iter().flatten()).join(" · ")
}

#[component]
fn Model(model: RegisteredModel, editor: Editor) -> impl IntoView {
    let Reload(reload) = expect_context();
    let (removal, test) = (Errand::new(), ConnectionTest::new());
    let (name, description) = (model.name.clone(), describe_settings(&model.spec));
    let question =
        format!("Remove the model {name}? Its settings are deleted, and its runs are kept.");
    let model = StoredValue::new(model);
    let remove = move |()| {
        let name = model.get_value().name;
        removal.run(ask(remove_model(name.clone())), move |()| {
            editor.close_if_editing(&name);
            reload.notify();
        })
    };
    let admin_actions = may(Role::Admin).then(|| {
        view! {
            <button class="quiet" on:click=move |_| test.run(model.get_value().spec)>
                {test.errand.label("Test", "Testing…")}
            </button>
            <button class="quiet" on:click=move |_| editor.open(model.get_value())>
                "Edit"
            </button>
            <ConfirmButton label="Remove" class="quiet" question on_confirm=remove />
        }
    });
    view! {
        <li>
            <div class="entry-head">
                <h2>{name.clone()}</h2>
                <div class="actions">
                    {admin_actions}
                    <a class="button" href=format!("/new{}", Query::default().with("model", name))>
                        "New run"
                    </a>
                </div>
            </div>
            <p class="note">{description}</p>
            {removal.alert()}
            {test.render(Memo::new(move |_| Some(model.get_value().spec)))}
        </li>
    }
}
