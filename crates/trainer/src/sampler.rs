//! Draws batches from the replay window.

use std::ops::Range;
use std::sync::Arc;

use encoding::{Encoder, Spec};
use game_rules::rand::RngExt;
use game_rules::{Game, Random};
use replay::{Split, Window};

use crate::{Examples, TrainingConfig};

/// Draws samples from a window and encodes each under a random symmetry.
///
/// It holds a snapshot of the window, so that other threads can draw while the learner takes in more games.
pub struct Sampler<G: Game> {
    pub(crate) encoder: Arc<dyn Encoder<G>>,
    pub(crate) spec: Spec,
    pub(crate) window: Window<G>,
}

impl<G: Game> Sampler<G> {
    /// A sampler of this window.
    pub fn new(encoder: Arc<dyn Encoder<G>>, window: Window<G>) -> Self {
        Self { spec: encoder.spec(), encoder, window }
    }

    /// Draws `rows` examples, or none if the split is empty.
    pub fn draw(&self, split: Split, rows: usize, random: &mut Random) -> Examples {
        self.draw_with_turns(split, 0..0, rows, random)
    }

    /// The same, but it starts with the training samples that have these `turns`, as far as they are in the window.
    pub(crate) fn draw_with_turns(
        &self,
        split: Split,
        mut turns: Range<u64>,
        rows: usize,
        random: &mut Random,
    ) -> Examples {
        let mut examples = Examples::new(&self.spec);
        for _ in 0..rows {
            let in_turn = turns.next().and_then(|turn| self.window.sample_in_turn(turn));
            let Some(sample) = in_turn.or_else(|| self.window.sample(split, random)) else { break };
            let symmetry = random.random_range(0..self.spec.symmetries);
            examples.push(&*self.encoder, &sample, symmetry);
        }
        examples
    }
}

/// Which samples have their turns in the rows that are still to be trained on.
#[derive(Clone, Copy)]
pub(crate) struct Turns {
    /// The turn that has come at the first of those rows.
    first: f64,
    /// It is 0 if samples take no turns.
    per_row: f64,
}

impl Turns {
    /// The turns of the newest of `total` samples, spread evenly over the rows that they allow.
    pub fn new(config: &TrainingConfig, total: u64, rows_allowed: f64) -> Self {
        let per_row = if config.in_turn { config.reuse.recip() } else { 0.0 };
        Self { first: total as f64 - per_row * rows_allowed, per_row }
    }

    /// The turns that fall to `rows` rows, after `rows_before` others.
    pub fn of_rows(self, rows_before: usize, rows: usize) -> Range<u64> {
        let turn_at = |row: usize| (self.first + self.per_row * row as f64).round() as u64;
        turn_at(rows_before)..turn_at(rows_before + rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_go_on_from_step_to_step_whenever_samples_arrive() {
        let config = TrainingConfig { in_turn: true, reuse: 2.0, ..TrainingConfig::default() };
        let first_step = Turns::new(&config, 1000, 600.0);
        assert_eq!([0, 100].map(|before| first_step.of_rows(before, 100)), [700..750, 750..800]);

        // After those 200 rows, 50 more samples arrive.
        assert_eq!(Turns::new(&config, 1050, 500.0).of_rows(0, 500), 800..1050);
        assert!(Turns::new(&TrainingConfig::default(), 1000, 600.0).of_rows(0, 100).is_empty());
    }
}
