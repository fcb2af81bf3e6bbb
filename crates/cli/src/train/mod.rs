//! `tabula train`: a trainer and a worker in one process, on one run.

mod display;
mod interrupt;
mod origin;
mod run;
mod session;
mod strength;

use anyhow::Result;
use game_rules::Game;

pub(crate) use self::origin::Origin;
use self::run::Run;
use self::session::Session;
use crate::Registration;
use crate::arguments::Train;

pub(crate) fn train<G: Game>(game: &Registration<G>, origin: Origin, arguments: &Train) -> Result<()> {
    let run = Run::open(game, origin, arguments)?;
    interrupt::watch();
    Session::start(game, &run, arguments.settings.json)?.run()
}
