//! What is kept, and how it comes out again.

use std::collections::HashSet;

use serde_json::json;

use crate::lab::{Lab, POOL, case, list, question};
use crate::scripted::{Endpoint, Reply};
use crate::served::{Api, PASSWORD, submit};

#[tokio::test]
async fn the_export_and_the_sql_view_give_back_exactly_what_was_sent() {
    let lab = Lab::new();
    let odd = |number| {
        question(
            &format!("Case {number}: Ménière’s \u{0} 5 µg\r\n{{{{ x }}}} 'or' \"💊\"?"),
            &["Right", "Decoy"],
            0,
        )
    };
    lab.import([odd(0), case(1)], (POOL..POOL + 6).map(odd))
        .await;
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    let results = lab
        .results(&endpoint, "--strategy few-shot,cot --prompt-format plain")
        .await;
    let sent: HashSet<String> = endpoint
        .take_asked()
        .into_iter()
        .filter(|asked| !asked.is_teacher)
        .map(|asked| asked.prompt)
        .collect();
    let attempts = results
        .iter()
        .flat_map(|result| list(&result["votes"][0]["attempts"]));
    assert_eq!(
        HashSet::from_iter(attempts.map(|attempt| attempt["prompt"].as_str().unwrap().to_owned())),
        sent
    );
    assert_eq!(
        HashSet::from_iter(lab.sql("SELECT prompt FROM attempt_details").await),
        sent
    );
    assert_eq!(lab.count("segments WHERE text LIKE 'Case 1000:%'").await, 1);
    assert_eq!(lab.count("attempt_details JOIN result_details USING (run_id, benchmark, row, strategy, answer) WHERE correct").await, 4);
}

#[tokio::test]
async fn csv_cells_are_never_formulas() {
    let lab = Lab::new();
    lab.import(
        [question("=SUM(1;2), \"or\"\nso", &["-5 mV", "+5 mV"], 0)],
        [],
    )
    .await;
    lab.eval(
        &Endpoint::start(|_| Reply::text("@me\nAnswer: B")).await,
        "--strategy zero-shot",
    )
    .await
    .ok();
    let export = lab.run("export 1 --format csv").await.ok();
    let mut reader = csv::Reader::from_reader(export.as_bytes());
    let row: std::collections::HashMap<String, String> =
        reader.deserialize().next().unwrap().unwrap();
    let cells = ["question", "gold_text", "answer_text", "reply", "correct"]
        .map(|column| row[column].as_str());
    assert_eq!(
        cells,
        [
            "'=SUM(1;2), \"or\"\nso",
            "'-5 mV",
            "'+5 mV",
            "'@me\nAnswer: B",
            "false"
        ]
    );
}

#[tokio::test]
async fn a_changed_bank_leaves_earlier_runs_their_own() {
    let (lab, endpoint) = (
        Lab::with_cases(2, 0).await,
        Endpoint::start(|asked| asked.choose("Right")).await,
    );
    let before = lab.results(&endpoint, "--strategy zero-shot").await;
    lab.import((0..2).map(case), []).await;
    assert_eq!(lab.count("banks").await, 1);
    lab.import((5..8).map(case), []).await;
    assert_eq!(lab.export(1).await, before);
    assert_eq!(
        lab.results(&endpoint, "--strategy zero-shot").await.len(),
        3
    );
}

#[tokio::test]
async fn reparsing_makes_a_new_run_from_the_stored_replies() {
    let lab = Lab::with_cases(3, 0).await;
    let endpoint = Endpoint::start(|asked| {
        if asked.is_greedy() {
            Reply::unreadable()
        } else {
            asked.choose("Right")
        }
    })
    .await;
    lab.eval(&endpoint, "--strategy zero-shot").await.ok();
    endpoint.take_asked();
    // Changing the stored text stands in for a parser that reads it differently.
    let rewrite = |row, attempt, text| {
        format!(
            "UPDATE generations SET text = '{text}' WHERE id IN (SELECT generation_id FROM attempts JOIN questions ON questions.id = question_id WHERE row = {row} AND attempt = {attempt})"
        )
    };
    lab.sql(&rewrite(0, 0, "Answer: D")).await;
    let reparsed = lab.run("reparse 1 --json").await.json();
    assert_eq!(
        [
            &reparsed["id"],
            &reparsed["scores"][0]["correct"],
            &reparsed["provenance"]["reparsed_from"]
        ],
        [2, 2, 1]
    );
    let changed = &lab.export(2).await[0];
    assert_eq!(
        (
            &changed["answer"],
            list(&changed["votes"][0]["attempts"]).len()
        ),
        (&json!("D"), 1)
    );
    assert_eq!(
        (
            lab.count("result_details WHERE run_id = 1 AND correct")
                .await,
            endpoint.take_asked().len()
        ),
        (3, 0)
    );

    lab.sql(&rewrite(1, 1, "No idea")).await;
    lab.run("reparse 1").await.failed_with("has tries left");
    assert_eq!(
        lab.run("resume 3 --json").await.json()["scores"][0]["correct"],
        2
    );
    assert_eq!(endpoint.take_asked().len(), 1);
}

