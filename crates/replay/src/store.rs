use std::fmt;
use std::path::Path;
use std::sync::Arc;

use futures::executor::block_on;
use game_rules::ModelVersion;
use object_store::local::LocalFileSystem;
use object_store::memory::InMemory;
use object_store::{ObjectStore, ObjectStoreExt, PutMode};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::damaged;
use crate::{ReplayError, RunStatus, ShardId, WorkerId};

const STATUS_FORMAT: u32 = 1;

/// Something that a run stores. It displays as its path within the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Item {
    /// The configuration, after this many changes.
    Config(u32),
    /// A worker's claim on its number.
    Worker(WorkerId),
    /// Games.
    Shard(ShardId),
    /// A model file.
    Model(ModelVersion),
    /// The trainer's whole state, after this many earlier checkpoints.
    Checkpoint(u64),
    /// The [`RunStatus`]: the only item that is ever replaced.
    Status,
}

impl fmt::Display for Item {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Config(revision) => write!(formatter, "config/{revision:06}.ron"),
            Self::Worker(worker) => write!(formatter, "workers/{:06}.json", worker.0),
            Self::Shard(shard) => write!(formatter, "shards/{shard}.shard"),
            Self::Model(version) => write!(formatter, "models/{:08}.safetensors", version.0),
            Self::Checkpoint(number) => write!(formatter, "checkpoints/{number:08}.safetensors"),
            Self::Status => formatter.write_str("status.json"),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredStatus {
    format: u32,
    checksum: String,
    status: serde_json::Value,
}

/// Everything that a run keeps. Each item appears whole or not at all.
#[derive(Clone, Debug)]
pub struct RunStore {
    objects: Arc<dyn ObjectStore>,
    address: String,
}

impl RunStore {
    /// The run in a folder that exists.
    pub fn open(folder: &Path) -> Result<Self, ReplayError> {
        let address = folder.display().to_string();
        let failure = |cause: String| ReplayError::Store { action: "open the run", what: address.clone(), cause };
        std::fs::read_dir(folder).map_err(|error| failure(error.to_string()))?;
        let objects = LocalFileSystem::new_with_prefix(folder).map_err(|error| failure(error.to_string()))?;
        Ok(Self { objects: Arc::new(objects.with_fsync(true)), address })
    }

    /// The run in a folder, which is made if need be.
    pub fn create(folder: &Path) -> Result<Self, ReplayError> {
        let failure = |error: std::io::Error| ReplayError::Store {
            action: "make the folder",
            what: folder.display().to_string(),
            cause: error.to_string(),
        };
        std::fs::create_dir_all(folder).map_err(failure)?;
        Self::open(folder)
    }

    /// An empty run that lasts as long as its clones.
    pub fn in_memory() -> Self {
        Self { objects: Arc::new(InMemory::new()), address: "memory".to_owned() }
    }

    /// Where an item is, for people.
    pub fn address_of(&self, item: impl fmt::Display) -> String {
        format!("{}/{item}", self.address.trim_end_matches('/'))
    }

    fn failure(&self, action: &'static str, item: impl fmt::Display, cause: impl ToString) -> ReplayError {
        ReplayError::Store { action, what: self.address_of(item), cause: cause.to_string() }
    }

    /// An item's bytes, if it is there.
    pub fn read(&self, item: Item) -> Result<Option<Vec<u8>>, ReplayError> {
        match block_on(async { self.objects.get(&item.to_string().into()).await?.bytes().await }) {
            Ok(bytes) => Ok(Some(bytes.into())),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(self.failure("read", item, error)),
        }
    }

    /// Writes an item unless it is there, and says whether it did.
    pub fn claim(&self, item: Item, bytes: Vec<u8>) -> Result<bool, ReplayError> {
        match block_on(self.objects.put_opts(&item.to_string().into(), bytes.into(), PutMode::Create.into())) {
            Ok(_) => Ok(true),
            Err(object_store::Error::AlreadyExists { .. }) => Ok(false),
            Err(error) => Err(self.failure("write", item, error)),
        }
    }

    /// Writes a new item.
    pub fn write(&self, item: Item, bytes: Vec<u8>) -> Result<(), ReplayError> {
        let written = self.claim(item, bytes)?;
        written.then_some(()).ok_or_else(|| self.failure("write", item, "another process is writing to this run"))
    }

