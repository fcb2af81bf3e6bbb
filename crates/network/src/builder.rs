//! Which layers each architecture has, and how their weights start.
//!
//! Layers lie in the flat weights in the order in which they are added here. Checkpoints store the flat weights, so
//! that order must not change.

use encoding::{Input, Readout, Spec, Tokens, Visibility};

use crate::parameter::{Layer, Parameter, Tower};
use crate::tokens::{self, HEAD_SIZES};
use crate::{Architecture, Body};

/// Each parameter starts at a multiple of this, which keeps vector loads and tensor cores aligned.
const ALIGNMENT: usize = 64;
/// The channels that the heads keep of each cell of a board before a dense layer.
const SQUEEZED_CHANNELS: usize = 8;
/// In a policy over pairs of cells, the fewest numbers that describe a cell as one end of a move.
const MIN_MOVE_END_WIDTH: usize = 16;
/// The width of the hidden layer in a sparse network's value head.
const SPARSE_VALUE_WIDTH: usize = 32;
/// The hidden layer of its policy head is this many times narrower than the tower, so that a legal move costs little.
const SPARSE_POLICY_NARROWING: usize = 4;
const MIN_SPARSE_POLICY_WIDTH: usize = 16;
/// libtorch reads the numbers of features as signed 16-bit integers.
const MAX_SPARSE_FEATURES: usize = i16::MAX as usize;
/// How many times wider than a token a transformer's feed-forward layers are.
const FEED_FORWARD_EXPANSION: usize = 2;

// A layer's initial weights have a standard deviation of `gain / sqrt(inputs)`.
/// The gain of a layer that a ReLU follows. It is about the square root of 2 (He et al., 2015).
const RELU_GAIN: f32 = 1.4;
/// The gain of a layer that no ReLU follows.
const LINEAR_GAIN: f32 = 1.0;
/// The gain of the vectors whose products are the logits of a policy over pairs of cells.
const MOVE_END_GAIN: f32 = 0.7;
/// The gain of a sparse network's first layer, whose inputs are counted as the most that can be active. It is small
/// because a rare feature keeps its first weights for a long time, and until then they are only noise.
const SPARSE_GAIN: f32 = 0.5;
/// A head's last layer starts small, so that an untrained network has even priors and values near 0.
const OUTPUT_GAIN: f32 = 0.05;

/// The parts of a [`Network`](crate::Network) that follow from its architecture. Its fields describe them.
pub(crate) struct Layers {
    pub parameters: Vec<Parameter>,
    pub board: Option<[usize; 2]>,
    pub public_tower: Tower,
    pub world_tower: Option<Tower>,
    pub policy_head: Vec<Layer>,
    pub value_head: Vec<Layer>,
    pub extra_heads: Vec<Layer>,
}

/// The layers of `architecture` for an encoder, or the reason why the encoder cannot have them.
pub(crate) fn build(spec: &Spec, architecture: Architecture) -> Result<Layers, String> {
    let builder = Builder { spec, architecture, parameters: Vec::new() };
    if spec.is_sparse() && architecture.body != Body::Sparse {
        return Err(format!(
            "`{}` of {} has sparse inputs, which {architecture} cannot read; choose the body sparse or another encoder",
            spec.name, spec.game
        ));
    }
    match architecture.body {
        Body::Mlp => Ok(builder.mlp()),
        Body::Sparse => builder.sparse(),
        Body::Resnet | Body::Spiking => builder.convolutional(),
        Body::Attention => builder.transformer(),
    }
}

struct Builder<'a> {
    spec: &'a Spec,
    architecture: Architecture,
    parameters: Vec<Parameter>,
}

