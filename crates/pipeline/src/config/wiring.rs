//! Turns a configuration into what the other crates take: an engine, a job, a match and a course.

use std::sync::Arc;
use std::time::Duration;

use arena::Match;
use encoding::Encoder;
use evaluator::{Engine, EngineConfig, Model};
use game_rules::Game;
use network::{AutoLoader, Device};
use selfplay::Job;
use serde::Serialize;
use trainer::{Course, Limit};

use super::settings::Config;
use super::torch_need::TorchNeed;
use crate::error::Result;
use crate::machine::cores;

/// Policy gradient learns only from moves that the policy might still make, so its window is this many shards.
const FRESH_SHARDS: u64 = 4;
/// On a GPU, one core feeds the inference server and one the learner.
const CORES_FOR_GPU: usize = 2;
/// The most search threads that one GPU is given, unless `threads` is set.
pub(crate) const MAX_SEARCH_THREADS_PER_GPU: usize = 32;
/// On a GPU, the learner has one thread that prepares batches for each this many search threads.
const SEARCH_THREADS_PER_LEARNER_THREAD: usize = 3;

impl<S: Clone + Default> Config<S> {
    /// The number of search threads. Unless `threads` is set, it is every core that a GPU does not need.
    pub fn threads_on(&self, device: Device) -> usize {
        match (self.threads, device) {
            (0, Device::Cpu) => cores(),
            (0, _) => cores().saturating_sub(CORES_FOR_GPU).clamp(1, MAX_SEARCH_THREADS_PER_GPU),
            (threads, _) => threads,
        }
    }

    /// How an engine batches on `device`. A CPU has no queue: each thread runs a copy of the network.
    pub fn engine_config(&self, device: Device) -> EngineConfig {
        let mut config = EngineConfig::default();
        config.lanes = if device == Device::Cpu { 0 } else { self.evaluation.lanes };
        config.batch_size = self.evaluation.batch_size;
        config.cache = self.evaluation.cache;
        config.timeout = Duration::from_micros(self.evaluation.timeout_microseconds);
        config
    }

    /// An engine that serves `model` on `device`, for self-play.
    pub fn engine(&self, model: Model, device: Device) -> Result<Arc<Engine>> {
        TorchNeed::check(self.torch_need_to_play(device))?;
        let loader = AutoLoader::new(device, self.evaluation.precision, self.evaluation.batch_size);
        Ok(Arc::new(Engine::new(loader, model, self.engine_config(device))?))
    }

    /// The same for matches and analysis, which have a cache of their own size.
    pub fn play_engine(&self, model: Model, device: Device) -> Result<Arc<Engine>> {
        let mut config = self.clone();
        config.evaluation.cache = config.evaluation.play_cache;
        config.engine(model, device)
    }

    /// Endless self-play on `threads` threads. Unless it is set, each has enough games to keep batches full.
    pub fn job<G: Game<Setup = S>>(
        &self,
        encoder: Arc<dyn Encoder<G>>,
        engine: &EngineConfig,
        threads: usize,
    ) -> Job<G> {
        let mut job = Job::new(encoder);
        job.setup = self.rules.clone();
        job.search = self.search.clone();
        job.config = self.selfplay.clone();
        job.threads = threads;
        job.seed = self.seed;
        job.games_per_iteration = self.games_per_iteration;
        if job.config.games_per_thread == 0 {
            job.config.games_per_thread = self.games_that_fill_batches::<G>(engine, threads);
        }
        job
    }

    /// On a CPU each thread fills a batch of its own. On a GPU they together fill one for each lane, and the next.
    fn games_that_fill_batches<G: Game>(&self, engine: &EngineConfig, threads: usize) -> usize {
        let leaves_per_thread = match engine.lanes {
            0 => engine.batch_size,
            lanes => engine.batch_size * (lanes + 1) / threads,
        };
        let worlds = if G::HIDDEN && self.search.simulations > 0 { self.search.worlds } else { 1 };
        let leaves_per_game = (worlds * self.search.leaves) as usize;
        leaves_per_thread.div_ceil(leaves_per_game).max(1)
    }

    /// A match under these rules. Its number of games is still to be set.
    pub fn new_match<G: Game<Setup = S>>(&self, device: Device) -> Match<G> {
        let mut new_match = Match::new(0);
        new_match.setup = self.rules.clone();
        new_match.seed = self.seed;
        new_match.threads = self.threads_on(device);
        new_match.opening_plies = self.strength.opening_plies;
        new_match
    }

    /// A match of at least `games`, in which the player has every seat equally often.
    pub fn balanced_match<G: Game<Setup = S>>(&self, games: u64, device: Device) -> Match<G> {
        let mut balanced = self.new_match(device);
        balanced.games = games.next_multiple_of(balanced.seats() as u64);
        balanced
    }

    /// What the learner needs.
    pub fn course<G: Game>(&self, encoder: Arc<dyn Encoder<G>>, device: Device) -> Course<G>
    where
        S: Serialize,
    {
        let mut course = Course::new(encoder, self.network);
        course.rules = self.rules_for_models();
        course.training = self.training.clone();
        course.window = self.window.clone();
        course.window.most = self.largest_window();
        course.device = device;
        course.seed = self.seed;
        course.retention.shards = self.store.keep_shards;
        course.retention.checkpoints = self.store.keep_checkpoints;
        course.retention.models = self.store.keep_models;
        course.threads = match device {
            Device::Cpu => self.threads_on(device),
            _ => self.threads_on(device).div_ceil(SEARCH_THREADS_PER_LEARNER_THREAD),
        };
        course
    }

    /// The most samples that the window holds.
    pub(crate) fn largest_window(&self) -> u64 {
        if self.search.simulations > 0 {
            return self.window.most;
        }
        self.window.most.min(FRESH_SHARDS * self.selfplay.shard_samples as u64)
    }

    /// The budget.
    pub fn limit(&self) -> Limit {
        if self.iterations > 0 {
            Limit::Games(self.iterations * self.games_per_iteration)
        } else {
            Limit::Seconds(60.0 * self.minutes)
        }
    }
}
