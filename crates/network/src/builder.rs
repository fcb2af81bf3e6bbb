//! Which layers each architecture has, and how their weights start.

use encoding::{Input, Readout, Spec, Tokens, Visibility};

use crate::attention::{HEAD_SIZES, kinds};
use crate::layout::{Layer, Tower};
use crate::{Architecture, Body, Parameter};

/// Each parameter starts at a multiple of this, which keeps vector loads and tensor cores aligned.
const ALIGNMENT: usize = 64;
/// The channels that a ResNet's heads keep of each cell before a dense layer.
const SQUEEZED: usize = 8;
/// The fewest numbers that stand for a cell as one end of a move.
const SHORTEST_END: usize = 16;
/// How much wider than a token the dense layers between attentions are.
const EXPANSION: usize = 2;
const MAX_TOKENS: usize = 1024;

/// The parts of a [`Network`](crate::Network) that follow from its architecture.
pub(crate) struct Layers {
    pub parameters: Vec<Parameter>,
    pub board: Option<[usize; 2]>,
    pub public: Tower,
    pub world: Option<Tower>,
    pub policy: Vec<Layer>,
    pub value: Vec<Layer>,
}

#[derive(Default)]
pub(crate) struct Builder(Vec<Parameter>);

impl Builder {
    /// An MLP, a ResNet or a spiking network, or why the encoder cannot have one.
    pub fn dense(spec: &Spec, architecture: Architecture) -> Result<Layers, String> {
        let Architecture { body, blocks, width, .. } = architecture;
        let board_of =
            |input: &Input| <[usize; 3]>::try_from(&input.shape[..]).ok().map(|[rows, columns, _]| [rows, columns]);
        let board = board_of(&spec.inputs[0]).filter(|_| body != Body::Mlp);
        if body != Body::Mlp && (board.is_none() || spec.inputs.iter().any(|input| board_of(input) != board)) {
            return Err(format!(
                "{architecture} needs inputs that are one board, which those of {} are not; use mlp",
                spec.game
            ));
        }
        let (cells, mut builder) = (board.map_or(1, |[rows, columns]| rows * columns), Self::default());
        let mut tower = |name: &str, inputs: usize| match body {
            Body::Spiking => builder.spiking_tower(name, inputs / cells, architecture),
            _ => builder.residual_tower(name, inputs / cells, architecture),
        };
        let public = tower("public", spec.public_width());
        let world = (spec.width() > spec.public_width()).then(|| tower("world", spec.width()));
        // The heads of a spiking network read every block.
        let (hidden, width) = (width, if body == Body::Spiking { width * ((1 << blocks) - 1) } else { width });
        let logits = spec.policy_size();
        let policy = match board {
            None => vec![builder.output("policy", logits, width)],
            Some(board) if spec.pairs_cells(board) => {
                vec![builder.layer("policy.ends", &[2 * (hidden / 2).max(SHORTEST_END), width], 0.7)]
            }
            Some(board) if spec.policy.starts_with(&board) => vec![builder.output("policy", logits / cells, width)],
            Some(_) => vec![
                builder.layer("policy.squeeze", &[SQUEEZED, width], 1.4),
                builder.output("policy", logits, SQUEEZED * cells),
            ],
        };
        let mut value = Vec::new();
        if board.is_some() {
            let (each, all) = if spec.pooled { (hidden, hidden) } else { (SQUEEZED, SQUEEZED * cells) };
            value.push(builder.layer("value.squeeze", &[each, width], 1.4));
            value.push(builder.layer("value.hidden", &[hidden, all], 1.4));
        }
        value.push(builder.output("value", spec.seats, hidden));
        Ok(Layers { parameters: builder.0, board, public, world, policy, value })
    }

    fn residual_tower(&mut self, name: &str, inputs: usize, architecture: Architecture) -> Tower {
        let Architecture { body, blocks, width, .. } = architecture;
        let shape = |inputs| if body == Body::Mlp { vec![width, inputs] } else { vec![width, 3, 3, inputs] };
        Tower {
            stems: vec![self.inner(&format!("{name}.stem"), &shape(inputs), 1.4)],
            blocks: (0..blocks).map(|block| self.branch(&format!("{name}.{block}"), [&shape(width); 2], 1.4)).collect(),
        }
    }

    fn spiking_tower(&mut self, name: &str, planes: usize, Architecture { blocks, width, .. }: Architecture) -> Tower {
        let convolution = |block: usize| {
            let inputs = if block == 0 { planes } else { width << (block - 1) };
            self.inner(&format!("{name}.{block}"), &[width << block, 3, 3, inputs], 1.0)
        };
        Tower { stems: (0..blocks).map(convolution).collect(), blocks: Vec::new() }
    }

