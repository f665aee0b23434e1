//! The questions in a cell of the four-way table, with both sides' replies.

use leptos::prelude::*;
use medladder_core::access::Subject;
use medladder_core::compare::{
    Ballot, Cell, ComparisonDetail, Likelihood, PairedQuestion, Response, ScoredSide,
};
use medladder_core::format::{count, counted};
use medladder_core::run::RunId;
use strum::VariantArray;

use super::list_labels;
use crate::address::{Address, Query, question_path};
use crate::live::part;
use crate::viewer::may;
use crate::widgets::{Fold, Mark, Pager, keyed_options};

pub fn describe_cell(cell: Cell, [baseline, candidate]: &[String; 2]) -> String {
    match cell {
        Cell::Flipped => "Exactly one right".to_owned(),
        Cell::Fixed => format!("Only {candidate} right"),
        Cell::Broken => format!("Only {baseline} right"),
        Cell::Both => "Both right".to_owned(),
        Cell::Neither => "Both wrong".to_owned(),
    }
}

pub fn cell_link(address: Address, cell: Cell) -> String {
    address.link(|query| query.with("cell", cell).without(&["page"]))
}

/// Where a side's results are. With a question's row, it fixes all that is shown of the question.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Source {
    label: String,
    run: RunId,
    benchmark: String,
    strategy: String,
}

impl Source {
    fn of(side: &ScoredSide) -> Self {
        Self {
            label: side.label.clone(),
            run: side.run,
            benchmark: side.benchmark.clone(),
            strategy: side.score.strategy.clone(),
        }
    }
}

pub fn questions(detail: Memo<ComparisonDetail>) -> AnyView {
    let address = Address::current();
    let list = part(detail, |detail| detail.questions.with_items(Vec::new()));
    let current = part(address.query, |query| {
        query.value::<Cell>("cell").unwrap_or_default()
    });
    let labels = part(detail, |detail| list_labels(&detail.comparison));
    let choice = move |&cell: &Cell| {
        view! {
            <a
                href=move || cell_link(address, cell)
                data-noscroll=""
                aria-current=move || (current.get() == cell).then_some("true")
            >
                {move || describe_cell(cell, &labels.read())}
            </a>
        }
    };
    let listed = move || {
        let ComparisonDetail {
            comparison,
            questions,
            ..
        } = detail.get();
        let sources = [&comparison.a, &comparison.b].map(Source::of);
        Vec::from_iter(
            questions
                .items
                .into_iter()
                .map(|question| (sources.clone(), question)),
        )
    };
    let key =
        |(sources, question): &([Source; 2], PairedQuestion)| (sources.clone(), question.a.row);
    let total = move || {
        format!(
            "{} of {}",
            count(list.read().total),
            count(detail.read().comparison.shared)
        )
    };
    view! {
        <section class="card" id="questions" aria-labelledby="questions-title">
            <div class="card-head">
                <h2 id="questions-title">"Questions"</h2>
                <span class="note" role="status">
                    {total}
                </span>
            </div>
            <div class="filters">
                <nav class="segments" aria-label="Show">
                    {Cell::VARIANTS.iter().map(choice).collect_view()}
                </nav>
            </div>
            <For each=listed key=key children=question />
            <div class="empty" hidden=move || list.read().total != 0>
                <p>"No question matches this filter."</p>
            </div>
            <Pager list anchor="#questions" />
        </section>
    }
    .into_any()
}

fn question(([of_a, of_b], question): ([Source; 2], PairedQuestion)) -> AnyView {
    let title = match (question.a.row, question.b.row) {
        (a, b) if a == b => format!("#{a} "),
        (a, b) => format!("#{a} in run {}, #{b} in run {} ", of_a.run, of_b.run),
    };
    let order_note = question.is_reordered.then(|| {
        format!(
            "Run {} had these options in another order, so its letters differ.",
            of_b.run
        )
    });
    view! {
        <article class="paired">
            <div class="question">
                <div class="wording">
                    <h3>
                        {title}
                        {question.topic.map(|topic| view! { <span class="tag">{topic}</span> })}
                    </h3>
                    {question
                        .context
                        .map(|context| view! { <p class="prose context">{context}</p> })}
                    <p class="prose">{question.stem}</p>
                    {order_note.map(|note| view! { <p class="note">{note}</p> })}
                </div>
                {keyed_options(question.options, question.gold)}
            </div>
            <div class="side-by-side">
                {response("a", of_a, question.a)} {response("b", of_b, question.b)}
            </div>
        </article>
    }
    .into_any()
}

