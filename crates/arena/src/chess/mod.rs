//! A heuristic, test suites and the protocols of external engines for chess.

mod suite;
mod uci;
mod uci_options;
mod xboard;

use game_rules::chess::cozy_chess::{Color, Piece};
use game_rules::{Chess, Seat};

pub use self::suite::read_solved;

/// What each piece is worth, in pawns.
const PIECE_VALUES: [(Piece, f32); 5] =
    [(Piece::Pawn, 1.0), (Piece::Knight, 3.0), (Piece::Bishop, 3.0), (Piece::Rook, 5.0), (Piece::Queen, 9.0)];

/// A [`Heuristic`](crate::Heuristic): a side's lead in material, in pawns.
pub fn material(state: &Chess, seat: Seat) -> f32 {
    let side = Color::index(seat.index());
    let count = |side: Color, piece: Piece| state.board().colored_pieces(side, piece).len() as f32;
    PIECE_VALUES.iter().map(|&(piece, worth)| worth * (count(side, piece) - count(!side, piece))).sum()
}
