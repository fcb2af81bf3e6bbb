//! `inspect` and `export`.

use system_tests::{BLOB_POSITION, Ran, Sandbox, TINY, assert_contains, fixture_model, fixture_run, peers, program};

const ONNX_AGREES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/system/onnx_agrees.py");

#[test]
fn inspect_describes_models_checkpoints_and_shards() {
    let sandbox = Sandbox::new();
    let run = fixture_run("chess");

    let model = sandbox.ok(&format!("inspect {run} --json")).first_json();
    assert_eq!(model["network"], "resnet:1x2");
    assert_eq!(model["model_version"], 3);
    assert_contains(&sandbox.ok(&format!("inspect {run}")).out, "inputs           board 8 8 32 public");

    let checkpoint = sandbox.ok(&format!("inspect {run}/checkpoints/00000003.safetensors --json")).first_json();
    assert_eq!(checkpoint["games"], 8);

    let shard = sandbox.ok(&format!("inspect {run}/shards/000000/00000000.shard --json")).first_json();
    assert_eq!(shard["game"], "chess");
    assert_eq!(shard["games"], 4);
    assert_eq!(shard["samples"], 229);

    sandbox.write("torn.shard", "TBLSHARD and no more of it");
    sandbox.refused("inspect torn.shard", 1, "torn.shard: it is damaged");
}

#[cfg(feature = "torch")]
#[test]
fn export_refuses_a_spiking_network() {
    let sandbox = Sandbox::full();
    sandbox.ok(&format!("train chess-snn --iterations 1 --games-per-iter 2 {TINY} --set network=spiking:1x2t2"));
    sandbox.refused("export runs/chess-snn", 2, "spiking");
}

#[test]
fn onnxruntime_gives_the_same_outputs() {
    let sandbox = Sandbox::new();
    sandbox.train("chess");
    let board_body = if cfg!(feature = "torch") { "resnet" } else { "mlp" };
    for (game, body) in [("connect-four", board_body), ("blob", "attention")] {
        let words = format!("train {game} --iterations 1 --games-per-iter 60 {TINY} --set network={body}:2x16");
        Ran::from(sandbox.command_of(program("tabula"), &words).output().unwrap()).assert_status(0);
    }
    sandbox.refused("export runs/blob --out runs/blob/status.json", 2, "not replaced");
    if !peers::has_python_module("onnxruntime") {
        return;
    }

    let bidding = r#"{"players":8,"cards":2,"trump":null,"hand":["2C","KH"],"bids":[0,1]}"#;
    let chess_positions = ["start", "r3k2r/1P4P1/8/3pP3/8/8/1p4p1/R3K2R b KQkq -"];
    for (model, positions) in [
        (fixture_model("connect-four"), ["start", "4453"]),
        ("runs/connect-four".to_owned(), ["start", "4453"]),
        (fixture_model("go"), ["start", "E5 C3 pass"]),
        (fixture_model("othello"), ["start", "f5d6c3"]),
        (fixture_model("chess"), chess_positions),
        ("runs/chess".to_owned(), chess_positions),
        (fixture_run("chess"), chess_positions),
        (fixture_model("blob"), [BLOB_POSITION, bidding]),
        (fixture_run("blob"), [BLOB_POSITION, bidding]),
        ("runs/blob".to_owned(), [BLOB_POSITION, bidding]),
    ] {
        sandbox.ok(&format!("export {model} --out model.onnx"));
        let mut answers = Vec::new();
        for position in positions {
            let mut inspect = sandbox.command(&format!("inspect {model} --json --position"));
            answers.extend(inspect.arg(position).output().unwrap().stdout);
        }
        sandbox.write("answers", answers);

        // The script prints how many answers it has checked.
        let onnx_file = sandbox.path("model.onnx");
        let answers_file = sandbox.path("answers");
        let checked = peers::python(&[ONNX_AGREES, onnx_file.to_str().unwrap(), answers_file.to_str().unwrap()]);
        assert_eq!(checked, "2\n", "{model}");
    }
}
