//! The GUI's side of the Universal Chess Interface.

use game_rules::chess::cozy_chess::Color;
use game_rules::text::excerpt;
use game_rules::{Chess, Transcript};

use super::uci_options::DeclaredOptions;
use crate::engine::{Dialogue, EngineConfig, EngineError, ExternalEngine, Process, READY_TIMEOUT, Request};

impl ExternalEngine<Chess> {
    /// Starts an engine that speaks UCI, and checks that it has the configured options and takes their values.
    pub fn uci(config: EngineConfig) -> Result<Self, EngineError> {
        Self::start(config.with_default_limit(), |process| Box::new(Uci::new(process)))
    }
}

struct Uci {
    process: Process,
    declared: DeclaredOptions,
}

impl Uci {
    fn new(process: Process) -> Self {
        Self { process, declared: DeclaredOptions::default() }
    }

    fn set_option(&self, name: &str, value: &str) -> Result<(), String> {
        let declared_name = self.declared.check(name, value)?;
        self.process.tell(&format!("setoption name {declared_name} value {value}"));
        Ok(())
    }

    fn wait_until_ready(&self) -> Result<(), String> {
        self.process.ask("isready", READY_TIMEOUT, |line| (line == "readyok").then_some(()))
    }
}

impl Dialogue<Chess> for Uci {
    fn place_in(&self, game: &Transcript<Chess>) -> String {
        format!("in {}", game.end().fen())
    }

    fn greet(&mut self) -> Result<Option<String>, String> {
        let mut name = None;
        self.process.ask("uci", READY_TIMEOUT, |line| {
            if let Some(given) = line.strip_prefix("id name ") {
                name = Some(excerpt(given));
            }
            self.declared.read_line(line);
            (line == "uciok").then_some(())
        })?;
        Ok(name)
    }

    fn configure(&mut self, config: &EngineConfig) -> Result<(), String> {
        // An engine ignores `UCI_Elo` unless its strength is limited.
        if config.options.iter().any(|(name, _)| name.eq_ignore_ascii_case("UCI_Elo")) {
            self.set_option("UCI_LimitStrength", "true")?;
        }
        for (name, value) in &config.options {
            self.set_option(name, value)?;
        }
        for command in &config.commands {
            self.process.tell(command);
        }
        self.wait_until_ready()
    }

    fn new_game(&mut self, _: &Chess, _: &EngineConfig) -> Result<(), String> {
        // The protocol asks for `isready` here, so that the engine clears its tables before its clock starts.
        self.process.tell("ucinewgame");
        self.wait_until_ready()
    }

    fn ask_for_move(&mut self, request: &Request<Chess>) -> Result<Option<String>, String> {
        let mut position = format!("position fen {}", request.game.start.fen());
        if !request.game.moves.is_empty() {
            position.push_str(&format!(" moves {}", request.move_texts().join(" ")));
        }
        self.process.tell(&position);
        self.process.ask(&go_command(request), request.timeout(), best_move_in).map(Some)
    }
}

fn go_command(request: &Request<Chess>) -> String {
    let mut command = "go".to_owned();
    if let Some(mut clocks) = request.clocks {
        if request.game.end().board().side_to_move() == Color::Black {
            clocks.reverse();
        }
        for (side, clock) in ["w", "b"].into_iter().zip(clocks) {
            // Some engines take a time of 0 for no limit.
            let left = clock.left.as_millis().max(1);
            command.push_str(&format!(" {side}time {left} {side}inc {}", clock.increment.as_millis()));
        }
    }
    let EngineConfig { movetime, nodes, depth, .. } = request.config;
    for (name, limit) in [("movetime", movetime), ("nodes", nodes), ("depth", depth)] {
        if let Some(limit) = limit {
            command.push_str(&format!(" {name} {limit}"));
        }
    }
    command
}

/// The move in a `bestmove` line, which is empty if the line names none. It is `None` for any other line.
fn best_move_in(line: &str) -> Option<String> {
    let rest = line.strip_prefix("bestmove")?;
    Some(rest.split_whitespace().next().unwrap_or_default().to_owned())
}
