//! The built-in games, the [`Registration`] that adds another, and the [`Agent`] that plays a model.
//!
//! An agent reads positions and gives moves as text, in the notation of its game. A game's name stands for its
//! built-in model, and any other name is a model file.
//!
//! ```
//! let mut agent = games::Agent::load("connect-four")?;
//! assert_eq!(agent.best_move("12121")?, "1");
//! assert_eq!(agent.analyze("4453")?.moves.len(), 7);
//! # Ok::<(), games::GameError>(())
//! ```
//!
//! A registration holds all that Tabula needs to know of a game besides its rules: encoders, presets, bots, a view for
//! people and a built-in model. The crate `pipeline` trains a registered game, and `cli` gives it the commands.

mod agent;
mod analysis;
mod blob;
mod built_in;
mod chess;
mod connect_four;
mod error;
mod game_format;
mod go;
mod loading;
mod models;
mod othello;
mod registration;
mod setup_rules;
mod stored_model;
mod trained_rules;
mod unknown_name;
mod view;

pub use agent::Agent;
pub use analysis::{Analysis, MoveAnalysis, parse_turn};
pub use blob::blob;
pub use built_in::{GameVisitor, visit_built_in};
pub use chess::chess;
pub use connect_four::connect_four;
pub use error::GameError;
pub use game_format::{GameFormat, Transcripts};
pub use go::go;
pub use loading::{read_if_it_begins_well, read_model_file};
pub use othello::othello;
pub use registration::{ReadSolved, Registration};
pub use setup_rules::SetupRules;
pub use stored_model::{ReadyModel, StoredModel};
pub use trained_rules::TrainedRules;
pub use unknown_name::UnknownName;
pub use view::View;
