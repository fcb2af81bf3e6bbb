//! Backpropagation through an MLP or a sparse network.

use encoding::Visibility;
use evaluator::Batch;
use kernels::{RowGroups, transpose};

use super::backward::{Backward, Outputs};
use super::forward::{Rows, last_layer, side_by_side};
use super::layers::Layers;
use crate::Body;
use crate::parameter::{Layer, Tower};

/// The activations of a forward pass.
pub(super) struct FlatPass {
    public: TowerPass,
    world: Option<TowerPass>,
    /// The output of each head's hidden layer, if it has one.
    policy_hidden: Option<Vec<f32>>,
    value_hidden: Option<Vec<f32>>,
}

struct TowerPass {
    /// Each block's input and hidden layer.
    blocks: Vec<[Vec<f32>; 2]>,
    output: Vec<f32>,
}

impl FlatPass {
    pub fn run(layers: &Layers, batch: &Batch, numbers: &[usize]) -> (Outputs<Vec<f32>>, Self) {
        let network = layers.network;
        let rows = |reads| Rows { batch, numbers, reads };
        let run_tower = |tower: &Tower, reads: Visibility| {
            let mut blocks = Vec::new();
            let output = layers.residual_tower(tower, rows(reads), |block| blocks.push(block));
            TowerPass { blocks, output }
        };

        let public = run_tower(&network.public_tower, Visibility::Public);
        let policy_hidden = layers.hidden_layer(&network.policy_head, &public.output);
        let logits = layers.legal_logits(policy_hidden.as_ref().unwrap_or(&public.output), rows(Visibility::Public));

        let world = network.world_tower.as_ref().map(|tower| run_tower(tower, Visibility::Hidden));
        let trunk = &world.as_ref().unwrap_or(&public).output;
        let value_hidden = layers.hidden_layer(&network.value_head, trunk);
        let values = layers.apply(last_layer(&network.value_head), value_hidden.as_ref().unwrap_or(trunk));
        let values = side_by_side(&[vec![values], layers.extra_outputs(trunk)].concat(), numbers.len());
        (Outputs { logits, values }, Self { public, world, policy_hidden, value_hidden })
    }
}

