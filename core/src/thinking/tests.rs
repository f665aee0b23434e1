use super::*;

#[track_caller]
fn assert_split(output: &str, starts_in_thinking: bool, expected: (Option<&str>, Option<&str>)) {
    let split = split_thinking(output, starts_in_thinking);
    let reply = split.reply.map(|range| &output[range]);
    assert_eq!((split.thinking, reply), expected, "{output:?}");
}

/// Spelled as in each model's chat template or vLLM's parser for it, and not taken from the table.
const MARKERS: [(&str, &str); 17] = [
    ("<think>\n", "\n</think>"),
    ("\n<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("<ifm|think_fast>\n", "</ifm|think_fast>"),
    ("◁think▷", "◁/think▷"),
    (
        "<|open|>think<|sep|>",
        "<|close|>think<|sep|><|open|>response<|sep|>",
    ),
    ("[THINK]", "[/THINK]"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<unused94>thought\n", "<unused95>"),
    ("<|channel>thought\n", "\n<channel|>"),
    (
        "<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final<|message|>",
    ),
    ("Here are my reasoning steps:\n", "\n[BEGIN FINAL RESPONSE]"),
    // No prompt opens these.
    ("analysis", "assistantfinal"),
    ("## Thinking\n\n", "\n\n## Final Response"),
];

#[test]
fn thinking_is_split_from_the_reply_and_truncated_thinking_has_none() {
    for (open, close) in MARKERS {
        let truncated = format!("{open}Answer: A?");
        assert_split(&truncated, false, (Some("Answer: A?"), None));
        let complete = format!("{truncated}{close}B");
        assert_split(&complete, false, (Some("Answer: A?"), Some("B")));
        assert!(split_thinking(&complete, false).has_opening_marker);
    }
}

#[test]
fn a_prompt_may_open_the_thinking() {
    for (open, close) in &MARKERS[..15] {
        let prompt = format!("Which?<|assistant|>{open}");
        assert!(find_format_opened_by_prompt(&prompt).is_some(), "{open}");
        assert!(!is_thinking_closed_by_prompt(&prompt));
        for is_known in [true, false] {
            assert_split(&format!("A?{close}B"), is_known, (Some("A?"), Some("B")));
        }
    }
    assert_split("A?", true, (Some("A?"), None));
    assert!(!split_thinking("A?</think>B", true).has_opening_marker);
}

#[test]
fn a_prompt_that_closes_the_thinking_or_ends_in_prose_opens_none() {
    for prompt in [
        "<think>\n\n</think>\n\n",
        "<|assistant|></think>",
        "<|turn>model\n<|channel>thought\n<channel|>",
    ] {
        assert_eq!(find_format_opened_by_prompt(prompt), None);
        assert!(is_thinking_closed_by_prompt(prompt));
    }
    for prompt in ["Give your analysis", "## Thinking\n", "One thought", ""] {
        assert_eq!(find_format_opened_by_prompt(prompt), None);
    }
}

#[test]
fn gpt_oss_may_skip_its_analysis_channel() {
    for output in [
        "<|channel|>final<|message|>Answer: B",
        "<|channel|>final<|message|>Answer: B<|return|>",
        "finalAnswer: B",
    ] {
        assert_split(output, false, (None, Some("Answer: B")));
    }
}

#[test]
fn an_empty_thinking_block_leaves_the_reply() {
    assert_split(
        "<|channel>thought\n<channel|>B",
        false,
        (Some(""), Some("B")),
    );
    assert_split("</think>B", true, (Some(""), Some("B")));
}

#[test]
fn ordinary_replies_have_no_thinking() {
    for output in [
        "",
        "analysis of the urine shows B",
        "analysis: B",
        "finally, B",
        "final answer: B",
        "## Thinking about the options\nB",
        "Not A.\n## Final Response\nB",
        "Here is my response: B",
        "B, and <think> is a tag",
    ] {
        assert_split(output, false, (None, Some(output)));
    }
}

#[test]
fn only_the_matching_marker_closes_thinking() {
    let draft = "Draft:\n## Final Response\nA";
    assert_split(draft, true, (Some(draft), None));
    assert_split("<think>[/THINK] A", false, (Some("[/THINK] A"), None));
}

#[test]
fn a_second_block_directly_after_the_first_is_thinking() {
    let truncated = "<think>x</think>\n<think>A";
    assert_split(truncated, false, (Some("x</think>\n<think>A"), None));
    let complete = format!("{truncated}</think>B");
    assert_split(&complete, false, (Some("x</think>\n<think>A"), Some("B")));
}

#[test]
fn special_tokens_around_the_reply_are_removed() {
    let output = "x<|END_THINKING|><|START_TEXT|>B<|END_TEXT|>";
    assert_split(output, true, (Some("x"), Some("B")));
}

#[test]
fn every_prefix_of_an_opening_marker_is_recognised() {
    for format in &THINKING_FORMATS {
        for length in 0..=format.open.len() {
            let prefix = String::from_utf8_lossy(&format.open.as_bytes()[..length]);
            assert!(is_opening_marker_prefix(&format!("\n{prefix}")), "{prefix}");
        }
    }
    assert!(!is_opening_marker_prefix("<b"));
}
