//! An experiment on Slurm: an array with a job for each run, and then a job that rates them.

use anyhow::{Context, Result};
use serde_json::json;

use super::plan::Plan;
use crate::arguments::Experiment;
use crate::output::{counted, log, print};
use crate::shell::quoted;
use crate::slurm::batch_script::{BatchScript, log_folder, this_program, utf8};
use crate::slurm::client;

pub(super) fn submit(plan: &Plan, arguments: &Experiment) -> Result<()> {
    let jobs = &arguments.jobs;
    let logs = log_folder(&plan.folder.join("logs"), "--out")?;
    let folder = utf8(&std::path::absolute(&plan.folder)?)?;
    let command = format!("{} experiment {}", this_program()?, quoted(&format!("--out={folder}")));
    let gpus = u32::from(plan.gpu.is_some());
    let script = |array_size: Option<u32>, options: &[String], command: String| {
        let script = BatchScript {
            name: "tabula-experiment".to_owned(),
            array_size,
            partition: jobs.partition.as_ref(),
            gpus,
            // A GPU takes a core to feed it.
            cores: plan.threads as u32 + gpus,
            time: jobs.time.as_ref(),
            logs: &logs,
            options,
            command,
        };
        script.text()
    };
    let runs = plan.tasks().len() as u32;
    let training_script = script(Some(runs), &jobs.sbatch, format!("{command} --task=\"$SLURM_ARRAY_TASK_ID\""));

    plan.store()?;
    std::fs::create_dir_all(&logs).with_context(|| format!("cannot make {}", logs.display()))?;
    if jobs.print {
        log("Give the first script to sbatch from this folder, and the second when all its jobs have ended.");
        return Ok(print([training_script, script(None, &jobs.sbatch, command)].join("\n"))?);
    }

    let training_job = client::submit(&training_script, Some(runs))?;
    // If a run fails or is cancelled, the rating job leaves the queue too.
    let after_runs = [format!("--dependency=afterok:{training_job}"), "--kill-on-invalid-dep=yes".to_owned()];
    let rating_job = client::submit(&script(None, &[&jobs.sbatch[..], &after_runs].concat(), command), None)
        .with_context(|| format!("the runs are job {training_job}, but the job that rates them was refused"))?;

    if arguments.train.settings.json {
        return Ok(print(json!({ "training_job": training_job, "rating_job": rating_job }))?);
    }
    let runs = counted(runs.into(), "run");
    let report = plan.folder.join("report.html");
    Ok(print(format!("Submitted {runs} as job {training_job}. Job {rating_job} then writes {}.", report.display()))?)
}