fn response(side_key: &'static str, source: Source, response: Response) -> AnyView {
    let Response {
        row,
        votes,
        deciding,
        ..
    } = response;
    let in_full = may(Subject::Run(source.run)).then(|| {
        let query = Query::default()
            .with("benchmark", source.benchmark)
            .with("rung", source.strategy);
        view! {
            <a class="note" href=format!("{}{query}", question_path(source.run, row))>
                {format!("Prompts and attempts of {}", source.label)}
            </a>
        }
    });
    let has_votes = votes.len() > 1;
    let line = |(number, vote): (u32, &Ballot)| {
        view! {
            <li>
                <span class="note">{format!("Vote {number}")}</span>
                {Mark::of_outcome(Some(vote.outcome)).view()}
                <span>{vote.answer.clone()}</span>
            </li>
        }
    };
    let lines = has_votes
        .then(|| view! { <ol class="ballots">{(1..).zip(&votes).map(line).collect_view()}</ol> });
    let numbered = (1..).zip(votes);
    let (first, others): (Vec<_>, Vec<_>) =
        numbered.partition(|(number, _)| *number == deciding + 1);
    let replies = move |votes: Vec<(u32, Ballot)>| {
        let votes = votes.into_iter();
        votes
            .map(|(number, vote)| reply(has_votes.then_some(number), vote))
            .collect_view()
    };
    let others = has_votes.then(|| {
        let title = counted(others.len() as u64, "other vote");
        view! {
            <Fold id=format!("votes-{side_key}{row}") title>
                {replies(others)}
            </Fold>
        }
    });
    view! {
        <div class="response">
            <h4>
                <span class="side-label">{source.label}</span>
                " "
                {Mark::of_outcome(response.outcome).view()}
                " "
                <span>{response.answer}</span>
                " "
                <span class="note">{response.tally}</span>
            </h4>
            {lines}
            {replies(first)}
            {others}
            {likelihoods(response.likelihoods)}
            {in_full}
        </div>
    }
    .into_any()
}

fn reply(number: Option<u32>, Ballot { reply, note, .. }: Ballot) -> AnyView {
    let is_empty = reply.iter().all(|part| part.trim().is_empty());
    // The server would render an empty text as a space.
    let [before, read, after] = reply.map(|part| (!part.is_empty()).then_some(part));
    let text = match is_empty {
        true => view! { <p class="verbatim note">"The reply is empty."</p> }.into_any(),
        false => view! {
            <div class="verbatim" tabindex="0">
                {before}
                {read.map(|read| view! { <mark>{read}</mark> })}
                {after}
            </div>
        }
        .into_any(),
    };
    let notes = Vec::from_iter(
        number
            .map(|number| format!("Vote {number}."))
            .into_iter()
            .chain(note),
    );
    view! {
        <div>
            {(!notes.is_empty()).then(|| view! { <p class="note">{notes.join(" ")}</p> })} {text}
        </div>
    }
    .into_any()
}

fn likelihoods(likelihoods: Vec<Likelihood>) -> Option<AnyView> {
    let row = |Likelihood {
                   option,
                   value,
                   share,
               }| {
        view! {
            <tr>
                <th scope="row">{option}</th>
                <td>{value}</td>
                <td>{share}</td>
            </tr>
        }
    };
    (!likelihoods.is_empty()).then(|| {
        view! {
            <table class="numbers compact">
                {super::tables::heads(&["Option", "Log-likelihood", "Share"])}
                <tbody>{likelihoods.into_iter().map(row).collect_view()}</tbody>
            </table>
        }
        .into_any()
    })
}
