//! Tests that need a device run on the CPU, and on each kind of GPU placement that the machine has.

mod checkpoints;
mod emulated_gpu;
mod encoder;
mod kernels;
mod process;
mod sampling;
mod scheduling;
mod stopping;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use medladder_core::generation::{Decoding, Sampling};
use medladder_core::model::Precision;
use medladder_engine_api::{Device, Generate, LanguageConfig, LanguageLoad, Shard, Tuning};
use serde::de::DeserializeOwned;

/// Relative, so that the executable also works from a folder carried to a GPU machine.
fn fixture(name: &str) -> PathBuf {
    Path::new("tests/fixtures").join(name)
}

fn json_lines<T: DeserializeOwned>(file: &Path) -> Vec<T> {
    let text = fs::read_to_string(file).unwrap();
    let rows: Vec<T> = text
        .lines()
        .map(|l| serde_json::from_str(l).unwrap())
        .collect();
    assert!(!rows.is_empty());
    rows
}

fn config(name: &str) -> LanguageConfig {
    LanguageConfig::parse(&fs::read_to_string(fixture(name).join("config.json")).unwrap()).unwrap()
}

/// The fixtures have two layers.
fn on(devices: &[Device], folder: PathBuf, precision: Precision) -> LanguageLoad {
    let each = 2 / devices.len();
    let shard = |(index, &device)| Shard {
        device,
        layers: index * each..(index + 1) * each,
    };
    LanguageLoad {
        folder,
        precision,
        shards: devices.iter().enumerate().map(shard).collect(),
        tuning: Tuning {
            cache_tokens: Some(4096),
            ..Tuning::default()
        },
    }
}

fn greedy(prompt: &[u32], max_tokens: u32) -> Generate {
    Generate {
        prompt: prompt.to_vec(),
        decoding: Decoding {
            sampling: Sampling::GREEDY,
            seed: 0,
            max_tokens,
            thinking_tokens: 0,
            stops: Vec::new(),
        },
        stop_ids: Vec::new(),
        starts_in_thinking: false,
    }
}

/// libtorch has one generator, so tests that draw from it take turns.
fn seeded() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    tch::manual_seed(0);
    turn
}

#[track_caller]
fn assert_says(message: impl ToString, phrase: &str) {
    let message = message.to_string();
    assert!(message.contains(phrase), "{message:?} lacks {phrase:?}");
}
