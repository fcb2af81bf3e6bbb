use std::collections::HashSet;

use game_rules::Scoring;

use crate::Evidence;
use crate::elo::elo_of;
use crate::interval::{Z, half_width, wilson};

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
    /// How its sequential test stands, if it had one.
    pub evidence: Option<Evidence>,
    results: Vec<GameResult>,
    scoring: Scoring,
    /// The win-or-lose games that would tell as much of the score, or the precision of the margin.
    pub(crate) weight: f64,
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
        let (strength, interval, weight) = if scoring == Scoring::WinLoss {
            let elo = |score: f64| elo_of(score.clamp(0.25 / games, 1.0 - 0.25 / games));
            let worth = |width: f64| score * (1.0 - score) * (Z / width).powi(2);
            let weight = score_width.filter(|&width| width > 1e-9).map_or(distinct_games.max(1) as f64, worth);
            (elo(score), Some(wilson(score, weight).map(elo)), weight)
        } else {
            let (margin, width) = estimate(|result| result.margin);
            let weight = width.map_or(0.0, |width| (Z / width.max(0.01)).powi(2));
            (margin, width.map(|width| [margin - width, margin + width]), weight)
        };
        Self {
            games: results.len(),
            distinct_games,
            score,
            strength,
            interval,
            evidence: None,
            results: results.to_vec(),
            scoring,
            weight,
        }
    }

    /// How much better this went than `baseline`, another player's outcome of the same match, with the 95% interval.
    /// It is in points of margin, or else in score. Games are compared in pairs, so the luck of their deals cancels.
    pub fn gain_over(&self, baseline: &Self) -> (f64, Option<[f64; 2]>) {
        let difference = |(ours, theirs): (&GameResult, &GameResult)| {
            let margin =
                if self.scoring == Scoring::WinLoss { ours.score - theirs.score } else { ours.margin - theirs.margin };
            GameResult { margin, history: ours.history ^ theirs.history.rotate_left(1), ..*ours }
        };
        let differences: Vec<_> = self.results.iter().zip(&baseline.results).map(difference).collect();
        let gain = Self::new(&differences, Scoring::Points { unit: 1.0 });
        (gain.strength, gain.interval)
    }
}
