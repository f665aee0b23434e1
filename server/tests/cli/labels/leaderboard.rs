//! What is ranked together, and what a reader is told beside each score.

use serde_json::{Value, json};

use super::ids;
use crate::lab::{Lab, POOL, case, list, shared};
use crate::scripted::{Asked, Endpoint, Reply};

/// "strong" knows every case. Any other knows the even ones, and with examples all but case 1.
fn by_model(asked: &Asked) -> Reply {
    let has_examples = list(&asked.body["messages"]).len() > 1;
    let knows = asked.body["model"] == "strong"
        || asked.case.is_multiple_of(2)
        || (has_examples && asked.case != 1);
    asked.choose(if knows { "Right" } else { "First" })
}

fn standings(leaderboard: &Value) -> &[Value] {
    list(&leaderboard["ranking"]["standings"]["items"])
}

fn outline(leaderboard: &Value) -> Value {
    let line = |one: &Value| {
        json!([
            one["origin"]["measured"]["rank"],
            one["model"],
            one["strategy"],
            one["accuracy"]
        ])
    };
    standings(leaderboard).iter().map(line).collect()
}

#[tokio::test]
async fn samples_splits_and_versions_have_boards_of_their_own() {
    let (lab, endpoint) = (Lab::with_cases(4, 8).await, Endpoint::start(by_model).await);
    for options in [
        "",
        "--limit 9",
        "--limit 2",
        "--split dev",
        "--seed 1",
        "--limit 3",
    ] {
        lab.eval(&endpoint, &format!("--strategy zero-shot {options}"))
            .await
            .ok();
    }
    lab.sql("UPDATE runs SET status = 'paused' WHERE id = 5")
        .await;
    lab.run("runs archive 6").await.ok();
    lab.import((0..4).map(case), (POOL..POOL + 9).map(case))
        .await;
    lab.eval(&endpoint, "--strategy zero-shot").await.ok();
    let server = lab.serve().await;
    let reviewer = server.join("reviewer-1", "reviewer").await;
    let mut found = Vec::new();
    for board in list(&reviewer.get("/leaderboard").await.ok()["boards"]) {
        let key = board["key"].as_str().unwrap();
        let shown = reviewer
            .get(&format!("/leaderboard?benchmark=cases&board={key}"))
            .await
            .ok();
        let runs = ids(&standings(&shown)[0]["origin"]["measured"]["runs"]);
        found.push(json!([
            board["title"],
            runs,
            list(&shown["ranking"]["caveats"]).len()
        ]));
    }
    assert_eq!(
        found,
        [
            json!(["Full test set, 4 questions, version 2", [7], 0]),
            json!(["Full test set, 4 questions, version 1", [1, 2], 1]),
            json!([
                "Samples of 2 questions from the test set, version 1",
                [3],
                2
            ]),
            json!(["Full development split, 2 questions, version 1", [4], 2]),
        ]
    );
    for unknown in ["benchmark=typo", "board=v1-test-3"] {
        assert_eq!(
            reviewer
                .get(&format!("/leaderboard?{unknown}"))
                .await
                .status,
            404
        );
    }
    assert_eq!(
        reviewer.get("/leaderboard?benchmark=medqa").await.ok()["ranking"],
        Value::Null
    );
}

