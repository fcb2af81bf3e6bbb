use cozy_chess::util::{display_san_move, display_uci_move};
use cozy_chess::{Board, BoardBuilder, BoardBuilderError, Color, File, Move, Piece, Rank, Square, get_king_moves};

use super::{Chess, FIFTY_MOVES, algebraic};
use crate::text::excerpt;
use crate::{Game, Notation, RulesError};

impl Chess {
    /// The position in FEN, with an en passant square only if the capture is legal.
    pub fn fen(&self) -> String {
        let (fen, passed) = (self.board.to_string(), self.en_passant().map(|square| square.to_string()));
        let mut fields: Vec<&str> = fen.split(' ').collect();
        fields[3] = passed.as_deref().unwrap_or("-");
        fields.join(" ")
    }

    /// A move in standard algebraic notation.
    ///
    /// # Panics
    /// If it is not legal.
    pub fn san(&self, chosen: Move) -> String {
        display_san_move(&self.board, chosen).to_string()
    }
}

impl Notation for Chess {
    /// Reads a FEN, an EPD line or `start`. Counters may be missing, and castling rights or an en passant square
    /// that the pieces rule out are dropped. After the word `chess960`, castling rights are read as in X-FEN.
    fn parse_position(text: &str) -> Result<Self, RulesError> {
        let text = text.split(';').next().unwrap_or_default().trim();
        if text.eq_ignore_ascii_case("start") || text.eq_ignore_ascii_case("startpos") {
            return Ok(Self::default());
        }
        let read = match text.strip_prefix("chess960 ") {
            Some(fen) => read_fen(fen, Castling::Chess960),
            None => read_fen(text, Castling::Standard),
        };
        read.map_err(RulesError::Position)
    }

    /// Writes UCI's form: castling is the king's two steps, or from other squares its move onto the rook.
    fn move_text(&self, chosen: Move) -> String {
        let usual = chosen.from.file() == File::E && matches!(chosen.to.file(), File::A | File::H);
        if usual { display_uci_move(&self.board, chosen).to_string() } else { chosen.to_string() }
    }

    /// Reads UCI's form, or standard or long algebraic notation. A draw that nobody has claimed is no obstacle.
    fn parse_move(&self, text: &str) -> Result<Move, RulesError> {
        let list = |moves: &[Move]| moves.iter().map(|&chosen| self.san(chosen)).collect::<Vec<_>>().join(", ");
        match algebraic::meanings(&self.board, text)[..] {
            [only] => Ok(only),
            [] => {
                let mut moves = Vec::new();
                self.legal_moves(&mut moves);
                let legal = if moves.is_empty() { "none".to_owned() } else { list(&moves) };
                Err(RulesError::Move { text: excerpt(text), legal })
            }
            ref several => Err(RulesError::Ambiguous { text: excerpt(text), meanings: list(several) }),
        }
    }
}

/// Where a king and a rook must stand to have a right to castle.
#[derive(Clone, Copy, PartialEq)]
enum Castling {
    Standard,
    Chess960,
}

fn read_fen(text: &str, castling: Castling) -> Result<Chess, String> {
    let mut fields = text.split_whitespace();
    let mut builder = BoardBuilder::empty();
    place_pieces(&mut builder, fields.next().unwrap_or_default())?;
    builder.side_to_move = match fields.next() {
        Some("w" | "W") => Color::White,
        Some("b" | "B") => Color::Black,
        _ => return Err("the side to move, `w` or `b`, must follow the pieces".to_owned()),
    };
    grant_castling(&mut builder, fields.next().unwrap_or("-"), castling)?;
    let en_passant = match fields.next().unwrap_or("-") {
        "-" => None,
        square => Some(square.parse().map_err(|_| format!("the en passant field `{square}` is not a square or `-`"))?),
    };
    // In an EPD line operations stand here, and they never start with a digit or a sign.
    let mut counters = fields.take_while(|field| field.starts_with(|c: char| c.is_ascii_digit() || c == '-'));
    let mut counter = || match counters.next() {
        None | Some("-") => Ok(0),
        Some(field) => field.parse::<u32>().map_err(|_| format!("the move counter `{field}` is not a count")),
    };
    builder.halfmove_clock = counter()?.min(FIFTY_MOVES.into()) as u8;
    builder.fullmove_number = counter()?.clamp(1, u16::MAX.into()) as u16;

    let king = |side| Square::ALL.into_iter().find(|&square| builder.square(square) == Some((Piece::King, side)));
    if king(Color::White).zip(king(Color::Black)).is_some_and(|(white, black)| get_king_moves(white).has(black)) {
        return Err("the kings stand side by side".to_owned());
    }
    let board = builder.build().map_err(|error| match error {
        BoardBuilderError::InvalidBoard => impossibility(&builder),
        other => other.to_string(),
    })?;
    builder.en_passant = en_passant;
    let with_capture = builder
        .build()
        .ok()
        .or_else(|| push_under_check(&builder).filter(|pushed| pushed.checkers() == board.checkers()));
    Ok(with_capture.map(Chess::new).filter(|state| state.en_passant().is_some()).unwrap_or_else(|| Chess::new(board)))
}

