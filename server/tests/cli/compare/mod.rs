//! Comparisons and exports. Expected statistics come from statsmodels and SciPy.

mod baseline;
mod exports;
mod pairing;

use std::ops::Range;

use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use crate::lab::{Lab, case, list};
use crate::scripted::Endpoint;
use crate::served::Answer;

/// Right on the cases in one range without examples, and in the other with them.
async fn right_on(bare: Range<u32>, with_examples: Range<u32>) -> Endpoint {
    Endpoint::start(move |asked| {
        let has_examples = asked.prompt.matches("Question:").count() > 1;
        let range = if has_examples { &with_examples } else { &bare };
        asked.choose(if asked.is_teacher || range.contains(&asked.case) {
            "Right"
        } else {
            "First"
        })
    })
    .await
}

async fn two_runs() -> Lab {
    let lab = Lab::with_cases(40, 8).await;
    let (a, b) = (right_on(0..20, 0..20).await, right_on(4..34, 0..30).await);
    lab.eval(&a, "--strategy zero-shot,few-shot").await.ok();
    lab.eval(
        &b,
        "--strategy few-shot,self-consistency,zero-shot --seed 7",
    )
    .await
    .ok();
    lab
}

async fn compared(lab: &Lab, arguments: &str) -> Vec<Value> {
    let all = lab.run(&format!("compare {arguments} --json")).await.json();
    list(&all["comparisons"]).to_vec()
}

/// Both, only A, only B, neither.
fn counts(comparison: &Value) -> [u64; 4] {
    ["both", "broken", "fixed", "neither"].map(|cell| comparison["counts"][cell].as_u64().unwrap())
}

fn setting_names(comparison: &Value) -> Vec<&str> {
    let settings = list(&comparison["settings"]).iter();
    settings
        .map(|setting| setting["name"].as_str().unwrap())
        .collect()
}

#[track_caller]
fn assert_near(actual: &Value, expected: f64) {
    assert!(
        (actual.as_f64().unwrap() - expected).abs() < 1e-7,
        "{actual} is not {expected}"
    );
}

#[tokio::test]
async fn two_runs_are_compared_like_with_like() {
    let lab = two_runs().await;
    let [bare, few] = &compared(&lab, "1 2").await[..] else {
        panic!("both runs have two strategies");
    };
    assert_eq!(
        (counts(bare), counts(few)),
        ([16, 4, 14, 6], [20, 0, 10, 10])
    );
    for (pointer, expected) in [
        ("/difference", 0.25),
        ("/interval/low", 0.045_380_5),
        ("/interval/high", 0.436_145_84),
        ("/p", 0.030_883_789),
        ("/b/score/interval/low", 0.598_060_39),
    ] {
        assert_near(bare.pointer(pointer).unwrap(), expected);
    }
    assert_near(&few["p"], 0.001_953_125);
    assert_near(&few["adjusted_p"], 0.003_906_25);
    assert_eq!(bare["broken_rows"], json!([[0, 0], [1, 1], [2, 2], [3, 3]]));
    // The teacher explains nothing to these strategies.
    assert_eq!(setting_names(few), ["Endpoint", "Seed"]);

    let text = lab.run("compare 1 2").await.ok();
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    for expected in [
        "zero-shot 40 50.0% 75.0% +25.0 +4.5 to +43.6 p = 0.031 16 4 14 6",
        "Strategy Shared run 1 run 2 Difference",
        "Seed: 0 → 7",
        "Not compared: self-consistency of run 2.",
    ] {
        assert!(words.contains(expected), "{text}");
    }
    assert_eq!(
        counts(&compared(&lab, "2:zero-shot 1").await[0]),
        [16, 14, 4, 6]
    );
}

