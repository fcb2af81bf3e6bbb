//! Connect Four on the page.

use anyhow::Result;
use game_rules::connect_four::{COLUMNS, Column, DIRECTIONS, ROWS};
use game_rules::{ConnectFour, Game, Notation, Status, Transcript, text};
use games::Registration;

use super::board_game::{BoardGame, CommentedGame, EMPTY, STONES, draw};

impl BoardGame for ConnectFour {
    fn registration() -> Registration<Self> {
        games::connect_four()
    }

    /// The stones of a line of four are capitals.
    fn picture(&self) -> String {
        let stones = stones_by_seat(self);
        draw(ROWS, COLUMNS, |row, column| {
            let cell = bit_at(row, column);
            match stones.iter().position(|stones| stones & cell != 0) {
                Some(seat) if lines_of_four(stones[seat]) & cell != 0 => STONES[seat].to_ascii_uppercase(),
                Some(seat) => STONES[seat],
                None => EMPTY,
            }
        })
    }

    fn cell_of(&self, column: Column) -> Option<usize> {
        let row = (0..ROWS).find(|&row| bit_at(row, column.index()) == self.landing(column))?;
        Some(row * COLUMNS + column.index())
    }

    fn remark(&self) -> String {
        let remark = match self.status() {
            Status::Over if self.stones().map(lines_of_four) == [0, 0] => "The board is full.",
            Status::Over => "Four in a row.",
            _ => "",
        };
        remark.to_owned()
    }

    /// Each line is a game, as the columns that were played.
    fn read(contents: &[u8]) -> Vec<Result<CommentedGame<Self>>> {
        text::decode(contents).split(['\n', '\r']).filter(|line| !line.trim().is_empty()).map(read_line).collect()
    }
}

fn read_line(line: &str) -> Result<CommentedGame<ConnectFour>> {
    // A score may follow the moves, so the position tells how many of the digits are moves.
    let [own, other] = ConnectFour::parse_position(line)?.stones();
    let digits = line.chars().filter(char::is_ascii_digit).take((own | other).count_ones() as usize);
    let mut game = Transcript::new(ConnectFour::default());
    for digit in digits {
        game.moves.push(game.end().parse_move(&digit.to_string())?);
    }
    Ok(CommentedGame::plain(game))
}

fn stones_by_seat(state: &ConnectFour) -> [u64; 2] {
    let [own, other] = state.stones();
    if own.count_ones() == other.count_ones() { [own, other] } else { [other, own] }
}

/// Rows count from the top here, and from the bottom in a bitboard.
fn bit_at(row: usize, column: usize) -> u64 {
    1 << ((ROWS + 1) * column + ROWS - 1 - row)
}

/// Those of the stones that are in a line of four.
fn lines_of_four(stones: u64) -> u64 {
    let mut lines = 0;
    for step in DIRECTIONS {
        let starts = (0..4).fold(stones, |starts, index| starts & (stones >> (index * step)));
        lines |= (0..4).fold(0, |cells, index| cells | (starts << (index * step)));
    }
    lines
}