#[tokio::test]
async fn a_database_from_a_newer_version_is_refused() {
    let lab = Lab::with_cases(1, 0).await;
    lab.sql("INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) VALUES (9999, '', 1, x'', 0)").await;
    lab.run("resume").await.failed_with("newer MedLadder");
}

/// The dump is of a real database, and stays as it is: what users have stored must open in every later version.
#[tokio::test]
async fn the_first_storage_format_opens_whole() {
    let lab = Lab::from_dump(include_str!("../fixtures/format-1.sql")).await;
    let results = lab.export(1).await;
    assert_eq!(
        Vec::from_iter(
            results
                .iter()
                .map(|result| result["answer"].as_str().unwrap())
        ),
        ["B", "B", "D", "A"]
    );
    let attempt = &results[0]["votes"][0]["attempts"][0];
    assert_eq!(
        attempt["prompt"],
        "<|user|>\nAnswer each medical multiple-choice question. \
         Reply with the letter and text of the one best option.\n\n\
         Question: Which organ makes bile?\nA. Liver\nB. Spleen\nC. Kidney\nD. Lung"
    );
    assert_eq!(attempt["text"], "Answer: B. Spleen");
    let scores = lab.run("resume 1 --json").await.json();
    assert_eq!(
        [
            &scores["usage"]["generations"],
            &scores["teaching"]["accepted"]
        ],
        [16, 2]
    );
    assert!(
        lab.run("models list")
            .await
            .ok()
            .starts_with("ours\tscripted")
    );
}

/// This one adds people, a review, labels and probes.
#[tokio::test]
async fn the_second_storage_format_opens_whole() {
    let lab = Lab::from_dump(include_str!("../fixtures/format-2.sql")).await;
    let server = lab.serve().await;
    let signed_in = submit(&format!("{}/sign-in", server.address), "owner", PASSWORD).await;
    let link = format!("{}/share/fixture-link", server.address);
    for viewer in [
        Api::with_session(&server.address, &signed_in),
        Api::anonymous(&link),
    ] {
        assert_eq!(
            viewer.get("/runs/1/comments").await.ok()[0]["text"],
            "A first look."
        );
    }
    let script = Api::with_token(&server.address, "fixture-token");
    for (path, field, expected) in [
        ("", "/summary/name", json!("First")),
        ("", "/summary/tags", json!(["paper"])),
        ("", "/summary/headlines/0/correct", json!(1)),
        (
            "/benchmarks/quiz/review",
            "/reviewed/scores/0/correct",
            json!(2),
        ),
        (
            "/benchmarks/quiz/review",
            "/history/items/0/ruling/author",
            json!("owner"),
        ),
        (
            "/benchmarks/quiz/questions/0/notes",
            "/comments/0/reply/vote",
            json!(0),
        ),
        (
            "/benchmarks/quiz/questions/0/notes",
            "/reviews/0/tags",
            json!(["knowledge"]),
        ),
        (
            "/benchmarks/quiz/questions/0/notes",
            "/dispute/flags/0/credit",
            json!("Model-labelled"),
        ),
        ("/probes/confidence/benchmarks/quiz", "/2/rating", json!(4)),
        ("/probes/memorisation", "/done", json!(3)),
    ] {
        let body = script.get(&format!("/runs/1{path}")).await.ok();
        assert_eq!(body.pointer(field), Some(&expected), "{path} {field}");
    }
}

/// This one adds digests, and endpoint runs: two seeds of one launch, a later seed, and an outage stored as replies.
#[tokio::test]
async fn the_third_storage_format_opens_whole() {
    let lab = Lab::from_dump(include_str!("../fixtures/format-3.sql")).await;
    let mut results = Vec::new();
    for run in 1..=5 {
        results.extend(lab.export(run).await);
    }
    let expected = include_str!("../fixtures/format-3-export.jsonl").lines();
    assert_eq!(
        results,
        Vec::from_iter(expected.map(|line| line.parse::<serde_json::Value>().unwrap()))
    );

    let server = lab.serve().await;
    let api = Api::with_token(&server.address, "fixture-token");
    let spread = &api.get("/runs/2").await.ok()["spread"];
    assert_eq!(
        Vec::from_iter(list(&spread["runs"]).iter().map(|run| &run["id"])),
        [2, 3]
    );
    assert!(api.get("/runs/4").await.ok()["spread"].is_null());
    lab.run("reparse 5")
        .await
        .failed_with("In 2 results, a reply is missing");
}
