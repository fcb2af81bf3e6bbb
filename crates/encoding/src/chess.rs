use cozy_chess::{
    BitBoard, Board, Color, Move, Piece, Rank, Square, get_bishop_moves, get_king_moves, get_knight_moves,
    get_pawn_attacks, get_rook_moves,
};
use game_rules::Chess;

use crate::{Encoder, ONE, PolicyIndex, Spec, Visibility};

const PLANES: usize = 24;
/// Planes 0 to 11 are the mover's men and then the opponent's, and these follow in the same pairs.
const ATTACKED: usize = 12;
const ATTACKED_BY_PAWN_OR_MINOR: usize = 14;
const CASTLING_ROOK: usize = 16;
const EN_PASSANT: usize = 17;
const CHECKER: usize = 18;
const PINNED: usize = 19;
/// The last four planes: repetitions, the fifty-move count, the rank and the file.
const WHOLE_BOARD: usize = 20;

/// The kinds of move from a square: 8 directions of 7 steps, 8 knight's moves and 9 underpromotions.
const MOVE_KINDS: usize = 73;

/// Chess as planes and AlphaZero's 73 moves from each square, turned so that the mover plays up the board.
///
/// It reads no earlier positions but for their repetition, so a bare FEN looks like the same position reached in play.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChessEncoder;

impl Encoder<Chess> for ChessEncoder {
    fn spec(&self) -> Spec {
        Spec::new::<Chess>("attacks", 1, &[8, 8, MOVE_KINDS], 2).input("board", &[8, 8, PLANES], Visibility::Public)
    }

    fn encode(&self, state: &Chess, moves: &[Move], _: usize, features: &mut [i8], indices: &mut Vec<PolicyIndex>) {
        let board = state.board();
        let mover = board.side_to_move();
        let (cells, _) = features.as_chunks_mut::<PLANES>();
        let (repeated, clock) = (state.repetitions().min(2) as i8 * ONE, (board.halfmove_clock() / 4) as i8);
        for (square, cell) in (0..64).zip(cells.iter_mut()) {
            cell[WHOLE_BOARD..].copy_from_slice(&[repeated, clock, 4 * (square / 8) - 14, 4 * (square % 8) - 14]);
        }
        let mut add = |plane: usize, squares: BitBoard, amount: i8| {
            for square in squares {
                let feature = &mut cells[square.relative_to(mover) as usize][plane];
                *feature = feature.saturating_add(amount);
            }
        };
        for (turn, side) in [mover, !mover].into_iter().enumerate() {
            let mut by_small_men = BitBoard::EMPTY;
            for piece in Piece::ALL {
                let men = board.colored_pieces(side, piece);
                add(6 * turn + piece as usize, men, ONE);
                for attacked in men.into_iter().map(|square| attacks(board, side, piece, square)) {
                    add(ATTACKED + turn, attacked, ONE / 2);
                    if piece < Piece::Rook {
                        by_small_men |= attacked;
                    }
                }
            }
            add(ATTACKED_BY_PAWN_OR_MINOR + turn, by_small_men, ONE);
        }
        add(CASTLING_ROOK, castling_rooks(board), ONE);
        add(EN_PASSANT, state.en_passant().map_or(BitBoard::EMPTY, Square::bitboard), ONE);
        add(CHECKER, board.checkers(), ONE);
        add(PINNED, board.pinned(), ONE);
        indices.extend(moves.iter().map(|&chosen| policy_index(chosen, mover)));
    }
}

/// Chess as 13 planes of 0 and 1, for a spiking network: the mover's men, the opponent's, and the rooks that may castle
/// with the en passant square. It is turned, and has its moves, as [`ChessEncoder`].
#[derive(Clone, Copy, Debug, Default)]
pub struct ChessPieceEncoder;

impl Encoder<Chess> for ChessPieceEncoder {
    fn spec(&self) -> Spec {
        Spec::new::<Chess>("pieces", 1, &[8, 8, MOVE_KINDS], 2).input("board", &[8, 8, 13], Visibility::Public)
    }

    fn encode(&self, state: &Chess, moves: &[Move], _: usize, features: &mut [i8], indices: &mut Vec<PolicyIndex>) {
        let board = state.board();
        let mover = board.side_to_move();
        let men =
            [mover, !mover].into_iter().flat_map(|side| Piece::ALL.map(|piece| board.colored_pieces(side, piece)));
        let rights = castling_rooks(board) | state.en_passant().map_or(BitBoard::EMPTY, Square::bitboard);
        for (plane, squares) in men.chain([rights]).enumerate() {
            squares.into_iter().for_each(|square| features[13 * square.relative_to(mover) as usize + plane] = ONE);
        }
        indices.extend(moves.iter().map(|&chosen| policy_index(chosen, mover)));
    }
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

fn attacks(board: &Board, side: Color, piece: Piece, from: Square) -> BitBoard {
    match piece {
        Piece::Pawn => get_pawn_attacks(from, side),
        Piece::Knight => get_knight_moves(from),
        Piece::Bishop => get_bishop_moves(from, board.occupied()),
        Piece::Rook => get_rook_moves(from, board.occupied()),
        Piece::Queen => get_bishop_moves(from, board.occupied()) | get_rook_moves(from, board.occupied()),
        Piece::King => get_king_moves(from),
    }
}

fn policy_index(chosen: Move, mover: Color) -> PolicyIndex {
    let (from, to) = (chosen.from.relative_to(mover), chosen.to.relative_to(mover));
    let (up, right) = (to.rank() as i32 - from.rank() as i32, to.file() as i32 - from.file() as i32);
    let kind = match chosen.promotion {
        Some(piece) if piece != Piece::Queen => 64 + 3 * (piece as i32 - Piece::Knight as i32) + right + 1,
        _ if (up * right).abs() == 2 => 56 + 4 * i32::from(up > 0) + 2 * i32::from(right > 0) + up.abs() - 1,
        _ => {
            // The eight neighbours in a 3 x 3 block, skipping its centre.
            let block = 3 * (up.signum() + 1) + right.signum() + 1;
            7 * (block - i32::from(block > 4)) + up.abs().max(right.abs()) - 1
        }
    };
    PolicyIndex((from as usize * MOVE_KINDS + kind as usize) as u16)
}
