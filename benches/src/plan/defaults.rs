//! What is measured when a flag is not given, and the short names that flags take.
//!
//! The built-in games have standard settings, so that results can be compared. Any other game gets its preset's network
//! and batch size.

use anyhow::Result;
use cli::UsageError;
use mcts::Method;
use network::{Architecture, Backend, Device, Precision};
use pipeline::cores;

use crate::case::{Case, SIMULATED};
use crate::suite::Suite;

pub(super) const MAX_THREADS: u64 = 128;
/// The games that pgx has too.
pub(super) const PEER_GAMES: [&str; 4] = ["connect-four", "chess", "othello", "go"];
/// The leaves of a tree in the batching suite's modes with virtual loss.
const VIRTUAL_LOSS_LEAVES: u64 = 16;

/// How a move is searched.
pub(super) struct SearchBudget {
    pub method: Method,
    pub worlds: u64,
    /// The simulations in each world.
    pub simulations: u64,
}

impl SearchBudget {
    fn puct(worlds: u64, simulations: u64) -> Self {
        Self { method: Method::Puct, worlds, simulations }
    }
}

pub(super) fn games(suite: Suite, registered: &[&str]) -> Vec<String> {
    let wanted = match suite {
        Suite::Peers => PEER_GAMES.into_iter().filter(|game| registered.contains(game)).collect(),
        Suite::Backends => registered.to_vec(),
        Suite::Batching if registered.contains(&"connect-four") => vec!["connect-four"],
        _ => registered.iter().copied().take(1).collect(),
    };
    wanted.into_iter().map(str::to_owned).collect()
}

pub(super) fn rules(game: &str) -> &'static str {
    if game == "blob" { "rules.players=4 rules.cards=5 rules.fixed_cards=true rules.other_tables=0" } else { "" }
}

pub(super) fn network(game: &str, suite: Suite, device: Device) -> Option<&'static str> {
    // The back ends are compared on the presets' networks, and on one tower.
    if suite == Suite::Backends && game != "chess" {
        return None;
    }
    // The standard networks of the board games are towers, which only libtorch trains.
    let trains = matches!(suite, Suite::Training | Suite::Iteration);
    if trains && game != "blob" && !Backend::Torch.is_built_in() {
        return None;
    }
    let [on_cpu, on_gpu] = match game {
        "blob" => ["small", "large"],
        "connect-four" => ["resnet:2x32", "resnet:5x128"],
        "chess" => ["resnet:4x64", "resnet:10x128"],
        "othello" | "go" => ["resnet:2x32", "resnet:6x128"],
        _ => return None,
    };
    Some(if device == Device::Cpu { on_cpu } else { on_gpu })
}

/// The architecture that a short name stands for. Any other name is an architecture already.
pub(super) fn named_network(name: &str) -> &str {
    match name {
        "small" | "361k" => "mlp:1x216",
        "large" | "5m" => "mlp:2x736",
        "snn" | "spiking" | "chess-snn" => "spiking:3x64t16",
        other => other,
    }
}

pub(super) fn precisions(suite: Suite, device: Device) -> Vec<Precision> {
    match suite {
        Suite::Training if Backend::Torch.is_built_in() => vec![Precision::Fp32, Precision::Fp16, Precision::Bf16],
        Suite::Training | Suite::Backends => vec![Precision::Fp32],
        // XLA has no fast half precision on a CPU.
        Suite::Peers if device == Device::Cpu => vec![Precision::Fp32],
        _ => vec![Precision::Auto],
    }
}

pub(super) fn all_threads() -> u64 {
    (cores() as u64).min(MAX_THREADS)
}

/// The thread counts that show how self-play scales, as far as there are cores.
pub(super) fn threads_for_scaling() -> Vec<u64> {
    [1, 4, 8, 16, 32].map(|threads| all_threads().min(threads)).to_vec()
}

pub(super) fn leaves(suite: Suite) -> u64 {
    if suite == Suite::Batching { VIRTUAL_LOSS_LEAVES } else { 1 }
}

pub(super) fn method(game: &str) -> Method {
    if game == "blob" { Method::Puct } else { Method::Gumbel }
}

pub(super) fn search(game: &str, suite: Suite) -> SearchBudget {
    match (game, suite) {
        ("blob", _) => SearchBudget::puct(3, 30),
        (_, Suite::Batching) => SearchBudget::puct(1, 100),
        _ => SearchBudget { method: Method::Gumbel, worlds: 1, simulations: 32 },
    }
}

/// Reads a value of `--search`.
pub(super) fn named_search(name: &str) -> Result<SearchBudget> {
    match name {
        "light" => Ok(SearchBudget::puct(2, 20)),
        "medium" => Ok(SearchBudget::puct(3, 30)),
        "heavy" => Ok(SearchBudget::puct(5, 50)),
        _ => parse_search(name)
            .ok_or_else(|| UsageError::of(format!("--search {name}: expected light, medium, heavy, or such as 4x25"))),
    }
}

/// Reads `WORLDSxSIMULATIONS`.
fn parse_search(text: &str) -> Option<SearchBudget> {
    let (worlds, simulations) = text.split_once('x')?;
    Some(SearchBudget::puct(worlds.parse().ok()?, simulations.parse().ok()?))
}

pub(super) fn batch_sizes(case: &Case, device: Device, of_preset: u64) -> Vec<u64> {
    let on_cpu = device == Device::Cpu;
    let is_flat = case.network.parse().is_ok_and(|architecture: Architecture| architecture.body.is_flat());
    let for_selfplay = if case.device == SIMULATED {
        1024
    } else if !on_cpu || is_flat {
        of_preset
    } else if matches!(case.game.as_str(), "chess" | "go") {
        64
    } else {
        256
    };
    match case.suite {
        Suite::Training if on_cpu => vec![256, 512, 1024, 2048],
        Suite::Training => vec![256, 512, 1024, 2048, 4096, 8192],
        Suite::Backends if is_flat => vec![256, 1],
        Suite::Backends => vec![128, 1],
        Suite::Peers => vec![for_selfplay / 2, for_selfplay, for_selfplay * 2],
        _ => vec![for_selfplay],
    }
}

pub(super) fn peer_batch_sizes(case: &Case) -> Vec<u64> {
    if case.device == "cpu" { vec![16, 64, 256] } else { vec![1024, 4096, 8192] }
}
