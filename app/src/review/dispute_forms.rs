//! The forms that flag a question and rule on it.

use leptos::prelude::*;
use medladder_core::question::Choice;
use medladder_core::review::{Dispute, FlagKind, NewFlag, NewRuling, QuestionPlace, RulingKind};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::draft::Draft;
use super::forms::{Binding, form, key_picker, line, radios};
use crate::calls::review::{Edit, edit_review, rule};
use crate::calls::{Answer, ask};
use crate::errand::Errand;
use crate::live::{Value, part};

pub const FLAG_FORM: &str = "flag-form";

/// A form's value: its draft if it was edited, and otherwise its default.
#[derive(Clone)]
struct FormState<T: Value> {
    draft: Draft,
    value: Memo<T>,
    errand: Errand,
    was_sent: RwSignal<bool>,
    /// The unedited form would only overwrite what was already submitted.
    is_disabled: Memo<bool>,
}

impl<T: Value> Copy for FormState<T> {}

impl<T: Value + Serialize + DeserializeOwned> FormState<T> {
    /// `has_submission`: the server has a flag or ruling that the unedited form must not replace.
    fn new(draft_name: String, default: Memo<T>, has_submission: Memo<bool>) -> Self {
        let (draft, was_sent) = (Draft::new(draft_name), RwSignal::new(false));
        // `was_sent` covers the time until the submission has been loaded back.
        Effect::watch(
            move || has_submission.get(),
            move |_, _, _| was_sent.set(false),
            false,
        );
        Self {
            draft,
            value: Memo::new(move |_| draft.get_json().unwrap_or_else(|| default.get())),
            errand: Errand::new(),
            was_sent,
            is_disabled: Memo::new(move |_| {
                draft.text.read().is_empty() && (was_sent.get() || has_submission.get())
            }),
        }
    }

    fn bind_field<F: Value>(self, select: fn(&mut T) -> &mut F) -> Binding<F> {
        Binding {
            value: Signal::derive(move || select(&mut self.value.get()).clone()),
            on_change: Callback::new(move |field| {
                let mut value = self.value.get_untracked();
                *select(&mut value) = field;
                self.draft.save_json(&value);
            }),
        }
    }

    fn submit(self, request: impl Future<Output = Answer<()>> + 'static, reload: Trigger) {
        if !self.is_disabled.get_untracked() {
            self.errand
                .run(self.draft.clear_on_success(request), move |()| {
                    self.was_sent.set(true);
                    reload.notify();
                });
        }
    }
}

/// `aria-disabled` keeps the focus on the button, so that Enter does not reach the queue's shortcuts.
fn render_footer(
    label: &'static str,
    warning: Memo<Option<String>>,
    draft: Draft,
    errand: Errand,
    is_disabled: Memo<bool>,
) -> AnyView {
    view! {
        {errand.alert()}
        {move || warning.get().map(|text| view! { <p class="note">{text}</p> })}
        <div class="actions">
            <button type="submit" aria-disabled=move || is_disabled.get().then_some("true")>
                {label}
            </button>
            <span class="note" hidden=move || draft.text.read().is_empty()>
                "Draft, not submitted yet"
            </span>
        </div>
    }
    .into_any()
}

fn render_key_picker(
    legend: Signal<&'static str>,
    option_count: usize,
    keys: Binding<Vec<Choice>>,
    is_visible: Memo<bool>,
) -> AnyView {
    view! { <div hidden=move || !is_visible.get()>{key_picker(legend, option_count, keys)}</div> }
        .into_any()
}