    /// A transformer, or why the encoder cannot have one.
    pub fn attention(spec: &Spec, Architecture { blocks, width, .. }: Architecture) -> Result<Layers, String> {
        check_tokens(spec)?;
        if HEAD_SIZES.iter().all(|size| width % size != 0) {
            return Err(format!("attention needs a width that is a multiple of {}, not {width}", HEAD_SIZES[1]));
        }
        let mut builder = Self::default();
        let mut tower = |name: &str, reads: Visibility| {
            let stem = |kind: &Tokens| {
                let inputs = spec.inputs.iter().filter(|input| input.visibility <= reads);
                let features: usize = inputs.filter(|input| kind.inputs.contains(&input.name)).map(Input::size).sum();
                builder.inner(&format!("{name}.stem.{}", kind.inputs[0]), &[width, features / kind.count], 1.4)
            };
            let stems = kinds(spec, reads).map(stem).collect();
            let wide = EXPANSION * width;
            let block = |block| {
                [
                    builder.branch(&format!("{name}.{block}.attention"), [&[3 * width, width], &[width, width]], 1.0),
                    builder.branch(&format!("{name}.{block}.dense"), [&[wide, width], &[width, wide]], 1.4),
                ]
            };
            Tower { stems, blocks: (0..blocks).flat_map(block).collect() }
        };
        let public = tower("public", Visibility::Public);
        let world = (spec.width() > spec.public_width()).then(|| tower("world", Visibility::Hidden));
        let head = |kind: &Tokens| match kind.readout {
            Readout::Logits(logits) => Some(builder.output(&format!("policy.{}", kind.inputs[0]), logits, width)),
            _ => None,
        };
        let policy = spec.tokens.iter().filter_map(head).collect();
        let value = vec![builder.output("value", 1, width)];
        Ok(Layers { parameters: builder.0, board: None, public, world, policy, value })
    }

    /// A weight with a deviation of `gain / sqrt(inputs)`, and a bias of 0.
    fn layer(&mut self, name: &str, shape: &[usize], gain: f32) -> Layer {
        let deviation = gain / (shape[1..].iter().product::<usize>() as f32).sqrt();
        for (part, shape, deviation) in [("weight", shape, deviation), ("bias", &shape[..1], 0.0)] {
            let start = self.0.last().map_or(0, |last| last.range.end.next_multiple_of(ALIGNMENT));
            let (name, range) = (format!("{name}.{part}"), start..start + shape.iter().product::<usize>());
            self.0.push(Parameter { name, shape: shape.to_vec(), range, in_tower: false, deviation });
        }
        Layer(self.0.len() - 2)
    }

    /// A layer within a tower.
    fn inner(&mut self, name: &str, shape: &[usize], gain: f32) -> Layer {
        let layer = self.layer(name, shape, gain);
        self.0[layer.0].in_tower = true;
        layer
    }

    /// Each residual branch starts at zero, which keeps a deep tower trainable without batch normalisation.
    fn branch(&mut self, name: &str, [first, second]: [&[usize]; 2], gain: f32) -> [Layer; 2] {
        [self.inner(&format!("{name}.0"), first, gain), self.inner(&format!("{name}.1"), second, 0.0)]
    }

    /// The last layer starts small: an untrained network has even priors and values near 0.
    fn output(&mut self, name: &str, outputs: usize, inputs: usize) -> Layer {
        self.layer(name, &[outputs, inputs], 0.05)
    }
}

fn check_tokens(spec: &Spec) -> Result<(), String> {
    if spec.tokens.is_empty() {
        return Err(format!("attention needs an encoder with tokens, and `{}` of {} has none", spec.name, spec.game));
    }
    let input = |name: &String| spec.inputs.iter().find(|input| input.name == *name);
    let described = |kind: &Tokens| {
        let divides = |name| input(name).is_some_and(|input| input.size().checked_rem(kind.count) == Some(0));
        let distinct = kind.inputs.iter().enumerate().all(|(index, name)| !kind.inputs[..index].contains(name));
        let first = kind.inputs.first().and_then(input);
        distinct
            && kind.readout != Readout::Logits(0)
            && kind.inputs.iter().all(divides)
            && first.is_some_and(|input| input.visibility == Visibility::Public)
    };
    let logits = |kind: &Tokens| match kind.readout {
        Readout::Logits(logits) => logits as f64 * kind.count as f64,
        _ => 0.0,
    };
    let valued = spec.tokens.iter().filter(|kind| kind.readout == Readout::Value).map(|kind| kind.count);
    let fits = spec.tokens.iter().all(described)
        && spec.tokens.iter().map(|kind| kind.count).sum::<usize>() <= MAX_TOKENS
        && spec.tokens.iter().map(logits).sum::<f64>() == spec.policy_size() as f64
        && valued.eq([spec.seats]);
    fits.then_some(()).ok_or_else(|| {
        format!(
            "the tokens of `{}` must share out its inputs, give its whole policy and a value for each seat, and be at \
             most {MAX_TOKENS}",
            spec.name
        )
    })
}
