//! The CUDA path on a pretended GPU, which checks CUDA's rules, counts calls and memory, and computes nothing.

use std::path::Path;
use std::process::{Command, Stdio};

use game_rules::Game;
use games::Registration;
use network::{Device, Network};
use pipeline::{Config, Layer};
use replay::RunStore;
use serde_json::Value;
use system_tests::{Ran, assert_contains, count, note, program};
use tempfile::{NamedTempFile, TempDir};

const RUNNER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/null-gpu/run");
/// Settings that bring the first steps at once.
const SHORT_GAMES: &str = "--device cuda --threads 2 --set selfplay.opening_plies=0 --set selfplay.max_plies=4 \
    --set search.simulations=1 --set selfplay.shard_samples=2048 --set strength.games=0 --set strength.final_games=0";

/// A folder to work in, and the environment variables that describe the card.
struct NullGpu {
    folder: TempDir,
    card: &'static [(&'static str, &'static str)],
}

/// What a command said, and what the card counted.
struct Measured {
    err: String,
    report: Value,
}

impl Measured {
    fn count(&self, thread: &str, counter: &str) -> u64 {
        self.report["threads"][thread][counter].as_u64().unwrap_or(0)
    }

    fn peak_bytes(&self) -> u64 {
        count(&self.report["peak_bytes"])
    }
}

impl NullGpu {
    fn new(card: &'static [(&'static str, &'static str)]) -> Option<Self> {
        if !Path::new(RUNNER).exists() || !network::CUDA_GRAPHS {
            note("skipped: it needs ../shared/null-gpu, and libtorch with CUDA");
            return None;
        }
        Some(Self { folder: tempfile::tempdir().unwrap(), card })
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(RUNNER);
        command.arg(program("tabula")).args(words.split_whitespace()).current_dir(self.folder.path());
        command.env("LIBTORCH", env!("LIBTORCH")).envs(self.card.iter().copied());
        command
    }

    /// Runs a command that must succeed, which it does not if it breaks one of CUDA's rules.
    fn ok(&self, words: &str) -> Measured {
        let report = NamedTempFile::new().unwrap();
        let ran = Ran::from(self.command(words).env("NULL_GPU_REPORT", report.path()).output().unwrap());
        assert_eq!(ran.status, Some(0), "{words}: {}", ran.err);
        Measured { err: ran.err, report: serde_json::from_reader(report).unwrap_or_default() }
    }

    fn steps(&self, run: &str) -> u64 {
        let store = RunStore::open(self.folder.path().join(run)).unwrap();
        store.status().unwrap().unwrap().steps
    }
}

#[test]
fn training_step_is_one_graph_launch_with_no_wait() {
    let Some(gpu) = NullGpu::new(&[]) else { return };
    let flags = "--iterations 1 --games-per-iter 2000 --epochs 40 --set training.batch_size=256";
    let measured = gpu.ok(&format!("train connect-four --run run {flags} {SHORT_GAMES}"));
    let steps = gpu.steps("run");
    assert!(steps > 1000);

    // The first step is run as it is, and then captured.
    assert_eq!(measured.count("pipeline", "graph_launches"), steps - 1);
    assert_eq!(measured.count("pipeline", "pinned_copies"), 4 * steps);
    for counter in ["syncs", "pageable_copies"] {
        assert!(measured.count("pipeline", counter) < steps / 4, "{counter} in {}", measured.report);
    }
    assert!(measured.count("pt_autograd", "launches") < steps / 4, "{}", measured.report);
}

/// Trains each size that a game's presets choose for budgets from a minute to weeks.
fn assert_presets_fit<G: Game>(gpu: &NullGpu, game: &Registration<G>) {
    for preset in game.preset_names() {
        let mut seen = Vec::new();
        for doublings in 0..16 {
            let mut layers = Layer::of_preset(game, preset).unwrap();
            layers.push(Layer::of("minutes", 1 << doublings));
            let config = Config::resolve(game, &layers, Device::Cuda(0)).unwrap();
            let sizes = format!(
                "--set encoder={} --set network={} --set training.batch_size={} --set evaluation.batch_size={}",
                config.encoder, config.network, config.training.batch_size, config.evaluation.batch_size
            );
            if seen.contains(&sizes) {
                continue;
            }

            let run = format!("{preset}-{doublings}");
            let budget = "--iterations 1 --games-per-iter 4000 --epochs 3";
            let measured = gpu.ok(&format!("train {preset} --run {run} {budget} {sizes} {SHORT_GAMES}"));
            assert!(gpu.steps(&run) > 1, "{run}: {}", measured.err);
            assert!(!measured.err.contains("ran out of memory"), "{run}: {}", measured.err);

            let spec = game.find_encoder(&config.encoder).unwrap().spec();
            let estimate = config.gpu_memory(&Network::new(spec, config.network).unwrap());
            assert!(measured.peak_bytes() <= estimate, "{run}: {}", measured.peak_bytes());
            seen.push(sizes);
        }
    }
}

