//! A PLAYER on the command line: a bot, another program, or a model with options for its search.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use arena::{Pace, Player};
use game_rules::{Game, Notation};
use games::Registration;
use mcts::SearchConfig;
use pipeline::runs::as_url;
use pipeline::{Layer, LoadedModel};
use replay::RunStore;

use crate::arguments::move_time;
use crate::error::UsageError;
use crate::output::{counted, warn};
use crate::play_settings::{Overrides, PlaySettings};
use crate::protocol::Protocol;

/// A PLAYER that has been read, before the settings that it plays under are known.
pub(crate) enum PlayerSpec<G: Game> {
    /// A bot or another program, which no setting affects.
    Fixed(Player<G>),
    Model(Box<ModelSpec>),
}

pub(crate) struct ModelSpec {
    /// The PLAYER as it was typed, for messages.
    text: String,
    model: LoadedModel,
    options: Overrides,
}

impl<G: Notation> PlayerSpec<G> {
    /// Reads a bot's name, a program, or `MODEL[,SETTING=VALUE]...`. The settings are those of `play`, except that
    /// `simulations` is the total over all worlds, and `movetime` or `clock` gives a time in their place.
    pub fn read(game: &Registration<G>, text: &str) -> Result<Self> {
        if let Some(protocol) = Protocol::<G>::of_game()
            && let Some(program) = (protocol.start_program)(text)?
        {
            return Ok(Self::Fixed(Player::Program(Arc::new(program))));
        }
        let not_a_bot = match game.find_bot(text) {
            Ok(bot) => return Ok(Self::Fixed(Player::Bot(bot))),
            Err(error) => error,
        };
        let (path, options) = split_options::<G>(text)?;
        if !names_model::<G>(path) && as_url(Path::new(path)).is_none() {
            return Err(UsageError::of(format!("there is no model file or run at {path}, and {not_a_bot}")));
        }
        let model = LoadedModel::of_game(game, Path::new(path), &warn)?;
        Ok(Self::Model(Box::new(ModelSpec { text: text.to_owned(), model, options })))
    }

    /// The run, if the PLAYER named one rather than a file.
    pub fn run(&self, game: &Registration<G>) -> Result<Option<&RunStore>> {
        match self {
            Self::Fixed(_) => Ok(None),
            Self::Model(spec) => Ok(spec.model.run_of(game)?),
        }
    }

    pub fn into_player(self, settings: &PlaySettings<G>) -> Result<Player<G>> {
        match self {
            Self::Fixed(player) => Ok(player),
            Self::Model(spec) => {
                let own_settings = settings.for_player(&spec.model, spec.options).context(spec.text)?;
                Ok(Player::Model(own_settings.player(spec.model)?))
            }
        }
    }
}

/// Splits `MODEL[,SETTING=VALUE]...`. A path may hold commas, so options are taken from the end until a file is left.
/// Of two values for one setting, the later holds.
fn split_options<G: Game>(text: &str) -> Result<(&str, Overrides)> {
    let mut path = text;
    let mut options = Overrides::default();
    let mut move_time_given = None;
    let mut clock_given = None;
    while let Some((rest, option)) = path.rsplit_once(',')
        && !Path::new(path).exists()
    {
        let Some((name, value)) = option.split_once('=') else {
            if names_model::<G>(rest) {
                return Err(UsageError::of(format!("`{option}` is not SETTING=VALUE, such as simulations=100")));
            }
            break;
        };
        let (name, value) = (name.trim(), value.trim());
        if name.eq_ignore_ascii_case("simulations") {
            let simulations = read_simulations(value)?;
            options.simulations.get_or_insert(simulations);
        } else if name.eq_ignore_ascii_case("movetime") {
            let time = move_time(value).map_err(|cause| UsageError::of(format!("movetime={value}: {cause}")))?;
            move_time_given.get_or_insert(Pace::PerMove(time));
        } else if name.eq_ignore_ascii_case("clock") {
            let clock = value.parse().map_err(|cause| UsageError::of(format!("clock={value}: {cause}")))?;
            clock_given.get_or_insert(Pace::Clock(clock));
        } else {
            let layer = Layer::from_assignment(&format!("play.{name}={value}"))?;
            options.changes.insert(0, layer.named(text));
        }
        path = rest;
    }
    let limits = [options.simulations.is_some(), move_time_given.is_some(), clock_given.is_some()];
    if limits.into_iter().filter(|&is_given| is_given).count() > 1 {
        return Err(UsageError::of(format!("{text}: give only one of simulations, movetime and clock")));
    }
    options.pace = move_time_given.or(clock_given);
    Ok((path, options))
}

/// Whether the text is a file, a folder or the name that stands for the game's built-in model.
fn names_model<G: Game>(text: &str) -> bool {
    let path = Path::new(text);
    path.exists() || LoadedModel::is_built_in(path, G::NAME)
}

fn read_simulations(text: &str) -> Result<u32> {
    match text.parse() {
        Ok(number) if number <= mcts::MAX_SIMULATIONS => Ok(number),
        _ => Err(UsageError::of(format!("simulations={text}: expected a number from 0 to {}", mcts::MAX_SIMULATIONS))),
    }
}

/// How a player searches, if it is a model.
pub(crate) fn search_of<G: Game>(player: &Player<G>) -> Option<&SearchConfig> {
    if let Player::Model(model) = player { Some(model.search()) } else { None }
}

/// A model's simulations for a move, over all worlds, unless it searches by the clock.
pub(crate) fn simulations_of<G: Game>(player: &Player<G>) -> Option<u32> {
    match player {
        Player::Model(model) if model.pace().is_none() => Some(model.simulations()),
        _ => None,
    }
}

/// How much a player searches, in words, if it is a model.
pub(crate) fn effort_of<G: Game>(player: &Player<G>) -> Option<String> {
    let Player::Model(model) = player else { return None };
    Some(match model.pace() {
        None => counted(model.simulations().into(), "simulation"),
        Some(Pace::PerMove(time)) => format!("{} ms a move", time.as_millis()),
        Some(Pace::Clock(clock)) => format!("a clock of {clock} s"),
    })
}
