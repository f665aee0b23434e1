//! A question's flags and rulings.

use std::collections::BTreeSet;

use leptos::prelude::*;
use medladder_core::access::Role;
use medladder_core::review::{Dispute, Flag, QuestionPlace, Ruling, either};

use super::{credits, remark, render_remove_button, signature};
use crate::address::{Query, question_path};
use crate::calls::review::Edit;
use crate::errand::Errand;
use crate::live::part;
use crate::viewer::may;

/// The flags, then the rulings. On `here`, a flag does not link back to it.
pub fn record(dispute: Memo<Dispute>, here: Option<QuestionPlace>, reload: Trigger) -> AnyView {
    let (errand, is_admin) = (Errand::new(), may(Role::Admin));
    let flag = move |flag: Flag| {
        let withdraw = (flag.is_open && (flag.is_own || is_admin)).then(|| {
            render_remove_button(
                "Withdraw",
                "Withdraw this flag? Its reason is deleted with it.",
                Edit::WithdrawFlag(flag.id),
                errand,
                reload,
            )
        });
        let elsewhere = flag.raised_in.filter(|place| Some(place) != here.as_ref());
        let origin = elsewhere.map(|place| {
            let query = Query::default().with("benchmark", place.benchmark);
            let href = format!("{}{query}", question_path(place.run, place.row));
            view! {
                <a class="note" href=href>
                    {format!("in run {}", place.run)}
                </a>
            }
        });
        let title = match &flag.keys[..] {
            [] => flag.kind.label().to_owned(),
            keys => format!("{}, proposing {}", flag.kind.label(), either(keys)),
        };
        view! {
            <li>
                <div class="said">
                    <strong>{title}</strong>
                    <span class="tag" class:open=flag.is_open>
                        {if flag.is_open { "open" } else { "ruled on" }}
                    </span>
                    {signature(flag.author.as_deref(), flag.created_at)}
                    {origin}
                    {withdraw}
                </div>
                {remark(flag.note)}
            </li>
        }
        .into_any()
    };
    let flags = part(dispute, |dispute| dispute.flags.clone());
    let rulings = part(dispute, |dispute| dispute.rulings.clone());
    let history = move || {
        let rulings = rulings.get().into_iter().rev().enumerate();
        rulings
            .map(|(age, ruling)| ruling_line(None, ruling, age == 0))
            .collect_view()
    };
    let credited = move || {
        let texts = flags.get().into_iter().filter_map(|flag| flag.credit);
        credits(Vec::from_iter(BTreeSet::from_iter(texts)))
    };
    view! {
        <ul class="thread" aria-label="Flags">
            <For each=move || flags.get() key=|flag| (flag.id, flag.is_open) children=flag />
        </ul>
        {credited}
        <ul class="thread rulings" aria-label="Rulings">
            {history}
        </ul>
        {errand.alert()}
    }
    .into_any()
}

/// `lead` says which question it is on.
pub fn ruling_line(lead: Option<AnyView>, ruling: Ruling, is_in_force: bool) -> AnyView {
    view! {
        <li>
            <div class="said">
                {lead} <strong>{ruling.describe()}</strong>
                <span class="tag" class:chosen=is_in_force>
                    {if is_in_force { "in force" } else { "replaced" }}
                </span> {signature(ruling.author.as_deref(), ruling.created_at)}
            </div>
            {remark(ruling.note)}
        </li>
    }
    .into_any()
}
