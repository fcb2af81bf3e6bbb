//! Ctrl-C and SIGTERM ask for a checkpoint and a clean end. A second one ends the process at once.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

static ASKED: AtomicBool = AtomicBool::new(false);

pub(super) fn watch() {
    static FIRST: OnceLock<Instant> = OnceLock::new();
    // It fails only if the program has a handler already, which then stands.
    ctrlc::set_handler(|| {
        ASKED.store(true, Relaxed);
        // One request can arrive twice, from a parent that passes it on and from the process group.
        if FIRST.get_or_init(Instant::now).elapsed() > Duration::from_millis(500) {
            std::process::exit(1);
        }
    })
    .ok();
}

pub(super) fn asked() -> bool {
    ASKED.load(Relaxed)
}
