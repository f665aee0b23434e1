//! A run's name and state, and what can be done with it.

use leptos::prelude::*;

use medladder_core::run::Status;
use medladder_core::spec::Profile;
use medladder_core::strategy::Scoring;
use medladder_core::view::RunReport;

use super::failed_questions::render_block_button;
use super::spending::{SpendingCap, describe_usage};
use crate::address::{Address, own, run_path};
use crate::calls::{Command, ask, command_run};
use crate::errand::Errand;
use crate::labels::RunLabels;
use crate::live::{Reload, part};
use crate::team::ShareButton;
use crate::viewer::may;
use crate::widgets::{ConfirmButton, RunProgress, StatusBadge, run_title};
use medladder_core::access::{Role, Subject};
use medladder_core::format::moment;

const EXPORTS: [(&str, &str); 8] = [
    ("export?format=html", "Report as one HTML file"),
    ("export?format=csv", "Results as CSV"),
    ("export?format=jsonl", "Results with prompts as JSONL"),
    ("export?format=markdown", "Scores as Markdown"),
    ("export?format=latex", "Scores as LaTeX"),
    ("export?format=svg", "Chart as SVG"),
    ("export?format=png", "Chart as PNG"),
    ("export?format=analyses", "Analyses as JSON"),
];
const SPECIFICATION: (&str, &str) = ("spec", "Specification as JSON");

#[component]
pub fn Header(report: Memo<RunReport>) -> impl IntoView {
    let RunReport {
        summary,
        spec,
        provenance,
        is_reparsed,
        is_source_run_deleted,
        ..
    } = report.get_untracked();
    let id = summary.id;
    let run = part(report, |report| report.summary.clone());
    let title = part(run, |run| run_title(run.name.as_deref(), &run.model));
    let model = part(run, move |run| {
        (title.get() != run.model).then(|| run.model.clone())
    });
    let (may_steer, is_in_team) = (may(Role::Member), may(Role::Reviewer));
    let status = part(run, |run| run.status);
    let note = part(run, |run| run.note.clone());

    let (address, Reload(reload)) = (Address::current(), expect_context());
    let errand = Errand::new();
    let send = move |command| {
        errand.run(ask(command_run(id, command)), move |next| {
            if next == id {
                reload.notify()
            } else {
                address.go(run_path(next))
            }
        })
    };
    let can_resume = move || status.get().can_resume();
    let has_replies = spec
        .strategies
        .iter()
        .any(|strategy| strategy.scoring == Scoring::Generate);
    let steering = move || {
        view! {
            <button
                class:primary=can_resume
                hidden=move || status.get() == Status::Finished
                on:click=move |_| send(if can_resume() { Command::Resume } else { Command::Pause })
            >
                {move || if can_resume() { "Resume" } else { "Pause" }}
            </button>
            <Show when=move || status.get().can_cancel()>
                <ConfirmButton
                    label="Cancel"
                    question=format!("Cancel run {id}? It stops now, and keeps its results so far.")
                    confirm_label="Cancel the run"
                    on_confirm=move |()| send(Command::Cancel)
                />
            </Show>
            <a class="button" href=format!("/new?from={id}")>
                "Clone"
            </a>
            <button
                hidden=move || status.get() != Status::Finished || !has_replies
                title="Creates a new run that scores the stored replies with the current answer parser, without calling the model"
                on:click=move |_| send(Command::Reparse)
            >
                "Parse again"
            </button>
        }
    };
    let exports = EXPORTS
        .into_iter()
        .chain(is_in_team.then_some(SPECIFICATION));
    let export = |(path, label)| {
        view! {
            <li>
                <a download="" href=own(format!("/api/v1/runs/{id}/{path}"))>
                    {label}
                </a>
            </li>
        }
    };
    view! {
        <div class="page-head run-head">
            <div>
                <h1>{title}</h1>
                <p class="byline">
                    <span role="status">
                        <StatusBadge status />
                    </span>
                    <span>{format!("Run {id}")}</span>
                    {move || model.get().map(|model| view! { <span>{model}</span> })}
                    <span>{moment(summary.created_at)}</span>
                    {(spec.profile == Profile::Paper)
                        .then(|| view! { <span class="tag">"paper profile"</span> })}
                    {(is_reparsed && provenance.reparsed_from.is_none())
                        .then(|| view! { <span class="tag">"parsed again"</span> })}
                    {provenance
                        .reparsed_from
                        .map(|from| {
                            let href = (!is_source_run_deleted).then(|| run_path(from));
                            let suffix = if is_source_run_deleted { " (deleted)" } else { "" };
                            view! {
                                <span>
                                    "Replies of " <a href=href>{format!("run {from}{suffix}")}</a>
                                    ", parsed again"
                                </span>
                            }
                        })}
                </p>
                <p class="note usage">{move || report.with(|report| describe_usage(report.usage, report.spec.get_currency()))}</p>
            </div>
            <div class="actions">
                {may_steer.then(steering)}
                {is_in_team
                    .then(|| {
                        view! {
                            <a class="button" href=format!("/compare?a={id}")>
                                "Compare"
                            </a>
                        }
                    })} <ShareButton subject=Subject::Run(id) /> <details class="exports">
                    <summary class="button">"Export"</summary>
                    <ul>{exports.map(export).collect_view()}</ul>
                </details>
            </div>
        </div>
        <RunLabels report />
        {errand.alert()}
        {move || {
            note.get()
                .map(|note| {
                    view! {
                        <p class="notice" class:bad=move || status.get() == Status::Failed>
                            {note}
                        </p>
                    }
                })
        }}
        {may_steer.then(|| render_block_button(report, Callback::new(send)))}
        {move || {
            report.read().sampling_caveat().map(|caveat| view! { <p class="notice">{caveat}</p> })
        }}
        {may_steer.then(|| view! { <SpendingCap report /> })}
        <RunProgress run />
    }
}
