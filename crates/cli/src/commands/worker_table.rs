use replay::{RunStatus, WorkerReport};

use crate::output::{grouped, printable};

pub(super) fn model_lag(status: &RunStatus, report: &WorkerReport) -> u32 {
    status.playing_model().0.saturating_sub(report.model_version.0)
}

/// It has no lines if there are no workers.
pub(super) fn worker_table(status: &RunStatus, workers: &[WorkerReport]) -> Vec<String> {
    let row = |report: &WorkerReport| {
        let WorkerReport { worker, device, threads, process, .. } = report;
        let [games, evaluations] = [report.games_per_minute, report.evaluations_per_second].map(grouped);
        let (number, lag) = (worker.0, model_lag(status, report));
        printable(&format!("{number:>6}  {device:7} {threads:>7}  {games:>9}  {evaluations:>13}  {lag:>9}  {process}"))
    };
    let heading =
        workers.first().map(|_| "worker  device  threads  games/min  evaluations/s  model lag  where".to_owned());
    heading.into_iter().chain(workers.iter().map(row)).collect()
}
