//! The sequential probability ratio test (Wald, 1945), which ends a match once it has shown enough.
//!
//! A group of games is one observation, and the likelihood ratio is the generalised one. Each hypothesis fixes only the
//! mean `m`, and is given the distribution with that mean which fits the observations best. Its *shortfall* is how far
//! that fit's log-likelihood is below the best fit with any mean. The log ratio is the difference of the two
//! hypotheses' shortfalls.
//!
//! Results are skewed, so a plain normal fit would err too often. Instead:
//!
//! - Scores may have any distribution on [0, 1]. The shortfall is then the largest value, over all `tilt`, of
//!   `sum ln(1 + tilt * (score - m))` (Honda and Takemura, 2010).
//! - Margins have no bounds. The shortfall is `n / 2 * ln(1 + u²)`, where `u` is `(mean - m) / s` with Johnson's
//!   (1978) correction for skew.

use std::collections::BTreeMap;

use game_rules::Scoring;

use crate::GameResult;
use crate::elo::expected_score;
use crate::game_result::mean_of;

/// There is no verdict with fewer groups than this, because their spread may be far too small by chance.
const MIN_GROUPS: u64 = 20;
/// The largest size of either hypothesis.
const MAX_STRENGTH: f64 = 1000.0;
const BISECTIONS: usize = 24;
/// It is added to the standard deviation of margins, which is 0 if they are all alike.
const MIN_DEVIATION: f64 = 1e-6;
/// The correction for skew holds only near the mean, so it may change `u` by at most this share.
const MAX_SKEW_CORRECTION: f64 = 0.25;

/// A test of which of two strengths a player has. They are in Elo, or in points of margin.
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

impl Verdict {
    /// `passed`, `failed` or `undecided`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Undecided => "undecided",
        }
    }
}

/// Why a test makes no sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidSprt {
    /// Its two hypotheses are out of order or out of range.
    #[error("low must be below high, and both from -1000 to 1000")]
    Bounds,
    /// Its chance of a wrong verdict is out of range.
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
        let has_valid_bounds = -MAX_STRENGTH <= self.low && self.low < self.high && self.high <= MAX_STRENGTH;
        if !has_valid_bounds {
            return Err(InvalidSprt::Bounds);
        }
        if !(0.0001..=0.25).contains(&self.error_rate) {
            return Err(InvalidSprt::ErrorRate);
        }
        Ok(())
    }

    /// Starts the test on a match with this scoring.
    pub fn start(self, scoring: Scoring) -> Evidence {
        let observations = match scoring {
            Scoring::WinLoss => Observations::Scores(ScoreCounts::default()),
            _ => Observations::Margins(MarginMoments::default()),
        };
        Evidence { test: self, groups: 0, observations }
    }
}

/// A test that is under way.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    test: Sprt,
    groups: u64,
    observations: Observations,
}

#[derive(Clone, Debug, PartialEq)]
enum Observations {
    Scores(ScoreCounts),
    Margins(MarginMoments),
}

impl Evidence {
    /// Counts a group of games, which must be independent of the earlier groups.
    pub fn add(&mut self, group: &[GameResult]) {
        self.groups += 1;
        match &mut self.observations {
            Observations::Scores(counts) => counts.add(mean_of(group, |result| result.score)),
            Observations::Margins(moments) => moments.add(mean_of(group, |result| result.margin)),
        }
    }

    /// The logarithm of how much likelier the games are under `high` than under `low`.
    pub fn log_ratio(&self) -> f64 {
        self.shortfall(self.test.low) - self.shortfall(self.test.high)
    }

    fn shortfall(&self, strength: f64) -> f64 {
        match &self.observations {
            Observations::Scores(counts) => counts.shortfall(expected_score(strength)),
            Observations::Margins(moments) => moments.shortfall(strength),
        }
    }

    /// The log ratio at which the player passes. It fails at the negative of that.
    pub fn bound(&self) -> f64 {
        ((1.0 - self.test.error_rate) / self.test.error_rate).ln()
    }

    /// How the test stands.
    pub fn verdict(&self) -> Verdict {
        let log_ratio = self.log_ratio();
        if self.groups < MIN_GROUPS || log_ratio.abs() < self.bound() {
            Verdict::Undecided
        } else if log_ratio > 0.0 {
            Verdict::Passed
        } else {
            Verdict::Failed
        }
    }
}

/// How many groups had each score. The key is the score's bits, because a float cannot be a key.
#[derive(Clone, Debug, Default, PartialEq)]
struct ScoreCounts(BTreeMap<u64, f64>);

impl ScoreCounts {
    fn add(&mut self, score: f64) {
        *self.0.entry(score.to_bits()).or_default() += 1.0;
    }

    /// The shortfall of the hypothesis that the mean score is `mean`.
    fn shortfall(&self, mean: f64) -> f64 {
        let offsets = || self.0.iter().map(|(&bits, &count)| (f64::from_bits(bits) - mean, count));

        // The sum is concave in the tilt, so it is largest where its slope changes sign. Between these two bounds,
        // every score from 0 to 1 has a logarithm.
        let mut low = -1.0 / (1.0 - mean);
        let mut high = 1.0 / mean;
        for _ in 0..BISECTIONS {
            let tilt = (low + high) / 2.0;
            let slope: f64 = offsets().map(|(offset, count)| count * offset / (1.0 + tilt * offset)).sum();
            if slope > 0.0 {
                low = tilt;
            } else {
                high = tilt;
            }
        }

        let tilt = (low + high) / 2.0;
        offsets().map(|(offset, count)| count * (tilt * offset).ln_1p()).sum()
    }
}

/// The running moments of the groups' margins.
#[derive(Clone, Debug, Default, PartialEq)]
struct MarginMoments {
    count: f64,
    mean: f64,
    /// The sum of the squared distances from the mean.
    squares: f64,
    /// The sum of the cubed distances from the mean.
    cubes: f64,
}

impl MarginMoments {
    /// Welford's update, extended to the third moment.
    fn add(&mut self, margin: f64) {
        self.count += 1.0;
        let shift = (margin - self.mean) / self.count;
        let added_square = shift * shift * self.count * (self.count - 1.0);
        self.mean += shift;
        self.cubes += shift * (added_square * (self.count - 2.0) - 3.0 * self.squares);
        self.squares += added_square;
    }

    /// The shortfall of the hypothesis that the mean margin is `mean`.
    fn shortfall(&self, mean: f64) -> f64 {
        let divisor = self.count.max(1.0);
        let deviation = (self.squares / divisor).sqrt() + MIN_DEVIATION;
        let skew = self.cubes / divisor / deviation.powi(3);

        let standardised_lead = (self.mean - mean) / deviation;
        let correction = 1.0 + skew * standardised_lead / 3.0;
        let u = standardised_lead * correction.clamp(1.0 - MAX_SKEW_CORRECTION, 1.0 + MAX_SKEW_CORRECTION);
        self.count / 2.0 * u.powi(2).ln_1p()
    }
}
