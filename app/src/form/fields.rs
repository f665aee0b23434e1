//! The form's state, and the controls that edit one field of it.

use std::fmt::Display;

use leptos::prelude::*;
use medladder_core::spec::RunSpec;
use medladder_core::view::RegisteredModel;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::draft::{self, FieldError, MODEL_KEYS, get_label};
use crate::address::Query;
use crate::live::part;
use crate::widgets::Select;

#[derive(Clone, Copy)]
pub struct Form {
    /// Views read it through memos only: it changes as the page is left, when their signals are gone.
    pub draft: RwSignal<Query>,
    pub defaults: StoredValue<Query>,
    /// The fields before the user's edits: the defaults, or a cloned run's.
    pub start: Signal<Query>,
    pub registered: StoredValue<Vec<RegisteredModel>>,
    /// The fields of the registered models that the draft names. They apply where the draft's are empty.
    pub inherited: Memo<Query>,
    pub spec: Memo<Result<RunSpec, Vec<FieldError>>>,
}

fn find_inherited_fields(draft: &Query, registered: &[RegisteredModel]) -> Query {
    let mut inherited = Query::default();
    for key in MODEL_KEYS {
        let has_endpoint = !draft.text(&format!("{key}.endpoint")).trim().is_empty();
        if let Some(model) = RegisteredModel::find(registered, draft.text(key).trim(), has_endpoint)
        {
            draft::write_model(&mut inherited, key, &model.spec);
            inherited.set(key, &model.name);
        }
    }
    inherited
}

impl Form {
    pub fn new(defaults: &RunSpec, start: Signal<Query>, registered: Vec<RegisteredModel>) -> Self {
        let defaults = draft::write(defaults);
        let (draft, registered) = (
            RwSignal::new(defaults.clone()),
            StoredValue::new(registered),
        );
        Self {
            draft,
            defaults: StoredValue::new(defaults),
            start,
            registered,
            inherited: Memo::new(move |_| {
                find_inherited_fields(&draft.read(), &registered.read_value())
            }),
            spec: Memo::new(move |_| draft::read(&draft.read())),
        }
    }

    pub fn read_spec_or_focus_error(self) -> Option<RunSpec> {
        let focus =
            |errors: &Vec<FieldError>| _ = errors.first().and_then(|error| reveal(&error.key));
        self.spec.get_untracked().inspect_err(focus).ok()
    }

    /// Whether any of the fields has a value, entered or inherited.
    pub fn has_any_value(self, keys: Vec<String>) -> Memo<bool> {
        Memo::new(move |_| {
            let (draft, inherited) = (self.draft.read(), self.inherited.read());
            (keys.iter())
                .any(|key| !draft.text(key).trim().is_empty() || !inherited.text(key).is_empty())
        })
    }

    /// What applies while the field is empty.
    fn get_placeholder(self, key: &str, fallback: Signal<String>) -> Memo<Option<String>> {
        let key = key.to_owned();
        Memo::new(move |_| {
            let inherited = self.inherited.read().value(&key);
            inherited.or_else(|| Some(fallback.get()).filter(|text| !text.is_empty()))
        })
    }

    pub fn fill(self, spec: &RunSpec) {
        self.draft.set(draft::write(spec));
    }

    /// How many seeds to run, counting up from the form's own.
    pub fn repeats(self) -> Memo<u8> {
        part(self.text("repeats"), |text| {
            text.trim().parse().unwrap_or(1)
        })
    }

    pub fn text(self, key: impl Into<String>) -> Memo<String> {
        let key = key.into();
        Memo::new(move |_| self.draft.read().text(&key).to_owned())
    }

    pub fn list(self, key: &'static str) -> Memo<Vec<String>> {
        Memo::new(move |_| self.draft.read().list(key))
    }

    pub fn set(self, key: &str, value: impl ToString) {
        let mut draft = self.draft.write();
        if MODEL_KEYS.contains(&key) {
            let start = self.start.read_untracked();
            let mut edits = draft::find_edits(&start, &draft);
            edits.set(key, value);
            *draft = draft::apply_edits(&start, &edits);
        } else {
            draft.set(key, value);
        }
    }

