//! The commands that carry games into and out of a run.

use std::path::PathBuf;

use clap::{Args, value_parser};

#[derive(Debug, Args)]
pub(crate) struct Import {
    /// Files in the game's own format, such as PGN or SGF; `-` is standard input
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// The game [default: the one that the first file holds, or the run's, or chess]
    #[arg(long)]
    pub game: Option<String>,
    /// The run, new or old [default: runs/GAME]
    #[arg(long)]
    pub run: Option<PathBuf>,
    /// Print results as JSON Lines
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Pgn {
    /// The run
    pub run: PathBuf,
    /// Only this many, the newest
    #[arg(long, value_name = "GAMES", value_parser = value_parser!(u64).range(1..=1_000_000))]
    pub last: Option<u64>,
}
