//! The launch button, and the error that prevents a launch.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::fields::{Form, reveal};
use super::preview::Outlook;
use crate::address::{Address, run_path};
use crate::calls::{ask, launch_runs};
use crate::live::part;

#[component]
pub fn Launch(form: Form, outlook: Outlook) -> impl IntoView {
    let address = Address::current();
    let repeats = form.repeats();
    let is_launching = RwSignal::new(false);
    let launch = move |_| {
        let Some(spec) = form
            .read_spec_or_focus_error()
            .filter(|_| !is_launching.get())
        else {
            return;
        };
        is_launching.set(true);
        let seeds = (0..repeats.get())
            .map(|offset| spec.seed.wrapping_add(offset.into()))
            .collect();
        spawn_local(async move {
            match ask(launch_runs(spec, seeds)).await {
                _ if is_launching.is_disposed() => {}
                Ok(run) => address.go(run_path(run)),
                Err(failure) => {
                    is_launching.set(false);
                    outlook.failure.set(Some(failure));
                }
            }
        });
    };
    let first_error = part(form.spec, |spec| spec.as_ref().err()?.first().cloned());
    let error_notice = move || match first_error.get() {
        Some(error) => Some(
            view! {
                <p class="notice bad with-action">
                    <span>{format!("{}: {}", error.field_name, error.message)}</span>
                    <button on:click=move |_| _ = reveal(&error.key)>"Go to the field"</button>
                </p>
            }
            .into_any(),
        ),
        None => outlook
            .failure
            .get()
            .map(|failure| view! { <p class="notice bad">{failure.to_string()}</p> }.into_any()),
    };
    let destinations = Memo::new(move |_| {
        outlook
            .last
            .read()
            .as_ref()
            .map(|preview| preview.destinations.join(" and "))
            .unwrap_or_default()
    });
    let label = move || match repeats.get() {
        _ if is_launching.get() => "Launching…".to_owned(),
        ..=1 => "Launch the run".to_owned(),
        runs => format!("Launch {runs} runs"),
    };
    view! {
        <div class="launch">
            <div role="alert">{error_notice}</div>
            <p class="notice" hidden=move || destinations.read().is_empty()>
                {move || format!("Questions will leave this machine: they are sent to {}.", destinations.get())}
            </p>
            <button class="primary" on:click=launch>
                {label}
            </button>
        </div>
    }
}
