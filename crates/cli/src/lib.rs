//! The `tabula` command as a library: its arguments, its commands and what they show.
//!
//! A game is one [`Registration`], and an [`App`] gives the games that it is handed every command. To train from a
//! program without a command line, use the crate `pipeline`.
//!
//! ```
//! use cli::{App, Registration};
//! use encoding::ConnectFourEncoder;
//!
//! let app = App::new().game(Registration::new(ConnectFourEncoder, "(network: (blocks: 1, width: 64))"));
//! assert_eq!(app.run_with(["tabula", "perft", "connect-four", "--depth", "2"]), 0);
//! ```

mod app;
mod arguments;
mod background_reader;
mod blob;
mod book;
mod catalog;
mod chess;
mod commands;
mod device;
mod effort;
mod engines;
mod error;
mod game_commands;
mod game_files;
mod go;
mod gtp;
mod html;
mod interruption;
mod ladder;
mod lines;
mod model;
mod othello;
mod outcome;
mod output;
mod output_file;
mod play_settings;
mod players;
mod prompt;
mod protocol;
mod review;
mod score;
mod shell;
mod signals;
mod slurm;
mod table;
mod train;

pub use app::App;
pub use commands::backend_for::print_backend;
pub use error::{UsageError, exit_status};
// `App::game` takes these.
pub use games::{self, Registration, View};
pub use output_file::{FileKind, OutputFile, csv_text};
