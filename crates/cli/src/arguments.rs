//! The command line.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Parser, Subcommand, value_parser};

use crate::Layer;

/// Trains game-playing agents from nothing by self-play.
#[derive(Debug, Parser)]
#[command(name = "tabula", version)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Trains a model, or goes on with a run
    #[command(after_help = "Example: tabula train connect-four --minutes 10 --set network.width=192")]
    Train(Train),
    /// Prints a preset as commented RON, or lists the presets
    #[command(after_help = "Example: tabula preset blob > mine.ron")]
    Preset {
        /// The preset to print
        name: Option<String>,
    },
    /// Says where a run stands
    #[command(after_help = "Example: tabula status runs/blob --json")]
    Status {
        /// The run's folder
        run: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Counts the sequences of legal moves, to check the rules
    #[command(after_help = "Example: tabula perft chess --depth 5")]
    Perft(Perft),
    /// Searches positions, one a line, and answers each in order
    #[command(after_help = "Example: echo 4453 | tabula analyze runs/connect-four --positions - --simulations 600")]
    Analyze(Analyze),
    /// Plays one player against another in every other seat
    #[command(after_help = "Example: tabula match blob runs/blob,simulations=0 rule-bot --games 2000")]
    Match(Match),
    /// Rates a run's models against one another and a fixed player
    #[command(after_help = "Example: tabula tournament runs/connect-four --anchor alpha-beta:4 --games 200")]
    Tournament(Tournament),
    /// Counts a model's mistakes on positions whose answers are known
    #[command(after_help = "Example: tabula grade runs/connect-four --positions fixtures/connect-four/solved.txt")]
    Grade(Grade),
}

/// The flags of every command that runs a network.
#[derive(Debug, Args)]
pub(crate) struct Settings {
    /// auto, cpu or cuda:N
    #[arg(long)]
    pub device: Option<String>,
    /// Search threads [default: fit the machine]
    #[arg(long, value_parser = value_parser!(u64).range(1..=1024))]
    pub threads: Option<u64>,
    /// All randomness follows from this
    #[arg(long)]
    pub seed: Option<u64>,
    /// Change a setting; `tabula preset NAME` shows them all
    #[arg(long, value_name = "PATH=VALUE")]
    pub set: Vec<String>,
    /// Print results as JSON Lines
    #[arg(long)]
    pub json: bool,
}

impl Settings {
    /// `--seed` and `--set`.
    pub fn changes(&self) -> Result<Vec<Layer>> {
        let seed = self.seed.map(|seed| Ok(Layer::of("seed", seed)));
        seed.into_iter().chain(self.set.iter().map(|assignment| Layer::from_assignment(assignment))).collect()
    }

    /// The flags that belong to this machine, which a run does not store.
    pub fn machine(&self) -> Vec<Layer> {
        let device = self.device.as_ref().map(|device| Layer::of("device", device));
        device.into_iter().chain(self.threads.map(|threads| Layer::of("threads", threads))).collect()
    }
}

#[derive(Debug, Args)]
pub(crate) struct Train {
    /// A preset, or a RON file [default: the run's own configuration, or else the first preset]
    #[arg(value_name = "PRESET | FILE.ron")]
    pub source: Option<String>,
    /// The run's folder [default: runs/PRESET]
    #[arg(long)]
    pub run: Option<PathBuf>,
    /// The budget in wall time
    #[arg(long, allow_negative_numbers = true, value_parser = finite)]
    pub minutes: Option<f64>,
    /// The budget in iterations
    #[arg(long, conflicts_with = "minutes", value_parser = value_parser!(u64).range(1..))]
    pub iterations: Option<u64>,
    /// The games in an iteration, which ends with a kept model and a summary line
    #[arg(long)]
    pub games_per_iter: Option<u64>,
    /// The uses of each sample
    #[arg(long, allow_negative_numbers = true, value_parser = finite)]
    pub epochs: Option<f64>,
    #[command(flatten)]
    pub settings: Settings,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a number")
}

impl Train {
    /// The flags that change the run's configuration.
    pub fn changes(&self) -> Result<Vec<Layer>> {
        let flags = [
            self.minutes.map(|minutes| Layer::of("minutes", minutes)),
            self.minutes.map(|_| 0).or(self.iterations).map(|iterations| Layer::of("iterations", iterations)),
            self.games_per_iter.map(|games| Layer::of("games_per_iteration", games)),
            self.epochs.map(|epochs| Layer::of("training.reuse", epochs)),
        ];
        Ok(self.settings.changes()?.into_iter().chain(flags.into_iter().flatten()).collect())
    }
}

