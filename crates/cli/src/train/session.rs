//! The loop that shares a machine between self-play and training.
//!
//! On a CPU they take turns shard by shard, each on all cores, so that none idles and none is oversubscribed. On a
//! GPU they run side by side, and self-play waits only if the trainer falls behind.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use evaluator::Engine;
use game_rules::Game;
use network::Device;
use selfplay::Worker;
use trainer::{Learner, Limit};

use super::display::{Display, Ending};
use super::gate::Gate;
use super::interrupt;
use super::run::Run;
use super::strength::Strength;
use crate::Registration;

/// The longest that the loop goes without looking at the clock, the store and the display.
const TURN: Duration = Duration::from_millis(500);
const CHECKPOINT_GAP: Duration = Duration::from_secs(60);
/// On a GPU, the shards' worth of steps that the trainer may fall behind by.
const BACKLOG_SHARDS: f64 = 4.0;
/// Publishing takes at most one part in this many of the time.
const PUBLISHING_PARTS: u32 = 20;
const VALIDATION_SAMPLES: usize = 1024;

pub(super) struct Session<'a, G: Game> {
    run: &'a Run<G::Setup>,
    learner: Learner<G>,
    engine: Arc<Engine>,
    worker: Worker,
    strength: Strength<G>,
    gate: Option<Gate<'a, G>>,
    display: Display,
    /// The time up to which the budget has been charged.
    charged: Instant,
    publishing_due: Instant,
    published_steps: u64,
    checkpointed: Instant,
}

impl<'a, G: Game> Session<'a, G> {
    pub fn start(game: &'a Registration<G>, run: &'a Run<G::Setup>, json: bool) -> Result<Self> {
        let (config, device, began) = (&run.config, run.device, Instant::now());
        let encoder = game.find_encoder(&config.encoder)?;
        let mut learner = Learner::open(run.store.clone(), config.course(encoder.clone(), device))?;
        learner.ingest(u64::MAX)?;
        let goes_on = learner.begin(config.limit());
        let gate = Gate::open(game, run, &mut learner)?;
        let newest = learner.publish()?;
        let engine = config.engine(gate.as_ref().map_or(newest, Gate::incumbent), device)?;
        let mut job = config.job(encoder, engine.config(), config.threads_on(device));
        if let Limit::Games(games) = config.limit() {
            job.games = Some(games.saturating_sub(learner.budget().games));
            // More games in flight than an iteration has would be played by models that are iterations old.
            job.config.games_per_thread =
                job.config.games_per_thread.min((config.games_per_iteration as usize).div_ceil(job.threads));
        }
        let display = Display::start(run, &learner, &job, goes_on, json);
        Ok(Self {
            strength: Strength::new(game, run, engine.clone())?,
            worker: Worker::start(run.store.clone(), job, engine.clone())?,
            published_steps: learner.status().steps,
            charged: began,
            publishing_due: began,
            checkpointed: began,
            run,
            learner,
            engine,
            gate,
            display,
        })
    }

    pub fn run(mut self) -> Result<()> {
        let trained = self.train();
        let Self { run, mut learner, engine, worker, mut strength, mut display, .. } = self;
        let played = worker.finish();
        // After a failure of the trainer its weights are not to be trusted, and the last checkpoint stands.
        trained?;
        learner.ingest(u64::MAX)?;
        let model = learner.close()?;
        played?;

        display.notices(learner.take_notices());
        display.held_out(learner.validate(4 * VALIDATION_SAMPLES)?);
        engine.set_model(model);
        let ending = if learner.progress() < 1.0 { Ending::Interrupted } else { Ending::Finished };
        let outcome = strength.check(if ending == Ending::Finished { run.config.strength.final_games } else { 0 })?;
        display.finish(run, &learner, ending, outcome);
        Ok(())
    }

    fn train(&mut self) -> Result<()> {
        let config = &self.run.config;
        let backlog = match self.run.device {
            Device::Cpu => 0.0,
            _ => {
                BACKLOG_SHARDS * config.selfplay.shard_samples as f64 * config.training.reuse
                    / config.training.batch_size as f64
            }
        };
        let by_games = config.iterations > 0;
        while !interrupt::asked() {
            let iteration_over = |learner: &Learner<G>| learner.iteration_games() >= config.games_per_iteration;
            let idle = self.learner.steps_owed() == 0 && !iteration_over(&self.learner) && !self.learner.is_importing();
            let playing = self.worker.wait(if idle { TURN / 5 } else { Duration::ZERO });
            let games = self.learner.status().games;
            self.learner.ingest(config.games_per_iteration)?;
            let drained = !playing && idle && games == self.learner.status().games;

            if self.learner.steps_owed() as f64 > backlog || self.learner.is_importing() {
                self.worker.play().pause();
            }
            let turn = Instant::now();
            while self.charge() && turn.elapsed() < TURN && !interrupt::asked() && self.learner.step()? {}
            let caught_up = self.learner.steps_owed() == 0;
            if self.strength.is_due() && self.charge() {
                self.worker.play().pause();
                self.display.strength(self.strength.check(config.strength.games)?);
            }
            if self.display.wants_losses() || (caught_up && iteration_over(&self.learner)) {
                self.display.losses(self.learner.take_losses()?);
                self.display.held_out(self.learner.validate(VALIDATION_SAMPLES)?);
            }
            if self.learner.steps_owed() as f64 <= backlog / 2.0 && !self.learner.is_importing() {
                self.worker.play().resume();
            }

            if caught_up && iteration_over(&self.learner) {
                self.end_iteration()?;
            } else {
                self.store_progress()?;
            }
            self.display.notices(self.learner.take_notices());
            self.display.progress(self.learner.progress(), self.worker.play().counts(), self.engine.usage());
            let more_to_do = self.charge() || (by_games && iteration_over(&self.learner));
            if drained || !more_to_do {
                break;
            }
        }
        Ok(())
    }

    fn end_iteration(&mut self) -> Result<()> {
        let (mut model, mut challenge) = (self.learner.end_iteration(self.run.config.games_per_iteration)?, None);
        if let Some(gate) = &mut self.gate {
            self.worker.play().pause();
            challenge = Some(gate.challenge(model, &mut self.learner)?);
            model = gate.incumbent();
        }
        self.engine.set_model(model);
        self.worker.play().resume();
        self.display.iteration(self.learner.status(), challenge);
        self.checkpointed = Instant::now();
        Ok(())
    }

    /// Charges the time since the last call to the budget, and says whether any is left.
    fn charge(&mut self) -> bool {
        self.learner.spend(std::mem::replace(&mut self.charged, Instant::now()).elapsed().as_secs_f64());
        self.learner.progress() < 1.0
    }

    fn store_progress(&mut self) -> Result<()> {
        let (began, steps) = (Instant::now(), self.learner.status().steps);
        if steps > self.published_steps && began >= self.publishing_due {
            let newest = self.learner.publish()?;
            self.engine.set_model(self.gate.as_ref().map_or(newest, Gate::incumbent));
            (self.published_steps, self.publishing_due) =
                (steps, began + (began.elapsed() * PUBLISHING_PARTS).min(20 * TURN));
        }
        if self.checkpointed.elapsed() > CHECKPOINT_GAP {
            self.learner.checkpoint()?;
            self.checkpointed = Instant::now();
        }
        Ok(())
    }
}
