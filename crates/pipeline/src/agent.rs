//! Makes an agent of a trained run.

use std::path::Path;

use game_rules::{Game, Notation};
use games::{Agent, Registration};
use network::Device;

use crate::config::Config;
use crate::error::Result;
use crate::models::LoadedModel;

/// The agent of a run's newest model that is not damaged, of a model file, or of the game's name for its built-in model.
///
/// It runs on the CPU, and searches as the run's `play` settings say, or else as those of the game's preset do.
pub fn load_agent<G: Notation>(game: &Registration<G>, model: impl AsRef<Path>) -> Result<Agent> {
    let loaded = LoadedModel::of_game(game, model.as_ref(), &drop)?;
    let config = config_of_agent(game, &loaded)?;
    let encoder = loaded.encoder(game)?;
    let engine = config.play_engine(loaded.model, Device::Cpu)?;
    Ok(Agent::new(encoder, &engine, config.play)?.trained_on(loaded.rules))
}

/// The settings under which a model plays on the CPU: its run's, or else those of the game's preset.
pub fn config_of_agent<G: Game>(game: &Registration<G>, model: &LoadedModel) -> Result<Config<G::Setup>> {
    match model.run_of(game)? {
        Some(run) => Config::for_play(game, run, Device::Cpu),
        None => Config::resolve(game, &[], Device::Cpu),
    }
}
