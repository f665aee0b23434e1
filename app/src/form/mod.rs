//! The new-run form.

mod advanced;
mod basics;
mod draft;
mod fields;
mod launch;
mod model;
mod preview;
mod strategies;

use std::time::Duration;

pub use draft::TEMPLATES;
pub use fields::{Form, TextField, reveal};
use leptos::prelude::*;
use leptos_meta::Title;
use medladder_core::model::ModelSpec;
use medladder_core::spec::RunSpec;
use medladder_core::strategy::{LADDER, Strategy};
pub use model::ModelFields;

use crate::address::{Address, Query};
use crate::calls::{FormData, ask, load_form};
use crate::live::{Loading, PageData, live, part};
use crate::timer::Latest;

/// The URL's keys that are not fields.
const VIEW_KEYS: [&str; 3] = ["open", "preview", "from"];
/// Browsers limit how often the history may change.
const SAVING_PAUSE: Duration = Duration::from_millis(150);
/// The server refuses an address of 64 KiB.
const LONGEST_QUERY: usize = 60_000;

impl PageData for FormData {
    type Key = Option<String>;

    fn load(from: Self::Key) -> Loading<Self> {
        Box::pin(ask(load_form(from)))
    }

    fn stale_after(&self) -> Option<Duration> {
        None
    }
}

#[component]
pub fn FormPage() -> impl IntoView {
    let from = part(Address::current().query, |query| query.value("from"));
    view! {
        <Title text="New run" />
        {live(from, |data| view! { <RunForm data /> }.into_any())}
    }
}

fn build_default_spec(model: &str) -> RunSpec {
    RunSpec {
        model: ModelSpec::named(model),
        benchmarks: vec!["sample".to_owned()],
        strategies: LADDER.into_iter().filter_map(Strategy::preset).collect(),
        ..RunSpec::default()
    }
}

/// The URL holds the fields that differ from the form's start: the defaults, or the cloned run.
/// Returns whether they have outgrown it.
fn keep_in_url(draft: RwSignal<Query>, start: Memo<Query>, edits: Memo<Query>) -> Memo<bool> {
    let address = Address::current();
    let changes = Memo::new(move |_| draft::find_edits(&start.read(), &draft.read()));
    let is_too_long = part(changes, |changes| changes.to_string().len() > LONGEST_QUERY);
    let saved = StoredValue::new((start.get_untracked(), edits.get_untracked()));
    let latest = Latest::new();
    Effect::new(move || {
        let changes = changes.get();
        latest.after(SAVING_PAUSE, move |_| {
            if changes != edits.get_untracked() && !is_too_long.get_untracked() {
                saved.write_value().1 = changes.clone();
                address.replace(|mut query| {
                    query.0.retain(|key, _| VIEW_KEYS.contains(&key.as_str()));
                    query.0.extend(changes.0);
                    query
                });
            }
        });
    });
    // A link, Back or Forward changed the URL.
    Effect::new(move || {
        let current = (start.get(), edits.get());
        if current != *saved.read_value() {
            draft.set(draft::apply_edits(&current.0, &current.1));
            saved.set_value(current);
        }
    });
    is_too_long
}

#[component]
fn RunForm(data: Memo<FormData>) -> impl IntoView {
    let address = Address::current();
    let options = data.read_untracked().options.clone();
    let first_registered = options.models.first().map(|model| &model.name);
    let defaults = build_default_spec(first_registered.unwrap_or(&options.default_model));
    let default_fields = draft::write(&defaults);
    let start = part(data, move |data| {
        (data.cloned.as_ref()).map_or_else(|| default_fields.clone(), draft::write)
    });
    let form = Form::new(&defaults, start.into(), options.models);
    let edits = part(address.query, |query| query.clone().without(&VIEW_KEYS));
    form.draft.set(draft::apply_edits(
        &start.read_untracked(),
        &edits.read_untracked(),
    ));
    let is_too_long = keep_in_url(form.draft, start, edits);
    let outlook = preview::Outlook::follow(form);
    let origin = move || match address.query.read().value::<u64>("from") {
        Some(run) => {
            format!("A clone of run {run}, on the newest versions of its benchmarks and embedder.")
        }
        None => "The defaults give a short trial run. Your changes are saved in this page's URL."
            .to_owned(),
    };
    view! {
        <div class="page-head">
            <div>
                <h1>"New run"</h1>
                <p class="byline">{origin}</p>
            </div>
        </div>
        <p class="notice" hidden=move || !is_too_long.get()>
            "The templates and system prompts are too long to save in the page's URL. Reloading would lose your latest changes."
        </p>
        <div class="launchpad">
            <div>
                <div class="card settings">
                    <basics::Model form />
                    <basics::Benchmarks form choices=options.benchmarks outlook />
                    <strategies::Presets form />
                </div>
                <section class="card folds" aria-labelledby="advanced-title">
                    <div class="card-head">
                        <h2 id="advanced-title">"Advanced"</h2>
                    </div>
                    <advanced::Advanced form outlook />
                </section>
            </div>
            <section class="card outlook" aria-labelledby="outlook-title">
                <div class="card-head">
                    <h2 id="outlook-title">"Preview"</h2>
                    <span class="note" role="status">
                        {move || outlook.is_updating.get().then_some("Updating…")}
                    </span>
                </div>
                <preview::Estimates form outlook />
                <launch::Launch form outlook />
                <preview::Prompts outlook />
            </section>
        </div>
    }
}