impl Builder<'_> {
    fn mlp(mut self) -> Layers {
        let spec = self.spec;
        let width = self.architecture.width;

        let towers =
            self.add_towers(|builder, name, reads| builder.add_residual_tower(name, spec.features_read(reads)));
        let policy_head = vec![self.add_output("policy", spec.policy_size(), width)];
        let value_head = vec![self.add_output("value", spec.value_outputs(), width)];
        let extra_heads = self.add_extra_heads(None, width);
        self.finish(None, towers, [policy_head, value_head, extra_heads])
    }

    fn sparse(mut self) -> Result<Layers, String> {
        let spec = self.spec;
        check_sparse_inputs(spec)?;

        let towers = self.add_towers(Self::add_sparse_tower);
        let policy_width = (self.architecture.width / SPARSE_POLICY_NARROWING).max(MIN_SPARSE_POLICY_WIDTH);
        let policy_head = self.add_narrow_head("policy", policy_width, spec.policy_size());
        let value_head = self.add_narrow_head("value", SPARSE_VALUE_WIDTH, spec.value_outputs());
        let extra_heads = self.add_extra_heads(None, self.architecture.width);
        Ok(self.finish(None, towers, [policy_head, value_head, extra_heads]))
    }

    /// A ResNet or a spiking network.
    fn convolutional(mut self) -> Result<Layers, String> {
        let spec = self.spec;
        let architecture = self.architecture;
        let Some(board) = common_board(spec) else {
            return Err(format!(
                "{architecture} needs inputs that are one board, which those of {} are not; use mlp",
                spec.game
            ));
        };
        let [rows, columns] = board;
        let cells = rows * columns;
        let is_spiking = architecture.body == Body::Spiking;

        let towers = self.add_towers(|builder, name, reads| {
            let planes = spec.features_read(reads) / cells;
            if is_spiking { builder.add_spiking_tower(name, planes) } else { builder.add_residual_tower(name, planes) }
        });

        // The heads of a spiking network read the channels of every block, which double from one to the next.
        let Architecture { blocks, width, .. } = architecture;
        let channels = if is_spiking { width * ((1 << blocks) - 1) } else { width };
        let policy_head = self.add_board_policy_head(board, channels);
        let value_head = self.add_board_value_head(cells, channels);
        let extra_heads = self.add_extra_heads(Some(board), channels);
        Ok(self.finish(Some(board), towers, [policy_head, value_head, extra_heads]))
    }

    fn transformer(mut self) -> Result<Layers, String> {
        let spec = self.spec;
        let width = self.architecture.width;
        if tokens::head_size(width).is_none() {
            let [.., smallest] = HEAD_SIZES;
            return Err(format!("attention needs a width that is a multiple of {smallest}, not {width}"));
        }
        tokens::check_tokens(spec)?;
        if !spec.extra_targets.is_empty() {
            return Err(format!("attention cannot learn the extra targets of `{}`", spec.name));
        }

        let towers = self.add_towers(Self::add_transformer_tower);
        let mut policy_head = Vec::new();
        for kind in &spec.tokens {
            if let Readout::Logits(logits) = kind.readout {
                policy_head.push(self.add_output(&format!("policy.{}", kind.inputs[0]), logits, width));
            }
        }
        let value_head = vec![self.add_output("value", 1, width)];
        let extra_heads = Vec::new();
        Ok(self.finish(None, towers, [policy_head, value_head, extra_heads]))
    }

    fn finish(self, board: Option<[usize; 2]>, towers: (Tower, Option<Tower>), heads: [Vec<Layer>; 3]) -> Layers {
        let (public_tower, world_tower) = towers;
        let [policy_head, value_head, extra_heads] = heads;
        Layers { parameters: self.parameters, board, public_tower, world_tower, policy_head, value_head, extra_heads }
    }

    /// Adds the tower for the public inputs and, if any input is hidden, a second tower for all of them.
    fn add_towers(&mut self, add_tower: impl Fn(&mut Self, &str, Visibility) -> Tower) -> (Tower, Option<Tower>) {
        let public = add_tower(self, "public", Visibility::Public);
        let has_hidden_inputs = self.spec.width() > self.spec.public_width();
        let world = if has_hidden_inputs { Some(add_tower(self, "world", Visibility::Hidden)) } else { None };
        (public, world)
    }

    /// Adds the tower of an MLP, whose `inputs` are features, or of a ResNet, whose `inputs` are planes.
    fn add_residual_tower(&mut self, name: &str, inputs: usize) -> Tower {
        let stem = self.add_tower_layer(&format!("{name}.stem"), &self.tower_shape(inputs), RELU_GAIN);
        Tower { stems: vec![stem], branches: self.add_residual_blocks(name) }
    }

    /// Adds a tower whose first layer has a row of weights for each feature, so that a feature's weights lie together.
    fn add_sparse_tower(&mut self, name: &str, reads: Visibility) -> Tower {
        let width = self.architecture.width;
        let most_active: usize = self.spec.inputs_read(reads).filter_map(|input| input.sparse).sum();
        let deviation = SPARSE_GAIN / (most_active as f32).sqrt();

        let shape = [self.spec.features_read(reads), width];
        let weight = self.add_parameter(format!("{name}.stem.weight"), &shape, deviation);
        let bias = self.add_parameter(format!("{name}.stem.bias"), &[width], 0.0);
        Tower { stems: vec![Layer { weight, bias }], branches: self.add_residual_blocks(name) }
    }

    fn add_residual_blocks(&mut self, name: &str) -> Vec<[Layer; 2]> {
        let shape = self.tower_shape(self.architecture.width);
        let mut branches = Vec::new();
        for block in 0..self.architecture.blocks {
            branches.push(self.add_branch(&format!("{name}.{block}"), &shape, &shape, RELU_GAIN));
        }
        branches
    }

    /// The shape of a dense layer or a convolution that has the tower's width of outputs.
    fn tower_shape(&self, inputs: usize) -> Vec<usize> {
        let Architecture { body, width, .. } = self.architecture;
        if body.is_flat() { vec![width, inputs] } else { vec![width, 3, 3, inputs] }
    }

    /// Adds a head of a sparse network, with a hidden layer of `width`.
    fn add_narrow_head(&mut self, name: &str, width: usize, outputs: usize) -> Vec<Layer> {
        let hidden = self.add_layer(&format!("{name}.hidden"), &[width, self.architecture.width], RELU_GAIN);
        let output = self.add_output(name, outputs, width);
        vec![hidden, output]
    }

    fn add_spiking_tower(&mut self, name: &str, planes: usize) -> Tower {
        let Architecture { blocks, width, .. } = self.architecture;
        let mut stems = Vec::new();
        let mut inputs = planes;
        for block in 0..blocks {
            let outputs = width << block;
            stems.push(self.add_tower_layer(&format!("{name}.{block}"), &[outputs, 3, 3, inputs], LINEAR_GAIN));
            inputs = outputs;
        }
        Tower { stems, branches: Vec::new() }
    }

    fn add_transformer_tower(&mut self, name: &str, reads: Visibility) -> Tower {
        let spec = self.spec;
        let Architecture { blocks, width, .. } = self.architecture;

        let mut stems = Vec::new();
        for kind in tokens::kinds(spec, reads) {
            let shape = [width, features_of_token(spec, kind, reads)];
            stems.push(self.add_tower_layer(&format!("{name}.stem.{}", kind.inputs[0]), &shape, RELU_GAIN));
        }

        let expanded = FEED_FORWARD_EXPANSION * width;
        let mut branches = Vec::new();
        for block in 0..blocks {
            // The first layer of attention gives each token's query, key and value.
            let attention = format!("{name}.{block}.attention");
            branches.push(self.add_branch(&attention, &[3 * width, width], &[width, width], LINEAR_GAIN));

            let feed_forward = format!("{name}.{block}.dense");
            branches.push(self.add_branch(&feed_forward, &[expanded, width], &[width, expanded], RELU_GAIN));
        }
        Tower { stems, branches }
    }

    /// Adds a policy head for a tower that gives `channels` numbers for each cell of a board.
    fn add_board_policy_head(&mut self, board: [usize; 2], channels: usize) -> Vec<Layer> {
        let logits = self.spec.policy_size();
        let [rows, columns] = board;
        let cells = rows * columns;

        if self.spec.pairs_cells(board) {
            // Each cell gets one vector as the start of a move and one as its end.
            let end_width = (self.architecture.width / 2).max(MIN_MOVE_END_WIDTH);
            vec![self.add_layer("policy.ends", &[2 * end_width, channels], MOVE_END_GAIN)]
        } else if self.spec.policy.starts_with(&board) {
            // Each cell gives its own logits, and its share of the extra ones.
            let extra = self.spec.extra_logits;
            vec![self.add_output("policy", (logits - extra) / cells + extra, channels)]
        } else {
            let squeeze = self.add_layer("policy.squeeze", &[SQUEEZED_CHANNELS, channels], RELU_GAIN);
            let output = self.add_output("policy", logits, SQUEEZED_CHANNELS * cells);
            vec![squeeze, output]
        }
    }

    /// Adds a value head for a tower that gives `channels` numbers for each cell of a board.
    fn add_board_value_head(&mut self, cells: usize, channels: usize) -> Vec<Layer> {
        let width = self.architecture.width;
        // The hidden layer reads the sum of the cells if the value is pooled, and otherwise all cells side by side.
        let per_cell = if self.spec.pooled { width } else { SQUEEZED_CHANNELS };
        let per_board = if self.spec.pooled { per_cell } else { per_cell * cells };

        let squeeze = self.add_layer("value.squeeze", &[per_cell, channels], RELU_GAIN);
        let hidden = self.add_layer("value.hidden", &[width, per_board], RELU_GAIN);
        let output = self.add_output("value", self.spec.value_outputs(), width);
        vec![squeeze, hidden, output]
    }

    /// Adds a layer for each extra target. On a board it reads each cell, and gives that cell's part of the target, or
    /// else the cell's share of a mean.
    fn add_extra_heads(&mut self, board: Option<[usize; 2]>, inputs: usize) -> Vec<Layer> {
        let mut heads = Vec::new();
        for (number, target) in self.spec.extra_targets.iter().enumerate() {
            let cells =
                board.filter(|board| target.shape.starts_with(board)).map_or(1, |[rows, columns]| rows * columns);
            heads.push(self.add_output(&format!("extra.{number}"), target.size() / cells, inputs));
        }
        heads
    }

    /// Adds a residual branch. Its second layer starts at zero, which keeps a deep tower trainable without batch
    /// normalisation.
    fn add_branch(&mut self, name: &str, first_shape: &[usize], second_shape: &[usize], gain: f32) -> [Layer; 2] {
        let first = self.add_tower_layer(&format!("{name}.0"), first_shape, gain);
        let second = self.add_tower_layer(&format!("{name}.1"), second_shape, 0.0);
        [first, second]
    }

    fn add_tower_layer(&mut self, name: &str, shape: &[usize], gain: f32) -> Layer {
        let layer = self.add_layer(name, shape, gain);
        self.parameters[layer.weight].in_tower = true;
        layer
    }

    /// Adds the last layer of a head.
    fn add_output(&mut self, name: &str, outputs: usize, inputs: usize) -> Layer {
        self.add_layer(name, &[outputs, inputs], OUTPUT_GAIN)
    }

    /// Adds a weight of this shape, and a bias that starts at zero.
    fn add_layer(&mut self, name: &str, shape: &[usize], gain: f32) -> Layer {
        let outputs = shape[0];
        let inputs: usize = shape[1..].iter().product();
        let weight = self.add_parameter(format!("{name}.weight"), shape, gain / (inputs as f32).sqrt());
        let bias = self.add_parameter(format!("{name}.bias"), &[outputs], 0.0);
        Layer { weight, bias }
    }

    /// Adds a parameter after the last one, and returns its index.
    fn add_parameter(&mut self, name: String, shape: &[usize], initial_deviation: f32) -> usize {
        let start = self.parameters.last().map_or(0, |last| last.range.end.next_multiple_of(ALIGNMENT));
        let range = start..start + shape.iter().product::<usize>();
        self.parameters.push(Parameter { name, shape: shape.to_vec(), range, in_tower: false, initial_deviation });
        self.parameters.len() - 1
    }
}

