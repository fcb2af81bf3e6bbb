//! Moves as people write them: `Nf3`, `Ng1-f3`, `g1f3`, `0-0`, `exd8=Q+!`.

use cozy_chess::util::display_uci_move;
use cozy_chess::{Board, File, Move, Piece, Rank, Square};

/// The legal moves that the text could mean. Its case counts only where that tells a bishop from a pawn.
pub(super) fn meanings(board: &Board, text: &str) -> Vec<Move> {
    let text = text.trim().trim_end_matches("e.p.");
    let letters: Vec<char> = text.chars().map(letter_of_figure).filter(is_significant).collect();
    let lower: Vec<char> = letters.iter().map(char::to_ascii_lowercase).collect();
    if matches!(lower.len(), 2 | 3) && lower.iter().all(|letter| matches!(letter, 'o' | '0')) {
        let long = lower.len() == 3;
        return legal(board, |chosen, _| castles(board, chosen) && (chosen.to.file() < chosen.from.file()) == long);
    }
    let order = if letters.first().is_some_and(char::is_ascii_uppercase) { [true, false] } else { [false, true] };
    let readings = order.into_iter().filter_map(|names_piece| Written::read(&lower, names_piece));
    let mut found = readings.map(|written| legal(board, |chosen, piece| written.fits(board, chosen, piece)));
    found.find(|moves| !moves.is_empty()).unwrap_or_default()
}

fn letter_of_figure(figure: char) -> char {
    "♔♕♖♗♘♙♚♛♜♝♞♟".chars().zip("KQRBNP".chars().cycle()).find(|pair| pair.0 == figure).map_or(figure, |pair| pair.1)
}

fn is_significant(letter: &char) -> bool {
    !"xX×:-–=/+#!?±∓∞ ".contains(*letter)
}

fn castles(board: &Board, chosen: Move) -> bool {
    board.colors(board.side_to_move()).has(chosen.to)
}

fn legal(board: &Board, wanted: impl Fn(Move, Piece) -> bool) -> Vec<Move> {
    let mut found = Vec::new();
    board.generate_moves(|moves| {
        found.extend(moves.into_iter().filter(|&chosen| wanted(chosen, moves.piece)));
        false
    });
    found
}

struct Written {
    piece: Option<Piece>,
    file: Option<File>,
    rank: Option<Rank>,
    to: Square,
    promotion: Option<Piece>,
}

impl Written {
    fn read(mut letters: &[char], names_piece: bool) -> Option<Self> {
        fn take_last<T: TryFrom<char>>(letters: &mut &[char]) -> Option<T> {
            let taken = T::try_from(*letters.last()?).ok()?;
            letters.split_off_last().map(|_| taken)
        }
        let piece = if names_piece { Some(Piece::try_from(*letters.split_off_first()?).ok()?) } else { None };
        let (promotion, to_rank, to_file) =
            (take_last(&mut letters), take_last(&mut letters)?, take_last(&mut letters)?);
        let (rank, file) = (take_last(&mut letters), take_last(&mut letters));
        letters.is_empty().then(|| Self { piece, file, rank, to: Square::new(to_file, to_rank), promotion })
    }

    fn fits(&self, board: &Board, chosen: Move, piece: Piece) -> bool {
        let names_square = self.file.is_some() && self.rank.is_some();
        let arrives = match castles(board, chosen) {
            true => {
                names_square
                    && (chosen.to == self.to || display_uci_move(board, chosen).to_string()[2..] == self.to.to_string())
            }
            false => chosen.to == self.to,
        };
        // A pawn that names no file goes straight on.
        let file = self.file.or((piece == Piece::Pawn).then_some(self.to.file()));
        arrives
            && self.piece.map_or(names_square || piece == Piece::Pawn, |named| named == piece)
            && file.is_none_or(|file| file == chosen.from.file())
            && self.rank.is_none_or(|rank| rank == chosen.from.rank())
            && self.promotion.is_none_or(|promotion| Some(promotion) == chosen.promotion)
    }
}
