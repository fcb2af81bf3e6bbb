//! Every command but `train` and `uci`.

mod analyze;
mod grade;
mod import;
mod matches;
mod perft;
mod pgn;
mod preset;
mod rate;
mod referee;
mod status;
mod tournament;

use anyhow::Result;
use game_rules::Game;
use network::Device;

pub(crate) use self::analyze::analyze;
pub(crate) use self::grade::grade;
pub(crate) use self::import::import;
pub(crate) use self::matches::play_match;
pub(crate) use self::perft::perft;
pub(crate) use self::pgn::pgn;
pub(crate) use self::preset::preset;
pub(crate) use self::rate::{Ladder, rate};
pub(crate) use self::status::status;
pub(crate) use self::tournament::tournament;
use crate::arguments::Settings;
use crate::{Config, Layer, Registration};

/// The game's preset under `extra` and the flags, and the device that they name.
fn configure<G: Game>(
    game: &Registration<G>,
    extra: Vec<Layer>,
    settings: &Settings,
) -> Result<(Config<G::Setup>, Device)> {
    let layers = [extra, settings.changes()?, settings.machine()].concat();
    let device = Layer::device(&layers)?;
    Ok((game.configure(&layers, device)?, device))
}