/// The rows and columns of the encoder's inputs, if they are all boards of one size.
fn common_board(spec: &Spec) -> Option<[usize; 2]> {
    let board_of = |input: &Input| match input.shape[..] {
        [rows, columns, _planes] => Some([rows, columns]),
        _ => None,
    };
    let board = board_of(&spec.inputs[0])?;
    let is_common = spec.inputs.iter().all(|input| board_of(input) == Some(board));
    is_common.then_some(board)
}

/// Refuses an encoder that a sparse network cannot be built on.
fn check_sparse_inputs(spec: &Spec) -> Result<(), String> {
    if !spec.is_sparse() {
        return Err(format!(
            "sparse needs an encoder with sparse inputs, and `{}` of {} has none",
            spec.name, spec.game
        ));
    }
    let is_sparse = |input: &Input| input.sparse.is_some_and(|most_active| most_active > 0);
    let visibilities: Vec<Visibility> = spec.inputs.iter().map(|input| input.visibility).collect();
    let fits = spec.inputs.iter().all(is_sparse)
        && [Visibility::Public, Visibility::Hidden].starts_with(&visibilities)
        && spec.features_read(Visibility::Hidden) <= MAX_SPARSE_FEATURES;
    if fits {
        return Ok(());
    }
    Err(format!(
        "`{}` must have one public input and at most one hidden input, all sparse, with at most {MAX_SPARSE_FEATURES} \
         features together",
        spec.name
    ))
}

/// The number of features of one token that a tower reads.
fn features_of_token(spec: &Spec, kind: &Tokens, reads: Visibility) -> usize {
    let inputs = spec.inputs.iter().filter(|input| input.visibility <= reads && kind.inputs.contains(&input.name));
    inputs.map(Input::size).sum::<usize>() / kind.count
}