impl Backward<'_> {
    pub fn flat_network(&mut self, pass: &FlatPass, of_outputs: Outputs<&[f32]>) {
        let network = self.layers.network;
        let (batch, numbers) = (self.batch, self.row_numbers);
        let rows = |reads| Rows { batch, numbers, reads };

        let mut of_public = vec![0.0; pass.public.output.len()];
        self.policy_head(pass, of_outputs.logits, &mut of_public);
        if let Some((tower, world)) = network.world_tower.as_ref().zip(pass.world.as_ref()) {
            let mut of_world = vec![0.0; world.output.len()];
            self.value_and_extra_heads(pass, &world.output, of_outputs.values, &mut of_world);
            self.tower(tower, world, rows(Visibility::Hidden), of_world);
        } else {
            self.value_and_extra_heads(pass, &pass.public.output, of_outputs.values, &mut of_public);
        }
        self.tower(&network.public_tower, &pass.public, rows(Visibility::Public), of_public);
    }

    fn policy_head(&mut self, pass: &FlatPass, of_logits: &[f32], of_trunk: &mut [f32]) {
        let trunk = &pass.public.output;
        let Some(hidden) = &pass.policy_hidden else { return self.legal_logits(trunk, of_logits, of_trunk) };

        let mut of_hidden = vec![0.0; hidden.len()];
        self.legal_logits(hidden, of_logits, &mut of_hidden);
        self.layers.kernels.relu_backward(hidden, &mut of_hidden);
        self.dense(self.layers.network.policy_head[0], trunk, &of_hidden, of_trunk);
    }

    fn legal_logits(&mut self, input: &[f32], mut of_logits: &[f32], of_input: &mut [f32]) {
        let layers = self.layers;
        let layer = last_layer(&layers.network.policy_head);
        let width = layers.inputs_of(layer);
        let mut indices = Vec::new();

        let inputs = input.chunks_exact(width).zip(of_input.chunks_exact_mut(width));
        for (&row, (input, of_input)) in self.row_numbers.iter().zip(inputs) {
            let groups = layers.move_groups(self.batch, row, &mut indices);
            let of_moves = of_logits.split_off(..self.batch.span(row).len()).unwrap_or_default();
            layers.kernels.add_scaled_rows(layers.weight(layer), groups, of_moves, of_input);
            layers.kernels.add_to_rows(self.gradient_of(layer.weight), groups, of_moves, input);

            let of_bias = self.gradient_of(layer.bias);
            for (group, of_move) in groups.iter().zip(of_moves) {
                for &index in group {
                    of_bias[usize::from(index)] += of_move;
                }
            }
        }
    }

    /// Each row of `of_outputs` has the gradient of the values, and then that of each extra target.
    fn value_and_extra_heads(&mut self, pass: &FlatPass, trunk: &[f32], of_outputs: &[f32], of_trunk: &mut [f32]) {
        let layers = self.layers;
        let spec = layers.network.spec();
        let mut first_column = 0;
        let mut next_columns = |count: usize| -> Vec<f32> {
            first_column += count;
            let rows = of_outputs.chunks_exact(spec.trained_outputs());
            rows.flat_map(|row| &row[first_column - count..first_column]).copied().collect()
        };

        self.value_head(pass, trunk, &next_columns(spec.value_outputs()), of_trunk);
        for &layer in &layers.network.extra_heads {
            self.dense(layer, trunk, &next_columns(layers.outputs_of(layer)), of_trunk);
        }
    }

    fn value_head(&mut self, pass: &FlatPass, trunk: &[f32], of_values: &[f32], of_trunk: &mut [f32]) {
        let head = &self.layers.network.value_head;
        let Some(hidden) = &pass.value_hidden else { return self.dense(last_layer(head), trunk, of_values, of_trunk) };

        let mut of_hidden = vec![0.0; hidden.len()];
        self.dense(last_layer(head), hidden, of_values, &mut of_hidden);
        self.layers.kernels.relu_backward(hidden, &mut of_hidden);
        self.dense(head[0], trunk, &of_hidden, of_trunk);
    }

    fn tower(&mut self, tower: &Tower, pass: &TowerPass, rows: Rows, mut of_trunk: Vec<f32>) {
        let kernels = self.layers.kernels;
        kernels.relu_backward(&pass.output, &mut of_trunk);

        for (&[first, second], [input, hidden]) in tower.branches.iter().zip(&pass.blocks).rev() {
            let mut of_hidden = vec![0.0; hidden.len()];
            self.dense(second, hidden, &of_trunk, &mut of_hidden);
            kernels.relu_backward(hidden, &mut of_hidden);

            // The skip connection passes the gradient on as it is, so the branch only adds to it.
            self.dense(first, input, &of_hidden, &mut of_trunk);
            kernels.relu_backward(input, &mut of_trunk);
        }

        if self.layers.network.architecture().body == Body::Sparse {
            self.sparse_stem(tower.stems[0], rows, &of_trunk);
        } else {
            self.dense_parameters(tower.stems[0], &self.layers.dense_inputs(rows), &of_trunk);
        }
    }

    fn sparse_stem(&mut self, layer: Layer, rows: Rows, of_output: &[f32]) {
        let layers = self.layers;
        layers.kernels.add_each_row(of_output, self.gradient_of(layer.bias));

        let of_table = self.gradient_of(layer.weight);
        let mut features = Vec::new();
        for (row, of_output) in rows.features().zip(of_output.chunks_exact(layers.outputs_of(layer))) {
            layers.list_active(row, rows.reads, &mut features);
            layers.kernels.add_to_rows(of_table, RowGroups::single(&features), &[1.0], of_output);
        }
    }

    fn dense(&mut self, layer: Layer, input: &[f32], of_output: &[f32], of_input: &mut [f32]) {
        self.dense_parameters(layer, input, of_output);

        let layers = self.layers;
        let pack = || layers.kernels.pack_rows(layers.weight(layer), layers.inputs_of(layer));
        self.matrices[layer.weight].get_or_init(pack).add_product(of_output, of_input);
    }

    /// The gradients of a dense layer's weight and bias alone.
    fn dense_parameters(&mut self, layer: Layer, input: &[f32], of_output: &[f32]) {
        let layers = self.layers;
        layers.kernels.add_each_row(of_output, self.gradient_of(layer.bias));

        let by_output = transpose(of_output, layers.outputs_of(layer));
        let inputs = layers.kernels.pack_rows(input, layers.inputs_of(layer));
        inputs.add_product(&by_output, self.gradient_of(layer.weight));
    }
}
