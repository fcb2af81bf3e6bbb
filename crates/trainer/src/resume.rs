//! Finds the point from which a run goes on.

use encoding::Spec;
use network::{ModelFile, Network, NetworkError};
use replay::{Item, ReplayError, RunStore};

use crate::{Checkpoint, TrainerError};

/// Where a run goes on from.
pub(crate) struct StartingPoint {
    pub checkpoint: Checkpoint,
    /// What the user should be told about the choice.
    pub warnings: Vec<String>,
}

/// Finds the newest sound checkpoint. Failing that, it starts anew from the newest sound model, or from the first
/// weights if the run has neither. The damaged files that it passes over are set aside, each with a warning.
pub(crate) fn find_starting_point(
    store: &RunStore,
    network: &Network,
    first_weights: impl FnOnce() -> Result<Vec<f32>, TrainerError>,
) -> Result<StartingPoint, TrainerError> {
    let unusable = |item: Item, cause: String| TrainerError::Unusable { file: store.address_of(item), cause };
    let checkpoints = store.checkpoints()?.into_iter().rev().map(Item::Checkpoint);
    let models = store.models()?.into_iter().rev().map(Item::Model);

    let mut damaged = Vec::new();
    for item in checkpoints.chain(models) {
        match read(store, item)? {
            Ok(checkpoint) if checkpoint.network == *network => {
                let warnings = set_aside_and_warn(store, &damaged, item)?;
                return Ok(StartingPoint { checkpoint, warnings });
            }
            Ok(checkpoint) => {
                let stored = describe(&checkpoint.network);
                let configured = describe(network);
                return Err(unusable(item, format!("it is of {stored}, and the configuration means {configured}")));
            }
            Err(fault @ NetworkError::Damaged(_)) => damaged.push((item, fault)),
            Err(fault) => return Err(unusable(item, fault.to_string())),
        }
    }

    // If every file is damaged, none is set aside, because the next start would then take the run for a new one.
    if let Some(&(newest, _)) = damaged.first() {
        let cause = "it is damaged, and so is every other checkpoint and model of the run";
        return Err(unusable(newest, cause.to_owned()));
    }
    let checkpoint = Checkpoint::fresh(network.clone(), first_weights()?);
    Ok(StartingPoint { checkpoint, warnings: Vec::new() })
}

/// Reads a checkpoint, or a model as a fresh checkpoint. The outer error is the store's, and the inner one the file's.
fn read(store: &RunStore, item: Item) -> Result<Result<Checkpoint, NetworkError>, ReplayError> {
    let bytes = match store.read(item) {
        Ok(bytes) => bytes.unwrap_or_default(),
        Err(ReplayError::Damaged(cause)) => return Ok(Err(NetworkError::Damaged(cause))),
        Err(error) => return Err(error),
    };
    Ok(match item {
        Item::Model(_) => ModelFile::from_bytes(&bytes).map(|file| Checkpoint::fresh(file.network, file.weights)),
        _ => Checkpoint::from_bytes(&bytes),
    })
}

/// Sets aside the damaged files that are newer than the `chosen` one, and returns the warnings for that choice.
fn set_aside_and_warn(
    store: &RunStore,
    damaged: &[(Item, NetworkError)],
    chosen: Item,
) -> Result<Vec<String>, ReplayError> {
    let mut warnings = Vec::new();
    for (item, fault) in damaged {
        warnings.push(store.set_aside(*item, fault)?);
    }
    if let Item::Model(_) = chosen {
        let model = store.address_of(chosen);
        warnings
            .push(format!("the run has no checkpoint, so it goes on from {model} with a fresh optimiser and counters"));
    }
    Ok(warnings)
}

fn describe(network: &Network) -> String {
    let Spec { game, name, version, .. } = network.spec();
    format!("{} with version {version} of the encoder `{name}` of {game}", network.architecture())
}
