//! The run in `fixtures/` opens whole and resumes, and what does not belong to a run is refused by name.

use std::fs;
use std::path::Path;

use encoding::{ConnectFourEncoder, Encoder};
use network::{ModelFile, Network};
use replay::{Item, RunStore};

use crate::sandbox::Sandbox;

fn copy(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &target)
        } else {
            fs::write(target, fs::read(entry.path()).unwrap()).unwrap()
        }
    }
}

fn sandbox_with(game: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/runs/format-1").join(game), &sandbox.path("r"));
    sandbox
}

#[test]
fn runs_of_format_1_open_whole_and_resume() {
    for game in ["blob", "chess", "connect-four"] {
        let sandbox = sandbox_with(game);
        sandbox.assert_sound("r");
        let before = sandbox.status("r");
        assert!(before["games"] == 8 && before["steps"].as_u64() > Some(0), "{before}");
        let resumed = sandbox.ok("train --run r --device cpu --json");
        assert!(
            resumed.err.contains(&format!("Resuming at step {} ", before["steps"])) && !resumed.err.contains("warning")
        );
        assert!(!resumed.err.contains("changes"), "{}", resumed.err);
        assert_eq!(sandbox.status("r")["games"], 16);
        sandbox.assert_sound("r");
    }
}

#[test]
fn other_game_encoder_or_format_is_refused_by_name() {
    let sandbox = sandbox_with("connect-four");
    let store = RunStore::open(sandbox.path("r")).unwrap();
    sandbox.refused("trainer chess --run r", 2, "a run of the game connect-four, not chess");

    let (mut spec, mut status) = (ConnectFourEncoder.spec(), store.status().unwrap().unwrap());
    (spec.version, status.model_version.0) = (99, 99);
    let model = ModelFile::untrained(Network::new(spec, "mlp:1x4".parse().unwrap()).unwrap(), 0).to_model().unwrap();
    store.write(Item::Model(status.model_version), &model.bytes).unwrap();
    store.set_status(&status).unwrap();
    sandbox.refused("worker --run r", 1, "version 99 of the encoder");
    fs::remove_dir_all(sandbox.path("r/checkpoints")).unwrap();
    sandbox.refused("trainer --run r", 1, "version 99 of the encoder");

    let config = fs::read_to_string(store.address_of(Item::Config(0))).unwrap();
    fs::write(store.address_of(Item::Config(0)), config.replace("seed: 0", "seed: 1")).unwrap();
    sandbox.refused("trainer --run r", 1, "damaged or was edited");
    fs::write(store.address_of(Item::Config(0)), config.replace("format 1", "format 2")).unwrap();
    sandbox.refused("worker --run r", 1, "format 2");
    fs::write(store.address_of(Item::Run), r#"{"format":2}"#).unwrap();
    for command in ["trainer --run r", "worker --run r"] {
        sandbox.refused(command, 2, "a run of format 2");
    }
}
