//! Turns states into features, and moves into places in a policy.
//!
//! Features are bytes in fixed point, seen from the mover's seat, so a batch is small to build and to send to a
//! GPU. An [`Encoder`] declares its inputs in a [`Spec`], which is all that a network needs to know of a game.
//!
//! ```
//! use encoding::{ConnectFourEncoder, Encoder};
//! use game_rules::{ConnectFour, Game};
//!
//! let state = ConnectFour::default();
//! let mut features = vec![0; ConnectFourEncoder.spec().width()];
//! let mut indices = Vec::new();
//! ConnectFourEncoder.encode(&state, &state.moves(), 0, &mut features, &mut indices);
//! assert_eq!(indices.len(), 7);
//! ```

mod blob;
mod chess;
pub mod conformance;
mod connect_four;
mod dice_race;
mod encoder;
mod go;
mod othello;
mod sparse;
mod spec;
mod symmetry;

pub use blob::{BlobEncoder, BlobProspectEncoder, BlobStakesEncoder, BlobTokenEncoder};
pub use chess::{ChessEncoder, ChessFeatureEncoder, ChessPieceEncoder};
pub use connect_four::{ConnectFourEncoder, ConnectFourPatternEncoder};
pub use dice_race::DiceRaceEncoder;
pub use encoder::{Encoder, PolicyIndex};
/// The rules that encoders read.
pub use game_rules;
pub use go::GoEncoder;
pub use othello::{OthelloEncoder, OthelloPatternEncoder};
pub use sparse::{ActiveFeatures, FeatureBlock, read_active_features};
pub use spec::{ExtraTarget, Input, ONE, Readout, Spec, Tokens, Visibility};
pub use symmetry::{SQUARE_SYMMETRIES, cell_under_symmetry};
