//! A child process that is spoken to in lines of text. Threads do its I/O, so that it cannot block its caller.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};
use game_rules::text::Lines;

const MAX_LINE_BYTES: usize = 1 << 16;
/// With this many lines unread, the process has to wait before it prints more.
const MAX_UNREAD_LINES: usize = 256;
/// How long the process has to end by itself before it is killed.
const QUIT_TIMEOUT: Duration = Duration::from_millis(200);

pub(crate) struct Process {
    child: Child,
    input: Sender<String>,
    output: Receiver<String>,
}

impl Process {
    pub fn start(path: &Path, arguments: &[String]) -> io::Result<Self> {
        let mut command = Command::new(path);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // A terminal sends Ctrl-C to the whole process group. The engine must outlive that, or it would seem to crash.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);

        let mut child = command.spawn()?;
        let stdin = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;

        let (input, lines_to_write) = unbounded();
        let (lines_read, output) = bounded(MAX_UNREAD_LINES);
        std::thread::spawn(move || write_lines(&lines_to_write, stdin));
        std::thread::spawn(move || read_lines(stdout, &lines_read));
        Ok(Self { child, input, output })
    }

    /// Sends a line. If the process has ended, the next [`ask`](Self::ask) reports that.
    pub fn tell(&self, line: &str) {
        self.input.send(format!("{line}\n")).ok();
    }

    /// Sends `line`, and reads lines until `parse_answer` accepts one. The error says what the process did instead.
    pub fn ask<T>(
        &self,
        line: &str,
        timeout: Duration,
        mut parse_answer: impl FnMut(&str) -> Option<T>,
    ) -> Result<T, String> {
        self.tell(line);
        let command = line.split(' ').next().unwrap_or(line);
        let deadline = Instant::now() + timeout;
        // The clock is checked here too, because a process that never stops printing never lets the read time out.
        while Instant::now() < deadline {
            let reply = match self.output.recv_deadline(deadline) {
                Ok(reply) => reply,
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => return Err(format!("ended before it answered `{command}`")),
            };
            if let Some(answer) = parse_answer(&reply) {
                return Ok(answer);
            }
        }
        Err(format!("did not answer `{command}` within {} ms", timeout.as_millis()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // No answer is accepted, so this returns when the process ends or the time is up.
        self.ask("quit", QUIT_TIMEOUT, |_| None::<()>).ok();
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn write_lines(lines: &Receiver<String>, mut stdin: ChildStdin) {
    for line in lines {
        let written = stdin.write_all(line.as_bytes());
        if written.is_err() {
            return;
        }
    }
}

/// A line that is too long is passed on as an empty one.
fn read_lines(stdout: ChildStdout, lines: &Sender<String>) {
    for line in Lines::new(stdout, MAX_LINE_BYTES) {
        let Ok(line) = line else { return };
        let sent = lines.send(line.unwrap_or_default());
        if sent.is_err() {
            return;
        }
    }
}
