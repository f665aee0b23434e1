//! Which strategy the gains of a run are over, in the terminal, the exports and the API.

use reqwest::StatusCode;
use serde_json::json;

use super::{assert_near, right_on};
use crate::lab::{Lab, list};
use crate::scripted::{Endpoint, Reply};

#[tokio::test]
async fn a_ladder_has_a_total_lift_and_any_baseline_can_be_chosen() {
    let lab = Lab::with_cases(40, 8).await;
    let endpoint = right_on(0..20, 4..34).await;
    lab.eval(&endpoint, "--strategy zero-shot,few-shot,cot")
        .await
        .ok();
    let expected =
        "Total lift from zero-shot to cot: +25.0 points (paired 95% interval +4.5 to +43.6).";
    for format in ["markdown", "latex", "svg", "html"] {
        let export = lab.run(&format!("export 1 --format {format}")).await.ok();
        // LaTeX escapes the per cent sign.
        assert!(export.replace(r"\%", "%").contains(expected), "{export}");
        assert!(export.contains("over the previous strategy"), "{export}");
    }

    let server = lab.serve().await;
    for (query, over, fixed) in [("", "few-shot", 0), ("baseline=zero-shot", "zero-shot", 14)] {
        let report = server.owner.get(&format!("/runs/1?{query}")).await.ok();
        let gain = &report["benchmarks"][0]["scores"][2]["gain"];
        assert_eq!(
            (&gain["over"], &gain["counts"]["fixed"]),
            (&json!(over), &json!(fixed))
        );
        let path = format!("/runs/1/benchmarks/cases/questions?show=fixed&strategy=cot&{query}");
        assert_eq!(server.owner.get(&path).await.ok()["total"], fixed);
    }
    let unknown = server.owner.get("/runs/1?baseline=other").await;
    assert_eq!(unknown.status, StatusCode::NOT_FOUND);
}

#[tokio::test]
async fn strategies_that_are_no_ladder_are_compared_with_the_first() {
    let lab = Lab::with_cases(40, 8).await;
    let endpoint = right_on(0..20, 4..34).await;
    let run = lab
        .eval(&endpoint, "--strategy zero-shot,cot,few-shot")
        .await
        .json();
    let gain = &run["scores"][2]["gain"];
    assert_eq!(gain["over"], "zero-shot");
    assert_near(&gain["difference"], 0.25);
    assert_near(&gain["adjusted_p"], 2.0 * 0.030_883_789);
    for format in ["markdown", "latex", "svg", "html"] {
        let export = lab.run(&format!("export 1 --format {format}")).await.ok();
        assert!(
            export.contains("points over zero-shot") && !export.contains("Total lift"),
            "{export}"
        );
    }
    let findings = lab.run("analyse 1 --analysis rungs --json").await.json();
    assert_eq!(findings["rungs"][0]["strategies"][2]["fixed"]["count"], 14);
}

#[tokio::test]
async fn refusals_are_reported_as_refusals() {
    let lab = Lab::with_cases(4, 0).await;
    let refusing = Endpoint::start(|asked| match asked.case {
        0 => Reply::Finished {
            text: String::new(),
            reason: "content_filter",
        },
        1 => Reply::unreadable(),
        _ => asked.choose("Right"),
    })
    .await;
    lab.eval(&refusing, "--strategy zero-shot").await.ok();
    lab.eval(&right_on(0..4, 0..0).await, "--strategy zero-shot")
        .await
        .ok();
    for (command, expected) in [
        (
            "export 1 --format markdown",
            "refused count as wrong: 1 for zero-shot.",
        ),
        ("compare 1 2", "refused count as wrong: 1 for run 1."),
        (
            "analyse 1 --analysis strata",
            "The provider refused 1 question.",
        ),
    ] {
        let output = lab.run(command).await.ok();
        assert!(output.contains(expected), "{output}");
    }
    let server = lab.serve().await;
    for query in ["show=refused", "among=refused"] {
        let path = format!("/runs/1/benchmarks/cases/questions?{query}");
        let page = server.owner.get(&path).await.ok();
        assert_eq!(
            Vec::from_iter(list(&page["items"]).iter().map(|item| &item["row"])),
            [0]
        );
    }
}
