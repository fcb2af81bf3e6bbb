//! Every command but `train`, `trainer` and `uci`.

mod analyze;
mod balance;
mod doctor;
mod export;
mod grade;
mod import;
pub(crate) mod inspect;
mod matches;
mod move_table;
mod perft;
mod pgn;
mod plan;
mod play;
mod preset;
mod rate;
mod referee;
mod report;
mod slurm;
mod status;
mod stop;
mod tournament;
mod verify;
mod watch;
mod worker;
mod worker_table;

use anyhow::Result;
use game_rules::Game;
use network::Device;

pub(crate) use self::analyze::analyze;
pub(crate) use self::doctor::doctor;
pub(crate) use self::export::export;
pub(crate) use self::grade::grade;
pub(crate) use self::import::import;
pub(crate) use self::matches::play_match;
pub(crate) use self::perft::perft;
pub(crate) use self::pgn::pgn;
pub(crate) use self::plan::plan;
pub(crate) use self::play::play;
pub(crate) use self::preset::preset;
pub(crate) use self::rate::{Ladder, rate};
pub(crate) use self::report::{Frames, report, sample_games};
pub(crate) use self::slurm::slurm;
pub(crate) use self::status::status;
pub(crate) use self::stop::stop;
pub(crate) use self::tournament::tournament;
pub(crate) use self::verify::verify;
pub(crate) use self::watch::watch;
pub(crate) use self::worker::{Shift, worker};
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
