//! The navigation between a run's sections and benchmarks, and each section's content.

use leptos::prelude::*;
use medladder_core::view::{BenchmarkReport, RunReport};
use strum::VariantArray;

use super::{diagnostics, ladder, matrix, provenance, questions, spread};
use crate::address::{Address, Section, VIEW_KEYS, section_path};
use crate::analysis::Analyses;
use crate::calls::run::RunData;
use crate::live::{item, part};
use crate::review::RunReview;
use crate::routes::page::{Page, page};
use crate::scroll::ScrollMemory;

/// The data of the section on show. It is a context, since lazily loaded code takes no arguments.
#[derive(Clone, Copy)]
struct SectionData {
    data: Memo<RunData>,
    report: Memo<RunReport>,
}

impl SectionData {
    /// Only for sections that wait for the run's benchmarks.
    fn select_benchmark(self) -> Memo<BenchmarkReport> {
        let find = |data: &RunData| data.find_benchmark().cloned();
        let first = self.data.with_untracked(find);
        item(self.data, first.expect("the benchmark is ready"), find)
    }
}

/// The overview's code is in the run page's own WebAssembly file.
pub fn find_section_page(section: Section) -> Option<Page> {
    match section {
        Section::Overview => None,
        Section::Questions => Some(page!(render_questions in run_sections)),
        Section::Analyses => Some(page!(render_analyses in analyses)),
        Section::Review => Some(page!(render_review in questions)),
        Section::Provenance => Some(page!(render_provenance in run_sections)),
    }
}

#[component]
pub fn Sections(data: Memo<RunData>) -> impl IntoView {
    let get_key = |data: &RunData| {
        let is_ready = data.find_benchmark().is_some();
        (data.section, data.benchmark.clone(), is_ready)
    };
    let scroll: ScrollMemory = expect_context();
    let render = move |key: (Section, String, bool)| {
        let (section, _, is_ready) = key;
        let data = item(data, data.get_untracked(), move |data| {
            (get_key(data) == key).then(|| data.clone())
        });
        let report = part(data, |data| data.report.clone());
        provide_context(SectionData { data, report });
        Effect::new(move || request_animation_frame(move || scroll.restore()));
        match find_section_page(section) {
            _ if !is_ready && section != Section::Provenance => render_placeholder(report),
            Some(page) => page.render(),
            None => render_overview(),
        }
    };
    view! {
        <div class="run-navigation">{render_section_tabs(data)} {render_benchmark_tabs(data)}</div>
        <For each=move || [data.with(get_key)] key=Clone::clone children=render />
    }
}

fn render_section_tabs(data: Memo<RunData>) -> AnyView {
    let (address, run) = (Address::current(), data.read_untracked().report.summary.id);
    let current = part(data, |data| data.section);
    let render_tab = |&section: &Section| {
        let href = move || {
            let query = address.query.get().only(VIEW_KEYS);
            format!("{}{query}", section_path(run, section))
        };
        view! {
            <a href=href aria-current=move || (current.get() == section).then_some("page")>
                {section.title()}
            </a>
        }
    };
    view! {
        <nav class="tabs" aria-label="Sections">
            {Section::VARIANTS.iter().map(render_tab).collect_view()}
        </nav>
    }
    .into_any()
}

fn render_benchmark_tabs(data: Memo<RunData>) -> AnyView {
    let address = Address::current();
    let names = data.read_untracked().report.summary.benchmarks.clone();
    let has_choice = names.len() > 1;
    let render_tab = |name: String| {
        let own = StoredValue::new(name.clone());
        let href = move || {
            address.link(|query| {
                query
                    .with("benchmark", own.get_value())
                    .without(&["page", "topic", "among", "dot", "rulings"])
            })
        };
        let is_current = move || data.read().benchmark == *own.read_value();
        view! {
            <a href=href data-noscroll="" aria-current=move || is_current().then_some("true")>
                {name}
            </a>
        }
    };
    let render_tabs = || {
        view! {
            <nav
                class="segments"
                aria-label="Benchmarks"
                hidden=move || data.read().section == Section::Provenance
            >
                {names.into_iter().map(render_tab).collect_view()}
            </nav>
        }
    };
    has_choice.then(render_tabs).into_any()
}

fn render_placeholder(report: Memo<RunReport>) -> AnyView {
    let advice = move || match report.read().summary.status.is_active() {
        true => "Results will appear here as soon as the benchmarks are loaded.",
        false => {
            "This run stopped before its benchmarks were loaded. Resume it, or clone it to change its settings."
        }
    };
    view! {
        <div class="empty">
            <p>{advice}</p>
        </div>
    }
    .into_any()
}

fn render_overview() -> AnyView {
    let section: SectionData = expect_context();
    let (report, benchmark) = (section.report, section.select_benchmark());
    view! {
        <ladder::Ladder report benchmark />
        <matrix::Matrix report />
        <spread::Seeds report />
        <div class="card folds">
            <diagnostics::Replies benchmark />
            <diagnostics::Examples report benchmark />
        </div>
    }
    .into_any()
}

fn render_questions() -> impl IntoView {
    let section: SectionData = expect_context();
    view! { <questions::Questions data=section.data benchmark=section.select_benchmark() /> }
}

fn render_analyses() -> impl IntoView {
    let SectionData { data, report } = expect_context();
    view! {
        <Analyses
            benchmark=part(data, |data| data.benchmark.clone())
            sides=vec![(report.read_untracked().summary.id, None)]
            status=part(report, |report| report.summary.status)
        />
    }
}

fn render_review() -> impl IntoView {
    let section: SectionData = expect_context();
    view! { <RunReview report=section.report benchmark=section.select_benchmark() /> }
}

fn render_provenance() -> impl IntoView {
    let SectionData { report, .. } = expect_context();
    view! { <provenance::Provenance report /> }
}
