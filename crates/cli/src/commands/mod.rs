//! Every command but `train`.

mod analyze;
mod grade;
mod matches;
mod perft;
mod preset;
mod status;
mod tournament;

use anyhow::Result;
use game_rules::Game;
use network::Device;

pub(crate) use self::analyze::analyze;
pub(crate) use self::grade::grade;
pub(crate) use self::matches::play_match;
pub(crate) use self::perft::perft;
pub(crate) use self::preset::preset;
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
