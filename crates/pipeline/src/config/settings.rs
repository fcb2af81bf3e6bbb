//! The settings and their defaults. The first paragraph of each field's documentation is also its comment in a printed
//! configuration.

use arena::Sprt;
use game_rules::Game;
use games::Registration;
use mcts::{Method, SearchConfig};
use network::{Architecture, Body, Precision};
use replay::WindowConfig;
use schemars::JsonSchema;
use selfplay::SelfPlayConfig;
use serde::{Deserialize, Serialize};
use trainer::TrainingConfig;

/// Every setting of a run. `S` is the type of its game's own settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Config<S> {
    /// The game. A file needs this, and only those other settings that differ from the game's preset.
    pub game: String,
    /// The encoder, which turns positions into the network's inputs. Unless it is set, it is one that the network can
    /// read.
    pub encoder: String,
    /// The device to compute on: "auto", "cpu" or "cuda:N".
    pub device: String,
    /// The number of search threads. With 0 it fits the machine.
    pub threads: usize,
    /// The seed of deals, noise, the first weights and the order of samples.
    pub seed: u64,
    /// The budget in wall time. The learning rate falls to 0 over the budget.
    pub minutes: f64,
    /// If this is above 0, the budget is so many iterations instead.
    pub iterations: u64,
    /// The games in an iteration, which ends with a kept model and a summary line.
    pub games_per_iteration: u64,
    /// What the run starts from in place of random weights: a model file, another run, or the game's name for its
    /// built-in model. If this run's network cannot hold those weights, it first learns from the other run's games.
    pub from: String,
    /// A model to train against in place of self-play: a model file, a run, or the game's name for its built-in model.
    /// It plays its policy's best move in every seat but one. If this is empty, the learner has all seats.
    pub opponent: String,
    /// The game's own options.
    pub rules: S,
    /// The network's kind and size, which are fixed for the life of a run.
    pub network: Architecture,
    /// The search of self-play.
    pub search: SearchConfig,
    /// How games of self-play are varied and stored.
    pub selfplay: SelfPlayConfig,
    /// How positions are batched for the network.
    pub evaluation: EvaluationConfig,
    /// The replay buffer: which samples are trained on.
    pub window: WindowConfig,
    /// The optimiser: AdamW, and Muon if it is on.
    pub training: TrainingConfig,
    /// The search of matches and analysis. It has the same settings as `search`.
    pub play: SearchConfig,
    /// The matches that measure a run. Their opponents never take part in self-play.
    pub strength: StrengthConfig,
    /// The gate, which keeps self-play on one model until a later iteration's model beats it by SPRT.
    pub gate: GateConfig,
    /// What the run keeps, and how long its store may fail.
    pub store: StoreConfig,
}

/// How positions are batched for the network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct EvaluationConfig {
    /// One of "auto", "fp32", "fp16" and "bf16". "auto" is fp16 on a GPU. On a CPU it is fp32, with integers in a
    /// sparse network's first layer.
    #[schemars(with = "String")]
    pub precision: Precision,
    /// The most positions in a batch.
    pub batch_size: usize,
    /// On a GPU, the batches that are under way at once, so that copying overlaps with computing.
    pub lanes: usize,
    /// On a GPU, how long a batch waits to fill.
    pub timeout_microseconds: u64,
    /// The positions that each thread of self-play remembers the answers for. With 0 there is no cache.
    pub cache: usize,
    /// The same for matches and analysis, where no new model empties the cache.
    pub play_cache: usize,
}

/// The matches that measure a run as it goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct StrengthConfig {
    /// The bots to play, from the weakest up.
    pub opponents: Vec<String>,
    /// The model's simulations for each move. With 0 it plays its policy alone.
    pub simulations: u32,
    /// The games of a check during the run. With 0 there are no such checks.
    pub games: u64,
    /// The games of the check at the end.
    pub final_games: u64,
    /// The largest share of the run's time that checks may take.
    pub share: f64,
    /// The random plies that each game of a check or a match starts with.
    pub opening_plies: u32,
}

/// The test that a model must pass against the last promoted one before self-play uses it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GateConfig {
    /// The most games of a test, which is played at `strength.simulations`. With 0 there is no gate.
    pub games: u64,
    /// The Elo or margin at which a model should fail.
    pub low: f64,
    /// The Elo or margin at which a model should pass.
    pub high: f64,
}

/// What a run keeps, and how long its store may fail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct StoreConfig {
    /// Whether to keep shards that are in the window of neither of the last two checkpoints.
    pub keep_shards: bool,
    /// Whether to keep checkpoints before the last two.
    pub keep_checkpoints: bool,
    /// Whether to keep every iteration's model. Otherwise the last 16 stay, and ever fewer of the older ones.
    pub keep_models: bool,
    /// The budget is divided into this many equal parts, and the model at the end of each is kept too.
    pub models_per_budget: u32,
    /// The least time between models for workers. With 0 it is up to 60 s in a bucket. In a folder it is then no time,
    /// or up to 10 s while the trainer's own process is the only one that plays.
    pub publish_seconds: f64,
    /// How long to wait for a full disk or an absent store, and how long workers play on without a trainer.
    pub patience_seconds: f64,
}

impl StoreConfig {
    /// The default of `patience_seconds`, which also holds until a run has stored its configuration.
    pub const DEFAULT_PATIENCE_SECONDS: f64 = 600.0;
}

impl GateConfig {
    pub(crate) fn sprt(&self) -> Sprt {
        Sprt::new(self.low, self.high)
    }
}

impl<S: Default> Config<S> {
    /// A game's settings before any preset.
    pub(crate) fn defaults<G: Game<Setup = S>>(game: &Registration<G>) -> Self {
        let mut search = SearchConfig::default();
        search.method = Method::Gumbel;
        search.simulations = 32;
        search.noise = true;
        let mut selfplay = SelfPlayConfig::default();
        selfplay.games_per_thread = 0;

        Self {
            game: G::NAME.to_owned(),
            encoder: game.encoders()[0].spec().name,
            device: "auto".to_owned(),
            threads: 0,
            seed: 0,
            minutes: 3.0,
            iterations: 0,
            games_per_iteration: 10_000,
            from: String::new(),
            opponent: String::new(),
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
            store: StoreConfig {
                keep_shards: false,
                keep_checkpoints: false,
                keep_models: false,
                models_per_budget: 1,
                publish_seconds: 0.0,
                patience_seconds: StoreConfig::DEFAULT_PATIENCE_SECONDS,
            },
        }
    }
}
