use std::time::{Duration, Instant};

use network::{Device, Network, use_one_thread};
use rayon::ThreadPool;
use rayon::prelude::*;
use tch::{Kind, Tensor};

use crate::adamw::{AdamW, Muon, OnDevice, Step, numbers};
use crate::error::catching;
use crate::{Examples, Losses, TrainerError, TrainingConfig, loss};

/// A thread's part of a step has at least this many samples.
const SMALLEST_PART: usize = 64;

/// Where the time of steps has gone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The wall time in which samples were drawn and encoded.
    pub preparing: Duration,
}

enum State {
    /// With a gradient for each thread.
    Host(AdamW, Vec<Vec<f32>>),
    Device(OnDevice),
}

/// A network's weights in training.
///
/// On a CPU each thread takes the gradient of its own part of a batch with libtorch on one thread, which for small
/// networks is faster than sharing out each product. On a GPU the threads only prepare the parts.
pub struct Optimiser {
    network: Network,
    config: TrainingConfig,
    kind: Kind,
    state: State,
    muon: Muon,
    pool: ThreadPool,
    /// The losses of the steps since they were last read, and their samples.
    sums: Tensor,
    summed: u64,
    timing: Timing,
}

impl Optimiser {
    /// Starts from these flat weights.
    pub fn new(
        network: Network,
        weights: Vec<f32>,
        config: TrainingConfig,
        device: Device,
        threads: usize,
    ) -> Result<Self, TrainerError> {
        Self::resume(network, AdamW::fresh(weights), config, device, threads)
    }

    pub(crate) fn resume(
        network: Network,
        adamw: AdamW,
        config: TrainingConfig,
        device: Device,
        threads: usize,
    ) -> Result<Self, TrainerError> {
        use_one_thread();
        let threads = threads.min(config.batch_size / SMALLEST_PART).max(1);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("train-{index}"));
        let pool = pool
            .start_handler(|_| use_one_thread())
            .build()
            .map_err(|error| TrainerError::Failed(error.to_string()))?;
        let muon = Muon::new(&network, &config, config.precision.kind(device));
        catching(|| Self {
            kind: config.precision.kind(device),
            state: match device {
                Device::Cpu => State::Host(adamw, vec![vec![0.0; network.flat_len()]; threads]),
                _ => State::Device(OnDevice::new(&adamw, &muon, device.torch())),
            },
            sums: Tensor::zeros([2], (Kind::Float, device.torch())),
            summed: 0,
            muon,
            timing: Timing::default(),
            network,
            config,
            pool,
        })
    }

    /// Makes one step at the learning rate `rate`. `prepare(part, rows)` gives that many examples for a part of it.
    pub fn step(&mut self, rate: f64, prepare: impl Fn(usize, usize) -> Examples + Sync) -> Result<(), TrainerError> {
        let began = Instant::now();
        let Self { network, config, state, muon, sums, timing, .. } = self;
        let (kind, parts, batch_size) = (self.kind, self.pool.current_num_threads(), config.batch_size);
        let prepare = |part: usize| prepare(part, (batch_size + part) / parts);
        let scaled = kind == Kind::Half;
        // The gradient of a part, and its summed losses.
        let backward = |weights: &Tensor, scale: &Tensor, examples: &Examples| {
            let flat = weights.to_kind(kind).detach().set_requires_grad(true);
            let [policy, value] = loss::summed(network, config, &flat, examples);
            let total = (&policy + &value * config.value_weight) / batch_size as f64;
            let gradient =
                Tensor::run_backward(&[if scaled { total * scale } else { total }], &[flat], false, false).remove(0);
            (gradient.to_kind(Kind::Float), Tensor::stack(&[policy.detach(), value.detach()], 0))
        };
        let work = || match state {
            State::Host(adamw, gradients) => {
                let part = |(part, buffer): (usize, &mut Vec<f32>)| {
                    let (began, examples) = (Instant::now(), prepare(part));
                    let prepared = began.elapsed() / parts as u32;
                    let (gradient, losses) =
                        backward(&Tensor::from_slice(&adamw.weights), &adamw.scale.into(), &examples);
                    gradient.copy_data(buffer, gradient.numel());
                    (losses, prepared)
                };
                let results: Vec<_> = gradients.par_iter_mut().enumerate().map(part).collect();
                adamw.step(gradients, muon, Step::after(adamw.steps, rate, scaled, config));
                results
            }
            State::Device(adamw) => {
                let mut all = Examples::new(network.spec());
                (0..parts).into_par_iter().map(prepare).collect::<Vec<_>>().iter().for_each(|part| all.append(part));
                let (prepared, (gradient, losses)) = (began.elapsed(), backward(&adamw.weights, &adamw.scale, &all));
                adamw.step(gradient, muon, Step::after(adamw.steps, rate, scaled, config));
                vec![(losses, prepared)]
            }
        };
        for (losses, prepared) in catching(|| self.pool.install(work))? {
            *sums += losses;
            timing.preparing += prepared;
        }
        self.summed += batch_size as u64;

        Ok(())
    }

    /// The mean losses of the steps since the last call, if there were any. It waits for the device.
    pub fn take_losses(&mut self) -> Result<Option<Losses>, TrainerError> {
        let losses = self.losses()?;
        (self.sums, self.summed) = (self.sums.zeros_like(), 0);
        Ok(losses)
    }

    pub(crate) fn losses(&self) -> Result<Option<Losses>, TrainerError> {
        if self.summed == 0 {
            return Ok(None);
        }
        let losses = catching(|| Losses::mean(&self.sums, self.summed))?;
        if losses.total().is_finite() { Ok(Some(losses)) } else { Err(TrainerError::Diverged) }
    }

    /// The mean losses on batches of examples, with no step.
    pub fn losses_on(&self, batches: impl Iterator<Item = Examples>) -> Result<Losses, TrainerError> {
        catching(|| {
            let _inference = tch::no_grad_guard();
            let flat = match &self.state {
                State::Host(adamw, _) => Tensor::from_slice(&adamw.weights).to_kind(self.kind),
                State::Device(adamw) => adamw.weights.to_kind(self.kind),
            };
            let (mut sums, mut samples) = (self.sums.zeros_like(), 0);
            for examples in batches {
                sums += Tensor::stack(&loss::summed(&self.network, &self.config, &flat, &examples), 0);
                samples += examples.len() as u64;
            }
            Losses::mean(&sums, samples)
        })
    }

    /// The network that it trains.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The flat weights as they are now.
    pub fn weights(&self) -> Vec<f32> {
        match &self.state {
            State::Host(adamw, _) => adamw.weights.clone(),
            State::Device(adamw) => numbers(&adamw.weights),
        }
    }

    /// Where the time of its steps has gone.
    pub fn timing(&self) -> Timing {
        self.timing
    }

    pub(crate) fn snapshot(&self) -> AdamW {
        match &self.state {
            State::Host(adamw, _) => adamw.clone(),
            State::Device(adamw) => adamw.to_host(),
        }
    }
}
