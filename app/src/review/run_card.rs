//! A run's review section: reviewed accuracy, rulings, tags and comments.

use std::time::Duration;

use leptos::prelude::*;
use medladder_core::access::Role;
use medladder_core::format::{self, ABSENT, count, counted};
use medladder_core::review::{
    Comment, ReviewReport, ReviewedScore, ReviewedScores, ReviewedSet, RowRuling, Tagging,
};
use medladder_core::run::RunId;
use medladder_core::view::{BenchmarkReport, Page, RunReport};

use super::comments::thread;
use super::dispute::ruling_line;
use super::tagging::{agreement, describe_reviewers, tag_bars};
use super::{CONVERSATION, credits};
use crate::address::{Address, Query, question_list_path, question_path, queue_path};
use crate::calls::ask;
use crate::calls::review::{load_review_report, load_run_comments};
use crate::live::{IDLE, Loading, PageData, Reload, part, polled};
use crate::viewer::{may, viewer};
use crate::widgets::{Fold, Wide};

impl PageData for ReviewReport {
    type Key = (RunId, String, u32);

    fn load((run, benchmark, page): Self::Key) -> Loading<Self> {
        Box::pin(ask(load_review_report(run, benchmark, page)))
    }

    fn stale_after(&self) -> Option<Duration> {
        Some(IDLE)
    }
}

impl PageData for Vec<Comment> {
    type Key = RunId;

    fn load(run: RunId) -> Loading<Self> {
        Box::pin(ask(load_run_comments(run)))
    }

    fn stale_after(&self) -> Option<Duration> {
        Some(CONVERSATION)
    }
}

/// Links to the benchmark's questions.
#[derive(Clone, Copy)]
struct Links {
    run: RunId,
    benchmark: StoredValue<String>,
}

impl Links {
    fn query(self) -> Query {
        Query::default().with("benchmark", self.benchmark.get_value())
    }

    fn list(self, set: ReviewedSet) -> String {
        format!(
            "{}{}",
            question_list_path(self.run),
            self.query().with("among", set)
        )
    }
}

#[component]
pub fn RunReview(report: Memo<RunReport>, benchmark: Memo<BenchmarkReport>) -> impl IntoView {
    let (address, run) = (Address::current(), report.read_untracked().summary.id);
    let links = Links {
        run,
        benchmark: StoredValue::new(benchmark.read_untracked().name.clone()),
    };
    let key = part(address.query, move |query| {
        (
            run,
            links.benchmark.get_value(),
            query.value("rulings").unwrap_or(1),
        )
    });
    let (review, _) = polled::<ReviewReport>(key);
    view! {
        <div id="review">
            {render_rulings_card(review, links)}
            {viewer().sees_comments().then(|| (render_tags_card(review, links), render_comments_card(run)))}
        </div>
    }
    .into_any()
}

/// A link to the questions of `set`, unless there are none.
fn render_set_link(
    review: Memo<Option<ReviewReport>>,
    links: Links,
    set: ReviewedSet,
    label: &'static str,
    count_questions: fn(&ReviewReport) -> Option<u32>,
) -> AnyView {
    let question_count = part(review, move |review| count_questions(review.as_ref()?));
    (move || {
        let text = format!(
            "{} {label}",
            counted(question_count.get().filter(|&count| count > 0)?, "question")
        );
        Some(view! { <a class="note" href=links.list(set)>{text}</a> })
    })
    .into_any()
}

fn render_rulings_card(review: Memo<Option<ReviewReport>>, links: Links) -> AnyView {
    let address = Address::current();
    let reviewed = part(review, |review| review.as_ref()?.reviewed.clone());
    let history = part(review, |review| Some(review.as_ref()?.history.clone()));
    let credited = part(review, |review| Some(review.as_ref()?.credits.clone()));
    let ruling_count = part(history, |history| {
        history.as_ref().map_or(0, |history| history.total)
    });
    let explanation = part(review, |review| {
        match review.as_ref().map(|review| review.reviewed.is_some()) {
            None => "Loading…",
            Some(true) => {
                "The reviewed accuracy is the accuracy after the team's rulings on faulty questions and answer keys."
            }
            Some(false) => {
                "No ruling changes this run's scores. Reviewers can flag a faulty question or answer key on the question's page, and an admin rules on it."
            }
        }
    });
    view! {
        <section class="card talk" aria-labelledby="rulings-title">
            <div class="card-head">
                <h2 id="rulings-title">"Flags and rulings"</h2>
                {render_set_link(review, links, ReviewedSet::Open, "with an open flag", |review| Some(review.open_questions))}
            </div>
            <p class="note">{explanation}</p>
            {move || reviewed.get().map(|reviewed| scores(reviewed, links))}
            <div hidden=move || ruling_count.get() == 0>
                <Fold
                    id="rulings"
                    title="History of rulings"
                    gist=Signal::derive(move || counted(ruling_count.get(), "ruling"))
                >
                    {move || history.get().map(|history| history_page(history, links, address))}
                </Fold>
            </div>
            {move || credited.get().map(credits)}
        </section>
    }
    .into_any()
}

