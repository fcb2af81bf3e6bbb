//! Sums up the results of a match as a strength with a 95% interval.

use std::collections::HashSet;

use game_rules::Scoring;

use crate::elo::elo_of;
use crate::game_result::{group_history, mean_of};
use crate::interval::{Z_95, clustered_half_width, wilson};
use crate::{Evidence, GameResult};

/// A clean sweep has no finite Elo, so it is rated as if this much of one game had been lost.
const SWEEP_HANDICAP: f64 = 0.25;
/// An interval of scores that is narrower than this means that all groups scored alike.
const MIN_SCORE_HALF_WIDTH: f64 = 1e-9;
/// A margin is never taken to be known better than this, so that its weight stays finite.
const MIN_MARGIN_HALF_WIDTH: f64 = 0.01;

/// How a match that could be stopped came to its end.
#[derive(Clone, Debug, PartialEq)]
pub enum MatchEnd {
    /// Its games were all played, or its sequential test was decided.
    Whole(Outcome),
    /// It was stopped first. The outcome is that of the groups of games that had ended, which may be none.
    Cut(Outcome),
}

impl MatchEnd {
    /// The outcome, unless the match was cut.
    pub fn whole(self) -> Option<Outcome> {
        match self {
            Self::Whole(outcome) => Some(outcome),
            Self::Cut(_) => None,
        }
    }
}

/// How a match went for the player.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The number of games played.
    pub games: usize,
    /// The number of different games among them. Two games differ if any deal or move does.
    pub distinct_games: usize,
    /// The mean of the games' scores.
    pub score: f64,
    /// The mean margin in a game of points, and otherwise the difference in Elo. A clean sweep has no finite Elo, so
    /// this and the ends of the interval are limited to what losing a quarter of a game would give.
    pub strength: f64,
    /// The 95% interval of `strength`. A margin has none unless there are two distinct groups.
    pub interval: Option<[f64; 2]>,
    /// How the match's sequential test stands, if it had one.
    pub evidence: Option<Evidence>,
    results: Vec<GameResult>,
    scoring: Scoring,
    /// How much the match counts in a fit of ratings. For Elo, it is the number of independent win-or-lose games that
    /// would give the score as precisely. For a margin, it is one over the margin's variance.
    pub(crate) weight: f64,
}

/// The fields of an [`Outcome`] that depend on how the game is scored.
struct Estimate {
    strength: f64,
    interval: Option<[f64; 2]>,
    weight: f64,
}

impl Outcome {
    /// Sums up results, which must be in the order that their games began. A group that repeats another move for move
    /// does not narrow the interval.
    pub fn new(results: &[GameResult], scoring: Scoring) -> Self {
        let histories: HashSet<u64> = results.iter().map(|result| result.history).collect();
        let distinct_games = histories.len();
        let score = mean_of(results, |result| result.score);
        let Estimate { strength, interval, weight } = match scoring {
            Scoring::WinLoss => estimate_elo(results, score, distinct_games),
            _ => estimate_margin(results),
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

    /// The results that it sums up.
    pub fn results(&self) -> &[GameResult] {
        &self.results
    }

    /// How much better this went than `baseline`, which is another player's outcome of the same match, and the 95%
    /// interval of that gain. The gain is in points of margin, or in score if the game has no points. Games are
    /// compared in pairs, so the luck of their deals cancels.
    pub fn gain_over(&self, baseline: &Self) -> (f64, Option<[f64; 2]>) {
        let mut differences = Vec::new();
        for (ours, theirs) in self.results.iter().zip(&baseline.results) {
            let margin = match self.scoring {
                Scoring::WinLoss => ours.score - theirs.score,
                _ => ours.margin - theirs.margin,
            };
            // Without the rotation, every pair of equal games would get the same hash, 0.
            let history = ours.history ^ theirs.history.rotate_left(1);
            differences.push(GameResult { margin, history, ..*ours });
        }
        let gain = estimate_margin(&differences);
        (gain.strength, gain.interval)
    }
}

fn estimate_elo(results: &[GameResult], score: f64, distinct_games: usize) -> Estimate {
    let weight = match half_width(results, |result| result.score, score) {
        Some(width) if width > MIN_SCORE_HALF_WIDTH => score * (1.0 - score) * (Z_95 / width).powi(2),
        _ => distinct_games.max(1) as f64,
    };

    let least_score = SWEEP_HANDICAP / results.len().max(1) as f64;
    let finite_elo = |score: f64| elo_of(score.clamp(least_score, 1.0 - least_score));
    Estimate { strength: finite_elo(score), interval: Some(wilson(score, weight).map(finite_elo)), weight }
}

fn estimate_margin(results: &[GameResult]) -> Estimate {
    let margin = mean_of(results, |result| result.margin);
    let Some(width) = half_width(results, |result| result.margin, margin) else {
        return Estimate { strength: margin, interval: None, weight: 0.0 };
    };
    let weight = (Z_95 / width.max(MIN_MARGIN_HALF_WIDTH)).powi(2);
    Estimate { strength: margin, interval: Some([margin - width, margin + width]), weight }
}

/// Half the width of the 95% interval for the `mean` of a measure. Only the first of any repeated groups counts.
fn half_width(results: &[GameResult], measure: fn(&GameResult) -> f64, mean: f64) -> Option<f64> {
    let mut seen_groups = HashSet::new();
    let mut distinct_groups = Vec::new();
    for group in results.chunk_by(|one, other| one.group == other.group) {
        let is_new = seen_groups.insert(group_history(group));
        if is_new {
            distinct_groups.push(group.iter().map(measure).collect());
        }
    }
    clustered_half_width(&distinct_groups, mean)
}
