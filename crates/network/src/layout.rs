//! A network's parameters, and where each lies in the one flat vector of weights.

use encoding::game_rules::seeded;
use encoding::{ExtraTarget, Spec};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::builder::{self, Layers};
use crate::parameter::{Layer, Parameter, Tower};
use crate::{Architecture, Body, NetworkError};

const MAX_BLOCKS: usize = 256;
const MAX_WIDTH: usize = 8192;
const MAX_TIME_STEPS: usize = 256;
const MAX_WEIGHTS: usize = 500_000_000;
const MAX_SEATS: usize = 8;
const MAX_INDICES_PER_MOVE: usize = 16;
/// The most features that may be active in a sparse input.
const MAX_ACTIVE: usize = 4096;
/// The most numbers in the policy, and in each input.
const MAX_SHAPE_SIZE: usize = 65_536;

/// An architecture fitted to an encoder. It describes the weights, and does not hold them.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    spec: Spec,
    architecture: Architecture,
    parameters: Vec<Parameter>,
    /// The rows and columns that convolutions work on, if the network has any.
    pub(crate) board: Option<[usize; 2]>,
    /// The tower that reads the public inputs. It feeds the policy, and the value too if no input is hidden.
    pub(crate) public_tower: Tower,
    /// The tower that reads all inputs and feeds the value, if any input is hidden.
    pub(crate) world_tower: Option<Tower>,
    /// The layers of each head. On a board, a layer with as many inputs as the tower has channels is applied to each
    /// cell on its own. A transformer has one layer for each kind of token that the head reads.
    pub(crate) policy_head: Vec<Layer>,
    pub(crate) value_head: Vec<Layer>,
    /// A layer for each extra target, which reads the same tower as the value does.
    pub(crate) extra_heads: Vec<Layer>,
}

impl Network {
    /// Fits `architecture` to an encoder, or says why it does not fit.
    pub fn new(spec: Spec, architecture: Architecture) -> Result<Self, NetworkError> {
        check_architecture(architecture).map_err(NetworkError::Architecture)?;
        check_spec(&spec).map_err(NetworkError::Architecture)?;

        let Layers { parameters, board, public_tower, world_tower, policy_head, value_head, extra_heads } =
            builder::build(&spec, architecture).map_err(NetworkError::Architecture)?;
        let network = Self {
            spec,
            architecture,
            parameters,
            board,
            public_tower,
            world_tower,
            policy_head,
            value_head,
            extra_heads,
        };

        let size = network.size();
        if size > MAX_WEIGHTS {
            let reason = format!("{architecture} has {size} weights, and the limit is {MAX_WEIGHTS}");
            return Err(NetworkError::Architecture(reason));
        }
        Ok(network)
    }

    /// The description of the encoder that it reads.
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
        let mut weights = vec![0.0; self.flat_len()];
        let mut random = seeded(&[seed]);
        for parameter in self.parameters.iter().filter(|parameter| parameter.initial_deviation > 0.0) {
            for weight in &mut weights[parameter.range.clone()] {
                *weight = parameter.initial_deviation * random.sample::<f32, _>(StandardNormal);
            }
        }
        weights
    }

    /// Whether its policy has a logit for each pair of a board's cells.
    pub(crate) fn has_pair_policy(&self) -> bool {
        self.board.is_some_and(|board| self.spec.pairs_cells(board))
    }

    /// Whether an output of this shape is predicted cell by cell.
    pub(crate) fn is_by_cell(&self, shape: &[usize]) -> bool {
        self.board.is_some_and(|board| shape.starts_with(&board))
    }

    /// Whether its policy has logits for each cell, and then some that are means over all cells.
    pub(crate) fn has_pooled_logits(&self) -> bool {
        self.spec.extra_logits > 0 && self.is_by_cell(&self.spec.policy)
    }

    /// Each extra head of a network on a board, with the number of its outputs that are means over all cells.
    pub(crate) fn extra_heads_on_board(&self) -> impl Iterator<Item = (Layer, usize)> {
        let means = |target: &ExtraTarget| if self.is_by_cell(&target.shape) { 0 } else { target.size() };
        self.extra_heads.iter().copied().zip(self.spec.extra_targets.iter().map(means))
    }
}

fn check_architecture(architecture: Architecture) -> Result<(), String> {
    let Architecture { body, blocks, width, time_steps } = architecture;
    if body == Body::Spiking {
        // This is `width * 2^(blocks - 1)`, without overflow.
        let last_width = width.saturating_mul(2_usize.saturating_pow(blocks.min(64) as u32)) / 2;
        if blocks == 0 || last_width > MAX_WIDTH || !(1..=MAX_TIME_STEPS).contains(&time_steps) {
            return Err(format!(
                "{architecture} must have a block, at most {MAX_WIDTH} channels in its last, and 1 to \
                 {MAX_TIME_STEPS} time steps"
            ));
        }
    }
    if blocks > MAX_BLOCKS || !(1..=MAX_WIDTH).contains(&width) {
        return Err(format!("{architecture} must have 0 to {MAX_BLOCKS} blocks and a width of 1 to {MAX_WIDTH}"));
    }
    Ok(())
}

fn check_spec(spec: &Spec) -> Result<(), String> {
    if !(1..=MAX_INDICES_PER_MOVE).contains(&spec.indices_per_move) {
        return Err(format!("an encoder needs 1 to {MAX_INDICES_PER_MOVE} policy indices for each move"));
    }
    if spec.inputs.iter().any(|input| input.sparse > Some(MAX_ACTIVE)) {
        return Err(format!("at most {MAX_ACTIVE} features of a sparse input may be active"));
    }
    if spec.draws && !spec.bounded {
        return Err("an encoder of a game of points cannot predict draws".to_owned());
    }

    let shapes_fit = shape_fits(&spec.policy)
        && spec.extra_logits <= MAX_SHAPE_SIZE
        && spec.policy_size() <= MAX_SHAPE_SIZE
        && spec.inputs.iter().all(|input| shape_fits(&input.shape))
        && spec.extra_targets.iter().all(|target| shape_fits(&target.shape));
    if shapes_fit && spec.public_width() > 0 && (1..=MAX_SEATS).contains(&spec.seats) && spec.symmetries > 0 {
        return Ok(());
    }
    Err(format!("an encoder needs a public input, 1 to {MAX_SEATS} seats, and shapes of 1 to {MAX_SHAPE_SIZE} numbers"))
}

fn shape_fits(shape: &[usize]) -> bool {
    // The sizes may come from a file, and floats cannot overflow.
    let numbers: f64 = shape.iter().map(|&size| size as f64).product();
    (1.0..=MAX_SHAPE_SIZE as f64).contains(&numbers)
}
