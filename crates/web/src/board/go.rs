//! Go on the page.

use anyhow::Result;
use game_rules::go::{Move, Point, sgf};
use game_rules::{Game, Go, Seat, Status, text};
use games::Registration;

use super::board_game::{BoardGame, CommentedGame, EMPTY, STONES, draw};

/// The letters for the empty points that count for each seat, once the game is over.
const TERRITORY: [char; 2] = ['b', 'w'];

impl BoardGame for Go {
    fn registration() -> Registration<Self> {
        games::go()
    }

    fn picture(&self) -> String {
        let board = self.board();
        let areas = (self.status() == Status::Over).then(|| board.areas());
        draw(board.size(), board.size(), |row, column| {
            let point = Point::new(board.size() - 1 - row, column);
            let stone = Seat::all(2).position(|seat| board.stones(seat).contains(point));
            let owner = areas.iter().flatten().position(|area| area.contains(point));
            stone.map(|seat| STONES[seat]).or(owner.map(|seat| TERRITORY[seat])).unwrap_or(EMPTY)
        })
    }

    fn cell_of(&self, chosen: Move) -> Option<usize> {
        let Move::Play(point) = chosen else { return None };
        let size = self.board().size();
        Some((size - 1 - point.row()) * size + point.column())
    }

    fn remark(&self) -> String {
        let komi = self.komi();
        if self.status() == Status::Over {
            let [black, white] = self.board().areas().map(|area| area.len());
            return format!("Black has {black} points, and White has {white} with a komi of {komi} on top.");
        }
        format!("Komi is {komi}. Capture dead stones before you pass.")
    }

    fn read(contents: &[u8]) -> Vec<Result<CommentedGame<Self>>> {
        let text = text::decode(contents);
        if !text.contains(['(', '[']) {
            return vec![CommentedGame::of_position(&text)];
        }
        sgf::Reader::new(contents).records().map(|record| Ok(with_comments(record?))).collect()
    }
}

fn with_comments(mut record: sgf::Record) -> CommentedGame<Go> {
    let mut commented = CommentedGame::plain(record.game().clone());
    for ply in 0..commented.game.moves.len() {
        commented.comments.extend(record.move_property(ply, "C").map(|comment| (ply + 1, comment)));
    }
    commented
}
