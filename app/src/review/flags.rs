//! The flagged questions of all banks, for admins to work through.

use std::time::Duration;

use leptos::prelude::*;
use leptos_meta::Title;
use medladder_core::access::Role;
use medladder_core::format::counted;
use medladder_core::review::{
    BulkRuling, DisputedQuestion, FlagFilter, FlagKind, FlagList, RulingKind,
};
use strum::VariantArray;

use super::dispute::record;
use super::dispute_forms::render_ruling_form;
use super::draft::Draft;
use super::forms::{form, line, radios};
use super::import::import_form;
use crate::address::Address;
use crate::calls::ask;
use crate::calls::review::{load_flags, rule_in_bulk};
use crate::errand::Errand;
use crate::live::{IDLE, Loading, PageData, Reload, item, live, part};
use crate::question::wording;
use crate::viewer::may;
use crate::widgets::{ConfirmButton, Fold, Pager, query_select};

impl PageData for FlagList {
    type Key = (FlagFilter, u32);

    fn load((filter, page): Self::Key) -> Loading<Self> {
        Box::pin(ask(load_flags(filter, page)))
    }

    fn stale_after(&self) -> Option<Duration> {
        Some(IDLE)
    }
}

#[component]
pub fn FlagsPage() -> impl IntoView {
    let key = part(Address::current().query, |query| {
        let filter = FlagFilter {
            ruled: query.text("state") == "ruled",
            source: query.value("source"),
            kind: query.value("kind"),
        };
        (filter, query.page())
    });
    view! {
        <Title text="Flags" />
        {live(key, page)}
    }
}

fn page(list: Memo<FlagList>) -> AnyView {
    let Reload(reload) = expect_context();
    let (is_admin, is_member) = (may(Role::Admin), may(Role::Member));
    let entry = move |first: DisputedQuestion| {
        let (id, options) = (first.dispute.question_id, first.question.options.len());
        let dispute = item(list, first.dispute, move |list| {
            let mut disputes = list.questions.items.iter().map(|listed| &listed.dispute);
            disputes.find(|dispute| dispute.question_id == id).cloned()
        });
        view! {
            <li class="card disputed">
                <h2>{format!("{} #{}", first.bank, first.question.row)}</h2>
                <div class="question">{wording(first.question)}</div>
                <div class="review-pair">
                    <div class="talk">{record(dispute, None, reload)}</div>
                    {is_admin.then(|| render_ruling_form(dispute, options, reload))}
                </div>
            </li>
        }
        .into_any()
    };
    let emptiness = part(list, |list| match list.filter.ruled {
        _ if list.questions.total > 0 => None,
        true => Some("No question with a ruling matches."),
        false => Some("No open flag matches. To flag a question, open it from a run."),
    });
    let tools = is_member.then(|| {
        let bulk = is_admin.then(|| {
            view! {
                <Fold id="bulk" title="Rule on imported flags in bulk">
                    {bulk_form(list, reload)}
                </Fold>
            }
        });
        view! {
            <div class="card folds">
                <Fold id="import" title="Import flags">
                    {import_form(reload)}
                </Fold>
                {bulk}
            </div>
        }
        .into_any()
    });
    view! {
        <div class="page-head">
            <div>
                <h1>"Flags"</h1>
                <p class="byline">
                    "A flag reports a faulty question or answer key, and an admin rules on it. The ruling applies to every run with that question. It changes the reviewed accuracy, never the official accuracy."
                </p>
            </div>
        </div>
        {tools}
        {filters(list)}
        <ul>
            <For
                each=move || list.get().questions.items
                key=|listed| listed.dispute.question_id
                children=entry
            />
        </ul>
        {move || {
            emptiness
                .get()
                .map(|words| {
                    view! {
                        <div class="card empty">
                            <p>{words}</p>
                        </div>
                    }
                })
        }}
        <Pager list=part(list, |list| list.questions.with_items(Vec::new())) />
    }
    .into_any()
}

fn filters(list: Memo<FlagList>) -> AnyView {
    let address = Address::current();
    let state = move |value: &'static str, label: &'static str| {
        view! {
            <a
                href=move || address.link(|query| query.with("state", value).without(&["page"]))
                data-noscroll=""
                aria-current=move || {
                    (list.read().filter.ruled != value.is_empty()).then_some("true")
                }
            >
                {label}
            </a>
        }
    };
    let any = |words: &str| [(String::new(), words.to_owned())].into_iter();
    let sources = part(list, move |list| {
        let names = list
            .sources
            .iter()
            .map(|source| (source.name.clone(), source.name.clone()));
        any("Any source").chain(names).collect()
    });
    let kinds = Memo::new(move |_| {
        let kinds = FlagKind::VARIANTS
            .iter()
            .map(|kind| (kind.to_string(), kind.label().to_owned()));
        any("Any kind").chain(kinds).collect()
    });
    view! {
        <div class="filters flag-filters">
            <nav class="segments" aria-label="State">
                {state("", "Open")}
                {state("ruled", "Ruled on")}
            </nav>
            {query_select("source", "Source", sources)}
            {query_select("kind", "Kind", kinds)}
            <span class="note" role="status">
                {move || counted(list.read().questions.total, "question")}
            </span>
        </div>
    }
    .into_any()
}

fn bulk_form(list: Memo<FlagList>, reload: Trigger) -> AnyView {
    let (errand, kind) = (Errand::new(), RwSignal::new(RulingKind::Exclude));
    let (note, outcome) = (
        Draft::new("bulk-ruling".to_owned()),
        RwSignal::new(String::new()),
    );
    let on_confirm = Callback::new(move |()| {
        let bulk = BulkRuling {
            filter: list.read_untracked().filter.clone(),
            kind: kind.get_untracked(),
            note: note.load_text(),
        };
        errand.run(
            note.clear_on_success(ask(rule_in_bulk(bulk))),
            move |summary| {
                outcome.set(summary);
                reload.notify();
            },
        );
    });
    let advice = part(list, |list| match &list.filter {
        FlagFilter { source: None, .. } => "Choose a source below first.",
        FlagFilter { ruled: true, .. } => {
            "This replaces the ruling in force on each listed question."
        }
        _ => {
            "Questions with an earlier ruling or a reviewer's open flag are skipped. Rule on those individually."
        }
    });
    let kinds = [
        (RulingKind::Exclude, "Exclude"),
        (RulingKind::Rekey, "Accept the proposed keys"),
        (RulingKind::Dismiss, "Dismiss"),
    ];
    let is_idle =
        move || list.with(|list| list.filter.source.is_none() || list.questions.total == 0);
    let question_count = part(list, |list| counted(list.questions.total, "question"));
    let button = move || {
        let (count, kind) = (question_count.get(), kind.get());
        let (_, ruling) = kinds.into_iter().find(|(other, _)| *other == kind)?;
        let question = format!(
            "Apply the ruling “{ruling}” to {count}? It changes the reviewed accuracy of every run that has them."
        );
        // The inner closure makes leptos build a new button, and not patch the previous one.
        Some(
            move || view! { <ConfirmButton label=format!("Rule on {count}") question=question.clone() on_confirm /> },
        )
    };
    let fields = view! {
        <p class="note">{advice}</p>
        {radios("For the listed questions, on all pages", "bulk".to_owned(), kind.into(), &kinds)}
        {line("Reason", note.into())}
        {errand.alert()}
        <fieldset role="none" disabled=is_idle>{button}</fieldset>
        <p role="status">{outcome}</p>
    };
    form(|| (), fields.into_any())
}
