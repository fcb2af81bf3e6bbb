//! What the optimiser needs of a device.

use std::ops::Range;
use std::sync::Arc;

use super::timing::Timing;
use crate::adamw::AdamW;
use crate::{Examples, Losses, TrainerError};

/// Given a step, the number of a part of its batch and the rows of that part, it gives their examples.
pub(crate) type PrepareStep = Arc<dyn Fn(u64, usize, Range<usize>) -> Examples + Send + Sync>;

/// Holds the weights and the moments on a device, and makes steps there. The methods that are not explained here are
/// those of [`Optimiser`](crate::Optimiser).
pub(crate) trait Stepper: Send {
    fn step(
        &mut self,
        learning_rate: f64,
        prepare: &(dyn Fn(usize, Range<usize>) -> Examples + Sync),
    ) -> Result<(), TrainerError>;

    fn step_first_of(
        &mut self,
        steps: Range<u64>,
        learning_rate: f64,
        prepare: PrepareStep,
    ) -> Result<(), TrainerError> {
        self.step(learning_rate, &|part, rows| prepare(steps.start, part, rows))
    }

    fn wait(&self) -> Result<(), TrainerError> {
        Ok(())
    }

    /// The summed losses of the steps since they were last cleared.
    fn loss_sums(&self) -> Result<Losses, TrainerError>;

    fn clear_loss_sums(&mut self) -> Result<(), TrainerError>;

    fn losses_on(&self, batches: &mut dyn Iterator<Item = Examples>) -> Result<Losses, TrainerError>;

    fn weights(&self) -> Result<Vec<f32>, TrainerError>;

    fn snapshot(&self) -> Result<AdamW, TrainerError>;

    fn timing(&self) -> Timing;
}
