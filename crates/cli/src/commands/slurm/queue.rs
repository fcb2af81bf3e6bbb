//! A run's jobs, through Slurm's own commands.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::Role;

const QUEUED: &str = "PENDING";
const STARTED: &str = "RUNNING,SUSPENDED,CONFIGURING";

/// The jobs of one run since it was last stopped. They are known by their names.
pub(crate) struct Queue {
    prefix: String,
}

impl Queue {
    pub fn of(run: &Path, earlier_stops: u32) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_64(resolved(run).as_os_str().as_encoded_bytes());
        Self { prefix: format!("tabula-{:08x}-{earlier_stops}", hash >> 32) }
    }

    pub(super) fn name(&self, role: Role) -> String {
        format!("{}-{}", self.prefix, if role == Role::Trainer { "trainer" } else { "worker" })
    }

    fn in_states(&self, role: Role, states: &str) -> Result<Vec<String>> {
        let (name, states) = (format!("--name={}", self.name(role)), format!("--states={states}"));
        let listed = call("squeue", &["--me", "--noheader", "--array", "--sort=i", "--format=%i", &name, &states], "")?;
        Ok(listed.split_whitespace().map(str::to_owned).collect())
    }

    /// Those that have started, and then those that are queued.
    pub(super) fn jobs(&self, role: Role) -> Result<Vec<String>> {
        // In this order, a job that starts between the two calls is in both lists rather than in neither.
        let (queued, mut jobs) = (self.in_states(role, QUEUED)?, self.in_states(role, STARTED)?);
        jobs.extend(queued.into_iter().filter(|job| !jobs.contains(job)).collect::<Vec<_>>());
        Ok(jobs)
    }

    /// Submits a script, as an array if it has a size, and gives the job's number.
    pub(super) fn submit(&self, script: &str, size: Option<u32>) -> Result<String> {
        let array = size.map(|size| format!("--array=0-{}", size - 1));
        let said = call("sbatch", &std::iter::once("--parsable").chain(array.as_deref()).collect::<Vec<_>>(), script)?;
        Ok(said.trim().split(';').next().unwrap_or_default().to_owned())
    }

    pub(super) fn script_of(&self, job: &str) -> Result<String> {
        call("scontrol", &["write", "batch_script", job, "-"], "")
    }

    pub(super) fn cancel(&self, jobs: &[String]) -> Result<()> {
        jobs.chunks(1000)
            .try_for_each(|jobs| call("scancel", &jobs.iter().map(String::as_str).collect::<Vec<_>>(), "").map(drop))
    }

    pub fn cancel_pending(&self) -> Result<()> {
        self.cancel(&[self.in_states(Role::Trainer, QUEUED)?, self.in_states(Role::Worker, QUEUED)?].concat())
    }
}

/// The same for every way of writing an address, and before and after the run is made.
pub(super) fn resolved(run: &Path) -> PathBuf {
    if let Some(address) = crate::runs::as_url(run) {
        return address.trim_end_matches('/').into();
    }
    let whole = std::path::absolute(run).unwrap_or_else(|_| run.to_owned());
    let through = |folder: &Path| Some(folder.canonicalize().ok()?.join(whole.strip_prefix(folder).ok()?));
    whole.ancestors().find_map(through).unwrap_or(whole.clone()).components().collect()
}

fn call(program: &str, arguments: &[&str], input: &str) -> Result<String> {
    let child = Command::new(program)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let mut child =
        child.with_context(|| format!("cannot run Slurm's `{program}`; --print gives the scripts without it"))?;
    // If it ends without reading, its own message says why.
    child.stdin.take().map(|mut pipe| pipe.write_all(input.as_bytes()));
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "`{program}` failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
