//! Importing a bank: the files, the pool and the name. The URL holds the request.

use std::time::Duration;

use leptos::prelude::*;
use leptos_meta::Title;
use medladder_core::format::bytes;
use medladder_core::limits::MAX_FILE_BYTES;
use medladder_core::view::banks::{BankListing, ImportPreview, ImportRequest, Upload};
use serde::{Deserialize, Serialize};
use web_sys::HtmlInputElement;

use super::bank_path;
use super::file::FileCard;
use super::findings::findings;
use super::pool::Pool;
use crate::address::{Address, Query};
use crate::calls::banks::{import_bank, list_import_targets, preview_import, upload};
use crate::calls::{Failure, ask};
use crate::errand::Errand;
use crate::live::{Loading, PageData, live, part};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Staged {
    /// That the preview is of.
    request: ImportRequest,
    /// Absent until there is a file. An upload that has expired must not take the form away.
    preview: Option<Result<ImportPreview, Failure>>,
    banks: Vec<BankListing>,
}

impl PageData for Staged {
    type Key = ImportRequest;

    fn load(request: ImportRequest) -> Loading<Self> {
        Box::pin(async move {
            let preview = match request.scored_upload.is_empty() {
                true => None,
                false => Some(ask(preview_import(request.clone())).await),
            };
            Ok(Self {
                request,
                preview,
                banks: ask(list_import_targets()).await?,
            })
        })
    }

    fn stale_after(&self) -> Option<Duration> {
        None
    }
}

fn request_in(query: &Query) -> ImportRequest {
    serde_json::from_str(query.text("request")).unwrap_or_default()
}

pub fn change(address: Address, edit: impl FnOnce(&mut ImportRequest)) {
    address.replace(|query| {
        let mut request = request_in(&query);
        edit(&mut request);
        query.with(
            "request",
            serde_json::to_string(&request).unwrap_or_default(),
        )
    });
}

#[component]
pub fn ImportPage() -> impl IntoView {
    view! {
        <Title text="Import questions" />
        {live(
            part(Address::current().query, request_in),
            |staged| view! { <Import staged /> }.into_any(),
        )}
    }
}

#[component]
fn Import(staged: Memo<Staged>) -> impl IntoView {
    let address = Address::current();
    let request = part(address.query, request_in);
    let is_updating = Memo::new(move |_| staged.read().request != *request.read());
    let preview = part(staged, |staged| staged.preview.clone()?.ok());
    let take_scored = move |upload: Upload| {
        change(address, |request| {
            (request.scored_upload, request.settings.scored_file) = (upload.id, Default::default())
        });
    };
    view! {
        <nav class="crumbs" aria-label="Breadcrumb">
            <a href="/benchmarks">"Benchmarks"</a>
            <span>"Import"</span>
        </nav>
        <div class="page-head">
            <div>
                <h1>"Import questions"</h1>
                <p class="byline">
                    "Check the preview, then press Import. A file with any invalid row is not imported."
                </p>
            </div>
        </div>
        <div class="launchpad">
            <div aria-busy=move || is_updating.get().to_string()>
                <div class="card settings">
                    <FilePicker id="scored-file" label="Scored questions" on_upload=take_scored />
                    <Pool request banks=part(staged, |staged| staged.banks.clone()) />
                </div>
                <FileCard
                    is_pool=false
                    file=part(preview, |preview| Some(preview.as_ref()?.scored_file.clone()))
                    request
                />
                <FileCard
                    is_pool=true
                    file=part(preview, |preview| preview.as_ref()?.pool_file.clone())
                    request
                />
            </div>
            <section class="card outlook" aria-labelledby="bank-title">
                <div class="card-head">
                    <h2 id="bank-title">"New benchmark"</h2>
                    <span class="note" role="status">
                        {move || is_updating.get().then_some("Reading…")}
                    </span>
                </div>
                {move || findings(staged.get().preview)}
                <Finish
                    staged
                    is_ready=Memo::new(move |_| {
                        !is_updating.get()
                            && preview.read().as_ref().is_some_and(|preview| preview.bank.is_some())
                    })
                />
            </section>
        </div>
    }
}

