//! Chess, turned so that the mover plays up the board. A move is its two squares.

mod attacks;
mod pieces;

use cozy_chess::{BitBoard, Board, Color, Move, Piece, Rank, Square};
use game_rules::Chess;

pub use self::attacks::ChessEncoder;
pub use self::pieces::ChessPieceEncoder;
use crate::{PolicyIndex, Spec, Visibility};

fn spec(name: &str, planes: usize) -> Spec {
    Spec::new::<Chess>(name, 1, &[8, 8, 8, 8], 2).input("board", &[8, 8, planes], Visibility::Public).pooled()
}

fn castling_rooks(board: &Board) -> BitBoard {
    let of_side = |side| {
        let rights = board.castle_rights(side);
        [rights.short, rights.long]
            .into_iter()
            .flatten()
            .map(move |file| Square::new(file, Rank::First.relative_to(side)))
    };
    Color::ALL.into_iter().flat_map(of_side).fold(BitBoard::EMPTY, |rooks, rook| rooks | rook.bitboard())
}

/// An underpromotion takes a square on the first three ranks of its file, where no pawn about to promote can go.
fn policy_index(chosen: Move, mover: Color) -> PolicyIndex {
    let (from, to) = (chosen.from.relative_to(mover) as usize, chosen.to.relative_to(mover) as usize);
    let lesser = chosen.promotion.filter(|&piece| piece != Piece::Queen);
    let to = lesser.map_or(to, |piece| 8 * (piece as usize - Piece::Knight as usize) + to % 8);
    PolicyIndex((64 * from + to) as u16)
}
