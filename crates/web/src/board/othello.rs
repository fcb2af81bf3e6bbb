//! Othello on the page.

use anyhow::Result;
use game_rules::othello::{Move, SIZE, records};
use game_rules::{Othello, Seat, text};
use games::Registration;

use super::board_game::{BoardGame, CommentedGame, EMPTY, STONES, draw};

impl BoardGame for Othello {
    fn registration() -> Registration<Self> {
        games::othello()
    }

    fn picture(&self) -> String {
        let discs = self.discs(Seat::new(0));
        draw(SIZE, SIZE, |row, column| {
            let owner = discs.iter().position(|discs| (discs >> (SIZE * row + column)) & 1 == 1);
            owner.map_or(EMPTY, |seat| STONES[seat])
        })
    }

    fn cell_of(&self, chosen: Move) -> Option<usize> {
        chosen.square()
    }

    fn remark(&self) -> String {
        let [black, white] = self.discs(Seat::new(0)).map(u64::count_ones);
        format!("Black has {black} discs, and White has {white}.")
    }

    fn read(contents: &[u8]) -> Vec<Result<CommentedGame<Self>>> {
        let games: Vec<_> = records::Reader::new(contents).map(|game| Ok(CommentedGame::plain(game?))).collect();
        match CommentedGame::of_position(&text::decode(contents)) {
            Ok(board) if games.first().is_some_and(Result::is_err) => vec![Ok(board)],
            _ => games,
        }
    }
}