#[test]
fn every_preset_trains_on_an_8_gb_card_within_its_estimate() {
    let Some(gpu) = NullGpu::new(&[("NULL_GPU_GB", "8"), ("NULL_GPU_CAPABILITY", "8.9")]) else { return };
    assert_presets_fit(&gpu, &games::blob());
    assert_presets_fit(&gpu, &games::connect_four());
    assert_presets_fit(&gpu, &games::chess());
    assert_presets_fit(&gpu, &games::othello());
    assert_presets_fit(&gpu, &games::go());
}

#[test]
fn grown_run_with_an_opponent_and_reanalysis_trains_on_a_gpu() {
    let Some(gpu) = NullGpu::new(&[]) else { return };
    let flags = "--from connect-four --set network=sparse:1x256 --set opponent=connect-four \
        --set selfplay.reanalysis=0.5 --set store.models_per_budget=3 --iterations 1 --games-per-iter 4000";
    let measured = gpu.ok(&format!("train connect-four --run run {flags} {SHORT_GAMES}"));
    assert_contains(&measured.err, "grown from sparse:0x256 to sparse:1x256");
    assert!(gpu.steps("run") > 1);
}

#[test]
fn experiment_trains_and_rates_on_a_gpu() {
    let Some(gpu) = NullGpu::new(&[]) else { return };
    let flags = "--seeds 2 --iterations 1 --games-per-iter 2000 --games 2 --simulations 2 --set network=resnet:1x8 \
        --set store.models_per_budget=1";
    let measured = gpu.ok(&format!("experiment connect-four --out e {flags} {SHORT_GAMES}"));
    assert_contains(&measured.err, "on cuda:0, 1 at a time");
    assert!(gpu.steps("e/runs/1-seed-1") > 1);
}

#[test]
fn sparse_networks_play_and_train_on_a_gpu() {
    let Some(gpu) = NullGpu::new(&[]) else { return };
    for game in ["blob", "chess"] {
        let flags = "--iterations 1 --games-per-iter 2000 --set training.batch_size=256 --set network=sparse:1x64";
        let measured = gpu.ok(&format!("train {game} --run {game} {flags} {SHORT_GAMES}"));
        let steps = gpu.steps(game);
        assert!(measured.count("pipeline", "graph_launches") > steps / 2, "{steps} steps: {}", measured.report);
    }
}

#[test]
fn gates_take_no_more_memory_as_they_go_and_many_lanes_share_no_stream() {
    let Some(gpu) = NullGpu::new(&[("NULL_GPU_CAPTURE_MS", "2")]) else { return };
    let peak_bytes = |gates: u32| {
        let flags = format!("--run {gates} --iterations {gates} --games-per-iter 300 --set gate.games=20");
        gpu.ok(&format!("train connect-four {flags} --set play.simulations=2 {SHORT_GAMES}")).peak_bytes()
    };
    let few = peak_bytes(2);
    let many = peak_bytes(12);
    assert!(many < few + few / 10, "{few} {many}");

    // These are more lanes than the 32 streams in libtorch's own pool.
    let lanes = "--set evaluation.lanes=8 --set evaluation.batch_size=256";
    gpu.ok(&format!("tournament 12 --models 6 --games 40 --simulations 2 --threads 8 --device cuda {lanes}"));
}

#[test]
fn trainer_and_worker_share_a_run() {
    let Some(gpu) = NullGpu::new(&[("NULL_GPU_COUNT", "2")]) else { return };
    let words = format!("trainer connect-four --run run --iterations 1 --games-per-iter 2000 {SHORT_GAMES}");
    let mut trainer = gpu.command(&words).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let worker = Ran::from(gpu.command("worker --run run --device cuda:1 --threads 1").output().unwrap());
    if worker.status != Some(0) {
        // It would go on waiting for games.
        trainer.kill().unwrap();
    }
    let trainer_status = trainer.wait().unwrap();

    worker.assert_status(0);
    assert!(trainer_status.success(), "{}", worker.err);
    assert!(gpu.steps("run") > 0);
}

#[test]
fn card_with_no_kernels_is_passed_over_with_the_reason() {
    let Some(gpu) = NullGpu::new(&[("NULL_GPU_CAPABILITY", "6.1")]) else { return };
    let measured = gpu.ok("train connect-four --iterations 1 --games-per-iter 100 --set strength.final_games=0");
    assert_contains(&measured.err, "cuda:0 is not used");
    assert_contains(&measured.err, "capability, 6.1");
    assert_eq!(measured.count("lane", "launches"), 0);

    let refused = gpu.command("train connect-four --run other --device cuda").output().unwrap();
    assert_eq!(refused.status.code(), Some(2));
}
