//! The [`Game`] trait, and the rules of [`Blob`], [`Chess`], [`ConnectFour`], [`Go`] and [`Othello`].
//!
//! A state is a seat's turn, a chance event or over, and a result is one number per seat. Rules know nothing of
//! search or tensors. [`conformance::check`] tests any game against what the rest of Tabula relies on.
//!
//! ```
//! use game_rules::{ConnectFour, Game, Notation, Seat, Status};
//!
//! let mut game = ConnectFour::parse_position("121212")?;
//! game.play(game.parse_move("1")?);
//! assert_eq!(game.status(), Status::Over);
//! assert_eq!(game.result()[Seat::new(0)], 1.0);
//! # Ok::<(), game_rules::RulesError>(())
//! ```

pub mod blob;
pub mod chess;
pub mod conformance;
pub mod connect_four;
pub mod dice_race;
mod error;
mod game;
pub mod go;
mod model_version;
mod notation;
pub mod othello;
mod perft;
mod random;
mod random_play;
mod seat;
pub mod text;
mod transcript;
mod values;

pub use blob::Blob;
pub use chess::Chess;
pub use connect_four::ConnectFour;
pub use dice_race::DiceRace;
pub use error::{ReadError, RulesError};
pub use game::{Game, Leg, NoSetup, Status};
pub use go::Go;
pub use model_version::ModelVersion;
pub use notation::Notation;
pub use othello::Othello;
pub use perft::perft;
/// The version of `rand` that [`Random`] belongs to.
pub use rand;
pub use random::{Random, draw_weighted, seeded};
pub use random_play::{random_move, random_sensible_move};
pub use seat::{MAX_SEATS, Seat};
pub use transcript::Transcript;
pub use values::{Scoring, Values};