#[tokio::test]
async fn neither_the_best_seed_nor_the_best_rung_passes_for_the_score() {
    let (lab, endpoint) = (Lab::with_cases(4, 8).await, Endpoint::start(by_model).await);
    for options in [
        "few-shot,zero-shot",
        "zero-shot",
        "zero-shot --seed 1",
        "zero-shot --seed 2",
    ] {
        lab.eval(&endpoint, &format!("--strategy {options}"))
            .await
            .ok();
    }
    for strategy in ["zero-shot", "zero-shot --max-tokens 9"] {
        let eval = format!(
            "eval --model strong --endpoint {} --benchmark cases --strategy {strategy}",
            endpoint.url
        );
        lab.run(&eval).await.ok();
    }
    // Seed 1 was lucky, and seed 2 unlucky and put away. Seed 0 ran twice.
    lab.sql("UPDATE results SET outcome = CASE run_id WHEN 3 THEN 'right' ELSE 'wrong' END WHERE run_id IN (3, 4)").await;
    lab.run("runs archive 4").await.ok();
    let server = lab.serve().await;
    let shown = server.owner.get("/leaderboard").await.ok();
    assert_eq!(
        outline(&shown),
        json!([
            [1, "strong", "zero-shot", 1.0],
            [1, "strong", "zero-shot", 1.0],
            [3, "scripted", "zero-shot", 0.75]
        ])
    );
    assert!(
        list(&standings(&shown)[1]["origin"]["measured"]["protocol"]["details"])
            .contains(&json!("reply limit 9"))
    );
    let repeated = &standings(&shown)[2]["origin"]["measured"];
    assert_eq!(ids(&repeated["runs"]), [1, 2, 3]);
    assert_eq!(
        repeated["notes"],
        json!([
            "The mean of 3 runs, which scored 50.0% to 100.0%.",
            "Leaves out 1 archived repeat; counting all gives 50.0%.",
            "One of 2 protocols tried on this model, which scored 50.0% to 75.0%.",
        ])
    );
    // Wilson's for 3 of 4, by statsmodels.
    assert!((repeated["interval"]["low"].as_f64().unwrap() - 0.300_642).abs() < 1e-6);

    let shown = server
        .owner
        .get("/leaderboard?strategy=few-shot")
        .await
        .ok();
    assert_eq!(outline(&shown), json!([[1, "scripted", "few-shot", 0.75]]));
    let best = &standings(&shown)[0]["origin"]["measured"];
    assert_eq!(best["protocol"]["strategy"]["shots"], 5);
    assert!(
        best["notes"][0]
            .as_str()
            .unwrap()
            .starts_with("The best of 2 protocols")
    );
    assert_eq!(
        standings(&server.owner.get("/leaderboard?strategy=*").await.ok()).len(),
        4
    );
}

#[tokio::test]
async fn published_figures_stand_only_beside_the_full_test_set() {
    let Some(shared) = shared() else { return };
    let (lab, endpoint) = (Lab::new(), Endpoint::start(|_| Reply::text("A")).await);
    let test_file = format!("{shared}/data/medqa/phrases_no_exclude_test.jsonl");
    lab.run(&format!("import cases --test {test_file}"))
        .await
        .ok();
    lab.eval(&endpoint, "--strategy zero-shot --limit 2")
        .await
        .ok();
    let server = lab.serve().await;
    assert_eq!(
        standings(&server.owner.get("/leaderboard").await.ok()).len(),
        1
    );
    lab.eval(&endpoint, "--strategy zero-shot").await.ok();
    let shown = server.owner.get("/leaderboard").await.ok();
    let models = Vec::from_iter(standings(&shown).iter().map(|standing| &standing["model"]));
    assert_eq!(models, ["GPT-4", "Yi-34B", "Meditron-70B", "scripted"]);
    assert_eq!(
        standings(&shown)[1]["origin"]["published"]["url"],
        "https://arxiv.org/abs/2402.19371"
    );
    assert_eq!(
        outline(&shown)[3],
        json!([1, "scripted", "zero-shot", 353.0 / 1273.0])
    );
}

#[tokio::test]
async fn a_protocol_is_what_shaped_the_score_and_says_where_a_run_fell_short() {
    let lab = Lab::with_cases(4, 3).await;
    let (endpoint, replica) = (
        Endpoint::start(by_model).await,
        Endpoint::start(by_model).await,
    );
    lab.eval(&endpoint, "--strategy few-shot").await.ok();
    let spec = json!({
        "model": {"id": "scripted", "revision": "v1", "endpoint": endpoint.url, "replicas": [replica.url]},
        "benchmarks": ["cases"], "strategies": ["few-shot"], "seed": 1,
        "templates": {"teacher_heading": "Because:"},
    });
    lab.run(&format!(
        "eval --spec {}",
        lab.write("spec.json", &spec.to_string())
    ))
    .await
    .ok();
    // As if the endpoint had refused it.
    lab.sql("UPDATE settings SET json = json_remove(json, '$.temperature') WHERE id IN (SELECT sent_id FROM generations)").await;
    let server = lab.serve().await;
    let shown = server.owner.get("/leaderboard").await.ok();
    assert_eq!(
        standings(&shown)[0]["origin"]["measured"]["notes"],
        json!([
            "100.0% of the questions got fewer examples than stated.",
            "The endpoint did not accept these settings, and sampled in its own way: temperature.",
            "The mean of 2 runs, which scored 75.0% each.",
        ])
    );
}
