use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::NetworkError;

/// What the residual blocks are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Body {
    /// Two dense layers. On a CPU it learns the most in a minute.
    Mlp,
    /// Two 3 x 3 convolutions. It needs inputs that are boards.
    Resnet,
    /// Self-attention and then two dense layers, over an encoder's tokens.
    Attention,
}

const BODIES: [(&str, Body); 3] = [("mlp", Body::Mlp), ("resnet", Body::Resnet), ("attention", Body::Attention)];

/// The kind and size of a network, written `mlp:2x128` or `resnet:5x64`.
///
/// An encoder with hidden inputs gets two towers of this size, so that the policy cannot see them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Architecture {
    /// What the blocks are made of.
    pub body: Body,
    /// The residual blocks after the first layer.
    pub blocks: usize,
    /// The units or channels of each layer.
    pub width: usize,
}

impl Architecture {
    /// A tower of `blocks` blocks, `width` wide.
    pub fn new(body: Body, blocks: usize, width: usize) -> Self {
        Self { body, blocks, width }
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let body = BODIES.into_iter().find(|(_, body)| *body == self.body).map_or("", |(name, _)| name);
        write!(formatter, "{body}:{}x{}", self.blocks, self.width)
    }
}

impl FromStr for Architecture {
    type Err = NetworkError;

    fn from_str(text: &str) -> Result<Self, NetworkError> {
        let read = |text: String| {
            let (body, size) = text.split_once(':')?;
            let (blocks, width) = size.split_once('x')?;
            let body = BODIES.into_iter().find(|(name, _)| *name == body)?.1;
            Some(Self::new(body, blocks.parse().ok()?, width.parse().ok()?))
        };
        let refusal = || format!("`{text}` is not a network such as mlp:2x128, resnet:5x64 or attention:3x96");
        read(text.trim().to_ascii_lowercase()).ok_or_else(|| NetworkError::Architecture(refusal()))
    }
}
