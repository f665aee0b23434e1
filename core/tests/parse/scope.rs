//! Thinking, restated questions and invented questions.

use medladder_core::parse::read_answer;

use crate::{DRUGS, check, owned};

#[test]
fn a_restated_question_does_not_end_the_reply() {
    check(
        DRUGS,
        'C',
        &[
            "Let me restate it.\n\nQuestion: Which drug suits her?\nAnswer: C",
            "She has a valve.\nQuestion: Which drug suits her?\nAnswer: C",
            "She has a valve.\n\n**Question:** Which drug suits her?\n\n**Answer:** C",
            "She takes heparin.\nQuestion: Which drug comes next?\nIt must be oral.\nAnswer: C",
            "Facts first.\nProblem: a valve.\nQuestion: Which drug?\nIt must last.\nAnswer: C",
            "Sure.\n### Question:\nWhich drug?\nA. Aspirin\nB. Heparin\nC. Warfarin\nD. Oral vancomycin\n### Answer:\nC",
            "Facts first.\n**Question:** Which drug?\n\nIt must last.\n\nA. Aspirin is weak.\nB. Heparin is injected.\nC. This one fits.\n\nAnswer: C",
            "Facts first.\n**Question:** Which drug?\nAnswer: C\n\n**Question:** Which is injected?\nAnswer: B",
            "The best drug is warfarin.\n\n**Question:** Which is injected?\nIt acts fast.\nAnswer: B",
        ],
    );
}

#[test]
fn an_invented_question_is_never_read() {
    check(
        DRUGS,
        None,
        &[
            "She has a valve.\n\n**Question:** Which is injected?\nA. Insulin\nB. Heparin\nC. Iron\n**Answer:** B. Heparin",
            "Hard to say.\n### Question:\nA man falls.\n\nWhich bone broke?\n### Options:\nA. Femur\nB. Ulna\n### Answer:\nA",
            "Hard to say.\nQuestion: Which bone? A) Femur B) Ulna\nIt is long.\nAnswer: A",
            "Hard to say.\nQuestion 2: Which is injected?\nIt acts fast.\nAnswer: B",
            "Question: Which is injected?\nA. Insulin\nB. Heparin\nAnswer: B. Heparin",
            "Answer: apixaban\n\n**Question:** Which is injected?\nIt acts fast.\nAnswer: B",
        ],
    );
}

#[test]
fn unclosed_thinking_is_no_answer() {
    check(
        DRUGS,
        None,
        &[
            "<think>The answer is A.\n<answer>C</answer>",
            "<unused94>thought\nThe answer is C.",
            "<|channel|>analysis<|message|>The answer is C.",
        ],
    );
}

#[test]
fn a_span_refers_to_the_original_text() {
    let reply = "<think>答案：Ａ。</think>分析：略。答案：（Ｃ）。";
    let span = read_answer(reply, &owned(DRUGS)).unwrap().span;
    assert_eq!(&reply[span], "Ｃ");
}
