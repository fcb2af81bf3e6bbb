//! Finds a run by its address, and reads its status and games.

use std::path::Path;

use game_rules::{Game, ModelVersion};
use replay::{GameRecord, Item, ReplayError, RunStatus, RunStore, Shard, ShardId, WorkerId};

use crate::error::{PipelineError, Result};

/// The address as a URL, unless it is a path on this machine.
pub fn as_url(address: &Path) -> Option<&str> {
    address.to_str().filter(|address| address.contains("://"))
}

/// Whether something is at a path, or may be at a URL.
pub fn may_exist(address: &Path) -> bool {
    address.exists() || as_url(address).is_some()
}

/// The run at an address that is about to be written to, if it exists yet. Anything else there is refused, and so is a
/// run of any game but `game`.
pub fn find_run(address: &Path, game: Option<&str>) -> Result<Option<RunStore>> {
    let find = || {
        let store = RunStore::find(address)?;
        if let (Some(store), Some(game)) = (&store, game) {
            store.check_game(game)?;
        }
        Ok(store)
    };
    find().map_err(|error| match error {
        ReplayError::Address { .. } => PipelineError::usage(format!("{error}; name another with --run")),
        other => other.into(),
    })
}

/// A run's status, unless no trainer has started on it. An error names the file.
pub fn read_status(store: &RunStore) -> Result<Option<RunStatus>> {
    store.status().map_err(|error| PipelineError::unreadable(store.address_of(Item::Status), error))
}

/// Whether a run has stored any weights.
pub(crate) fn has_weights(store: &RunStore) -> Result<bool> {
    Ok(!store.models()?.is_empty() || !store.checkpoints()?.is_empty())
}

/// At most `most` of a run's models, evenly spaced and ending with the newest.
pub fn spaced_models(store: &RunStore, most: usize) -> Result<Vec<ModelVersion>> {
    let versions = store.models()?;
    let count = most.min(versions.len());
    Ok((1..=count).map(|number| versions[number * versions.len() / count - 1]).collect())
}

/// A worker's shards, oldest first, unless its games were imported.
pub fn selfplay_shards(store: &RunStore, worker: WorkerId) -> Result<Vec<ShardId>> {
    if store.is_import(worker)? {
        return Ok(Vec::new());
    }
    Ok(store.shards(worker)?)
}

/// What `read` makes of each game of a shard, given its index there. A damaged shard is warned of, and has no games.
pub fn read_games<G: Game, T>(
    store: &RunStore,
    id: ShardId,
    warn: &dyn Fn(String),
    read: impl Fn((usize, GameRecord<G>)) -> Result<T, ReplayError>,
) -> Result<Vec<T>> {
    let read_all = || {
        let Some(bytes) = store.read(Item::Shard(id))? else { return Ok(Vec::new()) };
        let shard = Shard::<G>::from_bytes(&bytes)?;
        shard.games.into_iter().enumerate().map(read).collect()
    };
    let file = store.address_of(Item::Shard(id));
    match read_all() {
        Ok(games) => Ok(games),
        Err(error @ ReplayError::Damaged(_)) => {
            warn(format!("passed over {file}: {error}"));
            Ok(Vec::new())
        }
        Err(error) => Err(PipelineError::unreadable(file, error)),
    }
}