pub fn render_flag_form(
    place: QuestionPlace,
    dispute: Memo<Dispute>,
    option_count: usize,
    reload: Trigger,
) -> AnyView {
    let own_open_kinds = part(dispute, |dispute| {
        let flags = dispute
            .flags
            .iter()
            .filter(|flag| flag.is_own && flag.is_open);
        Vec::from_iter(flags.map(|flag| flag.kind))
    });
    let state = FormState::new(
        format!("flag/{}", dispute.read_untracked().question_id),
        Memo::new(|_| NewFlag {
            kind: FlagKind::Miskeyed,
            keys: Vec::new(),
            note: String::new(),
        }),
        part(own_open_kinds, |kinds| !kinds.is_empty()),
    );
    let has_keys = part(state.value, |flag| flag.kind != FlagKind::Incomplete);
    let submit = move || {
        let mut flag = state.value.get_untracked();
        flag.keys.retain(|_| has_keys.get_untracked());
        state.submit(ask(edit_review(Edit::Flag(place.clone(), flag))), reload);
    };
    let kinds = [
        (FlagKind::Miskeyed, "Miskeyed (wrong answer key)"),
        (FlagKind::Ambiguous, FlagKind::Ambiguous.label()),
        (FlagKind::Incomplete, FlagKind::Incomplete.label()),
    ];
    let legend = Signal::derive(move || match state.value.read().kind {
        FlagKind::Miskeyed => "Correct answer (leave empty if no option is correct)",
        _ => "Options that could be correct",
    });
    let warning = part(state.value, move |flag| {
        let is_replacing = own_open_kinds.read().contains(&flag.kind);
        is_replacing.then(|| {
            format!(
                "Submitting replaces your open “{}” flag.",
                flag.kind.label()
            )
        })
    });
    let kind = state.bind_field(|flag| &mut flag.kind);
    let fields = view! {
        <div id=FLAG_FORM>{radios("The question is", "flag-kind".to_owned(), kind, &kinds)}</div>
        {render_key_picker(legend, option_count, state.bind_field(|flag| &mut flag.keys), has_keys)}
        {line("Reason", state.bind_field(|flag| &mut flag.note))}
        {render_footer("Flag", warning, state.draft, state.errand, state.is_disabled)}
    };
    form(submit, fields.into_any())
}

/// The ruling in force, so that closing a later flag keeps it, or else the latest open flag's proposal.
fn suggest_ruling(dispute: &Dispute) -> NewRuling {
    let open_flag = dispute.flags.iter().rfind(|flag| flag.is_open);
    let (kind, keys) = match (dispute.rulings.last(), open_flag) {
        (Some(ruling), _) => (ruling.kind, ruling.keys.clone()),
        (None, Some(flag)) if flag.keys.is_empty() => (RulingKind::Exclude, Vec::new()),
        (None, Some(flag)) => (RulingKind::Rekey, flag.keys.clone()),
        (None, None) => (RulingKind::Rekey, Vec::new()),
    };
    NewRuling {
        question_id: dispute.question_id,
        kind,
        keys,
        note: String::new(),
    }
}

pub fn render_ruling_form(dispute: Memo<Dispute>, option_count: usize, reload: Trigger) -> AnyView {
    let name = format!("ruling-{}", dispute.read_untracked().question_id);
    let is_settled = part(dispute, |dispute| {
        !dispute.rulings.is_empty() && dispute.flags.iter().all(|flag| !flag.is_open)
    });
    let state = FormState::new(name.clone(), part(dispute, suggest_ruling), is_settled);
    let has_keys = part(state.value, |ruling| ruling.kind == RulingKind::Rekey);
    let submit = move || {
        let mut ruling = state.value.get_untracked();
        ruling.keys.retain(|_| has_keys.get_untracked());
        state.submit(ask(rule(ruling)), reload);
    };
    let kinds = [
        (RulingKind::Rekey, "Change the key"),
        (RulingKind::Exclude, "Exclude the question"),
        (RulingKind::Dismiss, "Dismiss: use the official key"),
    ];
    let warning = part(dispute, |dispute| {
        let current = dispute.rulings.last()?.describe();
        Some(format!(
            "Submitting replaces the ruling in force, “{current}”."
        ))
    });
    let (kind, keys) = (
        state.bind_field(|ruling| &mut ruling.kind),
        state.bind_field(|ruling| &mut ruling.keys),
    );
    let fields = view! {
        {radios("Ruling for every run with this question", name, kind, &kinds)}
        {render_key_picker("Answers to accept as correct".into(), option_count, keys, has_keys)}
        {line("Reason", state.bind_field(|ruling| &mut ruling.note))}
        {render_footer("Rule", warning, state.draft, state.errand, state.is_disabled)}
    };
    form(submit, fields.into_any())
}
