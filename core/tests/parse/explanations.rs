use medladder_core::parse::{Flaw, explanation_in, read_answer};

use crate::{DRUGS, owned, question};

const REASON: &str = "Her valve needs lasting protection. Heparin must be injected (daily).";

/// `{}` in a reply stands for [`REASON`].
#[track_caller]
fn check(expected: Result<&str, Flaw>, replies: &[&str]) {
    let misread = replies.iter().filter_map(|reply| {
        let reply = reply.replace("{}", REASON);
        let reading = read_answer(&reply, &owned(DRUGS)).expect(&reply);
        let found = explanation_in(&reply, &reading, &question("Which drug?", owned(DRUGS)))
            .map(|span| &reply[span]);
        (found != expected).then(|| format!("{reply:?} gave {found:?}"))
    });
    let misread: Vec<String> = misread.collect();
    assert!(misread.is_empty(), "\n{}", misread.join("\n"));
}

#[test]
fn headings_and_the_answer_are_left_out() {
    check(
        Ok(REASON),
        &[
            " {}\nAnswer: C. Warfarin",
            "{} Answer: C",
            "Explanation: {}\nAnswer: C",
            "### Explanation\n{}\n\n### Answer\nC. Warfarin",
            "### Explanation:\n{}\n\n---\n\n### Answer:\n**C. Warfarin**\n",
            "**Explanation**\n{}\n\n**Answer**\nC",
            "**Explanation:** {}\n**Answer:** C",
            "Sure, happy to help with that!\n\nExplanation:\n{}\n\nAnswer: C",
            "{} Therefore, the correct answer is C. Warfarin.",
            "{} So the answer is C.\nAnswer: C. Warfarin",
            "{}\nThe best choice is:\n### Answer\nC",
            "C. Warfarin\n{}\nAnswer: C. Warfarin",
            "{}\nAnswer: C. Warfarin\n\nQuestion: Which bone is",
            "{}\nAnswer: C. Warfarin\nExplanation: Her valve",
            "<think>Hmm, maybe heparin.</think>\n{}\n<answer>C</answer>",
        ],
    );
}

#[test]
fn an_explanation_may_follow_the_answer() {
    check(
        Ok(REASON),
        &[
            "C. Warfarin\n{}",
            "The answer is C. {}",
            "### Answer\nC. Warfarin\n### Explanation\n{}\n",
            "Answer: C\nExplanation: {}\n\nQuestion: Which bone is",
            "Sure, happy to help!\nAnswer: C\nExplanation: {}",
        ],
    );
}

#[test]
fn one_real_sentence_is_enough() {
    for text in [
        "Warfarin prevents clots.",
        "Warfarin blocks vitamin K",
        "- Valves cause clots.\n- **Warfarin** prevents them.",
        "A. Aspirin: too weak for a valve.\nB. Heparin: must be injected.",
        "E. coli plays no part here.",
    ] {
        check(Ok(text), &[&format!("{text}\nAnswer: C. Warfarin")]);
    }
    let both = "The answer is C because valves cause clots.";
    check(Ok(both), &[both]);
}

#[test]
fn a_restated_option_is_no_explanation() {
    check(
        Err(Flaw::Missing),
        &[
            "C",
            "Answer: C. Warfarin",
            "### Explanation\n\n### Answer\nC. Warfarin",
            "Explanation: Warfarin.\nAnswer: C",
            " D. Oral vancomycin\nAnswer: D",
            " Oral vancomycin\nAnswer: D",
            "The correct answer is oral vancomycin.\nAnswer: D. Oral vancomycin",
            "The most appropriate treatment for this patient is warfarin.\nAnswer: C",
            "A. Aspirin\nB. Heparin\nC. Warfarin\nD. Oral vancomycin\nAnswer: C",
            "Options: A. Aspirin B. Heparin C. Warfarin D. Oral vancomycin\nAnswer: C",
            "Which drug protects a mechanical valve?\nAnswer: C",
            "Answer: C\nExplanation:",
        ],
    );
}

#[test]
fn it_must_not_end_mid_sentence() {
    check(
        Err(Flaw::Incomplete),
        &[
            "Answer: C\nExplanation: {} Aspirin works",
            "Answer: C\nExplanation: {} The",
            "{} Aspirin is too weak for the\nAnswer: C",
            "{} Aspirin blocks platelets,\nAnswer: C",
            "Valves cause clots that...\nAnswer: C",
        ],
    );
}

#[test]
fn it_must_not_loop() {
    check(
        Err(Flaw::Loops),
        &[
            "{} {} {}\nAnswer: C",
            "It stops clots. It stops clots. It stops clots. It stops clots.\nAnswer: C",
            "It prevents clots and strokes and clots and strokes and clots and strokes and clots and strokes.\nAnswer: C",
            "Answer: C\n{} {} {} Her valve",
        ],
    );
}

#[test]
fn restating_an_option_or_the_question_explains_nothing() {
    let stem = "A woman with a mechanical valve plans a long journey. Which advice suits her?";
    let options = [
        "Stop all tablets until she returns home",
        "Continue warfarin and check her clotting weekly",
    ];
    let asked = question(stem, owned(&options));
    let explanation = |reply: &str| {
        let reading = read_answer(reply, &asked.options).unwrap();
        explanation_in(reply, &reading, &asked).map(|span| reply[span].to_owned())
    };
    for reply in [
        "Explanation: Continue warfarin and check her clotting weekly.\nAnswer: B",
        "A woman with a mechanical valve plans a long journey.\nAnswer: B",
        "Answer: B\nThe best advice is to continue warfarin and check clotting weekly.",
    ] {
        assert_eq!(explanation(reply), Err(Flaw::Missing), "{reply}");
    }
    let reasoned = "A woman with a mechanical valve plans a long journey. Without warfarin, a thrombus could form.";
    assert_eq!(
        explanation(&format!("{reasoned}\nAnswer: B")).unwrap(),
        reasoned
    );
}

#[test]
fn a_restated_question_is_left_out() {
    check(
        Ok(REASON),
        &["Let me think.\n**Question:** Which drug lasts?\n{}\nAnswer: C"],
    );
}

#[test]
fn other_languages_are_checked_alike() {
    for (reason, reply) in [
        (
            "La válvula exige protección duradera.",
            "**Explicación:** {}\n**Respuesta:** C",
        ),
        (
            "Клапан требует длительной защиты.",
            "Ответ: C\nОбъяснение: {}",
        ),
        (
            "机械瓣膜容易形成血栓，需要长期口服抗凝药。",
            "解析：{}故选C。",
        ),
        (
            "机械瓣膜容易形成血栓，需要长期口服抗凝药。",
            "【答案】C\n【解析】{}",
        ),
        (
            "機械弁には血栓ができやすく、長期の抗凝固が必要です。",
            "{}正解はCです。",
        ),
        (
            "기계 판막은 혈전이 잘 생겨 장기 항응고가 필요합니다.",
            "해설: {}\n정답: C",
        ),
    ] {
        check(Ok(reason), &[&reply.replace("{}", reason)]);
    }
    check(
        Err(Flaw::Missing),
        &[
            "El tratamiento más adecuado para la paciente es Warfarin.\nRespuesta: C",
            "根据题意，本题的正确答案如下。\n答案：C",
            "解説：\n正解はCです。",
        ],
    );
    check(
        Err(Flaw::Incomplete),
        &["答案：C\n解析：机械瓣膜容易形成血栓，需要长期"],
    );
    let looping = "机械瓣膜容易形成血栓。".repeat(5) + "答案：C";
    check(Err(Flaw::Loops), &[&looping]);
}
