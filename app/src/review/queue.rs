//! The review queue: one question after another, by keyboard.

use std::time::Duration;

use leptos::html::Div;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;
use medladder_core::format::{count, counted};
use medladder_core::review::{QueueTurn, ReplyPlace, ReviewQueue};

use super::desk::Desk;
use super::keyboard::{Command, CommandBuffer};
use super::tagger::QueueContext;
use super::tagging::{agreement, describe_reviewers};
use crate::address::{Address, Query, question_list_path, question_path, run_path};
use crate::calls::review::{QueueData, load_queue};
use crate::calls::{QuestionData, Selection, ask};
use crate::live::{IDLE, Loading, PageData, item, live, part};
use crate::question::{QuestionParts, step};
use crate::run::describe_filter;
use crate::widgets::Fold;

impl PageData for QueueData {
    type Key = (Selection, Option<u32>);

    fn load((selection, row): Self::Key) -> Loading<Self> {
        Box::pin(ask(load_queue(selection, row)))
    }

    fn stale_after(&self) -> Option<Duration> {
        Some(IDLE)
    }
}

#[component]
pub fn QueuePage() -> impl IntoView {
    let params = use_params_map();
    let key = part(Address::current().query, move |query| {
        (
            query.selection(params.read().get("run").unwrap_or_default()),
            query.value("row"),
        )
    });
    view! {
        <Title text="Review queue" />
        {live(key, page)}
    }
}

/// Without what belongs to one question.
fn filter_only(query: Query) -> Query {
    let kept = Vec::from_iter(query.list("open").into_iter().filter(|id| id == "progress"));
    query
        .without(&["row", "rung", "vote", "page"])
        .with("open", kept.join(","))
}

fn question_of(queue: &ReviewQueue) -> Option<QuestionData> {
    Some(QuestionData {
        run: queue.run,
        benchmark: queue.benchmark.clone(),
        detail: queue.turn.as_ref()?.detail.clone(),
    })
}

fn page(data: Memo<QueueData>) -> AnyView {
    let address = Address::current();
    let queue = part(data, |data| data.queue.clone());
    // Written into the address, so that others' work cannot swap the question while it is read.
    let chosen = part(data, |data| {
        Some(
            data.queue
                .turn
                .as_ref()
                .filter(|_| data.is_chosen)?
                .detail
                .question
                .row,
        )
    });
    Effect::new(move || {
        if let Some(row) = chosen.get() {
            address.replace(|query| query.with("row", row));
        }
    });
    let link = move |pick: fn(&QueueTurn) -> Option<u32>| {
        part(queue, move |queue| {
            let row = pick(queue.turn.as_ref()?)?;
            Some(address.link(|query| filter_only(query).with("row", row)))
        })
    };
    let (previous, next) = (link(|turn| turn.previous), link(|turn| turn.next));
    let advance = Callback::new(move |()| {
        address.go(next
            .get_untracked()
            .unwrap_or_else(|| untrack(|| address.link(filter_only))))
    });
    let question = part(queue, question_of);
    // Every reviewer tags the same reply, whichever one they look at, so that agreement counts it.
    let tagged_reply = part(queue, |queue| {
        let turn = queue.turn.as_ref()?;
        turn.detail
            .has_reply(&turn.reply)
            .then(|| turn.reply.clone())
    });
    let loaded_row = part(question, |question| {
        Some(question.as_ref()?.detail.question.row)
    });
    let commands = CommandBuffer::new(part(address.query, |query| query.value("row")));
    Effect::new(move || {
        // Without a reply there is no tag form, and its commands would block the buffer.
        let accepts = |command: &Command| command.is_navigation() || tagged_reply.read().is_none();
        while let Some(command) = commands.pop_command(loaded_row.get(), accepts) {
            let url = match command {
                Command::Previous => previous.get_untracked(),
                Command::Next => next.get_untracked(),
                _ => None,
            };
            if let Some(url) = url {
                address.go(url);
            }
        }
    });
    let in_full = move |first: QuestionData| {
        render_workspace(
            item(question, first, Clone::clone),
            tagged_reply,
            commands,
            advance,
        )
    };
    let list = move || {
        format!(
            "{}{}",
            question_list_path(queue.read().run),
            filter_only(address.query.get())
        )
    };
    let place = part(queue, |queue| {
        Some((queue.run, queue.turn.as_ref()?.detail.question.row))
    });
    let own_page = move || {
        place.get().map(|(run, row)| {
            let href = move || {
                format!(
                    "{}{}",
                    question_path(run, row),
                    address.query.get().without(&["row"])
                )
            };
            view! { <a href=href>{format!("Question #{row}")}</a> }
        })
    };
    let ending = part(queue, |queue| match queue.total {
        _ if queue.turn.is_some() => None,
        0 => Some("No finished question matches this filter.".to_owned()),
        total => Some(format!(
            "You are done, with {} reviewed.",
            counted(total, "question")
        )),
    });
    view! {
        <div class="queue">
        <nav class="crumbs" aria-label="Breadcrumb">
            {crate::runs::render_runs_link()}
            <a href=move || run_path(
                queue.read().run,
            )>{part(queue, |queue| format!("Run {}", queue.run))}</a>
            <a href=list>{part(queue, |queue| format!("Questions of {}", queue.benchmark))}</a>
        </nav>
        <div class="page-head">
            <div class="queue-title">
                <h1>"Review queue"</h1>
                <p class="byline" aria-live="polite">
                    {own_page}
                    <span>{move || describe_filter(&address.query.read().filter())}</span>
                </p>
            </div>
            <nav class="actions" aria-label="Questions">
                {step(previous, "Back", "ArrowLeft k", "k")}
                {step(next, "Skip", "ArrowRight j", "j")}
            </nav>
        </div>
        {render_progress(queue)}
        <For each=move || question.get() key=|question| question.run children=in_full />
        {move || {
            ending
                .get()
                .map(|words| {
                    view! {
                        <div class="card empty">
                            <p>{words}</p>
                        </div>
                    }
                })
        }}
        {render_agreement(queue)}
        </div>
    }
    .into_any()
}

