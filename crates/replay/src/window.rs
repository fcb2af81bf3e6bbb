//! The replay buffer: a sliding window over a run's most recent games.

use std::collections::VecDeque;
use std::sync::Arc;

use game_rules::rand::RngExt;
use game_rules::{Game, Random, seeded};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::targets::Targets;
use crate::{GameStats, ReplayError, Sample, Shard, ShardId};

/// Its multiples run through all remainders of any smaller number, such as the size of a shard.
const SCATTERING_PRIME: u64 = 2_654_435_761;

/// Which samples are trained on, and how their value targets are made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct WindowConfig {
    /// The window holds the latest samples, and its size is this share of all samples so far. That size is kept
    /// between `least` and `most`.
    pub share: f64,
    /// The window holds at least this many samples, once the run has made that many.
    pub least: u64,
    /// The window holds at most this many samples.
    pub most: u64,
    /// The share of games that are never trained on, and are only used to validate.
    pub held_out: f64,
    /// A value target takes this share from the next position's target, and the rest from the search's value. At 1 it
    /// is the game's result, which is what to use with sampled worlds.
    pub lambda: f32,
}

impl Default for WindowConfig {
    fn default() -> Self {
        Self { share: 0.35, least: 20_000, most: 1_000_000, held_out: 0.02, lambda: 0.7 }
    }
}

/// One of the two sets that whole games are divided into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// Games to train on.
    Training,
    /// Games to validate with.
    HeldOut,
}

/// The samples that one shard adds to one split. A split's samples are numbered in the order that they arrived.
struct Segment<G: Game> {
    /// The number of the first of these samples.
    start: u64,
    targets: Targets<G>,
}

impl<G: Game> Segment<G> {
    /// The number that follows the last of these samples.
    fn end(&self) -> u64 {
        self.start + self.targets.len() as u64
    }
}

/// A shard whose games have been checked and divided between the splits.
struct LoadedShard<G: Game> {
    id: ShardId,
    /// Indexed by [`Split`].
    segments: [Segment<G>; 2],
}

impl<G: Game> LoadedShard<G> {
    fn segment(&self, split: Split) -> &Segment<G> {
        &self.segments[split as usize]
    }
}

/// The replay buffer: the latest games of a run, checked against the rules and ready to sample.
///
/// A clone shares the games with the original, so it is cheap.
#[derive(Clone)]
pub struct Window<G: Game> {
    config: WindowConfig,
    /// Oldest first.
    shards: VecDeque<Arc<LoadedShard<G>>>,
    /// The number of samples added so far, indexed by [`Split`].
    totals: [u64; 2],
    /// A lower bound on the capacity, which overrides the configuration until the next shard is added.
    min_capacity: u64,
}

impl<G: Game> Window<G> {
    /// An empty window, for a run that has already had `earlier` training samples.
    pub fn new(config: WindowConfig, earlier: u64) -> Self {
        Self { config, shards: VecDeque::new(), totals: [earlier, 0], min_capacity: 0 }
    }

    /// Adds a shard, and returns the shards that have now left the window. A shard that breaks the rules is an error,
    /// and changes nothing.
    pub fn add(&mut self, id: ShardId, shard: &Shard<G>) -> Result<Vec<ShardId>, ReplayError> {
        let loaded = self.load(id, shard)?;
        self.totals = loaded.segments.each_ref().map(Segment::end);
        self.shards.push_back(Arc::new(loaded));
        self.min_capacity = 0;
        Ok(self.evict_old_shards())
    }

    fn load(&self, id: ShardId, shard: &Shard<G>) -> Result<LoadedShard<G>, ReplayError> {
        let mut segments = self.totals.map(|start| Segment { start, targets: Targets::new() });
        // The shard's id is the seed, so that a window which is rebuilt holds out the same games.
        let mut random = seeded(&[id.worker.0.into(), id.sequence.into()]);
        for record in &shard.games {
            let is_held_out = random.random::<f64>() < self.config.held_out;
            let split = if is_held_out { Split::HeldOut } else { Split::Training };
            segments[split as usize].targets.add(record, self.config.lambda)?;
        }
        Ok(LoadedShard { id, segments })
    }

    /// Drops the shards whose training samples are all too old to be drawn. The newest shard always stays.
    fn evict_old_shards(&mut self) -> Vec<ShardId> {
        let oldest_wanted = self.total().saturating_sub(self.capacity());
        let mut evicted = Vec::new();
        while self.shards.len() > 1 && self.shards[0].segment(Split::Training).end() <= oldest_wanted {
            evicted.push(self.shards[0].id);
            self.shards.pop_front();
        }
        evicted
    }

    /// Lets every sample of the newest shard be drawn until the next shard is added, even if the configured window is
    /// smaller than that.
    pub fn cover_newest(&mut self) {
        self.min_capacity = match self.shards.back() {
            Some(newest) => self.total() - newest.segment(Split::Training).start,
            None => 0,
        };
    }

    /// How the games of the newest shard ended.
    pub fn newest_stats(&self) -> GameStats {
        let mut stats = GameStats::default();
        if let Some(newest) = self.shards.back() {
            for segment in &newest.segments {
                stats.add(segment.targets.stats());
            }
        }
        stats
    }

    fn capacity(&self) -> u64 {
        let share_of_run = (self.total() as f64 * self.config.share) as u64;
        let configured = share_of_run.max(self.config.least).min(self.config.most);
        configured.max(self.min_capacity)
    }

    /// The number of samples that can be drawn from a split.
    pub fn len(&self, split: Split) -> u64 {
        let Some(oldest) = self.shards.front() else { return 0 };
        let loaded = self.totals[split as usize] - oldest.segment(split).start;
        loaded.min(self.capacity())
    }

    /// The number of training samples that the run has ever had.
    pub fn total(&self) -> u64 {
        self.totals[Split::Training as usize]
    }

    /// What it takes to rebuild the window: the number of training samples before its oldest shard, and its shards in
    /// order.
    pub fn contents(&self) -> (u64, Vec<ShardId>) {
        let earlier = match self.shards.front() {
            Some(oldest) => oldest.segment(Split::Training).start,
            None => self.total(),
        };
        (earlier, self.shards.iter().map(|shard| shard.id).collect())
    }

    /// Draws a sample uniformly from a split, unless the split is empty.
    pub fn sample(&self, split: Split, random: &mut Random) -> Option<Sample<'_, G>> {
        let len = self.len(split);
        if len == 0 {
            return None;
        }
        let newest = self.totals[split as usize] - 1;
        let number = newest - random.random_range(0..len);
        let segment = self.segment_with(split, number);
        Some(segment.targets.sample((number - segment.start) as usize))
    }

    /// The training sample whose turn is this, if it is in the window. Each has one turn, below [`total`](Self::total).
    /// Shards take their turns in the order of their arrival, and the samples of a shard in a scattered order, so that
    /// those of one game are far apart.
    pub fn sample_in_turn(&self, turn: u64) -> Option<Sample<'_, G>> {
        let oldest = self.shards.front()?.segment(Split::Training).start;
        if !(oldest..self.total()).contains(&turn) {
            return None;
        }
        let segment = self.segment_with(Split::Training, turn);
        let index = (turn - segment.start) * SCATTERING_PRIME % segment.targets.len() as u64;
        Some(segment.targets.sample(index as usize))
    }

    /// The segment of a sample that is in the window.
    fn segment_with(&self, split: Split, number: u64) -> &Segment<G> {
        let shard_index = self.shards.partition_point(|shard| shard.segment(split).start <= number) - 1;
        self.shards[shard_index].segment(split)
    }
}
