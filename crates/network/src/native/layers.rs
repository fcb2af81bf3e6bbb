//! A network's layers, on flat weights that the kernels have rearranged.

use std::sync::OnceLock;

use encoding::{Visibility, read_active_features};
use kernels::{Convolution, Kernels, Matrix, QuantisedTable, RowGroups, transpose};

use crate::parameter::Layer;
use crate::{Body, Network, spiking};

/// Every convolution is 3 x 3, and keeps the size of the board.
const KERNEL_SIZE: usize = 3;

/// What is worked out once from a set of weights. Each vector has an entry for each parameter, which is filled when it
/// is first used.
pub(super) struct Prepared {
    /// The matrix that a layer's inputs are multiplied by.
    matrices: Vec<OnceLock<Matrix>>,
    /// The same for a layer of a transformer's tower, whose inputs have too few zeros to be worth skipping.
    dense_matrices: Vec<OnceLock<Vec<f32>>>,
    /// The same for a convolution of a ResNet.
    convolutions: Vec<OnceLock<Convolution>>,
    /// The first layers of a sparse network in integers. There are no entries if those are to stay in fp32.
    tables: Vec<OnceLock<QuantisedTable>>,
    pub input_thresholds: Vec<f32>,
}

impl Prepared {
    pub fn new(network: &Network, quantises: bool) -> Self {
        Self {
            matrices: empty_entries(network),
            dense_matrices: empty_entries(network),
            convolutions: empty_entries(network),
            tables: if quantises { empty_entries(network) } else { Vec::new() },
            input_thresholds: spiking::input_thresholds(network),
        }
    }
}

/// An empty entry for each of a network's parameters.
pub(super) fn empty_entries<T>(network: &Network) -> Vec<OnceLock<T>> {
    network.parameters().iter().map(|_| OnceLock::new()).collect()
}

#[derive(Clone, Copy)]
pub(super) struct Layers<'a> {
    pub network: &'a Network,
    pub prepared: &'a Prepared,
    pub kernels: Kernels,
    flat: &'a [f32],
}

impl<'a> Layers<'a> {
    pub fn new(network: &'a Network, flat: &'a [f32], prepared: &'a Prepared) -> Self {
        Self { network, prepared, kernels: Kernels::fastest(), flat }
    }

