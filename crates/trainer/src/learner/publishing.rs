//! What the learner stores: models, the status and checkpoints.

use evaluator::Model;
use game_rules::Game;
use network::ModelFile;
use replay::{Pace, Split};

use crate::checkpoint_store::Lifetime;
use crate::state::LearnerState;
use crate::{Checkpoint, Learner, TrainerError};

/// This many of the newest temporary models stay stored, so that a worker that has just read the status still finds the
/// model that it names.
const RECENT_MODELS: usize = 3;
/// The number of samples on which weights must give a finite loss before they are stored.
const DIVERGENCE_CHECK_SAMPLES: usize = 32;

impl<G: Game> Learner<G> {
    /// The weights as they are now, as the model that [`publish`](Self::publish) would store next.
    pub fn model(&self) -> Result<Model, TrainerError> {
        self.check_not_diverged()?;
        let network = self.optimiser.network().clone();
        let mut file = ModelFile::new(network, self.checkpoints.next_model(), self.optimiser.weights()?);
        file.rules = self.course.rules.clone();
        Ok(file.to_model()?)
    }

    /// From now on, models, checkpoints and the status are stored on another thread, in order, so that steps do not
    /// wait for a slow link. A failure to store is then reported by a later call.
    pub fn store_in_background(&mut self) -> Result<(), TrainerError> {
        self.checkpoints.uploader.move_to_background()
    }

    /// Whether anything is still being stored in the background.
    pub fn is_storing(&mut self) -> Result<bool, TrainerError> {
        self.checkpoints.uploader.is_busy()
    }

    /// Calls `announce` once all that has been published so far is in the store.
    pub fn when_stored(&mut self, announce: impl FnOnce() + Send + 'static) -> Result<(), TrainerError> {
        self.checkpoints.uploader.submit(|_store| {
            announce();
            Ok(())
        })
    }

    /// Stores the current weights as the newest model. It is temporary, and is deleted after a few more have come.
    pub fn publish(&mut self) -> Result<Model, TrainerError> {
        self.store_model(Lifetime::Temporary)
    }

    /// Stores a checkpoint, and the current weights as a model that is never deleted.
    pub fn keep_model(&mut self) -> Result<Model, TrainerError> {
        self.store_model_and_checkpoint(Lifetime::Permanent)
    }

    /// Sets the measurements that the next status carries.
    pub fn set_pace(&mut self, pace: Pace) {
        self.counters.status.pace = pace;
    }

    /// Sets the revision of the run's configuration that the status names as the one in use.
    pub fn set_config_revision(&mut self, revision: u32) {
        self.counters.status.config_revision = revision;
    }

    /// Stores the run's status, with no new model.
    pub fn store_status(&mut self) -> Result<(), TrainerError> {
        self.counters.status.progress = self.progress();
        let status = self.counters.status.clone();
        self.checkpoints.uploader.submit(move |store| store.set_status(&status))
    }

    /// Ends an iteration of `games` games with a model that is kept, and a checkpoint. Older iterations' models are
    /// thinned out, as [`Retention`](crate::Retention) says. If promotion is gated, the model is the challenger.
    pub fn end_iteration(&mut self, games: u64) -> Result<Model, TrainerError> {
        self.counters.end_iteration(games);
        let is_gated = self.counters.status.promoted.is_some();
        self.counters.challenger = if is_gated { Some(self.checkpoints.next_model()) } else { None };
        let model = self.store_model_and_checkpoint(Lifetime::Iteration(self.counters.status.iterations))?;

        // Thinning comes after the checkpoint, so the checkpoint still lists these models. If the process dies now, the
        // next one deletes them.
        self.checkpoints.thin_iteration_models(self.counters.status.promoted)?;
        Ok(model)
    }

    /// Leaves the run as it should stand while nothing trains. It stores a checkpoint and a permanent model of the
    /// current weights, and deletes the temporary models. The next start continues the budget, even if it is spent.
    pub fn suspend(&mut self) -> Result<Model, TrainerError> {
        let model = self.keep_model()?;
        self.checkpoints.prune_temporary_models(0)?;
        self.checkpoints.uploader.flush()?;
        Ok(model)
    }

    /// Records that a spent budget has nothing left to do, so that the next start begins a new one.
    pub fn finish_budget(&mut self) -> Result<(), TrainerError> {
        self.counters.budget_is_open = false;
        self.checkpoint()?;
        self.checkpoints.uploader.flush()
    }

    /// Does the work of both [`suspend`](Self::suspend) and [`finish_budget`](Self::finish_budget).
    pub fn close(&mut self) -> Result<Model, TrainerError> {
        self.counters.budget_is_open = false;
        self.suspend()
    }

    /// Stores all that is needed to go on exactly from here.
    pub fn checkpoint(&mut self) -> Result<(), TrainerError> {
        self.check_not_diverged()?;
        let state = LearnerState {
            counters: self.counters.clone(),
            cursors: self.reader.cursors().clone(),
            pending_deletes: self.checkpoints.pending_deletes().clone(),
            window: self.window.contents(),
        };
        let network = self.optimiser.network().clone();
        let checkpoint = Checkpoint { network, state, adamw: self.optimiser.snapshot()? };
        self.checkpoints.add_checkpoint(checkpoint.into_bytes()?)
    }

    pub(super) fn store_model_and_checkpoint(&mut self, lifetime: Lifetime) -> Result<Model, TrainerError> {
        let model = self.store_model(lifetime)?;
        self.checkpoint()?;
        Ok(model)
    }

    /// Stores the current weights, and then the status that names them.
    fn store_model(&mut self, lifetime: Lifetime) -> Result<Model, TrainerError> {
        let model = self.model()?;
        self.checkpoints.add_model(model.bytes.clone(), lifetime)?;
        self.counters.status.model_version = model.version;
        self.store_status()?;
        self.checkpoints.prune_temporary_models(RECENT_MODELS)?;
        Ok(model)
    }

    /// Fails if a step's loss was not finite, or if the last step has left weights whose loss is not.
    fn check_not_diverged(&self) -> Result<(), TrainerError> {
        // Reading the steps' losses fails if they are not finite.
        self.optimiser.losses()?;

        match self.measure_losses(Split::Training, DIVERGENCE_CHECK_SAMPLES)? {
            Some(losses) if !losses.total().is_finite() => Err(TrainerError::Diverged),
            _ => Ok(()),
        }
    }
}
