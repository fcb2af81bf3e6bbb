//! Evaluation on a GPU: bytes go up through pinned memory, a graph that was captured for the padded size runs on
//! fixed buffers, and only the legal logits and the values come down.
//!
//! Everything is queued on the lane's own stream, so one lane's copies overlap another's compute.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use evaluator::{Batch, Evaluator, EvaluatorError, Model};
use tch::{Kind, Tensor};

use crate::foreign::{Graph, Staging, Stream};
use crate::forward::widen;
use crate::loader::{Resident, check_finite, padded};

pub(crate) struct StagedEvaluator {
    /// By padded size. `None` where the stream cannot capture.
    graphs: HashMap<usize, Option<Graph>>,
    resident: Resident,
    capacity: usize,
    features: Staging<i8>,
    indices: Staging<i64>,
    legal_logits: Staging<f32>,
    values: Staging<f32>,
    /// Every graph writes here, so they can share their working memory.
    logits: Tensor,
    stream: Stream,
}

impl StagedEvaluator {
    pub fn new(resident: Resident, batch_size: usize) -> Result<Self, EvaluatorError> {
        let (spec, device) = (resident.weights.network().spec(), resident.flat.device());
        let (stream, capacity) = (Stream::enter(device)?, padded(batch_size, 32));
        Ok(Self {
            graphs: HashMap::new(),
            capacity,
            features: stream.staging(capacity * spec.width())?,
            indices: stream.staging(capacity * spec.policy_size().min(64))?,
            legal_logits: stream.staging(capacity * spec.policy_size().min(64))?,
            values: stream.staging(capacity * spec.seats)?,
            logits: Tensor::zeros([capacity as i64, spec.policy_size() as i64], (resident.flat.kind(), device)),
            stream,
            resident,
        })
    }

    /// Queues the network for the first `rows` rows of the buffers.
    fn run(&mut self, rows: usize) -> Result<(), EvaluatorError> {
        let weights = &self.resident.weights;
        let (spec, kind) = (weights.network().spec(), self.resident.flat.kind());
        let forward = || {
            let features = self.features.on_device(rows * spec.width()).view([rows as i64, -1]);
            let (logits, values) = weights.forward(&widen(&features, kind));
            self.logits.narrow(0, 0, rows as i64).copy_(&logits);
            self.values.on_device(rows * spec.seats).copy_(&values.view([-1]));
        };
        let graph = match self.graphs.entry(rows) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(self.stream.capture(forward)?),
        };
        match graph {
            Some(graph) => graph.replay(),
            None => {
                forward();
                Ok(())
            }
        }
    }
}

impl Evaluator for StagedEvaluator {
    fn evaluate(&mut self, batches: &mut [Batch]) -> Result<(), EvaluatorError> {
        let spec = self.resident.weights.network().spec();
        let (width, seats, policy_size) = (spec.width(), spec.seats, spec.policy_size());
        let rows: usize = batches.iter().map(Batch::len).sum();
        let moves: usize = batches.iter_mut().map(|batch| batch.outputs_mut().0.len()).sum();
        if rows == 0 {
            return Ok(());
        }
        if rows > self.capacity {
            return Err(EvaluatorError::Failed(format!("{rows} rows do not fit buffers made for {}", self.capacity)));
        }
        if moves > self.indices.host().len() {
            (self.indices, self.legal_logits) = (self.stream.staging(2 * moves)?, self.stream.staging(2 * moves)?);
        }

        let (mut first_row, mut slots) = (0, self.indices.host().iter_mut());
        for batch in batches.iter() {
            self.features.host()[first_row * width..][..batch.features().len()].copy_from_slice(batch.features());
            for row in 0..batch.len() {
                for (index, slot) in batch.indices_of(row).iter().zip(&mut slots) {
                    *slot = ((first_row + row) * policy_size + index.index()) as i64;
                }
            }
            first_row += batch.len();
        }

        let _inference = tch::no_grad_guard();
        self.features.upload(rows * width)?;
        self.indices.upload(moves)?;
        self.run(padded(rows, 32))?;
        let legal = self.logits.view([-1]).gather(0, &self.indices.on_device(moves), false);
        self.legal_logits.on_device(moves).copy_(&legal.to_kind(Kind::Float));
        self.legal_logits.download(moves)?;
        self.values.download(rows * seats)?;
        self.stream.wait()?;

        let (mut logits, mut values) = (&self.legal_logits.host()[..], &self.values.host()[..rows * seats]);
        check_finite(values)?;
        for batch in batches {
            let (own_logits, own_values) = batch.outputs_mut();
            own_logits.copy_from_slice(&logits[..own_logits.len()]);
            own_values.copy_from_slice(&values[..own_values.len()]);
            (logits, values) = (&logits[own_logits.len()..], &values[own_values.len()..]);
        }
        Ok(())
    }

    fn update(&mut self, model: &Model) -> Result<(), EvaluatorError> {
        self.resident.update(model)
    }
}
