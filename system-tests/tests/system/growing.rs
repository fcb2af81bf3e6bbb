//! `train --from`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use system_tests::{Sandbox, assert_contains, count, number};

const BRIEF: &str = "--iterations 1 --games-per-iter 12 --device cpu --set search.simulations=4 \
    --set training.batch_size=32 --set strength.final_games=2";

/// Every file under a folder, with its contents.
fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_in(&path));
        } else {
            files.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    files
}

fn priors(sandbox: &Sandbox, model: &str) -> Vec<f64> {
    let command = format!("analyze {model} --positions - --simulations 0 --set evaluation.precision=fp32 --json");
    let answer = sandbox.run_with_input(&command, "4453").first_json();
    answer["moves"].as_array().unwrap().iter().map(|entry| number(&entry["prior"])).collect()
}

#[test]
fn larger_network_starts_with_the_same_outputs_and_then_resumes() {
    let sandbox = Sandbox::new();
    let flags = "--from connect-four --run new --set network=sparse:1x640 --set training.learning_rate=0";
    let command = format!("train connect-four {flags} {BRIEF}");
    assert_contains(&sandbox.ok(&command).err, "to sparse:1x640");
    for (before, after) in priors(&sandbox, "connect-four").into_iter().zip(priors(&sandbox, "new")) {
        assert!((before - after).abs() < 1e-4, "{before} has become {after}");
    }

    sandbox.ok(&command);
    assert_eq!(sandbox.status("new")["games"], 24);
    sandbox.refused("train --run new --from other", 2, "only a new run can start from another");
}

#[test]
fn preset_makes_room_for_a_network_that_is_larger_than_its_own() {
    let sandbox = Sandbox::new();
    let ran = sandbox.ok(&format!("train chess --from chess --run new {BRIEF} --set selfplay.max_plies=20"));
    assert_contains(&ran.err, "Starting from the weights of chess.");
    assert_contains(&ran.err, "sparse:0x256");
}

#[test]
fn other_body_learns_from_the_old_games_and_the_old_run_never_changes() {
    let sandbox = Sandbox::new();
    sandbox.train("connect-four");
    let before = files_in(&sandbox.path("runs/connect-four"));
    let ran = sandbox.ok(&format!("train connect-four --from runs/connect-four --run new {BRIEF}"));
    assert_contains(&ran.err, "first learns from that run's games");
    assert_eq!(count(&sandbox.status("new")["games"]), 24 + 12);

    sandbox.refused("train connect-four --from runs/connect-four --run runs/connect-four/new", 2, "would lie in");
    sandbox.refused("train connect-four --from runs/connect-four", 2, "only a new run can start from another");
    assert!(before == files_in(&sandbox.path("runs/connect-four")));
}

#[test]
fn start_that_cannot_be_made_is_refused_before_the_run_is() {
    let sandbox = Sandbox::new();
    sandbox.train("connect-four");
    sandbox.write("notes.txt", "no model");
    let refusals = [
        ("connect-four --from connect-four --set network=mlp:1x16", "no stored games to learn from"),
        ("chess --from runs/connect-four", "plays connect-four, not chess"),
        ("chess --from nowhere", "there is no model file or run at nowhere"),
        ("chess --from notes.txt", "from: notes.txt"),
    ];
    for (flags, cause) in refusals {
        sandbox.refused(&format!("train {flags} --run new"), 2, cause);
    }
    assert!(!sandbox.path("new").exists());
}
