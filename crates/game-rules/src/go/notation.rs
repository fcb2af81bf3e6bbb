//! Points as the Go Text Protocol writes them, and a position as the moves that were played.

use super::points::{Point, Points};
use super::position::{Go, Move};
use super::setup::Setup;
use crate::text::excerpt;
use crate::{Game, Notation, RulesError, Seat, Status};

/// The letters of the columns. There is no I.
pub const COLUMN_LETTERS: &str = "ABCDEFGHJKLMNOPQRST";

/// Reads a point such as `E5` on a board of this size, in either case.
pub fn parse_point(text: &str, size: usize) -> Option<Point> {
    let mut letters = text.chars();
    let column = COLUMN_LETTERS.find(letters.next()?.to_ascii_uppercase())?;
    let digits = letters.as_str();
    let row = digits.parse::<usize>().ok().filter(|_| !digits.starts_with('+'))?.checked_sub(1)?;
    (row < size && column < size).then(|| Point::new(row, column))
}

impl Notation for Go {
    /// Reads the moves played, as `E5 C3 pass`, or `start`. Words such as `size=13` and `komi=6.5` may come first, and
    /// a remark may follow `#`.
    fn parse_position(text: &str) -> Result<Self, RulesError> {
        let text = text.split('#').next().unwrap_or_default();
        let words = text.split(|letter: char| letter.is_whitespace() || ",;".contains(letter));
        let mut words = words.filter(|word| !word.is_empty()).peekable();

        let mut setup = Setup::default();
        while let Some(setting) = words.next_if(|word| word.contains('=') || word.eq_ignore_ascii_case("start")) {
            apply_setting(&mut setup, setting)?;
        }
        let mut state = Self::with_stones(&setup, [Points::NONE; 2], Seat::new(0))?;
        for (number, word) in (1..).zip(words) {
            let chosen =
                state.parse_move(word).map_err(|error| RulesError::Position(format!("move {number}: {error}")))?;
            state.play(chosen);
        }
        Ok(state)
    }

    fn move_text(&self, chosen: Move) -> String {
        match chosen {
            Move::Play(point) => format!("{}{}", &COLUMN_LETTERS[point.column()..][..1], point.row() + 1),
            Move::Pass => "pass".to_owned(),
        }
    }

    /// A refusal says why the move is not legal, since a list of all the others would not help.
    fn parse_move(&self, text: &str) -> Result<Move, RulesError> {
        let text = text.trim();
        let size = self.board().size();
        let chosen =
            if text.eq_ignore_ascii_case("pass") { Some(Move::Pass) } else { parse_point(text, size).map(Move::Play) };
        let Some(chosen) = chosen else {
            let last = self.move_text(Move::Play(Point::new(size - 1, size - 1)));
            let choices = format!("pass, or a point from A1 to {last} with no column I");
            return Err(RulesError::Position(format!("`{}` is not {choices}", excerpt(text))));
        };
        self.check_move(chosen).map_err(RulesError::Position)?;
        Ok(chosen)
    }
}

impl Go {
    /// Says why a move on this board is not legal, if it is not.
    pub(super) fn check_move(&self, chosen: Move) -> Result<(), String> {
        let reason = match chosen {
            _ if self.status() == Status::Over => "two passes have ended the game",
            Move::Pass => return Ok(()),
            Move::Play(point) if !self.board().empty().contains(point) => "a stone is there",
            Move::Play(point) if !self.board().playable(self.mover()).contains(point) => "it would be suicide",
            Move::Play(point) if !self.legal_points().contains(point) => "it would repeat an earlier board (ko)",
            Move::Play(_) => return Ok(()),
        };
        Err(format!("{} is not legal: {reason}", self.move_text(chosen)))
    }
}

/// Applies a word such as `size=13`. A word with no `=` changes nothing.
fn apply_setting(setup: &mut Setup, word: &str) -> Result<(), RulesError> {
    let Some((name, value)) = word.split_once('=') else { return Ok(()) };
    let was_read = match name.to_ascii_lowercase().as_str() {
        "size" => value.parse().map(|size| setup.size = size).is_ok(),
        "komi" => value.parse().map(|komi| setup.komi = komi).is_ok(),
        _ => false,
    };
    let refusal = || RulesError::Position(format!("`{}` is not a setting such as size=13 or komi=6.5", excerpt(word)));
    was_read.then_some(()).ok_or_else(refusal)
}
