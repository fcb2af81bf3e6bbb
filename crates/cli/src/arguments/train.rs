//! The arguments of `train` and `trainer`, which `slurm` takes too.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};
use game_rules::Game;
use games::Registration;
use pipeline::Layer;
use serde_json::Value;

use super::matches::house_rule_layers;
use super::numbers::finite;
use super::settings::Settings;
use crate::error::UsageError;

#[derive(Debug, Args)]
pub(crate) struct Train {
    /// A preset, or a RON file [default: the run's own configuration, or else the first preset]
    #[arg(value_name = "PRESET | FILE.ron")]
    pub source: Option<String>,
    /// The run: a folder, or s3://bucket/prefix [default: runs/PRESET, or with --rules runs/PRESET-RULES]
    #[arg(long)]
    pub run: Option<PathBuf>,
    /// The house rules, in a game that has them: a named set such as oh_hell, or a RON file
    #[arg(long, value_name = "NAME_OR_FILE")]
    pub rules: Option<String>,
    /// Start a new run from this model's weights, or if its network cannot hold them, from this run's games
    #[arg(long, value_name = "MODEL_OR_RUN")]
    pub from: Option<String>,
    /// The budget in wall time
    #[arg(long, allow_negative_numbers = true, value_parser = finite)]
    pub minutes: Option<f64>,
    /// The budget in iterations
    #[arg(long, conflicts_with = "minutes", value_parser = value_parser!(u64).range(1..))]
    pub iterations: Option<u64>,
    /// The games in an iteration, which ends with a kept model and a summary line
    #[arg(long)]
    pub games_per_iter: Option<u64>,
    /// The uses of each sample
    #[arg(long, allow_negative_numbers = true, value_parser = finite)]
    pub epochs: Option<f64>,
    #[command(flatten)]
    pub settings: Settings,
    /// The run's requests to stop when this job was submitted
    #[arg(long, hide = true)]
    pub stops_seen: Option<u32>,
}

impl Train {
    /// The source and the flags that change the run's configuration, as words of another command line.
    pub fn words(&self) -> Vec<String> {
        let flags = [
            self.rules.as_ref().map(|rules| format!("--rules={rules}")),
            self.from.as_ref().map(|from| format!("--from={from}")),
            self.minutes.map(|minutes| format!("--minutes={minutes}")),
            self.iterations.map(|iterations| format!("--iterations={iterations}")),
            self.games_per_iter.map(|games| format!("--games-per-iter={games}")),
            self.epochs.map(|epochs| format!("--epochs={epochs}")),
            self.settings.seed.map(|seed| format!("--seed={seed}")),
        ];
        let mut words: Vec<String> = flags.into_iter().flatten().collect();
        for assignment in &self.settings.set {
            words.push(format!("--set={assignment}"));
        }
        if let Some(source) = &self.source {
            words.extend(["--".to_owned(), source.clone()]);
        }
        words
    }

    /// `--rules`, and then the [other flags](Self::changes) that change the run's configuration.
    pub fn changes_for<G: Game>(&self, game: &Registration<G>) -> Result<Vec<Layer>> {
        Ok([house_rule_layers(game, self.rules.as_deref())?, self.changes()?].concat())
    }

    /// The flags that change any game's configuration. It refuses two that disagree, as one would have to be dropped.
    pub fn changes(&self) -> Result<Vec<Layer>> {
        let flags = [
            ("--minutes", "minutes", self.minutes.map(Value::from)),
            ("--minutes", "iterations", self.minutes.map(|_| Value::from(0))),
            ("--iterations", "iterations", self.iterations.map(Value::from)),
            ("--games-per-iter", "games_per_iteration", self.games_per_iter.map(Value::from)),
            ("--epochs", "training.reuse", self.epochs.map(Value::from)),
            ("--seed", "seed", self.settings.seed.map(Value::from)),
        ];
        let mut layers = self.settings.changes()?;
        for (flag, path, value) in flags {
            let Some(value) = value else { continue };
            if layers.iter().any(|layer| layer.sets(path) && layer.number(path) != value.as_f64()) {
                return Err(UsageError::of(format!("{flag} and --set {path} disagree; give one of them")));
            }
            layers.push(Layer::of(path, value));
        }
        if let Some(from) = &self.from {
            if layers.iter().any(|layer| layer.sets("from")) {
                return Err(UsageError::of("give only one of --from and --set from"));
            }
            layers.push(Layer::of("from", from));
        }
        Ok(layers)
    }
}
