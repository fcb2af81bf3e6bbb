//! The learner's loop, which may share its machine with actors.
//!
//! On a CPU they take turns shard by shard, each on all cores, so that no core is idle and none is oversubscribed. On a
//! GPU they run side by side, and the actors wait only for matches, or if the learner falls behind.

use std::sync::Arc;
use std::time::{Duration, Instant};

use evaluator::Model;
use game_rules::Game;
use network::Device;
use trainer::Limit;

use super::state::{HELD_OUT_SAMPLES, IDLE_WAIT, Session, WORKERS_SAMPLED};
use crate::error::Result;
use crate::event::{Event, GateResult};
use crate::job_queue::{JobQueue, PeerWatch};
use crate::train::gatekeeper::Gatekeeper;
use crate::train::local_actors::LocalActors;

/// The longest time between two checkpoints, unless an upload or a match is under way.
pub const CHECKPOINT_GAP: Duration = Duration::from_secs(60);
/// The longest that the learner makes steps without looking at the store or reporting its progress.
const LONGEST_TURN: Duration = Duration::from_millis(500);
const STATUS_GAP: Duration = Duration::from_secs(2);
/// A learner whose own actors have ended still looks for their games in this many idle turns. They are counted and
/// not timed, since one turn can last as long as a match or an outage.
const MAX_TURNS_WITHOUT_ACTORS: u32 = 30;
/// On a GPU, the learner may fall behind by the steps of this many shards.
const BACKLOG_SHARDS: f64 = 4.0;

