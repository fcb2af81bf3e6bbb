//! Connect Four's registration, and its grid for a terminal.

use console::style;
use encoding::{ConnectFourEncoder, ConnectFourPatternEncoder};
use game_rules::connect_four::{COLUMNS, ROWS};
use game_rules::{ConnectFour, Seat};

use crate::{Registration, View, models};

/// Connect Four.
pub fn connect_four() -> Registration<ConnectFour> {
    Registration::new(ConnectFourEncoder, include_str!("../presets/connect-four.ron"))
        .encoder(ConnectFourPatternEncoder)
        .heuristic(arena::connect_four::threats_and_centre)
        .solved(arena::connect_four::read_solved)
        .model_if_any(models::CONNECT_FOUR)
        .view(Grid)
}

struct Grid;

impl View<ConnectFour> for Grid {
    fn draw(&self, state: &ConnectFour, _: Seat, names: &[String]) -> String {
        let symbols = [style("X").red().bold(), style("O").yellow().bold()];
        let stones = stones_by_seat(state);
        let mut text = String::new();
        for row in (0..ROWS).rev() {
            for column in 0..COLUMNS {
                // A bitboard has a spare bit above each column.
                let cell = 1 << (column * (ROWS + 1) + row);
                match stones.iter().position(|stones| stones & cell != 0) {
                    Some(seat) => text += &format!(" {}", symbols[seat]),
                    None => text += &format!(" {}", style(".").dim()),
                }
            }
            text.push('\n');
        }
        for column in 1..=COLUMNS {
            text += &format!(" {column}");
        }
        format!("{text}\n{}: {}. {}: {}.", symbols[0], names[0], symbols[1], names[1])
    }
}

/// The first player's stones, and then the second's.
fn stones_by_seat(state: &ConnectFour) -> [u64; 2] {
    let [mover, opponent] = state.stones();
    let is_first_to_move = (mover | opponent).count_ones().is_multiple_of(2);
    if is_first_to_move { [mover, opponent] } else { [opponent, mover] }
}
