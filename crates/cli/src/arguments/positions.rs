//! The commands that take positions.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use game_rules::Notation;

use super::numbers::{move_time, simulations};
use super::settings::Settings;
use crate::error::UsageError;

/// The value of `--position`.
pub(crate) fn read_position<G: Notation>(text: &str) -> anyhow::Result<G> {
    G::parse_position(text).map_err(|error| UsageError::of(format!("--position: {error}")))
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
    /// A model file, a run for its newest model, or a game's name for its built-in model
    pub model: PathBuf,
    /// A file with one position a line; `-` is standard input
    #[arg(long, value_name = "FILE")]
    pub positions: PathBuf,
    /// Simulations for each position, over all worlds; 0 is the policy alone [default: the run's or the preset's
    /// `play`]
    #[arg(long, value_parser = simulations())]
    pub simulations: Option<u32>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Debug, Args)]
pub(crate) struct Grade {
    /// A model file, a run for its newest model, or a game's name for its built-in model
    pub model: PathBuf,
    /// Files with one solved position a line; `-` is standard input
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    pub positions: Vec<PathBuf>,
    /// Simulations for each position; 0 is the policy alone [default: the run's or the preset's `play`]
    #[arg(long, value_parser = simulations())]
    pub simulations: Option<u32>,
    /// Milliseconds for each position instead. Each thread then searches one position at a time, by the method graph
    #[arg(long, value_name = "MS", conflicts_with = "simulations", value_parser = move_time)]
    pub movetime: Option<Duration>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Debug, Args)]
pub(crate) struct Review {
    /// Games of chess, Go or Othello, where `-` is standard input, or a game of Blob that `advise` or `play` has saved
    pub file: PathBuf,
    /// Which game it is [default: the one that the file holds, or the model's, or chess]
    #[arg(long)]
    pub game: Option<String>,
    /// On a board, where to write the games [default: beside the file, as NAME.reviewed.pgn, .sgf or .txt]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// A model file, a run for its newest model, or the game's name for its built-in model [default: the built-in one]
    #[arg(long)]
    pub model: Option<PathBuf>,
    /// In Blob, the deals in which each choice is played out [default: 128]
    #[arg(long, conflicts_with_all = ["out", "simulations", "movetime"], value_parser = value_parser!(u32).range(1..=4096))]
    pub worlds: Option<u32>,
    /// On a board, simulations for each position [default: 50000, and 400 in Go]
    #[arg(long, value_parser = value_parser!(u32).range(1..=i64::from(mcts::MAX_SIMULATIONS)))]
    pub simulations: Option<u32>,
    /// On a board, milliseconds for each position instead
    #[arg(long, value_name = "MS", conflicts_with = "simulations", value_parser = move_time)]
    pub movetime: Option<Duration>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Debug, Args)]
#[command(mut_arg("json", |json| json.hide(true)))]
pub(crate) struct Uci {
    /// A model file, a run for its newest model, or the game's name for its built-in model [default: the built-in one]
    pub model: Option<PathBuf>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Debug, Args)]
#[command(mut_arg("json", |json| json.hide(true)))]
pub(crate) struct Gtp {
    /// A model file, a run for its newest model, or `go` or `othello` for that game's built-in model
    #[arg(default_value = "go")]
    pub model: PathBuf,
    /// Simulations for each move, whatever the clock says
    #[arg(long, value_parser = value_parser!(u32).range(1..=i64::from(mcts::MAX_SIMULATIONS)))]
    pub simulations: Option<u32>,
    /// The most milliseconds for a move [default: a share of the clock, or 1000 without one]
    #[arg(long, value_name = "MS", conflicts_with = "simulations", value_parser = move_time)]
    pub movetime: Option<Duration>,
    /// Play every game to its end
    #[arg(long)]
    pub no_resign: bool,
    #[command(flatten)]
    pub settings: Settings,
}
