use medladder_core::generation::{Message, Role};
use medladder_core::thinking::ThinkingMode;

/// A prompt in the form in which one model gets it.
#[derive(Clone, Debug)]
pub struct Rendered {
    pub(crate) text: String,
    pub(crate) tokens: u32,
    pub(crate) input: Input,
    /// Sent to an endpoint with the prompt. A local model's template has already applied it.
    pub(crate) thinking: Option<ThinkingMode>,
}

#[derive(Clone, Debug)]
pub(crate) enum Input {
    Ids(Vec<u32>),
    Text,
    Messages(Vec<Message>),
}

impl Rendered {
    pub(crate) fn from_ids(text: String, ids: Vec<u32>) -> Self {
        Self {
            text,
            tokens: count(ids.len()),
            input: Input::Ids(ids),
            thinking: None,
        }
    }

    /// Exactly what the model gets. For a chat endpoint, a transcript of the messages.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Exact for a local model, and a cautious estimate for an endpoint.
    pub fn tokens(&self) -> u32 {
        self.tokens
    }

    pub(crate) fn is_chat(&self) -> bool {
        matches!(self.input, Input::Messages(_))
    }

    /// For an endpoint. The system prompt is not a turn.
    pub(crate) fn prepend_to_first_turn(&self, paragraph: &str) -> Self {
        self.prepend(paragraph, |turns| {
            turns.iter_mut().find(|turn| turn.role != Role::System)
        })
    }

    pub(crate) fn prepend_to_last_turn(&self, paragraph: &str) -> Self {
        self.prepend(paragraph, <[Message]>::last_mut)
    }

    fn prepend(
        &self,
        paragraph: &str,
        select_turn: fn(&mut [Message]) -> Option<&mut Message>,
    ) -> Self {
        let (mut prompt, prefix) = (self.clone(), format!("{paragraph}\n\n"));
        prompt.text.insert_str(0, &prefix);
        prompt.tokens = prompt
            .tokens
            .saturating_add(crate::estimate_tokens(&prefix));
        if let Input::Messages(turns) = &mut prompt.input
            && let Some(turn) = select_turn(turns)
        {
            turn.content.insert_str(0, &prefix);
        }
        prompt
    }

    /// The token ids, where the model is local.
    pub fn ids(&self) -> Option<&[u32]> {
        match &self.input {
            Input::Ids(ids) => Some(ids),
            Input::Text | Input::Messages(_) => None,
        }
    }
}

/// A count as the store keeps it.
pub(crate) fn count(length: usize) -> u32 {
    length.try_into().unwrap_or(u32::MAX)
}
