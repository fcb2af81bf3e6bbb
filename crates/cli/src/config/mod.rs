//! A run's settings: defaults, then presets, a file and `--set`, each laid over the last.

mod check;
mod comments;
mod layer;
mod printer;
mod stored;
mod text;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use arena::{Match, Sprt};
use encoding::Encoder;
use evaluator::{Engine, EngineConfig, Model};
use game_rules::Game;
use mcts::{Method, SearchConfig};
use network::{Architecture, Body, Device, Precision, TorchLoader};
use replay::WindowConfig;
use selfplay::{Job, SelfPlayConfig};
use serde::{Deserialize, Serialize};
use trainer::{Course, Limit, TrainingConfig};

pub use self::layer::Layer;
use crate::cores;

/// Policy gradient learns only from moves that the policy might still make, so its window is this many shards.
const FRESH_SHARDS: u64 = 4;

/// Every setting of a run. `S` is its game's set-up. `tabula preset` prints them with what they mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Config<S> {
    /// The game's name.
    pub game: String,
    /// The encoder's name.
    pub encoder: String,
    /// `auto`, `cpu` or `cuda:N`.
    pub device: String,
    /// The search threads, or 0 to fit the machine.
    pub threads: usize,
    /// All randomness follows from this.
    pub seed: u64,
    /// The budget in wall time.
    pub minutes: f64,
    /// If above 0, the budget in iterations instead.
    pub iterations: u64,
    /// The games in an iteration.
    pub games_per_iteration: u64,
    /// The game's options.
    pub rules: S,
    /// The network's kind and size.
    pub network: Architecture,
    /// The search of self-play.
    pub search: SearchConfig,
    /// How games are varied.
    pub selfplay: SelfPlayConfig,
    /// How leaves are batched.
    pub evaluation: EvaluationConfig,
    /// Which samples are trained on.
    pub window: WindowConfig,
    /// How to optimise.
    pub training: TrainingConfig,
    /// The search of matches and analysis.
    pub play: SearchConfig,
    /// The matches that measure a run as it goes.
    pub strength: StrengthConfig,
    /// The test that a model must pass before self-play uses it.
    pub gate: GateConfig,
    /// What the run keeps, and how long its store may fail.
    pub store: StoreConfig,
}

/// What a run keeps, and how long its store may fail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StoreConfig {
    /// Whether shards stay after they have left the window.
    pub keep_shards: bool,
    /// Whether checkpoints before the last two stay.
    pub keep_checkpoints: bool,
    /// How long a full disk or an absent store is waited for, and how long workers play on without a trainer.
    pub patience_seconds: f64,
}

/// How leaves are batched and evaluated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EvaluationConfig {
    /// The numbers that the network computes in.
    pub precision: Precision,
    /// The most positions in a batch.
    pub batch_size: usize,
    /// On a GPU, the batches that are under way at once.
    pub lanes: usize,
    /// On a GPU, how long a batch waits to fill.
    pub timeout_microseconds: u64,
    /// The positions that each thread of self-play remembers the answers for.
    pub cache: usize,
    /// The same for matches and analysis, where no new model empties it.
    pub play_cache: usize,
}

/// The matches that measure a run as it goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StrengthConfig {
    /// The bots to play, from the weakest up.
    pub opponents: Vec<String>,
    /// The model's simulations for each move.
    pub simulations: u32,
    /// The games of a check during the run.
    pub games: u64,
    /// The games of the check at the end.
    pub final_games: u64,
    /// The most of the run's time that checks may take.
    pub share: f64,
    /// The random plies that each game of a check or a match starts with.
    pub opening_plies: u32,
}

/// The test that a model must pass against the last promoted one before self-play uses it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GateConfig {
    /// The most games of a test. With 0 there is no gate.
    pub games: u64,
    /// The Elo or margin at which a model should fail.
    pub low: f64,
    /// The Elo or margin at which it should pass.
    pub high: f64,
}

impl GateConfig {
    pub(crate) fn sprt(&self) -> Sprt {
        Sprt::new(self.low, self.high)
    }
}

