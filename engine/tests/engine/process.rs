//! The life of the child process.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use futures::poll;
use medladder_core::model::Precision;
use medladder_engine_api::{Device, Embed, Engine, EngineError, Load, Pooling, executable, probe};

use crate::{assert_says, fixture, greedy, on};

fn yi() -> Load {
    Load::Language(on(&[Device::Cpu], fixture("yi"), Precision::F32))
}

#[tokio::test]
async fn the_probe_describes_the_cpu() {
    let cpu = probe().await.unwrap().cpu;
    assert!(cpu.free_bytes > 0 && cpu.free_bytes <= cpu.total_bytes && !cpu.fp8);
}

#[tokio::test]
async fn a_dropped_request_stops_being_computed() {
    let engine = Engine::start(&yi()).await.unwrap();
    let mut long = Box::pin(engine.generate(greedy(&[1], 4000)));
    assert!(poll!(&mut long).is_pending());
    drop(long);
    let before = engine.stats().await.unwrap().generated_tokens;
    engine.generate(greedy(&[2], 5)).await.unwrap();
    assert_eq!(engine.stats().await.unwrap().generated_tokens, before + 5);
}

#[tokio::test]
async fn a_refused_request_leaves_the_engine_serving_until_it_is_shut_down() {
    let engine = Engine::start(&yi()).await.unwrap();
    let mut not_a_number = greedy(&[1], 1);
    not_a_number.decoding.sampling.temperature = f64::NAN;
    for request in [greedy(&[9999], 1), not_a_number] {
        assert!(matches!(
            engine.generate(request).await,
            Err(EngineError::Refused(_))
        ));
    }
    let (inputs, pooling) = (vec![vec![1]], Pooling::Mean);
    assert_says(
        engine.embed(Embed { inputs, pooling }).await.unwrap_err(),
        "does not embed",
    );
    engine.generate(greedy(&[1], 1)).await.unwrap();
    engine.shutdown().await;
    assert_says(engine.stats().await.unwrap_err(), "shut down");
}

#[tokio::test]
async fn a_missing_gpu_is_an_error_and_not_the_cpu() {
    let load = on(&[Device::Cuda(99)], fixture("yi"), Precision::Bf16);
    let error = Engine::start(&Load::Language(load)).await.err().unwrap();
    assert_says(error, "libtorch sees no cuda:99");
}

#[tokio::test]
async fn random_weights_need_only_a_config() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(fixture("yi/config.json"), folder.path().join("config.json")).unwrap();
    let mut load = on(&[Device::Cpu], folder.path().into(), Precision::Bf16);
    load.tuning.random_weights = true;
    load.tuning.cache_tokens = None;
    let engine = Engine::start(&Load::Language(load)).await.unwrap();
    assert_eq!(engine.ready().context_length, 4096);
    assert_eq!(
        engine.generate(greedy(&[1], 3)).await.unwrap().tokens.len(),
        3
    );
}

#[test]
fn the_engine_exits_when_its_parent_goes_away() {
    let mut command = Command::new(executable().unwrap());
    let command = command
        .arg("serve")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    writeln!(stdin, "{}", serde_json::to_string(&yi()).unwrap()).unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_says(lines.next().unwrap().unwrap(), "context_length");
    drop(stdin);
    assert!(child.wait().unwrap().success());
}
