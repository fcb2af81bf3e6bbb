use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use replay::{Process, RunStore, TrainerClaim};

use super::slurm::Queue;
use crate::output::{log, print};

const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub(crate) fn stop(run: &Path) -> Result<()> {
    let store = RunStore::open(run)?;
    let at_work = || -> Result<Vec<Process>> {
        let trainer = store.trainer()?.filter(TrainerClaim::is_alive).map(|claim| claim.process);
        let mut all: Vec<Process> =
            store.live_workers(usize::MAX)?.into_iter().map(|report| report.process).chain(trainer).collect();
        all.sort_by_key(|process| (process.host.clone(), process.pid));
        all.dedup();
        Ok(all)
    };
    let (before, earlier_stops, began) = (at_work()?, store.stops()?, Instant::now());
    let last_trainer = store.trainer()?.map(|claim| claim.process);
    store.request_stop()?;
    // A job that is still queued would end as it starts, so this only frees its place.
    if before.iter().chain(&last_trainer).any(|process| process.slurm_job.is_some())
        && let Err(error) = Queue::of(run, earlier_stops).cancel_pending()
    {
        log(format!("warning: queued jobs were not cancelled, and will end as they start: {error:#}"));
    }
    loop {
        let left = at_work()?;
        let Some(first) = left.first() else { break };
        ensure!(began.elapsed() < LONGEST_WAIT, "{} processes are still at work, among them {first}", left.len());
        std::thread::sleep(Duration::from_millis(250));
    }
    Ok(print(match before.len() {
        0 => format!("Nothing was at work on {}.", store.address()),
        1 => format!("The one process of {} has stored its work and is ending.", store.address()),
        count => format!("The {count} processes of {} have stored their work and are ending.", store.address()),
    })?)
}
