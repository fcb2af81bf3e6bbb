//! A script for `sbatch` that runs this program. It holds no credentials: a job inherits the environment that it was
//! submitted from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::arguments::directive;
use crate::shell::quoted;

/// The cores that a job gets for each of its GPUs, unless it is told otherwise.
pub(crate) const CORES_PER_GPU: u32 = 8;

/// What follows the command, which runs in the background so that the shell can pass signals on. Slurm itself queues
/// a job again after pre-emption or the loss of its node.
const SUPERVISION: &str = r#"child=$!
# Near the time limit it stores its work and is queued again. So it is if it is killed, up to ten times.
trap 'again=yes; kill -TERM $child' USR1
trap 'cancelled=yes; kill -TERM $child' TERM
while kill -0 $child 2>/dev/null; do wait $child; done
wait $child
status=$?
if [ $status = 137 ] && [ "${SLURM_RESTART_COUNT:-0}" -lt 10 ]; then again=yes; fi
if [ "$again" = yes ] && [ "$cancelled" = no ]; then
    scontrol requeue "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}"
fi
exit $status
"#;

pub(crate) struct BatchScript<'a> {
    pub name: String,
    pub array_size: Option<u32>,
    pub partition: Option<&'a String>,
    pub gpus: u32,
    pub cores: u32,
    pub time: Option<&'a String>,
    /// A folder from [`log_folder`].
    pub logs: &'a Path,
    /// Any other options of `sbatch`.
    pub options: &'a [String],
    /// A line for the shell.
    pub command: String,
}

impl BatchScript<'_> {
    pub fn text(&self) -> String {
        let directives: String = self.sbatch_options().iter().map(|option| sbatch_line(option)).collect();
        format!("#!/bin/bash\n{directives}\nagain=no cancelled=no\n{} &\n{SUPERVISION}", self.command)
    }

    fn sbatch_options(&self) -> Vec<String> {
        let mut options = vec![format!("--job-name={}", self.name)];
        if let Some(size) = self.array_size {
            options.push(format!("--array=0-{}", size - 1));
        }
        if let Some(partition) = self.partition {
            options.push(format!("--partition={partition}"));
        }
        if self.gpus > 0 {
            options.push(format!("--gres=gpu:{}", self.gpus));
        }
        options.push(format!("--cpus-per-task={}", self.cores));
        if let Some(time) = self.time {
            options.push(format!("--time={time}"));
        }
        options.extend(["--export=ALL", "--requeue", "--signal=B:USR1@60", "--open-mode=append"].map(str::to_owned));

        // In a file's name, Slurm replaces `%x` by the job's name, and `%j` or `%A_%a` by its number.
        let logs = self.logs.display().to_string().replace('%', "%%");
        let job_number = if self.array_size.is_some() { "%A_%a" } else { "%j" };
        options.push(format!("--output={logs}/%x-{job_number}.log"));
        options.extend_from_slice(self.options);
        options
    }
}

/// The whole path of a folder for jobs' output, if a script can name it. `flag` is the one that chooses another.
pub(crate) fn log_folder(path: &Path, flag: &str) -> Result<PathBuf> {
    let logs = std::path::absolute(path)?;
    if let Err(expected) = directive(&utf8(&logs)?) {
        bail!("Slurm cannot log to {}: {expected}; name another with {flag}", logs.display());
    }
    Ok(logs)
}

/// This program's whole path, as a word for the shell.
pub(crate) fn this_program() -> Result<String> {
    Ok(quoted(&utf8(&std::env::current_exe()?)?))
}

fn sbatch_line(option: &str) -> String {
    match option.split_once('=') {
        Some((name, value)) if value.contains([' ', '#', '\'']) => format!("#SBATCH {name}=\"{value}\"\n"),
        _ => format!("#SBATCH {option}\n"),
    }
}

pub(crate) fn utf8(path: &Path) -> Result<String> {
    path.to_str().map(str::to_owned).with_context(|| format!("{} is not UTF-8", path.display()))
}
