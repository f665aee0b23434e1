//! Who gets in, and what they can reach.

mod accounts;
mod browsers;
mod redaction;
mod routes;
mod share_lifecycle;
mod shares;
mod walk;

use serde_json::json;

use crate::lab::Lab;
use crate::scripted::Endpoint;

/// Three finished runs on `cases`, of a model that an endpoint knows by its folder. The second reuses the first's replies.
async fn lab_with_runs() -> (Lab, Endpoint) {
    let lab = Lab::with_cases(3, 6).await;
    let endpoint = Endpoint::start(|asked| asked.choose("Right")).await;
    for seed in [0, 0, 1] {
        let options = format!("--benchmark cases --strategy zero-shot,cot --seed {seed}");
        let command = format!(
            "eval --model hidden-folder/tuned --revision v1 --endpoint {} {options}",
            endpoint.url
        );
        lab.run(&command).await.ok();
    }
    (lab, endpoint)
}

fn question(run: i64, row: u32) -> serde_json::Value {
    json!({"question": {"run": run, "benchmark": "cases", "row": row}})
}

fn comparison(runs: [i64; 2]) -> serde_json::Value {
    json!({"comparison": {"runs": runs, "benchmark": "cases"}})
}
