//! Trains a network's weights on batches of examples, with either back end.

mod cpu;
pub(crate) mod stepper;
pub(crate) mod thread_pool;
pub(crate) mod timing;

use std::ops::Range;
use std::sync::Arc;

use network::{Backend, Device, Network, NetworkError};

use self::cpu::CpuStepper;
use self::stepper::Stepper;
pub use self::timing::Timing;
use crate::adamw::AdamW;
use crate::native_loss::NativeLoss;
use crate::{Examples, Losses, TrainerError, TrainingConfig};

/// A network's weights in training, with the state of AdamW.
pub struct Optimiser {
    network: Network,
    batch_size: usize,
    stepper: Box<dyn Stepper>,
    /// The number of samples in the steps since the losses were last taken.
    samples_summed: u64,
}

impl Optimiser {
    /// Starts from these flat weights, with the back end that [`Backend::for_training`] chooses.
    pub fn new(
        network: Network,
        weights: Vec<f32>,
        config: TrainingConfig,
        device: Device,
        threads: usize,
    ) -> Result<Self, TrainerError> {
        Self::resume(network, AdamW::fresh(weights), config, device, threads)
    }

    /// The same with a given back end, so that the two can be compared.
    pub fn with_backend(
        backend: Backend,
        network: Network,
        weights: Vec<f32>,
        config: TrainingConfig,
        device: Device,
        threads: usize,
    ) -> Result<Self, TrainerError> {
        let stepper = new_stepper(backend, &network, AdamW::fresh(weights), &config, device, threads)?;
        Ok(Self { network, batch_size: config.batch_size, stepper, samples_summed: 0 })
    }

    /// Goes on from a checkpoint's weights and moments.
    pub(crate) fn resume(
        network: Network,
        adamw: AdamW,
        config: TrainingConfig,
        device: Device,
        threads: usize,
    ) -> Result<Self, TrainerError> {
        let backend = Backend::for_training(device, network.architecture().body, config.precision);
        let stepper = new_stepper(backend, &network, adamw, &config, device, threads)?;
        Ok(Self { network, batch_size: config.batch_size, stepper, samples_summed: 0 })
    }

    /// Makes one step.
    ///
    /// A CPU splits the batch into a part for each thread, and a GPU takes it as one part. `prepare(part, rows)` must
    /// give an example for each of the batch's `rows` that the part with that number covers.
    pub fn step(
        &mut self,
        learning_rate: f64,
        prepare: impl Fn(usize, Range<usize>) -> Examples + Sync,
    ) -> Result<(), TrainerError> {
        self.stepper.step(learning_rate, &prepare)?;
        self.samples_summed += self.batch_size as u64;
        Ok(())
    }

    /// Makes the first of the numbered `steps`. On a GPU, the batches of the next ones are prepared meanwhile.
    /// `prepare(step, part, rows)` gives the examples for a part of a step's batch.
    pub(crate) fn step_first_of(
        &mut self,
        steps: Range<u64>,
        learning_rate: f64,
        prepare: impl Fn(u64, usize, Range<usize>) -> Examples + Send + Sync + 'static,
    ) -> Result<(), TrainerError> {
        self.stepper.step_first_of(steps, learning_rate, Arc::new(prepare))?;
        self.samples_summed += self.batch_size as u64;
        Ok(())
    }

    /// Waits until the steps that are queued on a GPU are done. Call it before reading a clock to time them.
    pub fn wait(&self) -> Result<(), TrainerError> {
        self.stepper.wait()
    }

    /// The mean losses of the steps since the last call, if there were any. It waits for the device.
    pub fn take_losses(&mut self) -> Result<Option<Losses>, TrainerError> {
        let losses = self.losses()?;
        self.stepper.clear_loss_sums()?;
        self.samples_summed = 0;
        Ok(losses)
    }

    /// Like [`take_losses`](Self::take_losses), but it leaves the sums as they are. Losses that are not finite are an
    /// error.
    pub(crate) fn losses(&self) -> Result<Option<Losses>, TrainerError> {
        if self.samples_summed == 0 {
            return Ok(None);
        }
        let sums = self.stepper.loss_sums()?;
        if !sums.total().is_finite() {
            return Err(TrainerError::Diverged);
        }
        Ok(Some(sums.mean_over(self.samples_summed)))
    }

    /// The mean losses on batches of examples, with no step.
    pub fn losses_on(&self, mut batches: impl Iterator<Item = Examples>) -> Result<Losses, TrainerError> {
        self.stepper.losses_on(&mut batches)
    }

