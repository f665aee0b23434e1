//! Replies that choose an option.

use medladder_core::parse::read_answer;

use crate::{DRUGS, check, owned};

#[test]
fn a_reply_opens_with_its_answer() {
    check(
        DRUGS,
        'C',
        &[
            "C",
            " c\n",
            "(c)",
            "C.",
            "C)",
            "[C]",
            "**C**",
            " C. Warfarin",
            "C.Warfarin",
            "C Warfarin",
            "c) warfarin",
            "Option C",
            "Warfarin",
            "Warfarin (C)",
            " C. Warf",
            " C. A coumarin taken by mouth",
            " C. Warfarin\nExplanation: Heparin must be injected, and aspirin is too weak.",
            "C, because it can be taken by mouth.",
            "C. Warfarin is taken by mouth, unlike heparin.",
            "C. Warfarin\n\nA. Aspirin is incorrect.\nB. Heparin is incorrect.",
            "C. Warfarin\nC. Warfarin\nC. Warfarin\nC. War",
        ],
    );
    check(
        DRUGS,
        'A',
        &[
            "A",
            " A. Aspirin\n\nExplanation: It is cheap.\nB. Heparin: injected.\nC. Warfarin: slow.",
            "A. Aspirin\nB. Heparin is incorrect because it is injected.",
            "A because it is cheap.",
        ],
    );
}

#[test]
fn a_heading_or_a_phrase_declares_it() {
    check(
        DRUGS,
        'C',
        &[
            "Answer: C",
            "Answer:C",
            "answer: c",
            "Answer:\nC",
            "Answer - C",
            "ANSWER = C",
            "Ans. (c)",
            "A: C",
            "A: The correct answer is C.",
            "Answer C is correct.",
            "Ans is 'c' i.e., Warfarin",
            "Heparin is injected.\n### Answer\nC. Warfarin",
            "Heparin is injected\nAnswer: C. Warfarin",
            "Heparin is injected Answer: C",
            "Heparin is injected.\n**Answer:** C",
            "**Final Answer**\n\n**(C) Warfarin**",
            "The correct answer is:\n\n- C. Warfarin",
            "The answer is option C.",
            "The answer is C because aspirin is too weak.",
            "The answer is C, not B.",
            "The answer is C, and A is wrong.",
            "The answer is C. Aspirin, however, would not do.",
            "The answer is most likely C",
            r#"The answer to this question is "C"."#,
            "The best answer among the given options would be C.",
            "The correct option for this patient is C: Warfarin.",
            "Among A through D, the answer is C.",
            "I would choose C.",
            "I'd go with (C).",
            "C is the correct answer.",
            "Option C (Warfarin) is the best choice here.",
            "This makes C the best answer.",
            "None of the options is ideal, but the closest is (C).",
            "I cannot see the image. If I had to guess, the answer is C.",
            "Answer: C. Warfarin, if the patient agrees.",
            "Answer: C\nI cannot provide medical advice.",
            "所以答案是C。",
        ],
    );
}

#[test]
fn markup_is_seen_through() {
    check(
        DRUGS,
        'C',
        &[
            r"\boxed{C}",
            r"The final answer is $\boxed{\text{C}}$.",
            r"\[ \boxed{\textbf{(C) Warfarin}} \]",
            r#"{"answer": "C"}"#,
            r#"{"thinking": "Option A is weak.\nThe answer is B?", "answer_choice": "C. Warfarin"}"#,
            "```json\n{\n  \"final_answer\": \"Warfarin\",\n  \"why\": \"Heparin is injected.\"\n}\n```",
            "<answer>C</answer>",
            "<final_answer>\nWarfarin\n</final_answer>",
            "<think>The answer is A.</think>\nC",
            "The answer is <b>C</b>.",
            "Answer: <C>",
            "Not aspirin. <|begin_of_box|>Warfarin<|end_of_box|>",
            r"\framebox{C}",
            "c<|END_RESPONSE|>",
            "Answer: `C`",
            "> **C. Warfarin**",
        ],
    );
}

