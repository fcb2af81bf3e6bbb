//! The kinds and sizes of network, and how they are written.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::NetworkError;

/// What a network's blocks are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Body {
    /// Each block is two dense layers.
    Mlp,
    /// Each block is two 3 x 3 convolutions. It needs inputs that are boards.
    Resnet,
    /// Each block is self-attention and then two dense layers. It needs an encoder with tokens.
    Attention,
    /// Each block is a 3 x 3 convolution into leaky integrate-and-fire neurons, with twice the channels of the block
    /// before. It needs inputs that are boards, and reads them as firing rates from 0 to 1.
    Spiking,
    /// An MLP whose first layer sums the weights of the few features that are active. It needs an encoder with sparse
    /// inputs, and is the fastest body on a CPU.
    Sparse,
}

impl Body {
    const ALL: [Self; 5] = [Self::Mlp, Self::Resnet, Self::Attention, Self::Spiking, Self::Sparse];

    /// Whether each layer holds one vector for a position, rather than one for each cell or token. That is so of an MLP
    /// and of a sparse network.
    pub fn is_flat(self) -> bool {
        matches!(self, Self::Mlp | Self::Sparse)
    }

    /// Whether its layers are convolutions over a board. That is so of a ResNet and of a spiking network.
    pub fn is_convolutional(self) -> bool {
        matches!(self, Self::Resnet | Self::Spiking)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Mlp => "mlp",
            Self::Resnet => "resnet",
            Self::Attention => "attention",
            Self::Spiking => "spiking",
            Self::Sparse => "sparse",
        }
    }
}

/// The kind and size of a network.
///
/// As text it is the body, the blocks and the width, such as `mlp:2x128` or `resnet:5x64`. A spiking network may add
/// its time steps, as in `spiking:3x64t16`, which is also what `spiking` alone means.
///
/// An encoder with hidden inputs gets two towers of this size, so that the policy cannot see those inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Architecture {
    /// The kind of network: "mlp" for any game, "resnet" or "spiking" for a game on a board, "attention" for an
    /// encoder with tokens, or "sparse" for an encoder with sparse inputs.
    #[schemars(with = "String")]
    pub body: Body,
    /// The number of residual blocks, of two layers each, that follow the first layer. For "spiking" it is the number
    /// of all the spiking layers.
    pub blocks: usize,
    /// The number of units or channels in each layer. For "spiking" it is that of the first layer, and each later layer
    /// has twice as many as the one before.
    pub width: usize,
    /// The number of time steps that a "spiking" network runs for. The other kinds of network ignore it.
    #[serde(default = "default_time_steps")]
    pub time_steps: usize,
}

fn default_time_steps() -> usize {
    16
}

impl Architecture {
    /// A tower of `blocks` blocks, each `width` wide.
    pub fn new(body: Body, blocks: usize, width: usize) -> Self {
        Self { body, blocks, width, time_steps: default_time_steps() }
    }

    /// Reads text that is trimmed and in lower case.
    fn parse(text: &str) -> Option<Self> {
        if text == "spiking" {
            return Some(Self::new(Body::Spiking, 3, 64));
        }

        let (name, size) = text.split_once(':')?;
        let body = Body::ALL.into_iter().find(|body| body.name() == name)?;
        let (blocks, rest) = size.split_once('x')?;
        let (width, time_steps) = match rest.split_once('t') {
            Some((width, steps)) if body == Body::Spiking => (width, steps.parse().ok()?),
            _ => (rest, default_time_steps()),
        };
        Some(Self { body, blocks: blocks.parse().ok()?, width: width.parse().ok()?, time_steps })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}x{}", self.body.name(), self.blocks, self.width)?;
        if self.body == Body::Spiking {
            write!(formatter, "t{}", self.time_steps)?;
        }
        Ok(())
    }
}

impl FromStr for Architecture {
    type Err = NetworkError;

    fn from_str(text: &str) -> Result<Self, NetworkError> {
        Self::parse(&text.trim().to_ascii_lowercase()).ok_or_else(|| {
            NetworkError::Architecture(format!(
                "`{text}` is not a network such as mlp:2x128, sparse:0x128, resnet:5x64, attention:3x96 or spiking:3x64t16"
            ))
        })
    }
}
