//! Whole models, through the real process, against what transformers computed from them.

use std::fs;

use futures::future::join_all;
use medladder_core::generation::Sampling;
use medladder_core::model::Precision;
use medladder_engine::probe::machine;
use medladder_engine_api::{Device, End, Engine, LanguageLoad, Load, Score};
use serde::Deserialize;
use tch::Tensor;

use crate::{assert_says, fixture, greedy, json_lines, on};

const FAMILIES: [&str; 6] = ["yi", "llama3", "llama-biases", "mistral", "qwen2", "qwen3"];

#[derive(Deserialize)]
struct Case {
    prompt: Vec<u32>,
    next_token: Vec<f64>,
    greedy: Vec<u32>,
    greedy_likelihood: f64,
}

/// Runs all of a fixture's cases at once.
async fn check(name: &str, load: LanguageLoad) {
    let label = format!("{load:?}");
    let precision = load.precision;
    let engine = Engine::start(&Load::Language(load)).await.unwrap();
    let cases: Vec<Case> = json_lines(&fixture(name).join("expected.jsonl"));
    join_all(cases.iter().map(|case| async {
        let every_token = (0..case.next_token.len() as u32).map(|token| vec![token]);
        let request = Score {
            context: case.prompt.clone(),
            continuations: every_token.chain([case.greedy.clone()]).collect(),
        };
        let (scores, reply) = tokio::join!(
            engine.score(request),
            engine.generate(greedy(&case.prompt, case.greedy.len() as u32))
        );
        let (scores, reply) = (scores.unwrap(), reply.unwrap());
        let errors = scores
            .iter()
            .zip(&case.next_token)
            .map(|(a, b)| (a - b).powi(2));
        let error = (errors.sum::<f64>() / case.next_token.len() as f64).sqrt();
        // The log-likelihoods themselves spread by about 1.3.
        let allowed = match precision {
            Precision::F32 => 1e-4,
            Precision::Bf16 => 0.06,
            Precision::Fp8 => 0.5,
        };
        assert!(error < allowed, "off by {error} in {label}");
        assert_eq!(reply.end, End::ReplyLimit);
        if precision == Precision::F32 {
            assert_eq!(reply.tokens, case.greedy, "{label}");
            let error = scores.last().unwrap() - case.greedy_likelihood;
            assert!(error.abs() < 1e-3, "off by {error} in {label}");
        }
    }))
    .await;
}

async fn check_families(devices: &[Device], precision: Precision) {
    for name in FAMILIES {
        // FP8 products need sizes that are multiples of 16.
        if precision != Precision::Fp8 || name != "llama-biases" {
            check(name, on(devices, fixture(name), precision)).await;
        }
    }
}

#[tokio::test]
async fn every_family_agrees_in_f32() {
    check_families(&[Device::Cpu], Precision::F32).await;
}

#[tokio::test]
async fn every_family_is_close_in_bf16() {
    check_families(&[Device::Cpu], Precision::Bf16).await;
}

#[tokio::test]
async fn every_family_agrees_with_the_plain_kernels() {
    for name in FAMILIES {
        let mut load = on(&[Device::Cpu], fixture(name), Precision::F32);
        load.tuning.plain_kernels = true;
        check(name, load).await;
    }
}

#[tokio::test]
async fn fp8_is_close() {
    check("yi", on(&[Device::Cpu], fixture("yi"), Precision::Fp8)).await;
}

#[tokio::test]
async fn split_layers_and_a_tight_cache_change_nothing() {
    let mut load = on(&[Device::Cpu; 2], fixture("qwen2"), Precision::F32);
    load.tuning.cache_tokens = Some(210);
    load.tuning.step_tokens = Some(7);
    check("qwen2", load).await;
}

#[tokio::test]
async fn every_family_agrees_on_a_gpu() {
    let gpus = machine().gpus;
    let Some(first) = gpus.first() else {
        return println!("skipped: there is no GPU");
    };
    let devices: Vec<Device> = gpus.iter().take(2).map(|gpu| gpu.device).collect();
    check_families(&[first.device], Precision::F32).await;
    if first.fast_bf16 {
        check_families(&[first.device], Precision::Bf16).await;
        check("yi", on(&devices, fixture("yi"), Precision::Bf16)).await;
    }
    if first.fp8 {
        check_families(&[first.device], Precision::Fp8).await;
    }
}

