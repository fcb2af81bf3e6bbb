//! Waits out a full disk or a store that has gone away.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::ReplayError;

const SHORTEST_REST: Duration = Duration::from_millis(100);
const LONGEST_REST: Duration = Duration::from_secs(2);

type Watcher = dyn Fn(&ReplayError) -> bool + Send + Sync;

pub(super) struct Patience {
    pub longest: Duration,
    pub go_on: Box<Watcher>,
    /// Once one thread has given up, the others need not wait as long again.
    pub spent: AtomicBool,
}

impl Patience {
    pub fn persist<T>(&self, attempt: impl Fn() -> Result<T, ReplayError>) -> Result<T, ReplayError> {
        let began = Instant::now();
        loop {
            match attempt() {
                Err(error @ ReplayError::Store { .. }) => {
                    if self.spent.load(Relaxed) || began.elapsed() >= self.longest || !(self.go_on)(&error) {
                        self.spent.store(true, Relaxed);
                        return Err(error);
                    }
                    std::thread::sleep((began.elapsed() / 4).clamp(SHORTEST_REST, LONGEST_REST));
                }
                other => return other,
            }
        }
    }
}

impl fmt::Debug for Patience {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Patience").field("longest", &self.longest).finish_non_exhaustive()
    }
}
