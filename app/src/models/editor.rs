//! The form that registers a model, or changes and renames one.

use leptos::prelude::*;
use medladder_core::spec::RunSpec;
use medladder_core::view::RegisteredModel;

use super::connection_test::ConnectionTest;
use crate::calls::ask;
use crate::calls::models::register_model;
use crate::errand::Errand;
use crate::form::{Form, ModelFields, TextField, reveal};
use crate::live::{Reload, part};

/// It uses the run form's fields, with the run's name as the model's.
#[derive(Clone, Copy)]
pub struct Editor {
    form: Form,
    /// The stored name of the model being changed. `None` while a new one is registered.
    original_name: RwSignal<Option<String>>,
}

impl Editor {
    pub fn new() -> Self {
        Self {
            form: Form::new(&RunSpec::default(), Signal::default(), Vec::new()),
            original_name: RwSignal::new(None),
        }
    }

    pub fn open(self, model: RegisteredModel) {
        self.original_name.set(Some(model.name.clone()));
        self.form.fill(&RunSpec {
            name: Some(model.name),
            model: model.spec,
            ..RunSpec::default()
        });
        reveal("name");
    }

    pub fn close_if_editing(self, name: &str) {
        if self.original_name.get_untracked().as_deref() == Some(name) {
            self.reset();
        }
    }

    fn reset(self) {
        self.original_name.set(None);
        self.form.fill(&RunSpec::default());
    }

    /// Focuses the first invalid field, if there is one.
    fn read_model(self) -> Option<RegisteredModel> {
        let spec = self.form.read_spec_or_focus_error()?;
        Some(RegisteredModel {
            name: spec.name.unwrap_or_default(),
            spec: spec.model,
        })
    }

    pub fn render(self) -> AnyView {
        let Self {
            form,
            original_name,
        } = self;
        let Reload(reload) = expect_context();
        let (saving, test) = (Errand::new(), ConnectionTest::new());
        let save = move |_| match self.read_model() {
            Some(model) if model.name.is_empty() => saving.refuse("Enter a short name."),
            Some(model) => saving.run(ask(register_model(model, original_name.get())), move |_| {
                self.reset();
                reload.notify();
            }),
            None => {}
        };
        let start_test = move |_| {
            if let Some(model) = self.read_model() {
                test.run(model.spec);
            }
        };
        let title = move || match original_name.get() {
            Some(name) => format!("Edit {name}"),
            None => "Register a model".to_owned(),
        };
        let settings = part(form.spec, |spec| Some(spec.as_ref().ok()?.model.clone()));
        view! {
            <section class="card editor" aria-labelledby="editor-title">
                <h2 id="editor-title">{title}</h2>
                <TextField
                    form
                    key="name"
                    label="Short name"
                    hint="Letters, digits, dots, hyphens and underscores."
                />
                <TextField
                    form
                    key="model"
                    hint="A Hugging Face name, a folder on the server, or the name that the endpoint uses for it."
                />
                <ModelFields form prefix="model" />
                <div>
                    {saving.alert()}
                    <div class="actions">
                        <button class="primary" on:click=save>
                            {saving.label("Save", "Saving…")}
                        </button>
                        <button on:click=start_test>
                            {test.errand.label("Test the connection", "Testing…")}
                        </button>
                        <button
                            class="quiet"
                            hidden=move || original_name.read().is_none()
                            on:click=move |_| self.reset()
                        >
                            "Cancel"
                        </button>
                    </div>
                    {test.render(settings)}
                </div>
            </section>
        }
        .into_any()
    }
}
