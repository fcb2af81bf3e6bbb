//! A PLAYER on the command line: a bot, another program, or a model with options for its search.

use std::path::Path;

use anyhow::Result;
use arena::Player;
use game_rules::Game;
use network::Device;

use crate::models::Loaded;
use crate::runs::may_exist;
use crate::{Config, Layer, Registration, UsageError};

/// Reads a bot's name, or `MODEL[,SETTING=VALUE]...`. The settings are those of `play`, but that `simulations` is
/// the total over all worlds.
pub(crate) fn read_player<G: Game>(
    game: &Registration<G>,
    config: &Config<G::Setup>,
    device: Device,
    text: &str,
) -> Result<Player<G>> {
    if let Some(program) = (game.program)(text)? {
        return Ok(program);
    }
    let not_a_bot = match game.find_bot(text) {
        Ok(bot) => return Ok(Player::Bot(bot)),
        Err(error) => error,
    };
    let (mut path, mut simulations, mut layers) = (text, None, Vec::new());
    while let Some((rest, option)) = path.rsplit_once(',').filter(|_| !Path::new(path).exists()) {
        match option.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
            Some(("simulations", number)) => simulations = simulations.or(Some(read_simulations(number)?)),
            Some((name, value)) => {
                layers.insert(0, Layer::from_assignment(&format!("play.{name}={value}"))?.named(text))
            }
            None if Path::new(rest).exists() => {
                return Err(UsageError::of(format!("`{option}` is not SETTING=VALUE, such as simulations=100")));
            }
            None => break,
        }
        path = rest;
    }
    if !may_exist(Path::new(path)) {
        return Err(UsageError::of(format!("there is no model file or run at {path}, and {not_a_bot}")));
    }
    let config = Config::from_layers(config.clone(), &layers, device)?;
    config.check(game)?;
    Ok(Player::Model(Loaded::find(Path::new(path))?.searcher(game, &config, device, simulations)?))
}

fn read_simulations(text: &str) -> Result<u32> {
    let refusal =
        || UsageError::of(format!("simulations={text}: expected a number from 0 to {}", mcts::MAX_SIMULATIONS));
    text.parse().ok().filter(|&number| number <= mcts::MAX_SIMULATIONS).ok_or_else(refusal)
}