    /// Removes an item, if it is there.
    pub fn delete(&self, item: Item) -> Result<(), ReplayError> {
        match block_on(self.objects.delete(&item.to_string().into())) {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(self.failure("delete", item, error)),
        }
    }

    /// The numbers of the files in a folder, in order.
    fn numbers<T: std::str::FromStr + Ord>(&self, folder: &str) -> Result<Vec<T>, ReplayError> {
        let listing = block_on(self.objects.list_with_delimiter(Some(&folder.into())));
        let objects = listing.map_err(|error| self.failure("list", folder, error))?.objects;
        let mut numbers: Vec<T> =
            objects.iter().filter_map(|object| object.location.filename()?.split('.').next()?.parse().ok()).collect();
        numbers.sort();
        numbers.dedup();
        Ok(numbers)
    }

    /// The revisions of the configuration, oldest first.
    pub fn configs(&self) -> Result<Vec<u32>, ReplayError> {
        self.numbers("config")
    }

    /// The stored models, oldest first.
    pub fn models(&self) -> Result<Vec<ModelVersion>, ReplayError> {
        Ok(self.numbers("models")?.into_iter().map(ModelVersion).collect())
    }

    /// The stored checkpoints, oldest first.
    pub fn checkpoints(&self) -> Result<Vec<u64>, ReplayError> {
        self.numbers("checkpoints")
    }

    /// Every worker that has joined, oldest first.
    pub fn workers(&self) -> Result<Vec<WorkerId>, ReplayError> {
        Ok(self.numbers("workers")?.into_iter().map(WorkerId).collect())
    }

    /// A worker's stored shards, oldest first. It lists them all, which a trainer never needs to.
    pub fn shards(&self, worker: WorkerId) -> Result<Vec<ShardId>, ReplayError> {
        let sequences = self.numbers(&format!("shards/{:06}", worker.0))?;
        Ok(sequences.into_iter().map(|sequence| ShardId { worker, sequence }).collect())
    }

    /// Takes a worker's number that no other has had or will get.
    pub fn join(&self) -> Result<WorkerId, ReplayError> {
        self.claim_worker(serde_json::json!({ "format": 1 }))
    }

    /// The same for shards of a game that were not made by self-play. The trainer learns from them first.
    pub fn join_as_import(&self, game: &str) -> Result<WorkerId, ReplayError> {
        self.claim_worker(serde_json::json!({ "format": 1, "imports": game }))
    }

    /// The game that a worker imported, if it is an import.
    pub fn imported_game(&self, worker: WorkerId) -> Result<Option<String>, ReplayError> {
        let claim = self.read(Item::Worker(worker))?.unwrap_or_default();
        Ok(serde_json::from_slice::<serde_json::Value>(&claim).unwrap_or_default()["imports"]
            .as_str()
            .map(str::to_owned))
    }

    fn claim_worker(&self, claim: serde_json::Value) -> Result<WorkerId, ReplayError> {
        let mut worker = WorkerId(self.workers()?.last().map_or(0, |last| last.0 + 1));
        while !self.claim(Item::Worker(worker), claim.to_string().into_bytes())? {
            worker.0 += 1;
        }
        Ok(worker)
    }

    /// The status, once a trainer has published one.
    pub fn status(&self) -> Result<Option<RunStatus>, ReplayError> {
        let Some(bytes) = self.read(Item::Status)? else { return Ok(None) };
        let stored: StoredStatus = serde_json::from_slice(&bytes).map_err(damaged)?;
        if stored.format > STATUS_FORMAT {
            return Err(ReplayError::NewerFormat(stored.format));
        }
        if stored.checksum != checksum(&stored.status) {
            return Err(damaged("its checksum is wrong"));
        }
        serde_json::from_value(stored.status).map_err(damaged)
    }

    /// Replaces the status.
    pub fn set_status(&self, status: &RunStatus) -> Result<(), ReplayError> {
        let status = serde_json::to_value(status).map_err(damaged)?;
        let bytes = serde_json::to_vec(&StoredStatus { format: STATUS_FORMAT, checksum: checksum(&status), status })
            .map_err(damaged)?;
        let written = block_on(self.objects.put(&Item::Status.to_string().into(), bytes.into()));
        written.map(drop).map_err(|error| self.failure("write", Item::Status, error))
    }
}

fn checksum(status: &serde_json::Value) -> String {
    format!("{:016x}", xxh3_64(status.to_string().as_bytes()))
}
