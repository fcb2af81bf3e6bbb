//! Commands in the order that they came, with those that had to wait first.

use std::collections::VecDeque;

use crossbeam::channel::{Receiver, bounded};
use game_rules::text::Lines;

use super::command::Command;

/// Room for the moves of the longest game that the rules allow.
const LONGEST_LINE: usize = 1 << 17;

pub(super) struct Inbox {
    waiting: VecDeque<Command>,
    receiver: Receiver<Command>,
}

impl Inbox {
    /// Starts to read standard input.
    pub fn open() -> Self {
        let (sender, receiver) = bounded(256);
        std::thread::spawn(move || {
            // It may have been a position, and a move for the one before would be illegal.
            let too_long = || Some(Command::Position(Err(format!("a line is over the limit of {LONGEST_LINE} bytes"))));
            let lines = Lines::new(std::io::stdin(), LONGEST_LINE).map_while(Result::ok);
            let commands = lines.filter_map(|line| line.map_or_else(too_long, |line| Command::parse(&line)));
            commands.chain([Command::EndOfInput]).try_for_each(|command| sender.send(command).ok())
        });
        Self { waiting: VecDeque::new(), receiver }
    }

    /// Waits for a command.
    pub fn next(&mut self) -> Command {
        self.waiting.pop_front().unwrap_or_else(|| self.receiver.recv().unwrap_or(Command::EndOfInput))
    }

    /// A command, if there is one.
    pub fn poll(&mut self) -> Option<Command> {
        self.waiting.pop_front().or_else(|| self.receiver.try_recv().ok())
    }

    /// Makes these the next commands.
    pub fn put_back(&mut self, commands: Vec<Command>) {
        commands.into_iter().rev().for_each(|command| self.waiting.push_front(command));
    }
}