#[derive(Debug, Args)]
pub(crate) struct Perft {
    /// The game
    pub game: String,
    /// The moves in a sequence
    #[arg(long, value_parser = value_parser!(u32).range(0..=64))]
    pub depth: u32,
    /// Where to start [default: the opening position]
    #[arg(long)]
    pub position: Option<String>,
}

#[derive(Debug, Args)]
pub(crate) struct Analyze {
    /// A model file, or a run for its newest model
    pub model: PathBuf,
    /// A file with one position a line; `-` is standard input
    #[arg(long, value_name = "FILE")]
    pub positions: PathBuf,
    /// Simulations for each position, over all worlds; 0 is the policy alone [default: the preset's `play`]
    #[arg(long, value_parser = value_parser!(u32).range(0..=i64::from(mcts::MAX_SIMULATIONS)))]
    pub simulations: Option<u32>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Debug, Args)]
pub(crate) struct Grade {
    /// A model file, or a run for its newest model
    pub model: PathBuf,
    /// Files with one solved position a line; `-` is standard input
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    pub positions: Vec<PathBuf>,
    /// Simulations for each position; 0 is the policy alone [default: the preset's `play`]
    #[arg(long, value_parser = value_parser!(u32).range(0..=i64::from(mcts::MAX_SIMULATIONS)))]
    pub simulations: Option<u32>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Debug, Args)]
pub(crate) struct Match {
    /// The game
    pub game: String,
    /// random, rule-bot, greedy, alpha-beta:DEPTH, mcts:SIMULATIONS, or MODEL[,simulations=N][,SETTING=VALUE]...
    pub player: String,
    /// The same, for every other seat
    pub opponent: String,
    /// Games to play; in Blob, full games [default: 100, or at most 100000 with --sprt]
    #[arg(long, value_parser = value_parser!(u64).range(1..=100_000_000))]
    pub games: Option<u64>,
    /// Stop once it is clear which of these two the player's Elo or margin is
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = pair)]
    pub sprt: Option<[f64; 2]>,
    /// Let this player play the same deals or openings too, and give the gain over it
    #[arg(long, value_name = "PLAYER", conflicts_with = "sprt")]
    pub baseline: Option<String>,
    /// The chance of each wrong verdict of --sprt
    #[arg(long, default_value_t = 0.05, requires = "sprt")]
    pub error_rate: f64,
    #[command(flatten)]
    pub table: Table,
    #[command(flatten)]
    pub settings: Settings,
}

fn pair(text: &str) -> Result<[f64; 2], &'static str> {
    let (low, high) = text.split_once(',').ok_or("expected two numbers, such as 0,20")?;
    Ok([finite(low.trim())?, finite(high.trim())?])
}

#[derive(Debug, Args)]
pub(crate) struct Tournament {
    /// The run whose models are rated
    pub run: PathBuf,
    /// The player that is rated 0 [default: the last of the preset's strength.opponents]
    #[arg(long, value_name = "PLAYER")]
    pub anchor: Option<String>,
    /// Another player to rate
    #[arg(long, value_name = "PLAYER")]
    pub with: Vec<String>,
    /// The most of the run's models, evenly spaced and ending with the newest
    #[arg(long, default_value_t = 8, value_parser = value_parser!(u64).range(1..=64))]
    pub models: u64,
    /// Games between each pair
    #[arg(long, default_value_t = 200, value_parser = value_parser!(u64).range(1..=100_000_000))]
    pub games: u64,
    /// The models' simulations for each move; 0 is the policy alone
    #[arg(long, default_value_t = 0, value_parser = value_parser!(u32).range(0..=i64::from(mcts::MAX_SIMULATIONS)))]
    pub simulations: u32,
    #[command(flatten)]
    pub table: Table,
    #[command(flatten)]
    pub settings: Settings,
}

/// The table that Blob's matches are played at.
#[derive(Debug, Args)]
pub(crate) struct Table {
    /// Short for --set rules.players=N
    #[arg(long)]
    pub players: Option<u64>,
    /// Short for --set rules.cards=N
    #[arg(long)]
    pub cards: Option<u64>,
}

impl Table {
    pub fn layers(&self) -> Vec<Layer> {
        let fields = [("rules.players", self.players), ("rules.cards", self.cards)];
        fields.into_iter().filter_map(|(path, value)| Some(Layer::of(path, value?))).collect()
    }
}