#[tokio::test]
async fn two_rungs_of_a_run_differ_in_their_knobs() {
    let lab = two_runs().await;
    let rungs = &compared(&lab, "2:zero-shot 2:self-consistency").await[0];
    assert_eq!(counts(rungs), [26, 4, 4, 6]);
    assert_eq!(
        setting_names(rungs),
        [
            "Examples",
            "Reasoning",
            "Votes",
            "Sampling, first attempt",
            "Teacher",
            "Instruction",
            "Answer template"
        ]
    );
    for (arguments, message) in [
        ("1:cot 2", "It has zero-shot, few-shot."),
        ("1 9", "There is no run 9."),
        (
            "1 2 --benchmark other",
            "Neither run has a benchmark named \"other\".",
        ),
        ("one 2", "such as 12:cot"),
    ] {
        lab.run(&format!("compare {arguments}"))
            .await
            .failed_with(message);
    }
}

#[tokio::test]
async fn the_api_lists_each_cell_with_both_replies() {
    let lab = two_runs().await;
    let server = lab.serve().await;
    let all = server.owner.get("/compare?a=1&b=2").await.ok();
    assert_eq!(list(&all["comparisons"]), compared(&lab, "1 2").await);

    let path = "/compare/questions?a=1&b=2&a_strategy=zero-shot&b_strategy=zero-shot";
    let few_shot = server.owner.get("/compare/questions?a=1&b=2").await.ok();
    assert_near(&few_shot["comparison"]["p"], 0.001_953_125);
    for pointer in ["/comparison/adjusted_p", "/like_with_like/1/adjusted_p"] {
        assert_near(few_shot.pointer(pointer).unwrap(), 0.003_906_25);
    }
    for (query, expected) in [
        ("", vec![0, 1, 2, 3, 20, 21, 22, 23, 24, 25]),
        ("&cell=fixed&page=2", vec![30, 31, 32, 33]),
        ("&cell=neither", vec![34, 35, 36, 37, 38, 39]),
    ] {
        let detail = server.owner.get(&format!("{path}{query}")).await.ok();
        let rows = list(&detail["questions"]["items"])
            .iter()
            .map(|one| one["b"]["row"].as_u64().unwrap());
        assert_eq!(Vec::from_iter(rows), expected);
    }
    let path = "/compare/questions?a=1&b=2&b_strategy=self-consistency";
    let first = server.owner.get(path).await.ok()["questions"]["items"][0].take();
    assert_eq!(first["a"]["votes"][0]["answer"], "B. First decoy");
    assert_eq!(first["b"]["answer"], "A. Right remedy");
    assert_eq!(first["b"]["tally"], "5 of 5 votes");
}

#[tokio::test]
async fn a_shared_comparison_shows_nothing_beside_it() {
    let lab = Lab::with_cases(6, 0).await;
    pairing::import_as(&lab, "unshared", (50..54).map(case)).await;
    let (a, b) = (right_on(0..2, 0..0).await, right_on(0..5, 0..0).await);
    for endpoint in [&a, &b, &b] {
        lab.eval(endpoint, "--benchmark unshared --strategy zero-shot")
            .await
            .ok();
    }
    let server = lab.serve().await;
    let subject = json!({"comparison": {"runs": [1, 2], "benchmark": "cases"}});
    let visitor = server.owner.share(subject, false).await;
    for path in ["/compare?a=1&b=2", "/compare/questions?a=2&b=1"] {
        let shown = visitor.get(path).await.ok().to_string();
        assert!(shown.contains("\"shared\":6"), "{shown}");
        assert!(
            shown.contains("a private endpoint (another one)"),
            "{shown}"
        );
        assert!(
            !shown.contains("unshared") && !shown.contains("127.0.0.1"),
            "{shown}"
        );
    }
    let page = Answer::of(visitor.open(Method::GET, "/compare?a=2&b=1"))
        .await
        .ok();
    let unfurled = "83.3% against 33.3% on 6 shared questions of cases: −50.0 points, p = 0.25";
    assert!(page.as_str().unwrap().contains(unfurled));
    for path in [
        "/compare?a=1&b=3",
        "/compare/questions?a=1&b=2&benchmark=unshared",
        "/runs/1/export?format=html",
    ] {
        assert_eq!(
            visitor.get(path).await.status,
            StatusCode::FORBIDDEN,
            "{path}"
        );
    }
}
