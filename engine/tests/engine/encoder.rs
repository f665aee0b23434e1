use medladder_engine::probe::machine;
use medladder_engine_api::{Device, Embed, Engine, Load, Pooling};
use serde::Deserialize;

use crate::{assert_says, fixture, json_lines};

#[derive(Deserialize)]
struct Case {
    tokens: Vec<u32>,
    mean: Vec<f32>,
    cls: Vec<f32>,
}

async fn check(device: Device) {
    let folder = fixture("bert");
    let cases: Vec<Case> = json_lines(&folder.join("expected.jsonl"));
    let engine = Engine::start(&Load::Encoder { folder, device })
        .await
        .unwrap();
    let embed = |inputs, pooling| engine.embed(Embed { inputs, pooling });
    for pooling in [Pooling::Mean, Pooling::Cls] {
        let inputs = cases.iter().map(|case| case.tokens.clone()).collect();
        let vectors = embed(inputs, pooling).await.unwrap();
        assert_eq!(vectors.len(), cases.len());
        for (vector, case) in vectors.iter().zip(&cases) {
            let expected = if pooling == Pooling::Mean {
                &case.mean
            } else {
                &case.cls
            };
            assert_eq!(vector.len(), expected.len());
            assert!(
                vector
                    .iter()
                    .zip(expected)
                    .all(|(a, b)| (a - b).abs() < 1e-5)
            );
        }
    }
    assert!(embed(vec![], Pooling::Mean).await.unwrap().is_empty());
    assert_says(
        embed(vec![vec![1; 257]], Pooling::Mean).await.unwrap_err(),
        "257 tokens",
    );
    assert_says(
        embed(vec![vec![]], Pooling::Mean).await.unwrap_err(),
        "no tokens",
    );
}

#[tokio::test]
async fn vectors_equal_transformers() {
    check(Device::Cpu).await;
}

#[tokio::test]
async fn vectors_equal_transformers_on_a_gpu() {
    match machine().gpus.first() {
        Some(gpu) => check(gpu.device).await,
        None => println!("skipped: there is no GPU"),
    }
}