#[test]
fn a_conclusion_names_it() {
    check(
        DRUGS,
        'C',
        &[
            "The answer is warfarin.",
            "Heparin is injected. The most appropriate drug is warfarin.",
            "Warfarin is the best treatment. Aspirin is weaker.",
            "The drug that she needs is (C).",
            "She has a valve.\n\nC. Warfarin",
            "Aspirin is too weak. (C)",
            "Aspirin does not last.\nShe needs:\n\nC) Warfarin\n\nIt is taken by mouth.",
            "A. Aspirin: weak.\nB. Heparin: injected.\nSo she should take:\n**C. Warfarin**",
            "She has a valve.\n**C. Warfarin**\nIt lasts, unlike heparin.",
            "A) Aspirin - weak\nB) Heparin - injected\nC) Warfarin - good\nD) Oral vancomycin - no\n\nC) Warfarin",
            "We can eliminate A, B and D. The remaining option is C.",
            "All are injected except C.",
            "So the incorrect option is C.",
            "The drug that blocks vitamin K is warfarin. It acts slowly.",
            "Aspirin is weak and heparin is injected. Therefore, she should take warfarin.",
            "She has a mechanical valve. She should be started on warfarin.",
            "A and B are too weak, and D is an antibiotic. That leaves C.",
            "A. Aspirin: too weak.\nB. Heparin: injected.\nC. Warfarin: fits. This is the correct answer.\nD. Oral vancomycin: no.",
            "A) Aspirin - incorrect\nB) Heparin - incorrect\nC) Warfarin - correct\nD) Oral vancomycin - incorrect",
            "A. Incorrect. It is weak.\nB. Incorrect.\nC. Correct. It lasts.\nD. Incorrect.",
            "A is incorrect. B is incorrect. C is correct. D is incorrect.",
        ],
    );
}

#[test]
fn what_is_said_of_other_options_does_not_count() {
    check(
        DRUGS,
        'C',
        &[
            "The answer is C. Option A is not the correct answer.",
            "The answer is C. The answer is not A.",
            "The answer is C. It is slow. A would be the best answer if she had angina.",
            "The answer is C. It is slow. If she were pregnant, the answer would be B.",
            "The answer is C. It is slow. In pregnancy, the answer would be B.",
            "The answer is C. It is slow. The most common wrong answer is A.",
            "The answer is C. It is slow. The second best answer is B.",
            "The answer is C. It is slow. Option A is the best drug for angina.",
            "Answer: C\n- A) Aspirin is weak.\n- B) Heparin is the best choice in hospital.",
            "The answer is C. It is slow. The best option for angina is A.",
            "The answer is not A or B, but C.",
            "Answer: C\nIncorrect answers: A, B and D.",
            "Answer: C\nWhy not the others?\nA. It is weak.\nB. It is injected.",
            "Answer: C\n\nAnswer A is wrong, since it is weak.",
            "Answer: C. Warfarin\n\nA. Aspirin\nB. Heparin\nC. Warfarin\nD. Oral vancomycin",
            "Answer choices: A. Aspirin, B. Heparin. The answer is C.",
            "Is the answer A? No. The answer is C.",
            "Which one fits?\nA. Too weak.\nB. Injected.\nC. Fits.\nAnswer: C. Warfarin",
            "One might think the answer is A, but the answer is C.",
        ],
    );
}

#[test]
fn the_last_word_counts() {
    check(
        DRUGS,
        'C',
        &[
            "The answer is A. Wait, that is too weak. The answer is C.",
            "The answer is A. Actually, the answer is C.",
            "The answer is A. Actually, it's C.",
            "The answer is A. On second thought, warfarin is the best choice.",
            "A. Aspirin\nIt is too weak, though. So the correct answer is C.",
            "Answer: B\nFinal answer: C",
            "The answer is B. It must be injected, though. Therefore, the best drug is (C).",
            "The answer is A or C. She has a valve, so the answer is C.",
        ],
    );
}

#[test]
fn a_run_on_is_left_out() {
    check(
        DRUGS,
        'C',
        &[
            " C. Warfarin\n\nQuestion: Which is an antibiotic?\nA. Aspirin\nB. Heparin\nAnswer: D",
            " C\n\n### Question 2\nWhich is injected?\nThe answer is B.",
            "The answer is (C).\n\nQ: Which is injected?\nA: The answer is (B).",
            " C. Warfarin\n\nWhich bone is longest?\nA. Femur\nB. Ulna\nAnswer: A. Femur",
            " C. Warfarin\n\nWhich drug is injected?\nA. Aspirin\nB. Heparin\nAnswer: B. Heparin",
            " C. Warfarin\n\nWhich bone is longest?\nAnswer: A",
            "The answer is (C).\n===\n1. The answer is (B).",
            "C<|im_end|>\nThe answer is B.",
            "Question: Which drug?\nA. Aspirin\nB. Heparin\nC. Warfarin\nD. Oral vancomycin\nAnswer: C",
            "The answer is C. The patient has a history of",
        ],
    );
}

#[test]
fn the_span_is_what_was_read() {
    for (reply, span) in [
        ("So… the answer is (C) Warfarin.", "(C) Warfarin"),
        ("Answer: A. Wait, no. Answer: **C**", "C"),
        (
            "The best drug is warfarin (option C).",
            "warfarin (option C)",
        ),
    ] {
        assert_eq!(
            &reply[read_answer(reply, &owned(DRUGS)).unwrap().span],
            span
        );
    }
}
