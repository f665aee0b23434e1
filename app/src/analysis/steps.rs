//! Queues the probes that an analysis needs, and shows how far they are.

use leptos::html::Input;
use leptos::prelude::*;
use medladder_core::access::Role;
use medladder_core::analysis::{Presentation, Step};
use medladder_core::probes::ProbeSettings;
use medladder_core::run::Status;

use crate::calls::analysis::{pause_probe, queue_probe, retry_probe};
use crate::calls::ask;
use crate::errand::Errand;
use crate::live::{Reload, item, part};
use crate::viewer::may;
use crate::widgets::StatusBadge;

pub fn steps(data: Memo<Presentation>) -> AnyView {
    let steps = part(data, |data| data.steps.clone());
    let is_pair = part(data, |data| data.sides.len() > 1);
    let one = move |first: Step| {
        let key = (first.run, first.kind);
        let find = move |steps: &Vec<Step>| {
            steps
                .iter()
                .find(|step| (step.run, step.kind) == key)
                .cloned()
        };
        step(item(steps, first, find), is_pair.get_untracked())
    };
    view! { <For each=move || steps.get() key=|step| (step.run, step.kind) children=one /> }
        .into_any()
}

/// Shown while it has a value.
fn setting(label: &str, field: NodeRef<Input>, value: Memo<Option<String>>) -> AnyView {
    view! {
        <label hidden=move || {
            value.read().is_none()
        }>
            {label.to_owned()}
            <input
                type="text"
                inputmode="decimal"
                value=value.get_untracked()
                prop:value=move || value.get().unwrap_or_default()
                node_ref=field
            />
        </label>
    }
    .into_any()
}

fn step(step: Memo<Step>, is_pair: bool) -> AnyView {
    let Step {
        run, kind, name, ..
    } = step.get_untracked();
    let (errand, Reload(reload)) = (Errand::new(), expect_context());
    let (status, progress) = (
        part(step, |step| step.status),
        part(step, |step| step.progress),
    );
    let percent = part(step, |step| {
        step.beginning_percent.map(|value| value.to_string())
    });
    let cap = part(step, |step| {
        step.spending_cap.map(|value| value.to_string())
    });
    let cap_label = match step.read_untracked().currency {
        Some(currency) => format!("Spending cap in {currency}"),
        None => "Spending cap".to_owned(),
    };
    let (percent_field, cap_field) = (NodeRef::new(), NodeRef::new());
    let typed = |field: NodeRef<Input>, shown: Memo<Option<String>>| {
        shown
            .get_untracked()
            .and(field.get_untracked())
            .map(|field| field.value().trim().to_owned())
    };
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let done = move |()| reload.notify();
        if status.get_untracked().is_some_and(Status::is_active) {
            return errand.run(ask(pause_probe(run, kind)), done);
        }
        let beginning = typed(percent_field, percent)
            .map(|text| text.parse())
            .transpose();
        match (
            beginning,
            typed(cap_field, cap).map(|text| text.parse()).transpose(),
        ) {
            (Ok(beginning_percent), Ok(spending_cap)) => {
                let settings = ProbeSettings {
                    beginning_percent,
                    spending_cap,
                };
                errand.run(ask(queue_probe(run, kind, settings)), done);
            }
            (Err(_), _) => errand.refuse("The split point must be a whole number from 1 to 99."),
            (_, Err(_)) => errand.refuse("The spending cap must be a number."),
        }
    };
    let title = if is_pair {
        format!("{name}, run {run}")
    } else {
        name.clone()
    };
    let label = title.clone();
    let action = move || match status.get() {
        None => name.clone(),
        Some(Status::Finished) => "Test at this split".to_owned(),
        Some(status) if status.is_active() => "Pause".to_owned(),
        Some(_) => "Resume".to_owned(),
    };
    let is_final = move || status.get() == Some(Status::Finished) && percent.read().is_none();
    let retry_label = part(step, |step| step.retry_label.clone());
    let retry = move |_| errand.run(ask(retry_probe(run, kind)), move |()| reload.notify());
    let controls = match may(Role::Member) {
        true => view! {
            <form class="actions" on:submit=submit>
                {setting("Split point, % of words", percent_field, percent)}
                {setting(&cap_label, cap_field, cap)}
                <button class:primary=move || status.read().is_none() hidden=is_final>
                    {action}
                </button>
                <button type="button" hidden=move || retry_label.read().is_none() on:click=retry>
                    {retry_label}
                </button>
            </form>
        }
        .into_any(),
        false => view! { <p class="note">"A member of the team can run this step."</p> }.into_any(),
    };
    let counts = move || progress.get().filter(|&(_, total)| total > 0);
    view! {
        <div class="step" role="group" aria-label=label>
            <div>
                <strong>{title}</strong>
                {move || status.get().map(|status| view! { <StatusBadge status /> })}
                <p class="note">{move || step.read().words.clone()}</p>
            </div>
            {controls}
            <progress
                aria-label="Progress of this step"
                hidden=move || progress.read().is_none()
                max=move || counts().map(|(_, total)| total)
                value=move || counts().map(|(done, _)| done)
            ></progress>
            <div role="status">
                {move || {
                    step.read().note.clone().map(|note| view! { <p class="notice">{note}</p> })
                }}
            </div>
            {errand.alert()}
        </div>
    }
    .into_any()
}
