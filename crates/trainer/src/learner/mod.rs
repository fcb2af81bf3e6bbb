//! The learner. This file opens one and keeps its budget. Its other jobs each have a file.

mod gating;
mod ingesting;
mod publishing;
mod stepping;

use std::time::Duration;

use encoding::Spec;
use game_rules::Game;
use network::Network;
use replay::{GameStats, RunStatus, RunStore, ShardId, ShardReader, Window};

use crate::checkpoint_store::CheckpointStore;
use crate::resume::{StartingPoint, find_starting_point};
use crate::state::{LearnerState, RunCounters};
use crate::{Budget, Checkpoint, Course, Limit, Optimiser, TrainerError};

/// How long a worker may give no sign of life before the learner checks whether it has ended.
const WORKER_SILENCE: Duration = Duration::from_secs(60);

/// The trainer of a run. It reads the shards of self-play into a replay window, trains on samples from that window, and
/// stores models and checkpoints.
pub struct Learner<G: Game> {
    store: RunStore,
    course: Course<G>,
    spec: Spec,
    window: Window<G>,
    optimiser: Optimiser,
    counters: RunCounters,
    reader: ShardReader,
    checkpoints: CheckpointStore,
    /// Whether steps are still due on the imported shard that was read last.
    importing: bool,
    /// The warnings that have not been taken yet.
    warnings: Vec<String>,
}

impl<G: Game> Learner<G> {
    /// Goes on from the run's newest sound checkpoint, or starts the run. If other processes can reach the run, `store`
    /// should be that of a [`replay::Lease`].
    pub fn open(store: RunStore, course: Course<G>) -> Result<Self, TrainerError> {
        let (mut learner, shards) = Self::from_checkpoint(store, course)?;
        learner.refill_window(&shards, || false)?;
        Ok(learner)
    }

    /// Like [`open`](Self::open), but it gives up and returns `None` once `should_stop` is true. Reading a large window
    /// back can take minutes.
    pub fn open_until(
        store: RunStore,
        course: Course<G>,
        should_stop: impl Fn() -> bool,
    ) -> Result<Option<Self>, TrainerError> {
        let (mut learner, shards) = Self::from_checkpoint(store, course)?;
        let is_complete = learner.refill_window(&shards, should_stop)?;
        Ok(is_complete.then_some(learner))
    }

    /// A learner with an empty window, and the shards that belong in that window.
    fn from_checkpoint(store: RunStore, course: Course<G>) -> Result<(Self, Vec<ShardId>), TrainerError> {
        course.check()?;
        let spec = course.encoder.spec();
        let last_model = store.models()?.pop();
        let network = Network::new(spec.clone(), course.architecture)?;

        let first_weights = || match &course.start_from {
            Some(model) if *model.network.spec() == spec => Ok(model.grow(course.architecture, course.seed)?.weights),
            Some(_) => Err(TrainerError::Setting("the model to start from has another encoder".to_owned())),
            None => Ok(network.initial_weights(course.seed)),
        };
        let StartingPoint { checkpoint, warnings } = find_starting_point(&store, &network, first_weights)?;
        let Checkpoint { state, adamw, .. } = checkpoint;
        let LearnerState { counters, cursors, pending_deletes, window: (evicted_samples, shards) } = state;

        let learner = Self {
            optimiser: Optimiser::resume(network, adamw, course.training.clone(), course.device, course.threads)?,
            window: Window::new(course.window.clone(), evicted_samples),
            reader: ShardReader::new(store.clone(), cursors, WORKER_SILENCE),
            checkpoints: CheckpointStore::open(store.clone(), course.retention, pending_deletes, last_model),
            importing: false,
            store,
            course,
            spec,
            counters,
            warnings,
        };
        Ok((learner, shards))
    }

    /// Sets the budget, and returns whether it continues an interrupted one.
    ///
    /// An interrupted budget continues if it has the same limit. Otherwise a new one starts, and the learning rate
    /// warms up again. A budget counts as interrupted until it is both spent and [finished](Self::finish_budget).
    pub fn begin_budget(&mut self, limit: Limit) -> bool {
        let was_interrupted = self.progress() < 1.0 || self.counters.budget_is_open;
        let continues = was_interrupted && self.counters.budget.limit == limit;
        if !continues {
            self.counters.budget = Budget::new(limit);
            self.counters.iteration_start = self.counters.status.games;
        }
        self.counters.budget_is_open = true;
        continues
    }

    /// Counts wall time against the budget.
    pub fn spend(&mut self, seconds: f64) {
        self.counters.budget.seconds += seconds;
        self.counters.status.seconds += seconds;
    }

    /// Counts wall time that is not charged to the budget.
    pub fn spend_idle(&mut self, seconds: f64) {
        self.counters.status.seconds += seconds;
    }

    /// The budget, and how much of it is spent.
    pub fn budget(&self) -> &Budget {
        &self.counters.budget
    }

    /// The share of the budget that is spent.
    pub fn progress(&self) -> f64 {
        self.counters.budget.progress(self.steps_owed())
    }

    /// The run's counters, as the next stored status will have them.
    pub fn status(&self) -> &RunStatus {
        &self.counters.status
    }

    /// The games that have been taken in during this iteration.
    pub fn iteration_games(&self) -> u64 {
        self.counters.iteration_games()
    }

    /// How the games of the last finished iteration ended. Until one has finished, it covers the games so far.
    pub fn game_stats(&self) -> &GameStats {
        self.counters.latest_game_stats()
    }

    /// Messages for the user about the files that have been set aside or found missing since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let mut warnings = std::mem::take(&mut self.warnings);
        warnings.extend(self.reader.take_warnings());
        warnings
    }

    /// The optimiser, with the current weights and its timing.
    pub fn optimiser(&self) -> &Optimiser {
        &self.optimiser
    }
}
