//! Go's registration, and its board for a terminal.

use console::style;
use encoding::GoEncoder;
use game_rules::go::{COLUMN_LETTERS, Move, Point, SIZES, Setup, sgf};
use game_rules::{Game, Go, Seat, Status};

use crate::{GameFormat, Registration, SetupRules, View, models};

/// Go, with an encoder for each size of board, and SGF.
pub fn go() -> Registration<Go> {
    let usual_size = Setup::default().size;
    let format = GameFormat::new(|source| Box::new(sgf::Reader::new(source)), sgf::write);
    let mut game = Registration::new(GoEncoder::new(usual_size), include_str!("../presets/go.ron"))
        .heuristic(arena::go::stones_and_reach)
        .format(format.extension("sgf").sides(["Black", "White"]))
        .setup(SetupRules { training_only: &["rules.other_komis"], ..SetupRules::default() })
        .model_if_any(models::GO)
        .view(Board);
    for size in SIZES.filter(|&size| size != usual_size) {
        game = game.encoder(GoEncoder::new(size));
    }
    game
}

struct Board;

impl View<Go> for Board {
    fn draw(&self, state: &Go, _: Seat, names: &[String]) -> String {
        let size = state.board().size();
        let letters: String = COLUMN_LETTERS[..size].chars().flat_map(|letter| [' ', letter]).collect();
        let mut lines: Vec<String> = (0..size).rev().map(|row| row_text(state, row)).collect();
        lines.push(format!("  {letters}"));
        lines.push(format!("X: {}. O: {}, with a komi of {}.", names[0], names[1], state.komi()));
        if state.status() == Status::Over {
            lines.push(format!("The score is {}.", game_rules::text::lead_text(state.lead())));
        }
        lines.join("\n")
    }
}

/// A row with its number. The last stone is in brackets.
fn row_text(state: &Go, row: usize) -> String {
    let board = state.board();
    let is_last =
        |column: usize| column < board.size() && state.last_move() == Some(Move::Play(Point::new(row, column)));
    let mut text = format!("{:2}", row + 1);
    for column in 0..=board.size() {
        let follows_last = column > 0 && is_last(column - 1);
        text.push(if is_last(column) {
            '('
        } else if follows_last {
            ')'
        } else {
            ' '
        });
        if column < board.size() {
            let owner = Seat::all(2).position(|seat| board.stones(seat).contains(Point::new(row, column)));
            text +=
                &owner.map_or(style(".").dim(), |seat| [style("X").red(), style("O")][seat].clone().bold()).to_string();
        }
    }
    text.trim_end().to_owned()
}
