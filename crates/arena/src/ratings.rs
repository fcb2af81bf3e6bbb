//! Fits one rating to each player from matches between pairs.
//!
//! A match's mean score is taken to be logistic in the difference of ratings (Bradley and Terry, 1952), and a margin
//! to be that difference itself. The fit is Newton's method, with each match weighted by its own measured precision.

use game_rules::Scoring;

use crate::Outcome;
use crate::elo::{LOG_ODDS, expected_score};
use crate::interval::Z;

const MOST_STEPS: usize = 200;
/// The drawn games that are shared among a player's matches, so that a clean sweep has a finite rating.
const VIRTUAL_DRAWS: f64 = 0.5;

/// A match between two players, by their numbers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pairing {
    /// The one whose outcome it is.
    pub player: usize,
    /// The one in the other seats.
    pub opponent: usize,
    /// How it went.
    pub outcome: Outcome,
}

impl Pairing {
    /// The match that had this outcome for `player`.
    pub fn new(player: usize, opponent: usize, outcome: Outcome) -> Self {
        Self { player, opponent, outcome }
    }
}

/// A player's strength beside the anchor's, in Elo or in points of margin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rating {
    /// The estimate.
    pub strength: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
}

/// The ratings of players 0, which is the anchor and rated 0, to `players - 1`. It is `None` unless matches that have
/// intervals join them all.
pub fn fit_ratings(players: usize, pairings: &[Pairing], scoring: Scoring) -> Option<Vec<Rating>> {
    if pairings.iter().any(|pairing| pairing.player.max(pairing.opponent) >= players) {
        return None;
    }
    let misfit = |outcome: &Outcome, difference: f64| match scoring {
        Scoring::WinLoss => elo_misfit(outcome, difference, players - 1),
        _ => (outcome.strength - difference, outcome.weight),
    };
    let (mut ratings, mut covariance, mut chi_squared) = (vec![0.0; players], Vec::new(), 0.0);
    for _ in 0..MOST_STEPS {
        let (mut information, mut pull) = (vec![vec![0.0; players]; players], vec![0.0; players]);
        chi_squared = 0.0;
        for &Pairing { player, opponent, ref outcome } in pairings {
            let (residual, precision) = misfit(outcome, ratings[player] - ratings[opponent]);
            chi_squared += precision * residual * residual;
            for (one, other, sign) in [(player, opponent, 1.0), (opponent, player, -1.0)] {
                pull[one] += sign * precision * residual;
                information[one][one] += precision;
                information[one][other] -= precision;
            }
        }
        covariance = inverse(information.iter().skip(1).map(|row| row[1..].to_vec()).collect())?;
        let steps = covariance.iter().map(|row| row.iter().zip(&pull[1..]).map(|(entry, pull)| entry * pull).sum());
        let steps: Vec<f64> = steps.collect();
        let longest = steps.iter().fold(0.0, |longest, step| step.abs().max(longest));
        ratings.iter_mut().skip(1).zip(steps).for_each(|(rating, step)| *rating += step * (200.0 / longest).min(1.0));
        if longest < 1e-6 {
            break;
        }
    }
    let dispersion = dispersion(chi_squared, (pairings.len() + 1).saturating_sub(players));
    let rating = |(player, &strength): (usize, &f64)| {
        let reach = player.checked_sub(1).map_or(0.0, |index| Z * (dispersion * covariance[index][index]).sqrt());
        Rating { strength, interval: [strength - reach, strength + reach] }
    };
    Some(ratings.iter().enumerate().map(rating).collect())
}

/// A player's Elo from its matches against opponents whose ratings are taken as exact, if there is a match.
pub fn rating_against(matches: &[(f64, Outcome)]) -> Option<Rating> {
    let (mut strength, mut information, mut chi_squared) = (matches.first()?.0, 0.0, 0.0);
    for _ in 0..MOST_STEPS {
        let misfits = matches.iter().map(|(rating, outcome)| elo_misfit(outcome, strength - rating, matches.len()));
        let sum = |power| misfits.clone().map(|(residual, precision)| precision * residual.powi(power)).sum::<f64>();
        let step;
        (information, step, chi_squared) = (sum(0), sum(1) / sum(0), sum(2));
        strength += step.clamp(-200.0, 200.0);
    }
    let reach = Z * (dispersion(chi_squared, matches.len() - 1) / information).sqrt();
    Some(Rating { strength, interval: [strength - reach, strength + reach] })
}

/// For one of a player's `matches` and a difference of ratings: the difference that is still unexplained, and its
/// precision.
fn elo_misfit(outcome: &Outcome, difference: f64, matches: usize) -> (f64, f64) {
    let draws = VIRTUAL_DRAWS / matches as f64;
    let (games, expected) = (outcome.weight + draws, expected_score(difference).clamp(1e-9, 1.0 - 1e-9));
    let (score, slope) =
        ((outcome.score * outcome.weight + draws / 2.0) / games, expected * (1.0 - expected) * LOG_ODDS);
    ((score - expected) / slope, games * slope * LOG_ODDS)
}

/// Where matches disagree with any one scale by more than chance would make them, variances grow by this factor.
fn dispersion(chi_squared: f64, freedom: usize) -> f64 {
    if freedom > 0 { (chi_squared / freedom as f64).max(1.0) } else { 1.0 }
}

/// Inverts a symmetric matrix by Gauss-Jordan elimination, if it is positive definite.
fn inverse(mut matrix: Vec<Vec<f64>>) -> Option<Vec<Vec<f64>>> {
    let scale = matrix.iter().flatten().fold(0.0, |largest, entry| entry.abs().max(largest));
    for index in 0..matrix.len() {
        let pivot = Some(std::mem::replace(&mut matrix[index][index], 1.0)).filter(|&pivot| pivot > 1e-13 * scale)?;
        let scaled: Vec<f64> = matrix[index].iter().map(|entry| entry / pivot).collect();
        for row in &mut matrix {
            let factor = std::mem::take(&mut row[index]);
            row.iter_mut().zip(&scaled).for_each(|(entry, scaled)| *entry -= factor * scaled);
        }
        matrix[index] = scaled;
    }
    Some(matrix)
}