fn render_tags_card(review: Memo<Option<ReviewReport>>, links: Links) -> AnyView {
    let tagging = part(review, |review| review.as_ref()?.tagging.clone());
    let render = move |tagging: Tagging| {
        if tagging.questions == 0 {
            let text = "No reply has been reviewed yet. Tags record why a reply failed, such as missing knowledge or faulty reasoning.";
            return view! { <p class="note">{text}</p> }.into_any();
        }
        view! {
            <div class="review-pair">
                <div>
                    <h3>"Questions by failure tag"</h3>
                    {tag_bars(&tagging, |tag| links.list(ReviewedSet::Tagged(tag)))}
                    <p class="note">{describe_reviewers(&tagging)}</p>
                </div>
                <div>{agreement(&tagging)}</div>
            </div>
        }
        .into_any()
    };
    let queue_link = may(Role::Reviewer).then(|| {
        let href = format!(
            "{}{}",
            queue_path(links.run),
            links.query().with("show", "wrong")
        );
        view! {
            <a class="button primary at-end" href=href>
                "Tag the failures"
            </a>
        }
    });
    view! {
        <section class="card talk" aria-labelledby="tags-title">
            <div class="card-head">
                <h2 id="tags-title">"Failure tags"</h2>
                {render_set_link(review, links, ReviewedSet::Reviewed, "reviewed", |review| Some(review.tagging.as_ref()?.questions))}
                {render_set_link(review, links, ReviewedSet::Commented, "with comments", |review| review.commented_questions)}
                {queue_link}
            </div>
            {move || tagging.get().map(render)}
        </section>
    }
    .into_any()
}

fn render_comments_card(run: RunId) -> AnyView {
    let (comments, Reload(reload)) = polled::<Vec<Comment>>(Memo::new(move |_| run));
    let comments = part(comments, |comments| comments.clone().unwrap_or_default());
    view! {
        <section class="card talk" aria-labelledby="comments-title">
            <h2 id="comments-title">"Comments on this run"</h2>
            {thread(run, None, comments, reload)}
        </section>
    }
    .into_any()
}

fn scores(reviewed: ReviewedScores, links: Links) -> AnyView {
    let cell = |share, correct: u32, total: u32| {
        view! {
            <td>
                <strong>{format::accuracy(share)}</strong>
                " "
                <span class="note">{format!("{} of {}", count(correct), count(total))}</span>
            </td>
        }
    };
    let row = |score: &ReviewedScore| {
        view! {
            <tr>
                <th scope="row">{score.strategy.clone()}</th>
                {cell(score.official_accuracy, score.official_correct, score.official_total)}
                {cell(score.accuracy, score.correct, score.total)}
                <td>{score.interval.map_or_else(|| ABSENT.to_owned(), format::interval)}</td>
            </tr>
        }
    };
    let rows = reviewed.scores.iter().map(row).collect_view();
    let heads = [
        "Strategy",
        "Official",
        "Reviewed",
        "95% interval (reviewed)",
    ];
    view! {
        <Wide label="Official and reviewed accuracy">
            <table class="numbers compact reviewed-scores">
                <thead>
                    <tr>
                        {heads
                            .map(|head| view! { <th scope="col">{head}</th> })
                            .into_iter()
                            .collect_view()}
                    </tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
        </Wide>
        <p class="note">
            <a href=links.list(ReviewedSet::Ruled)>{reviewed.summary()}</a>
            ". Rulings change only the reviewed accuracy, which is not comparable with published figures."
        </p>
    }
    .into_any()
}

fn history_page(history: Page<RowRuling>, links: Links, address: Address) -> AnyView {
    let line = |entry: RowRuling| {
        let href = format!("{}{}", question_path(links.run, entry.row), links.query());
        let lead = view! {
            <a href=href>{format!("#{}", entry.row)}</a>
            <span class="note">{format!("official key {}", entry.official_key)}</span>
        };
        ruling_line(Some(lead.into_any()), entry.ruling, entry.is_in_force)
    };
    let turn = |label: &'static str, page: u32| {
        let href = move || address.link(|query| query.with("rulings", page));
        (1..=history.pages).contains(&page).then(|| {
            view! {
                <a class="button" href=href data-noscroll="">
                    {label}
                </a>
            }
        })
    };
    let (newer, older) = (
        turn("Newer rulings", history.page - 1),
        turn("Older rulings", history.page + 1),
    );
    view! {
        <ul class="thread">{history.items.into_iter().map(line).collect_view()}</ul>
        <div class="actions">{newer}{older}</div>
    }
    .into_any()
}
