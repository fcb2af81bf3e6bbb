//! The learner's training steps, and the losses that it measures.

use game_rules::{Game, seeded};
use replay::Split;

use crate::sampler::{Sampler, Turns};
use crate::{Learner, Losses, TrainerError};

/// The most samples in a batch that only measures losses.
const MAX_VALIDATION_BATCH: usize = 256;

impl<G: Game> Learner<G> {
    /// The number of steps that the cap on reuse allows now.
    pub fn steps_owed(&self) -> u64 {
        if self.window.len(Split::Training) == 0 {
            return 0;
        }
        self.counters.samples_allowed as u64 / self.course.training.batch_size as u64
    }

    /// Makes a step if one is due, and returns whether it did. On a GPU the step is only queued.
    pub fn step(&mut self) -> Result<bool, TrainerError> {
        let steps_owed = self.steps_owed();
        if steps_owed == 0 {
            return Ok(false);
        }

        let training = &self.course.training;
        let learning_rate =
            training.learning_rate * self.counters.budget.learning_rate_share(steps_owed, training.warmup_steps);
        let next_step = self.counters.status.steps;
        let seed = self.course.seed;
        let sampler = self.sampler();
        let batch_size = training.batch_size;
        let turns = Turns::new(training, self.window.total(), self.counters.samples_allowed);
        self.optimiser.step_first_of(next_step..next_step + steps_owed, learning_rate, move |step, part, rows| {
            let mut random = seeded(&[seed, step, part as u64]);
            let rows_before = (step - next_step) as usize * batch_size + rows.start;
            sampler.draw_with_turns(Split::Training, turns.of_rows(rows_before, rows.len()), rows.len(), &mut random)
        })?;

        self.counters.samples_allowed -= training.batch_size as f64;
        self.counters.status.steps += 1;
        self.counters.budget.steps += 1;
        Ok(true)
    }

    /// The mean losses of the steps since the last call, if there were any.
    pub fn take_losses(&mut self) -> Result<Option<Losses>, TrainerError> {
        self.optimiser.take_losses()
    }

    /// The losses on about `samples` samples of the window's held-out games, if it has any.
    pub fn validate(&self, samples: usize) -> Result<Option<Losses>, TrainerError> {
        self.measure_losses(Split::HeldOut, samples)
    }

    /// The losses on about `samples` samples of a split of the window, unless that split is empty.
    pub(super) fn measure_losses(&self, split: Split, samples: usize) -> Result<Option<Losses>, TrainerError> {
        if self.window.len(split) == 0 {
            return Ok(None);
        }

        let rows = self.course.training.batch_size.min(samples).clamp(1, MAX_VALIDATION_BATCH);
        let batch_count = samples.div_ceil(rows).max(1);
        let sampler = self.sampler();
        let mut random = seeded(&[self.course.seed]);
        let batches = std::iter::repeat_with(|| sampler.draw(split, rows, &mut random)).take(batch_count);
        Ok(Some(self.optimiser.losses_on(batches)?))
    }

    fn sampler(&self) -> Sampler<G> {
        Sampler { encoder: self.course.encoder.clone(), spec: self.spec.clone(), window: self.window.clone() }
    }
}