impl<S: Clone + Default> Config<S> {
    pub(crate) fn new(game: &str, encoder: &str) -> Self {
        let (mut search, mut selfplay) = (SearchConfig::default(), SelfPlayConfig::default());
        (search.method, search.simulations, search.noise, selfplay.games_per_thread) = (Method::Gumbel, 32, true, 0);
        Self {
            game: game.to_owned(),
            encoder: encoder.to_owned(),
            device: "auto".to_owned(),
            threads: 0,
            seed: 0,
            minutes: 3.0,
            iterations: 0,
            games_per_iteration: 10_000,
            rules: S::default(),
            network: Architecture::new(Body::Mlp, 2, 128),
            search,
            selfplay,
            evaluation: EvaluationConfig {
                precision: Precision::Auto,
                batch_size: 256,
                lanes: 2,
                timeout_microseconds: 1000,
                cache: 0,
                play_cache: 0,
            },
            window: WindowConfig::default(),
            training: TrainingConfig::default(),
            play: SearchConfig::default(),
            strength: StrengthConfig {
                opponents: vec!["random".to_owned()],
                simulations: 0,
                games: 200,
                final_games: 1000,
                share: 0.05,
                opening_plies: 4,
            },
            gate: GateConfig { games: 0, low: 0.0, high: 35.0 },
            store: StoreConfig { keep_shards: false, keep_checkpoints: false, patience_seconds: 600.0 },
        }
    }

    /// The search threads: unless it is set, every core, less those that feed a GPU and train on it.
    pub fn threads_on(&self, device: Device) -> usize {
        match (self.threads, device) {
            (0, Device::Cpu) => cores(),
            (0, _) => cores().saturating_sub(2).clamp(1, 32),
            (threads, _) => threads,
        }
    }

    /// How an engine batches on `device`. A CPU has no queue: each thread runs a copy of the network.
    pub fn engine_config(&self, device: Device) -> EngineConfig {
        let (mut config, evaluation) = (EngineConfig::default(), &self.evaluation);
        config.lanes = if device == Device::Cpu { 0 } else { evaluation.lanes };
        (config.batch_size, config.cache) = (evaluation.batch_size, evaluation.cache);
        config.timeout = Duration::from_micros(evaluation.timeout_microseconds);
        config
    }

    /// An engine for `model` on `device`.
    pub fn engine(&self, model: Model, device: Device) -> Result<Arc<Engine>> {
        let loader = TorchLoader::new(device, self.evaluation.precision, self.evaluation.batch_size);
        Ok(Arc::new(Engine::new(loader, model, self.engine_config(device))?))
    }

    /// Endless self-play on `threads` threads. Unless it is set, each has enough games to keep batches full.
    pub fn job<G: Game<Setup = S>>(
        &self,
        encoder: Arc<dyn Encoder<G>>,
        engine: &EngineConfig,
        threads: usize,
    ) -> Job<G> {
        let mut job = Job::new(encoder);
        (job.setup, job.search, job.config) = (self.rules.clone(), self.search.clone(), self.selfplay.clone());
        (job.threads, job.seed, job.games_per_iteration) = (threads, self.seed, self.games_per_iteration);
        if job.config.games_per_thread == 0 {
            let rows =
                if engine.lanes == 0 { engine.batch_size } else { engine.batch_size * (engine.lanes + 1) / threads };
            let worlds = if G::HIDDEN && self.search.simulations > 0 { self.search.worlds } else { 1 };
            job.config.games_per_thread = rows.div_ceil((worlds * self.search.leaves) as usize).max(1);
        }
        job
    }

    /// A match under these rules, as yet of no games.
    pub fn contest<G: Game<Setup = S>>(&self, device: Device) -> Match<G> {
        let mut contest = Match::new(0);
        (contest.setup, contest.seed, contest.threads) = (self.rules.clone(), self.seed, self.threads_on(device));
        contest.opening_plies = self.strength.opening_plies;
        contest
    }

    /// What the trainer needs.
    pub fn course<G: Game>(&self, encoder: Arc<dyn Encoder<G>>, device: Device) -> Course<G> {
        let mut course = Course::new(encoder, self.network);
        (course.training, course.window, course.device, course.seed) =
            (self.training.clone(), self.window.clone(), device, self.seed);
        (course.retention.shards, course.retention.checkpoints) = (self.store.keep_shards, self.store.keep_checkpoints);
        if self.search.simulations == 0 {
            course.window.most = course.window.most.min(FRESH_SHARDS * self.selfplay.shard_samples as u64);
        }
        course.threads =
            if device == Device::Cpu { self.threads_on(device) } else { self.threads_on(device).div_ceil(3) };
        course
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
