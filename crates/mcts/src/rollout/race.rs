//! Compares root moves by their differences within the same worlds, starting from what the policy believes.
//!
//! Before any world, one move's lead over another is taken to be normal, with a mean of the difference of their
//! logits over `prior_gain` and a deviation of `prior_error`. Each world is a noisy reading of it. So a few worlds
//! change little, many overrule the policy, and a move is dropped once its lead is unlikely to be worth having.

use game_rules::Values;

use crate::SearchConfig;
use crate::distribution::softmax;

/// A move is dropped once this many deviations would not lift its lead to the tolerance.
const DEVIATIONS: f32 = 2.0;
/// That tolerance, as a share of `prior_error`.
const TOLERANCE: f32 = 0.25;
/// Differences are rare and large, so their spread is counted as if one more world had shown this one.
const UNSEEN_DIFFERENCE: f32 = 1.0;

#[derive(Clone, Default)]
struct Entry {
    prior: f32,
    visits: u32,
    values: Values,
    /// The mover's utility in each world that it has met. All moves meet the worlds in the same order.
    utilities: Vec<f32>,
}

pub(super) struct Race {
    gain: f32,
    error: f32,
    early_stop: bool,
    entries: Vec<Entry>,
    /// The times that each world counts.
    weights: Vec<f32>,
    /// The moves that are left, the policy's favourite first.
    left: Vec<usize>,
}

impl Race {
    pub fn new(config: &SearchConfig) -> Self {
        let (entries, weights, left) = Default::default();
        Self {
            gain: config.prior_gain,
            error: config.prior_error,
            early_stop: config.early_stop,
            entries,
            weights,
            left,
        }
    }

    pub fn begin(&mut self, logits: &[f32]) {
        let mut priors = logits.to_vec();
        softmax(&mut priors);
        self.entries = priors.iter().map(|&prior| Entry { prior, ..Entry::default() }).collect();
        self.weights.clear();
        self.left = (0..priors.len()).collect();
        self.left.sort_by(|&one, &other| priors[other].total_cmp(&priors[one]));
    }

    pub fn left(&self) -> &[usize] {
        &self.left
    }

    pub fn simulations(&self) -> u32 {
        self.entries.iter().map(|entry| entry.visits).sum()
    }

    /// A move's prior, visits and mean values.
    pub fn entry(&self, index: usize) -> (f32, u32, Option<Values>) {
        let Entry { prior, visits, values, .. } = self.entries[index];
        (prior, visits, (visits > 0).then_some(values))
    }

    /// Counts a world `times` times, with the values of the moves that are left.
    pub fn record(&mut self, times: u32, values: impl Iterator<Item = Values>, utility: impl Fn(&Values) -> f32) {
        self.weights.push(times as f32);
        for (&index, values) in self.left.iter().zip(values) {
            let entry = &mut self.entries[index];
            entry.visits += times;
            entry.values.blend(&values, times as f32 / entry.visits as f32);
            entry.utilities.push(utility(&values));
        }
    }

    /// The mean and deviation of one move's lead over another.
    fn lead(&self, one: usize, other: usize) -> (f32, f32) {
        let [one, other] = [one, other].map(|index| &self.entries[index]);
        let [ours, theirs] = [one, other].map(|entry| entry.prior.max(f32::MIN_POSITIVE).ln());
        let (mut count, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for ((ours, theirs), weight) in one.utilities.iter().zip(&other.utilities).zip(&self.weights) {
            let difference = ours - theirs;
            (count, sum, squares) = (count + weight, sum + weight * difference, squares + weight * difference.powi(2));
        }
        let variance =
            ((squares - sum * sum / f32::max(count, 1.0)).max(0.0) + UNSEEN_DIFFERENCE.powi(2)) / (count + 1.0);
        let precision = self.error.powi(-2) + count / variance;
        (((ours - theirs) / self.gain * self.error.powi(-2) + sum / variance) / precision, precision.sqrt().recip())
    }

    pub fn leader(&self) -> usize {
        let better = |best: usize, index: usize| if self.lead(index, best).0 > 0.0 { index } else { best };
        self.left.iter().copied().reduce(better).unwrap_or(0)
    }

    /// Each move's logit after the worlds so far.
    pub fn logits(&self) -> Vec<f32> {
        let leader = self.leader();
        (0..self.entries.len()).map(|index| self.gain * self.lead(index, leader).0.min(0.0)).collect()
    }

    /// Drops the moves that have fallen behind, and says whether another round is called for. Unless it may stop
    /// early, every move has a first round, and the last two go on.
    pub fn narrow(&mut self) -> bool {
        if self.early_stop || !self.weights.is_empty() {
            let leader = self.leader();
            let hope = |index: usize| {
                let (mean, deviation) = self.lead(index, leader);
                mean + DEVIATIONS * deviation
            };
            let rivals = self.left.iter().copied().filter(|&index| index != leader);
            let second = rivals.max_by(|&one, &other| hope(one).total_cmp(&hope(other))).filter(|_| !self.early_stop);
            let stays =
                |&index: &usize| index == leader || Some(index) == second || hope(index) > TOLERANCE * self.error;
            self.left = self.left.iter().copied().filter(stays).collect();
        }
        self.left.len() > 1
    }
}
