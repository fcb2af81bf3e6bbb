//! `tabula trainer`, and `tabula train`, which is a trainer and a worker in one process.

use std::sync::Arc;

use anyhow::Result;
use game_rules::Game;
use games::Registration;
use network::Device;
use pipeline::{Role, Training};

use super::display::Display;
use super::run_source::RunSource;
use crate::arguments::Train;
use crate::signals::watch_signals;
use crate::slurm::Queue;

/// `devices` are those to play on. Without a list it plays on the trainer's device.
pub(crate) fn train<G: Game>(
    game: &Registration<G>,
    source: RunSource,
    arguments: &Train,
    devices: Option<&[Device]>,
) -> Result<()> {
    let mut training = training(game, source, arguments)?;
    if let Some(devices) = devices {
        training = training.play_on(devices);
    }
    if let Some(stops) = arguments.stops_seen {
        training = training.stops_seen(stops);
    }
    if let Some(queue) = Queue::of_this_job(Role::Trainer) {
        training = training.job_queue(Arc::new(queue));
    }

    let mut display = Display::new(G::NAME, G::SCORING, arguments.settings.json);
    training.cancel(watch_signals()).run(|event| display.show(event))?;
    Ok(())
}

/// Training with the run and the settings that the command line gives.
pub(crate) fn training<'a, G: Game>(
    game: &'a Registration<G>,
    source: RunSource,
    arguments: &Train,
) -> Result<Training<'a, G>> {
    let mut training = source.into_training(game).layers(arguments.changes_for(game)?);
    if let Some(device) = &arguments.settings.device {
        training = training.device(device);
    }
    if let Some(threads) = arguments.settings.threads {
        training = training.threads(threads as usize);
    }
    Ok(training)
}
