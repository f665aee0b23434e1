//! Tries, shuffling and counting.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::lab::{Lab, case, list, question};
use crate::scripted::{Endpoint, Reply};

const SHUFFLED: &str = r#"{"strategies": [{"name": "shuffled", "votes": 5, "shuffle": true}]}"#;

#[tokio::test]
async fn shuffled_votes_are_mapped_back_before_counting() {
    let lab = Lab::new();
    let ten: Vec<String> = (0..10)
        .map(|option| {
            format!(
                "{} number {option}",
                if option == 8 { "Right" } else { "Decoy" }
            )
        })
        .collect();
    let ten = question(
        "Case 8: many?",
        &Vec::from_iter(ten.iter().map(String::as_str)),
        8,
    );
    lab.import(
        (0..8)
            .map(case)
            .chain([ten, question("Case 9: two?", &["Decoy", "Right"], 1)]),
        [],
    )
    .await;
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    let results = lab
        .results(
            &endpoint,
            &format!("--spec {}", lab.write("spec.json", SHUFFLED)),
        )
        .await;
    assert_eq!(results.len(), 10);
    for result in &results {
        let votes = list(&result["votes"]);
        assert!(
            result["correct"] == true && votes.iter().all(|vote| vote["answer"] == result["gold"]),
            "{result}"
        );
        let orders: HashSet<String> = votes.iter().map(|vote| vote["order"].to_string()).collect();
        assert_eq!(orders.len(), if result["row"] == 9 { 2 } else { 5 });
    }
    let asked = endpoint.take_asked();
    assert_eq!(
        HashSet::<u64>::from_iter(asked.iter().map(|asked| asked.seed())).len(),
        50
    );
    assert!(asked.iter().all(|asked| (
        &asked.body["temperature"],
        &asked.body["top_k"],
        &asked.body["top_p"]
    ) == (&json!(0.8), &json!(5), &json!(0.8))));
}

#[tokio::test]
async fn a_model_that_always_says_a_votes_for_whatever_was_shown_first() {
    let lab = Lab::with_cases(12, 0).await;
    let endpoint = Endpoint::start(|_| Reply::text("A")).await;
    let results = lab
        .results(
            &endpoint,
            &format!("--spec {}", lab.write("spec.json", SHUFFLED)),
        )
        .await;
    for vote in results.iter().flat_map(|result| list(&result["votes"])) {
        assert_eq!(vote["answer"], vote["order"][0]);
    }
    assert!(results.iter().any(|result| result["tie"] == true));
}

#[tokio::test]
async fn unreadable_replies_get_five_tries_and_then_count_as_wrong() {
    let lab = Lab::with_cases(4, 0).await;
    let endpoint = Endpoint::start(|asked| match (asked.case, asked.repeat) {
        (0, _) | (1, 0..2) => Reply::unreadable(),
        (2, _) => Reply::cut_off(),
        _ => asked.choose("Right"),
    })
    .await;
    let score = &lab.eval(&endpoint, "--strategy zero-shot").await.json()["scores"][0];
    assert_eq!(
        [
            &score["correct"],
            &score["total"],
            &score["unreadable"],
            &score["cut_off"]
        ],
        [2, 4, 1, 1]
    );
    assert_eq!(
        score["replies"],
        json!({"total": 14, "unreadable": 7, "cut_off": 5, "blocked": 0})
    );
    assert_eq!(
        score["first_tries"],
        json!({"total": 4, "unreadable": 2, "cut_off": 1, "blocked": 0})
    );
    let never_read = &lab.export(1).await[0];
    assert_eq!(
        (&never_read["answer"], &never_read["correct"]),
        (&Value::Null, &json!(false))
    );
    let tries: Vec<_> = endpoint
        .take_asked()
        .into_iter()
        .filter(|asked| asked.case == 0)
        .collect();
    assert_eq!(
        Vec::from_iter(tries.iter().map(|asked| asked.is_greedy())),
        [true, false, false, false, false]
    );
    assert_eq!(
        HashSet::<u64>::from_iter(tries.iter().map(|asked| asked.seed())).len(),
        5
    );
}

#[tokio::test]
async fn an_invented_next_question_is_not_read() {
    let lab = Lab::with_cases(1, 0).await;
    let endpoint =
        Endpoint::start(|_| Reply::text(" A\n\nQuestion: Another?\nA. x\nB. y\nAnswer: B")).await;
    let result = &lab
        .results(&endpoint, "--strategy zero-shot --prompt-format plain")
        .await[0];
    assert_eq!(
        (
            &result["answer"],
            &result["votes"][0]["attempts"][0]["text"]
        ),
        (&json!("A"), &json!(" A\n"))
    );
}

#[tokio::test]
async fn a_blocked_prompt_is_counted_apart_and_not_tried_again() {
    let lab = Lab::with_cases(2, 0).await;
    let blocked = || Reply::Finished {
        text: String::new(),
        reason: "content_filter",
    };
    let endpoint = Endpoint::start(move |asked| {
        if asked.case == 0 {
            blocked()
        } else {
            asked.choose("Right")
        }
    })
    .await;
    let score = &lab.eval(&endpoint, "--strategy zero-shot").await.json()["scores"][0];
    assert_eq!(
        [
            &score["correct"],
            &score["total"],
            &score["blocked"],
            &score["replies"]["total"]
        ],
        [1, 2, 1, 2]
    );
}

#[tokio::test]
async fn a_questions_draws_depend_on_the_seed_but_not_on_the_sample() {
    let lab = Lab::with_cases(30, 40).await;
    let endpoint = Endpoint::start(|asked| {
        asked.choose(if asked.is_teacher || asked.seed() % 2 == 0 {
            "Right"
        } else {
            "First"
        })
    })
    .await;
    let small = lab
        .results(&endpoint, "--strategy self-consistency --limit 4 --seed 3")
        .await;
    let large = lab
        .results(
            &endpoint,
            "--strategy few-shot,self-consistency --limit 20 --seed 3 --no-reuse",
        )
        .await;
    assert!(small.len() == 4 && small.iter().all(|result| large.contains(result)));
    let reseeded = lab
        .results(&endpoint, "--strategy self-consistency --seed 4")
        .await;
    assert!(small.iter().all(
        |result| reseeded[result["row"].as_u64().unwrap() as usize]["examples"]
            != result["examples"]
    ));
}
