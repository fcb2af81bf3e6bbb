use cozy_chess::{BitBoard, Move, Piece, Square};
use game_rules::Chess;

use super::{castling_rooks, policy_index};
use crate::{Encoder, ONE, PolicyIndex, Spec};

const PLANES: usize = 13;

/// Chess as 13 planes of 0 and 1, for a spiking network: the mover's men, the opponent's, and the rooks that may castle
/// with the en passant square. It is turned, and has its moves, as [`ChessEncoder`](crate::ChessEncoder).
#[derive(Clone, Copy, Debug, Default)]
pub struct ChessPieceEncoder;

impl Encoder<Chess> for ChessPieceEncoder {
    fn spec(&self) -> Spec {
        super::spec("pieces", PLANES)
    }

    fn encode(&self, state: &Chess, moves: &[Move], _: usize, features: &mut [i8], indices: &mut Vec<PolicyIndex>) {
        let board = state.board();
        let mover = board.side_to_move();
        let men =
            [mover, !mover].into_iter().flat_map(|side| Piece::ALL.map(|piece| board.colored_pieces(side, piece)));
        let rights = castling_rooks(board) | state.en_passant().map_or(BitBoard::EMPTY, Square::bitboard);
        for (plane, squares) in men.chain([rights]).enumerate() {
            squares.into_iter().for_each(|square| features[PLANES * square.relative_to(mover) as usize + plane] = ONE);
        }
        indices.extend(moves.iter().map(|&chosen| policy_index(chosen, mover)));
    }
}
