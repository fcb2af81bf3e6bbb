//! What ends a trainer or a worker early, and what it waits out.
//!
//! Ctrl-C and SIGTERM ask for a clean end, and so does `tabula stop`. A second signal ends the process at once.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use replay::{Item, RunStore};

use crate::output::log;

static SIGNALLED: OnceLock<Instant> = OnceLock::new();

const LOOK_GAP: Duration = Duration::from_secs(1);
/// How long a store that fails is still tried after a signal.
const LAST_TRIES: Duration = Duration::from_secs(10);
const WARNING_GAP: Duration = Duration::from_secs(30);

pub(crate) fn watch_signals() {
    // It fails only if the program has a handler already, which then stands.
    ctrlc::set_handler(|| {
        // One request can arrive twice, from a parent that passes it on and from the process group.
        if SIGNALLED.get_or_init(Instant::now).elapsed() > Duration::from_millis(500) {
            std::process::exit(1);
        }
    })
    .ok();
}

pub(crate) fn signalled() -> bool {
    SIGNALLED.get().is_some()
}

/// A run whose failures are warned of and waited out for `seconds`.
pub(crate) fn patient(store: RunStore, seconds: f64) -> RunStore {
    let warned = Mutex::new(None::<Instant>);
    store.patient(Duration::from_secs_f64(seconds), move |error| {
        let mut warned = warned.lock().unwrap_or_else(PoisonError::into_inner);
        if warned.is_none_or(|warned| warned.elapsed() > WARNING_GAP) {
            log(format!("warning: {error}; trying again for up to {seconds} s"));
            *warned = Some(Instant::now());
        }
        SIGNALLED.get().is_none_or(|signalled| signalled.elapsed() < LAST_TRIES)
    })
}

/// Looks out for a request to stop the run.
pub(crate) struct Stop {
    store: RunStore,
    /// The requests that came before this process, and are not meant for it.
    earlier: u32,
    looked: Option<Instant>,
    requested: bool,
}

impl Stop {
    pub fn new(store: RunStore, earlier: u32) -> Self {
        Self { store, earlier, looked: None, requested: false }
    }

    pub fn is_requested(&mut self) -> Result<bool> {
        if !self.requested && self.looked.is_none_or(|looked| looked.elapsed() >= LOOK_GAP) {
            (self.requested, self.looked) = (self.store.contains(Item::Stop(self.earlier))?, Some(Instant::now()));
        }
        Ok(self.requested)
    }
}
