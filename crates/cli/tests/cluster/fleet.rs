//! Processes in the background, and waiting for what they do.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::sandbox::Sandbox;

/// Connect Four at a size that learns in seconds, with a budget that no test reaches.
pub const SMALL: &str = "connect-four --minutes 600 --set network=mlp:1x32 --set search.simulations=8 \
    --set training.batch_size=128 --set evaluation.batch_size=64 --set strength.games=0 --set strength.final_games=10";
pub const ONE_CORE: &str = "--threads 1 --device cpu";

/// A process that is killed when this is dropped.
pub struct Running {
    child: Child,
    log: PathBuf,
}

impl Running {
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.id())]).status().unwrap().success()
        );
    }

    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Waits until it ends by itself, which must be with `status`, and gives all that it said.
    pub fn ends(mut self, status: i32) -> String {
        until("the end of a process", || !self.is_running());
        assert_eq!(self.child.wait().unwrap().code(), Some(status), "{}", self.log());
        self.log()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}

impl Sandbox {
    pub fn start(&self, words: &str) -> Running {
        self.background(self.command(words))
    }

    pub fn background(&self, mut command: Command) -> Running {
        static LOGS: AtomicU32 = AtomicU32::new(0);
        let log = self.path(&format!("{}.log", LOGS.fetch_add(1, Relaxed)));
        let file = File::create(&log).unwrap();
        Running { child: command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap(), log }
    }

    /// Null until there is a run.
    pub fn status(&self, run: &str) -> Value {
        self.fed(&format!("status {run} --json"), b"").json().pop().unwrap_or_default()
    }

    /// Waits until a counter of the status has grown by `more`.
    pub fn gains(&self, run: &str, counter: &str, more: u64) {
        let read = || self.status(run)[counter].as_u64().unwrap_or(0);
        let wanted = read() + more;
        until(counter, || read() >= wanted);
    }

    pub fn has_workers(&self, run: &str, count: usize) {
        until("workers", || self.status(run)["workers"].as_array().is_some_and(|workers| workers.len() == count));
    }

    /// Checks that a run is whole, and that it has counted each stored game once.
    pub fn assert_sound(&self, run: &str) {
        let stored = self.ok(&format!("verify {run} --json")).json().remove(0);
        assert_eq!((&stored["games"], &stored["set_aside"]), (&self.status(run)["games"], &0.into()));
    }

    pub fn assert_learnt(&self, run: &str) {
        let words = format!("match connect-four {run},simulations=0 random --games 400 --device cpu --json");
        let outcome = self.ok(&words).json().remove(0);
        assert!(outcome["score"].as_f64() > Some(0.85), "{outcome}");
        note(format!("{run} scores {} against random after {} games", outcome["score"], self.status(run)["games"]));
    }
}

#[track_caller]
pub fn until(what: &str, mut done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !done() {
        assert!(began.elapsed() < Duration::from_secs(150), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

/// The test harness would swallow `eprintln!`.
pub fn note(line: String) {
    writeln!(std::io::stderr().lock(), "{line}").unwrap();
}

/// A size that `cargo xtask faults` raises.
pub fn size(variable: &str, usual: u64) -> u64 {
    std::env::var(variable).map_or(usual, |text| text.parse().unwrap())
}

/// Where `.ci/services` has started a service. Without it the test is skipped, or fails if `TABULA_TEST_PEERS` is set.
pub fn service(variable: &str) -> Option<String> {
    let found = std::env::var(variable).ok();
    if found.is_none() {
        assert!(std::env::var_os("TABULA_TEST_PEERS").is_none(), "{variable} is not set");
        note(format!("skipped: a test that needs {variable}, which .ci/services sets"));
    }
    found
}
