use network::{Weights, feature_tensor};
use serde::{Deserialize, Serialize};
use tch::{Kind, Tensor};

use crate::policy_gradient::Attempts;
use crate::{Examples, TrainingConfig};

/// Added to the logits that pad a row's legal moves. No real logit comes near it.
const ILLEGAL: f32 = -1e30;

/// Mean losses for a sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Losses {
    /// The cross-entropy of the policy over the legal moves. Under policy gradient it is the surrogate, which stays
    /// near 0.
    pub policy: f64,
    /// The squared error of the values, averaged over the seats.
    pub value: f64,
}

impl Losses {
    /// Their sum.
    pub fn total(&self) -> f64 {
        self.policy + self.value
    }

    pub(crate) fn mean(sums: &Tensor, samples: u64) -> Self {
        Self { policy: sums.double_value(&[0]) / samples as f64, value: sums.double_value(&[1]) / samples as f64 }
    }
}

/// The policy and value losses, each summed over `examples`, under the weights in `flat`. They are in fp32.
pub(crate) fn summed(
    network: &network::Network,
    config: &TrainingConfig,
    flat: &Tensor,
    examples: &Examples,
) -> [Tensor; 2] {
    let (rows, longest) = (examples.len(), examples.move_counts.iter().copied().max().unwrap_or(1));
    let (mut indices, mut targets, mut mask) =
        (vec![0; rows * longest], vec![0.0; rows * longest], vec![ILLEGAL; rows * longest]);
    let mut moves = examples.indices.iter().zip(&examples.policy);
    for (row, &count) in examples.move_counts.iter().enumerate() {
        for (slot, (index, &share)) in (row * longest..).zip(moves.by_ref().take(count)) {
            (indices[slot], targets[slot], mask[slot]) = (index.index() as i64, share, 0.0);
        }
    }
    // Every copy to a GPU waits for its queue to empty, so they all come before any work is queued.
    let send = |tensor: Tensor| tensor.view([rows as i64, -1]).to_device(flat.device());
    let indices = send(Tensor::from_slice(&indices));
    let [targets, mask, values, value_weights] =
        [&targets, &mask, &examples.values, &examples.value_weights].map(|numbers| send(Tensor::from_slice(numbers)));
    let attempts = Attempts::new(&examples.attempts, flat.device());
    let features = feature_tensor(&examples.features, examples.width, flat.kind(), flat.device());

    let (logits, predicted) = Weights::new(network, flat).forward(&features);
    let legal = logits.gather(1, &indices, false).to_kind(Kind::Float) + mask;
    let (log_policy, error) = (legal.log_softmax(1, Kind::Float), predicted - values);
    let mut policy = -(&log_policy * targets).sum(Kind::Float);
    if let Some(attempts) = attempts {
        policy += attempts.summed_loss(&log_policy, config.entropy);
    }
    [policy, (&error * &error * value_weights).sum(Kind::Float)]
}
