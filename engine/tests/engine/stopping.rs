//! Stop rules, with a model that recites a script.

use std::sync::Arc;

use medladder_core::thinking::THINKING_FORMATS;
use medladder_engine::limits::Limits;
use medladder_engine::schedule::Scheduler;
use medladder_engine::step::Outcome;
use medladder_engine_api::{Answer, End, Generate};

use crate::greedy;

/// Tokens are bytes, and from 256 on these words.
const WORDS: [&str; 4] = ["<think>", "</think>", "x\n\nQuestion: y", "<|end|>"];
const END_ID: u32 = 259;

fn decode(tokens: &[u32]) -> String {
    let bytes = tokens
        .iter()
        .flat_map(|&token| match token.checked_sub(256) {
            Some(word) => WORDS[word as usize].as_bytes().to_vec(),
            None => vec![token as u8],
        });
    String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into()
}

/// The digits 0 to 3 in `script` stand for the words.
fn recite(script: &str, change: impl FnOnce(&mut Generate)) -> (String, End) {
    let limits = Limits {
        vocab: 260,
        context_length: 600,
    };
    let mut scheduler = Scheduler::new(limits, 600, 16).with_decoder(Ok(Arc::new(decode)));
    let prompt: Vec<u32> = "\n\nQuestion".bytes().map(u32::from).collect();
    let mut request = greedy(&prompt, 20);
    request.decoding.stops = vec!["\n\nQuestion:".into(), "é!".into()];
    request.decoding.thinking_tokens = 40;
    request.stop_ids = vec![b'$'.into(), END_ID];
    change(&mut request);
    scheduler.generate(0, request).unwrap();
    let mut tokens = script.bytes().cycle().map(|byte| match byte {
        b'0'..=b'3' => 256 + u32::from(byte - b'0'),
        _ => byte.into(),
    });
    loop {
        let mut finished = scheduler.advance(|step| Outcome {
            tokens: step.draws.iter().map(|_| tokens.next()).collect(),
            likelihoods: Vec::new(),
        });
        if let Some((_, answer)) = finished.pop() {
            let Ok(Answer::Generated(reply)) = answer else {
                panic!("{answer:?}");
            };
            return (decode(&reply.tokens), reply.end);
        }
    }
}

#[track_caller]
fn check(script: &str, text: &str, end: End) {
    assert_eq!(recite(script, |_| ()), (text.into(), end));
}

#[test]
fn a_reply_ends_at_a_stop_id_a_stop_string_or_its_limit() {
    check("ab$c", "ab", End::StopId);
    check("$", "", End::StopId);
    check("a\n\nQuestion: b", "a\n\nQuestion:", End::StopString);
    check("a2b", "ax\n\nQuestion: y", End::StopString);
    check("aé!b", "aé!", End::StopString);
    check("a", &"a".repeat(20), End::ReplyLimit);
}

#[test]
fn a_stop_string_does_not_start_in_the_prompt() {
    check(": a$", ": a", End::StopId);
}

#[test]
fn thinking_has_its_own_budget_and_no_stop_strings() {
    let thought = format!("é!{}", "a".repeat(20));
    let reply = "b".repeat(20);
    let expected = format!(" <think>{thought}</think>{reply}");
    check(&format!(" 0{thought}1{reply}c"), &expected, End::ReplyLimit);
    check(&format!("{expected}c"), &expected, End::ReplyLimit);
    check("0a1bé!c", "<think>a</think>bé!", End::StopString);
    check("0a$", "<think>a", End::StopId);
    let long = "a".repeat(39);
    check(
        &format!("0{long}1"),
        &format!("<think>{long}"),
        End::ThinkingLimit,
    );
}

#[test]
fn the_prompt_may_open_the_thinking() {
    let reply = recite("é!1aé!b", |request| request.starts_in_thinking = true);
    assert_eq!(reply, ("é!</think>aé!".into(), End::StopString));
}

#[test]
fn the_tag_is_plain_text_within_a_reply_or_without_a_budget() {
    check("a0é!", "a<think>é!", End::StopString);
    let reply = recite("0é!", |request| request.decoding.thinking_tokens = 0);
    assert_eq!(reply, ("<think>é!".into(), End::StopString));
}

#[test]
fn thinking_ends_with_the_context() {
    let (text, end) = recite("0a", |request| request.decoding.thinking_tokens = u32::MAX);
    assert_eq!((text.matches('a').count(), end), (295, End::ContextLimit));
}

fn raise_thinking_limit(request: &mut Generate) {
    request.decoding.thinking_tokens = 200;
    // Each byte of an opening marker is a token here.
    request.decoding.max_tokens = 40;
}

#[test]
fn every_format_gets_the_thinking_budget_and_no_stop_strings() {
    for format in &THINKING_FORMATS {
        let separator = if format.open == "analysis" { "" } else { "\n" };
        let thinking = format!("{}{separator}Aé!{}", format.open, "x".repeat(60));
        let output = format!("{thinking}{}Bé!", format.close);
        let reply = recite(&output, raise_thinking_limit);
        assert_eq!(reply, (output, End::StopString));
        let (text, end) = recite(&thinking, raise_thinking_limit);
        assert!(text.len() >= 200 && end == End::ThinkingLimit, "{text}");
    }
}

#[test]
fn a_stop_id_that_is_part_of_the_closing_marker_does_not_end_thinking() {
    let (open, close) = (
        "<|channel|>analysis<|message|>",
        "<|start|>assistant<|channel|>final<|message|>",
    );
    let expected = format!("A<|end|>{close}B");
    let reply = recite(&format!("{open}A3{close}B3"), raise_thinking_limit);
    assert_eq!(reply, (format!("{open}{expected}"), End::StopId));
    let reply = recite(&format!("A3{close}B3"), |request| {
        raise_thinking_limit(request);
        request.prompt = open.bytes().map(u32::from).collect();
        request.starts_in_thinking = true;
    });
    assert_eq!(reply, (expected, End::StopId));
    check("0a3b", "<think>a", End::StopId);
}

#[test]
fn a_heading_does_not_close_thinking_that_the_prompt_opened() {
    let script = "## Final Responseé!";
    let (_, end) = recite(script, |request| request.starts_in_thinking = true);
    assert_eq!(end, End::ThinkingLimit);
}

#[test]
fn a_second_thinking_block_shares_the_budget() {
    check(
        "0a1\n0é!1bé!",
        "<think>a</think>\n<think>é!</think>bé!",
        End::StopString,
    );
    assert_eq!(recite("0a1", |_| ()).1, End::ThinkingLimit);
}

#[test]
fn no_stop_string_starts_in_the_whitespace_after_thinking() {
    check(
        "01\n\nQuestion: b$",
        "<think></think>\n\nQuestion: b",
        End::StopId,
    );
}

#[test]
fn text_that_only_starts_like_a_marker_is_a_reply() {
    check("## Thinking ofé!", "## Thinking ofé!", End::StopString);
    check("analysis ofé!", "analysis ofé!", End::StopString);
}
