//! A step on a CPU. Each thread computes the gradient of its own part of the batch. For small networks this is faster
//! than sharing out each matrix product.

use std::ops::Range;
use std::time::{Duration, Instant};

use network::Network;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::stepper::Stepper;
use super::thread_pool::thread_pool;
use super::timing::Timing;
use crate::adamw::{AdamW, Muon, Step};
use crate::error::catching;
use crate::loss::CpuLoss;
use crate::{Examples, Losses, TrainerError, TrainingConfig};

/// A thread's part of a batch has at least this many samples.
const MIN_PART_SIZE: usize = 64;

pub(super) struct CpuStepper {
    loss: Box<dyn CpuLoss>,
    config: TrainingConfig,
    adamw: AdamW,
    muon: Muon,
    loss_sums: Losses,
    timing: Timing,
    /// A buffer for the gradient of each part of a batch. There are as many parts as threads.
    gradients: Vec<Vec<f32>>,
    pool: ThreadPool,
}

/// What a thread reports about its part of a batch.
struct PartReport {
    loss_sums: Losses,
    /// The time that it took to draw and encode the samples.
    preparing: Duration,
}

impl CpuStepper {
    pub fn new(
        loss: Box<dyn CpuLoss>,
        network: &Network,
        config: TrainingConfig,
        adamw: AdamW,
        threads: usize,
    ) -> Result<Self, TrainerError> {
        let threads = threads.min(config.batch_size / MIN_PART_SIZE).max(1);
        Ok(Self {
            loss,
            adamw,
            muon: Muon::new(network, &config),
            config,
            loss_sums: Losses::default(),
            timing: Timing::default(),
            gradients: vec![vec![0.0; network.flat_len()]; threads],
            pool: thread_pool("train", threads)?,
        })
    }
}

impl Stepper for CpuStepper {
    fn step(
        &mut self,
        learning_rate: f64,
        prepare: &(dyn Fn(usize, Range<usize>) -> Examples + Sync),
    ) -> Result<(), TrainerError> {
        let Self { loss, config, adamw, muon, gradients, pool, .. } = self;
        let step = Step::after(adamw.steps, learning_rate, loss.is_loss_scaled(), config);
        let reports = pool.install(|| -> Result<_, TrainerError> {
            let reports = compute_gradients(&**loss, adamw, config.batch_size, prepare, gradients)?;
            catching(|| adamw.step(gradients, muon, step))?;
            Ok(reports)
        })?;

        for report in &reports {
            self.loss_sums.add(report.loss_sums);
            // The parts ran at the same time, so their mean is the wall time.
            self.timing.preparing += report.preparing / reports.len() as u32;
        }
        Ok(())
    }

    fn loss_sums(&self) -> Result<Losses, TrainerError> {
        Ok(self.loss_sums)
    }

    fn clear_loss_sums(&mut self) -> Result<(), TrainerError> {
        self.loss_sums = Losses::default();
        Ok(())
    }

    fn losses_on(&self, batches: &mut dyn Iterator<Item = Examples>) -> Result<Losses, TrainerError> {
        catching(|| self.loss.mean_losses_at(&self.adamw.weights, batches))
    }

    fn weights(&self) -> Result<Vec<f32>, TrainerError> {
        Ok(self.adamw.weights.clone())
    }

    fn snapshot(&self) -> Result<AdamW, TrainerError> {
        Ok(self.adamw.clone())
    }

    fn timing(&self) -> Timing {
        self.timing
    }
}

/// Fills each part's buffer with its gradient, in parallel.
fn compute_gradients(
    loss: &dyn CpuLoss,
    adamw: &AdamW,
    batch_size: usize,
    prepare: &(dyn Fn(usize, Range<usize>) -> Examples + Sync),
    gradients: &mut [Vec<f32>],
) -> Result<Vec<PartReport>, TrainerError> {
    let compute_gradient = loss.gradient_at(adamw);
    let parts = gradients.len();
    let compute_part = |(part, gradient): (usize, &mut Vec<f32>)| {
        let rows = batch_size * part / parts..batch_size * (part + 1) / parts;
        catching(|| {
            let began = Instant::now();
            let examples = prepare(part, rows);
            let preparing = began.elapsed();
            PartReport { loss_sums: compute_gradient(&examples, gradient), preparing }
        })
    };
    gradients.par_iter_mut().enumerate().map(compute_part).collect()
}
