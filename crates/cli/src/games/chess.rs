use console::style;
use encoding::{ChessEncoder, ChessPieceEncoder};
use game_rules::chess::cozy_chess::{Color, Move, Square};
use game_rules::{Chess, Seat};

use crate::{Registration, View, chess};

/// Chess, with the presets `chess` and `chess-snn`, PGN, and UCI both ways.
pub fn chess() -> Registration<Chess> {
    let mut game = Registration::new(ChessEncoder, include_str!("../../presets/chess.ron"))
        .preset("chess-snn", include_str!("../../presets/chess-snn.ron"))
        .encoder(ChessPieceEncoder)
        .heuristic(arena::chess::material)
        .solved(arena::chess::read_solved)
        .model(include_bytes!("../../../../fixtures/models/chess.safetensors"))
        .view(Board);
    game.format = Some(chess::PGN);
    game.uci = Some(chess::uci);
    game.program = chess::read_engine;
    game.ladder = chess::stockfish_ladder;
    game
}

struct Board;

/// With colours the men are figures, and without them letters, of which White's are capitals.
fn cell(state: &Chess, square: Square) -> String {
    let man = state.board().piece_on(square).zip(state.board().color_on(square));
    if !console::colors_enabled() {
        let letter = |(piece, side): (_, _)| {
            if side == Color::White { char::from(piece).to_ascii_uppercase() } else { char::from(piece) }
        };
        return format!(" {} ", man.map_or('.', letter));
    }
    let figure = man.map_or(' ', |(piece, _)| ['♟', '♞', '♝', '♜', '♛', '♚'][piece as usize]);
    let ink = if man.is_some_and(|(_, side)| side == Color::White) { 231 } else { 16 };
    let ground = if (square.file() as usize + square.rank() as usize).is_multiple_of(2) { 94 } else { 137 };
    style(format!(" {figure} ")).color256(ink).on_color256(ground).to_string()
}

impl View<Chess> for Board {
    fn draw(&self, state: &Chess, viewer: Seat, names: &[String]) -> String {
        // Black sits on the other side.
        let seen = |index: usize| if viewer.index() == 0 { index } else { 7 - index };
        let rank = |row: usize| {
            let cells: String = (0..8).map(|column| cell(state, Square::index(8 * seen(row) + seen(column)))).collect();
            format!("{} {cells}\n", seen(row) + 1)
        };
        let files: String = (0..8).map(|column| format!("  {}", char::from(b'a' + seen(column) as u8))).collect();
        let check = if state.board().checkers().is_empty() { "" } else { " Check." };
        format!(
            "{} {files}\nWhite: {}. Black: {}.{check}",
            (0..8).rev().map(rank).collect::<String>(),
            names[0],
            names[1]
        )
    }

    fn name(&self, state: &Chess, chosen: Move) -> String {
        state.san(chosen)
    }
}
