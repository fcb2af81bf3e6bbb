//! Runs `tabula` in a real terminal, on a tmux server of its own.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use crate::peers;
use crate::sandbox::Sandbox;

pub struct Terminal {
    socket: PathBuf,
}

impl Terminal {
    /// There is none where tmux is missing.
    pub fn open(sandbox: &Sandbox, words: &str) -> Option<Self> {
        peers::works("tmux", Command::new("tmux").arg("-V")).then(|| {
            let (terminal, folder) = (Self { socket: sandbox.path("socket") }, sandbox.path(""));
            let start = ["new-session", "-d", "-x", "80", "-y", "40", "-c", folder.to_str().unwrap()];
            terminal.tmux(start.into_iter().chain([env!("CARGO_BIN_EXE_tabula")]).chain(words.split(' ')));
            terminal
        })
    }

    fn tmux<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> String {
        let mut command = Command::new("tmux");
        command.args(["-u", "-f", "/dev/null", "-S"]).arg(&self.socket).args(words).env_remove("NO_COLOR");
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    }

    /// What it shows now, with the codes of its colours.
    pub fn screen(&self) -> String {
        self.tmux(["capture-pane", "-p", "-e"])
    }

    /// Fails unless it comes to show `text`.
    pub fn await_text(&self, text: &str) {
        let shown = (0..600).any(|_| {
            std::thread::sleep(Duration::from_millis(100));
            self.screen().contains(text)
        });
        assert!(shown, "{text} in {}", self.screen());
    }

    pub fn enter(&self, line: &str) {
        self.tmux(["send-keys", line, "Enter"]);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tmux(["kill-server"]);
    }
}
