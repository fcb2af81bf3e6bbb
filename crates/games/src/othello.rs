//! Othello's registration, and its board for a terminal.

use console::style;
use encoding::{OthelloEncoder, OthelloPatternEncoder};
use game_rules::othello::{SIZE, records};
use game_rules::{Othello, Seat};

use crate::{GameFormat, Registration, View, models};

/// Othello.
pub fn othello() -> Registration<Othello> {
    let format = GameFormat::new(|source| Box::new(records::Reader::new(source)), records::write);
    Registration::new(OthelloEncoder, include_str!("../presets/othello.ron"))
        .encoder(OthelloPatternEncoder)
        .heuristic(arena::othello::corners_and_mobility)
        .format(format.extension("txt").sides(["Black", "White"]))
        .model_if_any(models::OTHELLO)
        .view(Board)
}

struct Board;

impl View<Othello> for Board {
    fn draw(&self, state: &Othello, viewer: Seat, names: &[String]) -> String {
        let symbols = [style("X").red().bold(), style("O").bold(), style("+").green(), style(".").dim()];
        let [black, white] = state.discs(Seat::new(0));
        let playable = if viewer == state.mover() { state.playable() } else { 0 };

        let mut text = "  a b c d e f g h\n".to_owned();
        for row in 0..SIZE {
            text += &(row + 1).to_string();
            for square in SIZE * row..SIZE * (row + 1) {
                let kind = [black, white, playable].iter().take_while(|&squares| (squares >> square) & 1 == 0).count();
                text += &format!(" {}", symbols[kind]);
            }
            text.push('\n');
        }
        let side =
            |seat: usize, discs: u64| format!("{}: {}, with {}.", symbols[seat], names[seat], discs.count_ones());
        format!("{text}{} {}", side(0, black), side(1, white))
    }
}
