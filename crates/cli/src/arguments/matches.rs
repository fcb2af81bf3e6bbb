//! The commands that play matches.

use std::path::PathBuf;
use std::time::Duration;

use arena::TimeControl;
use clap::{Args, value_parser};
use game_rules::Game;
use games::Registration;
use pipeline::Layer;

use super::numbers::{finite, move_time, simulations};
use super::settings::Settings;
use crate::play_settings::{OPENINGS, RULES, TREE_REUSE};

/// The clock of `rate`, unless it is given another.
const RATING_CLOCK: TimeControl = TimeControl { base: Duration::from_secs(10), increment: Duration::from_millis(100) };

#[derive(Debug, Args)]
pub(crate) struct Match {
    /// The game
    pub game: String,
    /// One of the game's bots, such as random, greedy, alpha-beta:DEPTH or mcts:SIMULATIONS; a program, if the game has
    /// a protocol, such as uci:PATH[,NAME=VALUE]..., xboard:PATH or gtp:PATH; or MODEL[,SETTING=VALUE]..., where MODEL is a model file, a run
    /// for its newest model, or the game's name for its built-in model
    pub player: String,
    /// The player in every other seat: a bot, a program, a model file, a run, or the game's name for its built-in model
    pub opponent: String,
    /// Games to play, each with all its rounds [default: 100, or at most 100000 with --sprt]
    #[arg(long, value_parser = value_parser!(u64).range(1..=100_000_000))]
    pub games: Option<u64>,
    /// Stop once it is clear which of these two the player's Elo or margin is
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = number_pair)]
    pub sprt: Option<[f64; 2]>,
    /// Let this player play the same deals or openings too, and give the gain over it. The game's name
    /// stands for its built-in model
    #[arg(long, value_name = "PLAYER", conflicts_with = "sprt")]
    pub baseline: Option<String>,
    /// Between two models, end a game once both are sure who wins
    #[arg(long)]
    pub adjudicate: bool,
    /// The chance of each wrong verdict of --sprt
    #[arg(long, default_value_t = 0.05, requires = "sprt")]
    pub error_rate: f64,
    #[command(flatten)]
    pub files: MatchFiles,
    #[command(flatten)]
    pub rules: RuleFlags,
    #[command(flatten)]
    pub settings: Settings,
}

fn number_pair(text: &str) -> Result<[f64; 2], &'static str> {
    let (low, high) = text.split_once(',').ok_or("expected two numbers, such as 0,20")?;
    Ok([finite(low.trim())?, finite(high.trim())?])
}

#[derive(Debug, Args)]
pub(crate) struct Tournament {
    /// The run whose models are rated
    pub run: PathBuf,
    /// The player that is rated 0, named as in `match`. The game's name stands for its built-in model
    /// [default: the last of the run's strength.opponents]
    #[arg(long, value_name = "PLAYER")]
    pub anchor: Option<String>,
    /// Another player to rate, named as in `match`. The game's name stands for its built-in model
    #[arg(long, value_name = "PLAYER")]
    pub with: Vec<String>,
    /// The most of the run's models, evenly spaced and ending with the newest
    #[arg(long, default_value_t = 8, value_parser = value_parser!(u64).range(1..=64))]
    pub models: u64,
    /// Games between each pair, rounded up so that each has every seat equally often
    #[arg(long, default_value_t = 200, value_parser = value_parser!(u64).range(1..=100_000_000))]
    pub games: u64,
    /// Simulations for each move of every model that names none of its own [default: 0, the policy alone]
    #[arg(long, value_parser = simulations())]
    pub simulations: Option<u32>,
    #[command(flatten)]
    pub rules: RuleFlags,
    #[command(flatten)]
    pub settings: Settings,
}

/// The rules that a game is played under.
#[derive(Debug, Args)]
pub(crate) struct RuleFlags {
    /// The house rules, in a game that has them: a named set such as oh_hell, or a RON file
    #[arg(long = "rules", value_name = "NAME_OR_FILE")]
    pub house_rules: Option<String>,
    /// The number of players, in a game that lets it vary; short for --set rules.players=N
    #[arg(long)]
    pub players: Option<u64>,
    /// The cards for each player, in a game that deals them; short for --set rules.cards=N [default: the run's or the
    /// preset's, or as many as the players can hold]
    #[arg(long)]
    pub cards: Option<u64>,
}

impl RuleFlags {
    pub fn layers<G: Game>(&self, game: &Registration<G>) -> anyhow::Result<Vec<Layer>> {
        let mut layers = house_rule_layers(game, self.house_rules.as_deref())?;
        for (path, value) in [("rules.players", self.players), ("rules.cards", self.cards)] {
            layers.extend(value.map(|value| Layer::of(path, value)));
        }
        Ok(layers)
    }
}

