//! A RUN on the command line, and what several commands read of one.

use std::path::Path;

use anyhow::{Context, Result};
use game_rules::Game;
use replay::{GameRecord, Item, ReplayError, RunStatus, RunStore, Shard, ShardId, WorkerId};

use crate::UsageError;
use crate::output::log;

/// The address, unless it is a path on this machine.
pub(crate) fn as_url(address: &Path) -> Option<&str> {
    address.to_str().filter(|address| address.contains("://"))
}

pub(crate) fn may_exist(address: &Path) -> bool {
    address.exists() || as_url(address).is_some()
}

/// A run's status, with the file's name on an error.
pub(crate) fn read_status(store: &RunStore) -> Result<Option<RunStatus>> {
    store.status().with_context(|| store.address_of(Item::Status))
}

/// A worker's shards, oldest first, unless its games were imported.
pub(crate) fn selfplay_shards(store: &RunStore, worker: WorkerId) -> Result<Vec<ShardId>> {
    Ok(if store.is_import(worker)? { Vec::new() } else { store.shards(worker)? })
}

/// What `read` makes of each game of a shard and its place there. A damaged shard is named, and has none.
pub(crate) fn read_games<G: Game, T>(
    store: &RunStore,
    id: ShardId,
    read: impl Fn((usize, &GameRecord<G>)) -> Result<T, ReplayError>,
) -> Result<Vec<T>> {
    let Some(bytes) = store.read(Item::Shard(id)).transpose() else { return Ok(Vec::new()) };
    let shard = bytes.and_then(|bytes| Shard::<G>::from_bytes(&bytes));
    match shard.and_then(|shard| shard.games.iter().enumerate().map(read).collect()) {
        Err(error @ ReplayError::Damaged(_)) => {
            log(format!("warning: passed over {}: {error}", store.address_of(Item::Shard(id))));
            Ok(Vec::new())
        }
        games => games.with_context(|| store.address_of(Item::Shard(id))),
    }
}

/// The run that a command may write to, if it exists yet. Anything else in its place is a mistake of usage.
pub(crate) fn find_run(address: &Path, game: Option<&str>) -> Result<Option<RunStore>> {
    let checked = RunStore::find(address)
        .and_then(|store| store.iter().zip(game).try_for_each(|(store, game)| store.check_game(game)).map(|()| store));
    checked.map_err(|error| match error {
        ReplayError::Address { .. } => UsageError::of(format!("{error}; name another with --run")),
        other => other.into(),
    })
}
