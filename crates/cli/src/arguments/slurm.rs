//! The arguments of `slurm`.

use clap::{Args, value_parser};

use super::train::Train;

/// The flags of `slurm` that only a new trainer heeds.
const TRAINER_FLAGS: [&str; 10] = [
    "from",
    "minutes",
    "iterations",
    "games_per_iter",
    "epochs",
    "seed",
    "set",
    "trainer_partition",
    "trainer_gpus",
    "trainer_cpus",
];
/// The options of sbatch that would hide a job from Tabula, or submit other jobs than it reports.
const RESERVED_OPTIONS: [&str; 8] = ["array", "clusters", "job-name", "quiet", "signal", "test-only", "wait", "wrap"];

#[derive(Debug, Args)]
pub(crate) struct Slurm {
    #[command(flatten)]
    pub train: Train,
    /// The workers that the run is to have; a trainer is submitted too, if it has none
    #[arg(long, value_parser = value_parser!(u32).range(0..=100_000), required_unless_present_any = ["add", "remove"])]
    pub workers: Option<u32>,
    /// Add this many workers to a live run
    #[arg(long, value_parser = value_parser!(u32).range(1..=100_000), conflicts_with_all = ["workers", "remove"])]
    #[arg(conflicts_with_all = TRAINER_FLAGS)]
    pub add: Option<u32>,
    /// Cancel this many of its workers, those that are still queued first
    #[arg(long, value_parser = value_parser!(u32).range(1..=100_000), conflicts_with_all = ["workers", "print"])]
    #[arg(conflicts_with_all = TRAINER_FLAGS)]
    #[arg(conflicts_with_all = ["partition", "gpus", "cpus", "time", "sbatch", "logs"])]
    pub remove: Option<u32>,
    /// Print the scripts, and submit nothing
    #[arg(long, alias = "dry-run", conflicts_with = "json")]
    pub print: bool,
    #[command(flatten)]
    pub resources: Resources,
}

#[derive(Clone, Debug, Default, PartialEq, Args)]
#[command(next_help_heading = "What each job gets (with none of these, new workers are like the run's others)")]
pub(crate) struct Resources {
    /// The partition
    #[arg(long, value_parser = directive)]
    pub partition: Option<String>,
    /// The GPUs of each worker [default: 0]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(0..=64))]
    pub gpus: Option<u32>,
    /// The cores of each worker [default: 1, or 8 for each GPU]
    #[arg(long, value_parser = value_parser!(u32).range(1..=1024))]
    pub cpus: Option<u32>,
    /// The time limit, as Slurm writes it. A job that nears it stores its work and is queued again
    #[arg(long, value_parser = time_limit)]
    pub time: Option<String>,
    /// The trainer's partition [default: the workers']
    #[arg(long, value_parser = directive)]
    pub trainer_partition: Option<String>,
    /// The trainer's GPUs, 0 or 1 [default: 1 if the workers have any]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(0..=1))]
    pub trainer_gpus: Option<u32>,
    /// The trainer's cores [default: as for a worker with that many GPUs]
    #[arg(long, value_parser = value_parser!(u32).range(1..=1024))]
    pub trainer_cpus: Option<u32>,
    /// Any other option of sbatch, such as --sbatch=--mem=16G
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, value_parser = sbatch_option)]
    pub sbatch: Vec<String>,
    /// The folder for the jobs' output [default: slurm-logs]
    #[arg(long, value_parser = directive)]
    pub logs: Option<String>,
}

/// Text that stays one value on an `#SBATCH` line.
pub(crate) fn directive(text: &str) -> Result<String, &'static str> {
    if text.is_empty() || text.contains(|c: char| c.is_control() || c == '"' || c == '\\') {
        return Err("expected text with no line end, double quote or backslash");
    }
    Ok(text.to_owned())
}

pub(super) fn sbatch_option(text: &str) -> Result<String, &'static str> {
    let name = text.split('=').next().and_then(|name| name.strip_prefix("--")).unwrap_or_default();
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Err("expected --NAME or --NAME=VALUE");
    }
    // sbatch takes any start of an option's name for the whole.
    if RESERVED_OPTIONS.iter().any(|reserved| reserved.starts_with(name)) {
        return Err("Tabula could not keep track of jobs with this option; --print gives scripts to submit yourself");
    }
    directive(text)
}

/// Slurm sends its warning up to two minutes before the limit, so a shorter job would only ever be queued again.
pub(super) fn time_limit(text: &str) -> Result<String, &'static str> {
    match limit_in_minutes(text) {
        Some(minutes) if minutes >= 3.0 => Ok(text.to_owned()),
        _ => Err("expected 3 minutes or more, as MINUTES, HH:MM:SS or DAYS-HH:MM:SS"),
    }
}

/// Reads the forms that Slurm takes: `M`, `M:S`, `H:M:S`, `D-H`, `D-H:M` and `D-H:M:S`.
fn limit_in_minutes(text: &str) -> Option<f64> {
    let number = |part: &str| part.parse::<u32>().ok().map(f64::from);
    let (days, clock) = match text.split_once('-') {
        Some((days, clock)) => (Some(number(days)?), clock),
        None => (None, text),
    };
    let parts: Vec<f64> = clock.split(':').map(number).collect::<Option<_>>()?;
    let (hours, minutes, seconds) = match (days, &parts[..]) {
        (_, &[hours, minutes, seconds]) => (hours, minutes, seconds),
        (Some(_), &[hours, minutes]) => (hours, minutes, 0.0),
        (Some(_), &[hours]) => (hours, 0.0, 0.0),
        (None, &[minutes, seconds]) => (0.0, minutes, seconds),
        (None, &[minutes]) => (0.0, minutes, 0.0),
        _ => return None,
    };
    Some(60.0 * (24.0 * days.unwrap_or(0.0) + hours) + minutes + seconds / 60.0)
}
