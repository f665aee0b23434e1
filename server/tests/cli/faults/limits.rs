//! Input past a limit is refused with the limit's name, and with little memory.

use std::path::Path;

use serde_json::{Value, json};

use super::{run_limited, spec};
use crate::lab::{Lab, case, question};
use crate::scripted::{Endpoint, Reply};

/// In KiB.
const LITTLE_MEMORY: &str = "-d 300000";
const UNPACKED: &str = "more than 1 GiB once unpacked";
const ROWS: &str = "more than 1,000,000 rows";

pub fn oversized(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/oversized");
    folder.join(name).to_str().unwrap().to_owned()
}

async fn refused(lab: &Lab, file: &str, expected: &str) {
    let import = format!("import big --test {file}");
    run_limited(lab, LITTLE_MEMORY, &import)
        .await
        .failed_with(expected);
}

#[tokio::test]
async fn small_files_that_unpack_to_too_much_are_refused() {
    let lab = Lab::new();
    // Joined gzip files are one, with their contents joined.
    let member = std::fs::read(oversized("newlines-1MiB.gz")).unwrap();
    for (mebibytes, expected) in [(1025, UNPACKED), (20, "more than 20,000,000 lines")] {
        let file = lab.write("joined.gz", "");
        std::fs::write(&file, member.repeat(mebibytes)).unwrap();
        refused(&lab, &file, expected).await;
    }
    for (file, expected) in [
        ("padded.xlsx.gz", UNPACKED),
        ("far-corner.xlsx", "more than 256 columns"),
        ("empty-rows.parquet", ROWS),
        ("repeated-text.parquet", UNPACKED),
        ("long-list.parquet", "more memory than it may take"),
    ] {
        refused(&lab, &oversized(file), expected).await;
    }
    assert_eq!(lab.count("banks").await, 0);
}

#[tokio::test]
async fn a_file_that_exhausts_its_reader_leaves_the_server_working() {
    let lab = Lab::new();
    let server = lab
        .serve_with(&mut super::limited(
            &lab,
            LITTLE_MEMORY,
            "serve --listen 127.0.0.1:0",
        ))
        .await;
    let id = server.owner.post("/uploads", case(0)).await.body["id"].take();
    let uploaded = lab
        .data()
        .join("uploads")
        .join(id.as_str().unwrap())
        .join("questions");
    std::fs::copy(oversized("long-list.parquet"), uploaded).unwrap();
    let preview = server
        .owner
        .post("/import-preview", json!({"scored_upload": id}))
        .await;
    let problem = preview.body["problems"][0].as_str();
    assert!(
        problem.is_some_and(|problem| problem.contains("more memory than it may take")),
        "{}",
        preview.body
    );
    server.owner.get("/banks").await.ok();
}

#[tokio::test]
async fn a_question_has_a_largest_size_and_that_one_runs() {
    let lab = Lab::new();
    let of_size = |bytes: usize| question(&"?".repeat(bytes), &["Right", "Decoy"], 0);
    for (record, expected) in [
        (of_size(256 << 10), "more than 256 KiB"),
        (of_size(4 << 20), "more than 256 KiB"),
        (
            json!({"question": "?", "options": vec!["x"; 11], "answer": "A"}),
            "2 to 10 options",
        ),
    ] {
        refused(
            &lab,
            &lab.write("file", &json!([record]).to_string()),
            expected,
        )
        .await;
    }
    refused(
        &lab,
        &lab.write("file", &format!("[{}{{}}]", "{},".repeat(1_000_000))),
        ROWS,
    )
    .await;
    lab.import([of_size(255 << 10)], []).await;
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    assert_eq!(
        lab.eval(&endpoint, "--strategy zero-shot").await.json()["scores"][0]["correct"],
        1
    );
}

#[tokio::test]
async fn a_file_may_come_on_standard_input() {
    let lab = Lab::new();
    let file = std::fs::File::open(lab.write("file", &case(0).to_string())).unwrap();
    super::run(lab.command("import piped --test /dev/stdin").stdin(file))
        .await
        .ok();
    assert_eq!(lab.count("questions").await, 1);
}

#[tokio::test]
async fn a_specification_past_a_limit_is_refused() {
    let (lab, endpoint) = (
        Lab::with_cases(1, 1).await,
        Endpoint::start(|_| Reply::unreadable()).await,
    );
    let strategy = |knobs: Value| json!({"strategies": [knobs]});
    let template = |text: &str| json!({"templates": {"direct_instruction": text}});
    let names = Vec::from_iter((0..33).map(|number| json!({"name": number.to_string()})));
    let seeds = Vec::from_iter((0..101).map(|seed| seed.to_string())).join(",");
    let refused = async |change: Value, options: &str, expected: &str| {
        let mut spec = spec(&endpoint);
        spec.as_object_mut()
            .unwrap()
            .extend(change.as_object().unwrap().clone());
        let eval = format!(
            "eval --spec {} {options}",
            lab.write("spec.json", &spec.to_string())
        );
        run_limited(&lab, LITTLE_MEMORY, &eval)
            .await
            .failed_with(expected);
    };
    for (change, expected) in [
        (
            strategy(json!({"name": "x", "votes": 65})),
            "votes must be from 1 to 64",
        ),
        (
            strategy(json!({"name": "x", "examples": "random", "shots": 33})),
            "examples must be from 1 to 32",
        ),
        (
            json!({"strategies": names}),
            "strategies must be from 1 to 32",
        ),
        (
            json!({"max_tokens": 131_073}),
            "limit must be from 1 to 131072",
        ),
        (json!({"tries": 11}), "attempts must be from 1 to 10"),
        (
            template(&"x".repeat(32 * 1024 + 1)),
            "longer than 32768 bytes",
        ),
        (
            template("{{ 'x' * 65537 }}"),
            "writes 65537 bytes, where 65536 are allowed",
        ),
        (template("{{ 'x' * 99999999 }}"), "too much work"),
        (
            template(
                "{% set n = namespace(s='x') %}{% for _ in range(60) %}{% set n.s = n.s ~ n.s %}{% endfor %}",
            ),
            "too much work",
        ),
        (
            template(
                "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
            ),
            "too much work",
        ),
        (
            template("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}"),
            "recursion limit",
        ),
        (
            template(&format!("{{{{ {}x }}}}", "-".repeat(32_000))),
            "direct instruction template",
        ),
        (
            template(&format!("{{{{ x{} }}}}", ".x".repeat(16_000))),
            "direct instruction template",
        ),
    ] {
        refused(change, "", expected).await;
    }
    refused(
        json!({}),
        &format!("--seeds {seeds}"),
        "one per seed, must be from 1 to 100",
    )
    .await;
    assert_eq!(lab.count("runs").await, 0);
}
