//! All the settings of a learner.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::Arc;

use encoding::Encoder;
use game_rules::Game;
use network::{Architecture, Device, ModelFile};
use replay::WindowConfig;

use crate::{Retention, TrainerError, TrainingConfig};

/// The settings of a [`Learner`](crate::Learner): what it trains, how, and on which device.
#[derive(Clone)]
#[non_exhaustive]
pub struct Course<G: Game> {
    /// How positions are shown to the network.
    pub encoder: Arc<dyn Encoder<G>>,
    /// The network's kind and size.
    pub architecture: Architecture,
    /// The model whose weights a new run starts from, in place of random ones. Its network must be able to
    /// [grow](ModelFile::grow) into this one.
    pub start_from: Option<Arc<ModelFile>>,
    /// The optimiser's settings.
    pub training: TrainingConfig,
    /// The replay window, which decides which samples are trained on.
    pub window: WindowConfig,
    /// What is never deleted.
    pub retention: Retention,
    /// Where the network runs.
    pub device: Device,
    /// The threads that prepare samples, and on a CPU share each step.
    pub threads: usize,
    /// The first weights and the order of samples follow from this.
    pub seed: u64,
    /// The game's own settings in self-play, which each model records. Null stands for the default ones.
    pub rules: serde_json::Value,
}

impl<G: Game> Course<G> {
    /// Default settings, on one thread of the CPU.
    pub fn new(encoder: Arc<dyn Encoder<G>>, architecture: Architecture) -> Self {
        Self {
            encoder,
            architecture,
            start_from: None,
            training: TrainingConfig::default(),
            window: WindowConfig::default(),
            retention: Retention::default(),
            device: Device::Cpu,
            threads: 1,
            seed: 0,
            rules: serde_json::Value::Null,
        }
    }

    /// Refuses settings that are out of their ranges. [`Learner::open`](crate::Learner::open) calls it.
    pub fn check(&self) -> Result<(), TrainerError> {
        let Self { training, window, .. } = self;
        check_range("window.share", window.share, 0.0..=1.0)?;
        check_range("window.most", window.most, 1..=u64::MAX)?;
        check_range("window.least", window.least, 1..=u64::MAX)?;
        check_range("window.held_out", window.held_out, 0.0..=0.5)?;
        check_range("window.lambda", window.lambda, 0.0..=1.0)?;
        check_range("training.batch_size", training.batch_size, 1..=65_536)?;
        check_range("training.reuse", training.reuse, 0.01..=1000.0)?;
        check_range("training.learning_rate", training.learning_rate, 0.0..=1e6)?;
        check_range("training.muon", training.muon, 0.0..=100.0)?;
        check_range("training.weight_decay", training.weight_decay, 0.0..=1.0)?;
        check_range("training.value_weight", training.value_weight, 0.0..=1000.0)?;
        check_range("training.entropy", training.entropy, 0.0..=10.0)?;
        check_range("training.max_gradient_norm", training.max_gradient_norm, 0.001..=1e6)
    }
}

/// Refuses the setting at `path` unless its value is in `range`. NaN is in no range.
fn check_range<T: PartialOrd + Display>(path: &str, value: T, range: RangeInclusive<T>) -> Result<(), TrainerError> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(TrainerError::Setting(format!("{path} is {value}, but must be from {} to {}", range.start(), range.end())))
}
