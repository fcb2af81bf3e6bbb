//! A batch's targets as tensors, with every row's legal moves padded to one length.
//!
//! They lie in two flat buffers, one of floats and one of integers, so that two copies take them all to a GPU.

use encoding::Spec;
use tch::{Device, Tensor};

use super::policy_gradient::{self, PolicyGradientTargets};
use crate::Examples;

/// This is added to the logits that pad a row's legal moves. No real logit comes near it.
const PADDING_LOGIT: f32 = -1e30;

/// The sizes of a batch's targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub rows: usize,
    /// The length that each row's legal moves are padded to.
    pub moves: usize,
    indices_per_move: usize,
    values_per_row: usize,
    /// Whether any row learns by policy gradient.
    has_policy_gradient: bool,
}

impl Shape {
    /// The smallest shape that holds `examples`.
    pub fn of(spec: &Spec, examples: &Examples) -> Self {
        Self {
            rows: examples.len(),
            moves: (0..examples.len()).map(|row| examples.batch.span(row).len()).max().unwrap_or(1),
            indices_per_move: spec.indices_per_move,
            values_per_row: spec.trained_outputs(),
            has_policy_gradient: !examples.policy_gradient.is_empty(),
        }
    }

    /// The lengths of the policy, the mask, the values, their weights, and the floats of policy gradient.
    fn float_sections(self) -> [usize; 5] {
        let slots = self.rows * self.moves;
        let values = self.rows * self.values_per_row;
        [slots, slots, values, values, policy_gradient::COLUMNS * self.policy_gradient_rows()]
    }

    /// The lengths of the policy indices, and of the moves that were played under policy gradient.
    fn integer_sections(self) -> [usize; 2] {
        [self.rows * self.moves * self.indices_per_move, self.policy_gradient_rows()]
    }

    fn policy_gradient_rows(self) -> usize {
        if self.has_policy_gradient { self.rows } else { 0 }
    }

    /// The length of the buffer of floats.
    pub fn floats(self) -> usize {
        self.float_sections().iter().sum()
    }

    /// The length of the buffer of integers.
    pub fn integers(self) -> usize {
        self.integer_sections().iter().sum()
    }

    /// Writes the targets of `examples` at the start of the two buffers.
    pub fn write(self, examples: &Examples, floats: &mut [f32], integers: &mut [i64]) {
        let [policy, mask, values, value_weights, gradient_floats] = split_sections(floats, self.float_sections());
        let [indices, played] = split_sections(integers, self.integer_sections());

        // Every slot starts as padding, and the legal moves then overwrite the first slots of their row.
        indices.fill(0);
        policy.fill(0.0);
        mask.fill(PADDING_LOGIT);
        for row in 0..examples.len() {
            let moves = examples.batch.span(row);
            let slots = row * self.moves..row * self.moves + moves.len();
            let index_slots = &mut indices[slots.start * self.indices_per_move..];
            for (slot, index) in index_slots.iter_mut().zip(examples.batch.indices_of(row)) {
                *slot = index.index() as i64;
            }
            policy[slots.clone()].copy_from_slice(&examples.policy[moves]);
            mask[slots].fill(0.0);
        }

        values.copy_from_slice(&examples.values);
        value_weights.copy_from_slice(&examples.value_weights);
        PolicyGradientTargets::write(&examples.policy_gradient, gradient_floats, played);
    }
}

/// Splits the start of a buffer into sections of these lengths.
fn split_sections<T, const N: usize>(mut buffer: &mut [T], lengths: [usize; N]) -> [&mut [T]; N] {
    lengths.map(|length| buffer.split_off_mut(..length).expect("the buffer was made for this shape"))
}

/// A batch's targets. Each tensor has a row for each example.
pub(crate) struct Targets {
    /// The policy indices of each legal move.
    pub indices: Tensor,
    /// The target probability of each legal move.
    pub policy: Tensor,
    /// It is added to the legal moves' logits, and rules out the padding.
    pub mask: Tensor,
    pub values: Tensor,
    pub value_weights: Tensor,
    pub policy_gradient: Option<PolicyGradientTargets>,
}

impl Targets {
    /// The targets of `examples`. On a GPU this waits for the copies.
    pub fn of(spec: &Spec, examples: &Examples, device: Device) -> Self {
        let shape = Shape::of(spec, examples);
        let mut floats = vec![0.0; shape.floats()];
        let mut integers = vec![0; shape.integers()];
        shape.write(examples, &mut floats, &mut integers);

        let floats = Tensor::from_slice(&floats).to_device(device);
        let integers = Tensor::from_slice(&integers).to_device(device);
        Self::view(shape, &floats, &integers)
    }

    /// Views of the buffers that [`Shape::write`] filled.
    pub fn view(shape: Shape, floats: &Tensor, integers: &Tensor) -> Self {
        let floats = floats.split_with_sizes(shape.float_sections().map(|length| length as i64), 0);
        let integers = integers.split_with_sizes(shape.integer_sections().map(|length| length as i64), 0);
        let by_row = |section: &Tensor| section.view([shape.rows as i64, -1]);
        Self {
            indices: by_row(&integers[0]),
            policy: by_row(&floats[0]),
            mask: by_row(&floats[1]),
            values: by_row(&floats[2]),
            value_weights: by_row(&floats[3]),
            policy_gradient: if shape.has_policy_gradient {
                Some(PolicyGradientTargets::view(&by_row(&floats[4]), &integers[1]))
            } else {
                None
            },
        }
    }
}
