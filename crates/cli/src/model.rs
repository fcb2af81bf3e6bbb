//! The MODEL of a command that already knows its game.

use std::path::Path;

use anyhow::Result;
use game_rules::Game;
use games::Registration;
use pipeline::LoadedModel;

use crate::output::warn;

/// The model that `path` names, or without one the game's built-in model.
pub(crate) fn load_model<G: Game>(game: &Registration<G>, path: Option<&Path>) -> Result<LoadedModel> {
    let model = match path {
        Some(path) => LoadedModel::of_game(game, path, &warn)?,
        None => LoadedModel::built_in(game)?,
    };
    Ok(model)
}
