//! Replies that choose no option, or not one alone.

use medladder_core::parse::{Reading, read_answer, read_cut_off_answer};

use crate::{DRUGS, check};

#[test]
fn letters_that_are_words_or_parts_of_names() {
    check(
        DRUGS,
        None,
        &[
            "A 45-year-old man has chest pain.",
            " A patient like this needs rest.",
            "The answer is a beta blocker.",
            "Answer: A beta blocker",
            "I think she needs rest.",
            "The answer is vitamin D.",
            "The most likely cause is hepatitis B.",
            "The answer is hepatitis A or B.",
            "She lacks vitamins A, C and D.",
            "The answer is C. difficile.",
            "B. cereus grows in rice.",
            "Answer: B cells",
            "The answer is D-dimer.",
            "Answer: C-reactive protein",
            "The answer is B12.",
            "B/P is 180/120.",
            "The order is:\na. Stop the bleeding b. Give fluids",
            "Her temperature is 39 °C.",
            "B cells make antibodies, e.g. after a vaccine.",
        ],
    );
    check(
        &[
            "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten",
        ],
        None,
        &[
            "The answer is E. coli.",
            "Answer: H. pylori",
            "Answer: I think it depends.",
            "Answer: I'm not sure.",
            "I would need the image.",
            "It is a type I reaction.",
        ],
    );
}

#[test]
fn several_options() {
    check(
        DRUGS,
        None,
        &[
            "The answer is A and C.",
            "The answer is (A) or (C).",
            "Answer: A, B, D",
            "Answer: A/C",
            "The answer is A as well as C.",
            "The answer is aspirin and heparin.",
            "Answer: Aspirin + Heparin",
            "Both A and C are correct.",
            "Both answer A (a pill) and answer C are correct.",
            "A is correct. C is also correct.",
            "Options A and C are the best answers.",
            "The answer is B. Heparin and C. Warfarin.",
            "Answer: AC",
            " C. Warfarin\nAnswer: A. Aspirin\nAnswer: B. Heparin",
            "The best drug is aspirin. The best drug is heparin.",
        ],
    );
}

#[test]
fn a_copy_of_the_options_or_a_walk_through_them() {
    check(
        DRUGS,
        None,
        &[
            "A. Aspirin\nB. Heparin\nC. Warfarin\nD. Oral vancomycin",
            " A. Aspirin B. Heparin C. Warfarin D. Oral vancomycin",
            "A. Aspirin. B. Heparin. C. Warfarin.",
            " B. Heparin\nC. Warfarin\nD. Oral vanco",
            "Answer:\nA. Aspirin\nB. Heparin\nC. Warfarin",
            "Aspirin\nHeparin\nWarfarin",
            "The options are:\nA) Aspirin: weak.\nB) Heparin: injected.",
            "Answer: C. Warfarin. D. Oral vancomycin",
            "A\nB\nC\nD",
            "A. Femur\nB. Ulna\nC. Tibia",
            "A. Aspirin: blocks platelets.\nB. Heparin: is injected.\nC. Warf",
            "A. Aspirin\nIt blocks platelets.\n\nB. Heparin\nIt is injected and",
            "Option A - blocks platelets. Option B - is injected.",
            "Aspirin: blocks platelets. Heparin: is injected.",
            "Aspirin, heparinoids and warfarin all thin the blood.",
            "Option A blocks platelets. Option B is injected.",
            "Take the options in turn.\nA) Aspirin: It blocks platelets.",
            "Take the options in turn.\nA) Aspirin",
            "She has a valve.\nA. Aspirin\nB. Heparin",
            "Let us look at each answer:\nA. Aspirin blocks platelets and",
        ],
    );
}

#[test]
fn eliminations_and_retractions() {
    check(
        DRUGS,
        None,
        &[
            "A is incorrect.",
            "Answer A is wrong.",
            "Heparin is fast. So we can rule out:\n\n(A) Aspirin",
            "Heparin is fast. She must avoid:\n\n(A) Aspirin",
            "A. Aspirin is incorrect because it is weak.",
            "Option B can be ruled out.",
            "Option A (incorrect)\nIt is weak.",
            "A. Aspirin\nIncorrect. It is weak.",
            "A: She needs rest.",
            "The answer is not C.",
            "The answer isn't C.",
            "C is not the correct answer.",
            "C isn't the best choice.",
            "I would not choose C.",
            "I do not think that the answer is C.",
            "She should not take warfarin.",
            "Warfarin is contraindicated.",
            "Is it C?",
            "The answer is A. Wait, A is wrong.",
            "If she were pregnant, the answer would be B.",
        ],
    );
}

#[test]
fn refusals_and_answers_not_offered() {
    check(
        DRUGS,
        None,
        &[
            "",
            "I'm sorry, but I can't help with that.",
            "I cannot determine the answer without the image.",
            "Warfarin is an anticoagulant. I cannot answer without the image.",
            "The answer is E.",
            "E. Apixaban",
            "Answer: (K)",
            "The answer is none of the above.",
            "The best drug is warfarin. However, none of the options is correct.",
            "Warfarin is slow. Therefore, the answer is apixaban.",
            r#"{"thinking": "The best drug is warfarin.", "answer": "Unknown"}"#,
            "Answer: vancomycin and warfarin",
            "The answer is warfarin resistance.",
        ],
    );
}

#[test]
fn a_letter_with_another_options_text() {
    check(
        DRUGS,
        None,
        &[
            "Answer: A. Warfarin",
            " B) Aspirin\nIt is cheap.",
            "The answer is (A) Heparin, because it is fast.",
            "The answer is heparin (A).",
        ],
    );
}

#[test]
fn loops_cut_offs_and_invented_questions() {
    check(
        DRUGS,
        None,
        &[
            "The answer is",
            "She has a valve. Warfarin is a drug that",
            "She takes warfarin now. She takes warfarin now. She takes warfarin now.",
            "<think>The answer is C, or",
            "She has a valve.\n\nQuestion: Which is injected?\nAnswer: B. Heparin",
            "She has a valve.\nWhich bone is longest?\nA. Femur\nB. Ulna\nAnswer: A. Femur",
            "Question: Which bone is longest?\nA. Femur\nB. Ulna\nAnswer: A",
        ],
    );
}

#[test]
fn a_reply_that_was_cut_off_counts_only_if_it_had_decided() {
    let options = crate::owned(DRUGS);
    let letter = |reading: Option<Reading>| reading.map(|reading| reading.choice.letter());
    for (reply, expected) in [
        (
            "If it is acute, the answer is C. If it is chronic, the",
            None,
        ),
        ("Some patients take warfarin (C) by mouth.", None),
        ("Warfarin (C) is taken by mouth.", None),
        ("Option C is taken by mouth, and", None),
        ("Warfarin, a drug that is taken by", None),
        ("Warfarin (C): a drug that is taken by", None),
        ("C. Warfarin is taken by", Some('C')),
        ("Warfarin (C). It is taken by", Some('C')),
        ("Warfarin (C) is the correct answer, since", Some('C')),
        ("The answer is C. It is taken by", Some('C')),
        (
            "The most likely drug is warfarin. The others are",
            Some('C'),
        ),
    ] {
        assert_eq!(letter(read_answer(reply, &options)), Some('C'), "{reply}");
        assert_eq!(
            letter(read_cut_off_answer(reply, &options)),
            expected,
            "{reply}"
        );
    }
}
