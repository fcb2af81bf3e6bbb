//! `tabula slurm`: a trainer and an array of workers as Slurm jobs. Slurm's queue is the only record of them.

mod queue;
mod script;

use anyhow::{Context, Result, ensure};
use game_rules::Game;
use network::Device;
use replay::RunStore;
use serde_json::json;

pub(super) use self::queue::Queue;
use self::script::Scripts;
use crate::arguments::{Resources, Slurm};
use crate::output::{counted, log, print};
use crate::train::{Origin, Settled};
use crate::{Registration, UsageError};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Trainer,
    Worker,
}

pub(crate) fn slurm<G: Game>(game: &Registration<G>, origin: Origin, arguments: &Slurm) -> Result<()> {
    let (train, store) = (&arguments.train, origin.store.clone());
    if train.settings.device.is_some() || train.settings.threads.is_some() {
        return Err(UsageError::of("a job's device and threads follow from --gpus and --cpus"));
    }
    let earlier_stops = store.as_ref().map_or(Ok(0), RunStore::stops)?;
    let queue = Queue::of(&origin.address, earlier_stops);
    let scripts = Scripts::new(arguments, &origin.address, &queue, earlier_stops)?;
    // A mistake is better found here than after hours in a queue.
    Settled::new(
        game,
        origin,
        train,
        Some(if scripts.gpus(Role::Trainer) > 0 { Device::Cuda(0) } else { Device::Cpu }),
    )?;
    if arguments.print {
        let workers =
            arguments.workers.or(arguments.add).filter(|&count| count > 0).map(|count| scripts.workers(count));
        let both: Vec<String> = arguments.workers.map(|_| scripts.trainer()).into_iter().chain(workers).collect();
        log(format!(
            "Give each script to sbatch from this folder, after making the folder {}.",
            scripts.logs().display()
        ));
        return Ok(print(both.join("\n"))?);
    }

    let (mut trainers, workers) = (queue.jobs(Role::Trainer)?, queue.jobs(Role::Worker)?);
    let elsewhere = store.map(|store| store.trainer()).transpose()?.flatten().is_some_and(|claim| claim.is_alive());
    let has_trainer = elsewhere || !trainers.is_empty();
    if has_trainer && !train.changes()?.is_empty() {
        log("warning: the run has a trainer, so its settings stay as they are; `tabula stop` it to change them");
    }
    ensure!(has_trainer || arguments.add.is_none(), "the run has no trainer; --workers submits one with its workers");
    let present = workers.len() as u32;
    let wanted = arguments
        .workers
        .unwrap_or((present + arguments.add.unwrap_or(0)).saturating_sub(arguments.remove.unwrap_or(0)));
    if wanted > present || (!has_trainer && arguments.workers.is_some()) {
        std::fs::create_dir_all(scripts.logs()).with_context(|| format!("cannot make {}", scripts.logs().display()))?;
    }
    let mut done = Vec::new();
    if !has_trainer && arguments.workers.is_some() {
        trainers.push(queue.submit(&scripts.trainer(), None)?);
        done.push(format!("Submitted the trainer as job {}.", trainers[0]));
    }
    let mut array = None;
    if wanted > present {
        let like_the_others = workers.first().filter(|_| arguments.resources == Resources::default());
        let script = like_the_others.map_or_else(|| Ok(scripts.workers(wanted - present)), |job| queue.script_of(job));
        let submitted = script.and_then(|script| queue.submit(&script, Some(wanted - present)));
        let job = array.insert(submitted.inspect_err(|_| done.iter().for_each(log))?);
        done.push(format!("Submitted {} as job {job}.", counted((wanted - present).into(), "worker")));
    }
    let cancelled = &workers[wanted.min(present) as usize..];
    if !cancelled.is_empty() {
        queue.cancel(cancelled)?;
        done.push(format!("Cancelled {}.", cancelled.join(", ")));
    }
    done.push(format!(
        "The run has {} in Slurm. `tabula status` shows those at work, and `tabula stop` ends all.",
        counted(wanted.into(), "worker")
    ));
    let fields =
        json!({ "trainer_job": trainers.first(), "worker_job": array, "cancelled": cancelled, "workers": wanted });
    Ok(print(if train.settings.json { fields.to_string() } else { done.join("\n") })?)
}