impl<G: Game> Session<'_, G> {
    /// Trains until the budget is spent, a stop is asked for, or the process's own actors end short of the budget.
    pub fn train(&mut self, job_queue: Option<Arc<dyn JobQueue>>) -> Result<()> {
        self.forward_warnings();
        self.judge_waiting_challenger()?;
        let patience = Duration::from_secs_f64(self.run.config.store.patience_seconds);
        let mut workers = PeerWatch::of_workers(job_queue, patience);
        let mut turns_without_actors = 0;

        while !self.stop.should_stop()? {
            self.charge_time();
            let owes_iteration = self.counts_games() && self.iteration_is_over();
            if self.is_budget_spent() && !owes_iteration {
                break;
            }

            let is_idle = self.learner.steps_owed() == 0 && !self.has_unread_shards && !self.iteration_is_over();
            let actors_play = self.wait_for_games(if is_idle { IDLE_WAIT } else { Duration::ZERO });
            turns_without_actors = if actors_play || !is_idle { 0 } else { turns_without_actors + 1 };
            let may_work = self.actors.as_ref().is_none_or(LocalActors::yield_to_learner);
            if may_work {
                self.take_turn()?;
            }

            self.store_progress()?;
            self.forward_warnings();
            self.reporter.report_progress(&self.learner, self.actors.as_ref().map(LocalActors::pool));
            if let Err(abandoned) = workers.check(&self.run.events, || Ok(self.has_workers || !is_idle)) {
                self.learner.suspend()?;
                return Err(abandoned);
            }
            // Actors end short of the budget if they fail, or if a shard of their games is damaged.
            let actors_failed = self.actors.as_ref().is_some_and(|actors| actors.pool().has_failed());
            if actors_failed || turns_without_actors > MAX_TURNS_WITHOUT_ACTORS {
                break;
            }
        }
        Ok(())
    }

    /// Takes in games, learns from them for a while, and passes the new weights on.
    fn take_turn(&mut self) -> Result<()> {
        self.ingest()?;
        if self.learner.steps_owed() > self.allowed_backlog() || self.learner.is_importing() {
            self.pause_actors();
        }
        self.make_steps()?;

        let has_caught_up = self.learner.steps_owed() == 0;
        let ends_iteration = self.iteration_is_over() && (has_caught_up || !self.counts_games());
        self.check_strength()?;
        if self.reporter.wants_losses() || ends_iteration {
            self.measure_losses(HELD_OUT_SAMPLES)?;
        }
        // In lockstep the actor must have the new weights before it goes on. Otherwise it need not wait for them.
        if !self.is_in_lockstep() {
            self.resume_actors()?;
        }
        if ends_iteration {
            self.end_iteration()?;
        }
        self.keep_model_if_due()?;
        if has_caught_up || !self.is_in_lockstep() {
            self.publish()?;
        }
        self.resume_actors()
    }

    /// Takes new shards into the replay buffer.
    ///
    /// A budget of time never holds games back. A budget of games learns from all that it takes in, so it takes in no
    /// more than it can keep up with, and ends each iteration before it starts on the next.
    fn ingest(&mut self) -> Result<()> {
        let counts_games = self.counts_games();
        let backlog = self.allowed_backlog();
        let games_per_iteration = self.run.config.games_per_iteration;
        let cancel = &self.run.cancel;
        let deadline = self.time_left().map(|left| Instant::now() + left);
        if self.is_in_lockstep() {
            self.learner.poll_now()?;
        }
        self.has_unread_shards = self.learner.ingest_until(|learner| {
            let has_enough = learner.iteration_games() >= games_per_iteration || learner.steps_owed() > backlog;
            let is_late = deadline.is_some_and(|deadline| Instant::now() >= deadline);
            (counts_games && has_enough) || is_late || cancel.is_cancelled()
        })?;
        Ok(())
    }

    /// Makes the steps that are due, for up to one turn.
    fn make_steps(&mut self) -> Result<()> {
        let began = Instant::now();
        loop {
            self.charge_time();
            if self.is_budget_spent() || began.elapsed() >= LONGEST_TURN || self.run.cancel.is_cancelled() {
                break;
            }
            let has_stepped = self.learner.step()?;
            if !has_stepped {
                break;
            }
        }
        // The pace also counts the time of steps that a GPU has only queued so far.
        self.learner.optimiser().wait()?;
        self.pace.add_stepping(began.elapsed());
        Ok(())
    }

    /// The steps that may be due while the actors play on.
    fn allowed_backlog(&self) -> u64 {
        if self.run.device == Device::Cpu {
            return 0;
        }
        let config = &self.run.config;
        let uses_per_shard = config.selfplay.shard_samples as f64 * config.training.reuse;
        let steps_per_shard = uses_per_shard / config.training.batch_size as f64;
        (BACKLOG_SHARDS * steps_per_shard) as u64
    }

    fn iteration_is_over(&self) -> bool {
        self.learner.iteration_games() >= self.run.config.games_per_iteration
    }

    fn is_in_lockstep(&self) -> bool {
        self.actors.as_ref().is_some_and(LocalActors::is_in_lockstep)
    }

    /// What is left of a budget of time.
    fn time_left(&mut self) -> Option<Duration> {
        self.charge_time();
        self.learner.budget().seconds_left().map(Duration::from_secs_f64)
    }

    /// Waits for a shard, for up to `longest`. It is false if the process's own actors have all ended.
    fn wait_for_games(&mut self, longest: Duration) -> bool {
        let began = Instant::now();
        let actors_play = match &mut self.actors {
            Some(actors) => actors.wait(longest),
            None => {
                std::thread::sleep(longest);
                true
            }
        };
        self.pace.add_waiting(began.elapsed());
        actors_play
    }

    fn pause_actors(&self) {
        if let Some(actors) = &self.actors {
            actors.pool().pause();
        }
    }

    /// Lets the process's own actors begin or go on, if the learner has caught up.
    fn resume_actors(&mut self) -> Result<()> {
        if self.learner.steps_owed() > self.allowed_backlog() / 2 || self.learner.is_importing() {
            return Ok(());
        }
        let Some(actors) = &mut self.actors else { return Ok(()) };
        // Play begins only once the stored games are counted, so that a resumed budget is still spent to the game.
        if self.has_unread_shards && (actors.is_in_lockstep() || !actors.has_begun()) {
            return Ok(());
        }
        let budget = self.learner.budget();
        let games_left = match budget.limit {
            Limit::Games(games) => Some(games.saturating_sub(budget.games)),
            _ => None,
        };
        actors.play(&self.run.store, games_left, &self.run.events)
    }

    fn check_strength(&mut self) -> Result<()> {
        let steps = self.learner.status().steps;
        if !self.strength.is_due(steps) {
            return Ok(());
        }
        let time_left = self.time_left();
        if self.is_budget_spent() {
            return Ok(());
        }
        self.pause_actors();
        if let Some(results) = self.strength.check(steps, &mut self.stop, time_left)? {
            self.recorder.set_strength(&results, G::SCORING);
            self.reporter.set_strength(results);
        } else if self.strength.never_fits() {
            self.run.events.warn(
                "a strength check does not fit in strength.share of the budget, and was given up; \
                 lower strength.games or strength.simulations",
            );
        }
        Ok(())
    }

    fn end_iteration(&mut self) -> Result<()> {
        let games = self.run.config.games_per_iteration;
        let whole_iterations = if self.counts_games() { 1 } else { self.learner.iteration_games() / games };
        let model = self.learner.end_iteration(whole_iterations * games)?;
        self.checkpointed_at = Instant::now();
        self.schedule.mark_stored(self.learner.status().steps);
        let gate_result = self.judge(model.clone())?;
        self.serve(model);
        self.recorder.store_stats(&self.learner)?;

        // The caller may open the model as soon as it has the event.
        let event = self.reporter.iteration_event(self.learner.status(), gate_result);
        let events = self.run.events.clone();
        Ok(self.learner.when_stored(move || events.send(event))?)
    }

    /// Keeps a model at the end of each part of the budget. That of the last part is kept as the session closes.
    fn keep_model_if_due(&mut self) -> Result<()> {
        let parts_ended = self.ended_parts_of_budget();
        if parts_ended <= self.parts_ended || self.is_budget_spent() {
            return Ok(());
        }
        self.parts_ended = parts_ended;
        let model = self.learner.keep_model()?;
        self.schedule.mark_stored(self.learner.status().steps);
        self.recorder.set_kept_model(model.version);
        self.serve(model);
        let workers = self.update_pace(usize::MAX)?;
        self.recorder.record(&self.learner, &workers)
    }

    /// Plays the gate's match that an earlier start of the run left unfinished, if there is one.
    fn judge_waiting_challenger(&mut self) -> Result<()> {
        let Some(candidate) = self.learner.challenger()? else { return Ok(()) };
        if let Some(result) = self.judge(candidate)? {
            self.run.events.send(Event::LateGateResult(result));
        }
        Ok(())
    }

    /// Puts a model to the gate, if the run has one.
    fn judge(&mut self, candidate: Model) -> Result<Option<GateResult>> {
        let time_left = self.time_left();
        let Some(gatekeeper) = &mut self.gatekeeper else { return Ok(None) };
        if let Some(actors) = &self.actors {
            actors.pool().pause();
        }
        let result = gatekeeper.challenge(candidate.clone(), &mut self.learner, &mut self.stop, time_left)?;
        self.serve(candidate);
        Ok(Some(result))
    }

    /// Passes new weights on to this process's engines and to the store, as far as that is due.
    fn publish(&mut self) -> Result<()> {
        let steps = self.learner.status().steps;
        let must_wait = self.schedule.is_cooling_down() && !self.is_in_lockstep();
        if self.schedule.is_stored(steps) || must_wait {
            return Ok(());
        }
        let began = Instant::now();
        // In lockstep nothing may depend on the clock, not even a model's version.
        let plays_alone = self.plays_alone && !self.is_in_lockstep();
        let is_due = self.schedule.store_is_due(self.learner.budget().seconds, plays_alone);
        let stores_now = is_due && !self.learner.is_storing()?;
        let newest = if stores_now {
            self.schedule.mark_stored(steps);
            self.learner.publish()?
        } else if self.schedule.is_served(steps) {
            return Ok(());
        } else {
            self.learner.model()?
        };
        self.serve(newest);
        self.schedule.start_cooldown(began);
        Ok(())
    }

    /// Gives this process's engines the newest model, or with a gate the last promoted one.
    fn serve(&mut self, newest: Model) {
        let model = self.gatekeeper.as_ref().map_or(newest, Gatekeeper::incumbent);
        if let Some(actors) = &self.actors {
            actors.set_model(&model);
        }
        self.engine.set_model(model);
        self.schedule.mark_served(self.learner.status().steps);
    }

    /// Stores the status, the metrics and a checkpoint, as far as each is due. While an upload is under way the status
    /// and the checkpoint wait, so that they never pile up behind it.
    fn store_progress(&mut self) -> Result<()> {
        let is_uploading = self.learner.is_storing()?;
        if self.pace.time_since_measured() >= STATUS_GAP {
            let point_is_due = self.recorder.is_due(&self.learner);
            let workers = self.update_pace(if point_is_due { usize::MAX } else { WORKERS_SAMPLED })?;
            let is_standing_by = !self.has_workers && !self.counts_games() && self.learner.steps_owed() == 0;
            self.reporter.set_standing_by(is_standing_by);
            if !is_uploading {
                self.learner.store_status()?;
            }
            self.recorder.store_stats(&self.learner)?;
            if point_is_due {
                self.recorder.record(&self.learner, &workers)?;
            }
        }
        if self.checkpointed_at.elapsed() > CHECKPOINT_GAP && !is_uploading {
            self.learner.checkpoint()?;
            self.checkpointed_at = Instant::now();
        }
        Ok(())
    }
}
