//! Where thinking and a reply end: one rule for the engine and for endpoints.

use medladder_core::generation::{FinishReason, Generation};
use medladder_core::thinking::{find_format_opened_by_prompt, find_opened_format, split_thinking};

pub fn ends_in_thinking(prompt: &str) -> bool {
    find_format_opened_by_prompt(prompt).is_some()
}

/// Takes a generation whose text is all that the model wrote. Moves the thinking out of it, and
/// cuts the rest at the first stop string.
pub fn finish(mut written: Generation, starts_in_thinking: bool, stops: &[String]) -> Generation {
    let output = std::mem::take(&mut written.text);
    let split = split_thinking(&output, starts_in_thinking);
    // A model that ends its turn under a heading such as "## Thinking" has written an ordinary reply.
    let is_prose = written.finish_reason == FinishReason::Stop
        && !starts_in_thinking
        && find_opened_format(&output).is_some_and(|format| format.has_prose_opening());
    let (thinking, reply) = match split.reply {
        None if is_prose => (None, split.thinking),
        range => (split.thinking, range.map(|range| &output[range])),
    };
    let parts = written.thinking.as_deref().into_iter().chain(thinking);
    let parts: Vec<&str> = parts
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .collect();
    written.thinking = (!parts.is_empty()).then(|| parts.join("\n\n"));

    let mut finish_reason = FinishReason::Length;
    if let Some(mut reply) = reply {
        // The whitespace after thinking is a separator, so no stop string starts in it.
        if thinking.is_some() || written.thinking.is_some() {
            reply = reply.trim_start();
        }
        let stops = stops.iter().filter(|stop| !stop.is_empty());
        let stop_index = stops.filter_map(|stop| reply.find(stop)).min();
        finish_reason = stop_index.map_or(written.finish_reason, |_| FinishReason::Stop);
        written.text = reply[..stop_index.unwrap_or(reply.len())].to_owned();
    }
    if written.finish_reason != FinishReason::Blocked {
        written.finish_reason = finish_reason;
    }
    written
}

#[cfg(test)]
mod tests {
    use FinishReason::{Blocked, Length, Stop};
    use medladder_core::thinking::THINKING_FORMATS;

    use super::*;

    #[track_caller]
    fn check(
        (text, in_thinking, finish_reason): (&str, bool, FinishReason),
        expected: (Option<&str>, &str, FinishReason),
    ) {
        let written = Generation {
            sent: None,
            text: text.into(),
            thinking: None,
            finish_reason,
            prompt_tokens: None,
            completion_tokens: None,
        };
        let stops = ["###".into(), String::new(), "\nQuestion:".into()];
        let got = finish(written, in_thinking, &stops);
        assert_eq!(
            (got.thinking.as_deref(), &*got.text, got.finish_reason),
            expected
        );
    }

    #[test]
    fn a_reply_ends_before_its_earliest_stop_string() {
        check(
            (" B \nQuestion: x ### y", false, Length),
            (None, " B ", Stop),
        );
        check((" B is", false, Length), (None, " B is", Length));
        check(("B <think> C", false, Stop), (None, "B <think> C", Stop));
    }

    #[test]
    fn stop_strings_do_not_apply_inside_thinking() {
        let expected = (Some("### A?"), "B", Stop);
        check(("\n<think>### A?</think>\n\nB###", false, Length), expected);
        check(("### A?\n</think>B", true, Stop), expected);
        check(("### A?</think>B", false, Stop), expected);
        check(("<think>\n\n</think>\n\nB", false, Stop), (None, "B", Stop));
    }

    #[test]
    fn unclosed_thinking_is_no_reply() {
        check(
            ("<think>Answer: A", false, Stop),
            (Some("Answer: A"), "", Length),
        );
        check(("Answer: A", true, Stop), (Some("Answer: A"), "", Length));
        check(("<think>A", false, Blocked), (Some("A"), "", Blocked));
    }

    #[test]
    fn every_format_is_separated_from_the_reply() {
        for format in &THINKING_FORMATS {
            let separator = if format.open == "analysis" { "" } else { "\n" };
            let truncated = format!("{}{separator}A?\nQuestion: x", format.open);
            let thinking = Some("A?\nQuestion: x");
            check((&truncated, false, Length), (thinking, "", Length));
            let complete = format!("{truncated}{}B###", format.close);
            check((&complete, false, Length), (thinking, "B", Stop));
        }
    }

    #[test]
    fn no_stop_string_starts_in_the_whitespace_after_thinking() {
        check(
            ("<think>x</think>\n\nQuestion: B", false, Stop),
            (Some("x"), "Question: B", Stop),
        );
    }

    #[test]
    fn a_complete_reply_under_a_thinking_heading_is_a_reply() {
        check(
            ("## Thinking\nNot A.\nAnswer: B\nQuestion: x", false, Stop),
            (None, "Not A.\nAnswer: B", Stop),
        );
    }
}
