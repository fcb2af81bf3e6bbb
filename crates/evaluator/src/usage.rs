use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// What an engine has done so far. Subtract two readings for a rate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Usage {
    /// Calls of an evaluator.
    pub batches: u64,
    /// Rows that went to an evaluator.
    pub evaluations: u64,
    /// Rows that a cache answered instead.
    pub cache_hits: u64,
    /// Time inside evaluators, summed over threads or lanes.
    pub evaluating: Duration,
    /// Time that ports have waited for the queue, summed over threads.
    pub waiting: Duration,
}

impl Usage {
    /// The rows in a mean call.
    pub fn mean_batch(&self) -> f64 {
        self.evaluations as f64 / self.batches.max(1) as f64
    }

    /// The share of all rows that a cache answered.
    pub fn cache_hit_share(&self) -> f64 {
        self.cache_hits as f64 / (self.cache_hits + self.evaluations).max(1) as f64
    }

    /// What was done after the `earlier` reading.
    pub fn since(&self, earlier: &Self) -> Self {
        Self {
            batches: self.batches - earlier.batches,
            evaluations: self.evaluations - earlier.evaluations,
            cache_hits: self.cache_hits - earlier.cache_hits,
            evaluating: self.evaluating - earlier.evaluating,
            waiting: self.waiting - earlier.waiting,
        }
    }

    /// This and `other` together.
    pub fn plus(&self, other: &Self) -> Self {
        Self {
            batches: self.batches + other.batches,
            evaluations: self.evaluations + other.evaluations,
            cache_hits: self.cache_hits + other.cache_hits,
            evaluating: self.evaluating + other.evaluating,
            waiting: self.waiting + other.waiting,
        }
    }
}

#[derive(Default)]
pub(crate) struct Counters {
    batches: AtomicU64,
    evaluations: AtomicU64,
    cache_hits: AtomicU64,
    nanoseconds: AtomicU64,
    waiting_nanoseconds: AtomicU64,
}

impl Counters {
    pub fn add_batch(&self, rows: usize, took: Duration) {
        self.batches.fetch_add(1, Relaxed);
        self.evaluations.fetch_add(rows as u64, Relaxed);
        self.nanoseconds.fetch_add(took.as_nanos() as u64, Relaxed);
    }

    pub fn add_wait(&self, took: Duration) {
        self.waiting_nanoseconds.fetch_add(took.as_nanos() as u64, Relaxed);
    }

    pub fn add_hits(&self, hits: usize) {
        self.cache_hits.fetch_add(hits as u64, Relaxed);
    }

    pub fn read(&self) -> Usage {
        Usage {
            batches: self.batches.load(Relaxed),
            evaluations: self.evaluations.load(Relaxed),
            cache_hits: self.cache_hits.load(Relaxed),
            evaluating: Duration::from_nanos(self.nanoseconds.load(Relaxed)),
            waiting: Duration::from_nanos(self.waiting_nanoseconds.load(Relaxed)),
        }
    }
}