    pub fn edit_list(self, key: &str, edit: impl FnOnce(&mut Vec<String>)) {
        let mut list = self.draft.read_untracked().list(key);
        edit(&mut list);
        self.set(key, list.join(","));
    }

    /// For a folded section: whether its fields, given by prefix, need a look.
    pub fn gist(self, prefixes: &'static [&'static str], usual: &'static str) -> Memo<String> {
        let is_inside = move |key: &str| prefixes.iter().any(|prefix| key.starts_with(prefix));
        Memo::new(move |_| {
            let defaults = self.defaults.read_value();
            let changed = self
                .draft
                .read()
                .0
                .iter()
                .filter(|(key, value)| is_inside(key) && defaults.text(key) != *value)
                .count();
            match (&*self.spec.read(), changed) {
                (Err(errors), _) if errors.iter().any(|error| is_inside(&error.key)) => {
                    "Has an invalid value".to_owned()
                }
                (_, 0) => usual.to_owned(),
                (_, changed) => format!("{changed} changed"),
            }
        })
    }

    fn find_error(self, key: String) -> Memo<Option<String>> {
        part(self.spec, move |spec| {
            Some(
                spec.as_ref()
                    .err()?
                    .iter()
                    .find(|error| error.key == key)?
                    .message
                    .clone(),
            )
        })
    }
}

fn field_id(key: &str) -> String {
    format!("field-{key}")
}

/// Opens the field's fold, if it has one, and puts the cursor in the field.
pub fn reveal(key: &str) -> Option<()> {
    let field: HtmlElement = document()
        .get_element_by_id(&field_id(key))?
        .dyn_into()
        .ok()?;
    if let Ok(Some(fold)) = field.closest("details") {
        fold.set_attribute("open", "").ok()?;
    }
    field.focus().ok()
}

fn help_id(key: &str) -> String {
    format!("help-{key}")
}

fn render_field(
    form: Form,
    key: &str,
    label: Option<&'static str>,
    hint: Signal<String>,
    control: AnyView,
) -> AnyView {
    let error = form.find_error(key.to_owned());
    view! {
        <div class="field">
            <label for=field_id(key)>{label.unwrap_or_else(|| get_label(key))}</label>
            {control}
            <p id=help_id(key) class="note" class:mistake=move || error.read().is_some()>
                {move || error.get().unwrap_or_else(|| hint.get())}
            </p>
        </div>
    }
    .into_any()
}

/// Numbers too: an `<input type="number">` would hide what was mistyped.
#[component]
pub fn TextField(
    form: Form,
    #[prop(into)] key: String,
    /// Replaces the key's usual label.
    #[prop(optional)]
    label: Option<&'static str>,
    #[prop(optional, into)] hint: Signal<String>,
    #[prop(optional, into)] placeholder: Signal<String>,
    /// The keyboard that a phone should offer.
    #[prop(optional)]
    mode: Option<&'static str>,
    /// The id of a `datalist` with suggestions.
    #[prop(optional)]
    suggestions: Option<&'static str>,
) -> impl IntoView {
    let (text, error, own) = (form.text(&key), form.find_error(key.clone()), key.clone());
    let control = view! {
        <input
            id=field_id(&key)
            type="text"
            inputmode=mode
            list=suggestions
            placeholder=form.get_placeholder(&key, placeholder)
            autocomplete="off"
            autocapitalize="off"
            spellcheck="false"
            aria-describedby=help_id(&key)
            aria-invalid=move || error.read().is_some().then_some("true")
            value=text.get_untracked()
            prop:value=text
            on:input=move |event| form.set(&own, event_target_value(&event))
        />
    };
    render_field(form, &key, label, hint, control.into_any())
}