    /// The network that it trains.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The flat weights as they are now.
    pub fn weights(&self) -> Result<Vec<f32>, TrainerError> {
        self.stepper.weights()
    }

    /// Where the time of its steps has gone.
    pub fn timing(&self) -> Timing {
        self.stepper.timing()
    }

    /// A copy of the weights and moments in host memory, for a checkpoint.
    pub(crate) fn snapshot(&self) -> Result<AdamW, TrainerError> {
        self.stepper.snapshot()
    }
}

fn new_stepper(
    backend: Backend,
    network: &Network,
    adamw: AdamW,
    config: &TrainingConfig,
    device: Device,
    threads: usize,
) -> Result<Box<dyn Stepper>, TrainerError> {
    let architecture = network.architecture();
    match backend {
        Backend::Native if Backend::for_training(device, architecture.body, config.precision) != backend => {
            let reason = format!("the native back end cannot train {architecture} on {device} in {}", config.precision);
            Err(NetworkError::Architecture(reason).into())
        }
        Backend::Native => {
            let loss = NativeLoss { network: network.clone(), config: config.clone() };
            Ok(Box::new(CpuStepper::new(Box::new(loss), network, config.clone(), adamw, threads)?))
        }
        #[cfg(feature = "torch")]
        Backend::Torch => {
            network::use_one_thread();
            let objective = crate::torch::Objective::new(network, config, device);
            if device == Device::Cpu {
                return Ok(Box::new(CpuStepper::new(Box::new(objective), network, config.clone(), adamw, threads)?));
            }
            Ok(Box::new(crate::torch::GpuStepper::new(objective, &adamw, device.torch(), threads)?))
        }
        #[cfg(not(feature = "torch"))]
        Backend::Torch => Err(NetworkError::NeedsTorch.into()),
    }
}

#[cfg(all(test, feature = "torch"))]
mod tests {
    use encoding::{BlobEncoder, Encoder};
    use game_rules::{Blob, Game, Values, random_move, seeded};
    use network::Precision;
    use replay::Sample;

    use super::*;
    use crate::torch::{GpuStepper, Objective};

    /// Positions after the first `step` moves of games, so that batches differ in how many legal moves they have.
    fn examples(step: u64, _part: usize, rows: Range<usize>) -> Examples {
        let mut examples = Examples::new(&BlobEncoder.spec());
        let random = &mut seeded(&[step]);
        for _ in rows {
            let mut state = Blob::start(&Default::default(), random);
            for _ in 0..step {
                state.play(random_move(&state, random).unwrap());
            }
            examples.push(&BlobEncoder, &Sample::new(state, &[(0, 1.0)], Values::default()), 0);
        }
        examples
    }

    #[test]
    fn batches_prepared_ahead_give_the_steps_of_the_cpu() {
        let network = Network::new(BlobEncoder.spec(), "mlp:1x32".parse().unwrap()).unwrap();
        let config = TrainingConfig { batch_size: 16, precision: Precision::Fp32, ..TrainingConfig::default() };
        let start = network.initial_weights(0);
        let new = || Optimiser::new(network.clone(), start.clone(), config.clone(), Device::Cpu, 1).unwrap();
        let mut plain = new();
        let mut ahead = new();
        // The GPU's stepper also runs on a CPU, where it captures no graphs.
        let objective = Objective::new(&network, &config, Device::Cpu);
        let gpu = GpuStepper::new(objective, &AdamW::fresh(start.clone()), tch::Device::Cpu, 2).unwrap();
        ahead.stepper = Box::new(gpu);

        for step in 0..8 {
            let rate = 0.001 * (step + 1) as f64;
            plain.step_first_of(step..8, rate, examples).unwrap();
            ahead.step_first_of(step..8, rate, examples).unwrap();
        }

        let distance = |one: &[f32], other: &[f32]| one.iter().zip(other).map(|(a, b)| (a - b).abs()).sum::<f32>();
        let expected = plain.weights().unwrap();
        assert!(distance(&expected, &ahead.weights().unwrap()) < 0.01 * distance(&expected, &start));

        let expected = plain.take_losses().unwrap().unwrap();
        let found = ahead.take_losses().unwrap().unwrap();
        assert!((expected.total() - found.total()).abs() < 1e-3, "{expected:?} {found:?}");
        assert_eq!(ahead.snapshot().unwrap().steps, 8);
    }
}
