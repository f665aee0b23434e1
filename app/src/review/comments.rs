//! A thread of comments, and the box to add one.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use medladder_core::access::Role;
use medladder_core::review::{Comment, NewComment, QuestionPlace, ReplyPlace};
use medladder_core::run::RunId;

use super::draft::{Draft, format_question_key};
use super::forms::form;
use super::{remark, render_remove_button, signature};
use crate::address::Address;
use crate::calls::ask;
use crate::calls::review::{Edit, edit_review};
use crate::errand::Errand;
use crate::viewer::may;

pub const COMMENT_BOX: &str = "comment-text";

/// The question that a thread is on.
#[derive(Clone)]
pub struct OnQuestion {
    pub place: QuestionPlace,
    /// The reply on show, if there is one.
    pub reply: Memo<Option<ReplyPlace>>,
}

pub fn describe_reply(reply: &ReplyPlace) -> String {
    format!("{}, vote {}", reply.strategy, reply.vote + 1)
}

/// Leads to the reply, on this page.
pub fn reply_link(reply: ReplyPlace) -> AnyView {
    let (address, words) = (Address::current(), describe_reply(&reply));
    let href = move || {
        address.link(|query| {
            query
                .with("rung", &reply.strategy)
                .with("vote", reply.vote + 1)
        })
    };
    view! {
        <a class="tag" href=href data-noscroll="">
            {words}
        </a>
    }
    .into_any()
}

pub fn thread(
    run: RunId,
    question: Option<OnQuestion>,
    comments: Memo<Vec<Comment>>,
    reload: Trigger,
) -> AnyView {
    let (errand, is_admin, may_write) = (Errand::new(), may(Role::Admin), may(Role::Reviewer));
    let comment = move |comment: Comment| {
        let delete = (comment.is_own || is_admin).then(|| {
            render_remove_button(
                "Delete",
                "Delete this comment? This cannot be undone.",
                Edit::DeleteComment(comment.id),
                errand,
                reload,
            )
        });
        view! {
            <li>
                <div class="said">
                    <strong>{comment.author}</strong>
                    {signature(None, comment.created_at)}
                    {comment.reply.map(reply_link)}
                    {delete}
                </div>
                {remark(comment.text)}
            </li>
        }
        .into_any()
    };
    view! {
        <div role="log" aria-label="Comments">
            <ul class="thread">
                <For each=move || comments.get() key=|comment| comment.id children=comment />
            </ul>
        </div>
        <p class="note" hidden=move || may_write || !comments.read().is_empty()>
            "No comments yet."
        </p>
        {errand.alert()}
        {may_write.then(|| composer(run, question, reload))}
    }
    .into_any()
}

pub fn create_comment_draft(question: &QuestionPlace) -> Draft {
    Draft::new(format!("comment/{}", format_question_key(question)))
}

fn composer(run: RunId, question: Option<OnQuestion>, reload: Trigger) -> AnyView {
    let errand = Errand::new();
    let (draft, scope_draft) = match &question {
        Some(OnQuestion { place, reply }) => (
            create_comment_draft(place),
            Some((
                Draft::new(format!("comment-reply/{}", format_question_key(place))),
                *reply,
            )),
        ),
        None => (Draft::new(format!("comment/{run}")), None),
    };
    let question =
        StoredValue::new(question.map(|OnQuestion { place, .. }| (place.benchmark, place.row)));
    let send = move || {
        let comment = NewComment {
            text: draft.text.get_untracked(),
            reply: scope_draft.and_then(|(draft, _)| draft.load_json()),
        };
        let request = draft.clear_on_success(ask(edit_review(Edit::Comment(
            run,
            question.get_value(),
            comment,
        ))));
        errand.run(request, move |()| {
            scope_draft.inspect(|(draft, _)| draft.save_text(""));
            reload.notify();
        });
    };
    let send_by_key = move |event: KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
            send();
        }
    };
    let scope = scope_draft.map(|(draft, shown)| render_reply_checkbox(draft, shown));
    let fields = view! {
        <textarea
            id=COMMENT_BOX
            aria-label="Your comment"
            placeholder="Write a comment. Ctrl+Enter sends it."
            prop:value=draft.text
            on:input=move |event| draft.save_text(&event_target_value(&event))
            on:keydown=send_by_key
        ></textarea>
        {errand.alert()}
        <div class="actions">
            <button type="submit">"Comment"</button>
            {scope}
        </div>
    };
    form(send, fields.into_any())
}

/// Once ticked, it keeps its reply while the user looks at others.
fn render_reply_checkbox(draft: Draft, shown: Memo<Option<ReplyPlace>>) -> AnyView {
    let label = move || {
        let reply = draft.get_json().or_else(|| shown.get())?;
        Some(format!("About {}", describe_reply(&reply)))
    };
    let toggle = move |event| match shown.get_untracked() {
        Some(reply) if event_target_checked(&event) => draft.save_json(&reply),
        _ => draft.save_text(""),
    };
    view! {
        <label class="scope" hidden=move || label().is_none()>
            <input type="checkbox" prop:checked=move || !draft.text.read().is_empty() on:change=toggle />
            {label}
        </label>
    }
    .into_any()
}