#[component]
pub fn FilePicker(
    id: &'static str,
    label: &'static str,
    on_upload: impl Fn(Upload) + Copy + 'static,
) -> impl IntoView {
    let errand = Errand::new();
    let send = move |event| {
        let input: HtmlInputElement = event_target(&event);
        match input.files().and_then(|files| files.get(0)) {
            Some(file) if file.size() > MAX_FILE_BYTES as f64 => errand.refuse(format!(
                "{} is larger than the limit of {}.",
                file.name(),
                bytes(MAX_FILE_BYTES)
            )),
            Some(file) => errand.run(upload(file), on_upload),
            None => {}
        }
    };
    // So that choosing the same file again, once mended, is a change.
    let empty = |event: web_sys::MouseEvent| event_target::<HtmlInputElement>(&event).set_value("");
    view! {
        <div class="field">
            <label for=id>{label}</label>
            <input id=id type="file" on:click=empty on:change=send />
            <p class="note" role="status">
                {errand
                    .label(
                        "CSV, TSV, xlsx, JSON, JSON Lines or Parquet, gzipped or not.",
                        "Uploading…",
                    )}
            </p>
            {errand.alert()}
        </div>
    }
}

/// A file's name without its endings, as far as it can name a bank.
fn suggested_name(file_name: &str) -> String {
    let stem = file_name
        .split('.')
        .next()
        .unwrap_or_default()
        .to_lowercase();
    Vec::from_iter(
        stem.split(|character: char| !character.is_alphanumeric())
            .filter(|word| !word.is_empty()),
    )
    .join("-")
}

#[component]
fn Finish(staged: Memo<Staged>, is_ready: Memo<bool>) -> impl IntoView {
    let (address, errand) = (Address::current(), Errand::new());
    let typed =
        move |key: &'static str| RwSignal::new(address.query.read_untracked().text(key).to_owned());
    let (typed_name, credit) = (typed("name"), typed("credit"));
    let suggestion = part(staged, |staged| match &staged.preview {
        Some(Ok(preview)) => suggested_name(&preview.scored_file.file_name),
        _ => String::new(),
    });
    let name = Memo::new(move |_| {
        Some(typed_name.read().trim().to_owned())
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| suggestion.get())
    });
    let is_taken = move || {
        staged
            .read()
            .banks
            .iter()
            .any(|bank| bank.name == *name.read())
    };
    let import = move |_| {
        let mut request = staged.get().request;
        request.settings.credit =
            Some(credit.read().trim().to_owned()).filter(|credit| !credit.is_empty());
        errand.run(ask(import_bank(name.get(), request)), move |name| {
            address.go(bank_path(&name))
        });
    };
    let input = move |key: &'static str,
                      label: &'static str,
                      text: RwSignal<String>,
                      placeholder: Signal<String>| {
        view! {
            <div class="field">
                <label for=key>{label}</label>
                <input
                    id=key
                    type="text"
                    autocomplete="off"
                    placeholder=placeholder
                    value=text.get_untracked()
                    on:input=move |event| text.set(event_target_value(&event))
                    on:change=move |_| {
                        address.replace(|query| query.with(key, text.get_untracked()))
                    }
                />
            </div>
        }
    };
    view! {
        <div class="launch editor">
            {input("name", "Name", typed_name, suggestion.into())}
            {input(
                "credit",
                "Credit",
                credit,
                "Who made the questions, and their licence".to_owned().into(),
            )} <div>
                <p class="notice" hidden=move || !is_taken()>
                    "A benchmark with this name exists. Importing adds a new version of it; earlier runs keep the version that they used."
                </p>
                {errand.alert()}
                <button class="primary" disabled=move || !is_ready.get() on:click=import>
                    {errand.label("Import", "Importing…")}
                </button>
            </div>
        </div>
    }
}
