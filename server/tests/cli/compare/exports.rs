//! What leaves the team in a file.

use medladder_runner::ExportFormat;
use serde_json::json;
use strum::VariantArray;

use super::right_on;
use crate::lab::{Lab, case, question};
use crate::scripted::{Endpoint, Reply};

const FOLDER: &str = "/srv/private-folder/";

#[tokio::test]
async fn no_export_tells_a_visitor_of_paths_endpoints_or_other_runs() {
    let lab = Lab::with_cases(4, 0).await;
    let model = right_on(0..2, 0..0).await;
    let eval = format!(
        "eval --model {FOLDER}tuned --revision v1 --endpoint {} --benchmark cases --strategy zero-shot",
        model.url
    );
    for options in ["--seeds 0,1", ""] {
        lab.run(&format!("{eval} {options}")).await.ok();
    }
    let server = lab.serve().await;
    let visitor = server.owner.share(json!({"run": 3}), false).await;
    let secrets = [
        FOLDER,
        "private-folder",
        "127.0.0.1",
        "\"reused_from\":1",
        "(run 2)",
    ];

    let mut for_the_team = String::new();
    for format in ExportFormat::VARIANTS
        .iter()
        .filter(|format| **format != ExportFormat::Png)
    {
        let path = format!("/runs/3/export?format={format}");
        let text = |body: serde_json::Value| {
            body.as_str()
                .map_or_else(|| body.to_string(), str::to_owned)
        };
        let shown = text(visitor.get(&path).await.ok());
        let own = text(server.owner.get(&path).await.ok());
        assert!(shown.contains("zero-shot"), "{format}");
        for secret in secrets {
            assert!(!shown.contains(secret), "{format} has {secret}");
        }
        assert!(
            *format != ExportFormat::Html || shown == own,
            "the report is the same for the team"
        );
        for_the_team += &own;
    }
    assert!(secrets.iter().all(|secret| for_the_team.contains(secret)));
}

#[tokio::test]
async fn the_report_holds_every_question_in_order_and_as_text() {
    let lab = Lab::new();
    let markup = "</details><script>alert(1)</script>";
    let marked = question(&format!("Case 150: {markup}"), &["Right remedy", markup], 0);
    lab.import((0..150).map(case).chain([marked]), []).await;
    let model = Endpoint::start(move |asked| match asked.case {
        150 => Reply::text(&format!("{markup}\nAnswer: A")),
        _ => asked.choose("First"),
    })
    .await;
    lab.eval(&model, "--strategy zero-shot").await.ok();

    let report = lab.run("export 1 --format html").await.ok();
    let rows = report.split("<span class=\"serial\">#").skip(1);
    let rows = rows.map(|rest| rest.split('<').next().unwrap().parse::<u32>().unwrap());
    assert!(rows.eq(0..=150));
    assert_eq!(
        report.matches("<details").count(),
        report.matches("</details>").count()
    );
    assert!(!report.contains("<script") && report.contains("&lt;script&gt;"));
    for expected in [
        "0.7%",
        "<svg",
        "SHA-256",
        "not for clinical decisions",
        "</html>",
    ] {
        assert!(report.contains(expected), "{expected}");
    }
}

#[tokio::test]
async fn reviewed_accuracy_and_analyses_travel_with_the_scores() {
    let lab = Lab::with_cases(8, 0).await;
    lab.eval(&right_on(0..4, 0..0).await, "--strategy zero-shot")
        .await
        .ok();
    assert!(
        !lab.run("export 1 --format markdown")
            .await
            .ok()
            .contains("Reviewed")
    );
    let server = lab.serve().await;
    let question: i64 = lab
        .sql("SELECT id || '' FROM questions WHERE row = 7")
        .await[0]
        .parse()
        .unwrap();
    let ruling = json!({"question_id": question, "kind": "exclude", "note": "private reason"});
    server.owner.post("/rulings", ruling).await.ok();

    let table = lab.run("export 1 --format markdown").await.ok();
    assert!(
        table.contains("| zero-shot | 4/8 | 50.0% |") && table.contains("| 4/7 | 57.1% |"),
        "{table}"
    );
    let report = lab.run("export 1 --format html").await.ok();
    for expected in ["57.1%", "1 excluded", "Position bias"] {
        assert!(report.contains(expected), "{expected}");
    }
    assert!(!report.contains("private reason") && !report.contains("owner"));
    let analyses = lab.run("export 1 --format analyses").await.json();
    let mut expected = lab.run("analyse 1 --json").await.json();
    expected["strata_by_order"] = json!([]);
    assert_eq!(analyses["cases"]["strategies"]["zero-shot"], expected);
    assert_eq!(analyses["cases"]["status"], "finished");
}

#[tokio::test]
async fn exports_have_the_studys_strata_and_every_strategys_votes() {
    let lab = Lab::new();
    let row = |number: u32| {
        let order = ["lower", "higher"][number as usize % 2];
        format!(
            "Case {number}: which?,Right remedy,First decoy,A,{order},{}\n",
            20 + number
        )
    };
    let rows = String::from_iter((0..16).map(row));
    let file = lab.write(
        "bank.csv",
        &format!("question,A,B,answer,thinking_order,human_percent\n{rows}"),
    );
    lab.run(&format!("import cases --test {file}")).await.ok();
    let spec = lab.write(
        "spec.json",
        r#"{"strategies": [{"name": "voted", "votes": 3}, "zero-shot"]}"#,
    );
    lab.eval(&right_on(0..8, 0..0).await, &format!("--spec {spec}"))
        .await
        .ok();
    lab.run("reparse 1").await.ok();

    let analyses = lab.run("export 2 --format analyses").await.json();
    let crossed = &analyses["cases"]["strategies"]["voted"]["strata_by_order"][1];
    assert_eq!(crossed["strata"].as_array().unwrap().len(), 8);
    let report = lab.run("export 2 --format html").await.ok();
    for expected in [
        "Calibration, voted",
        ">Order of thinking</th>",
        "Parsed again",
    ] {
        assert!(report.contains(expected), "{expected}");
    }
    let comparison = &super::compared(&lab, "1 2").await[0];
    assert_eq!(super::setting_names(comparison), ["Parsed again"]);
}
