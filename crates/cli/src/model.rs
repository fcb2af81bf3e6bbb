//! The MODEL of a command that already knows its game.

use std::path::Path;

use anyhow::Result;
use game_rules::{Game, seeded};
use games::{Registration, TrainedRules};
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

/// Warns if a model was trained on other rules than those of `state`.
pub(crate) fn warn_of_other_rules<G: Game>(trained: &TrainedRules, state: &G) {
    if let Some(warning) = trained.warning(state) {
        warn(warning);
    }
}

/// The same for the games of a match. A game of self-play would not do, since it may have other rules than its set-up.
pub(crate) fn warn_of_other_setup<G: Game>(trained: &TrainedRules, setup: &G::Setup) {
    if let Some(leg) = G::series(setup, &mut seeded(&[])).first() {
        warn_of_other_rules(trained, &leg.start);
    }
}
