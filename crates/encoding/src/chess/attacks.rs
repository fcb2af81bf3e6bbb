use cozy_chess::{
    BitBoard, Board, Color, Move, Piece, Square, get_bishop_moves, get_king_moves, get_knight_moves, get_pawn_attacks,
    get_rook_moves,
};
use game_rules::Chess;

use super::{castling_rooks, policy_index};
use crate::{Encoder, ONE, PolicyIndex, Spec};

const PLANES: usize = 32;
/// Planes 0 to 11 are the mover's men and then the opponent's, and these three follow in the same pairs.
const ATTACKED: usize = 12;
const ATTACKED_BY_PAWN_OR_MINOR: usize = 14;
/// What a man stands to lose where it is: all if it is undefended, or its excess over a minor piece.
const AT_RISK: usize = 16;
const CASTLING_ROOK: usize = 18;
const EN_PASSANT: usize = 19;
const CHECKER: usize = 20;
const PINNED: usize = 21;
/// Where a knight, a bishop, a rook and a king would attack the opponent's king from.
const CHECKING: usize = 22;
/// The last six: repetitions, the fifty-move count, the mover's lead in material, all material, the rank and the file.
const WHOLE_BOARD: usize = 26;

/// The usual worth of each kind of man, in pawns.
const WORTH: [i8; Piece::NUM] = [1, 3, 3, 5, 9, 0];
const PAWN: i8 = ONE / 4;

/// Chess as planes of men, attacks and material, turned so that the mover plays up the board. Its policy has a logit for
/// each pair of squares.
///
/// It reads no earlier positions but for their repetition, so a bare FEN looks like the same position reached in play.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChessEncoder;

impl Encoder<Chess> for ChessEncoder {
    fn spec(&self) -> Spec {
        super::spec("attacks", PLANES)
    }

    fn encode(&self, state: &Chess, moves: &[Move], _: usize, features: &mut [i8], indices: &mut Vec<PolicyIndex>) {
        let board = state.board();
        let mover = board.side_to_move();
        let (cells, _) = features.as_chunks_mut::<PLANES>();
        let (repeated, clock) = (state.repetitions().min(2) as i8 * ONE, (board.halfmove_clock() / 4) as i8);
        let [own, other] = [mover, !mover].map(|side| material(board, side));
        let (lead, total) = (((own - other) * i32::from(PAWN)).clamp(-127, 127) as i8, ((own + other) / 4) as i8);
        for (square, cell) in (0..64).zip(cells.iter_mut()) {
            let (rank, file) = (4 * (square / 8) - 14, 4 * (square % 8) - 14);
            cell[WHOLE_BOARD..].copy_from_slice(&[repeated, clock, lead, total, rank, file]);
        }
        let mut add = |plane: usize, squares: BitBoard, amount: i8| {
            for square in squares {
                let feature = &mut cells[square.relative_to(mover) as usize][plane];
                *feature = feature.saturating_add(amount);
            }
        };
        let (mut by_any, mut by_small) = ([BitBoard::EMPTY; 2], [BitBoard::EMPTY; 2]);
        for (turn, side) in [mover, !mover].into_iter().enumerate() {
            for piece in Piece::ALL {
                let men = board.colored_pieces(side, piece);
                add(6 * turn + piece as usize, men, ONE);
                for attacked in men.into_iter().map(|square| attacks(board, side, piece, square)) {
                    add(ATTACKED + turn, attacked, ONE / 2);
                    by_any[turn] |= attacked;
                    if piece < Piece::Rook {
                        by_small[turn] |= attacked;
                    }
                }
            }
            add(ATTACKED_BY_PAWN_OR_MINOR + turn, by_small[turn], ONE);
        }
        for (turn, side) in [mover, !mover].into_iter().enumerate() {
            for (piece, worth) in Piece::ALL.into_iter().zip(WORTH) {
                let men = board.colored_pieces(side, piece);
                add(AT_RISK + turn, men & by_any[1 - turn] & !by_any[turn], worth * PAWN);
                add(AT_RISK + turn, men & by_small[1 - turn] & by_any[turn], (worth - 3).max(0) * PAWN);
            }
        }
        add(CASTLING_ROOK, castling_rooks(board), ONE);
        add(EN_PASSANT, state.en_passant().map_or(BitBoard::EMPTY, Square::bitboard), ONE);
        add(CHECKER, board.checkers(), ONE);
        add(PINNED, board.pinned(), ONE);
        for (plane, piece) in (CHECKING..).zip([Piece::Knight, Piece::Bishop, Piece::Rook, Piece::King]) {
            add(plane, attacks(board, !mover, piece, board.king(!mover)), ONE);
        }
        indices.extend(moves.iter().map(|&chosen| policy_index(chosen, mover)));
    }
}

fn material(board: &Board, side: Color) -> i32 {
    let of_kind = |(piece, worth)| board.colored_pieces(side, piece).len() as i32 * i32::from(worth);
    Piece::ALL.into_iter().zip(WORTH).map(of_kind).sum()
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
