//! The settings of the optimiser, and of what a run keeps.

use network::Precision;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The settings of the optimiser, which is AdamW, with Muon if that is turned on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TrainingConfig {
    /// The number of samples in each training step.
    pub batch_size: usize,
    /// The mean number of times that a sample is trained on, which --epochs also sets. The trainer waits for more games
    /// rather than exceed it.
    pub reuse: f64,
    /// Whether each sample has its first use in turn, soon after it arrives, and only its other uses are drawn at
    /// random. Random draws alone miss many samples if `reuse` is low.
    pub in_turn: bool,
    /// The learning rate at its peak. It falls in a straight line to 0 over the budget.
    pub learning_rate: f64,
    /// If this is above 0, Muon updates the matrices within the network's towers, at this multiple of the learning
    /// rate. With 0, AdamW updates every weight.
    pub muon: f64,
    /// The number of steps over which the learning rate rises at the start of a budget.
    pub warmup_steps: u64,
    /// The decoupled weight decay, as in AdamW.
    pub weight_decay: f64,
    /// The weight of the value loss, beside a weight of 1 for the policy loss.
    pub value_weight: f64,
    /// When learning by policy gradient, without search, the weight of the policy's entropy, which keeps the policy
    /// exploring. The advantages that it is weighed against have a size of about 1.
    pub entropy: f64,
    /// A gradient whose norm is larger than this is scaled down to it.
    pub max_gradient_norm: f64,
    /// The precision of the forward and backward passes: "auto", "fp32", "fp16" or "bf16". The weights and the
    /// optimiser are always fp32.
    #[schemars(with = "String")]
    pub precision: Precision,
}

impl Default for TrainingConfig {
    fn default() -> Self {
        Self {
            batch_size: 512,
            reuse: 3.0,
            in_turn: false,
            learning_rate: 0.002,
            muon: 0.0,
            warmup_steps: 50,
            weight_decay: 0.01,
            value_weight: 1.0,
            entropy: 0.03,
            max_gradient_norm: 2.0,
            precision: Precision::Auto,
        }
    }
}

/// What a run keeps that it could delete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Retention {
    /// Whether to keep every shard, and not only those in the windows of the last two checkpoints.
    pub shards: bool,
    /// Whether to keep every checkpoint, and not only the last two.
    pub checkpoints: bool,
    /// Whether to keep every iteration's model. Otherwise the last 16 stay, and 8 more for each doubling of their age.
    pub models: bool,
}
