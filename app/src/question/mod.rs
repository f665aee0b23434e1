//! One question under every strategy, down to a single reply.

mod examples;
mod reply;
mod rungs;
mod votes;

use std::time::Duration;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;
use medladder_core::access::{Role, Subject};
use medladder_core::question::Question;
use medladder_core::review::{QuestionPlace, ReplyPlace};
use medladder_core::view::{QUESTIONS_PER_PAGE, QuestionDetail};

use crate::address::{Address, Query, question_list_path, question_path, run_path};
use crate::calls::{QuestionData, Selection, ask, load_question};
use crate::live::{BUSY, IDLE, Loading, PageData, live, part};
use crate::review::{Desk, add_key_handler};
use crate::run::describe_filter;
use crate::team::ShareButton;
use crate::viewer::may;
use crate::widgets::{keyed_options, run_title};
use medladder_core::format::count;

impl PageData for QuestionData {
    type Key = (Selection, String);

    fn load((selection, row): Self::Key) -> Loading<Self> {
        Box::pin(ask(load_question(selection, row)))
    }

    fn stale_after(&self) -> Option<Duration> {
        let is_unfinished = self.detail.rungs.iter().any(|rung| rung.decision.is_none());
        if self.detail.run_is_active {
            Some(BUSY)
        } else {
            is_unfinished.then_some(IDLE)
        }
    }
}

impl QuestionData {
    pub fn place(&self) -> QuestionPlace {
        QuestionPlace {
            run: self.run,
            benchmark: self.benchmark.clone(),
            row: self.detail.question.row,
        }
    }
}

#[component]
pub fn QuestionPage() -> impl IntoView {
    let params = use_params_map();
    let key = part(Address::current().query, move |query| {
        let param = |name| params.read().get(name).unwrap_or_default();
        (query.selection(param("run")), param("row"))
    });
    live(key, |data: Memo<QuestionData>| {
        let title = part(data, |data| {
            format!("Question {}, run {}", data.detail.question.row, data.run)
        });
        // The server reads the title late, perhaps on a thread that is in another request's arena.
        // So it must be computed by then, and held outside the arena.
        let title = ArcMemo::from(title);
        title.get_untracked();
        view! {
            <Title text=move || title.get() />
            <Head data />
            {render_body(data)}
        }
        .into_any()
    })
}

fn render_body(data: Memo<QuestionData>) -> AnyView {
    let (parts, desk) = (
        QuestionParts::new(data, Memo::new(|_| None)),
        Desk::new(data),
    );
    view! {
        {parts.render_question()}
        {desk.standing()}
        {parts.render_strategy_cards()}
        <div class="in-full">
            <div>
                {parts.render_strategy()}
                {desk.render_tagger(parts.existing_reply, None)}
                {desk.render_discussion(parts.existing_reply, false)}
            </div>
            {parts.render_examples()}
        </div>
    }
    .into_any()
}

/// The parts that the question page and the review queue arrange differently.
#[derive(Clone, Copy)]
pub struct QuestionParts {
    data: Memo<QuestionData>,
    pub shown_reply: Memo<ReplyPlace>,
    /// `shown_reply`, unless the model has not written it yet.
    pub existing_reply: Memo<Option<ReplyPlace>>,
    shown_case: Memo<Option<rungs::Case>>,
}

impl QuestionParts {
    /// Shows `default_reply` unless the URL names another.
    pub fn new(data: Memo<QuestionData>, default_reply: Memo<Option<ReplyPlace>>) -> Self {
        let query = Address::current().query;
        let shown_reply = part(data, move |data| {
            select_reply(&data.detail, &query.read(), default_reply.get())
        });
        Self {
            data,
            shown_reply,
            existing_reply: part(data, move |data| {
                Some(shown_reply.get()).filter(|reply| data.detail.has_reply(reply))
            }),
            shown_case: part(data, move |data| {
                rungs::find_case(data, &shown_reply.read().strategy)
            }),
        }
    }

    pub fn render_question(self) -> AnyView {
        let question = part(self.data, |data| data.detail.question.clone());
        view! {
            <section class="card question" aria-label="The question">
                {move || wording(question.get())}
            </section>
        }
        .into_any()
    }

    pub fn render_strategy_cards(self) -> AnyView {
        rungs::render_cards(
            self.data,
            part(self.shown_reply, |reply| reply.strategy.clone()),
        )
    }

    pub fn render_strategy(self) -> AnyView {
        let vote = part(self.shown_reply, |reply| reply.vote as usize + 1);
        // The inner closure makes leptos build a new view, and not patch one strategy into another.
        let render =
            move |case: rungs::Case| move || view! { <rungs::InFull case=case.clone() vote /> };
        (move || self.shown_case.get().map(render)).into_any()
    }

    pub fn render_examples(self) -> AnyView {
        let render = |case: rungs::Case| move || view! { <examples::Examples case=case.clone() /> };
        (move || self.shown_case.get().map(render)).into_any()
    }
}

