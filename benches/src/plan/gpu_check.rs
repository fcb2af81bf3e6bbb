//! The cases of `gpu-check`.

use anyhow::Result;
use cli::UsageError;
use network::{Device, Precision};

use super::axes::list_or;
use super::suites;
use crate::arguments::Arguments;
use crate::axis::Axis;
use crate::case::{AGREEMENT, Case, TRAIN, TRAIN_BRIEFLY};
use crate::catalog::Catalog;
use crate::suite::Suite;

/// The default length of a measurement of speed.
const SECONDS: f64 = 4.0;
/// The run that checks a preset's memory is this many times as long as a measurement of speed.
const BRIEF_TRAINING_FACTOR: f64 = 3.0;
/// The same for the run that shows how busy training keeps the GPU.
const LONG_TRAINING_FACTOR: f64 = 12.0;
/// Settings that bring the first training steps within seconds, and change nothing that takes GPU memory.
const SHORT_GAMES: &str =
    "selfplay.opening_plies=0 selfplay.max_plies=8 selfplay.shard_samples=2048 strength.final_games=20";

/// The cases that check correctness, followed by those that measure speed.
pub(super) fn cases(games: &Catalog, arguments: &Arguments) -> Result<Vec<Case>> {
    let gpu = find_gpu(&arguments.device)?;
    let seconds = arguments.seconds.unwrap_or(SECONDS);
    let all_games: Vec<String> = games.names().into_iter().map(str::to_owned).collect();

    let mut correctness = Vec::new();
    let mut speed = Vec::new();
    for name in list_or(&arguments.game, all_games) {
        let game = games.find(&name)?;
        let base = Case { suite: Suite::GpuCheck, game: name.clone(), device: gpu.to_string(), ..Case::default() };
        for preset in game.preset_names() {
            correctness.push(Case { label: format!("{AGREEMENT}{preset}"), ..base.clone() });
            correctness.push(Case {
                label: format!("{TRAIN_BRIEFLY}{preset}"),
                seconds: Some(BRIEF_TRAINING_FACTOR * seconds),
                rules: SHORT_GAMES.to_owned(),
                ..base.clone()
            });
        }

        let shared_flags = Arguments {
            game: vec![name.clone()],
            device: vec![gpu.to_string()],
            seconds: Some(seconds),
            threads: only(game.preset_defaults(gpu)?.threads),
            ..arguments.clone()
        };
        for flags in speed_flags(&name, &shared_flags) {
            speed.extend(suites::cases(games, &flags)?);
        }
        if name == "chess" {
            speed.push(Case { label: format!("{TRAIN}chess"), seconds: Some(LONG_TRAINING_FACTOR * seconds), ..base });
        }
    }
    Ok([correctness, speed].concat())
}

fn find_gpu(names: &[String]) -> Result<Device> {
    let [name] = names else { return Err(UsageError::of("--device: gpu-check takes one GPU")) };
    let name = if name == "auto" { "cuda" } else { name };
    match Device::find(name) {
        Ok(Device::Cpu) => Err(UsageError::of("--device: gpu-check needs a GPU")),
        Ok(gpu) => Ok(gpu),
        Err(error) => Err(UsageError::of(format!("gpu-check needs a GPU, and {error}"))),
    }
}

/// An axis with one value.
fn only(count: u64) -> Option<Axis> {
    Some(Axis(vec![count]))
}

/// The flags of the suites that measure a game's speed. The peer runs at the batch sizes that suit it on an H100.
fn speed_flags(game: &str, shared: &Arguments) -> Vec<Arguments> {
    let selfplay = Arguments { suite: Some(Suite::Selfplay), ..shared.clone() };
    let peers = |simulations, batch_size| Arguments {
        suite: Some(Suite::Peers),
        simulations: only(simulations),
        batch_size: only(batch_size),
        ..shared.clone()
    };
    let training = Arguments {
        suite: Some(Suite::Training),
        precision: vec![Precision::Fp32, Precision::Fp16],
        batch_size: only(2048),
        epochs: Some(100),
        ..shared.clone()
    };

    let mut suites = match game {
        "blob" => vec![selfplay],
        "connect-four" => vec![selfplay, peers(32, 8192), peers(400, 4096)],
        "chess" => vec![selfplay, training, peers(32, 4096)],
        "othello" | "go" => vec![selfplay],
        _ => Vec::new(),
    };
    // Installing the peer would take longer than all the rest, so it runs only in a Python that has it already.
    if shared.python.is_none() {
        suites.retain(|flags| flags.suite != Some(Suite::Peers));
    }
    suites
}
