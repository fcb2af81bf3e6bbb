//! The losses that training minimises.

use serde::{Deserialize, Serialize};

use crate::Examples;
use crate::adamw::AdamW;

/// The losses of the policy and the value, each as a mean over samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Losses {
    /// The cross-entropy of the policy over the legal moves. Under policy gradient it is the surrogate, which stays
    /// near 0.
    pub policy: f64,
    /// The squared error of the values, averaged over the seats. Parts of it are for draws and for extra targets, if the
    /// network predicts those.
    pub value: f64,
}

impl Losses {
    /// Their sum.
    pub fn total(&self) -> f64 {
        self.policy + self.value
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.policy += other.policy;
        self.value += other.value;
    }

    /// Turns sums over this many samples into means.
    pub(crate) fn mean_over(self, samples: u64) -> Self {
        Self { policy: self.policy / samples as f64, value: self.value / samples as f64 }
    }
}

/// Writes the gradient of some examples into a buffer, and returns their summed losses. The gradient is divided by the
/// size of the whole batch, so those of a batch's parts add up to that of its mean loss.
pub(crate) type GradientFunction<'a> = Box<dyn Fn(&Examples, &mut [f32]) -> Losses + Sync + 'a>;

/// How a back end computes the loss on a CPU.
pub(crate) trait CpuLoss: Send + Sync {
    /// Whether the gradient is multiplied by the optimiser's loss scale.
    fn is_loss_scaled(&self) -> bool;

    /// The gradient at the optimiser's weights. All threads share it for one step.
    fn gradient_at<'a>(&'a self, adamw: &'a AdamW) -> GradientFunction<'a>;

    /// The mean losses under these weights.
    fn mean_losses_at(&self, weights: &[f32], batches: &mut dyn Iterator<Item = Examples>) -> Losses;
}
