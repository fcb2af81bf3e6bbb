//! The one list of the built-in games.

use game_rules::Notation;

use crate::{Registration, blob, chess, connect_four, go, othello};

/// Something that is handed games of different types, such as a command line that collects them.
pub trait GameVisitor {
    /// Takes one game.
    fn visit<G: Notation>(&mut self, game: Registration<G>);
}

/// Hands every built-in game to `visitor`. The first is the default game.
pub fn visit_built_in(visitor: &mut impl GameVisitor) {
    visitor.visit(blob());
    visitor.visit(connect_four());
    visitor.visit(chess());
    visitor.visit(othello());
    visitor.visit(go());
}
