//! Lists the numbered items of a run.

use std::str::FromStr;

use game_rules::ModelVersion;

use super::{Item, RunStore};
use crate::{ReplayError, ShardId, WorkerId};

impl RunStore {
    /// The numbers of the stored items of one kind, in order. `item_of` gives the item of that kind with a number.
    /// Other files in their folder are ignored.
    pub(super) fn numbers<T>(&self, item_of: impl Fn(T) -> Item) -> Result<Vec<T>, ReplayError>
    where
        T: FromStr + Default + Ord + Copy,
    {
        // All items of a kind are in one folder, so any of them shows which it is.
        let example_path = item_of(T::default()).to_string();
        let folder = example_path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let names = self.request("list", folder, |backend| backend.names(folder))?;

        let mut numbers = Vec::new();
        for name in names {
            let stem = name.split('.').next().unwrap_or_default();
            if let Ok(number) = stem.parse()
                && item_of(number).to_string() == format!("{folder}/{name}")
            {
                numbers.push(number);
            }
        }
        numbers.sort();
        Ok(numbers)
    }

    /// The revisions of the configuration, oldest first.
    pub fn configs(&self) -> Result<Vec<u32>, ReplayError> {
        self.numbers(Item::Config)
    }

    /// The stored models, oldest first.
    pub fn models(&self) -> Result<Vec<ModelVersion>, ReplayError> {
        let numbers = self.numbers(|version| Item::Model(ModelVersion(version)))?;
        Ok(numbers.into_iter().map(ModelVersion).collect())
    }

    /// The stored checkpoints, oldest first.
    pub fn checkpoints(&self) -> Result<Vec<u64>, ReplayError> {
        self.numbers(Item::Checkpoint)
    }

    /// Every worker that has joined, oldest first.
    pub fn workers(&self) -> Result<Vec<WorkerId>, ReplayError> {
        let numbers = self.numbers(|worker| Item::Worker(WorkerId(worker)))?;
        Ok(numbers.into_iter().map(WorkerId).collect())
    }

    /// A worker's stored shards, oldest first. This lists the worker's whole folder, so it is too costly for polling.
    pub fn shards(&self, worker: WorkerId) -> Result<Vec<ShardId>, ReplayError> {
        let id_of = |sequence| ShardId { worker, sequence };
        let numbers = self.numbers(|sequence| Item::Shard(id_of(sequence)))?;
        Ok(numbers.into_iter().map(id_of).collect())
    }

    /// All stored shards, worker by worker, and each worker's from the oldest on.
    pub fn all_shards(&self) -> Result<Vec<ShardId>, ReplayError> {
        let mut shards = Vec::new();
        for worker in self.workers()? {
            shards.extend(self.shards(worker)?);
        }
        Ok(shards)
    }

    /// The number of the newest trainer, if there has been one.
    pub(crate) fn last_trainer(&self) -> Result<Option<u32>, ReplayError> {
        Ok(self.numbers(Item::Trainer)?.last().copied())
    }
}
