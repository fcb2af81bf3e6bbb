//! Go with area scoring, positional superko and no suicide. Two passes in a row end the game, and every stone that is
//! then on the board counts as alive.

mod board;
mod notation;
mod points;
mod position;
mod setup;
pub mod sgf;

pub use self::board::{Board, Chain};
pub use self::notation::{COLUMN_LETTERS, parse_point};
pub use self::points::{MAX_SIZE, Point, Points};
pub use self::position::{Go, Move};
pub use self::setup::{SIZES, Setup};