#[tokio::test]
async fn sampled_replies_depend_on_their_seed_and_not_on_the_batch() {
    let cases: Vec<Case> = json_lines(&fixture("yi/expected.jsonl"));
    let requests: Vec<_> = (0..10)
        .map(|seed| {
            let mut request = greedy(&cases[seed as usize % 2].prompt, 30);
            request.decoding.sampling = Sampling::default();
            request.decoding.seed = seed;
            request
        })
        .collect();
    let load = Load::Language(on(&[Device::Cpu], fixture("yi"), Precision::F32));
    let engine = Engine::start(&load).await.unwrap();
    let together = join_all(requests.iter().map(|r| engine.generate(r.clone()))).await;
    assert!(engine.stats().await.unwrap().reused_tokens >= 9 * 150);
    assert_ne!(together[0], together[2]);

    let mut load = on(&[Device::Cpu], fixture("yi"), Precision::F32);
    load.tuning.plain_kernels = true;
    let engine = Engine::start(&Load::Language(load)).await.unwrap();
    for (request, batched) in requests.into_iter().zip(together).rev() {
        assert_eq!(engine.generate(request).await.unwrap(), batched.unwrap());
    }
}

/// A copy of a fixture with its tensors changed.
fn altered(name: &str, change: impl Fn(&mut Vec<(String, Tensor)>)) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut tensors = Tensor::read_safetensors(fixture(name).join("model.safetensors")).unwrap();
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    change(&mut tensors);
    Tensor::write_safetensors(&tensors, folder.path().join("model.safetensors")).unwrap();
    fs::copy(
        fixture(name).join("config.json"),
        folder.path().join("config.json"),
    )
    .unwrap();
    folder
}

async fn start(folder: &tempfile::TempDir) -> Result<Engine, medladder_engine_api::EngineError> {
    let load = on(&[Device::Cpu], folder.path().into(), Precision::F32);
    Engine::start(&Load::Language(load)).await
}

#[tokio::test]
async fn the_norms_may_have_yis_early_names() {
    let folder = altered("llama3", |tensors| {
        for (name, _) in tensors {
            *name = name.replace("input_layernorm", "ln1");
            *name = name.replace("post_attention_layernorm", "ln2");
        }
    });
    check(
        "llama3",
        on(&[Device::Cpu], folder.path().into(), Precision::F32),
    )
    .await;
}

#[tokio::test]
async fn a_checkpoint_that_does_not_match_its_config_is_refused() {
    let missing = altered("qwen3", |tensors| drop(tensors.remove(0)));
    assert_says(
        start(&missing).await.err().unwrap(),
        "lacks the tensor lm_head.weight",
    );

    let reshaped = altered("qwen3", |tensors| {
        tensors[0].1 = tensors[0].1.narrow(0, 0, 9)
    });
    assert_says(
        start(&reshaped).await.err().unwrap(),
        "has the shape [9, 32]",
    );

    let extra = altered("qwen3", |tensors| {
        tensors.push(("lm_head.bias".into(), Tensor::from_slice(&[1f32])));
    });
    assert_says(start(&extra).await.err().unwrap(), "lm_head.bias");

    let cut = altered("qwen3", |_| ());
    let file = cut.path().join("model.safetensors");
    fs::write(&file, &fs::read(&file).unwrap()[..20_000]).unwrap();
    assert_says(start(&cut).await.err().unwrap(), "model.safetensors");
}

#[tokio::test]
async fn damaged_weights_give_an_error_and_never_a_score() {
    for part in [
        "lm_head",
        "layers.0.self_attn.k_proj",
        "layers.1.mlp.gate_proj",
    ] {
        let folder = altered("qwen3", |tensors| {
            let (_, weight) = tensors
                .iter()
                .find(|(name, _)| name.contains(part))
                .unwrap();
            let _ = weight.get(3).fill_(f64::NAN);
        });
        let engine = start(&folder).await.unwrap();
        let reply = engine.generate(greedy(&[1, 2], 1)).await;
        assert_says(reply.unwrap_err(), "not finite");
        let request = Score {
            context: vec![1, 2],
            continuations: vec![vec![5]],
        };
        assert_says(engine.score(request).await.unwrap_err(), "not finite");
    }
}
