use console::style;
use encoding::ConnectFourEncoder;
use game_rules::connect_four::{COLUMNS, ROWS};
use game_rules::{ConnectFour, Seat};

use crate::{Registration, View};

/// Connect Four.
pub fn connect_four() -> Registration<ConnectFour> {
    Registration::new(ConnectFourEncoder, include_str!("../../presets/connect-four.ron"))
        .heuristic(arena::connect_four::threats_and_centre)
        .solved(arena::connect_four::read_solved)
        .model(include_bytes!("../../../../fixtures/models/connect-four.safetensors"))
        .view(Grid)
}

struct Grid;

impl View<ConnectFour> for Grid {
    fn draw(&self, state: &ConnectFour, _: Seat, names: &[String]) -> String {
        let (mut stones, signs) = (state.stones(), [style("X").red().bold(), style("O").yellow().bold()]);
        if (stones[0] | stones[1]).count_ones() % 2 == 1 {
            stones.reverse();
        }
        let cell = |row: usize, column: usize| {
            let owner = stones.iter().position(|stones| stones >> (column * (ROWS + 1) + row) & 1 == 1);
            format!(" {}", owner.map_or(style(".").dim(), |seat| signs[seat].clone()))
        };
        let row = |row| (0..COLUMNS).map(|column| cell(row, column)).collect::<String>() + "\n";
        let numbers: String = (1..=COLUMNS).map(|column| format!(" {column}")).collect();
        let grid: String = (0..ROWS).rev().map(row).collect();
        format!("{grid}{numbers}\n{}: {}. {}: {}.", signs[0], names[0], signs[1], names[1])
    }
}
