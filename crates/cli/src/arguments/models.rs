//! The commands that play with, describe or convert models.

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::matches::RuleFlags;
use super::numbers::simulations;
use super::settings::Settings;

#[derive(Debug, Args)]
#[command(mut_arg("json", |json| json.hide(true)), mut_arg("threads", |threads| threads.hide(true)))]
pub(crate) struct Play {
    /// The game
    pub game: String,
    /// A model file, a run for its newest model, or a game's name for its built-in model [default: the built-in one]
    #[arg(long)]
    pub model: Option<PathBuf>,
    /// Your seat, where 1 moves first from the opening position [default: the one to move]
    #[arg(long, value_parser = value_parser!(u8).range(1..=8))]
    pub seat: Option<u8>,
    /// The model's simulations for each move; 0 is its policy alone [default: the run's or the preset's `play`]
    #[arg(long, value_parser = simulations())]
    pub simulations: Option<u32>,
    /// Where to start, as `analyze` reads it
    #[arg(long, conflicts_with_all = ["players", "cards", "house_rules", "save"])]
    pub position: Option<String>,
    /// In Blob, a new file to keep the game in, for `review`
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    #[command(flatten)]
    pub rules: RuleFlags,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Debug, Args)]
#[command(
    mut_arg("json", |json| json.hide(true)),
    mut_arg("threads", |threads| threads.hide(true)),
    mut_arg("players", |players| players.hide(true))
)]
pub(crate) struct Advise {
    /// Where the game is saved. If the file exists, its game goes on
    #[arg(default_value = "blob-game.json")]
    pub file: PathBuf,
    /// A model file, a run for its newest model, or the game's name for its built-in model [default: the built-in one]
    #[arg(long)]
    pub model: Option<PathBuf>,
    /// The deals in which each choice is played out [default: 128]
    #[arg(long, value_parser = value_parser!(u32).range(1..=4096))]
    pub worlds: Option<u32>,
    #[command(flatten)]
    pub rules: RuleFlags,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Debug, Args)]
pub(crate) struct Web {
    /// Model files, runs, or games' names for their built-in models [default: every built-in model]
    #[arg(value_name = "MODEL")]
    pub sources: Vec<PathBuf>,
    /// Write the page and the models into this folder, and serve nothing
    #[arg(long, short, alias = "output", value_name = "FOLDER")]
    pub out: Option<PathBuf>,
    /// The port on the loopback address, or 0 for any that is free
    #[arg(long, default_value_t = 7480, conflicts_with = "out")]
    pub port: u16,
    /// The most models of each run, which are evenly spaced and end with the newest
    #[arg(long, default_value_t = 16, value_parser = value_parser!(u32).range(1..=256))]
    pub models: u32,
}

#[derive(Debug, Args)]
pub(crate) struct Export {
    /// A model file, a run for its newest model, or a game's name for its built-in model
    pub model: PathBuf,
    /// The file to write [default: GAME.onnx]
    #[arg(long, short, alias = "output")]
    pub out: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct Inspect {
    /// A model file, a checkpoint, a shard, a run for its newest model, or a game's name for its built-in model
    pub file: PathBuf,
    /// Show the model's inputs and outputs for this position instead
    #[arg(long)]
    pub position: Option<String>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}
