//! A value of the search in the units that programs show.

use game_rules::{Game, Status};
use mcts::RootMove;

/// The largest score that is not a mate.
const MAX_CENTIPAWNS: f64 = 2000.0;

/// How a move stands for the side that makes it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Score {
    /// The chance of a win less that of a loss.
    pub value: f64,
    /// The moves to a proven end of the game, which are negative if the mover loses it.
    pub mate: Option<i32>,
}

impl Score {
    pub fn of_move<G: Game>(root: &G, root_move: &RootMove<G::Move>) -> Self {
        let Status::Turn(mover) = root.status() else { return Self::default() };
        let value = root_move.values.map_or(0.0, |values| f64::from(values[mover])).clamp(-1.0, 1.0);
        let plies_to_mate = root_move.proven.filter(|_| value != 0.0).map(i32::from);
        let mate = plies_to_mate.map(|plies| if value > 0.0 { (plies + 1) / 2 } else { -plies / 2 });
        Self { value, mate }
    }

    /// The Elo difference that has the same expected score.
    pub fn centipawns(self) -> i32 {
        let elo = 400.0 * ((1.0 + self.value) / (1.0 - self.value)).log10();
        elo.clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS).round() as i32
    }

    /// The points that the mover can expect, where a win is 100 and a draw 50.
    pub fn percent(self) -> f64 {
        50.0 * (1.0 + self.value)
    }

    /// The same for the other side.
    pub fn flipped(self) -> Self {
        Self { value: -self.value, mate: self.mate.map(|moves| -moves) }
    }
}
