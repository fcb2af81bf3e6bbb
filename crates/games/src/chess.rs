//! Chess's registration, and its board for a terminal.

use console::style;
use encoding::{ChessEncoder, ChessFeatureEncoder, ChessPieceEncoder};
use game_rules::chess::cozy_chess::{Color, File, Move, Piece, Rank, Square};
use game_rules::chess::pgn;
use game_rules::{Chess, Seat};

use crate::{GameFormat, Registration, View, models};

/// Colours of a terminal's palette of 256.
const WHITE_PIECE: u8 = 231;
const BLACK_PIECE: u8 = 16;
const LIGHT_SQUARE: u8 = 137;
const DARK_SQUARE: u8 = 94;

/// Chess, with the presets `chess` and `chess-snn`, and PGN.
pub fn chess() -> Registration<Chess> {
    Registration::new(ChessEncoder, include_str!("../presets/chess.ron"))
        .preset("chess-snn", include_str!("../presets/chess-snn.ron"))
        .encoder(ChessFeatureEncoder)
        .encoder(ChessPieceEncoder)
        .heuristic(arena::chess::material)
        .solved(arena::chess::read_solved)
        .format(GameFormat::new(|source| Box::new(pgn::Reader::new(source)), pgn::write))
        .model_if_any(models::CHESS)
        .view(Board)
}

struct Board;

impl View<Chess> for Board {
    fn draw(&self, state: &Chess, viewer: Seat, names: &[String]) -> String {
        // Each player sees their own first rank at the bottom.
        let mut ranks = Rank::ALL;
        let mut files = File::ALL;
        if viewer.index() == 0 {
            ranks.reverse();
        } else {
            files.reverse();
        }

        let mut lines = Vec::new();
        for rank in ranks {
            let squares = files.map(|file| square_text(state, Square::new(file, rank)));
            lines.push(format!("{rank} {}", squares.concat()));
        }
        lines.push(format!(" {}", files.map(|file| format!("  {file}")).concat()));
        let check = if state.board().checkers().is_empty() { "" } else { " Check." };
        lines.push(format!("White: {}. Black: {}.{check}", names[0], names[1]));
        lines.join("\n")
    }

    fn name(&self, state: &Chess, chosen: Move) -> String {
        state.san(chosen)
    }
}

fn square_text(state: &Chess, square: Square) -> String {
    let piece = state.board().piece_on(square);
    let is_white = state.board().color_on(square) == Some(Color::White);
    if !console::colors_enabled() {
        let letter = piece.map_or('.', char::from);
        return format!(" {} ", if is_white { letter.to_ascii_uppercase() } else { letter });
    }
    let is_dark = (square.file() as usize + square.rank() as usize).is_multiple_of(2);
    let foreground = if is_white { WHITE_PIECE } else { BLACK_PIECE };
    let background = if is_dark { DARK_SQUARE } else { LIGHT_SQUARE };
    style(format!(" {} ", piece.map_or(' ', figure))).color256(foreground).on_color256(background).to_string()
}

fn figure(piece: Piece) -> char {
    ['♟', '♞', '♝', '♜', '♛', '♚'][piece as usize]
}
