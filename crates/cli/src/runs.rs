//! A RUN on the command line.

use std::path::Path;

use anyhow::Result;
use replay::{ReplayError, RunStore};

use crate::UsageError;

/// The run that a command may write to, if it exists yet. Anything else in its place is a mistake of usage.
pub(crate) fn find_run(address: &Path, game: Option<&str>) -> Result<Option<RunStore>> {
    let checked = RunStore::find(address)
        .and_then(|store| store.iter().zip(game).try_for_each(|(store, game)| store.check_game(game)).map(|()| store));
    checked.map_err(|error| match error {
        ReplayError::Address { .. } => UsageError::of(format!("{error}; name another with --run")),
        other => other.into(),
    })
}
