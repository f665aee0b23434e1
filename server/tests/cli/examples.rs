//! Which examples a prompt gets, and who explains them.

use std::collections::HashSet;

use axum::http::StatusCode;
use serde_json::json;

use crate::lab::{Lab, POOL, case, list, numbers, question};
use crate::scripted::{Endpoint, Reply};

#[tokio::test]
async fn cot_starts_from_the_few_shot_draw_and_replaces_what_the_teacher_gets_wrong() {
    let lab = Lab::with_cases(6, 60).await;
    let endpoint =
        Endpoint::start(
            |asked| match (asked.is_teacher, asked.case % 5, asked.repeat) {
                (true, 0, _) | (true, 1, 0..2) => asked.choose("First"),
                _ => asked.choose("Right"),
            },
        )
        .await;
    let teaching = lab.eval(&endpoint, "--strategy few-shot,cot").await.json()["teaching"].clone();
    let mut needed = HashSet::new();
    for pair in lab.export(1).await.chunks(2) {
        let (drawn, explained) = (numbers(&pair[0]["examples"]), numbers(&pair[1]["examples"]));
        let kept: Vec<u32> = drawn.iter().copied().filter(|row| row % 5 != 0).collect();
        assert!(
            explained.len() == 5
                && explained.ends_with(&kept)
                && explained.iter().all(|row| row % 5 != 0),
            "{drawn:?} {explained:?}"
        );
        let prompt = pair[1]["votes"][0]["attempts"][0]["prompt"]
            .as_str()
            .unwrap();
        assert!(explained.iter().all(|row| prompt.contains(&format!(
            "Explanation: The findings in case {} all",
            POOL + row
        ))));
        needed.extend(explained);
    }
    let taught: Vec<_> = endpoint
        .take_asked()
        .into_iter()
        .filter(|asked| asked.is_teacher)
        .collect();
    let first_tries: Vec<u32> = taught
        .iter()
        .filter(|asked| asked.repeat == 0)
        .map(|asked| asked.case - POOL)
        .collect();
    for row in &first_tries {
        assert!(
            needed.contains(row) || row % 5 == 0,
            "row {row} was explained for nothing"
        );
        assert_eq!(
            taught
                .iter()
                .filter(|asked| asked.case == POOL + row)
                .count(),
            if row % 5 < 2 { 3 } else { 1 }
        );
    }
    assert_eq!(
        teaching["right_first_try"],
        first_tries.iter().filter(|row| *row % 5 >= 2).count()
    );
    assert_eq!(
        [
            &teaching["examples"],
            &teaching["accepted"],
            &teaching["tries"]
        ],
        [first_tries.len(), needed.len(), taught.len()]
    );
}

#[tokio::test]
async fn later_runs_reuse_the_same_teachers_tries_and_no_others() {
    let lab = Lab::with_cases(3, 8).await;
    let (subject, teacher) = (
        Endpoint::start(|asked| asked.choose("Right")).await,
        Endpoint::start(|asked| asked.choose("Right")).await,
    );
    let options = |name| {
        format!(
            "--strategy cot --teacher {name} --teacher-revision v1 --teacher-endpoint {}",
            teacher.url
        )
    };
    let first = lab.eval(&subject, &options("wise")).await.json();
    let tries = teacher.take_asked().len();
    assert!(tries >= 5 && subject.take_asked().iter().all(|asked| !asked.is_teacher));
    assert_eq!(
        lab.eval(&subject, &options("wise")).await.json()["teaching"],
        first["teaching"]
    );
    assert_eq!(teacher.take_asked().len(), 0);
    lab.eval(&subject, &options("other")).await.ok();
    assert_eq!(teacher.take_asked().len(), tries);
}

#[tokio::test]
async fn a_teacher_that_only_guesses_is_given_up_after_four_candidates_per_shot() {
    let lab = Lab::with_cases(1, 50).await;
    let endpoint = Endpoint::start(|asked| {
        if asked.is_teacher {
            Reply::text("Answer: Right remedy")
        } else {
            asked.choose("Right")
        }
    })
    .await;
    let output = lab.eval(&endpoint, "--strategy cot").await;
    output.failed_with("1 of the 1 prompts of cot on cases would have no examples");
    assert_eq!(endpoint.take_asked().len(), 20 * 3);
}

#[tokio::test]
async fn a_prompt_goes_on_with_the_examples_that_it_has() {
    let lab = Lab::with_cases(1, 20).await;
    let endpoint = Endpoint::start(|asked| match asked.is_teacher && asked.case != POOL {
        true => Reply::text("Answer: Right remedy"),
        false => asked.choose("Right"),
    })
    .await;
    let score = &lab.eval(&endpoint, "--strategy cot").await.json()["scores"][0];
    assert_eq!(
        score["shortfall"],
        json!({"replaced": 19, "missing": 4, "dropped": 0})
    );
}

