//! An MLP, a sparse network or a ResNet as ONNX. It follows `torch/forward.rs`.

use encoding::Visibility;

use super::exporter::Exporter;
use crate::parameter::{Layer, TO_CHANNELS_FIRST, TO_CHANNELS_LAST, Tower};

/// The logits, and the values before they are bounded.
pub(super) fn forward(exporter: &Exporter) -> (String, String) {
    let network = exporter.network;
    let public = tower(exporter, &network.public_tower, Visibility::Public);
    let world = match &network.world_tower {
        Some(world_tower) => tower(exporter, world_tower, Visibility::Hidden),
        None => public.clone(),
    };
    (policy_head(exporter, &public), value_head(exporter, &world))
}

/// The output of a tower: `[batch, width]` for an MLP, and `[batch, cells, width]` for a ResNet.
fn tower(exporter: &Exporter, tower: &Tower, reads: Visibility) -> String {
    let graph = &exporter.graph;
    let inputs = exporter.inputs_read(reads);
    let Some([rows, columns]) = exporter.network.board else {
        let width = inputs.iter().map(|input| input.columns.len()).sum();
        return residual_tower(exporter, tower, &exporter.features(0..width));
    };

    let cells = rows * columns;
    let mut boards = Vec::new();
    for input in inputs {
        let planes = input.columns.len() / cells;
        boards.push(graph.reshape_rows(&exporter.features(input.columns), &[rows, columns, planes]));
    }
    let planes = graph.permute(&graph.concatenate(&boards, 3), &TO_CHANNELS_FIRST);

    let output = residual_tower(exporter, tower, &planes);
    let channels_last = graph.permute(&output, &TO_CHANNELS_LAST);
    graph.reshape_rows(&channels_last, &[cells, exporter.network.architecture().width])
}

fn residual_tower(exporter: &Exporter, tower: &Tower, input: &str) -> String {
    let graph = &exporter.graph;
    let mut trunk = graph.relu(&stem(exporter, tower.stems[0], input));
    for &[first, second] in &tower.branches {
        let hidden = graph.relu(&tower_layer(exporter, first, &trunk));
        let branch = tower_layer(exporter, second, &hidden);
        trunk = graph.relu(&graph.add(&branch, &trunk));
    }
    trunk
}

fn stem(exporter: &Exporter, layer: Layer, input: &str) -> String {
    if !exporter.network.spec().is_sparse() {
        return tower_layer(exporter, layer, input);
    }
    let sums = exporter.graph.matmul(input, &exporter.parameter(layer.weight));
    exporter.graph.add(&sums, &exporter.parameter(layer.bias))
}

/// A dense layer of an MLP, or a convolution of a ResNet.
fn tower_layer(exporter: &Exporter, layer: Layer, input: &str) -> String {
    if exporter.network.board.is_none() {
        return exporter.linear(layer, input);
    }
    let weight = exporter.graph.permute(&exporter.parameter(layer.weight), &TO_CHANNELS_FIRST);
    let bias = exporter.parameter(layer.bias);
    exporter.graph.convolve(input, &weight, &bias)
}

fn policy_head(exporter: &Exporter, trunk: &str) -> String {
    let graph = &exporter.graph;
    let layers = &exporter.network.policy_head;
    let policy_size = exporter.network.spec().policy_size();
    if exporter.network.has_pooled_logits() {
        return policy_with_pooled_logits(exporter, layers[0], trunk);
    }
    if !exporter.network.has_pair_policy() {
        return dense_head(exporter, layers, trunk, policy_size);
    }

    let ends = exporter.linear(layers[0], trunk);
    let end_width = exporter.outputs_of(layers[0]) / 2;
    let from = graph.slice(&ends, 2, 0..end_width);
    let scaled_from = graph.apply_scalar("Mul", &from, (end_width as f32).powf(-0.5));
    let to = graph.slice(&ends, 2, end_width..2 * end_width);
    let products = graph.matmul(&scaled_from, &graph.permute(&to, &[0, 2, 1]));
    graph.reshape_rows(&products, &[policy_size])
}

/// The logits of each cell, and then the extra ones, which are means over all cells.
fn policy_with_pooled_logits(exporter: &Exporter, layer: Layer, trunk: &str) -> String {
    let graph = &exporter.graph;
    let spec = exporter.network.spec();
    let width = exporter.outputs_of(layer);
    let own = width - spec.extra_logits;
    let cells = (spec.policy_size() - spec.extra_logits) / own;

    let outputs = exporter.linear(layer, trunk);
    let of_cells = graph.reshape_rows(&graph.slice(&outputs, 2, 0..own), &[cells * own]);
    let sums = graph.sum(&graph.slice(&outputs, 2, own..width), 1);
    let means = graph.apply_scalar("Mul", &graph.reshape_rows(&sums, &[spec.extra_logits]), 1.0 / cells as f32);
    graph.concatenate(&[of_cells, means], 1)
}

fn value_head(exporter: &Exporter, trunk: &str) -> String {
    let graph = &exporter.graph;
    let layers = &exporter.network.value_head;
    let spec = exporter.network.spec();
    match exporter.network.board {
        Some([rows, columns]) if spec.pooled => {
            let cells = graph.relu(&exporter.linear(layers[0], trunk));
            let scale = ((rows * columns) as f32).powf(-0.5);
            let pooled = graph.apply_scalar("Mul", &graph.sum(&cells, 1), scale);
            dense_head(exporter, &layers[1..], &pooled, spec.value_outputs())
        }
        _ => dense_head(exporter, layers, trunk, spec.value_outputs()),
    }
}

/// Dense layers with a ReLU between them, which give `outputs` numbers for each row.
fn dense_head(exporter: &Exporter, layers: &[Layer], trunk: &str, outputs: usize) -> String {
    let graph = &exporter.graph;
    let mut output = trunk.to_owned();
    for (depth, &layer) in layers.iter().enumerate() {
        let input = if depth == 0 { output } else { graph.relu(&output) };
        let reshaped = graph.reshape_rows(&input, &[exporter.inputs_of(layer)]);
        output = exporter.linear(layer, &reshaped);
    }
    graph.reshape_rows(&output, &[outputs])
}
