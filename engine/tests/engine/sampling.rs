use medladder_core::generation::Sampling;
use medladder_engine::kernels::Kernels;
use medladder_engine::kernels::cpu::Cpu;
use medladder_engine::sampling::sample;
use medladder_engine::step::Draw;
use serde::Deserialize;
use tch::{Device, Kind, Tensor};

use crate::{config, fixture, json_lines, seeded};

#[derive(Deserialize)]
struct Case {
    sampling: Sampling,
    logits: Vec<f32>,
    probabilities: Vec<f64>,
}

fn cpu() -> Cpu<f32> {
    Cpu::available(&config("yi")).remove(0)
}

fn draw(logits: &Tensor, settings: impl Iterator<Item = (Sampling, f64)>) -> Vec<Option<u32>> {
    let draws: Vec<Draw> = settings
        .enumerate()
        .map(|(row, (sampling, uniform))| Draw {
            row,
            sampling,
            uniform,
        })
        .collect();
    sample(logits, &draws, |logits, count| cpu().top(logits, count))
}

#[test]
fn an_even_spread_of_draws_gives_transformers_probabilities() {
    const DRAWS: usize = 2000;
    let cases: Vec<Case> = json_lines(&fixture("sampling.jsonl"));
    // All settings share one batch.
    let rows = || {
        cases
            .iter()
            .flat_map(|case| (0..DRAWS).map(move |index| (case, index)))
    };
    let logits: Vec<&[f32]> = rows().map(|(case, _)| &case.logits[..]).collect();
    let settings = rows().map(|(case, index)| (case.sampling, index as f64 / DRAWS as f64));
    let tokens = draw(&Tensor::from_slice2(&logits), settings);
    for (case, tokens) in cases.iter().zip(tokens.chunks(DRAWS)) {
        for (token, &probability) in (0..).zip(&case.probabilities) {
            let count = tokens.iter().filter(|&&drawn| drawn == Some(token)).count();
            assert!((count as f64 - probability * DRAWS as f64).abs() <= 1.0);
            assert!(probability > 0.0 || count == 0);
        }
    }
}

#[test]
fn extreme_settings_pick_the_best_token() {
    let settings = [
        (0.0, 0, 1.0),
        (1e-300, 0, 1.0),
        (5.0, 1, 1.0),
        (5.0, 999, 0.0),
    ];
    let settings = settings.map(|(temperature, top_k, top_p)| Sampling {
        temperature,
        top_k,
        top_p,
    });
    let logits = Tensor::from_slice(&[0.5f32, 2.0, 1.9]).repeat([4, 1]);
    let tokens = draw(
        &logits,
        settings.into_iter().map(|sampling| (sampling, 0.999_999)),
    );
    assert_eq!(tokens, [Some(1); 4]);
}

#[test]
fn logits_that_are_not_finite_give_no_token() {
    let _turn = seeded();
    for bad in [f64::NAN, -f64::NAN, f64::INFINITY] {
        let logits = Tensor::randn([2, 500], (Kind::Float, Device::Cpu));
        let _ = logits.get(1).get(400).fill_(bad);
        let tokens = draw(&logits, [(Sampling::default(), 0.5); 2].into_iter());
        assert!(tokens[0].is_some() && tokens[1].is_none());
    }
}

#[test]
fn the_cpus_top_values_are_libtorchs() {
    let _turn = seeded();
    let logits = Tensor::randn([9, 1001], (Kind::Float, Device::Cpu));
    for count in [1, 5, 64, 700, 1001] {
        let (values, ids) = cpu().top(&logits, count);
        assert!(values.equal(&logits.topk(count as i64, 1, true, true).0));
        assert!(values.equal(&logits.gather(1, &ids, false)));
    }
}