/// The board of a composed position whose king is in a check that the pawn's double step cannot have given, where
/// capturing en passant may still block it. `cozy_chess` will not build that, but reaches it by two unchecked moves:
/// the king into the check, and then the pawn.
fn push_under_check(wanted: &BoardBuilder) -> Option<Board> {
    let (side, passed) = (wanted.side_to_move, wanted.en_passant?);
    let [from, to] = [Rank::Seventh, Rank::Fifth].map(|rank| Square::new(passed.file(), rank.relative_to(side)));
    let king = Square::ALL.into_iter().find(|&square| wanted.square(square) == Some((Piece::King, side)))?;
    let mut earlier =
        BoardBuilder { en_passant: None, fullmove_number: wanted.fullmove_number.max(2) - 1, ..wanted.clone() };
    let stepped = earlier.square_mut(to).take() == Some((Piece::Pawn, !side)) && earlier.square(passed).is_none();
    if !stepped
        || passed.rank() != Rank::Sixth.relative_to(side)
        || earlier.square_mut(from).replace((Piece::Pawn, !side)).is_some()
    {
        return None;
    }
    Square::ALL.into_iter().filter(|&square| earlier.square(square).is_none()).find_map(|square| {
        let mut displaced = earlier.clone();
        displaced.board.swap(square as usize, king as usize);
        let mut board = displaced.build().ok()?;
        board.play_unchecked(Move { from: square, to: king, promotion: None });
        board.play_unchecked(Move { from, to, promotion: None });
        Some(board)
    })
}

fn place_pieces(builder: &mut BoardBuilder, placement: &str) -> Result<(), String> {
    let rows: Vec<&str> = placement.split('/').collect();
    if rows.len() != Rank::NUM {
        return Err(format!("a FEN has 8 ranks with `/` between them, and this has {}", rows.len()));
    }
    for (row, rank) in rows.iter().rev().zip(Rank::ALL) {
        let mut squares = 0;
        for letter in row.chars() {
            if let Some(empty @ 1..=8) = letter.to_digit(10) {
                squares += empty as usize;
                continue;
            }
            let piece = Piece::try_from(letter.to_ascii_lowercase()).map_err(|_| format!("{letter:?} is no piece"))?;
            let side = if letter.is_ascii_uppercase() { Color::White } else { Color::Black };
            if let Some(file) = File::try_index(squares) {
                *builder.square_mut(Square::new(file, rank)) = Some((piece, side));
            }
            squares += 1;
        }
        if squares != File::NUM {
            return Err(format!("rank {rank} has {squares} squares, not 8"));
        }
    }
    Ok(())
}

fn grant_castling(builder: &mut BoardBuilder, rights: &str, castling: Castling) -> Result<(), String> {
    for letter in rights.chars().filter(|&letter| letter != '-') {
        let side = if letter.is_ascii_uppercase() { Color::White } else { Color::Black };
        let files_of = |piece| {
            let stands =
                |&file: &File| builder.square(Square::new(file, Rank::First.relative_to(side))) == Some((piece, side));
            File::ALL.into_iter().filter(stands).collect::<Vec<_>>()
        };
        let (king, rooks) = (files_of(Piece::King).pop(), files_of(Piece::Rook));
        let rook = match letter.to_ascii_lowercase() {
            'k' => rooks.last().filter(|&&rook| Some(rook) > king),
            'q' => rooks.first().filter(|&&rook| Some(rook) < king),
            file @ 'a'..='h' => rooks.iter().find(|&&rook| char::from(rook) == file),
            _ => return Err(format!("the castling field `{rights}` is not made of `KQkq`, nor `-`")),
        };
        if let (Some(king), Some(&rook)) = (king, rook)
            && (castling == Castling::Chess960 || (king == File::E && matches!(rook, File::A | File::H)))
        {
            let granted = builder.castle_rights_mut(side);
            *(if rook > king { &mut granted.short } else { &mut granted.long }) = Some(rook);
        }
    }
    Ok(())
}

/// Says why `cozy_chess` refused a board, which it does not.
fn impossibility(builder: &BoardBuilder) -> String {
    for (side, name) in [(Color::White, "White"), (Color::Black, "Black")] {
        let own = || builder.board.iter().flatten().filter(|(_, owner)| *owner == side);
        let count = |piece| own().filter(|(kind, _)| *kind == piece).count();
        if count(Piece::King) != 1 {
            return format!("{name} has {} kings", count(Piece::King));
        }
        if count(Piece::Pawn) > 8 || own().count() > 16 {
            return format!("{name} has more than 8 pawns or 16 men");
        }
    }
    let mut back_ranks = (Rank::First.bitboard() | Rank::Eighth.bitboard()).into_iter();
    match back_ranks.find(|&square| matches!(builder.square(square), Some((Piece::Pawn, _)))) {
        Some(square) => format!("a pawn stands on {square}"),
        None => "no move could have left these checks: see which side is to move".to_owned(),
    }
}
