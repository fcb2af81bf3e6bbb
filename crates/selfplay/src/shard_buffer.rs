//! Collects finished games, and decides when they make a shard.

use std::time::{Duration, Instant};

use game_rules::Game;
use replay::{GameRecord, ReplayError, Shard, ShardWriter};

use crate::Job;

/// The longest that a finished game waits to be stored.
const MAX_SHARD_AGE: Duration = Duration::from_secs(10);
/// The size of a worker's first shards. They are small so that learning starts at once.
const FIRST_SHARD_SAMPLES: usize = 256;
/// Later shards have the worker's samples so far divided by this, up to the configured size.
const SHARD_GROWTH_DIVISOR: usize = 16;

/// The games that a worker has finished but not yet stored.
pub(crate) struct ShardBuffer<G: Game> {
    shard: Shard<G>,
    /// The samples in `shard`. A game with none counts as one, because it still takes up room.
    samples: usize,
    stored_samples: usize,
    games_seen: u64,
    last_write: Instant,
}

impl<G: Game> ShardBuffer<G> {
    pub fn new() -> Self {
        Self { shard: Shard::new(Vec::new()), samples: 0, stored_samples: 0, games_seen: 0, last_write: Instant::now() }
    }

    pub fn push(&mut self, record: GameRecord<G>) {
        self.samples += record.samples().max(1);
        self.games_seen += 1;
        self.shard.games.push(record);
    }

    /// The number of games that it holds.
    pub fn len(&self) -> usize {
        self.shard.games.len()
    }

    pub fn is_empty(&self) -> bool {
        self.shard.games.is_empty()
    }

    /// The number of games that it has ever been given.
    pub fn games_seen(&self) -> u64 {
        self.games_seen
    }

    /// Whether any games that it holds should be stored now.
    pub fn is_due(&self, job: &Job<G>) -> bool {
        let grown_size = (self.stored_samples / SHARD_GROWTH_DIVISOR).max(FIRST_SHARD_SAMPLES);
        let is_full = self.samples >= grown_size.min(job.config.shard_samples);
        let ends_iteration = self.games_seen.is_multiple_of(job.games_per_iteration);
        let ends_job = Some(self.games_seen) == job.games;
        let is_old = !job.lockstep && self.last_write.elapsed() > MAX_SHARD_AGE;
        is_full || ends_iteration || ends_job || is_old
    }

    /// Stores its games as one shard, and is then empty.
    pub fn write_to(&mut self, writer: &mut ShardWriter) -> Result<(), ReplayError> {
        writer.write(&self.shard)?;
        self.shard.games.clear();
        self.stored_samples += self.samples;
        self.samples = 0;
        self.last_write = Instant::now();
        Ok(())
    }
}
