//! `inspect` and `export`.

#[allow(dead_code, reason = "python-chess is not needed here")]
mod peers;
mod sandbox;

use std::fs;
use std::process::Command;

use sandbox::{BLOB, FIXTURES, Sandbox, TINY};

#[test]
fn inspect_describes_models_checkpoints_and_shards() {
    let (sandbox, run) = (Sandbox::new(), format!("{FIXTURES}/runs/format-1/chess"));
    let described = |file: &str| sandbox.ok(&format!("inspect {run}{file} --json")).json().remove(0);
    let [model, checkpoint, shard] =
        ["", "/checkpoints/00000003.safetensors", "/shards/000000/00000000.shard"].map(described);
    assert!(model["network"] == "resnet:1x2" && model["model_version"] == 3 && checkpoint["games"] == 8);
    assert!(shard["game"] == "chess" && shard["games"] == 4 && shard["samples"] == 229, "{shard}");
    assert!(sandbox.ok(&format!("inspect {run}")).out.contains("inputs           board 8 8 32 public"));
    fs::write(sandbox.path("torn.shard"), "TBLSHARD and no more of it").unwrap();
    sandbox.refused("inspect torn.shard", 1, "torn.shard: it is damaged");
}

#[test]
fn onnxruntime_gives_the_same_outputs() {
    let sandbox = Sandbox::new();
    sandbox.train("blob");
    sandbox.ok(&format!("train connect-four --iterations 1 --games-per-iter 200 {TINY} --set network=resnet:2x8"));
    sandbox.ok(&format!("train chess-snn --iterations 1 --games-per-iter 2 {TINY} --set network=spiking:1x2t2"));
    sandbox.refused("export runs/chess-snn", 2, "spiking");
    sandbox.refused("export runs/blob --out runs/blob/status.json", 2, "not replaced");
    if !peers::works("onnxruntime", Command::new("python3").args(["-c", "import onnxruntime"])) {
        return;
    }
    let bidding = r#"{"players":8,"cards":2,"trump":null,"hand":["2C","KH"],"bids":[0,1]}"#;
    let shipped = |game: &str| format!("{FIXTURES}/models/{game}.safetensors");
    for (model, positions) in [
        (shipped("connect-four"), ["start", "4453"]),
        ("runs/connect-four".to_owned(), ["start", "4453"]),
        (shipped("chess"), ["start", "r3k2r/1P4P1/8/3pP3/8/8/1p4p1/R3K2R b KQkq -"]),
        (shipped("blob"), [BLOB, bidding]),
        ("runs/blob".to_owned(), [BLOB, bidding]),
    ] {
        sandbox.ok(&format!("export {model} --out model.onnx"));
        let answer = |position| {
            sandbox.command(&format!("inspect {model} --json --position")).arg(position).output().unwrap().stdout
        };
        fs::write(sandbox.path("answers"), positions.map(answer).concat()).unwrap();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers/onnx_agrees.py");
        let checked = Command::new("python3")
            .arg(script)
            .args(["model.onnx", "answers"].map(|name| sandbox.path(name)))
            .output()
            .unwrap();
        assert_eq!(checked.stdout, b"2\n", "{model}: {}", String::from_utf8_lossy(&checked.stderr));
    }
}
