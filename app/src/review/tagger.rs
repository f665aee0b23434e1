//! The form that tags why a reply failed.

use leptos::prelude::*;
use medladder_core::review::{FailureTag, NewReview, QuestionPlace, ReplyPlace, ReplyReview};
use strum::VariantArray;

use super::comments::{COMMENT_BOX, create_comment_draft, describe_reply, reply_link};
use super::dispute_forms::FLAG_FORM;
use super::draft::{Draft, format_question_key};
use super::forms::{chip, toggle_item};
use super::keyboard::{Command, CommandBuffer, blur_active_element, focus_element};
use super::render_remove_button;
use crate::calls::ask;
use crate::calls::review::{Edit, edit_review};
use crate::errand::Errand;
use crate::live::part;

/// What the review queue adds to the tag form.
#[derive(Clone, Copy)]
pub struct QueueContext {
    pub commands: CommandBuffer,
    /// Opens the next question.
    pub advance: Callback<()>,
    /// The reply that is displayed, which need not be the one that is tagged.
    pub shown_reply: Memo<ReplyPlace>,
}

#[derive(Clone, Copy)]
struct TagForm {
    target: StoredValue<(QuestionPlace, ReplyPlace)>,
    /// `None` if the user has not reviewed the reply.
    saved_tags: RwSignal<Option<Vec<FailureTag>>>,
    draft: Draft,
    errand: Errand,
    reload: Trigger,
    queue: Option<QueueContext>,
}

impl TagForm {
    fn get_row(self) -> Option<u32> {
        Some(self.target.read_value().0.row)
    }

    fn load_tags(self) -> Vec<FailureTag> {
        let tags = self.draft.load_json();
        tags.or_else(|| self.saved_tags.get_untracked())
            .unwrap_or_default()
    }

    fn toggle_tag(self, tag: FailureTag) {
        self.draft.save_json(&toggle_item(self.load_tags(), tag));
    }

    fn create_edit(self, tags: Option<Vec<FailureTag>>) -> Edit {
        let (place, reply) = self.target.get_value();
        Edit::Review(place, NewReview { reply, tags })
    }

    fn save_tags(self) {
        let tags = self.load_tags();
        let edit = self.create_edit(Some(tags.clone()));
        let request = self.draft.clear_on_success(ask(edit_review(edit)));
        let commands = self.queue.map(|queue| queue.commands);
        if untrack(|| self.errand.is_busy()) {
            return;
        }
        commands.inspect(|commands| commands.is_saving.set(true));
        let request = async move {
            let response = request.await;
            if let Some(commands) = commands {
                commands.is_saving.try_set(false);
                // The buffered commands were typed for a question that will not open now.
                if response.is_err() {
                    commands.clear();
                }
            }
            response
        };
        self.errand.run(request, move |()| {
            self.saved_tags.set(Some(tags));
            match self.queue {
                Some(queue) if untrack(|| queue.commands.is_current(self.get_row())) => {
                    queue.advance.run(());
                }
                _ => self.reload.notify(),
            }
        });
    }

    /// Runs the buffered commands that need this form, or the forms that load with it.
    fn run_commands(self, commands: CommandBuffer) {
        let comment = create_comment_draft(&self.target.read_value().0);
        let run_command = move |command| match command {
            Command::ToggleTag(tag) => self.toggle_tag(tag),
            Command::Save => self.save_tags(),
            Command::FocusComment(text) => {
                comment.save_text(&(comment.load_text() + &text));
                focus_element(&format!("#{COMMENT_BOX}"));
            }
            Command::FocusFlag => _ = focus_element(&format!("#{FLAG_FORM} :checked")),
            Command::Blur => _ = blur_active_element("*"),
            Command::Previous | Command::Next => {}
        };
        Effect::new(move || commands.tagger_row.set(self.get_row()));
        Effect::new(move || {
            while let Some(command) =
                commands.pop_command(self.get_row(), |command| !command.is_navigation())
            {
                untrack(|| run_command(command));
            }
        });
    }
}

