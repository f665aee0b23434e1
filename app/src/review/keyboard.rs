//! The review queue's keyboard commands. They are buffered while a review is being saved or a
//! question is loading, so that each applies to the question that it was typed for.

use std::collections::VecDeque;

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use medladder_core::review::FailureTag;
use strum::VariantArray;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::{add_window_listener, is_unmodified};

/// Enter activates these, if they have the focus.
const ACTION_SELECTOR: &str = "a, button, summary";

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    ToggleTag(FailureTag),
    Save,
    Previous,
    Next,
    /// Holds what was typed before the comment box existed.
    FocusComment(String),
    FocusFlag,
    Blur,
}

impl Command {
    fn from_key(key: &str) -> Option<Self> {
        Some(match key {
            "Enter" | "n" => Self::Save,
            "ArrowLeft" | "k" => Self::Previous,
            "ArrowRight" | "j" => Self::Next,
            "c" => Self::FocusComment(String::new()),
            "f" => Self::FocusFlag,
            _ => {
                let index = key.parse::<usize>().ok()?.checked_sub(1)?;
                Self::ToggleTag(*FailureTag::VARIANTS.get(index)?)
            }
        })
    }

    pub fn is_navigation(&self) -> bool {
        matches!(self, Self::Previous | Self::Next)
    }
}

#[derive(Clone, Copy)]
pub struct CommandBuffer {
    pending: RwSignal<VecDeque<Command>>,
    /// The row in the URL. It changes before that question has loaded.
    pub requested_row: Memo<Option<u32>>,
    /// The row of the latest tag form, which loads after its question.
    pub tagger_row: RwSignal<Option<u32>>,
    pub is_saving: RwSignal<bool>,
}

impl CommandBuffer {
    /// Listens to the window until the current component is removed.
    pub fn new(requested_row: Memo<Option<u32>>) -> Self {
        let buffer = Self {
            pending: RwSignal::default(),
            requested_row,
            tagger_row: RwSignal::new(None),
            is_saving: RwSignal::new(false),
        };
        add_window_listener(ev::keydown, move |event| {
            if buffer.handle_key(&event) {
                event.prevent_default();
            }
        });
        add_window_listener(ev::popstate, move |_| buffer.clear());
        // A clicked control would keep the focus, and Enter would activate it instead of saving.
        // Unlike `click`, `mouseup` also arrives for the second click of a double click.
        add_window_listener(ev::mouseup, move |event| {
            let target: Element = event_target(&event);
            if matches_selector(&target, "a, a *") {
                buffer.clear();
            }
            blur_active_element(":is(a, button, summary):not(dialog *)");
        });
        buffer
    }

    /// Whether commands now apply to the question at `row`.
    pub fn is_current(self, row: Option<u32>) -> bool {
        !self.is_saving.get() && self.requested_row.get() == row
    }

    /// Removes the oldest command, if `row` is current and `accepts` it. An effect that calls this
    /// runs again when the result may have changed.
    pub fn pop_command(
        self,
        row: Option<u32>,
        accepts: impl Fn(&Command) -> bool,
    ) -> Option<Command> {
        let is_available = self.is_current(row) && self.pending.read().front().is_some_and(accepts);
        is_available.then(|| self.pending.write().pop_front())?
    }

    pub fn clear(self) {
        self.pending.try_update(VecDeque::clear);
    }

    /// Returns whether the key was used.
    fn handle_key(self, event: &KeyboardEvent) -> bool {
        let (key, target) = (event.key(), event_target::<Element>(event));
        let is_shortcut = event.alt_key() || event.ctrl_key() || event.meta_key();
        if is_shortcut || matches_selector(&target, "select, dialog *") {
            return false;
        }
        if capture_field_input(&mut self.pending.write(), &key) {
            return true;
        }
        if key == "Escape" {
            blur_active_element("*");
        }
        let is_native = matches_selector(&target, ".composer *")
            || (key == "Enter" && matches_selector(&target, ACTION_SELECTOR));
        let Some(command) = Command::from_key(&key).filter(|_| is_unmodified(event) && !is_native)
        else {
            return false;
        };
        blur_active_element(ACTION_SELECTOR);
        let is_ready = untrack(|| self.is_current(self.tagger_row.get()));
        enqueue_command(&mut self.pending.write(), command, is_ready, event.repeat());
        true
    }
}

/// After a buffered `c` or `f`, keys up to Escape are meant for that field and are no commands.
fn capture_field_input(pending: &mut VecDeque<Command>, key: &str) -> bool {
    match (pending.back_mut(), key) {
        (Some(Command::FocusComment(_) | Command::FocusFlag), "Escape") => {
            pending.push_back(Command::Blur);
        }
        (Some(Command::FocusComment(text)), "Backspace") => _ = text.pop(),
        (Some(Command::FocusComment(text)), "Enter") => text.push('\n'),
        (Some(Command::FocusComment(text)), _) if key.chars().count() == 1 => text.push_str(key),
        (Some(Command::FocusFlag), _) => return Command::from_key(key).is_some(),
        _ => return false,
    }
    true
}

/// `is_ready`: the requested question and its tag form are displayed.
fn enqueue_command(
    pending: &mut VecDeque<Command>,
    command: Command,
    is_ready: bool,
    is_held: bool,
) {
    let is_accepted = match pending.back() {
        _ if is_held => command.is_navigation() && is_ready && pending.is_empty(),
        _ if command != Command::Save => true,
        // Without a tag before it, an early Enter would record "no failure" for an unseen reply.
        Some(previous) => matches!(previous, Command::ToggleTag(_)),
        None => is_ready,
    };
    if is_accepted {
        pending.push_back(command);
    }
}

fn matches_selector(element: &Element, selector: &str) -> bool {
    element.matches(selector).unwrap_or(false)
}

pub fn blur_active_element(selector: &str) -> Option<()> {
    let element = document().active_element()?;
    matches_selector(&element, selector).then_some(())?;
    element.dyn_ref::<HtmlElement>()?.blur().ok()
}

/// Also opens the collapsed section that contains the element.
pub fn focus_element(selector: &str) -> Option<()> {
    let element = document().query_selector(selector).ok()??;
    if let Ok(Some(details)) = element.closest("details") {
        details.set_attribute("open", "").ok()?;
    }
    element.dyn_ref::<HtmlElement>()?.focus().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn buffer_while_loading(keys: &[&str]) -> Vec<Command> {
        let mut pending = VecDeque::new();
        for key in keys {
            if !capture_field_input(&mut pending, key) {
                enqueue_command(&mut pending, Command::from_key(key).unwrap(), false, false);
            }
        }
        pending.into()
    }

    #[test]
    fn an_early_enter_needs_a_tag_before_it() {
        assert_eq!(
            buffer_while_loading(&["Enter", "2", "Enter", "Enter", "j", "n"]),
            [
                Command::ToggleTag(FailureTag::Reasoning),
                Command::Save,
                Command::Next
            ]
        );
    }

    #[test]
    fn text_typed_ahead_for_a_field_is_not_run_as_commands() {
        assert_eq!(
            buffer_while_loading(&["c", "n", "1", "x", "Backspace", "Escape", "f", "j", "Enter"]),
            [
                Command::FocusComment("n1".to_owned()),
                Command::Blur,
                Command::FocusFlag
            ]
        );
    }
}
