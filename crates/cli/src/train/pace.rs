//! Measures how the trainer and its workers keep up with each other.

use std::time::{Duration, Instant};

use replay::{Pace, RunStatus, WorkerReport};

/// The seconds in which a measurement's weight falls by a factor of e.
const MEMORY: f64 = 30.0;

/// Sums in which earlier moments count less and less.
#[derive(Default)]
struct Sums {
    seconds: f64,
    waiting: f64,
    stepping: f64,
    steps: f64,
    samples: f64,
}

pub(super) struct Pacer {
    pace: Pace,
    batch_size: f64,
    sums: Sums,
    /// When it was last read, and the run's steps and samples then.
    last: (Instant, u64, u64),
}

impl Pacer {
    pub fn new(status: &RunStatus, device: String, batch_size: usize) -> Self {
        let mut pace = status.pace.clone();
        pace.device = device;
        let last = (Instant::now(), status.steps, status.samples);
        Self { pace, batch_size: batch_size as f64, sums: Sums::default(), last }
    }

    pub fn waited(&mut self, time: Duration) {
        self.sums.waiting += time.as_secs_f64();
    }

    pub fn stepped(&mut self, time: Duration) {
        self.sums.stepping += time.as_secs_f64();
    }

    pub fn since_read(&self) -> Duration {
        self.last.0.elapsed()
    }

    /// A figure that cannot be measured now keeps its last value.
    pub fn read(&mut self, status: &RunStatus, reports: &[WorkerReport]) -> Pace {
        let (then, steps, samples) = std::mem::replace(&mut self.last, (Instant::now(), status.steps, status.samples));
        let (Self { pace, sums, batch_size, .. }, seconds) = (self, then.elapsed().as_secs_f64());
        sums.seconds += seconds;
        sums.steps += (status.steps - steps) as f64;
        sums.samples += (status.samples - samples) as f64;
        pace.waiting = (sums.waiting / sums.seconds.max(1e-9)).min(1.0);
        if status.steps > steps {
            pace.seconds_per_batch = Some(sums.stepping / sums.steps);
        }
        if status.samples > samples {
            pace.uses = Some(sums.steps * *batch_size / sums.samples);
        }
        for sum in [&mut sums.seconds, &mut sums.waiting, &mut sums.stepping, &mut sums.steps, &mut sums.samples] {
            *sum *= (-seconds / MEMORY).exp();
        }
        let rates: Vec<f64> = reports.iter().filter_map(|report| Some(report.seconds_per_sample?.recip())).collect();
        if !rates.is_empty() {
            pace.seconds_per_sample = Some(rates.len() as f64 / rates.iter().sum::<f64>());
        }
        pace.clone()
    }
}