/// The question, the reply and the tag form on one screen, with the discussion below them.
fn render_workspace(
    data: Memo<QuestionData>,
    tagged_reply: Memo<Option<ReplyPlace>>,
    commands: CommandBuffer,
    advance: Callback<()>,
) -> AnyView {
    let (parts, desk) = (QuestionParts::new(data, tagged_reply), Desk::new(data));
    let queue = QueueContext {
        commands,
        advance,
        shown_reply: parts.shown_reply,
    };
    let row = part(data, |data| data.detail.question.row);
    let panes = [NodeRef::<Div>::new(), NodeRef::new()];
    Effect::new(move || {
        row.track();
        for pane in panes.iter().filter_map(NodeRef::get) {
            pane.set_scroll_top(0);
        }
    });
    view! {
        <div class="workspace" aria-busy=move || (!commands.is_current(Some(row.get()))).then_some("true")>
            <div class="pane" role="group" aria-label="Question" tabindex="0" node_ref=panes[0]>
                {desk.standing()}
                {parts.render_question()}
            </div>
            <div class="pane" role="group" aria-label="Replies" tabindex="0" node_ref=panes[1]>
                {parts.render_strategy_cards()}
                {parts.render_strategy()}
            </div>
            <div class="tagger-slot">{desk.render_tagger(tagged_reply, Some(queue))}</div>
        </div>
        {desk.render_discussion(parts.existing_reply, true)}
        {parts.render_examples()}
    }
    .into_any()
}

fn render_progress(queue: Memo<ReviewQueue>) -> AnyView {
    let own = part(queue, |queue| {
        format!(
            "You have reviewed {} of {}",
            count(queue.reviewed),
            count(queue.total)
        )
    });
    view! {
        <div class="progress">
            <progress
                aria-label="Your progress"
                max=move || queue.read().total.max(1)
                value=move || queue.read().reviewed
            ></progress>
            <span role="status">{own}</span>
            <span class="shortcuts">"Keys: 1 to 5 select tags · Enter saves · c writes a comment · f flags the question · Esc leaves a field"</span>
        </div>
    }
    .into_any()
}

fn render_agreement(queue: Memo<ReviewQueue>) -> AnyView {
    let tagging = part(queue, |queue| queue.tagging.clone());
    let gist = part(tagging, |tagging| {
        format!(
            "{} reviewed by the team",
            counted(tagging.questions, "question")
        )
    });
    view! {
        <div class="card folds">
            <Fold id="progress" title="Progress and agreement" gist>
                <p class="note">{move || tagging.with(describe_reviewers)}</p>
                {move || tagging.with(agreement)}
            </Fold>
        </div>
    }
    .into_any()
}
