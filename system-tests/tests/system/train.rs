//! `train`, `status` and `preset` as a user meets them.

use std::io::{BufRead, BufReader};

use game_rules::ConnectFour;
use network::ModelFile;
use replay::{Item, RunStore, Shard, ShardId};
use system_tests::{Sandbox, TINY, assert_contains, assert_lacks, count, number, text};

/// Trains on one thread, which repeats exactly, and gives the last model.
fn train_on_one_thread(sandbox: &Sandbox, flags: &str) -> ModelFile {
    let settings = TINY.replace("--threads 2", "--threads 1");
    let finished = sandbox.ok(&format!("train {flags} --games-per-iter 150 --json {settings}")).last_json();
    ModelFile::from_bytes(&sandbox.read(text(&finished["model"]))).unwrap()
}

/// The version of the model that chose each move of a run's first worker.
fn models_that_played(store: &RunStore) -> Vec<u64> {
    let mut versions = Vec::new();
    for sequence in 0.. {
        let id = ShardId { sequence, ..Default::default() };
        let Some(bytes) = store.read(Item::Shard(id)).unwrap() else { break };
        for game in Shard::<ConnectFour>::from_bytes(&bytes).unwrap().games {
            versions.extend(game.plies.iter().filter_map(|ply| ply.model).map(|version| u64::from(version.0)));
        }
    }
    versions
}

#[test]
fn every_preset_trains_and_keeps_a_model_for_each_iteration() {
    let sandbox = Sandbox::new();
    for preset in sandbox.ok("preset").out.lines() {
        let events = sandbox.train(preset).json();
        let games: Vec<u64> = events.iter().map(|event| count(&event["games"])).collect();
        assert_eq!(games, [12, 24, 24], "{preset}");

        let finished = &events[2];
        assert_eq!(finished["event"], "finished", "{preset}");
        assert!(finished["held_out_loss"].is_object(), "{preset}: {finished}");
        let outcomes = finished["strength"].as_object().unwrap();
        assert!(!outcomes.is_empty(), "{preset}");
        for outcome in outcomes.values() {
            assert_eq!(outcome["games"], 10, "{preset}");
        }

        let status = sandbox.ok(&format!("status runs/{preset} --json")).first_json();
        assert!(count(&status["steps"]) > 0, "{preset}: {status}");
        assert!(count(&status["samples"]) > 24, "{preset}: {status}");
        for event in &events {
            let model = format!("runs/{preset}/models/{:08}.safetensors", count(&event["model_version"]));
            assert!(sandbox.path(&model).exists(), "{model}");
        }
    }
}

#[test]
fn resumed_run_keeps_its_configuration_and_its_network() {
    let sandbox = Sandbox::new();
    sandbox.train("connect-four");
    let resumed = sandbox.ok("train connect-four --set training.learning_rate=0.001");
    assert_contains(&resumed.err, "training.learning_rate changes from 0.005 to 0.001");
    assert_contains(&resumed.err, "warms up again");
    assert_contains(&resumed.err, "mlp:1x16");
    assert_contains(&resumed.out, "Next:");

    assert_lacks(&sandbox.ok("train --run runs/connect-four").err, "changes");
    assert_eq!(sandbox.ok("status runs/connect-four --json").first_json()["games"], 72);

    sandbox.refused("train connect-four --set network.width=32", 2, "network.width cannot change");
    sandbox.refused("train chess --run runs/connect-four", 2, "a run of the game connect-four");
    sandbox.refused("status runs", 1, "not a run");
}

#[test]
fn one_thread_and_a_budget_of_games_repeat_bit_for_bit() {
    let sandbox = Sandbox::new();
    for (preset, settings) in [("connect-four", "--set gate.games=20"), ("blob", "")] {
        let train = |run: &str, seed: u32| {
            let flags = format!("{preset} --run {preset}-{run} --seed {seed} --iterations 2 {settings}");
            train_on_one_thread(&sandbox, &flags)
        };
        let first = train("first", 7);
        let again = train("again", 7);
        let other = train("other", 8);
        assert_eq!(first.version, again.version, "{preset}");
        assert!(first.weights == again.weights, "{preset}");
        assert!(first.weights != other.weights, "{preset}");
    }
}

#[test]
fn gap_between_stored_models_does_not_hold_back_own_self_play() {
    let sandbox = Sandbox::new();
    let train = |gap: u32| {
        train_on_one_thread(
            &sandbox,
            &format!("connect-four --run {gap} --iterations 1 --set store.publish_seconds={gap}"),
        )
    };
    let often = train(0);
    let seldom = train(10_000);

    // The start, the iteration and the end store one each.
    assert_eq!(seldom.version.0, 2);
    assert!(often.version.0 > 2);
    assert!(often.weights == seldom.weights);
}

#[test]
fn budget_too_small_for_a_step_says_that_the_model_is_untrained() {
    let words = format!("train connect-four --iterations 1 --games-per-iter 2 {TINY} --set training.batch_size=512");
    let ran = Sandbox::new().ok(&words);
    assert_contains(&ran.err, "warning: the budget ran out before the first training step");
    assert_contains(&ran.out, "has not been trained");
    assert_lacks(&ran.out, "play it");
}