pub fn render_tag_form(
    place: QuestionPlace,
    reply: ReplyPlace,
    reviews: Memo<Vec<ReplyReview>>,
    reload: Trigger,
    queue: Option<QueueContext>,
) -> AnyView {
    let draft = Draft::new(format!(
        "tags/{}/{}/{}",
        format_question_key(&place),
        reply.strategy,
        reply.vote
    ));
    let target = StoredValue::new((place, reply.clone()));
    let loaded_tags = part(reviews, move |reviews| {
        let is_target =
            |review: &&ReplyReview| review.is_own && review.reply == target.read_value().1;
        reviews
            .iter()
            .find(is_target)
            .map(|review| review.tags.clone())
    });
    let (errand, saved_tags) = (Errand::new(), RwSignal::new(loaded_tags.get_untracked()));
    // The user may change the review in another window.
    Effect::watch(
        move || loaded_tags.get(),
        move |tags, _, _| saved_tags.set(tags.clone()),
        false,
    );
    let form = TagForm {
        target,
        saved_tags,
        draft,
        errand,
        reload,
        queue,
    };
    if let Some(queue) = queue {
        form.run_commands(queue.commands);
    }
    let tags = Memo::<Vec<FailureTag>>::new(move |_| {
        draft
            .get_json()
            .or_else(|| saved_tags.get())
            .unwrap_or_default()
    });
    let checkbox = |(number, &tag): (u8, &FailureTag)| {
        chip(
            "checkbox",
            "tag".to_owned(),
            tag.label().to_owned(),
            queue.map(|_| number.to_string()),
            Signal::derive(move || tags.read().contains(&tag)),
            Callback::new(move |()| form.toggle_tag(tag)),
        )
    };
    let label = move || match (tags.read().is_empty(), queue.is_some()) {
        (true, false) => "Save without tags",
        (false, false) => "Save the tags",
        (true, true) => "Save without tags, next",
        (false, true) => "Save, next",
    };
    let status = move || match saved_tags.get() {
        _ if errand.is_busy() => "Saving…",
        None if tags.read().is_empty() => "Not reviewed by you yet",
        Some(saved) if saved == *tags.read() => "Reviewed by you",
        _ => "Not saved yet",
    };
    let delete_button = render_remove_button(
        "Delete my review",
        "Delete your review of this reply, with its tags?",
        form.create_edit(None),
        errand,
        reload,
    );
    let other_reply_notice = move || {
        let (_, reply) = target.get_value();
        (queue?.shown_reply.get() != reply).then(|| {
            view! {
                <span class="other-reply">
                    "You are viewing another reply. The tags are for " {reply_link(reply)}
                </span>
            }
        })
    };
    let is_stale = move || queue.is_some_and(|queue| !queue.commands.is_current(form.get_row()));
    view! {
        <section class="card tagger" aria-label="Failure tags" inert=is_stale>
            <div class="card-head">
                <h2>"Failure tags"</h2>
                <span class="tag">{describe_reply(&reply)}</span>
                <span class="note" role="status">
                    {status}
                </span>
                <div hidden=move || loaded_tags.read().is_none()>{delete_button}</div>
                {other_reply_notice}
            </div>
            {errand.alert()}
            <div class="chips">
                {(1..).zip(FailureTag::VARIANTS).map(checkbox).collect_view()}
                <button
                    class="primary"
                    aria-keyshortcuts=queue.map(|_| "Enter n")
                    on:click=move |_| form.save_tags()
                >
                    {label}
                    {queue.map(|_| view! { <kbd aria-hidden="true">"↵"</kbd> })}
                </button>
            </div>
        </section>
    }
    .into_any()
}

/// Everybody's tags on the question's replies.
pub fn review_list(reviews: Vec<ReplyReview>) -> AnyView {
    let line = |review: ReplyReview| {
        let tags = match &review.tags[..] {
            [] => "No tags".to_owned(),
            tags => Vec::from_iter(tags.iter().map(|tag| tag.label())).join(", "),
        };
        view! {
            <li class="said">
                <strong>{review.reviewer}</strong>
                <span>{tags}</span>
                {reply_link(review.reply)}
            </li>
        }
    };
    view! {
        <ul class="thread" aria-label="Reviews">
            {reviews.into_iter().map(line).collect_view()}
        </ul>
    }
    .into_any()
}
