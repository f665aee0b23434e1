use medladder_core::model::Precision::{self, Bf16, F32, Fp8};
use medladder_engine_api::{
    Device, DeviceInfo, Machine, PlacementError, encoder_device, placement,
};
use serde_json::json;

use crate::{assert_says, yi_with};

/// Free gigabytes, and whether it has FP8.
type Card = (u64, bool);
const H100: Card = (84, true);
const L40S: Card = (47, true);
const A100_40: Card = (41, false);

fn machine(cards: &[Card]) -> Machine {
    let info = |device, (gigabytes, fp8): Card| DeviceInfo {
        device,
        name: "a device".into(),
        total_bytes: gigabytes * 1_000_000_000,
        free_bytes: gigabytes * 1_000_000_000,
        fast_bf16: true,
        fp8,
    };
    let gpu = |(index, &card)| info(Device::Cuda(index), card);
    Machine {
        cpu: info(Device::Cpu, (500, false)),
        gpus: cards.iter().enumerate().map(gpu).collect(),
        gpu_fault: None,
    }
}

/// Each engine's shards, as text.
fn place(
    machine: &Machine,
    device: Option<&str>,
    precision: Option<Precision>,
) -> Result<Vec<String>, PlacementError> {
    let placed = placement(&yi_with(json!({})).unwrap(), machine, device, precision)?;
    let engines = placed.engines.iter().map(|shards| {
        let shards = shards
            .iter()
            .map(|s| format!("{} {:?}", s.device, s.layers));
        shards.collect::<Vec<_>>().join(", ")
    });
    Ok(engines.collect())
}

#[test]
fn each_card_that_holds_the_model_gets_an_engine() {
    let machine = machine(&[H100, A100_40, H100]);
    assert_eq!(
        place(&machine, None, None).unwrap(),
        ["cuda:0 0..60", "cuda:2 0..60"]
    );
    assert_eq!(
        place(&machine, Some("cuda:2,2"), None).unwrap(),
        ["cuda:2 0..60"]
    );
    assert_eq!(place(&machine, Some("cpu"), None).unwrap(), ["cpu 0..60"]);
    assert_eq!(
        encoder_device(&machine, Some("cuda:1,2")),
        Ok(Device::Cuda(2))
    );
}

#[test]
fn layers_are_split_by_free_memory_where_no_card_is_enough() {
    assert_eq!(
        place(&machine(&[A100_40; 5]), None, None).unwrap(),
        ["cuda:0 0..30, cuda:1 30..60", "cuda:2 0..30, cuda:3 30..60"]
    );
    let uneven = place(&machine(&[(24, false), (60, false)]), None, None).unwrap();
    assert_eq!(uneven, ["cuda:1 0..44, cuda:0 44..60"]);
}

#[test]
fn fp8_fits_a_48_gb_card_but_only_when_asked_for() {
    let error = place(&machine(&[L40S]), None, None).unwrap_err();
    assert_says(
        error,
        &[
            "71.3 GB",
            "68.8 GB",
            "47.0 GB free",
            "would fit in precision fp8",
        ],
    );
    assert_eq!(
        place(&machine(&[L40S]), None, Some(Fp8)).unwrap(),
        ["cuda:0 0..60"]
    );
    for cards in [&[(47, false)][..], &[]] {
        assert_says(
            place(&machine(cards), None, Some(Fp8)).unwrap_err(),
            &["capability 8.9"],
        );
    }
}

#[test]
fn there_is_no_silent_fallback_to_the_cpu() {
    let mut machine = machine(&[]);
    assert_eq!(place(&machine, None, None).unwrap(), ["cpu 0..60"]);
    assert_says(
        place(&machine, Some("cuda"), None).unwrap_err(),
        &["0 usable"],
    );
    machine.gpu_fault = Some("the driver is too old".into());
    for device in [None, Some("cuda"), Some("cuda:0")] {
        assert_says(
            place(&machine, device, None).unwrap_err(),
            &["the driver is too old"],
        );
        assert!(encoder_device(&machine, device).is_err());
    }
    assert!(place(&machine, Some("cpu"), None).is_ok());
}

#[test]
fn a_wrong_device_is_named() {
    for device in ["gpu", "", "cuda:", "cuda:-1", "cuda:0,", "cuda:7"] {
        assert_says(
            place(&machine(&[H100]), Some(device), None).unwrap_err(),
            &[device],
        );
    }
}

#[test]
fn the_default_precision_follows_the_checkpoint_and_the_device() {
    let default = |stored: &str, device, fast_bf16| {
        let mut machine = machine(&[(200, true)]);
        (machine.cpu.fast_bf16, machine.gpus[0].fast_bf16) = (fast_bf16, fast_bf16);
        let config = yi_with(json!({"torch_dtype": stored})).unwrap();
        placement(&config, &machine, Some(device), None)
            .unwrap()
            .precision
    };
    for device in ["cpu", "cuda"] {
        assert_eq!(default("bfloat16", device, true), Bf16);
        assert_eq!(default("bfloat16", device, false), F32);
        assert_eq!(default("float32", device, true), F32);
    }
    assert_eq!(default("float16", "cpu", true), F32);
    assert_eq!(default("float16", "cuda", true), Bf16);
}
