//! What the backward passes of all bodies share.

use std::sync::OnceLock;

use evaluator::Batch;
use kernels::Matrix;

use super::layers::Layers;

/// Logits and unbounded values, or a loss's gradient with respect to them.
pub(super) struct Outputs<Numbers> {
    pub logits: Numbers,
    pub values: Numbers,
}

/// One backward pass. A name such as `of_trunk` is the loss's gradient with respect to that activation. Each method
/// adds its layers' gradients to `gradient`, and adds to the gradient of its input.
pub(super) struct Backward<'a> {
    pub layers: Layers<'a>,
    pub batch: &'a Batch,
    pub row_numbers: &'a [usize],
    pub matrices: &'a [OnceLock<Matrix>],
    pub gradient: &'a mut [f32],
}

impl Backward<'_> {
    pub fn gradient_of(&mut self, parameter: usize) -> &mut [f32] {
        &mut self.gradient[self.layers.network.parameters()[parameter].range.clone()]
    }
}
