//! Finds a mate in one without making the moves that cannot give check.

use cozy_chess::{
    BitBoard, Board, Move, Piece, Rank, get_bishop_moves, get_knight_moves, get_pawn_attacks, get_rook_moves,
};

pub(super) fn mate_in_one(board: &Board) -> Option<Move> {
    let (side, occupied) = (board.side_to_move(), board.occupied());
    let king = board.king(!side);
    let (diagonals, lines) = (get_bishop_moves(king, occupied), get_rook_moves(king, occupied));
    let mut mate = None;
    board.generate_moves(|mut moves| {
        // A man that the king can see may uncover a check wherever it goes.
        if !(diagonals | lines).has(moves.from) {
            let passed = board.en_passant().map_or(BitBoard::EMPTY, |file| file.bitboard());
            moves.to &= match moves.piece {
                Piece::Pawn => get_pawn_attacks(king, !side) | Rank::Eighth.relative_to(side).bitboard() | passed,
                Piece::Knight => get_knight_moves(king),
                Piece::Bishop => diagonals,
                Piece::Rook => lines,
                Piece::Queen => diagonals | lines,
                Piece::King => board.colors(side),
            };
        }
        mate = moves.into_iter().find(|&chosen| {
            let mut next = board.clone();
            next.play_unchecked(chosen);
            !next.checkers().is_empty() && !next.generate_moves(|_| true)
        });
        mate.is_some()
    });
    mate
}
