use std::fmt;
use std::sync::{Mutex, PoisonError};

use crate::NetworkError;

/// Where a network runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The processor.
    Cpu,
    /// The NVIDIA GPU with this number.
    Cuda(usize),
}

impl Device {
    /// Finds `cpu`, `cuda`, `cuda:N`, or `auto`, which is the first GPU if there is one. It never gives another
    /// device than the one asked for.
    pub fn find(name: &str) -> Result<Self, NetworkError> {
        let gpu = match name.trim().to_ascii_lowercase().as_str() {
            "cpu" => return Ok(Self::Cpu),
            "auto" => return Ok(Self::gpus().next().unwrap_or(Self::Cpu)),
            "cuda" | "gpu" => Some(0),
            other => other.strip_prefix("cuda:").and_then(|number| number.parse().ok()),
        };
        let refuse = |reason: &str| {
            let usable: String = Self::gpus().map(|gpu| format!(", {gpu}")).collect();
            NetworkError::Device(format!("`{name}` {reason}; the devices here are auto, cpu{usable}"))
        };
        let gpu = gpu.ok_or_else(|| refuse("is not a device"))?;
        Self::gpus().nth(gpu).ok_or_else(|| match tch::utils::has_cudart() {
            true => refuse("is not there: CUDA finds no such GPU, or no driver of version 580 or later"),
            false => refuse("cannot be used: this build's libtorch has no CUDA"),
        })
    }

    /// Every GPU that can be used.
    pub fn gpus() -> impl Iterator<Item = Self> {
        (0..tch::Cuda::device_count() as usize).map(Self::Cuda)
    }

    /// The same device for `tch`.
    pub fn torch(self) -> tch::Device {
        match self {
            Self::Cpu => tch::Device::Cpu,
            Self::Cuda(gpu) => tch::Device::Cuda(gpu),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => formatter.write_str("cpu"),
            Self::Cuda(gpu) => write!(formatter, "cuda:{gpu}"),
        }
    }
}

/// Keeps libtorch's work for this thread on this thread. Tabula's own threads already fill the cores, and a
/// single-threaded copy of a small network on each is faster than one copy spread over all.
pub fn use_one_thread() {
    static SETTING: Mutex<()> = Mutex::new(());
    let _alone = SETTING.lock().unwrap_or_else(PoisonError::into_inner);
    tch::set_num_threads(1);
}
