//! A step on a GPU: four copies from pinned memory and one graph launch, none of which the host waits for.
//!
//! The graph holds the forward pass, the backward pass and the update. It can read and write only tensors that stay
//! where they are, so even the learning rate comes in a tensor.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::time::Instant;

use network::{Priority, Stream, Weights, widen};
use tch::{Device, Kind, Tensor};

use super::adamw::DeviceAdamW;
use super::objective::{Objective, read_losses};
use super::prefetcher::{HostBatch, Prefetcher};
use super::targets::{Shape, Targets};
use super::tensors::to_vec;
use crate::adamw::{AdamW, Muon, Step};
use crate::error::catching;
use crate::loss::CpuLoss;
use crate::optimiser::stepper::{PrepareStep, Stepper};
use crate::optimiser::timing::Timing;
use crate::{Examples, Losses, TrainerError};

/// The tensors from which the graph for one shape of batch reads its inputs. They mirror a [`HostBatch`].
struct DeviceBatch {
    features: Tensor,
    floats: Tensor,
    integers: Tensor,
    rates: Tensor,
}

impl DeviceBatch {
    fn new(shape: Shape, width: usize, device: Device) -> Self {
        Self {
            features: Tensor::empty([shape.rows as i64, width as i64], (Kind::Int8, device)),
            floats: Tensor::empty([shape.floats() as i64], (Kind::Float, device)),
            integers: Tensor::empty([shape.integers() as i64], (Kind::Int64, device)),
            rates: Tensor::empty([Step::RATES as i64], (Kind::Float, device)),
        }
    }

    /// Queues the copies from `host`.
    fn upload(&self, host: &HostBatch) -> Result<(), TrainerError> {
        host.features.upload(&self.features)?;
        host.floats.upload(&self.floats)?;
        host.integers.upload(&self.integers)?;
        host.rates.upload(&self.rates)?;
        Ok(())
    }
}

/// What a step reads and changes on the GPU.
struct DeviceState {
    adamw: DeviceAdamW,
    /// The network, with whatever it needs on the GPU besides its weights. Each step gives it the current weights.
    network: Weights,
    /// The summed losses of the steps since they were last cleared.
    loss_sums: Tensor,
}

impl DeviceState {
    fn new(objective: &Objective, adamw: &AdamW, device: Device) -> Self {
        let muon = Muon::new(&objective.network, &objective.config);
        let adamw = DeviceAdamW::new(adamw, muon, objective.kind, device);
        let network = Weights::new(&objective.network, &adamw.weights.to_kind(objective.kind));
        Self { adamw, network, loss_sums: Tensor::zeros([2], (Kind::Float, device)) }
    }

    /// The work that a graph captures.
    fn step(&mut self, objective: &Objective, shape: Shape, batch: &DeviceBatch) {
        let flat = objective.trainable(&self.adamw.weights);
        let features = widen(objective.network.spec(), &batch.features, objective.kind);
        let targets = Targets::view(shape, &batch.floats, &batch.integers);
        let loss_sums = objective.loss_sums(&self.network.with_flat(&flat), &features, &targets);

        let gradient = objective.gradient(&loss_sums, &flat, &self.adamw.loss_scale);
        self.loss_sums += loss_sums.detach();

        let max_norm = objective.config.max_gradient_norm;
        self.adamw.step(gradient, &batch.rates, objective.is_loss_scaled(), max_norm);
    }
}

pub(crate) struct GpuStepper {
    objective: Objective,
    timing: Timing,
    prefetcher: Prefetcher,
    state: DeviceState,
    /// The inputs of each graph.
    batches: HashMap<Shape, DeviceBatch>,
    /// This must be the last field. Dropping it frees the memory of the tensors that were dropped before it.
    stream: Stream<Shape>,
}

impl GpuStepper {
    pub fn new(objective: Objective, adamw: &AdamW, device: Device, threads: usize) -> Result<Self, TrainerError> {
        let stream = catching(|| Stream::new(device, Priority::Low))??;
        let state = stream.run(|| DeviceState::new(&objective, adamw, device))?;
        let prefetcher = Prefetcher::new(device, objective.network.spec().clone(), threads)?;
        Ok(Self { objective, timing: Timing::default(), prefetcher, state, batches: HashMap::new(), stream })
    }

