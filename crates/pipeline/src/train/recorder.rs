//! Writes a run's metrics and its `training_stats.json` as it trains.

use game_rules::{Game, ModelVersion, Scoring};
use replay::{RunStore, WorkerReport};
use serde_json::json;
use trainer::{Learner, Losses};

use crate::error::Result;
use crate::event::OpponentResult;
use crate::machine::Monitor;
use crate::metrics::{EventFile, Point, Standing, measure_name, rounded};

/// The gap between points is this share of the run so far, so that even a long run has few files.
const GAP_SHARE: f64 = 0.01;
const SHORTEST_GAP_SECONDS: f64 = 2.0;
const LONGEST_GAP_SECONDS: f64 = 300.0;
/// A resumed run looks for its last rating in this many of its last points.
const RATING_LOOKBACK: u32 = 50;
/// A worker's GPU counts as idle if it is at work for less than this share of the time.
const IDLE_GPU_SHARE: f64 = 0.5;

/// The run's time and games at a point.
#[derive(Clone, Copy)]
struct Mark {
    seconds: f64,
    games: u64,
}

/// Works out the rate of games from one point to the next.
struct GameRate {
    last: Mark,
    before_last: Mark,
}

impl GameRate {
    fn new(seconds: f64, games: u64) -> Self {
        let mark = Mark { seconds, games };
        Self { last: mark, before_last: mark }
    }

    /// Adds a point, and gives the games a minute up to it. A run's closing point can come just after another, and
    /// is then measured from the one before.
    fn add(&mut self, seconds: f64, games: u64) -> f64 {
        let is_too_soon = seconds - self.last.seconds < SHORTEST_GAP_SECONDS;
        let from = if is_too_soon { self.before_last } else { self.last };
        self.before_last = self.last;
        self.last = Mark { seconds, games };
        60.0 * (games - from.games) as f64 / (seconds - from.seconds).max(1e-3)
    }
}

pub(super) struct Recorder {
    store: RunStore,
    monitor: Monitor,
    trainer_plays: bool,
    /// The losses and the strength that have been measured since the last point.
    pending: Point,
    next_number: u32,
    event_file: EventFile,
    game_rate: GameRate,
    /// The newest model at the last point.
    model_version: ModelVersion,
    /// The latest result against the strongest opponent.
    rating: Option<Standing>,
}

impl Recorder {
    /// `trainer_plays` is whether the trainer's process has actors of its own.
    pub fn new<G: Game>(store: RunStore, learner: &Learner<G>, monitor: Monitor, trainer_plays: bool) -> Result<Self> {
        let next_number = store.last_metrics()?.map_or(0, |last| last.saturating_add(1));
        let (recent, _) = store.metrics::<Point>(next_number.saturating_sub(RATING_LOOKBACK))?;
        Ok(Self {
            store,
            monitor,
            trainer_plays,
            pending: Point::default(),
            next_number,
            event_file: EventFile::default(),
            game_rate: GameRate::new(learner.status().seconds, learner.status().games),
            model_version: learner.status().model_version,
            rating: recent.iter().rev().find_map(|point| point.strength.last()).cloned(),
        })
    }

    pub fn set_losses(&mut self, training: Option<Losses>, held_out: Option<Losses>) {
        self.pending.loss = training.or(self.pending.loss);
        self.pending.held_out_loss = held_out.or(self.pending.held_out_loss);
    }

    /// Notes a model that has just been stored for good. A point should be recorded before the learner goes on.
    pub fn set_kept_model(&mut self, version: ModelVersion) {
        self.pending.kept_model = Some(version);
    }

    pub fn set_strength(&mut self, results: &[OpponentResult], scoring: Scoring) {
        let standing = |OpponentResult { opponent, outcome }: &OpponentResult| Standing {
            opponent: opponent.clone(),
            measure: measure_name(scoring).to_owned(),
            value: rounded(outcome.strength, 2),
            interval: outcome.interval.map(|ends| ends.map(|end| rounded(end, 2))),
        };
        self.pending.strength = results.iter().map(standing).collect();
        if let Some(strongest) = self.pending.strength.last() {
            self.rating = Some(strongest.clone());
        }
    }

