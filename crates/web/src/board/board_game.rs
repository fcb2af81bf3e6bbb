//! What the page needs of a game besides its rules.

use std::collections::BTreeMap;

use anyhow::Result;
use game_rules::{Notation, Transcript};
use games::Registration;

/// The letters for the stones of the two seats, in [`BoardGame::picture`].
pub(super) const STONES: [char; 2] = ['x', 'o'];
pub(super) const EMPTY: char = '.';

pub(super) trait BoardGame: Notation {
    fn registration() -> Registration<Self>;

    /// Chess gives its FEN. The others give a letter for each cell, in rows from the top with `/` between them.
    fn picture(&self) -> String;

    /// The cell that a move is shown on, counted row by row from the top left. A pass has none.
    fn cell_of(&self, chosen: Self::Move) -> Option<usize>;

    /// What stands before the next move in the list of a game's moves, when `ply` have been made.
    fn move_number(&self, ply: usize) -> Option<String> {
        ply.is_multiple_of(2).then(|| format!("{}.", ply + 1))
    }

    /// What people should know of the position, such as a check. Once the game is over, it says how that came about.
    fn remark(&self) -> String;

    /// The games of a file, or the one position that it holds. Each fails or succeeds by itself.
    fn read(contents: &[u8]) -> Vec<Result<CommentedGame<Self>>>;
}

pub(super) struct CommentedGame<G: Notation> {
    pub game: Transcript<G>,
    /// By the number of plies that have been played.
    pub comments: BTreeMap<usize, String>,
}

impl<G: Notation> CommentedGame<G> {
    pub fn plain(game: Transcript<G>) -> Self {
        Self { game, comments: BTreeMap::new() }
    }

    pub fn of_position(text: &str) -> Result<Self> {
        Ok(Self::plain(Transcript::new(G::parse_position(text.trim())?)))
    }
}

/// A [picture](BoardGame::picture) from the letter at each row and column.
pub(super) fn draw(rows: usize, columns: usize, letter_at: impl Fn(usize, usize) -> char) -> String {
    let draw_row = |row| (0..columns).map(|column| letter_at(row, column)).collect::<String>();
    (0..rows).map(draw_row).collect::<Vec<_>>().join("/")
}