#[tokio::test]
async fn the_pools_own_explanations_need_no_teacher() {
    let (lab, endpoint) = (Lab::new(), Endpoint::start(|_| Reply::text("B")).await);
    let sample = format!(
        "eval --model scripted --endpoint {} --benchmark sample --strategy cot --teacher pool --limit 2",
        endpoint.url
    );
    lab.run(&sample).await.ok();
    let asked = endpoint.take_asked();
    assert_eq!(asked.len(), 2);
    let explanations = lab
        .sql("SELECT explanation FROM questions WHERE part = 'pool'")
        .await;
    assert_eq!(
        explanations
            .iter()
            .filter(|explanation| asked[0].prompt.contains(*explanation))
            .count(),
        5
    );
    lab.import([case(0)], [case(POOL)]).await;
    lab.eval(&endpoint, "--strategy cot --teacher pool")
        .await
        .failed_with("no explanations in its pool");
}

#[tokio::test]
async fn the_nearest_example_goes_last_and_a_copy_of_the_question_is_never_one() {
    let options = ["Right", "Decoy one", "Decoy two", "Decoy three"];
    let copy = question(
        "case 0:  which ARTERY supplies the heart muscle?",
        &["decoy two", "Right", "Decoy one", "Decoy three"],
        1,
    );
    let stems = [
        "Which vitamin prevents scurvy?",
        "Which artery supplies the cardiac muscle?",
        "Which bone is the longest?",
        "Which vein drains the heart?",
    ];
    let pool = (POOL..)
        .zip(stems)
        .map(|(number, stem)| question(&format!("Case {number}: {stem}"), &options, 0));
    let lab = Lab::new();
    lab.import(
        [question(
            "Case 0: Which artery supplies the heart muscle?",
            &options,
            0,
        )],
        pool.chain([copy]),
    )
    .await;
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    let results = lab
        .results(&endpoint, "--strategy few-shot,knn-cot,ensemble")
        .await;
    assert!(results.iter().all(
        |result| !numbers(&result["examples"]).contains(&4) && result["missing_examples"] == 1
    ));
    assert!(
        numbers(&results[1]["examples"]).ends_with(&[3, 1]),
        "{}",
        results[1]
    );
    assert_eq!(results[1]["examples"], results[2]["examples"]);
}

#[tokio::test]
async fn a_long_prompt_loses_its_first_examples_whole() {
    let lab = Lab::with_cases(1, 9).await;
    let strict = Endpoint::start(|asked| match asked.prompt.matches("Question:").count() {
        ..=3 => asked.choose("Right"),
        _ => Reply::Error(
            StatusCode::BAD_REQUEST,
            "This model's maximum context length is 700 tokens.",
        ),
    })
    .await;
    let roomy = Endpoint::start(|asked| asked.choose("Right")).await;
    let all = numbers(&lab.results(&roomy, "--strategy few-shot").await[0]["examples"]);
    for (endpoint, options) in [
        (&roomy, "--strategy few-shot --context-length 750"),
        (&strict, "--strategy few-shot"),
    ] {
        let result = &lab.results(endpoint, options).await[0];
        let kept = numbers(&result["examples"]);
        assert!(
            (1..5).contains(&kept.len()) && all.ends_with(&kept) && result["correct"] == true,
            "{result}"
        );
        assert_eq!(result["dropped_examples"], 5 - kept.len());
    }
    let overlong = question(&"Case 0: which? ".repeat(200), &["Right", "Wrong"], 0);
    lab.import([overlong, case(1), case(2)], (POOL..POOL + 8).map(case))
        .await;
    let result = &lab
        .results(&roomy, "--strategy few-shot --context-length 750")
        .await[0];
    assert_eq!(
        (&result["outcome"], &result["correct"]),
        (&json!("too_long"), &json!(false))
    );
}

#[tokio::test]
async fn development_questions_leave_the_pool() {
    let lab = Lab::with_cases(3, 24).await;
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    let results = lab
        .results(&endpoint, "--strategy few-shot --split dev")
        .await;
    let held_out: Vec<_> = results.iter().map(|result| &result["row"]).collect();
    assert!(held_out.len() == 6 && endpoint.take_asked().iter().all(|asked| asked.case >= POOL));
    assert!(
        results
            .iter()
            .flat_map(|result| list(&result["examples"]))
            .all(|row| !held_out.contains(&row))
    );
}
