//! What a machine offers.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Device {
    Cpu,
    Cuda(usize),
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => formatter.write_str("cpu"),
            Self::Cuda(index) => write!(formatter, "cuda:{index}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeviceInfo {
    pub device: Device,
    pub name: String,
    pub total_bytes: u64,
    pub free_bytes: u64,
    pub fast_bf16: bool,
    pub fp8: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    pub cpu: DeviceInfo,
    /// The cards that libtorch can use.
    pub gpus: Vec<DeviceInfo>,
    /// Why libtorch cannot use an NVIDIA card that is present.
    pub gpu_fault: Option<String>,
}

/// The most that a device was measured to do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ceilings {
    /// In a matrix product of a favourable size.
    pub operations_per_second: f64,
    /// Read from the device's memory.
    pub bytes_per_second: f64,
}
