//! `tabula experiment`.

use std::fs;

use serde_json::Value;
use system_tests::{Sandbox, assert_contains, assert_lacks, number, text, until};

/// Runs that end in a moment, but learn something.
pub const BRIEF: &str = "connect-four --threads 1 --games-per-iter 1500 --set network=sparse:0x16 \
    --set search.simulations=4 --set training.batch_size=64 --set selfplay.shard_samples=1024 \
    --set strength.opponents=random --set store.models_per_budget=2 --simulations 0 --games 60";

fn verdicts(lines: &[Value]) -> Vec<(&str, &str)> {
    lines.iter().map(|line| (text(&line["settings"]), text(&line["verdict"]))).collect()
}

#[test]
fn setting_that_matters_is_told_from_one_that_does_not() {
    let sandbox = Sandbox::new();
    let vary = "--vary training.learning_rate=0.01,0 --vary store.patience_seconds=600,601 --one-at-a-time";
    let lines = sandbox.ok(&format!("experiment {BRIEF} --device cpu --iterations 1 {vary} --out e --json")).json();
    let expected = [
        ("training.learning_rate=0.01 store.patience_seconds=600", "the baseline"),
        ("training.learning_rate=0", "weaker"),
        ("store.patience_seconds=601", "within noise"),
    ];
    assert_eq!(verdicts(&lines), expected);
    assert!(number(&lines[0]["low"]) > 0.0, "it beats random");

    // Besides its heading, one table has 3 combinations by 2 stages, and the other has those by 3 seeds.
    assert_eq!(["curves", "models"].map(|name| sandbox.read_text(&format!("e/{name}.csv")).lines().count()), [7, 19]);
    let page = sandbox.read_text("e/report.html");
    for part in ["Elo against wall time", "Elo against games", "Elo against samples", "<td>within noise</td>"] {
        assert_contains(&page, part);
    }

    let again = sandbox.ok("experiment --out e --json");
    assert_eq!(again.json(), lines);
    assert_lacks(&again.err, "Training");
    sandbox.refused(&format!("experiment {BRIEF} --iterations 2 {vary} --out e"), 2, "its iterations is 1, and not 2");
    sandbox.refused("experiment --out e --threads 2", 2, "its runs have --threads 1");
}

#[test]
fn file_of_settings_holds_against_the_defaults_of_an_experiment() {
    let sandbox = Sandbox::new();
    let brief = BRIEF.replace("connect-four", "mine.ron").replace("--set store.models_per_budget=2", "");
    let stages = |store: &str, out: &str| {
        sandbox.write("mine.ron", format!("(game: \"connect-four\", strength: (final_games: 6), store: {store})"));
        sandbox.ok(&format!("experiment {brief} --device cpu --iterations 1 --seeds 1 --out {out}"));
        assert_contains(&sandbox.read_text(&format!("{out}/experiment.json")), "final_games: 6,");
        sandbox.read_text(&format!("{out}/curves.csv")).lines().count() - 1
    };
    assert_eq!(stages("(models_per_budget: 3)", "three"), 3);
    assert_eq!(stages("(keep_shards: true)", "usual"), 4);
}

#[cfg(unix)]
#[test]
fn interrupted_experiment_goes_on_and_spends_each_budget_once() {
    let sandbox = Sandbox::new();
    let command = format!("experiment {BRIEF} --device cpu --iterations 4 --seeds 2 --out e");
    let running = sandbox.start(&command);
    until("the first run", || sandbox.path("e/runs/1-seed-0/status.json").exists());
    running.signal("INT");
    assert_contains(&running.ends_with(1).err, "the same command goes on from here");

    sandbox.ok(&command);
    assert_contains(&sandbox.ok("experiment --out e --seeds 3").err, "Training 1 run ");
    for seed in 0..3 {
        assert_eq!(sandbox.status(&format!("e/runs/1-seed-{seed}"))["games"], 6000);
    }
}

#[test]
fn run_that_fails_is_left_out_and_fails_the_command() {
    let sandbox = Sandbox::new();
    sandbox.train("connect-four");
    fs::rename(sandbox.path("runs/connect-four"), sandbox.path("=<b>")).unwrap();
    let command =
        format!("experiment {BRIEF} --iterations 1 --vary opponent==<b>,nobody --seeds 1 --device cpu --out e");
    let ran = sandbox.run(&command);
    ran.assert_status(1);
    assert_contains(&ran.err, "opponent=nobody with seed 0 failed: opponent: there is no model");
    assert_contains(&sandbox.read_text("e/report.html"), "opponent==&lt;b&gt;");
}

#[test]
fn wrong_experiment_is_refused_before_any_work() {
    let sandbox = Sandbox::new();
    let refusals = [
        ("--vary search.simulations", "expected PATH=A,B"),
        ("--vary search.simulations=16", "two or more values"),
        ("--vary search.simulation=8,16", "search.simulation"),
        ("--vary search.simulations=16,16.0", "are the same settings"),
        ("--vary search.simulations=8,many", "--vary search.simulations=many"),
        ("--vary minutes=1,2 --minutes 3", "another flag gives this setting too"),
        ("--vary seed=1,2", "--seeds"),
        ("--vary play.simulations=1,2", "does not change training"),
        ("--seeds 1000", "rates 1 to 1024"),
        ("--run r", "no --run"),
    ];
    for (flags, cause) in refusals {
        sandbox.refused(&format!("experiment connect-four {flags} --out e"), 2, cause);
    }
    sandbox.refused("experiment --out e", 2, "name a preset");
    assert!(!sandbox.path("e").exists());
    sandbox.write("notes.txt", "mine");
    sandbox.refused("experiment connect-four --out .", 2, "it holds `notes.txt`");
}
