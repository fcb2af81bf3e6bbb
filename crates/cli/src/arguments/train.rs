use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};

use super::{Settings, finite};
use crate::Layer;

#[derive(Debug, Args)]
pub(crate) struct Train {
    /// A preset, or a RON file [default: the run's own configuration, or else the first preset]
    #[arg(value_name = "PRESET | FILE.ron")]
    pub source: Option<String>,
    /// The run's folder [default: runs/PRESET]
    #[arg(long)]
    pub run: Option<PathBuf>,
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
}

impl Train {
    /// The flags that change the run's configuration.
    pub fn changes(&self) -> Result<Vec<Layer>> {
        let flags = [
            self.minutes.map(|minutes| Layer::of("minutes", minutes)),
            self.minutes.map(|_| 0).or(self.iterations).map(|iterations| Layer::of("iterations", iterations)),
            self.games_per_iter.map(|games| Layer::of("games_per_iteration", games)),
            self.epochs.map(|epochs| Layer::of("training.reuse", epochs)),
        ];
        Ok(self.settings.changes()?.into_iter().chain(flags.into_iter().flatten()).collect())
    }
}
