//! A checkpoint is a tensor file of the flat weights and AdamW's moments, described by the learner's counters.
//!
//! It needs no random state: each step's samples follow from the seed and the step's number.

use std::collections::BTreeMap;

use encoding::Spec;
use game_rules::ModelVersion;
use network::{Architecture, ModelFile, Network, NetworkError, TensorFile};
use replay::{Item, RunStatus, RunStore, ShardId};
use serde::{Deserialize, Serialize};

use crate::adamw::AdamW;
use crate::{Budget, Limit, TrainerError};

/// The checkpoints that a run keeps, so that one damaged file loses little.
const KEPT: usize = 2;

/// All that a learner knows besides its tensors and games.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    pub status: RunStatus,
    pub budget: Budget,
    /// The uses of samples that the cap on reuse still allows.
    pub credit: f64,
    /// The number of games at which the current iteration began.
    pub iteration_start: u64,
    /// For each worker, the sequence number of its next shard.
    pub cursors: BTreeMap<u32, u32>,
}

#[derive(Serialize, Deserialize)]
struct About {
    encoder: Spec,
    architecture: Architecture,
    ledger: Ledger,
    window: (u64, Vec<ShardId>),
    optimiser_steps: u64,
}

pub(crate) struct Checkpoint {
    pub ledger: Ledger,
    /// As [`replay::Window::contents`] gives it.
    pub window: (u64, Vec<ShardId>),
    pub snapshot: AdamW,
}

impl Checkpoint {
    /// Stores it as the newest, and deletes the oldest.
    pub fn write(self, store: &RunStore, network: &Network) -> Result<(), TrainerError> {
        let AdamW { weights, mean, variance, scale, steps } = self.snapshot;
        let tensors = [("weights", weights), ("mean", mean), ("variance", variance), ("scale", vec![scale])];
        let (encoder, architecture) = (network.spec().clone(), network.architecture());
        let file = TensorFile {
            about: About { encoder, architecture, ledger: self.ledger, window: self.window, optimiser_steps: steps },
            tensors: tensors.map(|(name, numbers)| (name.to_owned(), (vec![numbers.len()], numbers))).into(),
        };
        let earlier = store.checkpoints()?;
        store.write(Item::Checkpoint(earlier.last().map_or(0, |last| last + 1)), file.to_bytes()?)?;
        Ok(earlier.iter().rev().skip(KEPT - 1).try_for_each(|&number| store.delete(Item::Checkpoint(number)))?)
    }

    /// The newest good checkpoint. Failing that, a new start from the newest good model, or from untrained weights
    /// if the run has never had any. Each damaged file gets a notice.
    pub fn latest(
        store: &RunStore,
        network: &Network,
        seed: u64,
        notices: &mut Vec<String>,
    ) -> Result<Self, TrainerError> {
        let checkpoints = store.checkpoints()?.into_iter().rev().map(Item::Checkpoint);
        let candidates: Vec<Item> = checkpoints.chain(store.models()?.into_iter().rev().map(Item::Model)).collect();
        for &item in &candidates {
            let bytes = store.read(item)?.unwrap_or_default();
            let read = match item {
                Item::Model(_) => {
                    ModelFile::from_bytes(&bytes).map(|file| (file.network, Self::fresh(network, file.weights)))
                }
                _ => Self::from_bytes(&bytes),
            };
            let unusable = |cause: String| Err(TrainerError::Unusable { file: store.address_of(item), cause });
            match read {
                Ok((stored, checkpoint)) if stored == *network => return Ok(checkpoint),
                Ok(_) => {
                    return unusable("it is of another network or encoder than the configuration names".to_owned());
                }
                Err(error @ NetworkError::Damaged(_)) => {
                    notices.push(format!("passed over {}: {error}", store.address_of(item)))
                }
                Err(error) => return unusable(error.to_string()),
            }
        }
        match candidates.first() {
            None => Ok(Self::fresh(network, network.initial_weights(seed))),
            Some(&item) => Err(TrainerError::Unusable {
                file: store.address_of(item),
                cause: "it is damaged, and so is every other checkpoint and model of the run".to_owned(),
            }),
        }
    }

    fn fresh(network: &Network, weights: Vec<f32>) -> Self {
        let mut status = RunStatus::default();
        (status.game, status.model_version) = (network.spec().game.clone(), ModelVersion(0));
        let budget = Budget::new(Limit::Games(u64::MAX));
        let ledger = Ledger { status, budget, credit: 0.0, iteration_start: 0, cursors: BTreeMap::new() };
        Self { ledger, window: (0, Vec::new()), snapshot: AdamW::fresh(weights) }
    }

    fn from_bytes(bytes: &[u8]) -> Result<(Network, Self), NetworkError> {
        let mut file = TensorFile::<About>::from_bytes(bytes)?;
        let network = Network::new(file.about.encoder.clone(), file.about.architecture)?;
        let flat = [network.flat_len()];
        let snapshot = AdamW {
            weights: file.take("weights", &flat)?,
            mean: file.take("mean", &flat)?,
            variance: file.take("variance", &flat)?,
            scale: file.take("scale", &[1])?[0],
            steps: file.about.optimiser_steps,
        };
        Ok((network, Self { ledger: file.about.ledger, window: file.about.window, snapshot }))
    }
}
