//! A position as the moves that were played, or as a board.

use super::{Move, Othello, SIZE, SQUARES};
use crate::text::excerpt;
use crate::{Game, Notation, RulesError, Seat, Status};

/// The ways in which a pass is written. One that begins another comes after it.
const PASSES: [&str; 4] = ["pass", "pa", "ps", "--"];

impl Notation for Othello {
    /// Reads the moves played, as `f5d6c3`, or `start`, or a board: its 64 squares row by row as `X`, `O` or `-`, and
    /// then the side to move. Passes may be left out. A remark may follow `;` or `#`.
    fn parse_position(text: &str) -> Result<Self, RulesError> {
        let text = without_remark(text).trim();
        if looks_like_board(text) {
            return parse_board(text).map_err(RulesError::Position);
        }
        let mut state = Self::default();
        if !text.eq_ignore_ascii_case("start") {
            play_moves(&mut state, text, &mut Vec::new()).map_err(RulesError::Position)?;
        }
        Ok(state)
    }

    fn move_text(&self, chosen: Move) -> String {
        match chosen.square() {
            Some(square) => format!("{}{}", char::from(b'a' + (square % SIZE) as u8), square / SIZE + 1),
            None => PASSES[0].to_owned(),
        }
    }
}

impl Othello {
    /// The position as a board, in the form that [`parse_position`](Notation::parse_position) reads.
    pub fn board_text(&self) -> String {
        let [black, white] = self.discs(Seat::new(0));
        let symbol = |square: usize| match ((black >> square) & 1, (white >> square) & 1) {
            (1, _) => 'X',
            (_, 1) => 'O',
            _ => '-',
        };
        let squares: String = (0..SQUARES).map(symbol).collect();
        format!("{squares} {}", ['X', 'O'][self.mover.index()])
    }
}

pub(super) fn without_remark(text: &str) -> &str {
    text.split([';', '#']).next().unwrap_or_default()
}

/// Plays the moves of `text` and appends them to `played`, with the passes that the text leaves out.
pub(super) fn play_moves(state: &mut Othello, text: &str, played: &mut Vec<Move>) -> Result<(), String> {
    let text = text.to_ascii_lowercase();
    let mut rest = skip_to_move(&text);
    while !rest.is_empty() {
        let number = played.iter().filter(|&&chosen| chosen != Move::PASS).count() + 1;
        let Some((chosen, after)) = split_move(rest) else {
            return Err(format!("move {number}: `{}` does not begin with a square from a1 to h8", excerpt(rest)));
        };
        if state.status() == Status::Over {
            return Err(format!("move {number}: the game is already over"));
        }
        if state.playable == 0 && chosen != Move::PASS {
            state.play(Move::PASS);
            played.push(Move::PASS);
        }
        state.parse_move(&state.move_text(chosen)).map_err(|error| format!("move {number}: {error}"))?;
        state.play(chosen);
        played.push(chosen);
        rest = skip_to_move(after);
    }
    Ok(())
}

/// Skips blanks, commas, marks such as `?!`, and move numbers such as `12.`.
fn skip_to_move(text: &str) -> &str {
    let is_separator = |letter: char| letter.is_whitespace() || ",?!".contains(letter);
    let text = text.trim_start_matches(is_separator);
    let after_digits = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let is_move_number = after_digits.len() < text.len() && after_digits.starts_with('.');
    if is_move_number { after_digits.trim_start_matches('.').trim_start_matches(is_separator) } else { text }
}

/// The move that begins a text in lower case, and what follows it.
fn split_move(text: &str) -> Option<(Move, &str)> {
    if let &[column @ b'a'..=b'h', row @ b'1'..=b'8', ..] = text.as_bytes() {
        return Some((Move((row - b'1') * SIZE as u8 + (column - b'a')), &text[2..]));
    }
    PASSES.iter().find_map(|pass| Some((Move::PASS, text.strip_prefix(pass)?)))
}

/// Moves have digits, and a board has none.
fn looks_like_board(text: &str) -> bool {
    text.len() > SIZE && !text.contains(|letter: char| letter.is_ascii_digit())
}

pub(super) fn parse_board(text: &str) -> Result<Othello, String> {
    let symbols: Vec<char> = text.chars().filter(|&letter| !letter.is_whitespace() && letter != '/').collect();
    let (squares, side) = symbols.split_at(SQUARES.min(symbols.len()));
    let side: String = side.iter().collect();
    let mover = match side.to_ascii_lowercase().as_str() {
        "x" | "*" | "b" | "black" => Seat::new(0),
        "o" | "w" | "white" => Seat::new(1),
        _ => {
            let count = symbols.len();
            return Err(format!(
                "a board is 64 squares and then X or O for the side to move, but this has {count} symbols"
            ));
        }
    };

    let mut discs = [0; 2];
    for (square, symbol) in squares.iter().enumerate() {
        match symbol.to_ascii_lowercase() {
            'x' | '*' | 'b' => discs[0] |= 1 << square,
            'o' | 'w' => discs[1] |= 1 << square,
            '-' | '.' | '_' => {}
            _ => return Err(format!("{symbol:?} is not a square of a board, which is X, O or -")),
        }
    }
    Ok(Othello::new(discs[mover.index()], discs[1 - mover.index()], mover))
}
