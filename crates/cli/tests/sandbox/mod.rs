//! Runs the real `tabula` in a folder of its own, with no environment.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

/// Settings that make any preset end in a moment.
pub const TINY: &str = "--threads 2 --set network=mlp:1x16 --set search.simulations=4 --set training.batch_size=32 \
    --set selfplay.max_plies=60 --set strength.final_games=10 --set window.held_out=0.3 --device cpu";

#[allow(dead_code, reason = "only some tests read it")]
pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures");
/// A position of Blob, in the second trick.
#[allow(dead_code, reason = "only some tests read it")]
pub const BLOB: &str =
    r#"{"players":4,"cards":3,"trump":"S","hand":["AS","TH"],"bids":[1,0,1,0],"plays":["KD","2D","9D","3C"]}"#;

pub struct Sandbox(tempfile::TempDir, Vec<(String, String)>);

pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap(), Vec::new())
    }

    /// Gives every command these variables.
    #[allow(dead_code, reason = "only the tests against services need any")]
    pub fn with(self, variables: &[(&str, &str)]) -> Self {
        Self(self.0, variables.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tabula"));
        command.args(words.split_whitespace()).current_dir(self.0.path()).env_clear().envs(self.1.clone());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn fed(&self, words: &str, input: &[u8]) -> Ran {
        let mut child = self.command(words).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code(), out, err }
    }

    /// Runs a command that must succeed.
    pub fn ok(&self, words: &str) -> Ran {
        let ran = self.fed(words, b"");
        assert_eq!(ran.status, Some(0), "{words}: {}", ran.err);
        ran
    }

    /// Runs a command that must end with `status`, and say `cause`.
    pub fn refused(&self, words: &str, status: i32, cause: &str) {
        let ran = self.fed(words, b"");
        assert!(
            ran.status == Some(status) && ran.err.contains(cause) && ran.out.is_empty(),
            "{words}: {:?} {}",
            ran.status,
            ran.err
        );
    }

    /// Leaves a barely trained run in `runs/PRESET`.
    pub fn train(&self, preset: &str) -> Ran {
        self.ok(&format!("train {preset} --iterations 2 --games-per-iter 12 --json {TINY}"))
    }
}
