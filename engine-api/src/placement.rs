//! Decides, before any weights are downloaded, which engines to start and in what precision.

use std::cmp::Reverse;

use medladder_core::model::Precision;

use crate::{Device, DeviceInfo, LanguageConfig, Machine, Shard, StoredType};

/// A model fits only if its cache can hold this many tokens, or else its whole context.
const LEAST_CACHE_TOKENS: usize = 8192;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pub precision: Precision,
    /// The shards of each engine to start. Never empty.
    pub engines: Vec<Vec<Shard>>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlacementError {
    #[error("`{0}` is not a device; use cpu, cuda, or cards such as cuda:0,1")]
    UnknownDevice(String),
    #[error("an NVIDIA GPU is present but unusable: {0}. Fix that, or choose the device cpu")]
    UnusableGpu(String),
    #[error("there is no {wanted}: this machine has {count} usable NVIDIA GPU(s)")]
    MissingGpu { wanted: String, count: usize },
    #[error("{precision} needs {needs}, unlike {devices}; choose another precision")]
    Precision {
        precision: Precision,
        needs: &'static str,
        devices: String,
    },
    #[error(
        "the model needs {} in {precision} ({} of weights, the rest for the cache and working \
         memory), but {free}; {advice}",
        gigabytes(*needed_bytes),
        gigabytes(*weight_bytes)
    )]
    TooLarge {
        precision: Precision,
        needed_bytes: u64,
        weight_bytes: u64,
        free: String,
        advice: String,
    },
}

/// With no device named, takes every GPU, or the CPU on a machine that has none.
///
/// Each card that holds the model gets an engine. If none does, cards are grouped and the layers
/// split among them.
pub fn placement(
    config: &LanguageConfig,
    machine: &Machine,
    device: Option<&str>,
    precision: Option<Precision>,
) -> Result<Placement, PlacementError> {
    let devices = select(machine, device)?;
    let precision = precision.unwrap_or_else(|| default_precision(config, &devices));
    let usable = supporting(config, &devices, precision)?;
    let engines = group(config, &usable, precision);
    if !engines.is_empty() {
        return Ok(Placement { precision, engines });
    }

    let smaller = [Precision::Bf16, Precision::Fp8]
        .into_iter()
        .find(|&other| {
            supporting(config, &devices, other)
                .is_ok_and(|able| !group(config, &able, other).is_empty())
        });
    let weight_bytes =
        config.layers as u64 * config.layer_bytes(precision) + 2 * config.table_bytes(precision);
    let free = usable.iter().map(|info| {
        let free = gigabytes(info.free_bytes);
        format!("{} ({}) has {free} free", info.device, info.name)
    });
    Err(PlacementError::TooLarge {
        precision,
        needed_bytes: weight_bytes
            .saturating_add(config.layers as u64 * least_cache_bytes(config, precision))
            .saturating_add(usable.len() as u64 * config.workspace_bytes()),
        weight_bytes,
        free: free.collect::<Vec<_>>().join(" and "),
        advice: match smaller {
            Some(other) => format!("it would fit in precision {other}"),
            None => "choose a smaller model, or use this one through an endpoint".into(),
        },
    })
}

/// The device with the most free memory among those named. Encoders are small, and need only one.
pub fn encoder_device(machine: &Machine, device: Option<&str>) -> Result<Device, PlacementError> {
    Ok(select(machine, device)?[0].device)
}

/// At least one device, the roomiest first.
fn select<'a>(
    machine: &'a Machine,
    wanted: Option<&str>,
) -> Result<Vec<&'a DeviceInfo>, PlacementError> {
    let indices: Option<Vec<usize>> = match wanted {
        Some("cpu") => return Ok(vec![&machine.cpu]),
        None | Some("cuda") => None,
        Some(text) => Some(
            text.strip_prefix("cuda:")
                .and_then(|list| list.split(',').map(|i| i.trim().parse().ok()).collect())
                .ok_or_else(|| PlacementError::UnknownDevice(text.into()))?,
        ),
    };
    let missing = |wanted: String| match &machine.gpu_fault {
        Some(fault) => PlacementError::UnusableGpu(fault.clone()),
        None => PlacementError::MissingGpu {
            wanted,
            count: machine.gpus.len(),
        },
    };
    let mut cards: Vec<_> = match indices {
        Some(indices) => indices
            .into_iter()
            .map(Device::Cuda)
            .map(|device| {
                let card = machine.gpus.iter().find(|card| card.device == device);
                card.ok_or_else(|| missing(device.to_string()))
            })
            .collect::<Result<_, _>>()?,
        None if !machine.gpus.is_empty() => machine.gpus.iter().collect(),
        None if wanted.is_none() && machine.gpu_fault.is_none() => vec![&machine.cpu],
        None => return Err(missing("cuda device".into())),
    };
    cards.sort_by_key(|card| (Reverse(card.free_bytes), card.device));
    cards.dedup();
    Ok(cards)
}

