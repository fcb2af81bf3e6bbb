//! The built-in games.

use arena::RuleBot;
use encoding::{BlobEncoder, BlobTokenEncoder, ChessEncoder, ChessPieceEncoder, ConnectFourEncoder};
use game_rules::{Blob, Chess, ConnectFour};

use crate::{Registration, chess};

/// Blob, with the presets `blob` and `blob-mcts`, and the rule bot.
pub fn blob() -> Registration<Blob> {
    Registration::new(BlobEncoder, include_str!("../presets/blob.ron"))
        .preset("blob-mcts", include_str!("../presets/blob-mcts.ron"))
        .encoder(BlobTokenEncoder)
        .bot("rule-bot", RuleBot)
        .heuristic(arena::blob::nearness_to_bid)
}

/// Connect Four.
pub fn connect_four() -> Registration<ConnectFour> {
    Registration::new(ConnectFourEncoder, include_str!("../presets/connect-four.ron"))
        .heuristic(arena::connect_four::threats_and_centre)
        .solved(arena::connect_four::read_solved)
}

/// Chess, with the presets `chess` and `chess-snn`, PGN, and UCI both ways.
pub fn chess() -> Registration<Chess> {
    let mut game = Registration::new(ChessEncoder, include_str!("../presets/chess.ron"))
        .preset("chess-snn", include_str!("../presets/chess-snn.ron"))
        .encoder(ChessPieceEncoder)
        .heuristic(arena::chess::material)
        .solved(arena::chess::read_solved);
    game.format = Some(chess::PGN);
    game.uci = Some(chess::uci);
    game.program = chess::read_engine;
    game.ladder = chess::stockfish_ladder;
    game
}
