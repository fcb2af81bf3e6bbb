//! The sequential probability ratio test (Wald, 1945), which ends a match once it has shown enough.
//!
//! A group of games is one observation, and the ratio is the generalised one: each hypothesis is given the
//! distribution with its mean `m` that fits the observations best. Skew makes a plain normal fit err too often.
//! Scores take any distribution on [0, 1], which falls short of a free fit by the largest
//! `sum ln(1 + tilt * (score - m))` (Honda and Takemura, 2010). Margins have no bounds. They fall short by
//! `n / 2 * ln(1 + u²)`, where `u` is `(mean - m) / s` with Johnson's (1978) correction for skew.

use std::collections::BTreeMap;

use game_rules::Scoring;

use crate::GameResult;
use crate::elo::expected_score;

/// With fewer groups than this, their spread may be far too small by chance.
const FEWEST_GROUPS: u64 = 20;
const BISECTIONS: usize = 24;

/// Which of two strengths a player has. They are in Elo, or in points of margin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sprt {
    /// A player this strong or weaker should fail.
    pub low: f64,
    /// A player this strong or stronger should pass.
    pub high: f64,
    /// The chance that a player at `low` passes, and that one at `high` fails.
    pub error_rate: f64,
}

/// How a test stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The player is stronger than `low`.
    Passed,
    /// The player is weaker than `high`.
    Failed,
    /// It takes more games to tell.
    Undecided,
}

/// Why a test makes no sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidSprt {
    /// Its two hypotheses.
    #[error("low must be below high, and both from -1000 to 1000")]
    Bounds,
    /// Its chance of a wrong verdict.
    #[error("the error rate must be from 0.0001 to 0.25")]
    ErrorRate,
}

impl Sprt {
    /// A test with error rates of 5%.
    pub fn new(low: f64, high: f64) -> Self {
        Self { low, high, error_rate: 0.05 }
    }

    /// Refuses a test that makes no sense.
    pub fn check(&self) -> Result<(), InvalidSprt> {
        if !(-1000.0 <= self.low && self.low < self.high && self.high <= 1000.0) {
            return Err(InvalidSprt::Bounds);
        }
        (0.0001..=0.25).contains(&self.error_rate).then_some(()).ok_or(InvalidSprt::ErrorRate)
    }

    /// Starts on a match with this scoring.
    pub fn start(self, scoring: Scoring) -> Evidence {
        let sample = match scoring {
            Scoring::WinLoss => Sample::Scores(BTreeMap::new()),
            _ => Sample::Margins { mean: 0.0, squares: 0.0, cubes: 0.0 },
        };
        Evidence { test: self, groups: 0, sample }
    }
}

/// A test under way.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    test: Sprt,
    groups: u64,
    sample: Sample,
}

#[derive(Clone, Debug, PartialEq)]
enum Sample {
    /// How many groups had each score, by its bits.
    Scores(BTreeMap<u64, f64>),
    /// The mean, and the sums of the second and third powers of distances from it.
    Margins { mean: f64, squares: f64, cubes: f64 },
}

impl Evidence {
    /// Counts a group of games that is independent of the earlier ones.
    pub fn add(&mut self, group: &[GameResult]) {
        let mean_of =
            |measure: fn(&GameResult) -> f64| group.iter().map(measure).sum::<f64>() / group.len().max(1) as f64;
        self.groups += 1;
        match &mut self.sample {
            Sample::Scores(counts) => *counts.entry(mean_of(|result| result.score).to_bits()).or_default() += 1.0,
            Sample::Margins { mean, squares, cubes } => {
                let groups = self.groups as f64;
                let shift = (mean_of(|result| result.margin) - *mean) / groups;
                let square = shift * shift * groups * (groups - 1.0);
                *mean += shift;
                *cubes += shift * (square * (groups - 2.0) - 3.0 * *squares);
                *squares += square;
            }
        }
    }

    /// The logarithm of how much likelier the games are under `high` than under `low`.
    pub fn log_ratio(&self) -> f64 {
        let groups = self.groups as f64;
        let shortfall = |strength: f64| match &self.sample {
            Sample::Scores(counts) => shortfall_of_scores(counts, expected_score(strength)),
            Sample::Margins { mean, squares, cubes } => {
                let deviation = (squares / groups.max(1.0)).sqrt() + 1e-6;
                let (lead, skew) = ((mean - strength) / deviation, cubes / groups.max(1.0) / deviation.powi(3));
                // The correction holds near the mean only.
                groups / 2.0 * (lead * (1.0 + skew * lead / 3.0).clamp(0.75, 1.25)).powi(2).ln_1p()
            }
        };
        shortfall(self.test.low) - shortfall(self.test.high)
    }

    /// The ratio at which it passes. It fails at the negative of that.
    pub fn bound(&self) -> f64 {
        ((1.0 - self.test.error_rate) / self.test.error_rate).ln()
    }

    /// How it stands.
    pub fn verdict(&self) -> Verdict {
        match self.log_ratio() {
            ratio if self.groups < FEWEST_GROUPS || ratio.abs() < self.bound() => Verdict::Undecided,
            ratio if ratio > 0.0 => Verdict::Passed,
            _ => Verdict::Failed,
        }
    }
}

/// The sum is concave in the tilt, so its largest value is where its slope changes sign.
fn shortfall_of_scores(counts: &BTreeMap<u64, f64>, mean: f64) -> f64 {
    let offsets = || counts.iter().map(|(&score, &count)| (f64::from_bits(score) - mean, count));
    let (mut least, mut most) = (-1.0 / (1.0 - mean), 1.0 / mean);
    for _ in 0..BISECTIONS {
        let tilt = (least + most) / 2.0;
        let slope: f64 = offsets().map(|(offset, count)| count * offset / (1.0 + tilt * offset)).sum();
        *(if slope > 0.0 { &mut least } else { &mut most }) = tilt;
    }
    offsets().map(|(offset, count)| count * ((least + most) / 2.0 * offset).ln_1p()).sum()
}