    pub fn weight(&self, layer: Layer) -> &'a [f32] {
        &self.flat[self.network.parameters()[layer.weight].range.clone()]
    }

    pub fn bias(&self, layer: Layer) -> &'a [f32] {
        &self.flat[self.network.parameters()[layer.bias].range.clone()]
    }

    pub fn outputs_of(&self, layer: Layer) -> usize {
        self.bias(layer).len()
    }

    /// The numbers that a dense layer reads, or that a convolution reads of each cell.
    pub fn inputs_of(&self, layer: Layer) -> usize {
        let shape = &self.network.parameters()[layer.weight].shape;
        shape[shape.len() - 1]
    }

    /// Applies a dense layer to rows of its own width, or a convolution to boards.
    pub fn apply(&self, layer: Layer, input: &[f32]) -> Vec<f32> {
        let mut output = self.bias(layer).repeat(input.len() / self.inputs_of(layer));
        self.add_product(layer, input, &mut output);
        output
    }

    /// The same with a ReLU after it.
    pub fn apply_relu(&self, layer: Layer, input: &[f32]) -> Vec<f32> {
        let mut output = self.apply(layer, input);
        self.kernels.relu(&mut output);
        output
    }

    /// Applies a layer, and adds the result to `sums`.
    pub fn add(&self, layer: Layer, input: &[f32], sums: &mut [f32]) {
        self.kernels.add_to_each_row(sums, self.bias(layer));
        self.add_product(layer, input, sums);
    }

    fn add_product(&self, layer: Layer, input: &[f32], sums: &mut [f32]) {
        let outputs = self.outputs_of(layer);
        if self.network.architecture().body == Body::Attention && self.network.parameters()[layer.weight].in_tower {
            let by_input = || transpose(self.weight(layer), self.inputs_of(layer));
            let matrix = self.prepared.dense_matrices[layer.weight].get_or_init(by_input);
            return self.kernels.add_dense_product(input, matrix, outputs, sums);
        }

        let is_convolution = self.network.parameters()[layer.weight].shape.len() > 2;
        let board = self.network.board.filter(|_| is_convolution);
        if let Some(board) = board.filter(|_| self.network.architecture().body == Body::Resnet) {
            let pack = || self.kernels.pack_convolution(self.weight(layer), outputs, board);
            return self.prepared.convolutions[layer.weight].get_or_init(pack).add_to(input, sums);
        }

        let pack = || self.kernels.pack_columns(self.weight(layer), outputs);
        let matrix = self.prepared.matrices[layer.weight].get_or_init(pack);
        let Some([rows, columns]) = board else { return matrix.add_product(input, sums) };

        // Spikes are mostly zeros, which a dense layer on each cell's neighbourhood skips. What lies off the board
        // stays zero.
        let cells = rows * columns;
        let channels = self.inputs_of(layer);
        let mut neighbourhoods = vec![0.0; cells * matrix.rows()];
        for (board, sums) in input.chunks_exact(cells * channels).zip(sums.chunks_exact_mut(cells * outputs)) {
            copy_neighbourhoods(board, [rows, columns], channels, &mut neighbourhoods);
            matrix.add_product(&neighbourhoods, sums);
        }
    }

    /// Replaces `features` with those that are active in the inputs of `row` that a tower `reads`. They are numbered
    /// as the rows of that tower's first layer.
    pub fn list_active(&self, row: &[i8], reads: Visibility, features: &mut Vec<u16>) {
        features.clear();
        let mut first_byte = 0;
        let mut first_feature = 0;
        for input in self.network.spec().inputs_read(reads) {
            features.extend(read_active_features(&row[first_byte..]).map(|feature| first_feature + feature));
            first_byte += input.bytes();
            first_feature += input.size() as u16;
        }
    }

    /// Adds the weights of these features in a sparse network's first layer to `sum`.
    pub fn add_features(&self, layer: Layer, features: &[u16], sum: &mut [f32]) {
        let Some(entry) = self.prepared.tables.get(layer.weight) else {
            return self.kernels.add_scaled_rows(self.weight(layer), RowGroups::single(features), &[1.0], sum);
        };
        let table = entry.get_or_init(|| self.kernels.quantise(self.weight(layer), sum.len()));
        table.add_rows(features, sum);
    }

    /// Appends only some of a dense layer's outputs for one row of input: for each group, the sum of its outputs.
    pub fn push_outputs(&self, layer: Layer, groups: RowGroups, input: &[f32], outputs: &mut Vec<f32>) {
        let bias = self.bias(layer);
        let start = outputs.len();
        outputs.extend(groups.iter().map(|group| group.iter().map(|&output| bias[usize::from(output)]).sum::<f32>()));
        self.kernels.add_dot_products(self.weight(layer), groups, input, &mut outputs[start..]);
    }
}

/// Writes the channels of the 3 x 3 cells around each cell of a board, as far as those are on the board.
fn copy_neighbourhoods(board: &[f32], [rows, columns]: [usize; 2], channels: usize, neighbourhoods: &mut [f32]) {
    let size = KERNEL_SIZE * KERNEL_SIZE * channels;
    for (cell, neighbourhood) in neighbourhoods.chunks_exact_mut(size).enumerate() {
        let (row, column) = (cell / columns, cell % columns);
        let first_column = column.saturating_sub(1);
        let length = ((column + 2).min(columns) - first_column) * channels;
        for source_row in row.saturating_sub(1)..(row + 2).min(rows) {
            let source = (source_row * columns + first_column) * channels;
            let target = ((source_row + 1 - row) * KERNEL_SIZE + first_column + 1 - column) * channels;
            neighbourhood[target..][..length].copy_from_slice(&board[source..][..length]);
        }
    }
}