#[test]
fn setting_has_its_effect_or_is_named() {
    let sandbox = Sandbox::new();
    assert_lacks(&sandbox.train("connect-four").err, "warning");

    let idle =
        ["gate.high=9", "training.entropy=0.5", "search.dirichlet_alpha=2", "search.worlds=4", "evaluation.lanes=3"];
    let warned = sandbox.ok(&format!("train connect-four --set {}", idle.join(" --set "))).err;
    for assignment in idle {
        let (path, _) = assignment.split_once('=').unwrap();
        assert_contains(&warned, &format!("warning: {path} has no effect"));
    }

    let timed = sandbox.ok("train connect-four --set minutes=0.01").err;
    assert_contains(&timed, "for 0.01 min");
    assert_lacks(&timed, "has no effect");
}

#[test]
fn short_run_that_is_resumed_for_long_names_the_network_of_that_budget() {
    let sandbox = Sandbox::new();
    sandbox.train("blob-mcts");

    // The long run is killed as soon as it begins to train.
    let mut resumed = sandbox.command("train --run runs/blob-mcts --minutes 1440 --device cpu").spawn().unwrap();
    let lines = BufReader::new(resumed.stderr.take().unwrap()).lines().map(Result::unwrap);
    let opening: String = lines.take_while(|line| !line.starts_with("Training")).collect();
    resumed.kill().unwrap();
    resumed.wait().unwrap();
    assert_contains(&opening, "would get mlp:3x192");
    assert_contains(&opening, "train blob-mcts --minutes 1440");

    let short = sandbox.ok("train --run runs/blob-mcts --minutes 0.01 --device cpu");
    assert_lacks(&short.err, "would get");
}

#[test]
fn printed_preset_can_be_trained() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.ron", sandbox.ok("preset connect-four").out);
    sandbox.train("mine.ron");
    assert_eq!(sandbox.ok("status runs/mine --json").first_json()["game"], "connect-four");
}

#[test]
fn gate_holds_self_play_to_the_promoted_model() {
    let sandbox = Sandbox::new();
    // No model can pass the first gate, and none can fail the second.
    for (run, hypotheses, promotes) in [
        ("shut", "--set gate.low=900 --set gate.high=1000", false),
        ("open", "--set gate.low=-1000 --set gate.high=-900", true),
    ] {
        let flags = format!("--iterations 3 --games-per-iter 40 --set store.keep_shards=true --json {TINY}");
        let words = format!("train connect-four --run {run} {flags} --set gate.games=200 {hypotheses}");
        let events = sandbox.ok(&words).json();

        let mut promoted = vec![0];
        for event in &events[..3] {
            assert_eq!(event["gate"]["llr"].as_f64() > Some(0.0), promotes, "{event}");
            let expected = if promotes { count(&event["model_version"]) } else { 0 };
            assert_eq!(event["promoted"], expected);
            promoted.push(expected);
        }
        let store = RunStore::open(sandbox.path(run)).unwrap();
        for version in models_that_played(&store) {
            assert!(promoted.contains(&version), "{version} is not in {promoted:?}");
        }

        let ungated = sandbox.ok(&format!("train --run {run} --iterations 1 --set gate.games=0 --json")).first_json();
        assert!(ungated["gate"].is_null(), "{ungated}");
        assert!(ungated["promoted"].is_null(), "{ungated}");
    }
}

#[test]
fn attention_network_trains_and_plays_any_table() {
    let sandbox = Sandbox::new();
    let network = "--set network=attention:1x16";
    sandbox.ok(&format!("train blob --iterations 1 --games-per-iter 40 {TINY} {network}"));
    for table in ["--players 3 --cards 17", "--players 8 --cards 6"] {
        sandbox.ok(&format!("match blob runs/blob,simulations=0 rule-bot --games 8 {table}"));
    }
    sandbox.refused(&format!("train blob --run other --set encoder=standings {network}"), 2, "an encoder with tokens");
}

#[test]
fn every_game_and_network_trains_without_search() {
    let mut cases = vec![(Sandbox::new(), "blob-mcts", "mlp:1x16"), (Sandbox::new(), "chess", "sparse:0x16")];
    if cfg!(feature = "torch") {
        cases.push((Sandbox::full(), "chess", "resnet:1x8"));
        cases.push((Sandbox::full(), "chess-snn", "spiking:2x4t2"));
    }
    for (sandbox, preset, network) in cases {
        let flags = format!("--iterations 1 --games-per-iter 30 --json {TINY} --set network={network}");
        let events = sandbox.ok(&format!("train {preset} {flags} --set search.simulations=0")).json();
        assert!(count(&events[1]["steps"]) > 0, "{events:?}");
        assert!(events[1]["held_out_loss"]["value"].is_number(), "{events:?}");
    }
}

#[test]
fn connect_four_learns_without_search() {
    let flags = "--set search.simulations=0 --set network=mlp:1x32 --set strength.final_games=200 --device cpu --json";
    let events = Sandbox::new().ok(&format!("train connect-four --iterations 1 --games-per-iter 50000 {flags}")).json();
    assert!(number(&events[1]["strength"]["random"]["score"]) > 0.8, "{events:?}");
}

#[test]
fn against_an_opponent_the_learner_has_one_seat_of_five() {
    let sandbox = Sandbox::new();
    let samples = |run: &str, flags: &str| {
        sandbox.ok(&format!("train blob --run {run} --iterations 1 --games-per-iter 300 {TINY} {flags}"));
        number(&sandbox.status(run)["samples"])
    };
    let share = samples("against", "--set opponent=blob") / samples("alone", "");
    assert!((0.15..0.25).contains(&share), "{share}");

    sandbox.refused(
        "train blob --run new --set opponent=absent",
        2,
        "opponent: there is no model file or run at absent",
    );
    sandbox.refused("train chess --run new --set opponent=alone", 2, "plays blob, not chess");
    assert!(!sandbox.root().join("new").exists());
}