fn default_precision(config: &LanguageConfig, devices: &[&DeviceInfo]) -> Precision {
    let is_16_bit = match config.stored {
        StoredType::F32 => false,
        StoredType::Bf16 => true,
        // There is no f16 arithmetic. f32 holds such weights exactly, but would double a GPU's load.
        StoredType::F16 => devices[0].device != Device::Cpu,
    };
    if is_16_bit && devices.iter().any(|info| info.fast_bf16) {
        Precision::Bf16
    } else {
        Precision::F32
    }
}

fn supporting<'a>(
    config: &LanguageConfig,
    devices: &[&'a DeviceInfo],
    precision: Precision,
) -> Result<Vec<&'a DeviceInfo>, PlacementError> {
    let widths = [
        config.hidden,
        config.intermediate,
        config.heads * config.head_dim,
        config.qkv_width(),
    ];
    if precision == Precision::Fp8 && !widths.iter().all(|width| width.is_multiple_of(16)) {
        return Err(PlacementError::Precision {
            precision,
            needs: "matrix sizes that are multiples of 16",
            devices: "this model's".into(),
        });
    }
    let supports = |info: &&DeviceInfo| match precision {
        Precision::F32 => true,
        Precision::Bf16 => info.fast_bf16 || info.device == Device::Cpu,
        Precision::Fp8 => info.fp8,
    };
    let able: Vec<_> = devices.iter().copied().filter(supports).collect();
    if !able.is_empty() {
        return Ok(able);
    }
    let names = devices
        .iter()
        .map(|info| format!("{} ({})", info.device, info.name));
    Err(PlacementError::Precision {
        precision,
        needs: match precision {
            Precision::Fp8 => "a GPU of compute capability 8.9 or later, such as an L40S or H100",
            _ => "a GPU of compute capability 8.0 or later",
        },
        devices: names.collect::<Vec<_>>().join(" and "),
    })
}

/// Takes as few cards as hold the model, again and again.
fn group(config: &LanguageConfig, cards: &[&DeviceInfo], precision: Precision) -> Vec<Vec<Shard>> {
    let mut engines: Vec<Vec<Shard>> = Vec::new();
    let mut left = cards;
    while let Some(shards) = (1..=left.len()).find_map(|n| split(config, &left[..n], precision)) {
        left = &left[shards.len()..];
        engines.push(shards);
    }
    engines
}

/// Deals out layers so that the card with the least room per layer has as much as it can.
fn split(
    config: &LanguageConfig,
    cards: &[&DeviceInfo],
    precision: Precision,
) -> Option<Vec<Shard>> {
    let mut rooms = Vec::new();
    for (index, card) in cards.iter().enumerate() {
        let tables = u64::from(index == 0) + u64::from(index + 1 == cards.len());
        let fixed = config.workspace_bytes() + tables * config.table_bytes(precision);
        rooms.push(card.free_bytes.checked_sub(fixed)?);
    }
    let mut counts = vec![1; cards.len()];
    for _ in 0..config.layers.checked_sub(cards.len())? {
        let roomiest = (0..cards.len()).max_by_key(|&card| rooms[card] / (counts[card] + 1))?;
        counts[roomiest] += 1;
    }
    let layer_bytes = config.layer_bytes(precision) + least_cache_bytes(config, precision);
    let mut next_layer = 0;
    (0..cards.len())
        .map(|card| {
            let layers = next_layer..next_layer + counts[card] as usize;
            next_layer = layers.end;
            let device = cards[card].device;
            (rooms[card] / counts[card] >= layer_bytes).then_some(Shard { device, layers })
        })
        .collect()
}

fn least_cache_bytes(config: &LanguageConfig, precision: Precision) -> u64 {
    config.context_length.min(LEAST_CACHE_TOKENS) as u64 * config.cache_bytes_per_token(precision)
}

fn gigabytes(bytes: u64) -> String {
    format!("{:.1} GB", bytes as f64 / 1e9)
}