/// The settings that `--rules` stands for, if it was given.
pub(super) fn house_rule_layers<G: Game>(game: &Registration<G>, rules: Option<&str>) -> anyhow::Result<Vec<Layer>> {
    Ok(rules.map_or(Ok(Vec::new()), |rules| Layer::of_rules(game, rules))?)
}

#[derive(Debug, Args)]
pub(crate) struct Rate {
    /// A model file, a run for its newest model, or a game's name for its built-in model
    pub model: PathBuf,
    /// Games against each opponent, rounded up so that the model has every seat equally often
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u64).range(2..=1_000_000))]
    pub games: u64,
    /// Each side's seconds for a game, and those added for each move [default: 10+0.1 in chess, Go and Othello]
    #[arg(long, value_name = "BASE+INCREMENT")]
    pub clock: Option<TimeControl>,
    /// The model's simulations for each move, in place of a clock; 0 is the policy alone [default: without a clock,
    /// the run's or the preset's `play`]
    #[arg(long, value_parser = simulations())]
    pub simulations: Option<u32>,
    /// Rate against this player, named as in `match`, in place of the rated engines. It is rated 0
    #[arg(long, value_name = "PLAYER", conflicts_with_all = ["stockfish", "movetime"])]
    pub anchor: Option<String>,
    /// Rate against this Stockfish at its limited strengths, in place of the rated engines
    #[arg(long, value_name = "PATH")]
    pub stockfish: Option<PathBuf>,
    /// Rate against Stockfish at its limited strengths, and give it these milliseconds for a move [default: 100]
    #[arg(long, value_parser = value_parser!(u32).range(1..=3_600_000))]
    pub movetime: Option<u32>,
    #[command(flatten)]
    pub files: MatchFiles,
    #[command(flatten)]
    pub settings: Settings,
}

impl Rate {
    pub fn asks_for_stockfish(&self) -> bool {
        self.stockfish.is_some() || self.movetime.is_some()
    }

    pub fn time_control(&self) -> TimeControl {
        self.clock.unwrap_or(RATING_CLOCK)
    }
}

#[derive(Debug, Args)]
pub(crate) struct Tune {
    /// A model file, a run for its newest model, or a game's name for its built-in model
    pub model: PathBuf,
    /// The settings of `play` to fit, each with how far to vary it [default step: a quarter of its value]
    #[arg(value_name = "SETTING[:STEP]", required = true)]
    pub names: Vec<String>,
    /// Games to play in all
    #[arg(long, default_value_t = 2000, value_parser = value_parser!(u64).range(2..=10_000_000))]
    pub games: u64,
    /// Simulations for each move [default: the run's or the preset's `play`]
    #[arg(long, group = "effort", value_parser = simulations())]
    pub simulations: Option<u32>,
    /// Milliseconds for each move instead
    #[arg(long, group = "effort", value_name = "MS", value_parser = move_time)]
    pub movetime: Option<Duration>,
    /// A clock instead: the seconds for a game, and those added for each move
    #[arg(long, group = "effort", value_name = "BASE+INCREMENT")]
    pub clock: Option<TimeControl>,
    #[command(flatten)]
    pub book: Book,
    #[command(flatten)]
    pub settings: Settings,
}

/// Where a match's openings come from.
#[derive(Debug, Args)]
pub(crate) struct Book {
    /// Openings, as recorded games (such as PGN) or as one position a line. Each is played from every seat [default: a
    /// few random plies, or for `rate` in chess, 50 standard openings]
    #[arg(long, value_name = "FILE")]
    pub book: Option<PathBuf>,
    /// The most plies to take from each game of a book of games [default: 16]
    #[arg(long, requires = "book")]
    pub book_plies: Option<usize>,
}

impl Book {
    /// Which of the optional settings a match reads. With a book, it needs neither rules nor random openings.
    pub fn settings_read(&self) -> &'static [&'static str] {
        if self.book.is_some() { &[TREE_REUSE] } else { &[TREE_REUSE, RULES, OPENINGS] }
    }
}

/// Where a match's openings come from, and where its games go.
#[derive(Debug, Args)]
pub(crate) struct MatchFiles {
    #[command(flatten)]
    pub book: Book,
    /// Add the games to this file, if the game has a format for them, such as PGN or SGF
    #[arg(long, visible_alias = "sgf", value_name = "FILE")]
    pub pgn: Option<PathBuf>,
}
