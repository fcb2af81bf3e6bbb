//! How a session ends: its last shards, its last model and checkpoint, and the final strength check.

use std::time::{Duration, Instant};

use game_rules::Game;
use replay::{WorkerId, WorkerReport};

use super::state::{HELD_OUT_SAMPLES, IDLE_WAIT, Session};
use crate::error::Result;
use crate::event::{Ending, Summary};
use crate::stop_listener::StopListener;
use crate::train::local_actors::LocalActors;

/// The longest wait for workers' last shards. Any that come later are taken in at the next start.
const LAST_SHARDS_WAIT: Duration = Duration::from_secs(10);

impl<G: Game> Session<'_, G> {
    /// Ends the actors and leaves the run whole. `trained` is how the learner's loop ended.
    pub fn close(mut self, trained: Result<()>) -> Result<Summary> {
        let workers = trained.and_then(|()| self.update_pace(usize::MAX));
        // The actors' games are stored even after a failure of the learner. Its weights are then not to be trusted,
        // so the last checkpoint stands.
        let played = self.actors.as_mut().map_or(Ok(()), LocalActors::finish);
        self.forward_warnings();
        let workers = workers?;

        let is_spent = self.is_budget_spent();
        let is_stopped = self.stop.should_stop()?;
        let workers_end_too = is_spent || self.stop.is_requested()?;
        if is_spent {
            self.run.store.request_stop()?;
        }
        if is_spent && !is_stopped {
            // That request is for the workers. Only a later one is for this process.
            self.stop = StopListener::new(&self.run.store, self.run.store.stops()?, &self.run.cancel);
        }

        let has_unlearnt_imports = self.learner.is_importing() && self.learner.steps_owed() > 0;
        // A budget of games leaves the last shards in the store until their turn.
        if played.is_ok() && !self.counts_games() {
            self.take_last_shards(if workers_end_too { &workers } else { &[] })?;
        }
        let model = self.learner.suspend()?;
        self.forward_warnings();
        played?;

        self.measure_losses(4 * HELD_OUT_SAMPLES)?;
        self.recorder.set_kept_model(model.version);
        self.engine.set_model(model);
        let owes_gate_match = is_stopped && self.learner.challenger()?.is_some();
        let strength = if is_spent && !owes_gate_match { self.strength.final_check(&mut self.stop)? } else { None };
        let ending = if strength.is_some() { Ending::Finished } else { Ending::Interrupted };

        let strength = strength.unwrap_or_default();
        self.recorder.set_strength(&strength, G::SCORING);
        self.recorder.record(&self.learner, &workers)?;
        self.recorder.store_stats(&self.learner)?;
        self.reporter.set_strength(strength);
        // This comes last, so that a finished budget always has its closing point among the metrics.
        if ending == Ending::Finished {
            self.learner.finish_budget()?;
            self.warn_of_what_was_not_learnt(has_unlearnt_imports);
        }
        Ok(self.reporter.summary(ending, self.learner.status(), self.actors.as_ref().map(LocalActors::pool)))
    }

    /// Takes in what the process's own actors have left, and what `others` leave as they end.
    fn take_last_shards(&mut self, others: &[WorkerReport]) -> Result<()> {
        let mut ending: Vec<WorkerId> = others.iter().map(|report| report.worker).collect();
        if let Some(actors) = &self.actors {
            ending.extend(actors.pool().reports().iter().map(|(report, _)| report.worker));
        }
        let began = Instant::now();
        let is_late = || began.elapsed() >= LAST_SHARDS_WAIT;

        // A worker that has already left has no report, so its last shard is found only by a look after the reports.
        self.learner.poll_now()?;
        while !is_late() && !self.learner.is_importing() {
            let has_unread_shards = self.learner.ingest_until(|_| is_late())?;
            if has_unread_shards {
                continue;
            }
            if ending.iter().all(|&worker| self.learner.is_done_with(worker)) {
                break;
            }
            std::thread::sleep(IDLE_WAIT);
        }
        Ok(())
    }

    fn warn_of_what_was_not_learnt(&self, has_unlearnt_imports: bool) {
        let events = &self.run.events;
        if self.learner.budget().steps == 0 {
            let model = if self.learner.status().steps == 0 { "untrained" } else { "unchanged" };
            let batch_size = self.run.config.training.batch_size;
            events.warn(format!(
                "the budget ran out before the first training step, so the model is {model}; \
                 a step takes a batch of {batch_size} samples, so give it more games or more time"
            ));
        }
        if has_unlearnt_imports {
            events.warn("the budget ran out before all imported games were learnt from; the next goes on with them");
        }
    }
}
