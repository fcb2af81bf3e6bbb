//! The batch scripts of a run's trainer and workers.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pipeline::Role;

use crate::arguments::Slurm;
use crate::shell::quoted;
use crate::slurm::batch_script::{BatchScript, CORES_PER_GPU, log_folder, this_program, utf8};
use crate::slurm::{Queue, canonical_address};

pub(super) struct Scripts<'a> {
    arguments: &'a Slurm,
    queue: &'a Queue,
    program: String,
    /// A whole path, so that workers that are added from another folder log there too.
    logs: PathBuf,
    /// The flags that both roles have.
    common_flags: Vec<String>,
}

impl<'a> Scripts<'a> {
    /// The size of array in a script that is submitted, where the command line gives the real one.
    pub const PLACEHOLDER_ARRAY_SIZE: u32 = 1;

    pub fn new(arguments: &'a Slurm, run: &Path, queue: &'a Queue, earlier_stops: u32) -> Result<Self> {
        let run = utf8(&canonical_address(run))?;
        let common_flags = vec![format!("--run={run}"), format!("--stops-seen={earlier_stops}")];
        let logs = log_folder(Path::new(arguments.resources.logs.as_deref().unwrap_or("slurm-logs")), "--logs")?;
        let program = this_program()?;
        Ok(Self { arguments, queue, program, logs, common_flags })
    }

    pub fn logs(&self) -> &Path {
        &self.logs
    }

    pub fn gpus(&self, role: Role) -> u32 {
        let resources = &self.arguments.resources;
        let worker_gpus = resources.gpus.unwrap_or(0);
        match role {
            Role::Trainer => resources.trainer_gpus.unwrap_or(worker_gpus.min(1)),
            Role::Worker => worker_gpus,
        }
    }

    fn cores(&self, role: Role) -> u32 {
        let resources = &self.arguments.resources;
        let has_gpus_of_worker = self.gpus(role) == self.gpus(Role::Worker);
        match (resources.trainer_cpus, resources.cpus) {
            (Some(cores), _) if role == Role::Trainer => cores,
            (_, Some(cores)) if has_gpus_of_worker => cores,
            _ => (CORES_PER_GPU * self.gpus(role)).max(1),
        }
    }

    fn partition(&self, role: Role) -> Option<&String> {
        let resources = &self.arguments.resources;
        match role {
            Role::Trainer => resources.trainer_partition.as_ref().or(resources.partition.as_ref()),
            Role::Worker => resources.partition.as_ref(),
        }
    }

    /// The script of a job, or of an array of this many.
    pub fn script(&self, role: Role, array_size: Option<u32>) -> String {
        let resources = &self.arguments.resources;
        let script = BatchScript {
            name: self.queue.name(role),
            array_size,
            partition: self.partition(role),
            gpus: self.gpus(role),
            cores: self.cores(role),
            time: resources.time.as_ref(),
            logs: &self.logs,
            options: &resources.sbatch,
            command: format!("{} {}", self.program, self.command_words(role)),
        };
        script.text()
    }

    fn command_words(&self, role: Role) -> String {
        let mut words = vec![role.name().to_owned()];
        words.extend_from_slice(&self.common_flags);
        // Each GPU takes a core to feed it.
        let threads = self.cores(role).saturating_sub(self.gpus(role)).max(1);
        words.push(format!("--threads={threads}"));
        words.push(self.device_flag(role));
        if role == Role::Trainer {
            words.extend(self.arguments.train.words());
        }
        words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
    }

    fn device_flag(&self, role: Role) -> String {
        let gpus: Vec<String> = (0..self.gpus(role)).map(|gpu| gpu.to_string()).collect();
        match role {
            _ if gpus.is_empty() => "--device=cpu".to_owned(),
            Role::Trainer => "--device=cuda:0".to_owned(),
            Role::Worker => format!("--gpus={}", gpus.join(",")),
        }
    }
}
