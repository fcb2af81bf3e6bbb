//! Trains an experiment's runs, several at a time.

use anyhow::{Context, Result, ensure};
use crossbeam::queue::SegQueue;
use game_rules::Game;
use games::Registration;
use network::Device;
use pipeline::metrics::{History, Point};
use pipeline::{CancelToken, Ending, Event, Training, cores};
use replay::RunStore;

use super::plan::{Plan, Task};
use crate::output::{counted, log, warn};
use crate::signals::watch_signals;

/// A run that has spent its budget.
pub(super) struct FinishedRun {
    pub task: Task,
    pub store: RunStore,
    /// The points of its metrics at which it kept a model.
    pub kept: Vec<Point>,
}

impl FinishedRun {
    fn find(task: &Task) -> Result<Option<Self>> {
        let Some(store) = RunStore::find(&task.run)? else { return Ok(None) };
        let mut history = History::default();
        history.update(&store, &warn)?;
        let kept: Vec<Point> = history.points().iter().filter(|point| point.kept_model.is_some()).cloned().collect();
        let is_finished = kept.iter().any(|point| point.progress >= 1.0);
        Ok(is_finished.then(|| Self { task: task.clone(), store, kept }))
    }
}

/// Trains the runs that are not finished, and gives all that then are. A run that fails is warned of.
pub(super) fn train_all<G: Game>(game: &Registration<G>, plan: &Plan) -> Result<Vec<FinishedRun>> {
    let tasks = plan.tasks();
    let waiting = SegQueue::new();
    for task in &tasks {
        if FinishedRun::find(task)?.is_none() {
            waiting.push(task);
        }
    }

    let room = if plan.device() == Device::Cpu { (cores() / plan.threads.max(1)).max(1) } else { 1 };
    let at_once = room.min(waiting.len());
    if at_once > 0 {
        let runs = counted(waiting.len() as f64, "run");
        let threads = counted(plan.threads as f64, "thread");
        log(format!("Training {runs} on {}, {at_once} at a time, with {threads} each.", plan.device()));
    }
    let cancel = watch_signals();
    let train_waiting_runs = || {
        while let Some(task) = waiting.pop().filter(|_| !cancel.is_cancelled()) {
            if let Err(error) = train(game, plan, task, &cancel) {
                warn(format!("{} failed: {error:#}", name_of(plan, task)));
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..at_once {
            scope.spawn(train_waiting_runs);
        }
    });
    ensure!(!cancel.is_cancelled(), "interrupted; the same command goes on from here");

    let mut finished = Vec::new();
    for task in &tasks {
        finished.extend(FinishedRun::find(task)?);
    }
    ensure!(!finished.is_empty(), "no run has finished, so there is nothing to rate");
    Ok(finished)
}

/// Trains the run with this number, unless it is finished.
pub(super) fn train_as_job<G: Game>(game: &Registration<G>, plan: &Plan, number: usize) -> Result<()> {
    let tasks = plan.tasks();
    let task = tasks.get(number).with_context(|| format!("the experiment has only {} runs", tasks.len()))?;
    if FinishedRun::find(task)?.is_some() {
        return Ok(());
    }
    let cancel = watch_signals();
    train(game, plan, task, &cancel)?;
    ensure!(!cancel.is_cancelled(), "interrupted, with a checkpoint");
    Ok(())
}

/// Warns of each varied setting that the other settings leave with no effect.
pub(super) fn warn_of_idle_settings<G: Game>(game: &Registration<G>, plan: &Plan) -> Result<()> {
    let baseline = plan.variants[0].config(game, plan.device())?;
    for variant in &plan.variants[1..] {
        let config = variant.config(game, plan.device())?;
        for change in baseline.changes(&config) {
            if let Some(reason) = config.why_idle::<G>(plan.device(), &change.path) {
                warn(format!("{} has no effect in {}: {reason}", change.path, variant.label));
            }
        }
    }
    Ok(())
}

fn train<G: Game>(game: &Registration<G>, plan: &Plan, task: &Task, cancel: &CancelToken) -> Result<()> {
    let name = name_of(plan, task);
    let training = Training::new(game, &task.run).file(plan.variants[task.variant].layer()?).set("seed", task.seed);
    let training = training.play_on(&[plan.device()]).threads(plan.threads).cancel(cancel.clone());
    let summary = training.run(|event| {
        if let Event::Warning(warning) = event {
            warn(format!("{name}: {warning}"));
        }
    })?;
    if summary.ending == Ending::Finished {
        log(format!("Trained {name}, on {}.", counted(summary.status.games as f64, "game")));
    }
    Ok(())
}

fn name_of(plan: &Plan, task: &Task) -> String {
    format!("{} with seed {}", plan.variants[task.variant].label, task.seed)
}
