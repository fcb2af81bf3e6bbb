//! Stores models and checkpoints, and deletes what the run no longer needs.
//!
//! A shard goes once neither of the last two checkpoints has it in its window, so either can be resumed whole. What
//! is due to go is itself in the checkpoint, so a crash leaves nothing behind for good.

use game_rules::ModelVersion;
use replay::{Item, ReplayError, RunStore, ShardId};
use serde::{Deserialize, Serialize};

use crate::Retention;

/// The checkpoints that a run keeps, so that one damaged file loses little.
const KEPT_CHECKPOINTS: usize = 2;

/// What is stored only for a while.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Stock {
    /// `None` until a model has been stored.
    next_model: Option<ModelVersion>,
    /// The models that are not to be kept, oldest first.
    passing_models: Vec<ModelVersion>,
    /// The shards that left the window before the last checkpoint, and those that have since.
    departed: [Vec<ShardId>; 2],
}

pub(crate) struct Shelf {
    store: RunStore,
    retention: Retention,
    pub stock: Stock,
}

impl Shelf {
    /// Takes over from a checkpoint. `models` are those that were stored at the start. Any that came after the newest
    /// checkpoint were only passing, but after an older one they may be an iteration's.
    pub fn open(
        store: RunStore,
        retention: Retention,
        mut stock: Stock,
        models: &[ModelVersion],
        newest: bool,
    ) -> Self {
        let later = models.iter().filter(|&&model| newest && stock.next_model.is_some_and(|next| model >= next));
        stock.passing_models.extend(later);
        stock.next_model = stock.next_model.max(models.last().map(|last| ModelVersion(last.0.saturating_add(1))));
        let older = std::mem::take(&mut stock.departed[1]);
        stock.departed[0].extend(older);
        Self { store, retention, stock }
    }

    pub fn next_model(&self) -> ModelVersion {
        self.stock.next_model.unwrap_or_default()
    }

    pub fn add_model(&mut self, bytes: &[u8], keep: bool) -> Result<(), ReplayError> {
        let version = self.next_model();
        self.store.write(Item::Model(version), bytes)?;
        self.stock.next_model = Some(ModelVersion(version.0.saturating_add(1)));
        self.stock.passing_models.extend((!keep).then_some(version));
        Ok(())
    }

    /// Deletes all but the newest `left` of the models that are not kept.
    pub fn prune_models(&mut self, left: usize) -> Result<(), ReplayError> {
        let passing = &mut self.stock.passing_models;
        self.store.delete(&passing.drain(..passing.len().saturating_sub(left)).map(Item::Model).collect::<Vec<_>>())
    }

    pub fn depart(&mut self, shards: Vec<ShardId>) {
        if !self.retention.shards {
            self.stock.departed[1].extend(shards);
        }
    }

    /// Stores a checkpoint, which holds the present stock, and deletes what that makes needless.
    pub fn add_checkpoint(&mut self, bytes: &[u8]) -> Result<(), ReplayError> {
        let earlier = self.store.checkpoints()?;
        self.store.write(Item::Checkpoint(earlier.last().map_or(0, |last| last.saturating_add(1))), bytes)?;
        let old = earlier.into_iter().rev().skip(KEPT_CHECKPOINTS - 1).filter(|_| !self.retention.checkpoints);
        self.store.delete(&old.map(Item::Checkpoint).collect::<Vec<_>>())?;
        let [needless, recent] = std::mem::take(&mut self.stock.departed);
        self.stock.departed[0] = recent;
        let needless = needless.into_iter().filter(|_| !self.retention.shards);
        self.store.delete(&needless.map(Item::Shard).collect::<Vec<_>>())
    }
}
