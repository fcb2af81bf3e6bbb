//! Pauses and stops search threads between batches.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Signal {
    #[default]
    Go,
    Pause,
    Stop,
}

#[derive(Default)]
pub(crate) struct Gate {
    signal: Mutex<Signal>,
    changed: Condvar,
}

impl Gate {
    fn lock(&self) -> MutexGuard<'_, Signal> {
        self.signal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Nothing undoes a stop.
    pub fn set(&self, signal: Signal) {
        let mut current = self.lock();
        if *current != Signal::Stop {
            *current = signal;
            self.changed.notify_all();
        }
    }

    /// Waits out a pause, and says whether to go on.
    pub fn pass(&self) -> bool {
        *self.changed.wait_while(self.lock(), |signal| *signal == Signal::Pause).unwrap_or_else(PoisonError::into_inner)
            == Signal::Go
    }
}
