use medladder_core::parse::{Reading, explanation_in, read_answer};
use medladder_core::question::Choice;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "A", "B", "c", "I", "K", " ", " ", " ", "\n", ". ", ".", ",", ":", "?", "(", ")", "**", "-", "=",
    "Answer", "answer is ", "option ", "Explanation", "Question:", " and ", " not ", "Wait", "yes",
    "<", ">", "<answer>", "</answer>", "<think>", "</think>", "\\", "\\n", "\\boxed{", "\", \"",
    "clots form", "coli", "1.5", "é", "İ", "答案", "。", "↑", "\u{a0}", "🩺", "½",
    "：", "（", "Ｂ", "，", "は", "正解", "项", "型", "検査", "정답은", "③", "3", "la ", " es ", "e' ", "В", "Б",
    "z. B.", "Pregunta:", "type ", " virus", "\\fbox", "<|begin_of_box|>",
];

fn text(most_pieces: usize) -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        20 => prop::sample::select(PIECES).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..most_pieces).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_reading_is_an_offered_option_and_a_span_of_the_reply(
        reply in text(40),
        options in prop::collection::vec(text(4), 0..12),
    ) {
        if let Some(reading) = read_answer(&reply, &options) {
            prop_assert!(reading.choice.index() < options.len());
            prop_assert!(reply.get(reading.span.clone()).is_some_and(|read| !read.is_empty()));
            if let Ok(span) = explanation_in(&reply, &reading, &crate::question("", options)) {
                prop_assert!(reply.get(span).is_some_and(|text| !text.is_empty()));
            }
        }
    }

    #[test]
    fn any_span_gives_an_explanation_inside_the_reply_or_a_flaw(
        reply in text(40),
        start in 0..80usize,
        end in 0..80usize,
    ) {
        let reading = Reading { choice: Choice::new(0).unwrap(), span: start..end };
        if let Ok(span) = explanation_in(&reply, &reading, &crate::question("", Vec::new())) {
            prop_assert!(reply.get(span).is_some());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Models loop until their limit. Work that grew faster than the reply would hang here.
    #[test]
    fn a_reply_that_loops_is_read_like_any_other(opening in text(6), first in text(6), second in text(3)) {
        let looped = |text: &str| text.repeat(100_000 / text.len().max(1));
        let reply = [opening, looped(&first), looped(&second)].concat();
        let options = crate::owned(&["clots form", "E. coli", "yes", "1.5"]);
        if let Some(reading) = read_answer(&reply, &options) {
            prop_assert!(reply.get(reading.span.clone()).is_some());
            if let Ok(span) = explanation_in(&reply, &reading, &crate::question("", options)) {
                prop_assert!(reply.get(span).is_some());
            }
        }
    }
}
