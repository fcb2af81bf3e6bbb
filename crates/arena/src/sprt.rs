//! The sequential probability ratio test (Wald, 1945), which ends a match once it has shown enough.
//!
//! A group of games is one observation. The ratio is the generalised one for a normal mean of unknown variance:
//! `n / 2 * ln((s² + (mean - low)²) / (s² + (mean - high)²))`.

use game_rules::Scoring;

use crate::GameResult;
use crate::elo::expected_score;

/// With fewer groups than this, their spread may be far too small by chance.
const FEWEST_GROUPS: u64 = 20;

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

impl Sprt {
    /// A test with error rates of 5%.
    pub fn new(low: f64, high: f64) -> Self {
        Self { low, high, error_rate: 0.05 }
    }

    /// Refuses a test that makes no sense.
    pub fn check(&self) -> Result<(), &'static str> {
        if !(-1000.0 <= self.low && self.low < self.high && self.high <= 1000.0) {
            return Err("low must be below high, and both from -1000 to 1000");
        }
        (0.0001..=0.25).contains(&self.error_rate).then_some(()).ok_or("the error rate must be from 0.0001 to 0.25")
    }

    /// Starts on a match with this scoring.
    pub fn start(self, scoring: Scoring) -> Evidence {
        Evidence { test: self, scoring, groups: 0, mean: 0.0, squares: 0.0 }
    }
}

/// A test under way.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    test: Sprt,
    scoring: Scoring,
    groups: u64,
    mean: f64,
    squares: f64,
}

impl Evidence {
    /// Counts a group of games that is independent of the earlier ones.
    pub fn add(&mut self, group: &[GameResult]) {
        let measure = |result: &GameResult| if self.scoring == Scoring::WinLoss { result.score } else { result.margin };
        let observed = group.iter().map(measure).sum::<f64>() / group.len().max(1) as f64;
        self.groups += 1;
        let surprise = observed - self.mean;
        self.mean += surprise / self.groups as f64;
        self.squares += surprise * (observed - self.mean);
    }

    /// The logarithm of how much likelier the games are under `high` than under `low`.
    pub fn log_ratio(&self) -> f64 {
        let groups = self.groups as f64;
        let [low, high] = [self.test.low, self.test.high].map(|strength| {
            let mean = if self.scoring == Scoring::WinLoss { expected_score(strength) } else { strength };
            self.squares + groups * (self.mean - mean).powi(2) + 1e-12
        });
        groups / 2.0 * (low / high).ln()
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
