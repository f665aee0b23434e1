//! The tags' counts as bars, and the reviewers' agreement as a table.

use leptos::prelude::*;
use medladder_core::format::{ABSENT, count, counted, percent};
use medladder_core::review::{AgreementRow, FailureTag, TagCount, Tagging};

/// `link` leads to a tag's questions.
pub fn tag_bars(tagging: &Tagging, link: impl Fn(FailureTag) -> String) -> AnyView {
    let bar = |&TagCount { tag, questions }: &TagCount| {
        view! {
            <li>
                <a href=link(tag)>
                    <span>{tag.label()}</span>
                    <progress
                        aria-hidden="true"
                        max=tagging.questions.max(1)
                        value=questions
                    ></progress>
                    <strong>{count(questions)}</strong>
                </a>
            </li>
        }
    };
    view! {
        <ul class="tag-bars" aria-label="Questions by failure tag">
            {tagging.tags.iter().map(bar).collect_view()}
        </ul>
    }
    .into_any()
}

/// "reviewer-1: 12 · reviewer-2: 7".
pub fn describe_reviewers(tagging: &Tagging) -> String {
    let reviewers = tagging.reviewers.iter();
    let each = reviewers.map(|reviewer| {
        format!(
            "{}: {}",
            reviewer.name,
            counted(reviewer.questions, "question")
        )
    });
    Vec::from_iter(each).join(" · ")
}

pub fn agreement(tagging: &Tagging) -> AnyView {
    let Some(first) = tagging.agreement.first() else {
        return view! { <p class="note">"Agreement between reviewers is shown once two people have reviewed the same reply."</p> }.into_any();
    };
    let row = |AgreementRow { tag, agreement }: &AgreementRow| {
        let kappa = agreement.kappa.map(|kappa| {
            // Adding zero turns −0.00 into 0.00.
            format!("{:.2}", (kappa * 100.0).round() / 100.0 + 0.0).replace('-', "−")
        });
        view! {
            <tr>
                <th scope="row">{tag.map_or("All tags identical", FailureTag::label)}</th>
                <td>{percent(agreement.observed)}</td>
                <td>{kappa.unwrap_or_else(|| ABSENT.to_owned())}</td>
            </tr>
        }
    };
    let replies = match first.agreement.items {
        1 => "1 reply".to_owned(),
        replies => format!("{} replies", count(replies)),
    };
    view! {
        <table class="numbers compact" aria-label="Agreement">
            <thead>
                <tr>
                    <th scope="col">{format!("{replies} with two or more reviewers")}</th>
                    <th scope="col">"Agreement"</th>
                    <th scope="col">"Fleiss' κ"</th>
                </tr>
            </thead>
            <tbody>{tagging.agreement.iter().map(row).collect_view()}</tbody>
        </table>
        <p class="note">"Agreement is the share of reviewer pairs who agree. Fleiss' κ corrects it for chance: 0 is chance level, and 1 is full agreement."</p>
    }
    .into_any()
}
