//! The result of one game of a match.

use serde::{Deserialize, Serialize};

/// How one game went for the player.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameResult {
    /// The number of its group. The games of a group share their deals or their opening, and are consecutive.
    pub group: u64,
    /// The share of opponents that the player finished ahead of, where a tie counts as half.
    pub score: f64,
    /// The player's points minus the mean of the other seats' points.
    pub margin: f64,
    /// A hash of the game's starts and moves, by which a repeated game is recognised.
    pub history: u64,
}

/// A key that is equal for two groups if one repeats the other move for move.
pub(crate) fn group_history(group: &[GameResult]) -> Vec<u64> {
    group.iter().map(|result| result.history).collect()
}

/// The mean of one measure, such as the score, over some games. It is 0 if there are none.
pub(crate) fn mean_of(results: &[GameResult], measure: fn(&GameResult) -> f64) -> f64 {
    results.iter().map(measure).sum::<f64>() / results.len().max(1) as f64
}
