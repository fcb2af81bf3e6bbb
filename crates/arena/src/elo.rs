//! The logistic Elo scale.

/// The natural logarithm of the odds that one point of Elo stands for.
pub(crate) const LOG_ODDS: f64 = std::f64::consts::LN_10 / 400.0;

pub(crate) fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + (-elo * LOG_ODDS).exp())
}

pub(crate) fn elo_of(score: f64) -> f64 {
    (score / (1.0 - score)).ln() / LOG_ODDS
}
