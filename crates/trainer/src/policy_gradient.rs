//! The loss of moves that were drawn from the policy with no search.
//!
//! The policy has moved on since it drew them, so this is the clipped surrogate of Schulman et al., "Proximal policy
//! optimization algorithms" (2017): `-min(r A, clip(r) A)`, where `r` is a move's chance now over its chance then.

use replay::Attempt;
use tch::{Device, Kind, Tensor};

/// How far `r` may move from 1 before a sample stops pushing it.
const CLIP: f64 = 0.2;

pub(crate) struct Attempts {
    rows: Tensor,
    places: Tensor,
    log_probabilities: Tensor,
    /// Scaled to a mean square of 1, so that one learning rate serves every game.
    advantages: Tensor,
}

impl Attempts {
    /// The attempts among a batch, by row, if it has any.
    pub fn new(attempts: &[(usize, Attempt)], device: Device) -> Option<Self> {
        fn column<T: tch::kind::Element>(numbers: impl Iterator<Item = T>, device: Device) -> Tensor {
            Tensor::from_slice(&numbers.collect::<Vec<_>>()).to_device(device)
        }
        let each = || attempts.iter().map(|(_, attempt)| attempt);
        let mean_square = each().map(|attempt| attempt.advantage.powi(2)).sum::<f32>() / attempts.len() as f32;
        (!attempts.is_empty()).then(|| Self {
            rows: column(attempts.iter().map(|&(row, _)| row as i64), device),
            places: column(each().map(|attempt| i64::from(attempt.place)), device).unsqueeze(1),
            log_probabilities: column(each().map(|attempt| attempt.probability.ln()), device),
            advantages: column(each().map(|attempt| attempt.advantage / (mean_square.sqrt() + 1e-3)), device),
        })
    }

    /// Their loss, less `entropy` times that of their policies. `log_policy` has a row for the whole batch.
    pub fn summed_loss(&self, log_policy: &Tensor, entropy: f64) -> Tensor {
        let log_policy = log_policy.index_select(0, &self.rows);
        let log_ratio = log_policy.gather(1, &self.places, false).squeeze_dim(1) - &self.log_probabilities;
        // A move that was nearly impossible when it was drawn must not swamp the batch.
        let ratio = log_ratio.clamp_max(2.0).exp();
        let surrogate = (&ratio * &self.advantages).minimum(&(ratio.clamp(1.0 - CLIP, 1.0 + CLIP) * &self.advantages));
        (log_policy.exp() * log_policy.clamp_min(-100.0)).sum(Kind::Float) * entropy - surrogate.sum(Kind::Float)
    }
}
