//! The settings of self-play.

use std::fmt::Display;
use std::sync::Arc;

use encoding::Encoder;
use evaluator::Engine;
use game_rules::Game;
use mcts::{InvalidSetting, SearchConfig};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::SelfPlayError;

/// How self-play games are varied and stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SelfPlayConfig {
    /// The number of games in flight on each thread. 0 chooses as many as it takes to keep batches full.
    ///
    /// That choice is made before a [`Job`] is built, and [`check`](Self::check) refuses 0.
    pub games_per_thread: usize,
    /// Each game begins with up to this many random moves, which are not trained on.
    pub opening_plies: u32,
    /// The temperature that moves are drawn at, for the first `temperature_plies` searched moves of a game.
    pub temperature: f32,
    /// This many searched moves of a game are drawn at `temperature`. After them, the search's best move is played.
    pub temperature_plies: u32,
    /// A game is cut short after this many plies, and is then worth what its last search found.
    pub max_plies: u32,
    /// A game of wins and losses counts as decided while its last search gave a seat more than this value.
    pub decided_at: f32,
    /// The share of a decided game's moves that are searched and trained on. The policy alone plays the others.
    pub decided_share: f64,
    /// The share of a worker's games that are not new. They follow the moves of one of the run's stored games, and the
    /// current model searches its positions again, for fresh targets.
    pub reanalysis: f64,
    /// The number of samples in a shard. On a CPU, self-play and training take turns shard by shard.
    ///
    /// A worker's first shards are smaller, so that learning starts at once.
    pub shard_samples: usize,
    /// A worker looks for a newer model after this many games, but at most 4 times a second.
    pub model_poll_games: u64,
    /// A worker also looks for a newer model after this many seconds, however few games it has played.
    pub model_poll_seconds: f64,
}

impl Default for SelfPlayConfig {
    fn default() -> Self {
        Self {
            games_per_thread: 64,
            opening_plies: 0,
            temperature: 1.0,
            temperature_plies: 30,
            max_plies: 1000,
            decided_at: 0.8,
            decided_share: 1.0,
            reanalysis: 0.0,
            shard_samples: 4096,
            model_poll_games: 32,
            model_poll_seconds: 3.0,
        }
    }
}

impl SelfPlayConfig {
    /// Refuses settings that make no sense.
    pub fn check(&self) -> Result<(), InvalidSetting> {
        InvalidSetting::check("games_per_thread", self.games_per_thread, 1..=65_536)?;
        InvalidSetting::check("max_plies", self.max_plies, 1..=100_000)?;
        InvalidSetting::check("opening_plies", self.opening_plies, 0..=self.max_plies - 1)?;
        InvalidSetting::check("temperature", self.temperature, 0.0..=100.0)?;
        InvalidSetting::check("decided_at", self.decided_at, 0.0..=1.0)?;
        InvalidSetting::check("decided_share", self.decided_share, 0.01..=1.0)?;
        InvalidSetting::check("reanalysis", self.reanalysis, 0.0..=0.95)?;
        InvalidSetting::check("model_poll_games", self.model_poll_games, 1..=1_000_000_000)?;
        InvalidSetting::check("model_poll_seconds", self.model_poll_seconds, 0.25..=3600.0)?;
        InvalidSetting::check("shard_samples", self.shard_samples, 1..=1_000_000)
    }
}

/// A frozen model that plays every seat but one, always with its policy's best move. Its moves are not trained on.
#[derive(Clone)]
#[non_exhaustive]
pub struct Opponent<G: Game> {
    /// How positions are shown to it.
    pub encoder: Arc<dyn Encoder<G>>,
    /// The engine that serves it.
    pub engine: Arc<Engine>,
}

impl<G: Game> Opponent<G> {
    /// The model that this engine serves.
    pub fn new(encoder: Arc<dyn Encoder<G>>, engine: Arc<Engine>) -> Self {
        Self { encoder, engine }
    }
}

/// What to play, and how.
#[derive(Clone)]
#[non_exhaustive]
pub struct Job<G: Game> {
    /// How positions are shown to the evaluator.
    pub encoder: Arc<dyn Encoder<G>>,
    /// The game's options.
    pub setup: G::Setup,
    /// The search for each move. With no simulations every move is drawn from the policy, to learn by policy gradient.
    pub search: SearchConfig,
    /// How games are varied and stored.
    pub config: SelfPlayConfig,
    /// If there is one, the learner has one random seat in each game, and this has the others.
    pub opponent: Option<Opponent<G>>,
    /// The name of the device, for a worker's reports.
    pub device: String,
    /// The number of search threads.
    pub threads: usize,
    /// Each game's deals and noise follow from this and the game's number.
    pub seed: u64,
    /// The number of games to play, or `None` to go on until stopped.
    pub games: Option<u64>,
    /// A worker also ends a shard whenever it has played a multiple of this many games.
    pub games_per_iteration: u64,
    /// Whether a worker pauses after each shard until it is resumed, and never ends a shard because of its age. On one
    /// thread, its shards then depend only on the seed and on the models that it is given during those pauses.
    pub lockstep: bool,
}

impl<G: Game> Job<G> {
    /// Endless games on one thread, with default settings.
    pub fn new(encoder: Arc<dyn Encoder<G>>) -> Self {
        Self {
            encoder,
            setup: G::Setup::default(),
            search: SearchConfig::default(),
            config: SelfPlayConfig::default(),
            opponent: None,
            device: String::new(),
            threads: 1,
            seed: 0,
            games: None,
            games_per_iteration: u64::MAX,
            lockstep: false,
        }
    }

    /// Refuses settings that make no sense. [`SelfPlay`](crate::SelfPlay) and [`Worker`](crate::Worker) call it.
    pub fn check(&self) -> Result<(), SelfPlayError> {
        let refusal = |section: &str, error: &dyn Display| SelfPlayError::Setting(format!("{section}{error}"));
        G::check_setup(&self.setup).map_err(|error| refusal("setup.", &error))?;
        self.search.check().map_err(|error| refusal("search.", &error))?;
        self.config.check().map_err(|error| refusal("config.", &error))?;
        InvalidSetting::check("games_per_iteration", self.games_per_iteration, 1..=u64::MAX)
            .map_err(|error| refusal("", &error))
    }

    /// Whether moves are searched for, rather than drawn straight from the policy.
    pub(crate) fn uses_search(&self) -> bool {
        self.search.budget(1) > 0
    }
}
