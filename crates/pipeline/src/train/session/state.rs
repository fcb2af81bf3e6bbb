//! The parts of a session, how they are set up, and the small operations that its loop and its closing share.

use std::sync::Arc;
use std::time::{Duration, Instant};

use evaluator::Engine;
use game_rules::Game;
use games::Registration;
use network::Device;
use replay::WorkerReport;
use trainer::Learner;

use crate::error::Result;
use crate::machine::Monitor;
use crate::stop_listener::StopListener;
use crate::train::claimed_run::ClaimedRun;
use crate::train::gatekeeper::Gatekeeper;
use crate::train::local_actors::LocalActors;
use crate::train::pace::PaceMeter;
use crate::train::publishing::PublishingSchedule;
use crate::train::recorder::Recorder;
use crate::train::reporter::Reporter;
use crate::train::strength::StrengthChecker;

/// How long the learner waits for games before it looks again.
pub(super) const IDLE_WAIT: Duration = Duration::from_millis(100);
/// The newest this many workers stand for all in the pace, so that its cost does not grow with them.
pub(super) const WORKERS_SAMPLED: usize = 16;
pub(super) const HELD_OUT_SAMPLES: usize = 1024;

pub(in crate::train) struct Session<'a, G: Game> {
    pub(super) run: &'a ClaimedRun<G::Setup>,
    pub(super) learner: Learner<G>,
    /// The engine that plays the strength checks.
    pub(super) engine: Arc<Engine>,
    /// This process's own self-play, if it has any.
    pub(super) actors: Option<LocalActors<G>>,
    pub(super) strength: StrengthChecker<G>,
    pub(super) gatekeeper: Option<Gatekeeper<G>>,
    pub(super) reporter: Reporter<'a, G>,
    pub(super) pace: PaceMeter,
    pub(super) recorder: Recorder,
    pub(super) schedule: PublishingSchedule,
    pub(super) stop: StopListener,
    /// Whether the store may have shards that the learner has not taken in.
    pub(super) has_unread_shards: bool,
    /// Whether anything plays for the run. While nothing does, waiting costs the budget no time.
    pub(super) has_workers: bool,
    /// Whether this process had the only actors, when the workers' reports were last read.
    pub(super) plays_alone: bool,
    /// The time up to which the budget has been charged.
    charged_until: Instant,
    pub(super) checkpointed_at: Instant,
    /// The parts of the budget that had ended when a model was last kept for one.
    pub(super) parts_ended: u32,
}

impl<'a, G: Game> Session<'a, G> {
    /// Reads the run, and loads its model on each of `devices` for self-play. There is no session if the token is
    /// cancelled while the run is being read.
    pub fn start(
        game: &Registration<G>,
        run: &'a ClaimedRun<G::Setup>,
        devices: &[Device],
        stop: StopListener,
    ) -> Result<Option<Self>> {
        let began = Instant::now();
        let config = &run.config;
        let encoder = game.find_encoder(&config.encoder)?;
        let mut course = config.course(encoder.clone(), run.device);
        if let Some(inheritance) = &run.inheritance {
            course.start_from = inheritance.model();
            inheritance.import_games::<G>(&run.store, &run.cancel, &run.events)?;
            // Weights must not be stored before all the games are, since the next start would not fetch the rest.
            if run.cancel.is_cancelled() {
                return Ok(None);
            }
        }
        let opened = Learner::open_until(run.store.clone(), course, || run.cancel.is_cancelled())?;
        let Some(mut learner) = opened else { return Ok(None) };
        let revision = run.store_config()?;
        learner.set_config_revision(revision);
        let resumes_budget = learner.begin_budget(config.limit());
        let pace = PaceMeter::new(learner.status(), run.device.to_string(), config.training.batch_size);
        let gatekeeper = Gatekeeper::open(game, run, &mut learner)?;

        let newest = learner.model()?;
        let model = gatekeeper.as_ref().map_or(newest, Gatekeeper::incumbent);
        let actors = match devices {
            [] => None,
            _ => Some(LocalActors::new(game, config, &encoder, devices, &model, &run.events)?),
        };
        let engine = match &actors {
            Some(actors) => actors.first_engine(),
            None => config.engine(model, run.device)?,
        };
        let steps = learner.status().steps;
        let mut session = Self {
            recorder: Recorder::new(run.store.clone(), &learner, Monitor::new(run.device), actors.is_some())?,
            strength: StrengthChecker::new(game, run, engine.clone(), steps)?,
            schedule: PublishingSchedule::new(run, steps),
            reporter: Reporter::new(run, learner.status()),
            has_unread_shards: true,
            has_workers: true,
            plays_alone: false,
            charged_until: began,
            checkpointed_at: began,
            parts_ended: 0,
            run,
            learner,
            engine,
            actors,
            gatekeeper,
            pace,
            stop,
        };

        session.parts_ended = session.ended_parts_of_budget();
        session.update_pace(WORKERS_SAMPLED)?;
        session.learner.publish()?;
        session.learner.checkpoint()?;
        if run.store.is_remote() {
            session.learner.store_in_background()?;
        }
        session.reporter.report_start(&session.learner, resumes_budget);
        Ok(Some(session))
    }

    /// Whether the budget is a number of games. Otherwise it is a time.
    pub(super) fn counts_games(&self) -> bool {
        self.run.config.iterations > 0
    }

    /// Charges the time since the last call to the budget.
    pub(super) fn charge_time(&mut self) {
        let now = Instant::now();
        let seconds = (now - self.charged_until).as_secs_f64();
        self.charged_until = now;
        if self.has_workers || self.learner.steps_owed() > 0 {
            self.learner.spend(seconds);
        } else {
            self.learner.spend_idle(seconds);
        }
    }

    pub(super) fn is_budget_spent(&self) -> bool {
        self.learner.progress() >= 1.0
    }

    /// How many of the `store.models_per_budget` parts of the budget are spent.
    pub(super) fn ended_parts_of_budget(&self) -> u32 {
        (self.learner.progress() * f64::from(self.run.config.store.models_per_budget)) as u32
    }

    /// Measures the pace from the reports of up to `most` workers, and gives those reports.
    pub(super) fn update_pace(&mut self, most: usize) -> Result<Vec<WorkerReport>> {
        let workers = self.run.store.live_workers(most)?;
        let pace = self.pace.measure(self.learner.status(), &workers);
        self.learner.set_pace(pace);
        self.has_workers = self.actors.is_some() || !workers.is_empty();
        self.plays_alone = self.actors.as_ref().is_some_and(|actors| workers.len() <= actors.devices());
        Ok(workers)
    }

    pub(super) fn measure_losses(&mut self, held_out_samples: usize) -> Result<()> {
        let training = self.learner.take_losses()?;
        let held_out = self.learner.validate(held_out_samples)?;
        self.recorder.set_losses(training, held_out);
        self.reporter.set_losses(training, held_out);
        Ok(())
    }

    pub(super) fn forward_warnings(&mut self) {
        self.run.events.warn_of_each(self.learner.take_warnings());
        if let Some(actors) = &self.actors {
            self.run.events.warn_of_each(actors.pool().take_warnings());
        }
    }
}
