//! A model as ONNX: the steps of `forward.rs` and `attention.rs` again, as operators.

mod graph;
mod messages;

use encoding::{Readout, Spec, Tokens, Visibility};
use prost::Message;

use self::graph::Graph;
use crate::attention::{HEAD_SIZES, kinds};
use crate::layout::{Layer, Tower};
use crate::{Body, ModelFile, Network, NetworkError};

const FEATURES: &str = "features";
/// The first set of operators with layer normalisation, and the version of the format that goes with it.
const OPERATOR_SET: i64 = 17;
const IR_VERSION: i64 = 8;

impl ModelFile {
    /// The network as ONNX, in fp32. Its input `features` is a batch of whole rows, with [`encoding::ONE`] as 1. Its
    /// outputs are `logits`, of legal moves or not, and `values`, from the mover on.
    pub fn to_onnx(&self) -> Result<Vec<u8>, NetworkError> {
        let (network, spec) = (&self.network, self.network.spec());
        if network.architecture().body == Body::Spiking {
            return Err(NetworkError::Architecture("a spiking network cannot be exported; the others can".to_owned()));
        }
        let export = Export { graph: Graph::default(), network, spec, weights: &self.weights };
        let public = export.tower(&network.public, Visibility::Public);
        let world = network.world.as_ref().map(|tower| export.tower(tower, Visibility::Hidden));
        let (logits, values) = (export.policy(&public), export.value(world.as_ref().unwrap_or(&public)));
        let outputs = [("logits", spec.policy_size(), logits), ("values", spec.seats, values)];
        let model = messages::Model {
            ir_version: IR_VERSION,
            producer_name: "tabula".to_owned(),
            graph: Some(export.graph.finish((FEATURES, spec.width()), outputs)),
            opset_import: vec![messages::OperatorSet { version: OPERATOR_SET }],
            metadata_props: vec![messages::Entry { key: "encoder".into(), value: serde_json::json!(spec).to_string() }],
        };
        Ok(model.encode_to_vec())
    }
}

/// A tower's output: rows, cells by channels, or tokens. With tokens, each kind and which of them are present.
struct Trunk<'a> {
    output: String,
    kinds: Vec<(&'a Tokens, String)>,
}

struct Export<'a> {
    graph: Graph,
    network: &'a Network,
    spec: &'a Spec,
    weights: &'a [f32],
}

impl<'a> Export<'a> {
    fn parameter(&self, index: usize) -> String {
        let parameter = &self.network.parameters()[index];
        self.graph.floats(&parameter.name, &parameter.shape, &self.weights[parameter.range.clone()])
    }

    fn shape(&self, Layer(index): Layer) -> &[usize] {
        &self.network.parameters()[index].shape
    }

    fn linear(&self, Layer(index): Layer, input: &str) -> String {
        let graph = &self.graph;
        let product = graph.apply("MatMul", &[input, &graph.permuted(&self.parameter(index), &[1, 0])]);
        graph.apply("Add", &[&product, &self.parameter(index + 1)])
    }

    /// The inputs up to a visibility, each with its name and size.
    fn inputs(&self, reads: Visibility) -> impl Iterator<Item = (&'a str, usize, impl Fn() -> String)> {
        self.spec.inputs.iter().filter(move |input| input.visibility <= reads).scan(0, move |end, input| {
            let range = *end..*end + input.size();
            *end = range.end;
            Some((input.name.as_str(), input.size(), move || self.graph.slice(FEATURES, 1, range.clone())))
        })
    }