    pub fn is_due<G: Game>(&self, learner: &Learner<G>) -> bool {
        let seconds = learner.status().seconds;
        let gap = (GAP_SHARE * seconds).clamp(SHORTEST_GAP_SECONDS, LONGEST_GAP_SECONDS);
        seconds - self.game_rate.last.seconds >= gap
    }

    /// Stores a point, for Tabula and for TensorBoard. `workers` are those that are at work.
    pub fn record<G: Game>(&mut self, learner: &Learner<G>, workers: &[WorkerReport]) -> Result<()> {
        let status = learner.status();
        let progress = learner.progress();
        let load = self.monitor.load();
        let games_per_minute = self.game_rate.add(status.seconds, status.games);
        let measured = std::mem::take(&mut self.pending);
        let mut point = Point {
            seconds: rounded(status.seconds, 2),
            iteration: status.iterations,
            steps: status.steps,
            games: status.games,
            samples: status.samples,
            model_version: Some(status.model_version),
            previous_model_version: Some(std::mem::replace(&mut self.model_version, status.model_version)),
            progress: rounded(progress, 4),
            seconds_left: (progress > 0.0).then(|| (learner.budget().seconds * (1.0 / progress - 1.0)).round()),
            games_per_minute: rounded(games_per_minute, 1),
            cpu_percent: rounded(load.cpu, 1),
            gpu_percent: load.gpu.and_then(|gpu| gpu.busy),
            trainer_waiting: rounded(status.pace.waiting, 3),
            trainer_plays: self.trainer_plays,
            workers: workers.len(),
            ..measured
        };
        add_worker_figures(&mut point, workers);

        self.store.add_metrics(self.next_number, &point)?;
        self.event_file.add(&self.store, self.next_number, &point)?;
        self.next_number += 1;
        Ok(())
    }

    pub fn store_stats<G: Game>(&self, learner: &Learner<G>) -> Result<()> {
        let status = learner.status();
        let games = learner.game_stats();
        let hourly = |count: u64| rounded(3600.0 * count as f64 / status.seconds.max(1e-3), 1);
        let stats = json!({
            "format": 1,
            "iteration": status.iterations,
            "game_stats": {
                "total_games": games.games,
                "results": { "wins_by_seat": games.wins, "draws": games.draws, "cut": games.cut },
                "mean_length": rounded(games.plies as f64 / games.games.max(1) as f64, 2),
            },
            "games": status.games,
            "games_per_hour": hourly(status.games),
            "iterations_per_hour": hourly(status.iterations),
            "total_wall_seconds": rounded(status.seconds, 1),
            "rating": self.rating,
        });
        Ok(self.store.set_training_stats(format!("{stats:#}\n").as_bytes())?)
    }
}

fn add_worker_figures(point: &mut Point, workers: &[WorkerReport]) {
    let active: Vec<&WorkerReport> = workers.iter().filter(|report| report.evaluations_per_second > 0.0).collect();
    if active.is_empty() {
        return;
    }
    let total_rate: f64 = active.iter().map(|report| report.evaluations_per_second).sum();
    let total_fill: f64 = active.iter().map(|report| report.batch_fill).sum();
    point.evaluations_per_second = Some(total_rate.round());
    point.batch_fill = Some(rounded(total_fill / active.len() as f64, 3));
    for report in active {
        if report.device.starts_with("cuda") && report.busy + report.waiting < IDLE_GPU_SHARE {
            *point.idle_gpus.entry(report.process.host.clone()).or_default() += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steady_play_has_one_rate_however_soon_the_run_closes() {
        let mut rate = GameRate::new(0.0, 0);
        for (seconds, games) in [(4.0, 40), (8.0, 80), (8.5, 85)] {
            assert_eq!(rate.add(seconds, games), 600.0);
        }
        assert_eq!(GameRate::new(0.0, 0).add(0.5, 5), 600.0);
    }
}
