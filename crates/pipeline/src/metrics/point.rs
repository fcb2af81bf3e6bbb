//! One record of a run's metrics.

use std::collections::BTreeMap;

use game_rules::{ModelVersion, Scoring};
use serde::{Deserialize, Serialize};
use trainer::Losses;

/// A run at one moment. Rates are since the point before, and what was not measured since then is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Point {
    /// The run's wall time.
    pub seconds: f64,
    /// The iterations that have ended.
    pub iteration: u64,
    /// The learner's steps so far.
    pub steps: u64,
    /// The games that it has taken in.
    pub games: u64,
    /// Their samples.
    pub samples: u64,
    /// The newest model that has been stored.
    pub model_version: Option<ModelVersion>,
    /// What that was at the point before, or when training started. The models after it are new in this point.
    pub previous_model_version: Option<ModelVersion>,
    /// The model that was kept at this moment, because training or a part of its budget had ended.
    pub kept_model: Option<ModelVersion>,
    /// The share of the budget that is spent.
    pub progress: f64,
    /// The time that the rest of the budget will take at the pace so far.
    pub seconds_left: Option<f64>,
    /// The rate at which the learner takes in games.
    pub games_per_minute: f64,
    /// The rate of all workers together.
    pub evaluations_per_second: Option<f64>,
    /// The mean batch of self-play, as a share of the largest.
    pub batch_fill: Option<f64>,
    /// The CPU time of the trainer's process, as a percentage of all cores.
    pub cpu_percent: f64,
    /// How busy the trainer's GPU is.
    pub gpu_percent: Option<f64>,
    /// The share of its time in which the trainer waits for games.
    pub trainer_waiting: f64,
    /// Whether the trainer's process plays too, so that it is meant to wait.
    pub trainer_plays: bool,
    /// The workers that are at work.
    pub workers: usize,
    /// For each host, the number of its workers that keep their GPU at work for less than half the time.
    pub idle_gpus: BTreeMap<String, usize>,
    /// The loss on training samples.
    pub loss: Option<Losses>,
    /// The loss on held-out games.
    pub held_out_loss: Option<Losses>,
    /// The results of a strength check.
    pub strength: Vec<Standing>,
}

/// How a model did against one opponent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// The bot's name.
    pub opponent: String,
    /// `elo` or `margin`.
    pub measure: String,
    /// The model's lead in that measure.
    pub value: f64,
    /// Its 95% interval, if there were enough games for one.
    pub interval: Option<[f64; 2]>,
}

impl Point {
    /// The figures that it has, each with its name. Every view shows them in this order.
    pub fn figures(&self) -> Vec<(String, f64)> {
        let mut figures = Vec::new();
        for Standing { opponent, measure, value, .. } in &self.strength {
            figures.push((format!("{} against {opponent}", measure.replace("elo", "Elo")), *value));
        }
        let others = [
            ("training loss", self.loss.map(|losses| losses.total())),
            ("held-out loss", self.held_out_loss.map(|losses| losses.total())),
            ("held-out value loss", self.held_out_loss.map(|losses| losses.value)),
            ("games a minute", Some(self.games_per_minute)),
            ("evaluations a second", self.evaluations_per_second),
            ("batch fill, %", self.batch_fill.map(|fill| 100.0 * fill)),
            ("CPU use, %", Some(self.cpu_percent)),
            ("GPU use, %", self.gpu_percent),
            ("trainer waiting, %", Some(100.0 * self.trainer_waiting)),
            ("workers", Some(self.workers as f64)),
        ];
        for (name, value) in others {
            if let Some(value) = value {
                figures.push((name.to_owned(), value));
            }
        }
        figures
    }
}

/// What strength is measured in for a game with this scoring: `elo` or `margin`.
pub fn measure_name(scoring: Scoring) -> &'static str {
    if scoring == Scoring::WinLoss { "elo" } else { "margin" }
}

/// A number with so many decimals, as metrics and JSON output have it.
pub fn rounded(number: impl Into<f64>, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    // Adding zero turns -0 into 0.
    (number.into() * scale).round() / scale + 0.0
}
