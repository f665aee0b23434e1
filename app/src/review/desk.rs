//! What is said of the question on show, kept fresh apart from the question itself.

use std::time::Duration;

use leptos::prelude::*;
use medladder_core::access::Role;
use medladder_core::format::counted;
use medladder_core::review::{QuestionNotes, QuestionPlace, ReplyPlace};

use super::CONVERSATION;
use super::comments::{OnQuestion, thread};
use super::dispute::record;
use super::dispute_forms::{render_flag_form, render_ruling_form};
use super::tagger::{QueueContext, render_tag_form, review_list};
use crate::calls::review::load_question_notes;
use crate::calls::{QuestionData, ask};
use crate::live::{Loading, PageData, Reload, item, part, poll_per_key};
use crate::viewer::{may, viewer};
use crate::widgets::Fold;

impl PageData for QuestionNotes {
    type Key = QuestionPlace;

    fn load(place: QuestionPlace) -> Loading<Self> {
        Box::pin(ask(load_question_notes(place)))
    }

    fn stale_after(&self) -> Option<Duration> {
        Some(CONVERSATION)
    }
}

#[derive(Clone, Copy)]
pub struct Desk {
    data: Memo<QuestionData>,
    /// Never those of the question before.
    notes: Memo<Option<QuestionNotes>>,
    reload: Trigger,
}

impl Desk {
    pub fn new(data: Memo<QuestionData>) -> Self {
        let place = part(data, QuestionData::place);
        let (notes, Reload(reload)) = poll_per_key::<QuestionNotes>(place);
        let notes = part(notes, move |notes| {
            notes.clone().filter(|notes| notes.place == *place.read())
        });
        Self {
            data,
            notes,
            reload,
        }
    }

    /// Says beside the question that its key is disputed or overruled.
    pub fn standing(self) -> AnyView {
        let words = part(self.notes, move |notes| {
            let (dispute, gold) = (
                &notes.as_ref()?.dispute,
                self.data.read().detail.question.gold,
            );
            let open = dispute.flags.iter().filter(|flag| flag.is_open).count() as u64;
            let ruling = dispute.rulings.last().filter(|ruling| ruling.changes(gold));
            let ruling = ruling.map(|ruling| {
                format!("Ruling: {}. The reviewed accuracy uses this ruling. Right and Wrong on this page still refer to the official key.", ruling.describe())
            });
            let open =
                (open > 0).then(|| format!("This question has {}.", counted(open, "open flag")));
            Some(Vec::from_iter(ruling.into_iter().chain(open)).join(" "))
                .filter(|words| !words.is_empty())
        });
        (move || {
            words
                .get()
                .map(|words| view! { <p class="notice">{words}</p> })
        })
        .into_any()
    }

    /// Builds `render` again for each question, once its notes have loaded.
    fn render_per_question(
        self,
        render: impl Fn(Memo<QuestionNotes>) -> AnyView + Clone + Send + 'static,
    ) -> AnyView {
        let children = move |first: QuestionNotes| {
            let place = first.place.clone();
            let notes = item(self.notes, first, move |notes| {
                notes.clone().filter(|notes| notes.place == place)
            });
            untrack(|| render(notes))
        };
        view! { <For each=move || self.notes.get() key=|notes| notes.place.clone() children=children /> }.into_any()
    }

    pub fn render_tagger(
        self,
        reply: Memo<Option<ReplyPlace>>,
        queue: Option<QueueContext>,
    ) -> AnyView {
        if !may(Role::Reviewer) {
            return ().into_any();
        }
        self.render_per_question(move |notes| {
            let (place, reviews) = (
                notes.read().place.clone(),
                part(notes, |notes| notes.reviews.clone()),
            );
            let children =
                move |reply| render_tag_form(place.clone(), reply, reviews, self.reload, queue);
            view! { <For each=move || reply.get() key=Clone::clone children=children /> }.into_any()
        })
    }

    /// Reviews, comments, flags and rulings. `is_blind` hides others' reviews until the user has saved one.
    pub fn render_discussion(
        self,
        shown_reply: Memo<Option<ReplyPlace>>,
        is_blind: bool,
    ) -> AnyView {
        self.render_per_question(move |notes| self.render_cards(notes, shown_reply, is_blind))
    }

    fn render_cards(
        self,
        notes: Memo<QuestionNotes>,
        reply: Memo<Option<ReplyPlace>>,
        is_blind: bool,
    ) -> AnyView {
        let (place, reload) = (notes.read().place.clone(), self.reload);
        let options = self.data.read().detail.question.options.len();
        let dispute = part(notes, |notes| notes.dispute.clone());
        // Tags that were seen first would make the agreement meaningless.
        let reviews = part(notes, move |notes| {
            if is_blind && !notes.reviews.iter().any(|review| review.is_own) {
                Vec::new()
            } else {
                notes.reviews.clone()
            }
        });
        let talk = viewer().sees_comments().then(|| {
            let question = OnQuestion {
                place: place.clone(),
                reply,
            };
            view! {
                <section class="card talk" aria-labelledby="talk-title">
                    <h2 id="talk-title">"Reviews and comments"</h2>
                    {move || review_list(reviews.get())}
                    {thread(
                        place.run,
                        Some(question),
                        part(notes, |notes| notes.comments.clone()),
                        reload,
                    )}
                </section>
            }
            .into_any()
        });
        let flagging = may(Role::Reviewer).then(|| {
            let place = place.clone();
            view! {
                <Fold id="flag" title="Flag this question">
                    {render_flag_form(place, dispute, options, reload)}
                </Fold>
            }
            .into_any()
        });
        let ruling = may(Role::Admin).then(|| {
            view! {
                <Fold id="rule" title="Rule on this question">
                    {render_ruling_form(dispute, options, reload)}
                </Fold>
            }
            .into_any()
        });
        let is_disputed = move || {
            dispute.with(|dispute| !dispute.flags.is_empty() || !dispute.rulings.is_empty())
        };
        view! {
            <div class="desk">
                {talk} <section class="card talk" aria-labelledby="dispute-title">
                    <h2 id="dispute-title">"Flags and rulings"</h2>
                    <p class="note" hidden=is_disputed>
                        "Nobody has flagged this question."
                    </p>
                    {record(dispute, Some(place), reload)}
                    {flagging}
                    {ruling}
                </section>
            </div>
        }
        .into_any()
    }
}
