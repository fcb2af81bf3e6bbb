//! The models in `fixtures/` still load, and still read their encoders as they did in training.

#[allow(dead_code, reason = "nothing is trained here")]
mod sandbox;

use std::fs;
use std::path::Path;

use sandbox::Sandbox;

fn sandbox_with(fixtures: &[&str]) -> Sandbox {
    let (sandbox, folder) = (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures"));
    for path in fixtures.iter().map(|name| folder.join(name)) {
        let bytes = fs::copy(&path, sandbox.path(path.file_name().unwrap().to_str().unwrap())).unwrap();
        assert!(bytes <= 5_000_000);
    }
    sandbox
}

#[test]
fn blob_model_is_far_ahead_of_the_rule_bot() {
    let sandbox = sandbox_with(&["models/blob.safetensors"]);
    let outcome = sandbox.ok("match blob blob.safetensors,simulations=0 rule-bot --games 300 --json").json().remove(0);
    assert!(outcome["low"].as_f64() > Some(15.0), "{outcome}");
}

#[test]
fn connect_four_model_finds_most_solved_moves() {
    let sandbox = sandbox_with(&["models/connect-four.safetensors", "connect-four/solved.txt"]);
    let grade = sandbox.ok("grade connect-four.safetensors --positions solved.txt --simulations 16 --json").json();
    assert!(grade[0]["positions"] == 4000 && grade[0]["mistake_rate"].as_f64() < Some(0.12), "{grade:?}");
}

#[test]
fn chess_model_beats_the_greedy_player_without_search() {
    let sandbox = sandbox_with(&["models/chess.safetensors"]);
    let outcome = sandbox.ok("match chess chess.safetensors,simulations=0 greedy --games 60 --json").json().remove(0);
    assert!(outcome["score"].as_f64() > Some(0.85), "{outcome}");
}
