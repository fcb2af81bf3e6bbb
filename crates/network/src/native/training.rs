//! The forward and backward passes of training.

use std::ops::Range;
use std::sync::OnceLock;

use evaluator::Batch;
use kernels::Matrix;

use super::attention_backward::TransformerPass;
use super::backward::{Backward, Outputs};
use super::flat_backward::FlatPass;
use super::forward::rows_per_pass;
use super::layers::{Layers, Prepared, empty_entries};
use crate::Network;

/// A network without convolutions on one set of weights, for training. Several threads can share it.
pub struct NativeNetwork<'a> {
    network: &'a Network,
    flat: &'a [f32],
    prepared: Prepared,
    /// For each parameter of a flat body, the matrix that takes the gradient of its layer's outputs to that of its
    /// inputs.
    backward_matrices: Vec<OnceLock<Matrix>>,
}

/// The outputs of a forward pass, with the activations that the backward pass needs.
pub struct Pass {
    /// The logits of the legal moves, row after row.
    pub logits: Vec<f32>,
    /// The values of each row, and then its predictions of the extra targets.
    pub values: Vec<f32>,
    row_numbers: Vec<usize>,
    activations: Activations,
}

enum Activations {
    Flat(FlatPass),
    Transformer(TransformerPass),
}

impl<'a> NativeNetwork<'a> {
    /// The network on these flat weights. It panics if the network's body
    /// [is convolutional](crate::Body::is_convolutional).
    pub fn new(network: &'a Network, flat: &'a [f32]) -> Self {
        let architecture = network.architecture();
        assert!(!architecture.body.is_convolutional(), "the native back end cannot train {architecture}");
        Self { network, flat, prepared: Prepared::new(network, false), backward_matrices: empty_entries(network) }
    }

    fn layers(&self) -> Layers<'_> {
        Layers::new(self.network, self.flat, &self.prepared)
    }

    /// Cuts a batch into the runs of rows that are fastest to take forward and backward together.
    pub fn passes(&self, batch: &Batch) -> impl Iterator<Item = Range<usize>> + use<> {
        let rows = batch.len();
        let body = self.network.architecture().body;
        // The gradient of a flat body's weights costs least for each row if it has them all at once.
        let size = if body.is_flat() { rows.max(1) } else { rows_per_pass(body) };
        (0..rows).step_by(size).map(move |first| first..rows.min(first + size))
    }

    /// Evaluates these rows of a batch in full.
    pub fn forward(&self, batch: &Batch, rows: Range<usize>) -> Pass {
        let layers = self.layers();
        let row_numbers: Vec<usize> = rows.collect();
        let (outputs, activations) = if self.network.architecture().body.is_flat() {
            let (outputs, pass) = FlatPass::run(&layers, batch, &row_numbers);
            (outputs, Activations::Flat(pass))
        } else {
            let (outputs, pass) = TransformerPass::run(&layers, batch, &row_numbers);
            (outputs, Activations::Transformer(pass))
        };
        Pass { logits: outputs.logits, values: layers.bound(outputs.values), row_numbers, activations }
    }

    /// Adds a loss's gradient to `gradient`, which is laid out as the flat weights are. The loss is given by its
    /// gradients with respect to the logits and the values of the forward pass.
    pub fn backward(&self, batch: &Batch, pass: &Pass, of_logits: &[f32], of_values: &[f32], gradient: &mut [f32]) {
        let mut of_unbounded = of_values.to_vec();
        if self.network.spec().bounded {
            // The derivative of tanh is 1 less its square.
            for (of_value, value) in of_unbounded.iter_mut().zip(&pass.values) {
                *of_value *= 1.0 - value * value;
            }
        }

        let of_outputs = Outputs { logits: of_logits, values: &of_unbounded[..] };
        let (row_numbers, matrices) = (&pass.row_numbers, &self.backward_matrices);
        let mut backward = Backward { layers: self.layers(), batch, row_numbers, matrices, gradient };
        match &pass.activations {
            Activations::Flat(pass) => backward.flat_network(pass, of_outputs),
            Activations::Transformer(pass) => backward.transformer(pass, of_outputs),
        }
    }
}
