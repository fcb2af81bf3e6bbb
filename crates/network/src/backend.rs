//! Which back end computes a network.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Body, Device, NetworkError, Precision};

/// The code that computes a network. A model file is the same for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Backend {
    /// Tabula's own kernels, on a CPU in fp32. They evaluate every body, and train those that have no convolutions.
    Native,
    /// libtorch, which does everything on any device. It needs the feature `torch`.
    Torch,
}

impl Backend {
    /// The fastest back end that can evaluate this body.
    pub fn for_inference(device: Device, body: Body, precision: Precision) -> Self {
        // libtorch is the faster for large products if it can use a processor's instructions for bf16.
        let gains_from_bf16 = body.is_convolutional() && precision.on(device) == Precision::Bf16;
        if gains_from_bf16 && Self::Torch.is_built_in() {
            return Self::Torch;
        }
        match (device, precision) {
            (Device::Cpu, Precision::Auto | Precision::Fp32) => Self::Native,
            _ => Self::Torch,
        }
    }

    /// The fastest back end that can train this body.
    pub fn for_training(device: Device, body: Body, precision: Precision) -> Self {
        if body.is_convolutional() { Self::Torch } else { Self::for_inference(device, body, precision) }
    }

    /// The precision that it computes in when `asked` for one. The result is never `Auto`.
    pub fn precision(self, asked: Precision, device: Device) -> Precision {
        match self {
            Self::Native => Precision::Fp32,
            Self::Torch => asked.on(device),
        }
    }

    /// Whether this build has it.
    pub fn is_built_in(self) -> bool {
        self == Self::Native || cfg!(feature = "torch")
    }

    /// Refuses a back end that this build lacks.
    pub fn check_built_in(self) -> Result<(), NetworkError> {
        if self.is_built_in() { Ok(()) } else { Err(NetworkError::NeedsTorch) }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Native => "native",
            Self::Torch => "torch",
        })
    }
}
