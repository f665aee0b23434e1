//! All that is needed to repeat a run.

use leptos::prelude::*;
use medladder_core::template::Templates;
use medladder_core::view::RunReport;

use crate::form::TEMPLATES;
use crate::live::part;
use crate::widgets::{Fold, Verbatim, facts};
use medladder_core::format::protocol;

#[component]
pub fn Provenance(report: Memo<RunReport>) -> impl IntoView {
    let fixed = report.get_untracked();
    let known = part(report, protocol);
    let (mut used, mut usual) = (fixed.spec.templates, Templates::default());
    let own = fixed.spec.strategies.into_iter().filter_map(|strategy| {
        Some((
            format!("Instruction of {}", strategy.name),
            strategy.instruction?,
            true,
        ))
    });
    let shared = TEMPLATES.map(|template| {
        let text = (template.text)(&mut used).clone();
        let is_edited = text != *(template.text)(&mut usual);
        (template.title.to_owned(), text, is_edited)
    });
    let templates = Vec::from_iter(shared.into_iter().chain(own));
    let edited = match templates
        .iter()
        .filter(|(.., is_edited)| *is_edited)
        .count() as u64
    {
        0 => "The defaults".to_owned(),
        edited => format!("{edited} changed from the defaults"),
    };
    let template = |(title, text, is_edited): (String, String, bool)| {
        view! {
            <h3>{title}" "{is_edited.then(|| view! { <span class="tag">"changed"</span> })}</h3>
            <Verbatim text />
        }
    };
    view! {
        <section class="card" aria-labelledby="provenance-title">
            <div class="card-head">
                <h2 id="provenance-title">"Provenance"</h2>
                <span class="note">"The models, data and settings needed to repeat this run"</span>
            </div>
            {move || facts("facts", known.get())}
        </section>
        <div class="card folds">
            <Fold id="templates" title="Prompt templates" gist=edited>
                {templates.into_iter().map(template).collect_view()}
            </Fold>
        </div>
    }
}