    fn tower(&self, tower: &Tower, reads: Visibility) -> Trunk<'a> {
        let (graph, board) = (&self.graph, self.network.board);
        if self.network.architecture().body == Body::Attention {
            return self.attend(tower, reads);
        }
        let input = match board {
            None => graph.slice(FEATURES, 1, 0..self.inputs(reads).map(|(_, size, _)| size).sum()),
            Some([rows, columns]) => {
                let boards = self
                    .inputs(reads)
                    .map(|(_, size, input)| graph.rows_of(&input(), &[rows, columns, size / rows / columns]));
                graph.permuted(&graph.joined(&boards.collect::<Vec<_>>(), 3), &[0, 3, 1, 2])
            }
        };
        let layer = |layer: Layer, input: &str| {
            if board.is_none() {
                return self.linear(layer, input);
            }
            let weight = graph.permuted(&self.parameter(layer.0), &[0, 3, 1, 2]);
            graph.with("Conv", &[input, &weight, &self.parameter(layer.0 + 1)], &[("pads", &[1; 4])])
        };
        let mut output = graph.apply("Relu", &[&layer(tower.stems[0], &input)]);
        for &[first, second] in &tower.blocks {
            let branch = layer(second, &graph.apply("Relu", &[&layer(first, &output)]));
            output = graph.apply("Relu", &[&graph.apply("Add", &[&branch, &output])]);
        }
        if let Some([rows, columns]) = board {
            output = graph
                .rows_of(&graph.permuted(&output, &[0, 2, 3, 1]), &[rows * columns, self.network.architecture().width]);
        }
        Trunk { output, kinds: Vec::new() }
    }

    /// Every row has every token, and absent ones are masked.
    fn attend(&self, tower: &Tower, reads: Visibility) -> Trunk<'a> {
        let (graph, width) = (&self.graph, self.network.architecture().width);
        let (mut embedded, mut all) = (Vec::new(), Vec::new());
        for (kind, &stem) in kinds(self.spec, reads).zip(&tower.stems) {
            let part = |name: &String| {
                let (_, size, input) = self.inputs(reads).find(|(own, ..)| own == name)?;
                Some(graph.rows_of(&input(), &[kind.count, size / kind.count]))
            };
            let raw = graph.joined(&kind.inputs.iter().filter_map(part).collect::<Vec<_>>(), 2);
            let present = graph.apply("Sign", &[&graph.apply("Abs", &[&graph.slice(&raw, 2, 0..1)])]);
            all.push((kind, if kind.count == 1 { graph.by("Max", &present, 1.0) } else { present }));
            embedded.push(self.linear(stem, &raw));
        }
        let length = all.iter().map(|(kind, _)| kind.count).sum();
        let present = graph.joined(&all.iter().map(|(_, present)| present.clone()).collect::<Vec<_>>(), 1);
        let mask = graph.by("Mul", &graph.by("Sub", &graph.rows_of(&present, &[1, 1, length]), 1.0), 1e9);
        let head = HEAD_SIZES.into_iter().find(|size| width % size == 0).unwrap_or(width);
        let normalised = |tokens: &str| {
            graph.apply("LayerNormalization", &[tokens, &graph.floats("ones", &[width], &vec![1.0; width])])
        };

        let mut tokens = graph.joined(&embedded, 1);
        for &[[gather, mix], [up, down]] in tower.blocks.as_chunks().0 {
            let projected = self.linear(gather, &normalised(&tokens));
            let part = |part: usize, order: &[i64]| {
                let own = graph.slice(&projected, 2, part * width..(part + 1) * width);
                graph.permuted(&graph.rows_of(&own, &[length, width / head, head]), order)
            };
            let scores = graph.apply("MatMul", &[&part(0, &[0, 2, 1, 3]), &part(1, &[0, 2, 3, 1])]);
            let scores = graph.apply("Add", &[&graph.by("Mul", &scores, (head as f32).powf(-0.5)), &mask]);
            let attended = graph.apply("MatMul", &[&graph.apply("Softmax", &[&scores]), &part(2, &[0, 2, 1, 3])]);
            let attended = graph.rows_of(&graph.permuted(&attended, &[0, 2, 1, 3]), &[length, width]);
            tokens = graph.apply("Add", &[&tokens, &self.linear(mix, &attended)]);
            let hidden = graph.apply("Relu", &[&self.linear(up, &normalised(&tokens))]);
            tokens = graph.apply("Add", &[&tokens, &self.linear(down, &hidden)]);
        }
        Trunk { output: tokens, kinds: all }
    }

    fn read_out(&self, layers: &[Layer], trunk: &Trunk, values: bool) -> String {
        let (graph, mut layers, mut end, mut outputs) = (&self.graph, layers.iter(), 0, Vec::new());
        for (kind, present) in &trunk.kinds {
            end += kind.count;
            let Some(&layer) = ((kind.readout == Readout::Value) == values).then(|| layers.next()).flatten() else {
                continue;
            };
            let read = self.linear(layer, &graph.slice(&trunk.output, 1, end - kind.count..end));
            outputs.push(graph.rows_of(&graph.apply("Mul", &[&read, present]), &[kind.count * self.shape(layer)[0]]));
        }
        graph.joined(&outputs, 1)
    }

    fn head(&self, layers: &[Layer], mut output: String, size: usize) -> String {
        for (depth, &layer) in layers.iter().enumerate() {
            let input = if depth == 0 { output } else { self.graph.apply("Relu", &[&output]) };
            output = self.linear(layer, &self.graph.rows_of(&input, &[self.shape(layer)[1]]));
        }
        self.graph.rows_of(&output, &[size])
    }

    fn policy(&self, trunk: &Trunk) -> String {
        let (graph, layers, size) = (&self.graph, &self.network.policy, self.spec.policy_size());
        if !trunk.kinds.is_empty() {
            return self.read_out(layers, trunk, false);
        }
        if !self.network.board.is_some_and(|board| self.spec.pairs_cells(board)) {
            return self.head(layers, trunk.output.clone(), size);
        }
        let (ends, half) = (self.linear(layers[0], &trunk.output), self.shape(layers[0])[0] / 2);
        let from = graph.by("Mul", &graph.slice(&ends, 2, 0..half), (half as f32).powf(-0.5));
        let to = graph.permuted(&graph.slice(&ends, 2, half..2 * half), &[0, 2, 1]);
        graph.rows_of(&graph.apply("MatMul", &[&from, &to]), &[size])
    }

    fn value(&self, trunk: &Trunk) -> String {
        let (graph, layers) = (&self.graph, &self.network.value);
        let values = match self.network.board {
            _ if !trunk.kinds.is_empty() => self.read_out(layers, trunk, true),
            Some([rows, columns]) if self.spec.pooled => {
                let cells = graph.apply("Relu", &[&self.linear(layers[0], &trunk.output)]);
                let sum = graph.with("ReduceSum", &[&cells, &graph.integers(&[1])], &[("keepdims", &[0])]);
                self.head(&layers[1..], graph.by("Mul", &sum, ((rows * columns) as f32).powf(-0.5)), self.spec.seats)
            }
            _ => self.head(layers, trunk.output.clone(), self.spec.seats),
        };
        if self.spec.bounded { graph.apply("Tanh", &[&values]) } else { values }
    }
}
