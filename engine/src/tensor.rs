//! Moves small lists to and from devices.

use tch::kind::Element;
use tch::{Device, Tensor};

pub fn indices(values: impl IntoIterator<Item = usize>, device: Device) -> Tensor {
    let values: Vec<i64> = values.into_iter().map(|value| value as i64).collect();
    Tensor::from_slice(&values).to_device(device)
}

/// By way of RAM: on hosts with an IOMMU, a direct copy between cards can silently give zeros.
pub fn moved(tensor: &Tensor, device: Device) -> Tensor {
    match tensor.device() == device {
        true => tensor.shallow_clone(),
        false => tensor.to_device(Device::Cpu).to_device(device),
    }
}

/// All of a tensor's values, in row order. Waits for the device.
pub fn to_vec<T: Element + Copy>(tensor: &Tensor) -> Vec<T> {
    Vec::try_from(tensor.to_kind(T::KIND).flatten(0, -1)).expect("the tensor is flat")
}
