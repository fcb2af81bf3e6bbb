//! The command line.

mod cluster;
mod experiment;
mod matches;
mod models;
mod numbers;
mod positions;
mod progress;
mod records;
mod settings;
mod slurm;
mod train;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Parser, Subcommand};

pub(crate) use self::cluster::{Gpus, Plan, Worker};
pub(crate) use self::experiment::Experiment;
pub(crate) use self::matches::{Book, Match, MatchFiles, Rate, Tournament, Tune};
pub(crate) use self::models::{Advise, Export, Inspect, Play, Web};
pub(crate) use self::numbers::move_time;
pub(crate) use self::positions::{Analyze, Grade, Gtp, Perft, Review, Uci, read_position};
pub(crate) use self::progress::{Report, Watch};
pub(crate) use self::records::{Import, Pgn};
pub(crate) use self::settings::Settings;
pub(crate) use self::slurm::{Resources, Slurm, directive};
pub(crate) use self::train::Train;

/// Trains game-playing agents from nothing by self-play.
#[derive(Debug, Parser)]
#[command(
    name = "tabula",
    version,
    after_help = "Example: tabula train connect-four, and then tabula play connect-four --model runs/connect-four"
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Trains a model, or goes on with a run
    #[command(after_help = "Example: tabula train connect-four --minutes 10 --set network.width=192")]
    Train {
        #[command(flatten)]
        train: Train,
        #[command(flatten)]
        gpus: Gpus,
    },
    /// Seats you against a model, in the terminal
    #[command(after_help = "Example: tabula play blob --players 4 --cards 5 --seat 2")]
    Play(Play),
    /// Follows a real game of Blob from your seat, with advice and the score sheet
    #[command(after_help = "Example: tabula advise sunday.json --rules oh_hell --cards 10")]
    Advise(Advise),
    /// Serves a page for play, analysis and advice in a browser, or writes it as static files
    #[command(after_help = "Example: tabula web runs/chess blob")]
    Web(Web),
    /// Trains on the games of workers, and plays none itself
    #[command(after_help = "Example: tabula trainer chess --run /shared/runs/chess --minutes 600")]
    Trainer(Train),
    /// Plays games for a run's trainer
    #[command(after_help = "Example: tabula worker --run /shared/runs/chess --gpus 0,1")]
    Worker(Worker),
    /// Submits a trainer and workers to Slurm, or changes the number of workers
    #[command(after_help = "Example: tabula slurm chess --run /shared/runs/chess --minutes 600 --workers 16 --gpus 1")]
    Slurm(Slurm),
    /// Trains each combination of some settings with several seeds, and says which differences are more than noise
    #[command(
        after_help = "Example: tabula experiment connect-four --vary search.simulations=16,64 --minutes 2 --out sims"
    )]
    Experiment(Experiment),
    /// Works out the workers that keep a trainer fed, and a run's time and disk
    #[command(
        after_help = "Example: tabula plan --sample-seconds 0.492 --batch-size 64 --epochs 40 --batch-seconds 0.0019"
    )]
    Plan(Plan),
    /// Ends a run's trainer and workers, with all their work stored
    #[command(after_help = "Example: tabula stop /shared/runs/chess")]
    Stop {
        /// The run
        run: PathBuf,
    },
    /// Reads all that a run stores, and fails if anything is damaged
    #[command(after_help = "Example: tabula verify runs/blob")]
    Verify {
        /// The run
        run: PathBuf,
        /// Print JSON Lines
        #[arg(long)]
        json: bool,
    },
    /// Prints a preset as commented RON, or lists the presets
    #[command(after_help = "Example: tabula preset blob > mine.ron")]
    Preset {
        /// The preset to print
        name: Option<String>,
    },
    /// Says where a run stands, who is at work on it, and which side waits
    #[command(after_help = "Example: tabula status runs/blob --json")]
    Status {
        /// The run
        run: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Shows a run as it goes: strength, losses, rates, workers and what is wrong
    #[command(after_help = "Example: tabula watch runs/blob")]
    Watch(Watch),
    /// Writes a web page of runs' curves and games, side by side
    #[command(after_help = "Example: tabula report runs/small runs/large --out report.html")]
    Report(Report),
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
    /// Rates a model on a ladder of bots, and of rated programs where its game has them
    #[command(after_help = "Example: tabula rate runs/chess --clock 10+0.1 --games 50")]
    Rate(Rate),
    /// Fits numeric settings of a model's search by games against itself
    #[command(after_help = "Example: tabula tune runs/chess exploration prior_temperature:0.2 --movetime 10")]
    Tune(Tune),
    /// Finds the mistakes in games of chess, Go or Othello, or in a saved game of Blob
    #[command(after_help = "Example: tabula review games.pgn --movetime 200")]
    Review(Review),
    /// Plays as an engine for a GUI, through the Universal Chess Interface
    #[command(after_help = "Example: tabula uci runs/chess")]
    Uci(Uci),
    /// Plays Go or Othello as an engine for a GUI, through the Go Text Protocol
    #[command(after_help = "Example: tabula gtp runs/go --movetime 500")]
    Gtp(Gtp),
    /// Adds recorded games, such as PGN or SGF, to a run, for training to start from
    #[command(after_help = "Example: tabula import games.pgn --run runs/taught")]
    Import(Import),
    /// Prints a run's games of self-play in the game's own format, such as PGN or SGF
    #[command(visible_alias = "sgf", after_help = "Example: tabula pgn runs/chess --last 20 > games.pgn")]
    Pgn(Pgn),
    /// Writes a model as ONNX
    #[command(after_help = "Example: tabula export runs/chess --out chess.onnx")]
    Export(Export),
    /// Describes a model, a checkpoint or a shard
    #[command(after_help = "Example: tabula inspect runs/chess")]
    Inspect(Inspect),
    /// Reports libtorch and the devices, and tries each one
    #[command(after_help = "Example: tabula doctor --json")]
    Doctor {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Prints completions for a shell
    #[command(after_help = "Example: tabula completions bash > ~/.local/share/bash-completion/completions/tabula")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Says whether a command needs libtorch, and writes nothing
    #[command(hide = true, disable_help_flag = true)]
    BackendFor {
        /// The command and its arguments
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        words: Vec<OsString>,
    },
}
