//! `tabula train`: a trainer and a worker in one process, on one run.

mod display;
mod gate;
mod interrupt;
mod memory;
mod origin;
mod run;
mod session;
mod strength;

use anyhow::Result;
use game_rules::Game;
use network::Network;

pub(crate) use self::origin::{Origin, game_of_run};
use self::run::Run;
use self::session::Session;
use crate::arguments::Train;
use crate::output::log;
use crate::{Gpu, Registration};

pub(crate) fn train<G: Game>(game: &Registration<G>, origin: Origin, arguments: &Train) -> Result<()> {
    let mut run = Run::open(game, origin, arguments)?;
    interrupt::watch();
    let network = Network::new(game.find_encoder(&run.config.encoder)?.spec(), run.config.network)?;
    if let Some(gpu) = Gpu::read(run.device) {
        run.config.fit(&network, gpu.memory_free).into_iter().for_each(log);
    }
    loop {
        let trained = Session::start(game, &run, arguments.settings.json).and_then(Session::run);
        // The estimate was too low, or another program has taken the memory.
        let out_of_memory = trained.as_ref().is_err_and(|error| format!("{error:#}").contains("out of memory"));
        match out_of_memory.then(|| run.config.shrink(&network)).flatten() {
            Some(change) => log(format!("The GPU ran out of memory. {change} Going on from the last checkpoint.")),
            None => return trained,
        }
    }
}
