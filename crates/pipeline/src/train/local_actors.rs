//! The self-play of a trainer's own process.

use std::sync::Arc;
use std::time::Duration;

use encoding::Encoder;
use evaluator::{Engine, Model};
use game_rules::Game;
use games::Registration;
use network::Device;
use replay::RunStore;
use selfplay::WorkerPool;

use crate::actors::{self, Assignment};
use crate::config::Config;
use crate::error::Result;
use crate::event_channel::EventSender;

pub(super) struct LocalActors<G: Game> {
    /// It has no workers until play begins.
    pool: WorkerPool,
    /// Each device's job and engine, until play begins.
    unstarted: Vec<Assignment<G>>,
    engines: Vec<Arc<Engine>>,
    is_in_lockstep: bool,
}

impl<G: Game> LocalActors<G> {
    /// Loads the model on each of `devices`, of which there is at least one.
    ///
    /// One thread of a CPU, under a budget of games, plays in lockstep with the learner: neither works while the other
    /// does, and they change over at the end of each shard. The weights then do not depend on any clock.
    pub fn new(
        game: &Registration<G>,
        config: &Config<G::Setup>,
        encoder: &Arc<dyn Encoder<G>>,
        devices: &[Device],
        model: &Model,
        events: &EventSender,
    ) -> Result<Self> {
        let mut unstarted = actors::assign(game, config, encoder, devices, model, events)?;
        let first_job = &mut unstarted[0].job;
        let is_in_lockstep = config.iterations > 0 && devices == [Device::Cpu] && first_job.threads == 1;
        first_job.lockstep = is_in_lockstep;
        let engines = unstarted.iter().map(|assignment| assignment.engine.clone()).collect();
        Ok(Self { pool: WorkerPool::default(), unstarted, engines, is_in_lockstep })
    }

    pub fn pool(&self) -> &WorkerPool {
        &self.pool
    }

    pub fn first_engine(&self) -> Arc<Engine> {
        self.engines[0].clone()
    }

    /// The number of devices that play. Each is one worker of the run.
    pub fn devices(&self) -> usize {
        self.engines.len()
    }

    pub fn has_begun(&self) -> bool {
        self.unstarted.is_empty()
    }

    pub fn is_in_lockstep(&self) -> bool {
        self.is_in_lockstep
    }

    /// Whether the learner may work now. In lockstep it may once the actor has paused, and this waits for that.
    pub fn yield_to_learner(&self) -> bool {
        !self.is_in_lockstep || self.pool.wait_if_paused()
    }

    /// Begins to play, or ends a pause. `games_left` is what a budget of games still needs.
    pub fn play(&mut self, store: &RunStore, games_left: Option<u64>, events: &EventSender) -> Result<()> {
        if self.has_begun() {
            self.pool.resume();
            return Ok(());
        }
        // Several devices get no quota, since any of them may fail. They play on until the learner has enough.
        if let [only] = &mut self.unstarted[..] {
            only.job.games = games_left;
        }
        self.pool = actors::start(store, std::mem::take(&mut self.unstarted), events)?;
        Ok(())
    }

    /// Waits for a shard, for up to `longest`. It is false once play has ended.
    pub fn wait(&mut self, longest: Duration) -> bool {
        !self.has_begun() || self.pool.wait(longest)
    }

    pub fn set_model(&self, model: &Model) {
        for engine in &self.engines {
            engine.set_model(model.clone());
        }
    }

    /// Stops, and stores the games that have ended.
    pub fn finish(&mut self) -> Result<()> {
        Ok(self.pool.finish()?)
    }
}
