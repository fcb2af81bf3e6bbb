//! A network's weights, and where they lie in the flat vector.

use encoding::Spec;
use encoding::game_rules::seeded;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::builder::{Builder, Layers};
use crate::{Architecture, Body, NetworkError};

const MAX_BLOCKS: usize = 256;
const MAX_WIDTH: usize = 8192;
const MAX_TIME_STEPS: usize = 256;
const MAX_WEIGHTS: usize = 500_000_000;

/// A named tensor within the flat weights. Convolutions are outputs, rows, columns, inputs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in a model file.
    pub name: String,
    /// Its sizes.
    pub shape: Vec<usize>,
    /// Where it lies.
    pub range: std::ops::Range<usize>,
    /// Whether it is a matrix or a convolution within a tower, rather than a bias or part of a head.
    pub in_tower: bool,
    pub(crate) deviation: f32,
}

/// The index of a weight among the parameters. Its bias is the next one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layer(pub usize);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tower {
    /// One; with attention, one for each kind of token; in a spiking network, every convolution in turn.
    pub stems: Vec<Layer>,
    /// The residual branches. With attention they come in pairs: one across tokens, and one within each.
    pub blocks: Vec<[Layer; 2]>,
}

/// An architecture fitted to an encoder. It holds no weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    spec: Spec,
    architecture: Architecture,
    parameters: Vec<Parameter>,
    /// The rows and columns that convolutions work on.
    pub(crate) board: Option<[usize; 2]>,
    /// Reads the public inputs.
    pub(crate) public: Tower,
    /// Reads all inputs for the value, if any are hidden.
    pub(crate) world: Option<Tower>,
    /// The layers of the heads. One that is as wide as the tower reads each cell of a board on its own.
    pub(crate) policy: Vec<Layer>,
    pub(crate) value: Vec<Layer>,
}

impl Network {
    /// Fits `architecture` to an encoder, or says why it does not fit.
    pub fn new(spec: Spec, architecture: Architecture) -> Result<Self, NetworkError> {
        let refuse = |reason: String| Err(NetworkError::Architecture(reason));
        let Architecture { body, blocks, width, time_steps } = architecture;
        let last_width = || width.saturating_mul(2_usize.saturating_pow(blocks.min(64) as u32)) / 2;
        if body == Body::Spiking
            && (blocks == 0 || last_width() > MAX_WIDTH || !(1..=MAX_TIME_STEPS).contains(&time_steps))
        {
            return refuse(format!(
                "{architecture} must have a block, at most {MAX_WIDTH} channels in its last, and 1 to {MAX_TIME_STEPS} time steps"
            ));
        }
        if blocks > MAX_BLOCKS || !(1..=MAX_WIDTH).contains(&width) {
            return refuse(format!(
                "{architecture} must have 0 to {MAX_BLOCKS} blocks and a width of 1 to {MAX_WIDTH}"
            ));
        }
        let small = |shape: &[usize]| (1.0..=65536.0).contains(&shape.iter().map(|&size| size as f64).product::<f64>());
        let shapes_fit = small(&spec.policy) && spec.inputs.iter().all(|input| small(&input.shape));
        if !shapes_fit || spec.public_width() == 0 || !(1..=8).contains(&spec.seats) || spec.symmetries == 0 {
            return refuse(
                "an encoder needs a public input, 1 to 8 seats, and shapes of 1 to 65536 numbers".to_owned(),
            );
        }
        let layers = match body {
            Body::Attention => Builder::attention(&spec, architecture),
            _ => Builder::dense(&spec, architecture),
        };
        let Layers { parameters, board, public, world, policy, value } = layers.map_err(NetworkError::Architecture)?;
        let network = Self { spec, architecture, parameters, board, public, world, policy, value };
        if network.size() > MAX_WEIGHTS {
            return refuse(format!("{architecture} has {} weights, and the limit is {MAX_WEIGHTS}", network.size()));
        }
        Ok(network)
    }

    /// The encoder that it reads.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// Its kind and size.
    pub fn architecture(&self) -> Architecture {
        self.architecture
    }

    /// Its tensors, in the order of the flat weights.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The number of weights that it learns.
    pub fn size(&self) -> usize {
        self.parameters.iter().map(|parameter| parameter.range.len()).sum()
    }

    /// The length of the flat weights, which have padding between parameters.
    pub fn flat_len(&self) -> usize {
        self.parameters.last().map_or(0, |last| last.range.end)
    }

    /// Flat weights to start training from.
    pub fn initial_weights(&self, seed: u64) -> Vec<f32> {
        let (mut weights, mut random) = (vec![0.0; self.flat_len()], seeded(&[seed]));
        for parameter in self.parameters.iter().filter(|parameter| parameter.deviation > 0.0) {
            weights[parameter.range.clone()]
                .fill_with(|| parameter.deviation * random.sample::<f32, _>(StandardNormal));
        }
        weights
    }
}
