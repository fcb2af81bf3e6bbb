use std::collections::HashSet;

use game_rules::Scoring;

use crate::interval::{half_width, wilson};

/// How one game went for the player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GameResult {
    /// Games of a group share their deals or opening, and follow one another.
    pub group: u64,
    /// The share of opponents that the player finished ahead of, with a tie as half.
    pub score: f64,
    /// The player's points less the mean of the others'.
    pub margin: f64,
    /// A hash of the starts and moves.
    pub history: u64,
}

/// How a match went for the player.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The games played.
    pub games: usize,
    /// Those that differ in a deal or a move.
    pub distinct_games: usize,
    /// The mean of the games' scores.
    pub score: f64,
    /// The mean margin in a game of points, and otherwise the difference in Elo. A clean sweep has no finite Elo,
    /// so it and the ends of the interval are held to what dropping a quarter of a game would give.
    pub strength: f64,
    /// The 95% interval of `strength`. A margin has none without two distinct groups.
    pub interval: Option<[f64; 2]>,
}

impl Outcome {
    /// Sums up results that are in the order in which their games began. A group that repeats another move for move
    /// adds nothing to the certainty.
    pub fn new(results: &[GameResult], scoring: Scoring) -> Self {
        let games = results.len().max(1) as f64;
        let distinct_games = results.iter().map(|result| result.history).collect::<HashSet<_>>().len();
        let mut seen = HashSet::new();
        let groups = results.chunk_by(|one, other| one.group == other.group);
        let groups: Vec<_> =
            groups.filter(|group| seen.insert(group.iter().map(|result| result.history).collect::<Vec<_>>())).collect();
        let estimate = |measure: fn(&GameResult) -> f64| {
            let mean = results.iter().map(measure).sum::<f64>() / games;
            (
                mean,
                half_width(&groups.iter().map(|group| group.iter().map(measure).collect()).collect::<Vec<_>>(), mean),
            )
        };
        let (score, score_width) = estimate(|result| result.score);
        let (strength, interval) = if scoring == Scoring::WinLoss {
            let elo = |score: f64| {
                let score = score.clamp(0.25 / games, 1.0 - 0.25 / games);
                400.0 * (score / (1.0 - score)).log10()
            };
            (elo(score), Some(wilson(score, score_width, distinct_games.max(1)).map(elo)))
        } else {
            let (margin, width) = estimate(|result| result.margin);
            (margin, width.map(|width| [margin - width, margin + width]))
        };
        Self { games: results.len(), distinct_games, score, strength, interval }
    }
}