/// The one asked for, else the one suggested, else the strategy of the filter, else the top of the ladder.
fn select_reply(
    detail: &QuestionDetail,
    query: &Query,
    suggested: Option<ReplyPlace>,
) -> ReplyPlace {
    let candidates = [
        query.text("rung"),
        suggested.as_ref().map_or("", |reply| &reply.strategy),
        query.text("strategy"),
    ];
    let named = |name| detail.rungs.iter().find(|rung| rung.strategy.name == name);
    let rung = candidates
        .into_iter()
        .find_map(named)
        .or(detail.rungs.last());
    let (strategy, votes) = rung
        .map(|rung| (rung.strategy.name.clone(), rung.votes.len() as u32))
        .unwrap_or_default();
    let asked = query
        .value::<u32>("vote")
        .filter(|vote| (1..=votes).contains(vote));
    let suggested = suggested.filter(|reply| reply.strategy == strategy);
    ReplyPlace {
        strategy,
        vote: asked
            .map(|vote| vote - 1)
            .or(suggested.map(|reply| reply.vote))
            .unwrap_or(0),
    }
}

/// A link to a neighbouring question, if there is one.
pub fn step(
    href: Memo<Option<String>>,
    label: &'static str,
    keys: &'static str,
    key: &'static str,
) -> AnyView {
    view! {
        <a
            class="button"
            href=href
            aria-keyshortcuts=keys
            aria-disabled=move || href.read().is_none().then_some("true")
        >
            {label}
            <kbd aria-hidden="true">{key}</kbd>
        </a>
    }
    .into_any()
}

#[component]
fn Head(data: Memo<QuestionData>) -> impl IntoView {
    let address = Address::current();
    let neighbour = move |pick: fn(&QuestionDetail) -> Option<u32>| {
        part(data, move |data| {
            Some(format!(
                "{}{}",
                question_path(data.run, pick(&data.detail)?),
                address.query.get().without(&["page"])
            ))
        })
    };
    let (previous, next) = (
        neighbour(|detail| detail.previous),
        neighbour(|detail| detail.next),
    );
    // There, these keys scroll sideways or type.
    add_key_handler(".wide, select, .composer *, dialog *", move |key| {
        let target = match key {
            "ArrowLeft" | "k" => previous.get_untracked(),
            "ArrowRight" | "j" => next.get_untracked(),
            _ => None,
        };
        target.map(|url| address.go(url)).is_some()
    });
    let list = move || {
        let mut query = address.query.get().without(&["rung", "vote", "open"]);
        if let Some(position) = data.read().detail.position {
            query = match position.div_ceil(QUESTIONS_PER_PAGE) {
                1 => query.without(&["page"]),
                page => query.with("page", page),
            };
        }
        format!("{}{query}", question_list_path(data.read().run))
    };
    let place = part(data, |data| match data.detail.position {
        Some(position) => format!("{} of {}", count(position), count(data.detail.matching)),
        None => "Not in the filtered list".to_owned(),
    });
    let run = part(data, |data| {
        format!(
            "Run {}: {}",
            data.run,
            run_title(data.detail.run_name.as_deref(), &data.detail.model)
        )
    });
    // A link to one question leads nowhere else.
    let sees_run = may(Subject::Run(data.read_untracked().run));
    let crumbs = sees_run.then(|| {
        view! {
            <nav class="crumbs" aria-label="Breadcrumb">
                {may(Role::Reviewer).then(crate::runs::render_runs_link)}
                <a href=move || run_path(data.read().run)>{run}</a>
                <a href=list>{part(data, |data| format!("Questions of {}", data.benchmark))}</a>
            </nav>
        }
    });
    let steps = sees_run.then(|| {
        view! {
            <nav class="actions" aria-label="Questions">
                {step(previous, "Previous", "ArrowLeft k", "←")}
                <span class="note place">{place}</span>
                {step(next, "Next", "ArrowRight j", "→")}
            </nav>
        }
    });
    let byline = move || match sees_run {
        true => describe_filter(&address.query.read().filter()),
        false => format!("{} · {}", run.get(), data.read().benchmark),
    };
    view! {
        {crumbs}
        <div class="page-head">
            <div>
                <h1 aria-live="polite">
                    {part(data, |data| format!("Question #{}", data.detail.question.row))}
                </h1>
                <p class="byline">{byline}</p>
            </div>
            <div class="actions">
                {steps} <ShareButton subject=part(data, |data| data.place().subject()) />
            </div>
        </div>
    }
}

/// A question with its key marked.
pub fn wording(question: Question) -> AnyView {
    let Question {
        context,
        stem,
        options,
        gold,
        topic,
        source_id,
        tags,
        ..
    } = question;
    let tags = tags.iter().map(|(name, value)| format!("{name}: {value}"));
    let tags = topic
        .into_iter()
        .chain(source_id.map(|id| format!("id: {id}")))
        .chain(tags);
    view! {
        <div class="wording">
            {context.map(|context| view! { <p class="prose context">{context}</p> })}
            <p class="prose">{stem}</p>
            <p class="tags">
                {tags.map(|tag| view! { <span class="tag">{tag}</span> }).collect_view()}
            </p>
        </div>
        {keyed_options(options, gold)}
    }
    .into_any()
}
