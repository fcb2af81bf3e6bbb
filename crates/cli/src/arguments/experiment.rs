//! The arguments of `experiment`.

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::numbers::simulations;
use super::slurm::{directive, sbatch_option, time_limit};
use super::train::Train;

#[derive(Debug, Args)]
#[command(
    mut_arg("run", |run| run.hide(true)),
    mut_arg("source", |source| source.help("A preset, or a RON file [default: what the folder's experiment has]")),
    mut_arg("threads", |threads| threads.help("The cores of each run [default: an equal share of the machine]")),
    mut_arg("seed", |seed| seed.help("The first of the seeds"))
)]
pub(crate) struct Experiment {
    #[command(flatten)]
    pub train: Train,
    /// The folder for the runs and the results. An experiment that is there goes on
    #[arg(long, value_name = "FOLDER")]
    pub out: PathBuf,
    /// A setting and the values to try, of which the first is the baseline
    #[arg(long, value_name = "PATH=A,B")]
    pub vary: Vec<String>,
    /// Change one setting at a time from the baseline, in place of trying every combination
    #[arg(long, requires = "vary")]
    pub one_at_a_time: bool,
    /// The runs of each combination [default: 3]
    #[arg(long, value_parser = value_parser!(u64).range(1..=1000))]
    pub seeds: Option<u64>,
    /// The games of each match that rates the models [default: 100]
    #[arg(long, value_parser = value_parser!(u64).range(2..=1_000_000))]
    pub games: Option<u64>,
    /// The simulations for each move of those games [default: 32, or 0 if cards are hidden]
    #[arg(long, value_parser = simulations())]
    pub simulations: Option<u32>,
    #[command(flatten)]
    pub jobs: ExperimentJobs,
    /// Train only the run with this number, as a job of the array does
    #[arg(long, hide = true, conflicts_with = "slurm")]
    pub task: Option<usize>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "On a cluster")]
pub(crate) struct ExperimentJobs {
    /// Submit the runs as a Slurm array, and a job that then rates them
    #[arg(long, conflicts_with = "device")]
    pub slurm: bool,
    /// The partition
    #[arg(long, requires = "slurm", value_parser = directive)]
    pub partition: Option<String>,
    /// The GPUs of each job, 0 or 1 [default: 0]
    #[arg(long, requires = "slurm", value_name = "COUNT", value_parser = value_parser!(u32).range(0..=1))]
    pub gpus: Option<u32>,
    /// The time limit, as Slurm writes it. A job that nears it stores its work and is queued again
    #[arg(long, requires = "slurm", value_parser = time_limit)]
    pub time: Option<String>,
    /// Any other option of sbatch, such as --sbatch=--mem=16G
    #[arg(long, requires = "slurm", value_name = "OPTION", allow_hyphen_values = true, value_parser = sbatch_option)]
    pub sbatch: Vec<String>,
    /// Print the scripts, and submit nothing
    #[arg(long, requires = "slurm", conflicts_with = "json")]
    pub print: bool,
}
