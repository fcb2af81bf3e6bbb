//! Which weights a network has, where they lie in the flat vector, and how they start.

use encoding::game_rules::seeded;
use encoding::{Input, Spec, Visibility};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{Architecture, Body, NetworkError};

/// Each parameter starts at a multiple of this, which keeps vector loads and tensor cores aligned.
const ALIGNMENT: usize = 64;
const MAX_BLOCKS: usize = 256;
const MAX_WIDTH: usize = 8192;
const MAX_WEIGHTS: usize = 500_000_000;
/// The channels that a ResNet's heads keep of each cell before a dense layer.
const SQUEEZED: usize = 8;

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
    deviation: f32,
}

/// The index of a weight among the parameters. Its bias is the next one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layer(pub usize);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tower {
    pub stem: Layer,
    pub blocks: Vec<[Layer; 2]>,
}

/// An architecture fitted to an encoder. It holds no weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    spec: Spec,
    architecture: Architecture,
    parameters: Vec<Parameter>,
    /// The rows and columns that a ResNet works on.
    pub(crate) board: Option<[usize; 2]>,
    /// Reads the public inputs.
    pub(crate) public: Tower,
    /// Reads all inputs for the value, if any are hidden.
    pub(crate) world: Option<Tower>,
    /// The layers of the heads. One that is as wide as the tower reads each cell of a board on its own.
    pub(crate) policy: Vec<Layer>,
    pub(crate) value: Vec<Layer>,
}

#[derive(Default)]
struct Builder(Vec<Parameter>);

impl Builder {
    /// A weight with a deviation of `gain / sqrt(inputs)`, and a bias of 0.
    fn layer(&mut self, name: &str, shape: &[usize], gain: f32) -> Layer {
        let deviation = gain / (shape[1..].iter().product::<usize>() as f32).sqrt();
        for (part, shape, deviation) in [("weight", shape, deviation), ("bias", &shape[..1], 0.0)] {
            let start = self.0.last().map_or(0, |last| last.range.end.next_multiple_of(ALIGNMENT));
            let range = start..start + shape.iter().product::<usize>();
            self.0.push(Parameter { name: format!("{name}.{part}"), shape: shape.to_vec(), range, deviation });
        }
        Layer(self.0.len() - 2)
    }

    /// Each residual branch starts at zero, which keeps a deep tower trainable without normalisation.
    fn tower(&mut self, name: &str, inputs: usize, Architecture { body, blocks, width }: Architecture) -> Tower {
        let shape = |inputs| if body == Body::Mlp { vec![width, inputs] } else { vec![width, 3, 3, inputs] };
        let stem = self.layer(&format!("{name}.stem"), &shape(inputs), 1.4);
        let block = |block| {
            [(0, 1.4), (1, 0.0)]
                .map(|(layer, gain)| self.layer(&format!("{name}.{block}.{layer}"), &shape(width), gain))
        };
        Tower { stem, blocks: (0..blocks).map(block).collect() }
    }

    /// The last layer starts small: an untrained network has even priors and values near 0.
    fn output(&mut self, name: &str, outputs: usize, inputs: usize) -> Layer {
        self.layer(name, &[outputs, inputs], 0.05)
    }
}

impl Network {
    /// Fits `architecture` to an encoder, or says why it does not fit.
    pub fn new(spec: Spec, architecture: Architecture) -> Result<Self, NetworkError> {
        let refuse = |reason: String| Err(NetworkError::Architecture(reason));
        let Architecture { body, blocks, width } = architecture;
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
        let board_of =
            |input: &Input| <[usize; 3]>::try_from(&input.shape[..]).ok().map(|[rows, columns, _]| [rows, columns]);
        let board = board_of(&spec.inputs[0]).filter(|_| body == Body::Resnet);
        if body == Body::Resnet && (board.is_none() || spec.inputs.iter().any(|input| board_of(input) != board)) {
            return refuse(format!(
                "a resnet needs inputs that are one board, which those of {} are not; use mlp",
                spec.game
            ));
        }

        let cells = board.map_or(1, |[rows, columns]| rows * columns);
        let builder = &mut Builder::default();
        let public = builder.tower("public", spec.public_width() / cells, architecture);
        let hides = spec.inputs.iter().any(|input| input.visibility == Visibility::Hidden);
        let world = hides.then(|| builder.tower("world", spec.width() / cells, architecture));
        let logits = spec.policy_size();
        let policy = match board {
            None => vec![builder.output("policy", logits, width)],
            Some(board) if spec.policy.starts_with(&board) => vec![builder.output("policy", logits / cells, width)],
            Some(_) => vec![
                builder.layer("policy.squeeze", &[SQUEEZED, width], 1.4),
                builder.output("policy", logits, SQUEEZED * cells),
            ],
        };
        let mut value = Vec::new();
        if board.is_some() {
            value.push(builder.layer("value.squeeze", &[SQUEEZED, width], 1.4));
            value.push(builder.layer("value.hidden", &[width, SQUEEZED * cells], 1.4));
        }
        value.push(builder.output("value", spec.seats, width));

        let network = Self {
            spec,
            architecture,
            parameters: std::mem::take(&mut builder.0),
            board,
            public,
            world,
            policy,
            value,
        };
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