    /// Queues a step on the oldest batch that was requested from the prefetcher.
    fn step_on_oldest_batch(&mut self, learning_rate: f64) -> Result<(), TrainerError> {
        let began = Instant::now();
        let (shape, mut host_batch) = self.prefetcher.take()?;
        let prepared = Instant::now();

        let objective = &self.objective;
        let step = Step::after(self.state.adamw.steps, learning_rate, objective.is_loss_scaled(), &objective.config);
        host_batch.rates.numbers().copy_from_slice(&step.rates());
        catching(|| self.queue(shape, &host_batch))??;
        self.prefetcher.recycle(host_batch);
        self.state.adamw.steps += 1;

        self.timing.preparing += prepared - began;
        self.timing.launching += prepared.elapsed();
        Ok(())
    }

    /// Queues the upload of a batch, and then the graph for its shape.
    fn queue(&mut self, shape: Shape, host_batch: &HostBatch) -> Result<(), TrainerError> {
        let Self { objective, state, batches, stream, .. } = self;
        let _entered = stream.enter()?;

        let is_warmed_up = batches.keys().any(|known| known.rows == shape.rows);
        let batch = match batches.entry(shape) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let width = objective.network.spec().width();
                let batch = entry.insert(DeviceBatch::new(shape, width, state.loss_sums.device()));
                // If an earlier graph had as many rows, the network's own work is the same as in that one. This graph
                // can then skip the warm-up of `launch`, which would take as much memory again as the graphs hold.
                if is_warmed_up {
                    stream.capture(shape, || state.step(objective, shape, batch))?;
                }
                batch
            }
        };

        batch.upload(host_batch)?;
        stream.record(&host_batch.uploaded)?;
        stream.launch(shape, || state.step(objective, shape, batch))?;
        Ok(())
    }

    /// Runs `work` once the queued steps are done. Waiting for them first lets the thread sleep instead of spin.
    fn after_steps<T>(&self, work: impl FnOnce() -> T) -> Result<T, TrainerError> {
        self.wait()?;
        Ok(self.stream.run(work)?)
    }
}

impl Stepper for GpuStepper {
    fn step(
        &mut self,
        learning_rate: f64,
        prepare: &(dyn Fn(usize, Range<usize>) -> Examples + Sync),
    ) -> Result<(), TrainerError> {
        let examples = prepare(0, 0..self.objective.config.batch_size);
        self.prefetcher.request(move || examples);
        self.step_on_oldest_batch(learning_rate)
    }

    fn step_first_of(
        &mut self,
        steps: Range<u64>,
        learning_rate: f64,
        prepare: PrepareStep,
    ) -> Result<(), TrainerError> {
        let batch_size = self.objective.config.batch_size;
        // Earlier calls have already requested the batches of the first few steps.
        let unrequested = steps.skip(self.prefetcher.pending());
        for step in unrequested.take(self.prefetcher.room()) {
            let prepare = prepare.clone();
            self.prefetcher.request(move || prepare(step, 0, 0..batch_size));
        }
        self.step_on_oldest_batch(learning_rate)
    }

    fn wait(&self) -> Result<(), TrainerError> {
        Ok(self.stream.wait()?)
    }

    fn loss_sums(&self) -> Result<Losses, TrainerError> {
        self.after_steps(|| read_losses(&self.state.loss_sums))
    }

    fn clear_loss_sums(&mut self) -> Result<(), TrainerError> {
        self.stream.run(|| {
            let _ = self.state.loss_sums.zero_();
        })?;
        Ok(())
    }

    fn losses_on(&self, batches: &mut dyn Iterator<Item = Examples>) -> Result<Losses, TrainerError> {
        self.after_steps(|| self.objective.mean_losses(&self.state.adamw.weights, batches))
    }

    fn weights(&self) -> Result<Vec<f32>, TrainerError> {
        self.after_steps(|| to_vec(&self.state.adamw.weights))
    }

    fn snapshot(&self) -> Result<AdamW, TrainerError> {
        self.after_steps(|| self.state.adamw.to_host())
    }

    fn timing(&self) -> Timing {
        self.timing
    }
}

impl Drop for GpuStepper {
    fn drop(&mut self) {
        // Queued steps still use the tensors. If the wait fails the device is lost, and nothing uses them.
        self.wait().ok();
    }
}
