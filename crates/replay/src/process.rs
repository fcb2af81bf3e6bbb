use std::fmt;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// A process that has written nothing for this many seconds is not shown as alive.
const ALIVE_FOR: f64 = 20.0;

/// The seconds since 1970. They are only shown: nothing that keeps a run whole compares two machines' clocks.
pub(crate) fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

/// A trainer or a worker, as others can name it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Process {
    /// Its machine's name.
    pub host: String,
    /// Its number on that machine.
    pub pid: u32,
    /// Its job, if Slurm started it.
    pub slurm_job: Option<String>,
    /// On Linux, a hash of the boot and the namespace in which `pid` means something.
    scope: Option<String>,
}

impl Process {
    /// The calling one.
    pub fn this() -> Self {
        let kernel = |name: &str| std::fs::read_to_string(Path::new("/proc/sys/kernel").join(name)).ok();
        let host = kernel("hostname")
            .or_else(|| ["HOSTNAME", "COMPUTERNAME"].iter().find_map(|name| std::env::var(name).ok()));
        let scope = kernel("random/boot_id").zip(std::fs::read_link("/proc/self/ns/pid").ok());
        Self {
            host: host.map_or("unknown".to_owned(), |host| host.trim().to_owned()),
            pid: std::process::id(),
            slurm_job: std::env::var("SLURM_JOB_ID").ok(),
            scope: scope.map(|scope| format!("{:016x}", xxhash_rust::xxh3::xxh3_64(format!("{scope:?}").as_bytes()))),
        }
    }

    /// Whether it ran on this machine and is known to be gone.
    pub(crate) fn has_ended(&self) -> bool {
        self.scope.is_some() && self.scope == Self::this().scope && !Path::new(&format!("/proc/{}", self.pid)).exists()
    }

    pub(crate) fn is_alive(&self, written: f64) -> bool {
        now() - written < ALIVE_FOR && !self.has_ended()
    }
}

impl fmt::Display for Process {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.slurm_job {
            Some(job) => write!(formatter, "job {job} on {}", self.host),
            None => write!(formatter, "process {} on {}", self.pid, self.host),
        }
    }
}
