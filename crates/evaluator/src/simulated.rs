use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use encoding::game_rules::ModelVersion;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Batch, Evaluator, EvaluatorError, Loader, Model};

/// A stand-in for a device, for tests and for measuring everything but the network.
///
/// Its answers are a hash of the row and the model's version. By default they are free. Otherwise a call spends a
/// fixed latency, which overlaps with other lanes' work as copies do, and then has the one device to itself for as
/// long as its rows take at a fixed rate. It sleeps meanwhile, as a thread does that waits for a GPU.
#[derive(Clone, Debug, Default)]
pub struct Simulated {
    latency: Duration,
    per_row: Duration,
    device: Arc<Mutex<Device>>,
    version: ModelVersion,
}

#[derive(Debug, Default)]
struct Device {
    free_at: Option<Instant>,
    busy: Duration,
}

impl Simulated {
    /// A device with this latency for each call, and this time for each row.
    pub fn new(latency: Duration, per_row: Duration) -> Self {
        Self { latency, per_row, ..Self::default() }
    }

    /// The time that the device, shared by all clones, has spent computing.
    pub fn busy(&self) -> Duration {
        let device = self.device.lock().unwrap_or_else(PoisonError::into_inner);
        device.busy
            - device.free_at.map_or(Duration::ZERO, |at| at.saturating_duration_since(Instant::now())).min(device.busy)
    }

    /// Books the device, and returns when the answer will be back.
    fn book(&self, rows: usize) -> Instant {
        let mut device = self.device.lock().unwrap_or_else(PoisonError::into_inner);
        let (arrival, work) = (Instant::now() + self.latency, self.per_row * rows as u32);
        let done = device.free_at.map_or(arrival, |free| free.max(arrival)) + work;
        (device.free_at, device.busy) = (Some(done), device.busy + work);
        done
    }
}

impl Loader for Simulated {
    fn load(&self, model: &Model) -> Result<Box<dyn Evaluator>, EvaluatorError> {
        Ok(Box::new(Self { version: model.version, ..self.clone() }))
    }
}

impl Evaluator for Simulated {
    fn evaluate(&mut self, batches: &mut [Batch]) -> Result<(), EvaluatorError> {
        let timed = !(self.latency + self.per_row).is_zero();
        let done = timed.then(|| self.book(batches.iter().map(Batch::len).sum()));
        for batch in batches {
            for row in 0..batch.len() {
                let mut hash = xxh3_64_with_seed(bytemuck::cast_slice(batch.features_of(row)), self.version.0.into());
                let (logits, values) = batch.outputs_of_mut(row);
                for output in logits.iter_mut().chain(values) {
                    hash = hash.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
                    *output = f32::from((hash >> 48) as i16) / 65536.0;
                }
            }
        }
        if let Some(done) = done {
            std::thread::sleep(done.saturating_duration_since(Instant::now()));
        }
        Ok(())
    }

    fn update(&mut self, model: &Model) -> Result<(), EvaluatorError> {
        self.version = model.version;
        Ok(())
    }
}
