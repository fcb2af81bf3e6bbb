//! The bare network: the same network on the same device with no search, at its best batch size.
//!
//! Its rate is the ceiling for self-play. On a CPU it is the sum over one single-threaded copy for each thread.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use evaluator::{Batch, Evaluator, EvaluatorError, Loader, Model};
use game_rules::Game;
use network::{AutoLoader, Backend, Body, Device};

use super::positions::random_batch;
use super::prepared_case::PreparedCase;

/// How often each batch size is tried in the search for the best.
const TRIAL_ROUNDS: usize = 2;

/// Copies of the network that can be timed together.
pub(super) struct BareNetwork {
    threads: Vec<EvaluatorThread>,
    pub batch_size: usize,
}

impl BareNetwork {
    /// Tries several batch sizes, for `trial_duration` at a time, and keeps the best.
    pub fn new<G: Game>(prepared: &PreparedCase<G>, trial_duration: Duration) -> Result<Self> {
        let sizes = batch_sizes_to_try(prepared);
        let largest = sizes.iter().copied().max().unwrap_or(prepared.config.evaluation.batch_size);
        let mut bare = Self::start(prepared, prepared.case.backend, largest)?;
        bare.choose_batch_size(&sizes, trial_duration)?;
        Ok(bare)
    }

    /// The network with this back end, at the case's own batch size.
    pub fn with_backend<G: Game>(prepared: &PreparedCase<G>, backend: Backend) -> Result<Self> {
        let batch_size = prepared.config.evaluation.batch_size;
        let mut bare = Self::start(prepared, Some(backend), batch_size)?;
        bare.warm_up_at(batch_size)?;
        Ok(bare)
    }

    fn start<G: Game>(prepared: &PreparedCase<G>, backend: Option<Backend>, largest_batch: usize) -> Result<Self> {
        let config = &prepared.config;
        let model = prepared.model.to_model()?;
        let loader = prepared.loader(prepared.device, backend, largest_batch);
        let positions = random_batch(prepared, largest_batch);

        let copies = match prepared.device {
            Device::Cpu => config.threads.min(pipeline::cores()),
            _ => config.evaluation.lanes,
        };
        let mut bare = Self { threads: Vec::new(), batch_size: config.evaluation.batch_size };
        for _ in 0..copies {
            bare.threads.push(EvaluatorThread::start(loader, model.clone(), positions.clone()));
        }
        Ok(bare)
    }

    fn choose_batch_size(&mut self, sizes: &[usize], trial_duration: Duration) -> Result<()> {
        let mut summed_rates = vec![0.0; sizes.len()];
        for _ in 0..TRIAL_ROUNDS {
            for (&size, summed_rate) in sizes.iter().zip(&mut summed_rates) {
                self.warm_up_at(size)?;
                *summed_rate += self.rate(trial_duration)?;
            }
        }
        let fastest = sizes.iter().zip(summed_rates).max_by(|(_, one), (_, other)| one.total_cmp(other));
        let best_size = fastest.map_or(self.batch_size, |(&size, _)| size);
        self.warm_up_at(best_size)
    }

    /// Changes the batch size, and makes the first call at that size, which is slow.
    fn warm_up_at(&mut self, batch_size: usize) -> Result<()> {
        self.batch_size = batch_size;
        self.rate(Duration::ZERO)?;
        Ok(())
    }

    /// Runs all copies for about `duration`, and gives their evaluations a second in all.
    pub fn rate(&self, duration: Duration) -> Result<f64> {
        for thread in &self.threads {
            thread.trials.send(Trial { batch_size: self.batch_size, duration })?;
        }
        let mut total = 0.0;
        for thread in &self.threads {
            total += thread.rates.recv().context("a bare evaluator was lost")??;
        }
        Ok(total)
    }
}

impl Drop for BareNetwork {
    fn drop(&mut self) {
        // No thread may still be freeing its network when the process ends, and CUDA is unloaded.
        for EvaluatorThread { trials, handle, .. } in self.threads.drain(..) {
            drop(trials);
            handle.join().ok();
        }
    }
}

/// The sizes that usually suit the device and the network, and the case's own.
fn batch_sizes_to_try<G: Game>(prepared: &PreparedCase<G>) -> Vec<usize> {
    let mut sizes = match (prepared.device, prepared.config.network.body) {
        (Device::Cpu, Body::Mlp) => vec![256, 512, 1024, 2048],
        (Device::Cpu, _) => vec![32, 64, 128, 256],
        _ => vec![512, 2048, 8192],
    };
    let own_size = prepared.config.evaluation.batch_size;
    if !sizes.contains(&own_size) {
        sizes.push(own_size);
    }
    sizes
}

/// One timed run of the network. With a duration of zero it is a single call, on a batch that is filled anew.
struct Trial {
    batch_size: usize,
    duration: Duration,
}

/// A thread that keeps one copy of the network, and answers each trial with its evaluations a second.
struct EvaluatorThread {
    trials: Sender<Trial>,
    rates: Receiver<Result<f64, EvaluatorError>>,
    handle: JoinHandle<()>,
}

impl EvaluatorThread {
    fn start(loader: AutoLoader, model: Model, positions: Batch) -> Self {
        let (trials, trial_receiver) = channel();
        let (rate_sender, rates) = channel();
        let handle = std::thread::spawn(move || {
            let mut evaluator = loader.load(&model);
            let mut batch = positions.clone();
            for trial in trial_receiver {
                let rate = match &mut evaluator {
                    Ok(evaluator) => {
                        EvaluatorError::catching(|| run_trial(&trial, evaluator.as_mut(), &positions, &mut batch))
                    }
                    Err(error) => Err(error.clone()),
                };
                rate_sender.send(rate).ok();
            }
        });
        Self { trials, rates, handle }
    }
}

fn run_trial(
    trial: &Trial,
    evaluator: &mut dyn Evaluator,
    positions: &Batch,
    batch: &mut Batch,
) -> Result<f64, EvaluatorError> {
    if batch.len() != trial.batch_size || trial.duration.is_zero() {
        batch.clear();
        for row in 0..trial.batch_size {
            batch.push_row(positions, row);
        }
    }

    let began = Instant::now();
    let mut evaluations = 0;
    while evaluations == 0 || began.elapsed() < trial.duration {
        evaluator.evaluate(std::slice::from_mut(batch))?;
        evaluations += trial.batch_size;
    }
    Ok(evaluations as f64 / began.elapsed().as_secs_f64())
}
