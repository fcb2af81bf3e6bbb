//! The built-in games.

use arena::RuleBot;
use encoding::{BlobEncoder, ChessEncoder, ConnectFourEncoder};
use game_rules::{Blob, Chess, ConnectFour};

use crate::Registration;

/// Blob, with the presets `blob` and `blob-mcts`, and the rule bot.
pub fn blob() -> Registration<Blob> {
    Registration::new(BlobEncoder, include_str!("../presets/blob.ron"))
        .preset("blob-mcts", include_str!("../presets/blob-mcts.ron"))
        .bot("rule-bot", RuleBot)
}

/// Connect Four.
pub fn connect_four() -> Registration<ConnectFour> {
    Registration::new(ConnectFourEncoder, include_str!("../presets/connect-four.ron"))
}

/// Chess.
pub fn chess() -> Registration<Chess> {
    Registration::new(ChessEncoder, include_str!("../presets/chess.ron"))
}
