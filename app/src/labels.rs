//! Runs' names and tags, archiving and deleting.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use medladder_core::access::Role;
use medladder_core::labels::LabelChange;
use medladder_core::run::RunId;
use medladder_core::view::RunReport;

use crate::address::{Address, Query};
use crate::calls::ask;
use crate::calls::labels::{delete_run, label_run};
use crate::errand::Errand;
use crate::live::{Reload, part};
use crate::viewer::may;
use crate::widgets::Fold;

/// Leads to the runs that have it.
pub fn tag_link(tag: String) -> AnyView {
    let href = format!("/{}", Query::default().with("tag", &tag));
    view! {
        <a class="run-tag" href=href>
            {tag}
        </a>
    }
    .into_any()
}

/// Under a run's heading.
#[component]
pub fn RunLabels(report: Memo<RunReport>) -> impl IntoView {
    let tags = part(report, |report| report.summary.tags.clone());
    let archived = part(report, |report| report.summary.archived);
    let editor = may(Role::Member).then(|| editor(report, tags, archived));
    view! {
        <div class="run-labels">
            <p class="run-tags" hidden=move || tags.read().is_empty()>
                {move || tags.get().into_iter().map(tag_link).collect_view()}
            </p>
            {editor}
        </div>
        <p class="notice" hidden=move || !archived.get()>
            "This run is archived: it is hidden from the list of runs and the leaderboard. A member can restore it."
        </p>
    }
    .into_any()
}

fn editor(report: Memo<RunReport>, tags: Memo<Vec<String>>, archived: Memo<bool>) -> AnyView {
    let summary = report.read_untracked().summary.clone();
    let (id, name) = (summary.id, RwSignal::new(summary.name.unwrap_or_default()));
    let new_tags = RwSignal::new(String::new());
    let (Reload(reload), errand) = (expect_context(), Errand::new());
    let send = move |change: LabelChange| {
        let adds_tags = !change.add_tags.is_empty();
        errand.run(ask(label_run(id, change)), move |()| {
            if adds_tags {
                new_tags.set(String::new());
            }
            reload.notify();
        });
    };
    let rename = move || {
        send(LabelChange {
            name: Some(name.get()),
            ..LabelChange::default()
        })
    };
    let add_tags = move || {
        let typed = new_tags.get().replace(',', " ");
        send(LabelChange {
            add_tags: typed.split_whitespace().map(str::to_owned).collect(),
            ..LabelChange::default()
        })
    };
    let remover = move |tag: String| {
        let change = LabelChange {
            remove_tags: vec![tag.clone()],
            ..LabelChange::default()
        };
        let label = format!("Remove the tag {tag}");
        view! {
            <button class="run-tag" aria-label=label on:click=move |_| send(change.clone())>
                {tag}
            </button>
        }
    };
    let archive = move |_| {
        send(LabelChange {
            archived: Some(!archived.get()),
            ..LabelChange::default()
        })
    };
    let deletion = may(Role::Admin).then(|| deletion(id, errand));
    view! {
        <Fold id="labels" title="Name, tag or archive">
            <div class="card label-editor">
                <div>
                    {line("run-name", "Name", name, "Save the name", rename)}
                    <p class="note">"A run without a name is shown under its model's name."</p>
                </div>
                <div>
                    {line("run-tags", "New tags", new_tags, "Add", add_tags)} <p class="run-tags">
                        <For each=move || tags.get() key=Clone::clone children=remover />
                    </p>
                </div>
                <div>
                    <button on:click=archive>
                        {move || {
                            if archived.get() { "Restore this run" } else { "Archive this run" }
                        }}
                    </button>
                    <p class="note">
                        "Archiving can be undone. The run keeps its page, results and share links."
                    </p>
                </div>
                {deletion}
                {errand.alert()}
            </div>
        </Fold>
    }
    .into_any()
}

fn deletion(id: RunId, errand: Errand) -> AnyView {
    let (address, typed) = (Address::current(), RwSignal::new(String::new()));
    let delete = move || {
        errand.run(ask(delete_run(id, typed.get())), move |()| {
            address.go("/".to_owned())
        })
    };
    view! {
        <div class="deletion">
            {line(
                "run-deletion",
                &format!("Type {id} to delete this run"),
                typed,
                "Delete for good",
                delete,
            )}
            <p class="note">
                "This also deletes its results, comments and share links, and cannot be undone. Other runs keep the replies that they reused."
            </p>
        </div>
    }
    .into_any()
}

/// A field with its button.
fn line(
    id: &'static str,
    label: &str,
    text: RwSignal<String>,
    button: &'static str,
    submit: impl Fn() + 'static,
) -> AnyView {
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        submit();
    };
    view! {
        <form on:submit=submit>
            <label for=id>{label.to_owned()}</label>
            <input
                id=id
                type="text"
                autocomplete="off"
                value=text.get_untracked()
                prop:value=text
                on:input=move |event| text.set(event_target_value(&event))
            />
            <button>{button}</button>
        </form>
    }
    .into_any()
}