/// Its text is set by script only, since leptos does not escape a `textarea`'s content.
#[component]
pub fn LongTextField(
    form: Form,
    #[prop(into)] key: String,
    /// Replaces the key's usual label.
    #[prop(optional)]
    label: Option<&'static str>,
    hint: &'static str,
) -> impl IntoView {
    let (text, error, own) = (form.text(&key), form.find_error(key.clone()), key.clone());
    let control = view! {
        <textarea
            id=field_id(&key)
            spellcheck="false"
            placeholder=form.get_placeholder(&key, Signal::default())
            aria-describedby=help_id(&key)
            aria-invalid=move || error.read().is_some().then_some("true")
            prop:value=text
            on:input=move |event| form.set(&own, event_target_value(&event))
        ></textarea>
    };
    render_field(form, &key, label, hint.into(), control.into_any())
}

#[component]
pub fn ChoiceField(
    form: Form,
    #[prop(into)] key: String,
    #[prop(optional)] hint: &'static str,
    options: Vec<(String, String)>,
) -> impl IntoView {
    let own = key.clone();
    let options = part(
        form.get_placeholder(&key, Signal::default()),
        move |inherited| {
            let mut options = options.clone();
            if let (Some((_, unset_label)), Some(inherited)) = (options.first_mut(), inherited) {
                *unset_label = format!("As registered: {inherited}");
            }
            options
        },
    );
    let control = view! {
        <Select
            id=field_id(&key)
            options
            value=form.text(&key)
            on_choice=move |value| form.set(&own, value)
        />
    };
    render_field(form, &key, None, hint.into(), control.into_any())
}

/// Options that are labelled with their values, after an empty one if `unset` labels it.
pub fn list_variants(unset: Option<&str>, all: &[impl Display]) -> Vec<(String, String)> {
    let unset = unset.map(|label| (String::new(), label.to_owned()));
    unset
        .into_iter()
        .chain(
            all.iter()
                .map(|variant| (variant.to_string(), variant.to_string())),
        )
        .collect()
}

pub fn labelled(options: &[(&str, &str)]) -> Vec<(String, String)> {
    options
        .iter()
        .map(|&(value, label)| (value.to_owned(), label.to_owned()))
        .collect()
}

#[component]
pub fn Switch(form: Form, key: String) -> impl IntoView {
    let label = get_label(&key);
    let is_on = part(form.text(&key), |text| text == "true");
    view! {
        <label class="switch">
            <input
                id=field_id(&key)
                type="checkbox"
                checked=is_on.get_untracked()
                prop:checked=is_on
                on:change=move |event| form.set(&key, event_target_checked(&event))
            />
            {label}
        </label>
    }
}

/// One item of a list field. `usual_order` decides where it goes when it is ticked.
#[component]
pub fn Pick(
    form: Form,
    key: &'static str,
    item: String,
    usual_order: Vec<String>,
    #[prop(into)] title: Signal<String>,
    #[prop(into)] about: Signal<String>,
) -> impl IntoView {
    let item = StoredValue::new(item);
    let is_on = part(form.list(key), move |list| {
        list.contains(&item.read_value())
    });
    let toggle = move |event| {
        let rank = |name: &String| usual_order.iter().position(|usual| usual == name);
        let item = item.get_value();
        form.edit_list(key, |list| {
            list.retain(|other| *other != item);
            if event_target_checked(&event) {
                let before = list
                    .iter()
                    .rposition(|other| rank(other).is_some() && rank(other) < rank(&item));
                list.insert(before.map_or(0, |before| before + 1), item);
            }
        });
    };
    view! {
        <label class="pick">
            <input
                type="checkbox"
                checked=is_on.get_untracked()
                prop:checked=is_on
                on:change=toggle
            />
            <strong>{title}</strong>
            " "
            <span class="note">{about}</span>
        </label>
    }
}

#[component]
pub fn SamplingFields(form: Form, prefix: String) -> impl IntoView {
    view! {
        <TextField form key=format!("{prefix}.temperature") mode="decimal" />
        <TextField
            form
            key=format!("{prefix}.top_k")
            hint="0 keeps every token."
            mode="numeric"
        />
        <TextField form key=format!("{prefix}.top_p") mode="decimal" />
    }
}
